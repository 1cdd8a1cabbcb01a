"""Debugger statements, swallowed exceptions and undefined names."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from aria_hooks.checks.families.conventions import rules
from aria_hooks.checks.paths import JS_LANGUAGES, language_of
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Unaudited

if TYPE_CHECKING:
    from aria_hooks.checks.families.conventions.ruff import RuffRun

RULES = (rules.DEBUGGER, rules.SWALLOWED, rules.UNDEFINED, rules.SYNTAX_ERROR)
_started: WeakKeyDictionary[Change, RuffRun] = WeakKeyDictionary()


def start(context: Context) -> None:
    """Optional. Sets ruff going, so that it works while other families do; `check` collects its answer."""
    if context.change not in _started and (files := _sources(context.change, python=True)):
        from aria_hooks.checks.families.conventions.python import start_ruff

        _started[context.change] = start_ruff(context, files)


def running_ruff(change: Change) -> RuffRun | None:
    return _started.get(change)


def check(context: Context) -> Iterator[Finding | Unaudited]:
    start(context)
    run = running_ruff(context.change)
    if files := _sources(context.change, python=False):
        from aria_hooks.checks.families.conventions.statements import check_statements

        yield from check_statements(files)
    if scripts := [file for file in files if language_of(file.path) in JS_LANGUAGES]:
        from aria_hooks.checks.families.conventions.javascript import check_dropped_imports

        yield from check_dropped_imports(scripts)
    if run:
        from aria_hooks.checks.families.conventions.python import check_python

        yield from check_python(context, _sources(context.change, python=True), run)


def _sources(change: Change, *, python: bool) -> list[FileChange]:
    files = [file for file in change.files if (language := language_of(file.path)) and (language == "python") == python]
    if not files:
        return []
    from aria_hooks.checks.bare_code import is_written_here

    return list(filter(is_written_here, files))
