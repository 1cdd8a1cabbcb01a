"""Plays steps in order, and knows at each one which tables and columns hold data that was there before the change."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aria_hooks.checks.families.data_loss import rules
from aria_hooks.checks.families.data_loss.steps import DROPS, EVERY, Action, Step
from aria_hooks.checks.rule import Rule
from aria_hooks.report import Severity

_SCRATCH = r"^[#@]|(?:^|[._])(?:tmp|temp|scratch)\d*(?:[._]|$)"
_DEFAULT_SCHEMA = r"^(?:public|dbo|main|\$\{[^{}]*\})\."


class Loss(NamedTuple):
    rule: Rule
    subject: str  # the table or column, as a key
    message: str
    severity: Severity | None = None


class Table:
    def __init__(self, *, has_data: bool, is_declared: bool = False) -> None:
        self.has_data = has_data
        self.is_declared = is_declared  # a migration created it, so `columns` is complete
        self.is_view = False
        self.is_dropped = False
        self.is_renamed = False  # by this change
        self.columns: dict[str, str] = {}  # key to name
        self.empty_columns: set[str] = set()  # added by this change, or derived from others
        self.copied_columns: dict[str, Step] = {}  # where this change put their values
        self.beside_new: dict[str, str] = {}  # words that this change's code names together with an empty column
        self.copies: list[tuple[Table, Step]] = []  # where this change put its rows


def table_key(name: str) -> str:
    """Django's `shop.Order` and SQL's `shop_order` are one table."""
    return re.sub(_DEFAULT_SCHEMA, "", name.lower()).replace(".", "_")


def _is_scratch(name: str) -> bool:
    return re.search(_SCRATCH, name.lower()) is not None


class Ledger:
    def __init__(self, upcoming: list[Step]) -> None:
        self._tables: dict[str, Table] = {}
        self._new_schemas: set[str] = set()
        self._created = {table_key(step.table) for step in upcoming if step.action is Action.CREATE}
        self._views = {table_key(step.table) for step in upcoming if step.action is Action.CREATE_VIEW}
        self._dropped = {table_key(step.table) for step in upcoming if step.action in DROPS}
        self._rename_targets = {table_key(step.target) for step in upcoming if step.action is Action.RENAME}
        self._parking_names = _parking_names(upcoming)
        self._column_renames = {
            (table_key(step.table), step.columns[0].lower(), step.target.lower())
            for step in upcoming
            if step.action is Action.RENAME_COLUMN
        }
        self._refilled = _refilled_columns(upcoming)

    def play(self, step: Step, *, is_new: bool) -> list[Loss]:
        """A step that is not new has already run, so what it made may hold data by now."""
        losses = list(self._losses(step)) if is_new else []
        self._apply(step, is_new)
        return losses

    def _table(self, name: str) -> Table:
        key = table_key(name)
        if key not in self._tables:
            self._tables[key] = Table(has_data=not _is_scratch(name))
        return self._tables[key]

    def _losses(self, step: Step) -> Iterator[Loss]:
        key = table_key(step.table)
        if step.action is Action.DROP_SCHEMA and key not in self._new_schemas and self._table(step.table).has_data:
            what = "every table" if step.table == EVERY else f"{step.table} with every table in it"
            yield Loss(rules.DROP_TABLE, key, f"Drops {what}")
        table = self._table(step.table)
        if not table.has_data or table.is_view:
            return
        if step.action is Action.DROP_COLUMN:
            yield from self._column_losses(step, table)
        elif step.action is Action.CASCADING_DELETE:
            yield Loss(rules.CASCADING_DELETE, key, f"Deletes rows of {step.table}, and the rows that depend on them")
        elif step.action in DROPS or step.action is Action.DELETE_ALL:
            yield from self._table_losses(step, table)

    def _table_losses(self, step: Step, table: Table) -> Iterator[Loss]:
        key = table_key(step.table)
        copies = [copy for target, copy in table.copies if not target.is_dropped]
        is_replaced = table.is_renamed or key in self._created or key in self._rename_targets
        if copies and (is_replaced or table.columns or any(EVERY in copy.columns for copy in copies)):
            yield from _rebuild_losses(step, table, copies)
        elif step.action is Action.DELETE_ALL:
            yield Loss(rules.DELETE_ALL, key, f"Deletes every row of {step.table}")
        elif table.is_declared or not self._makes_room(step, table):
            yield Loss(rules.DROP_TABLE, key, f"Drops table {step.table} with all its rows")

    def _makes_room(self, step: Step, table: Table) -> bool:
        """`DROP TABLE IF EXISTS` before a first `CREATE` or a rebuild, or ClickHouse's way to replace a view."""
        key = table_key(step.table)
        is_taken_later = key in self._created or (key in self._parking_names and not table.is_renamed)
        return key in self._views or (step.action is Action.DROP_IF_EXISTS and is_taken_later)

    def _column_losses(self, step: Step, table: Table) -> Iterator[Loss]:
        key, column = table_key(step.table), step.columns[0].lower()
        # Django takes a model's relations off before it deletes the model: that is one loss.
        is_part_of_drop = key in self._dropped and not table.copies
        if column in table.empty_columns or is_part_of_drop:
            return
        message, copy = f"Drops column {step.columns[0]} of {step.table}", table.copied_columns.get(column)
        if copy and (key, copy.target.lower(), column) in self._column_renames:
            return  # a rebuild of one column: its copy takes its name
        if copy and copy.action is Action.COPY_COLUMN:
            message += f" after copying it to {copy.target}"
            yield Loss(rules.DROP_COLUMN, f"{key}.{column}", message, Severity.MAJOR)
        elif column in table.beside_new:
            message += f" after code that may copy it to {table.beside_new[column]}"
            yield Loss(rules.DROP_COLUMN, f"{key}.{column}", message, Severity.MAJOR)
        elif (key, column) in self._refilled:
            message += ", and relies on code to put its values back"
            yield Loss(rules.DROP_COLUMN, f"{key}.{column}", message, Severity.MAJOR)
        else:
            yield Loss(rules.DROP_COLUMN, f"{key}.{column}", f"{message} with all its values")

    def _apply(self, step: Step, is_new: bool) -> None:
        key, table = table_key(step.table), self._table(step.table)
        if step.action is Action.CREATE and not (table.is_declared and table.has_data and is_new):
            # Creating a table that is there can only be `IF NOT EXISTS`, which changes nothing.
            has_data = not is_new and not _is_scratch(step.table)
            table = self._tables[key] = Table(has_data=has_data, is_declared=True)
            table.columns = {name.lower(): name for name in step.columns}
        elif step.action in (Action.CREATE_VIEW, Action.KNOWN_TABLE):
            table.is_view = step.action is Action.CREATE_VIEW
        elif step.action is Action.CREATE_SCHEMA and is_new:
            self._new_schemas.add(key)
        elif step.action is Action.RENAME:
            self._vacate(key, is_new)
            self._tables[table_key(step.target)] = table
            table.is_renamed = is_new
            table.has_data = table.has_data if is_new else not _is_scratch(step.target)
        elif step.action in (Action.COPY, Action.COPY_SOME) and is_new:
            table.copies.append((self._table(step.target), step))
        elif step.action in DROPS or (step.action is Action.DELETE_ALL and is_new):
            _hand_over(table)
            if step.action in DROPS:
                table.is_dropped = True
                self._vacate(key, is_new)
        elif step.action is Action.RUN_CODE:
            for known in self._tables.values() if is_new else ():
                if filled := known.empty_columns.intersection(step.columns):
                    known.beside_new |= dict.fromkeys(step.columns, min(filled))
        elif step.columns:
            _apply_to_column(step, table, is_new)

    def _vacate(self, key: str, is_new: bool) -> None:
        # A name that an old migration gave up may have been taken again in a way that nothing here can see.
        self._tables[key] = Table(has_data=not is_new and not _is_scratch(key))


