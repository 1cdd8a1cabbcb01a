"""A spec, as nested sections."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aria_hooks.checks.markdown import Markdown
from aria_hooks.checks.rule import Rule
from aria_hooks.repo.snapshot import Snapshot


class Fault(NamedTuple):
    rule: Rule
    line: int
    message: str


class Section:
    def __init__(self, title: str, level: int, line: int, parent: Section | None) -> None:
        self.title = title
        self.level = level
        self.line = line
        self.end = line  # its last line, subsections included
        self.parent = parent
        self.children: list[Section] = []

    def lineage(self) -> Iterator[Section]:
        section: Section | None = self
        while section:
            yield section
            section = section.parent


class Document:
    def __init__(self, snapshot: Snapshot, path: str) -> None:
        self.snapshot = snapshot
        self.path = path
        self.markdown = Markdown(snapshot.text(path) or "")
        self.sections: list[Section] = []
        self._section_by_line: list[Section] = []
        headings = {heading.line: heading for heading in self.markdown.headings}
        current = Section("", 0, 0, None)
        for number in range(1, len(self.markdown.lines) + 1):
            if heading := headings.get(number):
                parent = next(section for section in current.lineage() if section.level < heading.level)
                current = Section(" ".join(heading.text.split()), heading.level, number, parent)
                parent.children.append(current)
                self.sections.append(current)
            self._section_by_line.append(current)
            for section in current.lineage():
                section.end = number

    def is_under(self, line: int, title: str) -> bool:
        """Whether a heading above the line, other than the document's title, matches the pattern."""
        sections = self._section_by_line[line - 1].lineage()
        return any(section.level > 1 and re.search(title, section.title[:200]) for section in sections)

    def body(self, section: Section) -> str:
        return "\n".join(self.markdown.lines[section.line : section.end])
