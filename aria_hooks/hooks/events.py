"""Hands each git event to the code that audits it."""

import os

from aria_hooks.errors import ConfigError
from aria_hooks.hooks import EARLY, merge_gate
from aria_hooks.programs import INSIDE_AUDIT
from aria_hooks.repo.git import Git


def is_skipped(hook_id: str = "aria-audit") -> bool:
    skipped = {name.strip() for name in os.environ.get("SKIP", "").split(",")}
    return bool(skipped & {"aria-audit", hook_id} or os.environ.get(INSIDE_AUDIT))


def handle(git: Git, event: str, argument: str = "", stdin: str = "") -> int:
    if event == EARLY:
        return merge_gate.before_merge(git)
    if event in ("pre-merge-commit", "pre-commit"):
        return merge_gate.at_commit(git)
    if event == "post-merge":
        return merge_gate.after_merge(git, squash=argument == "1")
    if event == "post-commit":
        from aria_hooks.hooks.commits import after_commit

        return after_commit(git)
    if event == "pre-push":
        from aria_hooks.hooks.push import before_push, parse_updates

        return before_push(git, argument, parse_updates(stdin))
    raise ConfigError(f"aria-audit has no {event} hook")
