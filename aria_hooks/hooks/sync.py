"""Tells a sync from a merge of new work. Blocking commits that are already shared would only strand the user."""

import re
from collections.abc import Iterator, Sequence

from aria_hooks.repo.git import Git
from aria_hooks.storage import recall

SHARED_REMOTES = ("origin", "upstream")


class Shared:
    """The commits that count as shared, seen from the current branch."""

    def __init__(self, git: Git, trunks: Sequence[str]) -> None:
        self._git = git
        refs = set(_shared_refs(git, trunks))
        self._tips = {*filter(None, map(git.resolve, refs)), *_just_fetched(git, refs)}

    def hold_all(self, heads: Sequence[str]) -> bool:
        if not self._tips or self._tips.issuperset(heads):
            return bool(self._tips)
        return not self._git.text("rev-list", "--max-count=1", *heads, "--not", *self._tips)

    def part_of(self, heads: Sequence[str], ours: str) -> str | None:
        """The newest shared commit that a merge brings along with its own work."""
        if len(heads) != 1 or self._tips <= {ours}:
            return None
        newest = self._git.ask("merge-base", heads[0], ours, *self._tips)
        return None if newest == self._git.merge_base(ours, heads[0]) else newest


def _shared_refs(git: Git, trunks: Sequence[str]) -> Iterator[str]:
    branch = git.branch
    if branch:
        yield from (f"refs/remotes/{remote}/{branch}" for remote in SHARED_REMOTES)
        remote = git.config.get(f"branch.{branch}.remote", ".")
        tracked = git.config.get(f"branch.{branch}.merge", "").removeprefix("refs/heads/")
        # A trunk that tracks another name would let that branch in unaudited, unless it is the same trunk renamed.
        is_renamed = tracked in trunks and not git.resolve(f"refs/remotes/{remote}/{branch}")
        if remote != "." and (branch not in trunks or tracked == branch or is_renamed):
            yield f"refs/remotes/{remote}/{tracked}"
    if branch in trunks:
        return
    remotes = {key[7:-4] for key in git.config if key.startswith("remote.") and key.endswith(".url")}
    sources = remotes if len(remotes) == 1 else SHARED_REMOTES  # a clone's only remote is its origin, by any name
    yield from (f"refs/remotes/{remote}/{trunk}" for remote in sources for trunk in (*trunks, "HEAD"))
    if not remotes:
        yield from (f"refs/heads/{trunk}" for trunk in trunks)


def _just_fetched(git: Git, refs: set[str]) -> Iterator[str]:
    """A single-branch clone keeps no ref for the other branches that it pulls."""
    for oid, branch, url in re.findall(r"(?m)^(\w+)\t\tbranch '(.+)' of (.+)$", recall(git.git_dir / "FETCH_HEAD")):
        for remote in SHARED_REMOTES:
            # git writes the address without its user and its `.git`.
            address = re.sub(r"(^|//)[^/@]*@|(?:\.git)?/*$", r"\1", git.config.get(f"remote.{remote}.url", ""))
            if url == address and f"refs/remotes/{remote}/{branch}" in refs and git.resolve(oid):
                yield oid
