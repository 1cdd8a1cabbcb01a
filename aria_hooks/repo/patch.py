"""Reads git's patch of many files, made without context lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aria_hooks.repo.snapshot import decode_text

# --text, because a `-diff` attribute would otherwise hide lines.
PATCH_OPTIONS = ("-p", "-U0", "--text", "--full-index", "--ignore-cr-at-eol", "--inter-hunk-context=0")


class Line(NamedTuple):
    number: int
    text: str


class Hunk(NamedTuple):
    """Line numbers, without context. An empty range starts at the line that follows the gap."""

    old: range
    new: range


class Edits(NamedTuple):
    hunks: tuple[Hunk, ...] = ()
    removed: tuple[Line, ...] = ()
    added: tuple[Line, ...] = ()


def by_blobs(patch: bytes) -> Iterator[tuple[tuple[str, str], bytes]]:
    """Each file's hunks. Blob ids key them, so that no quoted path has to be parsed."""
    for section in patch.split(b"\ndiff --git "):
        header, start, hunks = section.partition(b"\n@@ ")
        if blobs := re.search(rb"\nindex ([0-9a-f]+)\.\.([0-9a-f]+)", header):
            yield (blobs[1].decode(), blobs[2].decode()), start + hunks + b"\n"


def read_edits(section: bytes) -> Edits:
    text = decode_text(section)
    headers = re.findall(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", text)
    hunks = tuple(Hunk(_line_range(*header[:2]), _line_range(*header[2:])) for header in headers)
    removed = _lines([number for hunk in hunks for number in hunk.old], re.findall(r"\n-(.*)", text))
    return Edits(hunks, removed, _lines([n for hunk in hunks for n in hunk.new], re.findall(r"\n\+(.*)", text)))


def whole_edits(old: list[str], new: list[str]) -> Edits:
    """For a file that has text on one side only."""
    hunk = Hunk(range(1, len(old) + 1), range(1, len(new) + 1))
    return Edits((hunk,), tuple(map(Line, hunk.old, old, strict=True)), tuple(map(Line, hunk.new, new, strict=True)))


def _line_range(start: str, count: str) -> range:
    first = int(start) + (count == "0")
    return range(first, first + int(count or 1))


def _lines(numbers: list[int], texts: list[str]) -> tuple[Line, ...]:
    if numbers[:1] == [1]:
        texts[0] = texts[0].removeprefix("\ufeff")
    return tuple(map(Line, numbers, texts, strict=False))
