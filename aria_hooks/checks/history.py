"""What happened on the base's branch before the change, for checks that learn a project's habits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aria_hooks.repo.change import Change
from aria_hooks.repo.git import decode_path
from aria_hooks.repo.snapshot import Entry


class Edit(NamedTuple):
    age: int  # 0 is the base's own commit; a merge counts as one commit
    path: str
    old: Entry | None
    new: Entry | None


def edits_of(change: Change, commits: int, paths: Sequence[str] = ()) -> Iterator[Edit]:
    """Newest first. Stops early where history is missing, as in a shallow clone."""
    start = change.base.commit
    if start is None:
        return
    listing = change.git.attempt("rev-list", "--first-parent", "--parents", f"--max-count={commits}", start, "--")
    pairs = [line.split()[:2] for line in listing.stdout.splitlines()]
    ages = {pair[0].decode(): age for age, pair in enumerate(pairs)}
    raw = change.git.attempt(
        *("--literal-pathspecs", "diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--", *paths),
        stdin=b"".join(b" ".join(pair) + b"\n" for pair in pairs),
    )
    fields = iter(decode_path(raw.stdout).split("\0")[:-1])
    age = 0
    for field in fields:
        if field in ages:
            age = ages[field]
        else:
            old_mode, new_mode, old_oid, new_oid, _ = field[1:].split()
            yield Edit(age, next(fields, ""), _entry(old_mode, old_oid), _entry(new_mode, new_oid))


def _entry(mode: str, oid: str) -> Entry | None:
    return Entry(int(mode, 8), oid) if int(mode, 8) else None
