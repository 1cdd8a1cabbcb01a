"""Finds a model's quotation in the change. Models invent paths and line numbers, so only the quotation counts."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, islice
from typing import NamedTuple

from aria_hooks.review.diff import ADDED, GAP, REMOVED, FileDiff, Row

_SHORTEST_FRAGMENT = 8  # characters; anything shorter must be a whole line
_MOST_PLACES = 1000
_GUTTERS = (r"(?m)^ *\d*[-+ ]?\|", r"(?m)^ *[-+]")  # ours, and that of a unified diff


class Anchor(NamedTuple):
    diff: FileDiff
    rows: tuple[Row, ...]  # the added or removed rows that the quotation touches

    @property
    def line(self) -> int | None:
        return min(self.rows[0].line, len(self.diff.file.new_lines)) or None

    @property
    def evidence(self) -> str:
        return "\n".join(("removed: " if row.mark == REMOVED else "") + row.text.strip() for row in self.rows)


def anchor(
    quote: str, path: str, line: int, diffs: Mapping[str, FileDiff], shown: Iterable[FileDiff] = ()
) -> Anchor | None:
    """Looks in the named file, and then in the files `shown`, of which only one may hold the quotation."""
    if path in diffs and (found := locate(quote, diffs[path], line)):
        return found
    elsewhere = [found for diff in dict.fromkeys(shown) if (found := locate(quote, diff, line))]
    alike = [found for found in elsewhere if f"/{path}".endswith(f"/{found.diff.path}")]
    candidates = alike or elsewhere
    return candidates[0] if len(candidates) == 1 else None


def locate(quote: str, diff: FileDiff, line: int = 0) -> Anchor | None:
    """White space aside, the match is exact. Of several places, the one nearest `line` wins."""
    for reading in dict.fromkeys((quote, *(re.sub(gutter, "", quote) for gutter in _GUTTERS))):
        for left_out in (REMOVED, ADDED, None):  # the new text, the old text, both as the diff shows them
            rows = [row for row in diff.rows if row.mark != left_out]
            places = list(islice(_places(_squeezed(reading), rows), _MOST_PLACES))
            if places:
                return Anchor(diff, min(places, key=lambda place: abs(place[0].line - line)))
    return None


def _places(needle: str, rows: list[Row]) -> Iterator[tuple[Row, ...]]:
    if not re.search(r"\w", needle):
        return
    texts = [" " if row.mark == GAP else _squeezed(row.text) for row in rows]  # no needle holds a space
    ends = list(accumulate(map(len, texts)))
    for match in re.finditer(re.escape(needle), "".join(texts)):
        touched = range(bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1) + 1)
        changed = tuple(rows[index] for index in touched if rows[index].is_changed and texts[index])
        if changed and (len(needle) >= _SHORTEST_FRAGMENT or needle == texts[touched[0]]):
            yield changed


def _squeezed(text: str) -> str:
    return "".join(text.split())
