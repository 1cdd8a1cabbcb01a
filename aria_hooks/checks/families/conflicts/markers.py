"""Tells the markers that git wrote from those that a document, a test or a prompt shows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from aria_hooks.checks.families.conflicts import MARKER
from aria_hooks.checks.markdown import Markdown, is_markdown
from aria_hooks.checks.paths import is_doc, is_fixture, is_test, language_of, suffix_of
from aria_hooks.checks.syntax import lines_of, parse
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.patch import Line
from aria_hooks.report import Finding, Severity

# `conflict-marker-size`, and a conflict inside a conflict, make markers longer than seven.
_MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
_GIT_LABEL = re.compile(r".{7} (?:[^\s<>|]+|(?:parent of )?[0-9a-f]{7,}\b.*|Updated upstream|Stashed changes) ?")
_EDIT_LABELS = ("SEARCH", "REPLACE", "ORIGINAL", "UPDATED")  # the edit format that prompts teach to models
_RECORDINGS = frozenset({"patch", "diff", "rej", "snap", "golden", "out", "stdout", "stderr", "expected", "t"})
_EXPLANATION_LINES = 8

type Conflict = list[Line]  # its marker lines; a half-finished resolution leaves only some


def leftover_markers(change: Change, file: FileChange) -> Iterator[Finding]:
    judge = _Judge(change, file)
    seen: Counter[str] = Counter()
    for conflict in _conflicts(file.new_lines):
        if judge.is_new(conflict) and (severity := judge.severity_of(conflict)):
            evidence = " … ".join(marker.text for marker in conflict)
            seen[evidence] += 1
            key = f"{evidence} {seen[evidence]}"
            yield MARKER.finding(file.path, conflict[0].number, evidence=evidence, severity=severity, key=key)


def _conflicts(lines: Sequence[str]) -> Iterator[Conflict]:
    current: Conflict = []
    for number, text in enumerate(lines, 1):
        if not _MARKER.fullmatch(text):
            continue
        if current and text[0] != "<" and _size(text) != _size(current[0].text):
            if current[0].text[0] == "<" and _size(current[0].text) == 7:
                continue  # an underline or a banner inside the conflict
            yield current
            current = []
        elif current and (text[0] == "<" or text[0] == current[0].text[0] == "="):
            yield current
            current = []
        current.append(Line(number, text))
        if text[0] == ">":
            yield current
            current = []
    if current:
        yield current


def _size(marker: str) -> int:
    return len(marker) - len(marker.lstrip(marker[0]))


@lru_cache(maxsize=1)
def _removed_markers(change: Change) -> Counter[str]:
    lines = (line.text for file in change.files for line in file.removed)
    return Counter(text for text in lines if text.startswith(("<<<<<<<", ">>>>>>>")))


class _Judge:
    def __init__(self, change: Change, file: FileChange) -> None:
        self._change = change
        self._file = file
        self._moved = _removed_markers(change).copy()

    def is_new(self, conflict: Conflict) -> bool:
        added = [marker.text for marker in conflict if marker.number in self._file.added_numbers]
        ends = [text for text in added if text[0] in "<>"]
        was_moved = bool(ends) and all(self._moved[text] > 0 for text in ends)
        self._moved.subtract(ends)
        return not was_moved and bool(ends or len(added) == len(conflict))

    def severity_of(self, conflict: Conflict) -> Severity | None:
        if any(marker.text.endswith(_EDIT_LABELS) for marker in conflict):
            return None
        kinds = {marker.text[0] for marker in conflict}
        if kinds == {"="}:
            return Severity.CRITICAL if self._is_stray_divider(conflict[0]) else None
        is_whole = kinds >= set("<=>")
        labelled = [marker for marker in conflict if _GIT_LABEL.fullmatch(marker.text) and _size(marker.text) == 7]
        if not (labelled or (is_whole and (_size(conflict[0].text) == 7 or " " in conflict[0].text))):
            return None
        if self._came_from_this_merge(conflict):
            return Severity.CRITICAL
        path = self._file.path
        if is_fixture(path) or suffix_of(path) in _RECORDINGS or (is_test(path) and "conflict" in self._data_name):
            return None
        if is_whole and self._wraps_old_lines(conflict):
            return Severity.CRITICAL
        if self._is_quoted(conflict[0]) and self._is_quoted(conflict[-1]):
            return None
        return Severity.MAJOR if self._is_explained(conflict[0]) else Severity.CRITICAL

    def _is_stray_divider(self, marker: Line) -> bool:
        """In prose it is an underline."""
        is_code = language_of(self._file.path) is not None and not is_fixture(self._file.path)
        return is_code and len(marker.text) == 7 and not self._is_quoted(marker)

    def _came_from_this_merge(self, conflict: Conflict) -> bool:
        return self._sides_lines is not None and any(
            marker.text[0] in "<>" and marker.text not in self._sides_lines for marker in conflict
        )

    @cached_property
    def _sides_lines(self) -> set[str] | None:
        sides = self._change.sides
        theirs = sides and (sides.theirs.text(self._file.path) or sides.theirs.text(self._file.old_path))
        return {*theirs.split("\n"), *self._file.old_lines} if theirs else None

    def _wraps_old_lines(self, conflict: Conflict) -> bool:
        """An example is written whole; git puts new markers around lines that were there."""
        added = self._file.added_numbers
        inside = range(conflict[0].number + 1, conflict[-1].number)
        wraps = any(n not in added and self._file.new_lines[n - 1].strip() for n in inside)
        return wraps and all(marker.number in added for marker in conflict)

    def _is_explained(self, marker: Line) -> bool:
        lead = "\n".join(self._file.new_lines[max(0, marker.number - 1 - _EXPLANATION_LINES) : marker.number - 1])
        is_prose = is_doc(self._file.path) or suffix_of(self._file.path) in ("txt", "html")
        is_list_of_changes = re.search(r"(?i)change|history|news|release", self._file.name)
        return is_prose and not is_list_of_changes and bool(re.search(r"(?i)conflict|冲突", lead))

    @property
    def _data_name(self) -> str:
        return "" if language_of(self._file.path) else self._file.path.lower()

    def _is_quoted(self, marker: Line) -> bool:
        return marker.number in self._quoted_lines

    @cached_property
    def _quoted_lines(self) -> set[int]:
        """Those inside a document's code blocks, or a program's strings and comments."""
        path, text = self._file.path, self._file.new_text or ""
        if is_markdown(path):
            return {number for fence in Markdown(text).fences for number in fence.lines}
        if language := language_of(path):
            return _literal_lines(self._file, language)
        quoted: set[int] = set()
        is_inside = False
        for number, line in enumerate(self._file.new_lines, 1):
            if suffix_of(path) == "adoc" and line in ("----", "...."):
                is_inside = not is_inside
            elif "<pre" in line or "</pre>" in line:
                is_inside = line.rfind("<pre") > line.rfind("</pre>")
            if is_inside:
                quoted.add(number)
        return quoted


def _literal_lines(file: FileChange, language: str) -> set[int]:
    # Blanked, because a real marker would derail the parser.
    text = "\n".join("" if _MARKER.fullmatch(line) else line for line in file.new_lines)
    quoted: set[int] = set()
    pending = [parse(text, language)]
    while pending:
        node = pending.pop()
        if len(lines := lines_of(node)) < 3:
            continue
        is_literal = re.search(r"string|comment|heredoc|nowdoc|text|uninterpreted", node.kind())
        if is_literal and node.kind() != "concatenated_string":
            quoted.update(lines[1:])
        else:
            pending += node.children()
    return quoted
