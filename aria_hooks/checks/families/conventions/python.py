"""Sorts ruff's diagnostics into those that the change introduces and those that were there or are intended."""

import re
from collections import defaultdict
from collections.abc import Iterator

from aria_hooks.checks.bare_code import block_at, enclosing, is_comment
from aria_hooks.checks.families.conventions.ruff import Diagnostic, RuffRun
from aria_hooks.checks.families.conventions.rules import DEBUGGER, SWALLOWED, SYNTAX_ERROR, UNDEFINED
from aria_hooks.checks.novelty import Spot, added_text, findings_at, has_any, introduced, line_above, removed_text
from aria_hooks.checks.paths import is_test
from aria_hooks.checks.rule import Context, Rule
from aria_hooks.errors import AuditError
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding, Unaudited

_SYNTAX = "invalid-syntax"
# Names that gettext, notebooks, workflow runners and one platform provide without an import.
_PROVIDED = {"_", "ngettext", "get_ipython", "get_config", "display", "dbutils", "spark", "snakemake", "WindowsError"}
_PYTHON_2 = {"unicode", "basestring", "long", "xrange", "unichr", "raw_input", "reload", "execfile", "file", "buffer"}
_COMPATIBILITY = ("PY2", "PY3", "py2", "version_info", "six")
_MAKES_NAMES = (
    "exec(",
    "execfile(",
    "globals()[",
    "globals().update",
    "locals().update",
    "vars().update",
    "builtins__[",
)
_MOVABLE = ("except", "breakpoint", "set_trace", "embed")
_REACH = 5  # lines between an edit and a handler that it may have emptied

type Diagnostics = dict[FileChange, list[Diagnostic]]


def start_ruff(context: Context, files: list[FileChange]) -> RuffRun:
    paths = [file.path for file in files if _is_python(file.new_text) and _changes_code(file)]
    return RuffRun(context.change.head, paths, context.settings.timeouts.single_agent)


def _is_python(text: str | None) -> bool:
    """Bundler's stub for a Python tool ends in .py too."""
    return bool(text) and not re.match(r"#!.*\b(?:ruby|node|perl)\b", text or "")


def _changes_code(file: FileChange) -> bool:
    lines = (added_text(file) + removed_text(file)).split("\n")
    return any(line.strip() and not line.lstrip().startswith("#") for line in lines)


def check_python(context: Context, files: list[FileChange], run: RuffRun) -> Iterator[Finding | Unaudited]:
    try:
        found = _by_file(run.diagnostics(), {file.path: file for file in files})
        now = {file: diagnostics for file, diagnostics in found.items() if _may_be_new(file, diagnostics)}
        before = _old_diagnostics(context, files, now) if now else {}
    except AuditError as error:
        yield Unaudited("Python conventions", f"ruff could not check them: {error}")
        return
    for file in list(now):
        if broken := _syntax_error(now[file]):
            del now[file]
            yield from _unparsable(file, broken, was_broken=bool(_syntax_error(before.get(file, []))))
    yield from _introduced(now, before)


def _may_be_new(file: FileChange, found: list[Diagnostic]) -> bool:
    """Most old faults are plainly out of the change's reach, which saves a second run."""
    if _syntax_error(found):
        return True
    near = {n for hunk in file.hunks for n in range(hunk.new.start - _REACH, hunk.new.stop + _REACH)}
    changed = added_text(file) + removed_text(file)
    return any(
        spot.line in near or (rule is UNDEFINED and has_any(changed, (spot.what, "import *", "\ndef ", "\nclass ")))
        for rule, spot in _spots(file, file.new_lines, found)
    )


def _old_diagnostics(context: Context, files: list[FileChange], suspects: Diagnostics) -> Diagnostics:
    """Of the suspects' old versions, and of the files that a fault may have moved from."""
    old = {f.old_path: f for f in files if f.old_text and (f in suspects or has_any(removed_text(f), _MOVABLE))}
    return _by_file(RuffRun(context.change.base, list(old), context.settings.timeouts.single_agent).diagnostics(), old)


