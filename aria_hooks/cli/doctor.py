import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from aria_hooks.auditing.pipeline import load_roster
from aria_hooks.auditing.request import Options
from aria_hooks.config import Settings
from aria_hooks.deadline import Deadline
from aria_hooks.errors import AuditError
from aria_hooks.hooks import EARLY
from aria_hooks.hooks.events import is_skipped
from aria_hooks.hooks.installation import Installation
from aria_hooks.hooks.push import ENABLING_IDS
from aria_hooks.policy.governing import work_tree_policy
from aria_hooks.policy.switch import Switch
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git
from aria_hooks.report import Point
from aria_hooks.review.model import configured_model

_GATES = (
    ("fast-forward merges", EARLY, Point.PRE_MERGE, ()),
    ("true and octopus merges", "pre-merge-commit", Point.PRE_MERGE, ()),
    ("conflicted, squashed and --no-commit merges", "pre-commit", Point.PRE_MERGE, ()),
    ("pushes", "pre-push", Point.POST_IMPLEMENTATION, ENABLING_IDS),
    ("commits (report only)", "post-commit", Point.POST_IMPLEMENTATION, ("aria-audit-post-commit",)),
    ("spec changes (report only)", "post-commit", Point.POST_SPEC, ("aria-audit-post-commit",)),
)
_MARKS = {True: "✅", False: "❌", None: "➖"}


class Row(NamedTuple):
    healthy: bool | None  # None: not in use
    text: str


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Exits 1 if something that should be audited is not."


def run(options: Namespace) -> int:
    with Git() as git:
        policy = work_tree_policy(git)
        unreadable = [
            Row(None, f"agent file {path}: {reason}") for path, reason, *_ in load_roster(policy, Options()).skipped
        ]
        rows = [*_gates(git, Switch(policy.head)), *unreadable, _model(git, policy.settings)]
    for row in rows:
        say(f"{_MARKS[row.healthy]} {row.text}")
    say("Never gated: syncs, rebase, cherry-pick, reset, and merges made on a server.")
    return int(any(row.healthy is False for row in rows))


def _gates(git: Git, switch: Switch) -> Iterator[Row]:
    if not switch.is_enabled:
        yield Row(False, "the audit is off, so no merge is gated; `aria-audit init` turns it on")
        return
    if git.version < (2, 38):
        yield Row(False, "git is older than 2.38, so merges cannot be audited")
    installation = Installation(git)
    for what, event, point, ids in _GATES:
        if not switch.is_on(point, ids):
            yield Row(None, f"{what}: not audited; {point.value} is not among the audit points")
        elif fault := _fault(installation, event):
            yield Row(False, f"{what}: NOT gated; {fault}")
        else:
            yield Row(True, f"{what}: {'gated' if event != 'post-commit' else 'audited'}")


def _fault(installation: Installation, event: str) -> str:
    launch = installation.launch
    if launch is None or not installation.is_reached(event):
        return f"git does not run our {event} hook. Run `aria-audit install`"
    if launch.needs_runner and not installation.has_runner:
        return "the hooks went quiet with `pre-commit uninstall`. Run `pre-commit install` or `aria-audit install`"
    if not launch.works and not launch.runner:
        return f"{launch.python} is gone. Run `aria-audit install`"
    return "SKIP in this shell names aria-audit" if is_skipped(f"aria-audit-{event}") else ""


def _model(git: Git, settings: Settings) -> Row:
    try:
        model = configured_model(git.config, os.environ)
        if model is None:
            return Row(None, "model: none is set, so the audit is offline (git config aria.model)")
        from aria_hooks.review.probe import probe

        return Row(True, f"model {model.label}: {probe(model, Deadline(settings.timeouts.single_agent))}")
    except AuditError as error:
        return Row(False, f"model: {error}")
