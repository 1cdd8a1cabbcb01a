"""What each language provides: a scanner for import statements, and a resolver that finds what they name."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from aria_hooks.documents import DocumentError
from aria_hooks.repo.snapshot import Snapshot, decode_text
from aria_hooks.report import Unaudited

MAX_PATH_DEPTH = 100  # an import can name any path, and looking one up recurses


class Import(NamedTuple):
    module: str  # as written
    name: str  # what is taken from the module: "*" for everything, "" for the module itself
    line: int
    type_only: bool = False  # gone at run time
    deferred: bool = False  # not needed to load the importer
    conditional: bool = False  # under an `if`
    guarded: bool = False  # its failure may be caught


class TooComplex(Exception):
    """A scanner gave up on a file. The message says why."""


class Resolver:
    """Finds imported modules in one snapshot."""

    SEPARATOR = "/"  # between the parts of a module's name

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.gaps: list[Unaudited] = []
        self._documents: dict[str, dict[str, Any]] = {}

    def resolve(self, importer: str, imported: Import) -> str | None:
        """A file, a package as "folder/", or None for something outside the repository."""
        raise NotImplementedError

    def is_enclosed(self, importer: str, target: str) -> bool:
        """Whether the importer is a part of the target, in a language where using one's parent is no cycle."""
        return False

    def full_name(self, imported: Import) -> str:
        return imported.module

    def is_from(self, imported: Import, package: str) -> bool:
        """Whether the import, as written, names the package or something in it."""
        return f"{self.full_name(imported)}{self.SEPARATOR}".startswith(package + self.SEPARATOR)

    def is_file(self, path: str) -> bool:
        entry = self.snapshot.entry(path)
        return entry is not None and not entry.is_dir

    def is_folder(self, path: str) -> bool:
        return bool(self.snapshot.listdir(path))

    def nearest(self, name: str, path: str) -> str | None:
        """The closest folder above `path` that holds a file of this name."""
        return next((folder for folder in folders_above(path) if name in self.snapshot.listdir(folder)), None)

    def document(self, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        """A project file's top-level table; empty if it is missing or cannot be read."""
        if path not in self._documents:
            text = decode_text(self.snapshot.read(path) or b"")
            try:
                content = parse(text) if text.strip() else {}
            except DocumentError as error:
                self.gaps.append(Unaudited(path, f"imports that rely on it were not followed: {error.problem}"))
                content = {}
            self._documents[path] = table(content)
        return self._documents[path]


class Language(Protocol):
    PACKAGE_IS_FOLDER: bool  # files of one folder see each other without imports, so cycles run between folders

    def scan(self, path: str, text: str) -> list[Import]: ...

    def resolver(self, snapshot: Snapshot) -> Resolver: ...


class LineCounter:
    """Line numbers for offsets that come in rising order, in linear time."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """Nearest first; the last is the root, ""."""
    while path:
        path = folder_of(path)
        yield path


def join(*parts: str) -> str:
    """A repository path without `.` and `..`. One that leaves the repository starts with `..`."""
    path = posixpath.normpath("/".join(filter(None, parts)))
    if path.count("/") > MAX_PATH_DEPTH:
        return ".."
    return "" if path == "." else path


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
