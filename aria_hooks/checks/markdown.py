"""Reads the headings, links, code spans and fences of a Markdown file, each with its line, in linear time."""

import posixpath
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aria_hooks.checks.paths import suffix_of
from aria_hooks.repo.change import split_lines

_CONTAINER = r"[ \t>]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)?"  # quotes, and a list marker
_FENCE = _CONTAINER + r"(`{3,}(?=[^`]{0,500}$)|~{3,})"
_LIST_ITEM = r"[ \t>]*(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)"
_HEADING = r" {0,3}(#{1,6})(?:[ \t]|$)"
_UNDERLINE = r" {0,3}(?:=+|-+)[ \t]*$"
_DESTINATION = r"""\(\s*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?\s*\)"""
_DEFINITION = r"""(?m)^ {0,3}\[[^\[\]^\n][^\[\]\n]*\]:[ \t]*(?:<([^<>\n]+)>|([^\s<]\S*))(?:[ \t]+["'(].*|[ \t]*)$"""
_HTML_LINK = r"""(?i)<(?:a|img|source)\s(?:[^<>]{0,500}\s)?(?:href|src)=(?:"([^"<>]+)"|'([^'<>]+)')"""
_MAX_LINK = 2000  # characters


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Link(NamedTuple):
    line: int
    target: str  # as written; see `resolve_link`


class Code(NamedTuple):
    """A code span, or one line of a code block."""

    line: int
    text: str


class Fence(NamedTuple):
    lines: range  # both markers included
    info: str


def is_markdown(path: str) -> bool:
    return suffix_of(path) in ("md", "mdx", "markdown")


class Markdown:
    """Line numbers start at 1, so the prose of line `n` is `prose[n - 1]`."""

    def __init__(self, text: str) -> None:
        self.lines = split_lines(text)
        self.prose = [""] * len(self.lines)  # with front matter, code and comments blanked
        self.headings: list[Heading] = []
        self.fences: list[Fence] = []
        self.code_spans: list[Code] = []
        self.code_lines: list[Code] = []  # of fenced and indented blocks
        self._paragraphs: list[tuple[int, str]] = []  # first line and prose
        self._read_blocks()

    @cached_property
    def links(self) -> list[Link]:
        """Inline links and images, reference definitions, and HTML `href` and `src`."""
        links = []
        for line, prose in self._paragraphs:
            counted = 0
            for match in sorted(_link_matches(prose), key=re.Match.start):
                line += prose.count("\n", counted, match.start())
                counted = match.start()
                links.append(Link(line, match[1] or match[2]))
        return links

    @cached_property
    def anchors(self) -> frozenset[str]:
        """What may follow `#` in a link to this file, in lower case: GitHub's heading ids, and explicit ones."""
        seen: Counter[str] = Counter()
        anchors = set()
        for heading in self.headings:
            title = re.sub(r"\]\([^()]*\)", "", heading.text.lower())
            slug = re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
            anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
        explicit = re.findall(r"""(?:\b(?:id|name)=["']?|\{:? ?#)([\w.:-]+)""", "\n".join(self.prose).lower())
        return frozenset(anchors.union(explicit))

    def _read_blocks(self) -> None:
        fence, list_item, heading, underline = map(re.compile, (_FENCE, _LIST_ITEM, _HEADING, _UNDERLINE))
        index = start = self._front_matter_length()  # the open paragraph is lines[start:index]
        in_list = False
        while index < len(self.lines):
            line = self.lines[index]
            bare, following = line.strip(), index + 1
            is_indented = line.startswith(("    ", "\t"))
            if opening := fence.match(line):
                following = self._read_fence(index, opening)
            elif bare and is_indented and start == index and not in_list:
                self.code_lines.append(Code(following, line))
            elif bare.startswith("<!--") and "-->" not in bare:
                closings = (n + 1 for n in range(index, len(self.lines)) if "-->" in self.lines[n])
                following = next(closings, len(self.lines))
            elif marks := heading.match(line):
                self._read_paragraph(start, index)
                self._read_paragraph(index, following)
                self.headings.append(Heading(following, len(marks[1]), _without_closing_marks(line[marks.end() :])))
                start, in_list = following, False
            elif start < index and not in_list and underline.match(line):
                title = " ".join(part.strip() for part in self.lines[start:index])
                self.headings.append(Heading(start + 1, 1 if "=" in line else 2, title))
            elif bare:
                is_item = list_item.match(line) is not None
                in_list = is_item or (in_list and (start < index or line[0] in " \t"))
                if is_item or bare[0] == "|":
                    self._read_paragraph(start, index)
                    start = index
                index = following
                continue
            self._read_paragraph(start, index)
            index = start = following
        self._read_paragraph(start, index)

    def _front_matter_length(self) -> int:
        if self.lines and (marker := self.lines[0].rstrip()) in ("---", "+++"):
            return next((n for n, line in enumerate(self.lines, 1) if n > 1 and line.rstrip() == marker), 0)
        return 0

    def _read_fence(self, first: int, opening: re.Match[str]) -> int:
        """The index of the line that follows. A fence that is never closed runs to the end."""
        marker, index = opening[1], first
        for index in range(first + 1, len(self.lines)):
            bare = self.lines[index].lstrip(" \t>").rstrip()
            if bare.startswith(marker) and not bare.strip(marker[0]):
                break
            self.code_lines.append(Code(index + 1, self.lines[index]))
        self.fences.append(Fence(range(first + 1, index + 2), self.lines[first][opening.end() :].strip()))
        return index + 1

    def _read_paragraph(self, start: int, stop: int) -> None:
        if start >= stop:
            return
        text = "\n".join(self.lines[start:stop])
        parts, line, done = [], start + 1, 0
        for first, last in _spans_and_comments(text) if "`" in text or "<!--" in text else ():
            hidden = text[first:last]
            line += text.count("\n", done, first)
            if hidden[0] == "`":
                self.code_spans.append(Code(line, " ".join(hidden.strip("`").split())))
            line += hidden.count("\n")
            parts += [text[done:first], "\n".join(" " * len(part) for part in hidden.split("\n"))]
            done = last
        prose = "".join(parts) + text[done:]
        self.prose[start:stop] = prose.split("\n")
        self._paragraphs.append((start + 1, prose))


