"""Source with its comments and strings blanked, for checks that read lines. Several times cheaper than a tree."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from aria_hooks.checks.paths import is_fixture, is_generated, is_vendored, language_of
from aria_hooks.repo.change import FileChange

MAX_BLOCK_LINES = 400

# Every closer is optional, so an unclosed literal never makes a pattern backtrack.
_DOUBLE = r'"(?:[^"\\\n]+|\\[\s\S])*"?'
_SINGLE = r"'(?:[^'\\\n]+|\\[\s\S])*'?"
_TRIPLE = r'"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?'
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_REGEX = r"/(?:(?<=[(,=:!&|?]/)|(?<=[,=:&|?~] /))(?:[^/\\\n]+|\\.)*/?"
_C_LIKE = (_SLASHES, _TRIPLE, _DOUBLE, _SINGLE)
_JS = (_SLASHES, _DOUBLE, _SINGLE, r"`(?:[^`\\]+|\\[\s\S])*`?", _REGEX)
_LITERALS = {
    "python": ("#.*", _TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE),
    "javascript": _JS,
    "typescript": _JS,
    "tsx": _JS,
    "go": (_SLASHES, _DOUBLE, _SINGLE, "`[^`]*`?"),
    "rust": (_SLASHES, r'r(?<!\wr)(#{0,9})"[\s\S]*?(?:"\1|\Z)', r'"(?:[^"\\]+|\\[\s\S])*"?', r"'\\?.'"),
    "ruby": (
        r"#.*|=(?<![^\n]=)begin[\s\S]*?(?:\n=end|\Z)",
        r"""<<[~-]['"]?([A-Z_]{1,40})[\s\S]*?(?:\n[ \t]*\1\b|\Z)""",
        r'"(?:(?<=\(")|(?<== "))(?:[^"\\]+|\\[\s\S])*"?',  # may span lines where it surely opens a string
        *(_DOUBLE, _SINGLE, _REGEX),
    ),
    "php": ("#.*", *_C_LIKE),
    "elixir": ("#.*", _TRIPLE, _DOUBLE),
}


@lru_cache(maxsize=64)
def bare_lines(text: str | None, language: str) -> list[str]:
    """The same lines. A comment becomes spaces; a string keeps only an opening `"`."""
    literal = "|".join(_LITERALS.get(language, _C_LIKE))
    return re.sub(literal, _blank, text.removesuffix("\n")).split("\n") if text else []


def _blank(literal: re.Match[str]) -> str:
    text = literal[0]
    first = " " if text.startswith(("#", "//", "/*", "=")) else '"'
    if "\n" not in text:
        return first.ljust(len(text))
    return first + "\n" * text.count("\n") + " " * 100  # what follows the literal must not look dedented


def is_comment(line: str) -> bool:
    """A guess from one raw line."""
    bare = line.lstrip()
    return bare.startswith(("#", "//", "/*", "* ", "*/")) and not bare.startswith("#[")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_at(lines: Sequence[str], first: int) -> range:
    """Indexes of the block that `lines[first]` opens: it lasts while brackets are open or lines are indented."""
    indent, depth = indent_of(lines[first]), 0
    stop = min(len(lines), first + MAX_BLOCK_LINES)
    for index in range(first, stop):
        line = lines[index]
        bare = line.lstrip()
        if index > first and depth <= 0 and bare and bare[0] != "{" and len(line) - len(bare) <= indent:
            return range(first, index)
        depth += line.count("(") + line.count("{") - line.count(")") - line.count("}")
    return range(first, stop)


def enclosing(lines: Sequence[str], index: int) -> Iterator[int]:
    """Indexes of the lines that open the blocks around `lines[index]`, innermost first."""
    indent = indent_of(lines[index])
    for above in range(index - 1, max(-1, index - MAX_BLOCK_LINES), -1):
        if not indent:
            return
        bare = lines[above].lstrip()
        if bare and bare[0] not in "){" and indent_of(lines[above]) < indent:
            indent = indent_of(lines[above])
            yield above


@lru_cache(maxsize=4096)
def is_written_here(file: FileChange) -> bool:
    """Source code that is not vendored, generated, minified or a test's input."""
    language = language_of(file.path)
    if language is None or is_vendored(file.path) or is_generated(file.path) or is_fixture(file.path):
        return False
    start = (file.new_text or file.old_text or "")[:20_000]
    top = start[:600].lower()
    if "generated" in top and ("@generated" in top or "do not edit" in top or "do not modify" in top):
        return False
    return language != "javascript" or len(start) < 250 * (start.count("\n") + 1)
