"""The things that can be audited by hand: a range, staged work, a branch, whole files."""

import os
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from aria_hooks.auditing.request import Request
from aria_hooks.errors import AuditError, ConfigError, GitError
from aria_hooks.levels import Point
from aria_hooks.policy.switch import Switch
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.repo.merging import decided_for, index_tree, merge_change, merge_heads, trial_merge
from aria_hooks.repo.snapshot import Snapshot


def choose_target(
    git: Git,
    point: Point,
    *,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    everything: bool = False,
    paths: Sequence[str] = (),
) -> Request:
    """`paths` are relative to the top of the repository, and narrow whatever else is asked for."""
    if sum(map(bool, (base, staged, everything))) > 1 or (staged and head):
        raise ConfigError("choose one of --base, --staged and --all; --head goes with --base or --all")
    if base:
        request = range_target(git, point, base, head or "HEAD")
    elif staged:
        request = staged_target(git, point)
    elif everything or paths:
        request = whole_files_target(git, point, head, paths)
    else:
        request = branch_target(git, point, head) if head else default_target(git, point)
    return _narrowed(request, paths)


def range_target(git: Git, point: Point, base: str, head: str) -> Request:
    """What merging `head` into `base` would bring."""
    ours, theirs = git.commit(base), git.commit(head)
    subject = f"{head} into {base}"
    ancestor = git.merge_base(ours, theirs)
    if ancestor is None and (git.common_dir / "shallow").exists():
        raise GitError(f"this shallow clone lacks the commit where {base} and {head} part; run `git fetch --unshallow`")
    if ancestor == ours:
        return Request(
            point, Change(Snapshot.at(git, ours), Snapshot.at(git, theirs), incoming=(theirs, f"^{ours}")), subject
        )
    trial = trial_merge(git, ours, theirs)
    if not trial.conflicts:
        return Request(point, merge_change(git, ours, [theirs], trial.tree), subject)
    note = f"The merge would conflict in {', '.join(trial.conflicts[:5])}. Conflicts were decided for {head}."
    result = decided_for(git, trial, ours, theirs)
    return Request(point, merge_change(git, ours, [theirs], result), subject, notes=(note,))


def staged_target(git: Git, point: Point) -> Request:
    if git.work_tree is None:
        raise AuditError("a bare repository has nothing staged; use --base or --all")
    heads = merge_heads(git)
    change = merge_change(git, git.resolve("HEAD"), heads, index_tree(git))
    return Request(point, change, "the staged merge" if heads else "the staged change", is_own_work=not heads)


def whole_files_target(git: Git, point: Point, head: str | None, paths: Sequence[str]) -> Request:
    if head or git.work_tree is None:
        tree = git.commit(head or "HEAD")
    else:
        named_files = [path for path in paths if (git.work_tree / path).is_file()]
        tree = index_tree(git, with_work_tree=True, extra_paths=named_files)
    change = Change(Snapshot.at(git, None), Snapshot.at(git, tree))
    return Request(point, change, "whole files" if paths else "every tracked file", is_own_work=True)


def branch_target(git: Git, point: Point, head: str) -> Request:
    base = _default_branch(git)
    if base is None:
        raise AuditError("there is no default branch to compare with; name one with --base, or use --all")
    return range_target(git, point, base, head)


def default_target(git: Git, point: Point) -> Request:
    """The staged change, or with nothing staged, the branch against the default branch."""
    staged = staged_target(git, point)
    if staged.change.files:
        return staged
    base = _default_branch(git) if git.resolve("HEAD") else None
    if base is None:
        return staged._replace(subject="nothing is staged, and there is no other branch to compare with")
    request = range_target(git, point, base, git.branch or "HEAD")
    if request.change.files:
        return request._replace(subject=f"{request.subject} (nothing is staged)")
    return request._replace(subject=f"nothing is staged, and {git.branch or 'HEAD'} brings nothing to {base}")


def repository_paths(git: Git, given: Sequence[str | os.PathLike[str]], start: Path) -> list[str]:
    """Paths as typed in `start`, made relative to the top of the repository."""
    if git.work_tree is None:
        return [Path(path).as_posix() for path in given]
    found = []
    for path in (Path(os.path.abspath(start / path)) for path in given):
        real = path.resolve() if path.is_dir() and not path.is_symlink() else path.parent.resolve() / path.name
        if not real.is_relative_to(git.work_tree):
            raise ConfigError(f"{path} is outside the repository")
        found.append(real.relative_to(git.work_tree).as_posix())
    return found


def _narrowed(request: Request, paths: Sequence[str]) -> Request:
    if not paths or "." in paths:
        return request
    for path in paths:
        if not request.change.head.exists(path) and not request.change.base.exists(path):
            raise ConfigError(f"{path} is not among the files to audit")
    wanted = frozenset(paths)

    def is_wanted(path: str) -> bool:
        return not wanted.isdisjoint(accumulate(path.split("/"), "{}/{}".format))

    shown = ", ".join(paths) if len(paths) <= 3 else f"{len(paths)} paths"
    return request._replace(change=request.change.narrowed(is_wanted), subject=f"{request.subject}: {shown}")


def _default_branch(git: Git) -> str | None:
    remote_head = git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    names = [remote_head.removeprefix("refs/remotes/origin/")] if remote_head else []
    for name in (*names, *Switch(Snapshot.at(git, git.resolve("HEAD"))).trunks):
        if name != git.branch and git.resolve(f"refs/heads/{name}"):
            return name
        if git.resolve(f"refs/remotes/origin/{name}"):
            return f"origin/{name}"
        if name == git.branch:
            return None
    return None
