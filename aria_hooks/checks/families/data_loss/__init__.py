"""Forward migrations that destroy data, and shell deletes that an empty variable turns on `/` or home."""

from collections.abc import Iterator

from aria_hooks.checks.families.data_loss.rules import RULES
from aria_hooks.checks.paths import suffix_of
from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Unaudited

__all__ = ["RULES", "check"]

_SHELL_SUFFIXES = ("sh", "bash", "zsh", "ksh", "")
_MIGRATION_HINTS = ("migrat", "alembic", "versions/", "revisions/", ".sql")


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    if files := [file for file in change.files if _may_be_migration(file.path.lower())]:
        from aria_hooks.checks.families.data_loss.audit import audit_migrations

        yield from audit_migrations(change, files)
    for file in change.files:
        if suffix_of(file.path) in _SHELL_SUFFIXES and _may_delete(file.path, file.new_text or ""):
            from aria_hooks.checks.families.data_loss.shell import audit_script

            yield from audit_script(file)


def _may_be_migration(path: str) -> bool:
    return any(hint in path for hint in _MIGRATION_HINTS)


def _may_delete(path: str, text: str) -> bool:
    has_shebang = text.startswith("#!") and "sh" in text.partition("\n")[0]
    is_script = has_shebang or bool(suffix_of(path)) or path.lower().endswith("makefile")
    return is_script and any(word in text for word in ("rm ", "rm\t", "$(RM)", "-delete"))
