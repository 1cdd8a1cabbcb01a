"""Tells which matches of a rule or a program a change introduces, and turns those into findings."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding

_SECRET_CWES = frozenset({259, 321, 798})
_SECRET_WORDS = (
    r"(?i)secret|passw|credential|token|(?:api|access|private).?key|leaks|kingfisher|trufflehog|密[钥码]|凭证"
)
_LINES_QUOTED = 5


class Sighting(NamedTuple):
    """One match, in the old or in the new text of a file."""

    finding: Finding  # without evidence or key
    file: FileChange
    lines: range
    detail: str  # what is wrong there: the matched text, or a program's message


def is_about_secrets(words: str, cwe: int | None) -> bool:
    return cwe in _SECRET_CWES or re.search(_SECRET_WORDS, words) is not None


def introduced(old: Sequence[Sighting], new: Sequence[Sighting]) -> list[Sighting]:
    """Each old sighting accounts for one new one. The likeliest pairs are made first."""
    for identity in (_same_place, _same_text_in_file, _same_text, _same_fault_in_edit):
        old_keys, new_keys = [identity(each, False) for each in old], [identity(each, True) for each in new]
        shared = Counter(old_keys) & Counter(new_keys)
        old, new = _without(old, old_keys, shared.copy()), _without(new, new_keys, shared)
    return list(new)


def findings_of(sightings: Sequence[Sighting], hide_text: Callable[[Finding], bool]) -> Iterator[Finding]:
    """Quotes the lines, except for a secret: the built-in masking knows nothing of what others can find."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for each in sorted(sightings, key=lambda each: (each.file.path, each.lines.start)):
        finding, lines = each.finding, each.file.new_lines[each.lines.start - 1 : each.lines.stop - 1]
        identity = (finding.rule, finding.path, _squeezed("".join(lines)))
        seen[identity] += 1
        key = hashlib.sha256(f"{identity[2]}\0{seen[identity]}".encode(errors="replace")).hexdigest()
        evidence = "\n".join(lines[:_LINES_QUOTED]).strip()
        if hide_text(finding):
            evidence = f"line {each.lines.start}, not shown because it may hold a secret"
        yield replace(finding, evidence=evidence, key=key)


def _without(sightings: Sequence[Sighting], keys: list[Hashable], counts: Counter[Hashable]) -> list[Sighting]:
    kept = []
    for sighting, key in zip(sightings, keys, strict=True):
        counts[key] -= 1
        if counts[key] < 0:
            kept.append(sighting)
    return kept


def _same_place(each: Sighting, is_new: bool) -> Hashable:
    return _same_text_in_file(each, is_new), _place(each, is_new)


def _same_text_in_file(each: Sighting, is_new: bool) -> Hashable:
    return each.file.path, _same_text(each, is_new)


def _same_text(each: Sighting, is_new: bool) -> Hashable:
    """Moved or reformatted."""
    lines = each.file.new_lines if is_new else each.file.old_lines
    text = "".join(lines[each.lines.start - 1 : each.lines.stop - 1])
    return each.finding.rule, _squeezed(text), _squeezed(each.detail)


def _same_fault_in_edit(each: Sighting, is_new: bool) -> Hashable:
    """The line was edited for some other reason."""
    return each.file.path, each.finding.rule, _squeezed(each.detail), _place(each, is_new)


def _place(each: Sighting, is_new: bool) -> tuple[int, int]:
    """The same for a line before and after: which hunk holds or follows it, and how far it is from that hunk."""
    hunks, line = each.file.hunks, each.lines.start
    index = bisect_left(hunks, line + 1, key=lambda hunk: hunk[is_new].stop)
    if index < len(hunks):
        return index, max(0, hunks[index][is_new].start - line)
    return index, line - (hunks[-1][is_new].stop if hunks else 0)


@lru_cache(maxsize=16)  # a minified line can hold thousands of sightings
def _squeezed(text: str) -> str:
    """Without what a formatter changes."""
    return "".join(text.split()).replace("'", '"').replace(",", "").replace(";", "")
