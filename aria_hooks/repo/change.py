"""The difference between two snapshots."""

import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from aria_hooks.repo.git import Git, decode_path
from aria_hooks.repo.patch import PATCH_OPTIONS, Edits, Hunk, Line, by_blobs, read_edits, whole_edits
from aria_hooks.repo.snapshot import MAX_FILE_BYTES, Entry, Snapshot

DIFF_OPTIONS = ("-r", "-M", "--no-ext-diff", "--no-textconv", "--no-color")


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    subject: str


class Sides(NamedTuple):
    """Of a true merge. Our side is the change's base."""

    ancestor: Snapshot
    theirs: Snapshot


class FileChange:
    def __init__(self, change: Change, old_path: str, path: str, old: Entry | None, new: Entry | None) -> None:
        self._change = change
        self.old_path = old_path  # differs from `path` only after a rename
        self.path = path
        self.old = old  # None when added
        self.new = new  # None when deleted

    def __repr__(self) -> str:
        return f"FileChange({self.path!r})"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def old_text(self) -> str | None:
        """None when absent, binary, past the size limit, a symlink or a submodule."""
        return self._change.base.text_of(self.old) if self.old else None

    @cached_property
    def new_text(self) -> str | None:
        return self._change.head.text_of(self.new) if self.new else None

    @property
    def old_lines(self) -> list[str]:
        return _recent_lines(self.old_text)

    @property
    def new_lines(self) -> list[str]:
        return _recent_lines(self.new_text)

    @cached_property
    def edits(self) -> Edits:
        if self.old_text == self.new_text:
            return Edits()
        if self.old and self.new and self.old_text and self.new_text:
            # git prints nothing for a file whose only change is its line ends.
            return read_edits(self._change.patches.get((self.old.oid, self.new.oid), b""))
        return whole_edits(self.old_lines, self.new_lines)

    @property
    def hunks(self) -> tuple[Hunk, ...]:
        return self.edits.hunks

    @property
    def added(self) -> tuple[Line, ...]:
        return self.edits.added

    @property
    def removed(self) -> tuple[Line, ...]:
        return self.edits.removed

    @cached_property
    def added_numbers(self) -> frozenset[int]:
        return frozenset(n for hunk in self.hunks for n in hunk.new)


class Change:
    """What turns `base` into `head`. An empty base means that whole files are audited, as under `--all`."""

    def __init__(
        self,
        base: Snapshot,
        head: Snapshot,
        *,
        incoming: tuple[str, ...] = (),
        sides: Sides | None = None,
    ) -> None:
        self.git: Git = base.git
        self.base = base
        self.head = head
        self.incoming = incoming  # rev-list arguments that select the commits this change brings
        self.sides = sides
        self._keep: Callable[[str], bool] = lambda _: True
        self._counts: Callable[[str], bool] = lambda _: True
        self._whole = self  # what it was narrowed from, which holds the files and their patches
        self._diffing: threading.Thread | None = None

    def narrowed(self, keep: Callable[[str], bool]) -> Change:
        """Other paths are out of the audit altogether."""
        narrower = self._twin()
        narrower._keep = lambda path: self.covers(path) and keep(path)
        return narrower

    def limited_to(self, paths: Container[str]) -> Change:
        """Only these files count as changed. What they break in others is still reported."""
        limited = self._twin()
        limited._counts = lambda path: self._counts(path) and path in paths
        return limited

    def _twin(self) -> Change:
        twin = Change(self.base, self.head, incoming=self.incoming, sides=self.sides)
        twin._keep, twin._counts, twin._whole = self._keep, self._counts, self._whole
        return twin

    def against(self, other_base: Snapshot) -> Change:
        """The same files, as they differ from another parent."""
        other = Change(other_base, self.head, incoming=self.incoming)
        other._keep, other._counts = self._keep, self._counts
        return other

    def start_diff(self) -> None:
        """Optional. git makes the patches in the background, until `load` needs them."""
        if self._whole._diffing or not self.files:
            return
        if any(key.endswith((".promisor", ".partialclone")) for key in self.git.config):
            # A partial clone fetches missing blobs one at a time for cat-file, but all at once for a diff.
            self.git.attempt("diff-tree", "-r", "--shortstat", self.base.tree, self.head.tree)
        self._whole._diffing = threading.Thread(target=self._diff_early, daemon=True)
        self._whole._diffing.start()

    def load(self) -> None:
        """Reads what nearly every check needs, in bulk."""
        self.start_diff()
        self.head.known.update((file.path, file.new) for file in self.files if file.new)
        self.head.load_texts(file.new for file in self.files if file.new)
        self.base.load_texts(file.old for file in self.files if file.old)
        if self._whole._diffing:
            self._whole._diffing.join()
        for file in self.files:
            _ = file.edits

    def _diff_early(self) -> None:
        if any(file.old and file.new for file in self.files):
            with suppress(Exception):  # whoever needs the hunks meets the error again
                _ = self._whole.patches

    def covers(self, path: str) -> bool:
        """False for a path that settings exclude, or that the user did not ask about."""
        return self._keep(path)

    def includes(self, path: str) -> bool:
        """Whether an edit of this path is a part of the change."""
        return self._keep(path) and self._counts(path)

    @cached_property
    def files(self) -> tuple[FileChange, ...]:
        return tuple(file for file in self._whole._all_files if self.includes(file.path))

    @cached_property
    def by_path(self) -> Mapping[str, FileChange]:
        return {file.path: file for file in self.files}

    @cached_property
    def commits(self) -> tuple[Commit, ...]:
        """Oldest first. Empty for staged work and squashes, which bring no history."""
        if not self.incoming:
            return ()
        listing = self.git.text(
            "rev-list", "--reverse", "--topo-order", "--no-commit-header", "--format=%H%x00%P%x00%s", *self.incoming
        )
        records = (line.split("\0", 2) for line in listing.split("\n") if line)
        return tuple(Commit(oid, tuple(parents.split()), subject) for oid, parents, subject in records)

    @cached_property
    def patches(self) -> Mapping[tuple[str, str], bytes]:
        """One diff for all files."""
        edited = {file.path: file.new.oid for file in self._all_files if file.old and file.new and file.new.is_file}
        sizes = zip(edited, self.git.objects.sizes(list(edited.values())), strict=True)
        oversized = [f":(exclude,literal){path}" for path, size in sizes if size > MAX_FILE_BYTES]
        options = (*DIFF_OPTIONS, *PATCH_OPTIONS, "--diff-filter=MR")
        return dict(by_blobs(self.git.run("diff-tree", *options, self.base.tree, self.head.tree, "--", *oversized)))

    @cached_property
    def _all_files(self) -> tuple[FileChange, ...]:
        if self.base.tree == self.head.tree:
            return ()
        raw = self.git.run("diff-tree", *DIFF_OPTIONS, "-z", self.base.tree, self.head.tree)
        return tuple(self._parse_raw(iter(decode_path(raw).split("\0")[:-1])))

    def _parse_raw(self, fields: Iterator[str]) -> Iterator[FileChange]:
        for header in fields:
            old_mode, new_mode, old_oid, new_oid, status = header[1:].split()
            old_path = next(fields)
            path = next(fields) if status[0] == "R" else old_path
            old = None if status == "A" else Entry(int(old_mode, 8), old_oid)
            new = None if status == "D" else Entry(int(new_mode, 8), new_oid)
            yield FileChange(self, old_path, path, old, new)


def split_lines(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


_recent_lines = lru_cache(maxsize=300)(split_lines)  # as lines, a text takes several times the memory
