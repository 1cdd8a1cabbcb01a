"""Debugger statements and empty error handlers, in the languages that ruff does not read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aria_hooks.checks.bare_code import bare_lines
from aria_hooks.checks.families.conventions.rules import DEBUGGER, SWALLOWED
from aria_hooks.checks.novelty import Spot, added_text, findings_at, has_any, introduced, line_above, removed_text
from aria_hooks.checks.paths import is_test, language_of
from aria_hooks.checks.rule import Rule
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding


class Statement(NamedTuple):
    rule: Rule
    languages: str
    words: tuple[str, ...]  # one of these is on or next to a changed line
    pattern: str  # sought in code with strings and comments blanked


_JS = "javascript typescript tsx"
# Of no type or a broad one, and not named to say that it is ignored.
_CAUGHT = r"(?:(?:final )?\\?{0}(?: \$?{1})?|{1}(?:: ?(?:{0}|any|unknown))?)".format(
    r"(?:(?:IO|SQL|Runtime)?Exception|Throwable)", r"(?!ignore|expected|unused)[a-z]\w{0,30}"
)
_CATCH = rf"\bcatch ?(?:\({_CAUGHT}\))?\s{{0,200}}\{{\s{{0,400}}\}}"
STATEMENTS = (
    Statement(DEBUGGER, _JS, ("debugger",), r"(?:^[ \t]*|[;{)] ?)debugger(?:;| ?\}|[ \t]*$)"),
    Statement(
        DEBUGGER,
        "ruby",
        ("binding.", "byebug", "debugger"),
        r"(?<![\w.:@])binding\.(?:pry|irb|remote_pry|break|b)\b|(?:^[ \t]*|; ?)(?:byebug|debugger)(?:[ \t]*$|;| if )",
    ),
    Statement(DEBUGGER, "rust", ("dbg!",), r"\bdbg!\("),
    Statement(DEBUGGER, "go", ("Breakpoint",), r"\bruntime\.Breakpoint\(\)"),
    Statement(DEBUGGER, "php", ("dd(", "xdebug_break"), r"^[ \t]*(?:dd|xdebug_break)\("),
    Statement(DEBUGGER, "csharp", ("Debugger.",), r"\bDebugger\.(?:Break|Launch)\(\)"),
    Statement(DEBUGGER, "elixir", ("IEx.pry",), r"\bIEx\.pry\b"),
    Statement(SWALLOWED, f"{_JS} java kotlin csharp php", ("catch",), _CATCH),
    Statement(
        SWALLOWED,
        "ruby",
        ("rescue",),
        r"^[ \t]*rescue(?: (?:StandardError|Exception))?(?: => \w+)?\s{1,400}end\b",
    ),
    Statement(SWALLOWED, "go", ("err != nil",), r"\berr != nil \{\s{0,400}\}(?! else)"),
)
_LINTER_WAIVERS = (
    "eslint-disable",
    "biome-ignore",
    "rubocop:disable",
    "standard:disable",
    "nolint",
    "clippy::dbg_macro",
)


def check_statements(files: list[FileChange]) -> Iterator[Finding]:
    for statement in STATEMENTS:
        concerned = [file for file in files if language_of(file.path) in statement.languages.split()]
        if statement.rule is SWALLOWED:
            concerned = [file for file in concerned if not is_test(file.path)]
        suspects = [file for file in concerned if _touches(file, statement.words)]
        now = [spot for file in suspects for spot in _spots(statement, file, file.new_text, file.new_lines)]
        if now:
            before = (spot for file in suspects for spot in _spots(statement, file, file.old_text, file.old_lines))
            yield from findings_at(statement.rule, introduced(now, before))


def _touches(file: FileChange, words: tuple[str, ...]) -> bool:
    """The line above a hunk counts, since deleting a handler's body adds no line."""
    above = "\n".join(file.new_lines[hunk.new.start - 2] for hunk in file.hunks if hunk.new.start > 1)
    return any(has_any(text, words) for text in (added_text(file), removed_text(file), above))


def _spots(statement: Statement, file: FileChange, text: str | None, raw: list[str]) -> Iterator[Spot]:
    code = "\n".join(bare_lines(text, language_of(file.path) or ""))
    index = counted = 0
    last = -1
    for match in re.finditer(statement.pattern, code, re.MULTILINE):
        index += code.count("\n", counted, match.start())
        counted = match.start()
        if index == last:
            continue
        last = index
        own = "\n".join(raw[index : index + match[0].count("\n") + 1])
        is_explained = statement.rule is SWALLOWED and has_any(own, ("//", "/*", "#"))
        if not is_explained and not has_any(own + "".join(raw[max(0, index - 1) : index]), _LINTER_WAIVERS):
            yield Spot(file, index + 1, "statement", line_above(raw, index))
