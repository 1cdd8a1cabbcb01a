"""Runs the built-in checks: each family once, however many agents name it."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain

from aria_hooks.auditing.scope import Scope
from aria_hooks.checks import run_family, start_families
from aria_hooks.checks.rule import Context
from aria_hooks.config import Settings
from aria_hooks.repo.change import Change
from aria_hooks.report import Outcome, Point

type Timed = tuple[Outcome, float]  # and the seconds that it took

FORK_FROM_FILES = 8  # below this, a second process costs more than it saves
_SLOWEST = ("injection", "architecture")  # these start first
_FOR_MASKING = ("secrets",)  # it runs in this process, which needs its scan again for the report
_WAIT_FOR_RUFF = ("conflicts", "conventions")  # these run last, and in the process that started it


def run_checks(
    names: Collection[str], scope: Scope, settings: Settings, point: Point, *, may_fork: bool
) -> dict[str, Timed]:
    context = Context(scope.change, settings, point)
    first, last = ([name for name in group if name in names] for group in (_FOR_MASKING, _WAIT_FOR_RUFF))
    shared = [name for name in dict.fromkeys((*_SLOWEST, *sorted(names))) if name in names and name not in first + last]

    def run(name: str, given: Context = context) -> Timed:
        return new_to_every_parent(scope, lambda change: run_family(name, given._replace(change=change)))

    done: dict[str, Timed] = {}
    with ExitStack() as stack:
        mine, theirs = iter(shared), done.copy
        if may_fork and len(scope.change.files) >= FORK_FROM_FILES:
            from aria_hooks.second_core import is_available, sharing

            if is_available():
                git = scope.change.git
                git.scratch()  # made now, so that there is one to clean up
                run_in_child = partial(run, given=context._replace(may_fork=True))
                mine, theirs = stack.enter_context(sharing(shared, run_in_child, git.objects.leave_to_parent))
        start_families(last, context)
        done.update((name, run(name)) for name in chain(first, mine, last))
        done.update(theirs())
    return {name: done.get(name) or run(name) for name in sorted(names)}


def new_to_every_parent(scope: Scope, check: Callable[[Change], Outcome]) -> Timed:
    started = time.monotonic()
    outcome = check(scope.change)
    for other in scope.against_others:
        if outcome.findings:
            new_there = {finding.id for finding in check(other).findings}
            outcome = replace(outcome, findings=tuple(f for f in outcome.findings if f.id in new_there))
    if scope.shared and outcome.findings:
        shared = {finding.id for finding in check(scope.shared).findings}
        outcome = replace(outcome, findings=tuple(f for f in outcome.findings if f.id not in shared))
    return outcome, time.monotonic() - started
