"""Hides secrets in text that a report, the cache or a model will see."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aria_hooks.checks.credentials.secret import Span
    from aria_hooks.repo.change import Change

_SHORTEST = 6  # a shorter value recurs by chance
_PIECE = 200
_PGPASS = r"(?m)^[\w.*-]{1,255}:(?:\d{2,5}|\*):[\w.*-]{1,63}:[\w.@*-]{1,63}:(\S{1,300})$"  # no name marks its password
_FEW = 200  # up to here, one search for each value beats one pass over the text in Python


def masker(change: Change) -> Callable[[str], str]:
    """Hides all that looks like a secret, reported or not, and the change's own secrets wherever they recur.

    The number of lines stays the same, and masking twice changes nothing. The change is read at the first call.
    """
    lock = threading.Lock()
    known: _Values | None = None

    def mask(text: str) -> str:
        nonlocal known
        if len(text) < _SHORTEST:
            return text
        with lock:
            known = known or _Values(_secrets_of(change))
        return _hide(text, [*_recognised(text), *known.find(text)])

    return mask


class _Values:
    """Finds any of many strings."""

    def __init__(self, values: Iterable[str]) -> None:
        # In pieces, or a long value that repeats itself would be compared in full at every repeat.
        self._values = {v[: end + _PIECE][-_PIECE:] for v in values for end in range(0, len(v), _PIECE)}
        self._lengths: dict[str, set[int]] = {}  # by how a value starts
        for value in self._values:
            self._lengths.setdefault(value[:_SHORTEST], set()).add(len(value))

    def find(self, text: str) -> Iterator[Span]:
        starts: Iterable[int] = range(len(text))
        if len(self._lengths) <= _FEW:
            starts = (position for start in self._lengths for position in _positions(text, start))
        for start in starts:
            for length in self._lengths.get(text[start : start + _SHORTEST], ()):
                if (value := text[start : start + length]) in self._values:
                    yield start, start + len(value)


def _recognised(text: str) -> Iterator[Span]:
    from aria_hooks.checks.credentials import find_secrets
    from aria_hooks.checks.credentials.keys import find_key_lines

    yield from (span for secret in find_secrets(text) for span in secret.hidden)
    yield from find_key_lines(text)
    yield from (line.span(1) for line in re.finditer(_PGPASS, text))


def _secrets_of(change: Change) -> Iterator[str]:
    from aria_hooks.checks.credentials.sightings import Sighting, added_secrets, removed_secrets

    for sighting in (*added_secrets(change), *removed_secrets(change)):
        if isinstance(sighting, Sighting):
            yield from (value for value in sighting.secret.parts if sighting.secret.severity or _is_distinctive(value))


def _is_distinctive(value: str) -> bool:
    """`password = "postgres"` must not hide that word everywhere else."""
    from aria_hooks.checks.credentials.urls import is_stock_password

    is_name = all(character.isalpha() or character in "_.- " for character in value)
    return len(value) >= (12 if is_name else _SHORTEST) and not (is_stock_password(value) and is_name)


def _positions(text: str, part: str) -> Iterator[int]:
    position = -1
    while (position := text.find(part, position + 1)) >= 0:
        yield position


def _hide(text: str, spans: Iterable[Span]) -> str:
    from aria_hooks.checks.credentials.secret import MASK

    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]
