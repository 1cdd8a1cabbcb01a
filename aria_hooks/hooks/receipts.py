"""What the hooks of one git command tell each other. Losing any of it costs a second audit, never a missed one."""

import json
from collections.abc import Callable
from typing import NamedTuple

from aria_hooks.errors import AuditError
from aria_hooks.hooks.git_command import git_command
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git
from aria_hooks.storage import forget, recall, remember

OFF = "off"  # in place of a tree; it holds only for the hooks of the same `git merge`


def record_pass(git: Git, ours: str, tree: str) -> None:
    """The shims read this file too, and start no Python for a merge that has passed."""
    remember(git.worktree_state / "passed", f"{ours}\n{tree}\n")


def has_passed(git: Git, ours: str, tree: str) -> bool:
    return recall(git.worktree_state / "passed").split() == [ours, tree]


def start_afresh(git: Git) -> None:
    forget(git.worktree_state / "passed")
    forget_unfinished(git)


class Unfinished(NamedTuple):
    """A merge that was refused or left open. `merge --quit` or a stash can erase git's own record of it."""

    ours: str
    heads: list[str]
    blobs: dict[str, str]  # what it staged, by path
    squash: bool = False

    def record(self, git: Git) -> None:
        remember(git.worktree_state / "unfinished", json.dumps(self))


def unfinished_merge(git: Git) -> Unfinished | None:
    try:
        return Unfinished(*json.loads(recall(git.worktree_state / "unfinished")))
    except ValueError, TypeError:
        return None


def forget_unfinished(git: Git) -> None:
    forget(git.worktree_state / "unfinished")


def once_per_command(git: Git, step: str, run: Callable[[], int]) -> int:
    """Both a shim and a runner can deliver the same event. The second caller gets the first one's answer."""
    identity, file = git_command().identity, git.worktree_state / "last-hook"
    key, _, earlier = recall(file).rpartition(" ")
    if identity and key == f"{identity} {step}" and earlier in ("0", "1", "2"):
        if earlier != "0":
            say("aria-audit: see above.")
        return int(earlier)
    try:
        status = run()
    except AuditError:
        remember(file, f"{identity} {step} 2")
        raise
    remember(file, f"{identity} {step} {status}")
    return status
