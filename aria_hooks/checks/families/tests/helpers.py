"""The functions of a suite's support files that check something, so that a test which calls one can fail."""

import re
from functools import cache

from aria_hooks.checks.bare_code import block_at
from aria_hooks.checks.families.tests.dialect import Dialect, dialect_of
from aria_hooks.checks.paths import is_test, is_vendored, name_of
from aria_hooks.repo.change import split_lines
from aria_hooks.repo.snapshot import Snapshot

_MAX_FILES = 300
_MAX_DEPTH = 3  # helpers that call helpers
_SUPPORT = r"conftest|helper|util|support|common|base|abstract"


class Helpers:
    def __init__(self, snapshot: Snapshot, dialect: Dialect) -> None:
        self._dialect = dialect
        self._places: dict[str, list[tuple[list[str], int]]] = {}
        self._body = cache(self._read_body)
        paths = [path for path in snapshot.paths if dialect_of(path) is dialect and _is_support(path)][:_MAX_FILES]
        snapshot.load_texts(filter(None, map(snapshot.entry, paths)))
        starts = re.compile(dialect.function).match
        for path in paths:
            lines = [line[:400] for line in split_lines(snapshot.text(path))]
            for index, line in enumerate(lines):
                if match := starts(line.strip()):
                    self._places.setdefault(match[match.lastindex or 0], []).append((lines, index))

    def any_checks(self, names: set[str]) -> bool:
        seen: set[str] = set()
        for _ in range(_MAX_DEPTH + 1):
            names = (names & self._places.keys()) - seen
            if any(self._body(name)[0] for name in names):
                return True
            seen |= names
            names = {called for name in names for called in self._body(name)[1]}
        return False

    def _read_body(self, name: str) -> tuple[bool, set[str]]:
        """Whether a function of this name checks by itself, and the words in it."""
        body = [lines[n].strip() for lines, index in self._places[name] for n in block_at(lines, index)]
        checks = any(re.search(self._dialect.assertion, code) or code.startswith(("raise ", "throw ")) for code in body)
        return checks, set(re.findall(r"\w+", " ".join(body)))


def _is_support(path: str) -> bool:
    if not is_test(path) or is_vendored(path):
        return False
    return not is_test(name_of(path)) or re.search(_SUPPORT, name_of(path).lower()) is not None
