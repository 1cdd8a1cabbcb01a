"""Layers, forbidden imports, independent modules and cycles: from the settings and from import-linter contracts."""

from collections.abc import Iterator

from aria_hooks.checks.families.architecture.rules import RULES
from aria_hooks.checks.rule import Context
from aria_hooks.config import Architecture
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Unaudited

__all__ = ["RULES", "check"]

# In import-linter's order of preference, each with a word that it holds if it configures import-linter.
_LINTER_FILES = {
    "setup.cfg": "[importlinter",
    ".importlinter": "",
    "pyproject.toml": "importlinter",
    "importlinter.toml": "",
}


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    if context.settings.architecture != Architecture():
        from aria_hooks.checks.families.architecture.settings import check_settings

        yield from check_settings(change, context.settings.architecture)
    for folder in _project_folders(change):
        old, new = _linter_files(change.base, folder), _linter_files(change.head, folder)
        if old or new:
            from aria_hooks.checks.families.architecture.linter import check_linter

            yield from check_linter(change, old, new)


def _project_folders(change: Change) -> list[str]:
    """The folders, each ending in a slash but the root, whose import-linter configuration the change may concern."""
    folders = set()
    for path in {path for file in change.files for path in (file.path, file.old_path)}:
        *parents, name = path.split("/")
        if name in _LINTER_FILES:
            folders.add(path.removesuffix(name))
        elif name.endswith(".py"):
            folder = ""
            folders.add(folder)
            for parent in parents[:3]:
                folder += f"{parent}/"
                if parent in ("src", "test", "tests") or change.head.exists(f"{folder}__init__.py"):
                    break
                folders.add(folder)
    return sorted(folders)


def _linter_files(snapshot: Snapshot, folder: str) -> list[str]:
    present = (name for name in _LINTER_FILES if snapshot.exists(folder + name))
    return [folder + name for name in present if _LINTER_FILES[name] in (snapshot.text(folder + name) or "")]
