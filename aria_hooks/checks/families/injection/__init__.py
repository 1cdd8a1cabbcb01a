"""Request data that reaches a dangerous call, where it did not before the change."""

from collections.abc import Iterator

from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Unaudited

from .callers import find_callers
from .rules import BY_KIND
from .triage import suspects

RULES = tuple(BY_KIND.values())


def check(context: Context) -> Iterator[Finding | Unaudited]:
    for language, edits in suspects(context.change).items():
        paths = [edit.file.path for edit in edits if edit.has_entries]
        paths += find_callers(context.change, language, edits)
        if paths or any(edit.exposed for edit in edits):
            from .comparison import new_flows

            yield from new_flows(context.change, language, edits, paths, context.may_fork)
