"""One version of a changed source file, as the test checks read it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from aria_hooks.checks.bare_code import bare_lines, block_at, enclosing
from aria_hooks.checks.families.tests.dialect import Dialect
from aria_hooks.checks.paths import is_product_code, is_test, language_of
from aria_hooks.repo.change import FileChange

_MAX_ANNOTATIONS = 10
_MAX_LINE = 400  # characters that a pattern sees, which keeps its time bounded
# Code that projects do not unit-test: migrations, one-off scripts, build and tool settings.
_UNTESTED = (
    r"^(?:scripts?|tools|docs?|config)/|(?:^|/)(?:\w*migrations|migrate|alembic|bench(?:es|marks?)|static|public|\.\w+)/"
    r"|(?:^|/)(?:(?:setup|conf|manage|noxfile|fabfile|settings)\.py|build\.rs|(?:seeds?|populate|[gG](?:ulp|runt)file)\.\w+)$"
    r"|\.(?:config|stories|d)\.\w+$|\.(?:pyi|kts|rake)$"
)


class Version:
    """Lines are addressed by index, from 0."""

    def __init__(self, file: FileChange, dialect: Dialect, *, is_new: bool) -> None:
        self.file = file
        self.dialect = dialect
        self.is_new = is_new

    @property
    def text(self) -> str:
        return (self.file.new_text if self.is_new else self.file.old_text) or ""

    @property
    def raw(self) -> list[str]:
        return self.file.new_lines if self.is_new else self.file.old_lines

    @cached_property
    def bare(self) -> list[str]:
        """Costs a pass over the whole file: try `raw` first."""
        return [line[:_MAX_LINE] for line in bare_lines(self.text, language_of(self.file.path) or "")]

    @cached_property
    def changed(self) -> list[int]:
        """The added lines of the new version, or the removed lines of the old."""
        return [number - 1 for hunk in self.file.hunks for number in (hunk.new if self.is_new else hunk.old)]

    @cached_property
    def changed_tests(self) -> list[int]:
        if is_test(self.file.path):
            return self.changed
        return [index for index in self.changed if index + 1 in self._inline_tests] if self._inline_tests else []

    @cached_property
    def changed_product(self) -> list[int]:
        return [index for index in self.changed if index + 1 not in self._inline_tests]

    @cached_property
    def _inline_tests(self) -> frozenset[int]:
        return self.dialect.inline_tests(self.text)

    @cached_property
    def functions(self) -> dict[str, list[int]]:
        """Where each name is defined."""
        functions: dict[str, list[int]] = {}
        for index in range(len(self.bare)):
            if name := self.function_name(index):
                functions.setdefault(name, []).append(index)
        return functions

    def code(self, index: int) -> str:
        return self.bare[index].strip() if index < len(self.bare) else ""

    def matching(self, pattern: str, indexes: Iterable[int]) -> Iterator[int]:
        """Those of the lines that start so, outside strings and comments."""
        starts = re.compile(pattern).match
        return (index for index in indexes if starts(self.raw[index][:_MAX_LINE].strip()) and self.code(index))

    def function_name(self, index: int) -> str | None:
        match = re.match(self.dialect.function, self.code(index))
        return match[match.lastindex or 0] if match else None

    def head_of(self, index: int) -> int:
        """The line that an annotation at `index` belongs to; for any other line, the line itself."""
        for _ in range(_MAX_ANNOTATIONS):
            if not self._is_annotation(index) or (following := block_at(self.raw, index).stop) >= len(self.raw):
                break
            index = following
        return index

    def annotations_of(self, head: int) -> range:
        first = head
        while first and head - first < _MAX_ANNOTATIONS and self._is_annotation(first - 1):
            first -= 1
        return range(first, head)

    def _is_annotation(self, index: int) -> bool:
        """On a line of its own, unlike in `@Test void runs() {`."""
        line = self.raw[index].strip()
        return line.startswith(("@", "#[")) and not re.search(r"(?:[\w)] ?\{|\})$", line[-4:])

    def test_around(self, index: int) -> int | None:
        """The first line of the test, past its annotations, that holds this line."""
        for outer in enclosing(self.bare, index):
            if list(self.matching(self.dialect.test, [*self.annotations_of(outer), outer])):
                return outer
        return None


class Source:
    def __init__(self, file: FileChange, dialect: Dialect) -> None:
        self.file = file
        self.dialect = dialect
        self.old = Version(file, dialect, is_new=False)
        self.new = Version(file, dialect, is_new=True)


def needs_tests(path: str) -> bool:
    # In Java and Kotlin, the folders below the source root are package names.
    return is_product_code(path) and not re.search(_UNTESTED, re.sub(r"(?<=src/main/).*/", "", path))
