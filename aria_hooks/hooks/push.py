"""Audits what a push would give the remote: every ref, and only the commits that it lacks."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from aria_hooks.auditing.request import Request
from aria_hooks.hooks.receipts import once_per_command
from aria_hooks.levels import Point
from aria_hooks.policy.switch import Switch
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot

ENABLING_IDS = ("aria-audit-pre-push", "aria-audit-post-commit", "aria-audit-commit")


class Update(NamedTuple):
    local: str
    remote_ref: str
    remote_had: str


def parse_updates(lines: str) -> list[Update]:
    """git's input to pre-push. Only the first field, the local name as typed, can hold spaces."""
    return [Update(*line.rsplit(maxsplit=3)[1:]) for line in lines.split("\n") if line.strip()]


def before_push(git: Git, remote: str, updates: Iterable[Update]) -> int:
    return once_per_command(git, "pre-push", partial(_before_push, git, remote, list(updates)))


def _before_push(git: Git, remote: str, updates: list[Update]) -> int:
    trunks = Switch(Snapshot.at(git, git.resolve("HEAD"))).trunks
    # Passing upstream's trunk on to a fork is a sync.
    known = [*(update.remote_had for update in updates), *(f"refs/remotes/upstream/{trunk}" for trunk in trunks)]
    shared = sorted(set(filter(None, (git.resolve(f"{name}^{{commit}}") for name in known))))
    remote_has = ("--not", *shared, f"--remotes={remote}" if f"remote.{remote}.url" in git.config else "--remotes")
    # A deletion, or a tag of something that is not a commit, has no commit to audit.
    tips = {tip: update.remote_ref for update in updates if (tip := git.resolve(f"{update.local}^{{commit}}"))}
    lacking = set(git.text("rev-list", "--stdin", *remote_has, stdin="\n".join(tips).encode()).split()) if tips else ()
    statuses = [_audit_ref(git, tip, f"the push to {ref}", remote_has) for tip, ref in tips.items() if tip in lacking]
    return max(statuses, default=0)


def _audit_ref(git: Git, tip: str, subject: str, remote_has: tuple[str, ...]) -> int:
    listed = git.text("rev-list", "--boundary", tip, *remote_has).split()
    boundary = [commit[1:] for commit in listed if commit.startswith("-")]
    if len(boundary) > 1:
        independent = git.text("merge-base", "--independent", *boundary).split()
        boundary = [commit for commit in boundary if commit in independent]
    base, *others = [Snapshot.at(git, commit) for commit in boundary] or [Snapshot.at(git, None)]
    head = Snapshot.at(git, tip)
    if not Switch(base if boundary else head, [head]).is_on(Point.POST_IMPLEMENTATION, ENABLING_IDS):
        return 0
    from aria_hooks.hooks.reporting import audit_and_report

    change = Change(base, head, incoming=(tip, *(f"^{commit}" for commit in boundary)))
    request = Request(Point.POST_IMPLEMENTATION, change, subject, not boundary, tuple(others))
    return audit_and_report(request, "push_blocked", [("skip", "SKIP=aria-audit git push")])
