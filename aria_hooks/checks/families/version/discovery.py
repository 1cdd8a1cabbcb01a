"""Finds the declarations in files that the change left alone."""

import posixpath
from collections.abc import Sequence
from functools import cache

from aria_hooks.checks.paths import language_of
from aria_hooks.checks.versions import format_of, is_aside
from aria_hooks.checks.versions.declaration import Declaration, Move
from aria_hooks.checks.versions.meaning import release_of
from aria_hooks.checks.versions.reading import (
    SATELLITES,
    declarations_of,
    is_usual_place,
    marks_package,
    named_like_declarations,
    stem_of,
)
from aria_hooks.repo.snapshot import Snapshot

MAX_FORKS = 4  # folders with several subfolders between the root, or a changed package, and a declaration
_ASSET_FOLDERS = frozenset({"assets", "static", "resources", "locale", "locales", "images", "components"})


def bystanders(head: Snapshot, moves: Sequence[Move]) -> tuple[list[Declaration], list[str]]:
    """Those that may share a package with a moved one; and every manifest's path."""
    moved = [move for move in moves if move.new and (move.is_bump or move.is_new)]
    packages = {move.new.package for move in moved if move.new}
    homes = {move.new.home or "" for move in moved if move.new}
    paths = _within_reach(head, {"", *homes}, named_like_declarations(head.paths, packages))
    known = {move.new.path for move in moves if move.new}
    # However it is spelled, the old version starts with these numbers.
    needles = {".".join(map(str, release_of(move.old.version)[:2])) if move.old else "" for move in moved}
    found = []
    for path in paths:
        is_candidate = format_of(path) or (language_of(path) and (is_usual_place(path) or stem_of(path) in packages))
        if is_candidate and path not in known and not is_aside(path) and _may_hold(head, path, needles):
            found += declarations_of(head, path)
    return found, [path for path in paths if marks_package(path)]


def _may_hold(head: Snapshot, path: str, needles: set[str]) -> bool:
    text = (head.text(path) or "").lower()
    is_spelled_in_parts = "version" in path.lower() or ("version" in text and " = (" in text and path.endswith(".py"))
    return is_spelled_in_parts or ("version" in text and any(needle in text for needle in needles))


def _within_reach(head: Snapshot, starts: set[str], candidates: list[str]) -> list[str]:
    @cache
    def searched_in(folder: str) -> set[str]:
        prefix = f"{folder}/" if folder else ""
        return {name for name, entry in head.listdir(folder).items() if entry.is_dir and _is_searched(prefix, name)}

    def is_reached(path: str, start: str) -> bool:
        if start and not path.startswith(f"{start}/"):
            return False
        folder, forks = start, 0
        for name in path.removeprefix(start).lstrip("/").split("/")[:-1]:
            forks += len(searched_in(folder)) > 1
            # A Python package states its version at its top.
            is_package = folder != start and "__init__.py" in head.listdir(folder)
            if is_package or forks > MAX_FORKS or name not in searched_in(folder):
                return False
            folder = posixpath.join(folder, name)
        return True

    return [path for path in candidates if any(is_reached(path, start) for start in starts)]


def _is_searched(prefix: str, name: str) -> bool:
    return name in SATELLITES or not (name[0] == "." or name in _ASSET_FOLDERS or is_aside(f"{prefix}{name}/_"))
