"""The three layers of the merge gate: before git touches a file, at the commit, and afterwards."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from aria_hooks.auditing.request import Request
from aria_hooks.errors import ConfigError
from aria_hooks.hooks import receipts
from aria_hooks.hooks.git_command import git_command
from aria_hooks.hooks.installation import Installation
from aria_hooks.hooks.ordinary_commit import NOT_A_MERGE
from aria_hooks.hooks.sync import Shared
from aria_hooks.levels import Point
from aria_hooks.policy.switch import Switch
from aria_hooks.render.terminal import say
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.repo.merging import TrialMerge, index_tree, merge_change, merge_heads, squashed_heads, trial_merge
from aria_hooks.repo.snapshot import Snapshot

SQUASH_COMMITS = 10


class Merge(NamedTuple):
    git: Git
    ours: str
    heads: Sequence[str]
    squash: bool = False

    def request(self, result: str, shared: Shared) -> Request:
        change = merge_change(self.git, self.ours, self.heads, result, squash=self.squash)
        synced = None
        if tip := shared.part_of(self.heads, self.ours):
            synced = merge_change(self.git, self.ours, [tip], trial_merge(self.git, self.ours, tip).tree)
        return Request(Point.PRE_MERGE, change, self.subject, shared=synced)

    def trial(self) -> TrialMerge:
        if self.can_fast_forward:
            return TrialMerge(Snapshot.at(self.git, self.heads[0]).tree, ())
        return trial_merge(self.git, self.ours, self.heads[0])

    def switch(self) -> Switch:
        return Switch(Snapshot.at(self.git, self.ours), [Snapshot.at(self.git, head) for head in self.heads])

    @property
    def can_fast_forward(self) -> bool:
        return len(self.heads) == 1 and self.git.merge_base(self.ours, self.heads[0]) == self.ours

    @property
    def subject(self) -> str:
        names = (os.environ.get(f"GITHEAD_{head}", head).replace(head, head[:10]) for head in self.heads)
        return f"{', '.join(names)} {'squashed ' * self.squash}into {self.git.branch or 'HEAD'}"


def before_merge(git: Git) -> int:
    """The only layer that can stop a fast-forward."""
    merge = _merge_in_environment(git, git.resolve("HEAD"))
    if merge is None:
        return 0
    if not _is_gated(merge, switch := merge.switch()):
        receipts.record_pass(git, merge.ours, receipts.OFF)
        return 0
    with suppress(OSError):
        Installation(git).repair()
    shared, trial = Shared(git, switch.trunks), cache(merge.trial)
    if len(merge.heads) == 1 and shared.hold_all(merge.heads) and not trial().conflicts:
        # The usual pull. git's options are slow to read, and if they change the result the commit layer sees that.
        is_repeat = receipts.has_passed(git, merge.ours, trial().tree)  # as under --autostash
        return 0 if is_repeat else _pass_as_sync(merge, trial().tree)
    if not git_command().merges:
        return 0
    return receipts.once_per_command(git, "before", partial(_before, merge, shared, trial))


def at_commit(git: Git, *, explain: bool = False) -> int:
    """pre-merge-commit, and the pre-commit that follows a conflict, a squash or a refusal."""
    ours = git.resolve("HEAD")
    merge = _merge_in_environment(git, ours) or _merge_in_progress(git, ours)
    if merge is None:
        if explain:
            say(NOT_A_MERGE)
        return 0
    return receipts.once_per_command(git, "commit", partial(_at_commit, merge))


def after_merge(git: Git, *, squash: bool) -> int:
    """For a merge that no other layer saw. A squash still has its commit ahead."""
    ours, result = git.resolve("ORIG_HEAD"), git.commit("HEAD")
    if squash or ours is None or receipts.has_passed(git, ours, Snapshot.at(git, result).tree):
        return 0
    merge = _merge_in_environment(git, ours) or Merge(git, ours, [result])
    if not _is_gated(merge, switch := merge.switch()) or git_command().skips_hooks:
        return 0
    return receipts.once_per_command(git, "after", partial(_after, merge, switch, result))


def _before(merge: Merge, shared: Shared, trial: Callable[[], TrialMerge]) -> int:
    git = merge.git
    command = git_command().after(git.config.get(f"branch.{git.branch}.mergeoptions", ""))
    receipts.start_afresh(git)
    can_fast_forward = merge.can_fast_forward
    if command.skips_hooks or len(merge.heads) > 1 or (command.only_fast_forwards and not can_fast_forward):
        return 0
    tree, conflicts = trial()
    if conflicts or command.leaves_result_open(can_fast_forward):
        _record_unfinished(merge._replace(squash="--squash" in command.options), tree)
        return 0
    again = f"SKIP=aria-audit git {'pull' if os.environ.get('GIT_REFLOG_ACTION', '')[:4] == 'pull' else 'merge'} ..."
    return _judge(merge, merge.request(tree, shared), "merge_blocked", [("untouched", ""), ("skip", again)])


def _at_commit(merge: Merge) -> int:
    git, switch = merge.git, merge.switch()
    if not _is_gated(merge, switch):
        return 0
    tree = index_tree(git)
    if receipts.has_passed(git, merge.ours, tree):
        return 0
    earlier = receipts.unfinished_merge(git)
    if not (merge.squash and earlier and earlier.heads == list(merge.heads)):  # this commit may be only a part
        _record_unfinished(merge, tree)
    # A squash may sit on top of the user's own staged work, which a reset would destroy.
    back_out = "git stash" if merge.squash else "git merge --abort"
    steps = [("staged", ""), ("abort", back_out), ("skip", "SKIP=aria-audit git commit")]
    if not (shared := Shared(git, switch.trunks)).hold_all(merge.heads):
        return _judge(merge, merge.request(tree, shared), "merge_blocked", steps)
    typed = _typed_in(merge, tree)
    if not typed.files:
        return _pass_as_sync(merge, tree)
    theirs = tuple(Snapshot.at(git, head) for head in merge.heads)
    request = Request(Point.PRE_MERGE, typed, f"what was typed while syncing {merge.subject}", other_parents=theirs)
    return _judge(merge, request, "merge_blocked", steps)


def _after(merge: Merge, switch: Switch, result: str) -> int:
    if (shared := Shared(merge.git, switch.trunks)).hold_all(merge.heads):
        return _pass_as_sync(merge, Snapshot.at(merge.git, result).tree)
    undo = [("undo", f"git reset --keep {merge.ours[:12]}")]
    return _judge(merge, merge.request(result, shared), "merged_anyway", undo, "too_late")


def _judge(merge: Merge, request: Request, banner: str, steps: Sequence[tuple[str, str]], consequence: str = "") -> int:
    request.change.start_diff()
    from aria_hooks.hooks.reporting import audit_and_report  # the whole pipeline: a sync does without it

    status = audit_and_report(request, banner, steps, consequence)
    if status == 0:
        receipts.record_pass(merge.git, merge.ours, request.change.head.tree)
    return status


def _pass_as_sync(merge: Merge, tree: str) -> int:
    say("aria-audit: a sync with commits that are already shared: not audited.")
    receipts.record_pass(merge.git, merge.ours, tree)
    return 0


def _is_gated(merge: Merge, switch: Switch) -> bool:
    try:
        return not merge.git.is_rebasing and switch.is_on(Point.PRE_MERGE)
    except ConfigError:
        if Shared(merge.git, switch.trunks).hold_all(merge.heads):
            return True  # it goes on to pass as a sync: a broken config must not strand the user
        raise


def _typed_in(merge: Merge, tree: str) -> Change:
    """The files that git did not merge by itself, and that are not simply one side's."""
    git, result = merge.git, Snapshot.at(merge.git, tree)
    trial = trial_merge(git, merge.ours, merge.heads[0])
    by_hand = {*trial.conflicts, *Change(Snapshot(git, trial.tree), result).by_path}
    for head in merge.heads:
        by_hand &= Change(Snapshot.at(git, head), result).by_path.keys()
    return Change(Snapshot.at(git, merge.ours), result).limited_to(by_hand)


