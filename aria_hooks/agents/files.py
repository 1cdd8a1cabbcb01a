"""Collects the agent files of one folder, from a git tree or from the disk."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aria_hooks.repo.snapshot import Entry, Snapshot

SUFFIXES = (".md", ".yaml", ".yml")
MAX_AGENT_BYTES = 1024 * 1024
_TOO_LARGE = "is larger than 1 MiB"
_LEAVES_FOLDER = "is a symlink that leaves the folder"
_LEAVES_REPOSITORY = "is a symlink that leaves the repository"
_BROKEN_LINK = "is a broken symlink"


class AgentFile(NamedTuple):
    path: str
    content: bytes | None  # None: it was not read, and `problem` says why
    problem: str = ""


def files_in_snapshot(snapshot: Snapshot, folder: str) -> list[AgentFile]:
    """The folder itself may be a symlink to another place in the tree."""
    root = snapshot.real_path(folder)
    if root is None:
        return [AgentFile(folder, None, _LEAVES_REPOSITORY)]
    files = []
    for relative, entry in _walk_tree(snapshot, root):
        path = _join(folder, relative)
        target: Entry | None = entry
        if entry.is_symlink:
            resolved = snapshot.real_path(_join(root, relative))
            if resolved is None or not PurePosixPath(resolved).is_relative_to(root):
                files.append(AgentFile(path, None, _LEAVES_FOLDER))
                continue
            target = snapshot.entry(resolved)
        if _is_agent_file(path):
            files.append(_read_blob(snapshot, target, path))
    return sorted(files, key=lambda file: file.path)


def files_on_disk(folder: Path, shown_as: str) -> list[AgentFile]:
    """Paths start with `shown_as`. If that is the folder's path in a repository, a symlink may not leave it."""
    if not os.path.isdir(folder):
        return []
    root = Path(os.path.realpath(folder))
    if _leaves_repository(folder, root, shown_as):
        return [AgentFile(shown_as, None, _LEAVES_REPOSITORY)]
    files = []

    def shown(location: str | Path) -> str:
        return _join(shown_as, Path(location).relative_to(root).as_posix())

    def unlisted(error: OSError) -> None:
        files.append(_unreadable(shown(error.filename), error))

    for parent, folders, names in os.walk(root, onerror=unlisted):
        for location in (Path(parent, name) for name in (*folders, *names)):
            if os.path.islink(location) and not Path(os.path.realpath(location)).is_relative_to(root):
                files.append(AgentFile(shown(location), None, _LEAVES_FOLDER))
            elif _is_agent_file(location.name) and not os.path.isdir(location):
                files.append(_read_file(location, shown(location)))
    return sorted(files, key=lambda file: file.path)


def _is_agent_file(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def _join(folder: str, name: str) -> str:
    return "/".join(part for part in (folder.rstrip("/"), name) if part not in ("", "."))


def _walk_tree(snapshot: Snapshot, root: str) -> Iterator[tuple[str, Entry]]:
    """Files and symlinks. A link to a folder is not followed: what it may lead to is found anyway."""
    pending = [""]
    while pending:
        folder = pending.pop()
        for name, entry in snapshot.listdir(_join(root, folder)).items():
            if entry.is_dir:
                pending.append(_join(folder, name))
            else:
                yield _join(folder, name), entry


def _read_blob(snapshot: Snapshot, entry: Entry | None, path: str) -> AgentFile:
    if entry is None or not entry.is_file:
        return AgentFile(path, None, _BROKEN_LINK)
    if snapshot.git.size(entry.oid) > MAX_AGENT_BYTES:
        return AgentFile(path, None, _TOO_LARGE)
    return AgentFile(path, snapshot.git.read(entry.oid))


def _leaves_repository(folder: Path, resolved: Path, shown_as: str) -> bool:
    relative = Path(shown_as).parts
    if folder == Path(shown_as) or not relative or folder.parts[-len(relative) :] != relative:
        return False  # the user's own folder, which may be a link to anywhere
    return not resolved.is_relative_to(os.path.realpath(folder.parents[len(relative) - 1]))


def _read_file(location: Path, path: str) -> AgentFile:
    if not os.path.isfile(location):  # opening a named pipe would hang
        return AgentFile(path, None, _BROKEN_LINK if os.path.islink(location) else "is not a regular file")
    try:
        if location.stat().st_size > MAX_AGENT_BYTES:
            return AgentFile(path, None, _TOO_LARGE)
        return AgentFile(path, location.read_bytes())
    except OSError as error:
        return _unreadable(path, error)


def _unreadable(path: str, error: OSError) -> AgentFile:
    return AgentFile(path, None, f"cannot be read: {error.strerror}")
