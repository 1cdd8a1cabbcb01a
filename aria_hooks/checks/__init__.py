"""The built-in checks. A family is a module with `RULES` and `check(context)`; agents name families."""

import os
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Protocol, cast

from aria_hooks.checks import families
from aria_hooks.checks.rule import Context, Rule
from aria_hooks.report import Finding, Outcome, Unaudited

# Every module or package in `families/` is one.
FAMILIES = tuple(sorted(name.removesuffix(".py") for name in os.listdir(families.__path__[0]) if name[0].isalpha()))


class Family(Protocol):
    RULES: Iterable[Rule]

    def check(self, context: Context) -> Iterable[Finding | Unaudited]: ...


def load_family(name: str) -> Family:
    return cast(Family, import_module(f"{families.__name__}.{name}"))


def start_families(names: Iterable[str], context: Context) -> None:
    """A family that runs a program may have `start(context)`, to set it going while the others work."""
    for name in names:
        if start := getattr(load_family(name), "start", None):
            start(context)


def run_family(name: str, context: Context) -> Outcome:
    results = dict.fromkeys(load_family(name).check(context))
    return Outcome(
        findings=tuple(result for result in results if isinstance(result, Finding)),
        unaudited=tuple(result for result in results if isinstance(result, Unaudited)),
    )


def all_rules() -> Iterator[tuple[str, Rule]]:
    """Each rule with the name of its family."""
    return ((name, rule) for name in FAMILIES for rule in load_family(name).RULES)
