"""The audited change as one agent's model may see it: secrets masked, hidden paths absent, nothing from the disk."""

import posixpath
import re
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from aria_hooks.deadline import Deadline
from aria_hooks.errors import AuditError
from aria_hooks.globs import path_matcher
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.review.diff import FileDiff

EXPORT_FOLDER = "repository"


class Refused(AuditError):
    """A tool call that is not allowed or makes no sense. The model is told why, and goes on."""


class View:
    def __init__(
        self, change: Change, mask: Callable[[str], str], hidden: tuple[str, ...], new_folder: Callable[[], Path]
    ) -> None:
        self.change = change
        self.mask = mask
        self.hides = path_matcher(hidden)
        self._new_folder = new_folder
        self._export: Path | None = None
        self._exported: set[str] = set()
        self._lock = threading.Lock()

    @cached_property
    def diffs(self) -> dict[str, FileDiff]:
        return {file.path: FileDiff(file, self.mask) for file in self.change.files if not self.hides(file.path)}

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(path for path in self.change.head.paths if not self.hides(path))

    def resolve(self, written: str) -> str:
        """The path from the root of the tree, which is itself ""."""
        path = posixpath.normpath(written)
        if re.match(r"[/\\~]|[A-Za-z]:[/\\]", path) or ".." in re.split(r"[/\\]", path):
            raise Refused(f"{written} is outside the audited tree; give a path from the repository's root")
        return "" if path == "." else path

    def files_under(self, written: str) -> list[str]:
        path = self.resolve(written)
        found = [file for file in self.paths if is_within(file, path)]
        if path and not found:
            raise Refused(f"{written} is not in the audited tree")
        return found

    def text(self, path: str, snapshot: Snapshot | None = None) -> str:
        snapshot = snapshot or self.change.head
        if self.hides(path) or not snapshot.exists(path):
            raise Refused(f"{path} is not in the audited tree")
        text = snapshot.text(path)
        if text is None:
            raise Refused(f"{path} is not a text file")
        return self.mask(text)

    def export(self, paths: Iterable[str], deadline: Deadline) -> Path:
        """A temporary folder with at least these files, masked. It never holds a symlink or an untracked file."""
        with self._lock:
            if self._export is None:
                self._export = self._new_folder() / EXPORT_FOLDER
                self._export.mkdir()
            for path in paths:
                deadline.check()
                if path not in self._exported:
                    self.change.head.export(self._export, [path], self.mask)
                    self._exported.add(path)
            return self._export


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
