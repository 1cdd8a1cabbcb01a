"""Imports that work on each side of a merge, and break only when the two meet."""

from collections.abc import Iterator

from aria_hooks.checks.families.broken_imports.rules import RULES
from aria_hooks.checks.imports import language_name
from aria_hooks.checks.paths import is_generated
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Unaudited

__all__ = ["RULES", "check"]


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    if change.sides is None:
        return
    # What the merge does to their side is our work, as `change` is theirs.
    our_work = Change(change.sides.theirs, change.head)
    for language in ("python", "javascript"):
        if (theirs := _in_language(change, language)) and (ours := _in_language(our_work, language)):
            from aria_hooks.checks.families.broken_imports.suspects import importers_at_risk

            at_risk = importers_at_risk(ours, removals=theirs), importers_at_risk(theirs, removals=ours)
            if any(at_risk):
                from aria_hooks.checks.families.broken_imports.merge import Merge

                yield from Merge(change, our_work, change.sides.ancestor, language).check(*at_risk)


def _in_language(change: Change, language: str) -> list[FileChange]:
    files = (file for file in change.files if language in (language_name(file.path), language_name(file.old_path)))
    return [file for file in files if not is_generated(file.old_path)]