def _by_file(found: list[Diagnostic], files: dict[str, FileChange]) -> Diagnostics:
    by_file = defaultdict(list)
    for diagnostic in found:
        by_file[files[diagnostic.path]].append(diagnostic)
    return dict(by_file)


def _syntax_error(found: list[Diagnostic]) -> Diagnostic | None:
    return next((diagnostic for diagnostic in found if diagnostic.code == _SYNTAX), None)


def _unparsable(file: FileChange, error: Diagnostic, *, was_broken: bool) -> Iterator[Finding | Unaudited]:
    line = min(error.line, len(file.new_lines))
    evidence = file.new_lines[line - 1]
    if has_any(evidence, ("{{", "{%")) or evidence.startswith(("<<<<<<<", "=======")):
        return  # a template is not Python, and a conflict marker has its own rule
    if was_broken or (file.old is None and is_test(file.path) and not file.name.startswith("test")):
        yield Unaudited(file.path, f"its conventions were not checked: line {line} is not Python 3 ({error.message})")
    elif file.old is None:  # the conflicts check reports a file that parsed before
        yield SYNTAX_ERROR.finding(file.path, line, f"The file does not parse: {error.message}", evidence, key="syntax")


def _introduced(now: Diagnostics, before: Diagnostics) -> Iterator[Finding]:
    new = [pair for file, found in now.items() for pair in _spots(file, file.new_lines, found)]
    old = [pair for file, found in before.items() for pair in _spots(file, file.old_lines, found)]
    unknown_past = {file for file, found in before.items() if _syntax_error(found)}
    for rule, message in ((DEBUGGER, ""), (SWALLOWED, ""), (UNDEFINED, "`{}` is not defined here")):
        spots = introduced((spot for r, spot in new if r is rule), (spot for r, spot in old if r is rule))
        spots = [spot for spot in spots if spot.file not in unknown_past or spot.line in spot.file.added_numbers]
        yield from findings_at(rule, spots, message)


def _spots(file: FileChange, lines: list[str], found: list[Diagnostic]) -> Iterator[tuple[Rule, Spot]]:
    first_uses: dict[str, int] = {}
    for _, line, code, message in found:
        if code in ("F821", "F823") and "`" in message:
            first_uses.setdefault(message.split("`")[1], line)
        elif code == "T100" and message.startswith("Trace") and not _is_debug_feature(lines, line - 1):
            yield DEBUGGER, Spot(file, line, "debugger", line_above(lines, line - 1))
        elif code in ("S110", "S112") and not is_test(file.path) and not _is_explained(lines, line - 1):
            yield SWALLOWED, Spot(file, line, "handler", line_above(lines, line - 1))
    if first_uses:
        removed = set(re.findall(r"\w+", removed_text(file)))
        text = file.new_text or ""
        provided = _PROVIDED | (_PYTHON_2 if has_any(text, _COMPATIBILITY) else set())
        provided |= {"tags"} if file.name == "conf.py" else {"c"} if file.name.endswith("_config.py") else set()
        is_dynamic = has_any(text, _MAKES_NAMES)
        for name, line in first_uses.items():
            if name in removed or not (is_dynamic or name in provided):
                yield UNDEFINED, Spot(file, line, name, lines[line - 1])


def _is_debug_feature(lines: list[str], index: int) -> bool:
    """As behind `if options.pdb:`."""
    guards = (lines[outer].lower().lstrip() for outer in enclosing(lines, index))
    return any(guard.startswith(("if ", "elif ", "def ")) and has_any(guard, ("debug", "pdb")) for guard in guards)


def _is_explained(lines: list[str], handler: int) -> bool:
    """By a comment in the handler or right above it, by an `else` that makes the `try` a probe, or by `__del__`."""
    block = block_at(lines, handler)
    if any("#" in lines[index] for index in block) or is_comment(lines[handler - 1]):
        return True
    if lines[block.stop : block.stop + 1] == [lines[handler].partition("except")[0] + "else:"]:
        return True
    return any("__del__" in lines[outer] for outer in enclosing(lines, handler))
