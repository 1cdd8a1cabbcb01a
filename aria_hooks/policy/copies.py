"""A policy file as a commit has it, and as it is on disk."""

import posixpath
from itertools import accumulate

from aria_hooks.config import CONFIG_PATH
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Entry, Snapshot, decode_text

COMMITTED = " (as committed)"


def text_in(snapshot: Snapshot, path: str = CONFIG_PATH) -> str | None:
    entry = snapshot.entry(snapshot.real_path(path) or "")
    return decode_text(snapshot.git.read(entry.oid)) if entry and entry.is_file else None


def text_on_disk(git: Git, path: str = CONFIG_PATH) -> str | None:
    content = git.work_file(path)
    return None if content is None else decode_text(content)


def is_untracked(path: str, base: Snapshot, head: Snapshot) -> bool:
    """So the file on disk is the user's own: no change put it there, not by a symlink or another letter case."""
    real = base.real_path(path)
    if real != head.real_path(path):
        return False
    if real is None:  # through a symlink to the outside, which only the base may have put there
        return _first_link(base, path) == _first_link(head, path)
    return not base.exists(real) and not spellings_of(head, real)


def _first_link(snapshot: Snapshot, path: str) -> Entry | None:
    entries = map(snapshot.entry, accumulate(path.split("/"), posixpath.join))
    return next((entry for entry in entries if entry and entry.is_symlink), None)


def spellings_of(snapshot: Snapshot, path: str) -> list[str]:
    """The paths that land on this one where the file system ignores letter case."""
    found = [""]
    for part in path.lower().split("/"):
        found = [posixpath.join(at, name) for at in found for name in snapshot.listdir(at) if name.lower() == part]
    return found
