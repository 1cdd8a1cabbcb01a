"""Builds the change that a merge, a commit or the index stands for, without touching the repository."""

import re
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from aria_hooks.errors import GitError
from aria_hooks.repo.change import Change, Sides
from aria_hooks.repo.git import Git, decode_path, encode_path
from aria_hooks.repo.snapshot import Snapshot, decode_text
from aria_hooks.storage import recall


class TrialMerge(NamedTuple):
    tree: str  # conflicted files hold markers
    conflicts: tuple[str, ...]


def trial_merge(git: Git, ours: str, theirs: str) -> TrialMerge:
    git.scratch()
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    done = git.attempt("merge-tree", *options, ours, theirs)
    if done.returncode not in (0, 1) or not done.stdout:
        raise GitError(f"git merge-tree failed (it needs git 2.38 or later): {decode_text(done.stderr).strip()}")
    tree, *conflicts = decode_path(done.stdout).split("\0")
    return TrialMerge(tree, tuple(filter(None, conflicts)))


def merge_change(git: Git, ours: str | None, heads: Sequence[str], result: str, *, squash: bool = False) -> Change:
    """From commit `ours` to `result`, the tree or commit that merging `heads` gives."""
    ancestor = git.merge_base(ours, heads[0]) if ours and len(heads) == 1 else None
    sides = None
    if ancestor and ancestor != ours:
        sides = Sides(Snapshot.at(git, ancestor), Snapshot.at(git, heads[0]))
    incoming = () if squash or not heads else (*heads, *([f"^{ours}"] if ours else []))
    return Change(Snapshot.at(git, ours), Snapshot.at(git, result), incoming=incoming, sides=sides)


def parents_of(git: Git, commit: str) -> list[str]:
    header = git.read(commit).partition(b"\n\n")[0]
    return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]


def commit_change(git: Git, commit: str) -> Change:
    """What a commit brought to its first parent."""
    first, *others = parents_of(git, commit) or [""]
    if first and not git.resolve(first):
        raise GitError(f"the parent of {commit[:12]} is not in this shallow clone; run `git fetch --deepen=1`")
    return merge_change(git, first or None, others or [commit], commit)


def merge_heads(git: Git) -> list[str]:
    """Of the merge in progress. Read from the file, since `MERGE_HEAD` as a revision is only the first."""
    return recall(git.git_dir / "MERGE_HEAD").split()


def squashed_heads(git: Git) -> list[str]:
    """Of the squash in progress. git lists every squashed commit in the message that it prepares."""
    listed = re.findall(r"(?m)^commit ([0-9a-f]{40,64})\b", recall(git.git_dir / "SQUASH_MSG"))
    if not listed:
        return []
    lines = git.text(
        "rev-list", "--no-walk", "--ignore-missing", "--parents", "--stdin", stdin="\n".join(listed).encode()
    )
    commits = [line.split() for line in lines.split("\n") if line]
    parents = {parent for commit in commits for parent in commit[1:]}
    return [commit[0] for commit in commits if commit[0] not in parents]


def decided_for(git: Git, trial: TrialMerge, ours: str, theirs: str) -> str:
    """The trial's tree with each conflict settled their way. Our lines that merged cleanly stay."""
    result, our_side, their_side = (Snapshot.at(git, name) for name in (trial.tree, ours, theirs))
    block = rb"(?ms)^<{7,} %s\b.*?^={7,}\r?\n(.*?)^>{7,} %s\b[^\n]*\n" % (ours.encode(), theirs.encode())
    records = []
    for path in trial.conflicts:
        entry, content = result.entry(path), result.read(path)
        if entry and content and (settled := re.sub(block, rb"\1", content)) != content:
            entry = entry._replace(oid=git.text("hash-object", "-w", "--stdin", stdin=settled))
        elif entry == our_side.entry(path):  # binary, or deleted by them
            entry = their_side.entry(path)
        mode, oid = entry if entry and not entry.is_dir else (0, trial.tree)  # mode 0 removes the path
        records.append(f"{mode:o} {oid}\t{path}\0")
    index = _ScratchIndex(git)
    index.run("read-tree", trial.tree)
    index.run("update-index", "-z", "--index-info", stdin="".join(records))
    return index.tree()


def index_tree(git: Git, *, with_work_tree: bool = False, extra_paths: Sequence[str] = ()) -> str:
    """The staged tree; optionally with unstaged edits, and with `extra_paths` even if they are untracked."""
    index = _ScratchIndex(git)
    if git.index_file.exists():
        shutil.copy2(git.index_file, index.file)  # with its time, which git uses to spot edited files
    if with_work_tree:
        index.run("add", "--update")
    if extra_paths:
        index.run("update-index", "--add", "-z", "--stdin", stdin="\0".join(extra_paths))
    return index.tree()


class _ScratchIndex:
    """Even `write-tree` rewrites the index that it reads, so git never gets the user's."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.file = git.scratch() / "index"
        self.file.unlink(missing_ok=True)

    def run(self, *args: str, stdin: str = "") -> str:
        private = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={self._git.scratch()}")
        return self._git.text(*private, *args, stdin=encode_path(stdin), env={"GIT_INDEX_FILE": str(self.file)})

    def tree(self) -> str:
        try:
            return self.run("write-tree")
        except GitError as error:
            if "unmerged" in str(error):
                raise GitError("the index has unresolved conflicts; resolve them and `git add` the files") from error
            raise
