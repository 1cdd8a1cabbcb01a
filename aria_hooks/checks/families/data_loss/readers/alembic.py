"""Alembic migrations."""

from collections.abc import Iterator
from typing import Any

from aria_hooks.checks.families.data_loss.steps import Action, Step, column_steps
from aria_hooks.checks.families.data_loss.tracing import Tracer
from aria_hooks.checks.families.data_loss.values import Call, Text, name_of, sql_steps, text_of, update_steps

_EXECUTORS = ("execute", "exec_driver_sql")


def read(path: str, text: str) -> Iterator[Step]:
    tracer = Tracer(text, "python")
    # The multi-database template looks up `upgrade_<engine>` by name.
    entries = [
        name for name in tracer.names if name == "upgrade" or (name.startswith("upgrade_") and "globals()" in text)
    ]
    for entry in entries:
        for call in tracer.calls_of(tracer.names[entry]):
            yield from map(call.locate, _steps(call))


def _steps(call: Call) -> Iterator[Step]:
    yield from update_steps(call)
    is_batched = isinstance(call.receiver, Call) and call.receiver.name == "batch_alter_table"
    owner, first = (call.receiver, 0) if is_batched else (call, 1)  # a batch's operations do not repeat the table
    schema = f"{named.text}." if isinstance(named := owner.keywords.get("schema"), Text) else ""
    table = schema + owner.text(0, "table_name")
    if call.name == "drop_table":
        yield Step(Action.DROP_IF_EXISTS if "if_exists" in call.keywords else Action.DROP, table)
    elif call.name == "create_table":
        yield Step(Action.CREATE, table, tuple(_column_names(call.args[1:])))
    elif call.name == "rename_table":
        yield Step(Action.RENAME, schema + call.text(0, "old_table_name"), (), schema + call.text(1, "new_table_name"))
    elif call.name == "drop_column":
        yield Step(Action.DROP_COLUMN, table, (call.text(first, "column_name"),))
    elif call.name == "add_column":
        yield from column_steps(Action.ADD_COLUMN, table, _column_names([call.arg(first, "column")]))
    elif call.name == "alter_column" and "new_column_name" in call.keywords:
        new_name = text_of(call.keywords["new_column_name"])
        yield Step(Action.RENAME_COLUMN, table, (call.text(first, "column_name"),), new_name)
    elif call.name in _EXECUTORS:
        yield from _executed(call.arg(0, "sqltext"))
    elif call.name == "delete" and isinstance(call.receiver, Call) and call.receiver.name == "query":
        yield Step(Action.DELETE_ALL, _table_name(call.receiver.arg(0)))


def _executed(statement: Any) -> list[Step]:
    if not isinstance(statement, Call):
        return sql_steps(statement)
    if statement.name == "bindparams":
        return sql_steps(statement.receiver)
    if statement.name != "delete" or statement.keywords:
        return []
    # `table.delete()` or `sa.delete(table)`. Any further argument is a condition.
    is_function = name_of(statement.receiver) in ("", "sa", "sqlalchemy", "sql")
    subjects = statement.args if is_function else [statement.receiver, *statement.args]
    return [Step(Action.DELETE_ALL, _table_name(subjects[0]))] if len(subjects) == 1 else []


def _table_name(table: Any) -> str:
    is_declared = isinstance(table, Call) and table.name.lower() == "table"
    return table.text(0, "name") if is_declared else name_of(table) or text_of(table)


def _column_names(values: list[Any]) -> list[str]:
    return [value.text(0, "name") for value in values if name_of(value) == "Column" and isinstance(value, Call)]