def _parking_names(steps: list[Step]) -> set[str]:
    """Those that a table is renamed to and then dropped under."""
    targets: set[str] = set()
    parking: set[str] = set()
    for step in steps:
        if step.action is Action.RENAME:
            targets.add(table_key(step.target))
        elif step.action in DROPS:
            parking |= targets & {table_key(step.table)}
    return parking


def _refilled_columns(steps: list[Step]) -> set[tuple[str, str]]:
    """Named by code, dropped, added again, and named by code once more."""
    named: set[str] = set()
    dropped: set[tuple[str, str]] = set()
    added: set[tuple[str, str]] = set()
    refilled: set[tuple[str, str]] = set()
    for step in steps:
        place = table_key(step.table), "".join(step.columns[:1]).lower()
        if step.action is Action.RUN_CODE:
            named.update(step.columns)
            refilled.update(place for place in added if place[1] in step.columns)
        elif step.action is Action.DROP_COLUMN and place[1] in named:
            dropped.add(place)
        elif step.action is Action.ADD_COLUMN and place in dropped:
            added.add(place)
    return refilled


def _rebuild_losses(step: Step, table: Table, copies: list[Step]) -> Iterator[Loss]:
    key, whole = table_key(step.table), [copy for copy in copies if copy.action is Action.COPY]
    if not whole:
        message = f"Only the rows of {step.table} that meet a condition are copied"
        yield Loss(rules.LOSSY_REBUILD, f"{key} rows", message, Severity.MAJOR)
    copied = {column.lower() for copy in whole or copies for column in copy.columns}
    if EVERY in copied:
        return
    for column, name in table.columns.items():
        if column not in copied and column not in table.empty_columns:
            yield Loss(rules.LOSSY_REBUILD, f"{key}.{column}", f"Rebuilds {step.table} without copying column {name}")
    if not table.columns:
        message = f"Rebuilds {step.table}; no earlier migration lists its columns, so check that the copy has them all"
        yield Loss(rules.LOSSY_REBUILD, key, message, Severity.MINOR)


def _hand_over(table: Table) -> None:
    """Once a table's rows are gone, their copies are what can be lost."""
    for target, _ in table.copies if table.has_data else ():
        target.has_data = True
        target.empty_columns.clear()
    table.copies = []


def _apply_to_column(step: Step, table: Table, is_new: bool) -> None:
    name = step.columns[0]
    column = name.lower()
    if step.action is Action.ADD_DERIVED_COLUMN or (
        step.action is Action.ADD_COLUMN and is_new and column not in table.columns
    ):
        table.empty_columns.add(column)
    if step.action in (Action.ADD_COLUMN, Action.KNOWN_COLUMN):
        table.columns[column] = name
    elif step.action in (Action.COPY_COLUMN, Action.CONVERT_COLUMN) and is_new:
        table.copied_columns[column] = step
    elif step.action in (Action.RENAME_COLUMN, Action.DROP_COLUMN):
        was_known, was_empty = table.columns.pop(column, None), column in table.empty_columns
        table.empty_columns -= {column, step.target.lower()}
        if not step.target and not was_empty and column in table.copied_columns:
            table.empty_columns.discard(table.copied_columns.pop(column).target.lower())
        if step.target and was_known:
            table.columns[step.target.lower()] = step.target
        if step.target and was_empty:
            table.empty_columns.add(step.target.lower())
