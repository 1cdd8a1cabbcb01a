"""Finds Flyway versions that a change uses a second time."""

import re
from collections import defaultdict
from collections.abc import Iterator

from aria_hooks.checks.families.migration_order.rules import NUMBER
from aria_hooks.checks.migrations import flyway_version, folder_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Severity

# Flyway searches subfolders too, but one named for a database or a schema is usually a location of its own.
_RELEASE_FOLDER = r"(?i)(?:v|release[_-]?)?\d[\dx._-]*"
_CLASSPATH_ROOTS = ("resources", "java", "kotlin")


def check_versions(change: Change, files: list[FileChange]) -> Iterator[Finding]:
    for location in sorted({_location_of(file.path) for file in files}):
        for version, paths in _versions(change.head, location).items():
            if len(paths) > 1 and (blamed := _newcomer(change, version, paths)):
                # Only the configuration could tell whether release folders are applied together.
                is_sure = len({_on_classpath(folder_of(path)) for path in paths}) < len(paths)
                yield NUMBER.finding(
                    blamed,
                    1,
                    f"Version {'.'.join(version)} is used by {len(paths)} migrations, so Flyway refuses to migrate",
                    ", ".join(paths),
                    severity=None if is_sure else Severity.MAJOR,
                    key=".".join(version),
                )


def _newcomer(change: Change, version: tuple[str, ...], paths: list[str]) -> str | None:
    """A file that joins the others. None if they all had this version, in one location, before."""
    files = [change.by_path[path] for path in paths if path in change.by_path]
    added = [file.path for file in files if not file.old or flyway_version(file.old_path) != version]
    origins = {_location_of(change.by_path[path].old_path if path in change.by_path else path) for path in paths}
    moved = [file.path for file in files if file.old_path != file.path and len(origins) > 1]
    return max(added or moved, default=None)


def _on_classpath(folder: str) -> str:
    return re.sub(r"\bsrc/main/(?:java|kotlin)/", "src/main/resources/", folder)


def _location_of(path: str) -> str:
    parts = _on_classpath(folder_of(path)).split("/")
    while len(parts) > 1 and re.fullmatch(_RELEASE_FOLDER, parts[-1]):
        parts.pop()
    return "/".join(parts)


def _versions(snapshot: Snapshot, location: str) -> dict[tuple[str, ...], list[str]]:
    versions = defaultdict(list)
    folders = sorted({location.replace("src/main/resources/", f"src/main/{root}/") for root in _CLASSPATH_ROOTS})
    for folder in folders:  # grows as release folders turn up
        for name, entry in snapshot.listdir(folder).items():
            path = f"{folder}/{name}".lstrip("/")
            if entry.is_dir and re.fullmatch(_RELEASE_FOLDER, name):
                folders.append(path)
            elif not entry.is_dir and (version := flyway_version(path)):
                versions[version].append(path)
    return versions
