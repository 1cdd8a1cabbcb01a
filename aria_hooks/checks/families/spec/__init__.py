"""Specs that are not ready to build from. Runs only at `post_spec`."""

from collections.abc import Iterator

from aria_hooks.checks.families.spec.rules import RULES
from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Point, Unaudited

__all__ = ["RULES", "check"]


def check(context: Context) -> Iterator[Finding | Unaudited]:
    if context.point is Point.POST_SPEC:
        from aria_hooks.checks.families.spec.audit import audit_specs

        yield from audit_specs(context)
