"""Migrations that no longer form one sequence, usually because each side of a merge added the next one."""

from collections.abc import Iterator

from aria_hooks.checks.families.migration_order.rules import RULES
from aria_hooks.checks.migrations import flyway_version, folder_of, is_aside, may_be_python_migration
from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Unaudited

__all__ = ["RULES", "check"]


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    if files := [file for file in change.files if may_be_python_migration(file.path) and not is_aside(file.path)]:
        from aria_hooks.checks.families.migration_order.graph import check_folder

        for folder in sorted({folder_of(file.path) for file in files}):
            yield from check_folder(change, folder)
    if files := [file for file in change.files if file.new and flyway_version(file.path) and not is_aside(file.path)]:
        from aria_hooks.checks.families.migration_order.flyway import check_versions

        yield from check_versions(change, files)
