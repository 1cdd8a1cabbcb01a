"""Audits of a single commit: after it is made, or on request before."""

from functools import partial

from aria_hooks.auditing.request import Request
from aria_hooks.globs import path_matcher
from aria_hooks.hooks.receipts import once_per_command
from aria_hooks.levels import Point
from aria_hooks.policy.governing import work_tree_policy
from aria_hooks.policy.switch import Switch
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.repo.merging import commit_change, index_tree, merge_heads, parents_of, squashed_heads
from aria_hooks.repo.snapshot import Snapshot


def after_commit(git: Git) -> int:
    return 0 if git.is_rebasing else once_per_command(git, f"post-commit {git.commit('HEAD')}", partial(_after, git))


def before_commit(git: Git) -> int:
    """The `aria-audit-commit` hook, which stops the commit itself."""
    head = Snapshot.at(git, git.resolve("HEAD"))
    if not Switch(head).is_on(Point.POST_IMPLEMENTATION, ["aria-audit-commit"]):
        return 0
    from aria_hooks.hooks.reporting import audit_and_report

    change = Change(head, Snapshot.at(git, index_tree(git)))
    merged = tuple(Snapshot.at(git, commit) for commit in merge_heads(git) or squashed_heads(git))
    request = Request(Point.POST_IMPLEMENTATION, change, "the staged change", not merged, merged)
    return audit_and_report(request, "commit_blocked", [("skip", "SKIP=aria-audit git commit")], "blocks_commit")


def _after(git: Git) -> int:
    commit = git.commit("HEAD")
    switch = Switch(Snapshot.at(git, commit))
    points = [p for p in (Point.POST_IMPLEMENTATION, Point.POST_SPEC) if switch.is_on(p, ["aria-audit-post-commit"])]
    if not points:
        return 0
    from aria_hooks.hooks.reporting import audit_and_report

    change = commit_change(git, commit)
    merged = tuple(Snapshot.at(git, parent) for parent in parents_of(git, commit)[1:])
    is_spec = path_matcher(work_tree_policy(git).settings.spec_paths)
    status = 0
    for point in points:
        if any(point is not Point.POST_SPEC or (file.new and is_spec(file.path)) for file in change.files):
            request = Request(point, change, f"commit {commit[:10]}", is_own_work=True, other_parents=merged)
            status |= audit_and_report(request, "committed_anyway")
    return status
