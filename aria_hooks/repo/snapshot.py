"""The files of one git tree, read on demand. Nothing here touches the work tree."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from aria_hooks.errors import GitError
from aria_hooks.repo.git import Git, decode_path, encode_path

MAX_FILE_BYTES = 16 * 1024 * 1024
BINARY_PROBE_BYTES = 8000  # as in git: a NUL this early means binary
_LOADED_AT_ONCE = 48  # bounds the memory that binary files take on their way to being dropped
_MAX_LINKS = 40  # in one path, as in Linux


class Entry(NamedTuple):
    mode: int
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode & 0o170000 == 0o100000

    @property
    def is_dir(self) -> bool:
        return self.mode == 0o040000

    @property
    def is_symlink(self) -> bool:
        return self.mode == 0o120000


class Match(NamedTuple):
    path: str
    line: int
    text: str


def decode_text(content: bytes) -> str:
    """Without a BOM, and with LF line ends. Split it at "\\n" only: `splitlines` would disagree with git."""
    text = content.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n") if "\r" in text else text  # one character is much quicker to look for


class Snapshot:
    def __init__(self, git: Git, tree: str, revision: str | None = None) -> None:
        self.git = git
        self.tree = tree
        self._revision = revision
        self.known: dict[str, Entry] = {}  # what a diff has shown, and so needs no reading of folders
        self._folders: dict[str, Mapping[str, Entry]] = {}
        self._trees: dict[str, Mapping[str, Entry]] = {}
        self._texts: dict[str, str | None] = {}

    @classmethod
    def at(cls, git: Git, revision: str | None) -> Snapshot:
        """The tree of a commit or tree; None gives the empty tree."""
        tree = git.resolve(f"{revision}^{{tree}}") if revision else git.empty_tree
        if tree is None:
            raise GitError(f"the tree of {revision} cannot be read")
        return cls(git, tree, revision)

    @property
    def commit(self) -> str | None:
        """None for a bare tree, such as the index or a trial merge."""
        return self.git.resolve(f"{self._revision}^{{commit}}") if self._revision not in (None, self.tree) else None

    @property
    def is_empty(self) -> bool:
        return self.tree == self.git.empty_tree

    def listdir(self, folder: str = "") -> Mapping[str, Entry]:
        """Empty if there is no such folder. Starts no process."""
        if (known := self._folders.get(folder)) is not None:
            return known
        listing = self._entries_of(self.tree)
        for name in folder.split("/") if folder else ():
            entry = listing.get(name)
            if entry is None or not entry.is_dir:
                return {}
            listing = self._entries_of(entry.oid)
        self._folders[folder] = listing
        return listing

    def _entries_of(self, tree: str) -> Mapping[str, Entry]:
        if tree not in self._trees:
            records = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), self.git.read(tree))
            self._trees[tree] = {decode_path(name): Entry(int(mode, 8), oid.hex()) for mode, name, oid in records}
        return self._trees[tree]

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.known.get(path) or self.listdir(folder).get(name)

    def exists(self, path: str) -> bool:
        """As a file, folder, symlink or submodule."""
        return self.entry(path) is not None

    def real_path(self, path: str) -> str | None:
        """`realpath` within a tree. None if the path leaves it; a loop of links resolves to one of them."""
        resolved: list[str] = []
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            part = pending.pop()
            if part == "..":
                if not resolved:
                    return None
                resolved.pop()
            elif part not in ("", "."):
                resolved.append(part)
                entry = self.entry("/".join(resolved))
                if entry and entry.is_symlink and links < _MAX_LINKS:
                    target = decode_path(self.git.read(entry.oid))
                    if target.startswith("/"):
                        return None
                    links += 1
                    resolved.pop()
                    pending += target.split("/")[::-1]
        return "/".join(resolved)

    def read(self, path: str) -> bytes | None:
        """None unless it is a regular file within the size limit."""
        entry = self.entry(path)
        return self.content(entry) if entry else None

    def content(self, entry: Entry) -> bytes | None:
        return self.git.read(entry.oid) if entry.is_file and self.git.size(entry.oid) <= MAX_FILE_BYTES else None

    def text(self, path: str) -> str | None:
        """None also for a binary file."""
        entry = self.entry(path)
        return self.text_of(entry) if entry else None

    def text_of(self, entry: Entry) -> str | None:
        if not entry.is_file:
            return None
        if entry.oid not in self._texts:
            self.load_texts([entry])
        return self._texts[entry.oid]

    def load_texts(self, entries: Iterable[Entry]) -> None:
        """Reads many files at a fraction of the cost of asking for each in turn."""
        oids = list({entry.oid for entry in entries if entry.is_file and entry.oid not in self._texts})
        for first in range(0, len(oids), _LOADED_AT_ONCE):
            some = oids[first : first + _LOADED_AT_ONCE]
            small = [
                oid for oid, size in zip(some, self.git.objects.sizes(some), strict=True) if size <= MAX_FILE_BYTES
            ]
            contents = zip(small, self.git.objects.contents(small), strict=True)
            texts = {oid: decode_text(raw) for oid, raw in contents if raw.find(0, 0, BINARY_PROBE_BYTES) < 0}
            self._texts.update({oid: texts.get(oid) for oid in some})

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Every file. The cost grows with the repository, not the change: prefer `listdir` and `entry`."""
        return tuple(decode_path(self.git.run("ls-tree", "-r", "-z", "--name-only", self.tree)).split("\0")[:-1])

    def grep(self, words: Iterable[str], pathspecs: Iterable[str] = ()) -> list[Match]:
        """Lines that hold any of the literal words. Reads every file in `pathspecs` (git's syntax), so narrow it."""
        records = re.findall(rb"[0-9a-f]+:([^\0]+)\0(\d+)\0([^\n]*)\n", self._grep("-n", words, pathspecs))
        return [Match(decode_path(p), int(n), decode_text(t).rstrip("\r")) for p, n, t in records if b"\0" not in t]

    def paths_with(self, words: Iterable[str], pathspecs: Iterable[str] = ()) -> list[str]:
        """Quicker than `grep` for a common word."""
        return [decode_path(path) for path in re.findall(rb"[0-9a-f]+:([^\0]+)\0", self._grep("-l", words, pathspecs))]

    def _grep(self, output: str, words: Iterable[str], pathspecs: Iterable[str]) -> bytes:
        patterns = "".join(f"{word}\n" for word in words if word)
        if not patterns:
            return b""
        options = ("-z", output, "--text", "--no-color", "--no-column", "--no-recurse-submodules", "-F", "-f", "-")
        done = self.git.attempt("grep", *options, self.tree, "--", *pathspecs, stdin=encode_path(patterns))
        if done.returncode not in (0, 1):
            raise GitError(f"git grep failed: {decode_text(done.stderr).strip()}")
        return done.stdout

    def export(
        self, folder: Path, paths: Iterable[str] | None = None, rewrite: Callable[[str], str] | None = None
    ) -> None:
        """Writes regular files for a program to read. With `rewrite`, only text files, each passed through it."""
        make_folder = cache(partial(os.makedirs, exist_ok=True))
        for path in self.paths if paths is None else paths:
            entry = self.entry(path)
            # A hand-made tree can name `..` or `.git`.
            if entry is None or {"..", ".git"} & set(re.split(r"[/\\]", path.lower())):
                continue
            if rewrite:
                text = self.text_of(entry)
                content = None if text is None else rewrite(text).encode()
            else:
                content = self.content(entry)
            if content is not None:
                target = os.path.join(folder, path)  # pathlib would double the time
                make_folder(os.path.dirname(target))
                with open(target, "wb") as file:
                    file.write(content)
                if entry.mode & 0o100:
                    os.chmod(target, 0o755)