def _merge_in_environment(git: Git, ours: str | None) -> Merge | None:
    named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
    # A command run by another hook inherits these, after the merge or even in another repository.
    heads = [head for head in named if ours and git.resolve(head) and git.merge_base(ours, head) != head]
    return Merge(git, ours, heads) if ours and heads else None


def _merge_in_progress(git: Git, ours: str | None) -> Merge | None:
    if ours is None:
        return None
    if heads := merge_heads(git):
        return Merge(git, ours, heads)
    if heads := squashed_heads(git):
        return Merge(git, ours, heads, squash=True)
    unfinished = receipts.unfinished_merge(git)
    pending = _yet_to_land(git, unfinished, ours) if unfinished else {}
    if not unfinished or not pending:
        receipts.forget_unfinished(git)
        return None
    staged = Snapshot.at(git, index_tree(git))
    same = sum(1 for path, oid in pending.items() if (entry := staged.entry(path)) and entry.oid == oid)
    # After `merge --abort` the next commit is the user's own; after `merge --quit` it is still the merge.
    is_the_merge = same and (unfinished.squash or 2 * same >= len(pending))
    return Merge(git, ours, unfinished.heads, squash=True) if is_the_merge else None


def _yet_to_land(git: Git, unfinished: receipts.Unfinished, ours: str) -> dict[str, str]:
    """A squash is often committed in parts, so it is followed for some commits."""
    recent = (git.resolve(f"{ours}~{age}") for age in range(SQUASH_COMMITS if unfinished.squash else 1))
    if unfinished.ours not in recent or not all(map(git.resolve, unfinished.heads)):
        return {}
    before, now = Snapshot.at(git, unfinished.ours), Snapshot.at(git, ours)
    return {path: oid for path, oid in unfinished.blobs.items() if now.entry(path) == before.entry(path)}


def _record_unfinished(merge: Merge, tree: str) -> None:
    change = Change(Snapshot.at(merge.git, merge.ours), Snapshot(merge.git, tree))
    blobs = {file.path: file.new.oid for file in change.files if file.new}
    receipts.Unfinished(merge.ours, list(merge.heads), blobs, merge.squash).record(merge.git)
