"""Compares each changed manifest's dependencies before and after."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aria_hooks.checks.families.dependencies import MOVING_REF, STALE_LOCK, kind_of
from aria_hooks.checks.families.dependencies.manifests import READERS, Dependency, python_name
from aria_hooks.documents import DocumentError
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.patch import Line
from aria_hooks.report import Finding

_NAMES_SHOWN = 6


class _Edit(NamedTuple):
    file: FileChange
    added: set[Dependency]  # a changed one is in both
    removed: set[Dependency]
    names: set[str]  # all that the manifest now lists


def findings_in(change: Change, manifests: Sequence[FileChange]) -> Iterator[Finding]:
    edits = [edit for file in manifests if (edit := _edit_of(file)) and (edit.added or edit.removed)]
    already_moving = {old.name for edit in edits for old in edit.removed if old.branch is not None}
    for edit in edits:
        for dependency in sorted(edit.added, key=str):
            if dependency.branch is not None and dependency.name not in already_moving:
                yield _moving_ref(edit.file, dependency)
        if edit.file.new and not change.base.is_empty:
            yield from _stale_lock(change, edit)


def _edit_of(file: FileChange) -> _Edit | None:
    """None if either side does not parse, which is another check's finding."""
    reader = READERS[kind_of(file.path) or ""]
    try:
        old, new = (set(reader(text)) if text else set() for text in (file.old_text, file.new_text))
    except DocumentError:
        return None
    return _Edit(file, new - old, old - new, {dependency.name for dependency in new})


def _moving_ref(file: FileChange, dependency: Dependency) -> Finding:
    line = _line_of(file, dependency)
    branch = f"the git branch {dependency.branch}" if dependency.branch else "a git repository's default branch"
    message = f"{dependency.name} follows {branch}, so its code can change without a commit here"
    evidence = line.text if line else f"{dependency.name} {dependency.wanted}"
    return MOVING_REF.finding(file.path, line and line.number, message, evidence, key=dependency.name)


def _line_of(file: FileChange, dependency: Dependency) -> Line | None:
    name = dependency.name.lower().replace("_", "-").replace(".", "-")
    named = [line for line in file.added if name in python_name(line.text)]
    with_ref = (line for line in (*named, *file.added) if (dependency.branch or "git") in line.text)
    return next(with_ref, named[0] if named else None)


def _stale_lock(change: Change, edit: _Edit) -> Iterator[Finding]:
    from aria_hooks.checks.families.dependencies.locks import locks_of

    locks = locks_of(change.head, edit.file.path)
    # Entries, not `change.files`: settings often exclude lock files. A project may also keep one of several current.
    if not locks or any(change.base.entry(path) != change.head.entry(path) for path in locks):
        return
    path, lock = next(iter(locks.items()))
    text = change.head.text(path) or ""
    gone = [old for old in edit.removed if old.name not in edit.names and lock.tracks_removal]
    changes = sorted(
        {
            *(f"{new.name} is new or changed" for new in edit.added if not lock.records(text, new)),
            *(f"{old.name} was removed" for old in gone if old.name in text),
        }
    )
    if changes:
        more = f", and {len(changes) - _NAMES_SHOWN} more" if len(changes) > _NAMES_SHOWN else ""
        yield STALE_LOCK.finding(
            path,
            None,
            f"The dependencies in {edit.file.path} changed, but {path} did not",
            ", ".join(changes[:_NAMES_SHOWN]) + more,
            fix=f"Run `{lock.command}` and commit {path}.",
            key=" ".join([edit.file.path, *changes]),
        )
