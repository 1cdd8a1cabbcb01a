"""Security faults that show without following data: protections switched off or removed, and unsafe automation."""

from collections.abc import Iterator
from importlib import import_module

from aria_hooks.checks.families.security.gates import parts_for
from aria_hooks.checks.families.security.rules import RULES
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding, Unaudited

__all__ = ["RULES", "check"]


def check(context: Context) -> Iterator[Finding | Unaudited]:
    concerned: dict[str, list[FileChange]] = {}
    for file in context.change.files:
        for part in parts_for(file):
            concerned.setdefault(part, []).append(file)
    for part, files in concerned.items():
        yield from import_module(f"{__name__}.{part}").check(context.change, files)
