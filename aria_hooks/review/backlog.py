"""Deals a change out in parts that fit the model's context, riskiest files first."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aria_hooks.checks import paths
from aria_hooks.report import Finding, Severity, Unaudited
from aria_hooks.review.diff import FileDiff
from aria_hooks.review.question import estimate_tokens

_SENSITIVE = (
    r"auth|login|session|token|passw|secret|crypt|permission|polic|secur|admin|payment|billing|upload|migrat|schema"
    r"|\.sql$|\.sh$|workflows/|dockerfile|\.tf$"
)


class Piece(NamedTuple):
    """Rows `start` to `stop` of one file; None is its end."""

    diff: FileDiff
    start: int = 0
    stop: int | None = None

    def __str__(self) -> str:
        return self.diff.render(self.diff.rows[self.start : self.stop])


class Backlog:
    def __init__(self, diffs: Iterable[FileDiff], known: Sequence[Finding]) -> None:
        flagged = {finding.path for finding in known if finding.severity is not Severity.MINOR}
        self._waiting = deque(map(Piece, sorted(diffs, key=lambda diff: _risk_order(diff, flagged))))
        self.passed_over: list[Unaudited] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(piece.diff.path for piece in self._waiting))

    def take(self, tokens: int) -> list[Piece]:
        """A file is cut only if it is too large for a part of its own."""
        part: list[Piece] = []
        room = tokens
        while self._waiting:
            piece = self._waiting[0]
            size = estimate_tokens(str(piece))
            if size > room:
                return part or self._take_start(tokens)
            part.append(self._waiting.popleft())
            room -= size
        return part

    def put_back(self, part: Sequence[Piece]) -> None:
        self._waiting.extendleft(reversed(part))

    def _take_start(self, tokens: int) -> list[Piece]:
        diff, start, stop = self._waiting.popleft()
        stop = len(diff.rows) if stop is None else stop
        room = tokens - estimate_tokens(diff.title)
        cut = start
        while cut < stop and (room := room - estimate_tokens(str(diff.rows[cut]))) >= 0:
            cut += 1
        taken = [Piece(diff, start, cut)] if cut > start else []
        if not taken:
            if any(row.is_changed for row in diff.rows[start : start + 1]):
                self.passed_over.append(Unaudited(diff.path, "a line is too long for the model's context"))
            cut += 1
        if cut < stop:
            self._waiting.appendleft(Piece(diff, cut, stop))
        return taken


def render(part: Iterable[Piece]) -> str:
    return "\n".join(map(str, part))


def _risk_order(diff: FileDiff, flagged: set[str]) -> tuple[bool, ...]:
    path = diff.path
    return (
        path not in flagged,
        paths.is_generated(path) or paths.is_vendored(path) or paths.is_fixture(path),
        paths.is_doc(path) or paths.is_test(path) or paths.is_example(path),
        not re.search(_SENSITIVE, path.lower()),
        diff.file.new is None,
        not paths.is_product_code(path),
    )
