"""Judges the changed migrations of each folder together, against the migrations that came before them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from aria_hooks.checks.families.data_loss.readers import format_of, read_migration
from aria_hooks.checks.families.data_loss.steps import DESTRUCTIVE, Action, Step, Unreadable
from aria_hooks.checks.migrations import alembic_revision, folder_of
from aria_hooks.checks.paths import name_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Unaudited

_DANGEROUS_WORDS = ("drop", "delete", ".del(", "truncate", "remove", "destroy", "clear", "force", "revert", "replace")
# Leaves out `ON DELETE`, `DROP INDEX` and the like, for which sqlglot is not worth its import.
_DANGEROUS_SQL = (
    r"(?i)\btruncate\b|\breplace\s+table\b|(?<!\bon )\bdelete\b"
    r"|\bdrop\b(?!\s+(?:index|constraint|default|not|foreign|primary|view|trigger|function|type|sequence|policy)\b)"
)
_SCHEMA_SQL = r"(?i)\b(?:table|view)\b"
_DROPS = (Action.DROP, Action.DROP_IF_EXISTS, Action.DROP_COLUMN)
_OWN_FOLDER_NAMES = ("migration.sql", "up.sql", "migration.ts", "migration.js")  # each migration has a folder


class Migration(NamedTuple):
    path: str
    text: str
    format: str

    def steps(self, sql_filter: str = "") -> list[Step]:
        """Raw SQL is read only if it matches the filter."""
        try:
            steps = read_migration(self.format, self.path, self.text)
            return [step for raw in steps for step in _expand(raw, sql_filter)]
        except RecursionError as error:
            raise Unreadable("it is nested too deeply") from error


class ChangedStep(NamedTuple):
    path: str
    step: Step
    is_new: bool


def audit_migrations(change: Change, files: list[FileChange]) -> Iterator[Finding | Unaudited]:
    migrations = [found for file in files if file.new and (found := _migration(change.head, file.path))]
    suspect = {_series_of(migration.path) for migration in migrations if _may_destroy(migration)}
    if not suspect:
        return
    steps: dict[str, list[Step]] = {}
    for migration in _in_order(migrations):
        try:
            steps[migration.path] = migration.steps()
        except Unreadable as error:
            if _series_of(migration.path) in suspect:
                yield Unaudited(migration.path, f"not checked for data loss: {error}")
    by_series: dict[str, list[ChangedStep]] = defaultdict(list)
    for changed in _mark_new_steps(change, files, steps):
        by_series[_series_of(changed.path)].append(changed)
    for series in sorted(suspect):
        yield from _audit_series(change, series, by_series[series])


def _mark_new_steps(change: Change, files: list[FileChange], steps: dict[str, list[Step]]) -> Iterator[ChangedStep]:
    """A step is old if its file had it, or if it left another file, as when migrations are squashed."""
    kept: dict[str, Counter[object]] = defaultdict(Counter)
    moved: Counter[object] = Counter()
    for file in files:
        if file.old and (migration := _migration(change.base, file.old_path)):
            kept[file.path] = Counter(map(_identity, _readable_steps(migration)))
            moved += kept[file.path] - Counter(map(_identity, steps.get(file.path, ())))
    for path, found in steps.items():
        renames = any(step.action in (Action.RENAME, Action.RENAME_COLUMN) for step in found)
        had = set(kept[path])
        for step in found:
            identity = _identity(step)
            if identity in had and step.action in _DROPS and not renames:  # again, as in a branch for each database
                yield ChangedStep(path, step, is_new=False)
                continue
            old = kept[path] if kept[path][identity] > 0 else moved
            yield ChangedStep(path, step, is_new=old[identity] <= 0)
            old[identity] -= 1


def _audit_series(change: Change, series: str, changed: list[ChangedStep]) -> Iterator[Finding]:
    from aria_hooks.checks.families.data_loss.ledger import Ledger

    new_steps = [step for _, step, is_new in changed if is_new]
    ledger = Ledger(new_steps)
    for step in _history(change, series, new_steps):
        ledger.play(step, is_new=False)
    reported = set()
    for path, step, is_new in changed:
        for loss in ledger.play(step, is_new=is_new):
            key = f"{loss.subject} {step.source}" if step.action is Action.CASCADING_DELETE else loss.subject
            if (identity := (path, loss.rule.id, key, step.marker)) not in reported:
                reported.add(identity)
                yield loss.rule.finding(
                    path, step.line, loss.message, step.source, severity=loss.severity, key=key, marker=step.marker
                )


def _history(change: Change, series: str, new_steps: list[Step]) -> Iterator[Step]:
    """The steps of the unchanged migrations that name a table at risk."""
    at_risk = (step.table for step in new_steps if step.action in DESTRUCTIVE or step.action is Action.RENAME)
    names = {table.rpartition(".")[2].lower() for table in at_risk}
    if not names:
        return
    found = (_migration(change.head, path) for path in _paths_in(change.head, series) if path not in change.by_path)
    for migration in _in_order(filter(None, found)):
        text = migration.text.lower()
        if any(name in text for name in names):
            yield from _readable_steps(migration, _SCHEMA_SQL)


def _migration(snapshot: Snapshot, path: str) -> Migration | None:
    def text() -> str:
        return snapshot.text(path) or ""

    format_name = format_of(path, text)
    return Migration(path, text(), format_name) if format_name else None


def _may_destroy(migration: Migration) -> bool:
    text = migration.text.lower()
    if not any(word in text for word in _DANGEROUS_WORDS):
        return False
    try:
        return any(step.action in DESTRUCTIVE for step in migration.steps(_DANGEROUS_SQL))
    except Unreadable:
        return True


def _expand(step: Step, sql_filter: str) -> Iterable[Step]:
    if step.action is not Action.SQL:
        return [step]
    if not re.search(sql_filter, step.source):
        return []
    from aria_hooks.checks.families.data_loss.sql import read_sql

    return read_sql(step)


def _readable_steps(migration: Migration, sql_filter: str = "") -> list[Step]:
    """Of an old migration. Knowing less of the past hides no new drop."""
    with suppress(Unreadable):
        return migration.steps(sql_filter)
    return []


def _identity(step: Step) -> object:
    """The same through a change of format, letter case or `IF EXISTS`."""
    action = Action.DROP if step.action is Action.DROP_IF_EXISTS else step.action
    columns = () if action is Action.CREATE else step.columns
    return action, *(name.lower() for name in (step.table, step.target, *columns))


def _series_of(path: str) -> str:
    return folder_of(folder_of(path) if name_of(path) in _OWN_FOLDER_NAMES else path)


def _paths_in(snapshot: Snapshot, series: str) -> Iterator[str]:
    for name, entry in snapshot.listdir(series).items():
        path = f"{series}/{name}".lstrip("/")
        if entry.is_dir:
            yield from (f"{path}/{inner}" for inner in _OWN_FOLDER_NAMES if inner in snapshot.listdir(path))
        else:
            yield path


def _in_order(migrations: Iterable[Migration]) -> list[Migration]:
    """By the numbers in their names; Alembic's, whose names are hashes, after their parents."""
    from graphlib import CycleError, TopologicalSorter

    ordered = sorted(migrations, key=lambda migration: _natural_key(migration.path))
    revisions = {m: revision for m in ordered if m.format == "alembic" and (revision := alembic_revision(m.text))}
    with suppress(CycleError):
        ids = TopologicalSorter({revision.id: revision.parents for revision in revisions.values()}).static_order()
        ranks = {name: rank for rank, name in enumerate(ids)}
        ordered.sort(key=lambda migration: ranks[revisions[migration].id] if migration in revisions else -1)
    return ordered


def _natural_key(path: str) -> tuple[bool, str]:
    """Flyway's `V1__` sorts before `V1_1__`, and its repeatable `R__` files run last."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(20), path.replace("__", " "))
    return name_of(path).startswith("R__"), padded
