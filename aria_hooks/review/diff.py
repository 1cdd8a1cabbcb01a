"""One file's change as numbered, masked rows. The model reads these, and its quotations are looked up in them."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from aria_hooks.checks.paths import is_lock_file
from aria_hooks.repo.change import FileChange, split_lines

CONTEXT_LINES = 12
ADDED, REMOVED, KEPT, GAP = "+", "-", " ", "..."


class Row(NamedTuple):
    mark: str
    line: int  # in the new file; for a removed row, the line that now follows it
    text: str

    def __str__(self) -> str:
        if self.mark == GAP:
            return GAP
        return f"{'' if self.mark == REMOVED else self.line}{self.mark}|{self.text}"

    @property
    def is_changed(self) -> bool:
        return self.mark in (ADDED, REMOVED)


class FileDiff:
    def __init__(self, file: FileChange, mask: Callable[[str], str]) -> None:
        self.file = file
        self.path = file.path
        self._mask = mask

    @cached_property
    def title(self) -> str:
        file = self.file
        if file.old is None or file.new is None:
            what = "added" if file.new else "deleted"
        else:
            what = "modified" if file.old_path == file.path else f"renamed from {shown_path(file.old_path)}"
            if file.old.mode != file.new.mode:
                what += f", mode {file.old.mode:o} to {file.new.mode:o}"
        return self._mask(f"{shown_path(file.path)} ({what})")

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """Empty for a lock file: thousands of hashes would crowd out the code."""
        return () if is_lock_file(self.path) or not self.file.hunks else tuple(self._rows())

    def render(self, rows: Iterable[Row]) -> str:
        body = "\n".join(map(str, rows)) or "(no lines shown: a lock file, not text, or the same content)"
        return f"=== {self.title}\n{body}"

    def _rows(self) -> Iterator[Row]:
        # Whole files are masked, since a hunk may hold only the middle of a private key.
        old, new = (self._masked_lines(text) for text in (self.file.old_text, self.file.new_text))
        position = 1
        for index, hunk in enumerate(self.file.hunks):
            yield from _context(new, range(position, hunk.new.start), CONTEXT_LINES if index else 0, CONTEXT_LINES)
            yield from (Row(REMOVED, hunk.new.start, old[line - 1]) for line in hunk.old)
            yield from (Row(ADDED, line, new[line - 1]) for line in hunk.new)
            position = hunk.new.stop
        yield from _context(new, range(position, len(new) + 1), CONTEXT_LINES, 0)

    def _masked_lines(self, text: str | None) -> list[str]:
        return split_lines(self._mask(text or ""))


def shown_path(path: str) -> str:
    """A line break in a name must not start a line of the prompt."""
    return path if path.isprintable() else json.dumps(path)


def _context(lines: list[str], unchanged: range, first: int, last: int) -> Iterator[Row]:
    def kept(numbers: range) -> Iterator[Row]:
        return (Row(KEPT, line, lines[line - 1]) for line in numbers)

    if len(unchanged) <= first + last:
        yield from kept(unchanged)
    else:
        yield from kept(unchanged[:first])
        yield Row(GAP, unchanged[first], "")
        yield from kept(unchanged[len(unchanged) - last :])