def resolve_link(source: str, target: str) -> str | None:
    """The repository path that a link in file `source` names: `source` itself for `#anchor`, and "" for the root.

    None for a URL, a site's own path (`/a`, `@/a.md`), a template, or one that leaves the repository (`../../issues`).
    """
    from urllib.parse import unquote

    if re.search(r"^[\w+.-]+:|^[/~@]|[{}$<>*|]", target):
        return None
    relative = unquote(re.sub(r"\\(?=[^\w.])", "", re.split(r"[#?]", target)[0]))
    if not relative:
        return source
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), relative))
    return None if path.partition("/")[0] in ("..", "") else "" if path == "." else path


def _without_closing_marks(title: str) -> str:
    bare = title.strip().rstrip("#")
    return bare.strip() if not bare or bare[-1] in " \t" else title.strip()


def _spans_and_comments(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each. A span closes at the next run of as many backticks."""
    closers: dict[str, deque[int]] = defaultdict(deque)
    for closer in re.finditer(r"`+|-->", text):
        closers[closer[0]].append(closer.end())
    opener, position = re.compile(r"\\.|`+|<!--"), 0
    while opening := opener.search(text, position):
        position = opening.end()
        ends = closers["-->" if opening[0] == "<!--" else opening[0]]
        while ends and ends[0] <= position:
            ends.popleft()
        if ends:
            position = ends[0]
            yield opening.start(), position


def _link_matches(prose: str) -> Iterator[re.Match[str]]:
    if "](" in prose:
        destination, depth = re.compile(_DESTINATION), 0
        for mark in re.finditer(r"\\.|[\[\]]", prose):
            if mark[0] == "[":
                depth += 1
            elif mark[0] == "]" and depth:
                depth -= 1
                if match := destination.match(prose, mark.end(), mark.end() + _MAX_LINK):
                    yield match
    if "]:" in prose:
        yield from re.finditer(_DEFINITION, prose)
    if "<" in prose:
        yield from re.finditer(_HTML_LINK, prose)
