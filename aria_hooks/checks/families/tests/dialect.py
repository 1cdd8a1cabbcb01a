"""How one language and its test frameworks spell things."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import cast

from aria_hooks.checks.paths import language_of

_MODULES = {
    "python": "python",
    "javascript": "javascript",
    "typescript": "javascript",
    "tsx": "javascript",
    "go": "go",
    "java": "jvm",
    "kotlin": "jvm",
    "ruby": "ruby",
    "rust": "rust",
}
NEVER = r"(?!)"


class Dialect:
    """Patterns are matched at the start of a line without its indent, unless they say "anywhere"."""

    function: str  # a definition; the last group that matched is its name
    branch: str  # anywhere
    test: str  # a test's first line, or the annotation above it
    test_words: tuple[str, ...]  # added text without any of these holds no new test
    assertion: str  # anywhere; a statement whose job is to check something
    may_fail: str = NEVER  # anywhere; other ways in which a test can fail on purpose
    skip: str
    focus: str = NEVER
    marker_words: tuple[str, ...]  # added text without any of these holds no skip and no focus
    skip_statement: str = NEVER  # skips only when reached, so it counts only at the top level of a test

    def inline_tests(self, text: str) -> frozenset[int]:
        """Numbers of the lines of a product file that are tests."""
        return frozenset()

    def collects(self, file_name: str) -> bool:
        """Whether the runner looks for tests in a file of this name."""
        return True

    def is_run(self, lines: Sequence[str], index: int) -> bool:
        """Whether the runner collects the test at this line, or it is only another test's sample."""
        return True


def dialect_of(path: str) -> Dialect | None:
    module = _MODULES.get(language_of(path) or "")
    return _load(module) if module else None


@cache
def _load(module: str) -> Dialect:
    return cast(Dialect, import_module(f"{__package__}.languages.{module}").DIALECT)
