"""Shows that a change kept a Python file valid by parsing only the statements around each hunk.

Parsing whole files would be most of an audit's time. An excerpt is cut at unchanged lines that start a statement,
and ends no deeper than the hunk, so the rest of the file meets the same open blocks as before.
"""

import sys
from collections.abc import Callable

from aria_hooks.checks.families.conflicts.python import compiles
from aria_hooks.checks.novelty import added_text, removed_text
from aria_hooks.repo.change import FileChange
from aria_hooks.repo.patch import Hunk

_DEFINITIONS = ("def ", "async def ", "class ")
_CLAUSES = ("else", "elif", "except", "finally", "case ")  # they depend on a line above
_JOINING_WORDS = frozenset(
    {"and", "or", "not", "in", "is", "if", "else", "for", "async", "await", "yield", "from", "as"}
)
_ANY_DEPTH = sys.maxsize


def edits_parse(file: FileChange) -> bool:
    """False also when in doubt."""
    if (_triple_quotes(added_text(file)) + _triple_quotes(removed_text(file))) % 2:
        return False  # a string now opens or closes somewhere else
    excerpts = _Excerpts(file)
    return all(map(excerpts.parse_around, file.hunks))


class _Excerpts:
    def __init__(self, file: FileChange) -> None:
        self._lines = file.new_lines
        self._old_lines = file.old_lines
        self._added = file.added_numbers
        self._results: dict[tuple[int, int], bool] = {}
        # These keep the time linear.
        self._lines_to_parse = 2 * len(self._lines)
        self._lines_to_search = 20 * len(self._lines)
        self._quotes = self._counted = 0

    def parse_around(self, hunk: Hunk) -> bool:
        first, after = hunk.new.start - 1, hunk.new.stop - 1
        removed = self._old_lines[hunk.old.start - 1 : hunk.old.stop - 1]
        depth = min(map(_indent, (*self._lines[first:after], *removed)))
        if not any(line.lstrip().startswith(_CLAUSES) for line in removed):
            start = self._cut(range(first - 1, 0, -1), _ANY_DEPTH, self._starts_statement) or 0
            if self._parses(start, self._cut(range(after, len(self._lines)), depth, self._starts_statement)):
                return True
        start = self._cut(range(first - 1, 0, -1), depth, self._starts_definition) or 0
        depth = _indent(self._lines[start]) if start else 0
        return self._parses(start, self._cut(range(after, len(self._lines)), depth, self._starts_definition))

    def _cut(self, indexes: range, depth: int, starts: Callable[[int, str], bool]) -> int | None:
        for index in indexes:
            line = self._lines[index]
            code = line.lstrip()
            if code and len(line) - len(code) <= depth and index + 1 not in self._added and starts(index, code):
                return index
        return None

    def _starts_definition(self, index: int, code: str) -> bool:
        return code.startswith(_DEFINITIONS)

    def _starts_statement(self, index: int, code: str) -> bool:
        """Inside brackets, a name cannot follow a complete value with nothing between them."""
        if code.startswith((*_DEFINITIONS, "return ", "import ")) or (code.startswith("from ") and " import " in code):
            return True
        if (
            not (code[0].isalpha() or code[0] == "_")
            or code.startswith(_CLAUSES)
            or code[1:3].strip("\"'") != code[1:3]
        ):
            return False
        if code.partition(" ")[0].partition("(")[0] in _JOINING_WORDS:
            return code.startswith(("if ", "for ")) and code.endswith(":") and "#" not in code
        above = index - 1 if self._lines[index - 1] else index - 2
        previous = (
            self._lines[above] if above >= 0 and index not in self._added and above + 1 not in self._added else ""
        )
        return previous.endswith((")", "]", "}", '"', "'")) and "#" not in previous

    def _parses(self, start: int, stop: int | None) -> bool:
        end = len(self._lines) if stop is None else stop
        self._lines_to_search -= end - start
        if self._lines_to_search < 0:
            return False
        if (start, end) not in self._results:
            self._lines_to_parse -= end - start
            text = "\n".join(self._lines[start:end])
            is_usable = self._lines_to_parse >= 0 and not self._is_inside_string(start) and not _triple_quotes(text) % 2
            self._results[start, end] = is_usable and compiles(self._opening(start) + text + self._closing(stop))
        return self._results[start, end]

    def _opening(self, start: int) -> str:
        """Stands for the blocks around the excerpt. No `else` can follow `with`, so none is accepted by mistake."""
        depth = min(_indent(self._lines[start]), 400) if start else 0
        return "".join(f"{' ' * level}with _:\n" for level in range(0, depth, 4))

    def _closing(self, stop: int | None) -> str:
        """Stands for the next statement."""
        if stop is None:
            return "\n"
        line = self._lines[stop]
        return f"\n{line[: _indent(line)]}{'class _: 0' if line.lstrip().startswith(_DEFINITIONS) else 'pass'}\n"

    def _is_inside_string(self, index: int) -> bool:
        low, high = sorted((self._counted, index))
        self._quotes += _triple_quotes("\n".join(self._lines[low:high]))
        self._counted = index
        return self._quotes % 2 == 1


def _indent(line: str) -> int:
    """A blank line or a comment fits at any depth."""
    code = line.lstrip()
    return len(line) - len(code) if code and code[0] != "#" else _ANY_DEPTH


def _triple_quotes(text: str) -> int:
    return text.count('"""') + text.count("'''")
