"""knex, Sequelize and TypeORM migrations, which all have an `up` function and share most method names."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from aria_hooks.checks.families.data_loss.steps import EVERY, Action, Step, column_steps
from aria_hooks.checks.families.data_loss.tracing import Tracer
from aria_hooks.checks.families.data_loss.values import (
    Call,
    Name,
    as_dict,
    as_list,
    name_of,
    sql_steps,
    text_of,
    update_steps,
)
from aria_hooks.checks.paths import language_of

_EXECUTORS = ("raw", "query", "sql", "addSql", "runSql", "execute", "exec")
_ON_A_TABLE = {
    "dropTable": Action.DROP,
    "dropTableIfExists": Action.DROP_IF_EXISTS,
    "clearTable": Action.DELETE_ALL,
    "dropDatabase": Action.DROP_SCHEMA,
    "createSchema": Action.CREATE_SCHEMA,
    "createView": Action.CREATE_VIEW,
    "createMaterializedView": Action.CREATE_VIEW,
}
_CREATORS = ("createTable", "createTableIfNotExists", "createTableLike")
_BUILDERS = ("table", "alterTable", *_CREATORS)
_NOT_COLUMN_TYPES = ("drop", "index", "unique", "primary", "foreign", "check", "comment", "engine", "charset", "set")
_DELETES = ("del", "delete", "truncate")
_UNCONDITIONAL = frozenset(
    {
        *_DELETES,
        "from",
        "table",
        "withSchema",
        "transacting",
        "returning",
        "createQueryBuilder",
        "execute",
        "then",
        "catch",
    }
)


def read(path: str, text: str) -> Iterator[Step]:
    tracer = Tracer(text, language_of(path) or "javascript")
    calls = tracer.calls_of(tracer.names.get("up"))
    altered = {id(link) for call in calls if call.name == "alter" for link in call.chain()}
    # A query builder gathers its parts in any order, even over several statements.
    queries: dict[int, list[Call]] = defaultdict(list)
    for call in calls:
        queries[id(call.origin)].append(call)
    for call in calls:
        if id(call) not in altered:  # knex: `t.text("a").alter()` changes a column that is already there
            yield from map(call.locate, _steps(call))
        if call.name in _DELETES and not call.args:
            yield from map(call.locate, _query_steps(queries.pop(id(call.origin), [])))


def _steps(call: Call) -> Iterator[Step]:
    yield from update_steps(call)
    table = _name(call.arg(0))
    if call.name in _EXECUTORS:
        yield from sql_steps(call.arg(0))
    elif call.name in _ON_A_TABLE:
        yield Step(_ON_A_TABLE[call.name], table)
    elif call.name in _CREATORS:
        declared = _options(call.arg(0)).get("columns", call.arg(1))
        yield Step(Action.CREATE, table, tuple(_names(declared)) if isinstance(declared, list | dict) else ())
    elif call.name in ("dropAllTables", "clearDatabase"):
        yield Step(Action.DROP_SCHEMA, EVERY)
    elif call.name in ("dropSchema", "dropSchemaIfExists") and name_of(call.args[-1:] and call.args[-1]) == "true":
        yield Step(Action.DROP_SCHEMA, table)  # the last argument asks for CASCADE
    elif call.name == "renameTable":
        yield Step(Action.RENAME, table, target=_name(call.arg(1)))
    elif call.name == "bulkDelete" and _is_no_condition(call.arg(1)):
        yield Step(Action.DELETE_ALL, table)
    elif call.name == "destroy" and _destroys_all(as_dict(call.arg(0))):
        yield Step(Action.DELETE_ALL, name_of(call.receiver))
    elif builder := next((link for link in call.chain() if link is not call and _is_builder(link)), None):
        yield from _builder_steps(call, builder)
    else:
        yield from _column_steps(call.name, table, call.args[1:])


def _is_builder(call: Call) -> bool:
    return call.name in _BUILDERS and bool(call.args) and (call.name != "table" or len(call.args) > 1)


def _builder_steps(call: Call, builder: Call) -> Iterator[Step]:
    """Of knex's `t.string("name")` and `t.dropColumn("name")`."""
    table = builder.text(0)
    if call.name == "dropTimestamps":
        yield from column_steps(Action.DROP_COLUMN, table, ["created_at", "updated_at"])
    elif call.name.endswith(("Column", "Columns")):
        yield from _column_steps(call.name, table, [call.args] if call.name == "dropColumns" else call.args)
    elif call.receiver is builder and call.within and not call.name.startswith(_NOT_COLUMN_TYPES):
        named = ["created_at", "updated_at"] if call.name == "timestamps" else [call.text(0) if call.args else "id"]
        yield from column_steps(Action.ADD_COLUMN, table, named)


def _column_steps(method: str, table: str, args: list[Any]) -> Iterator[Step]:
    if method in ("dropColumn", "dropColumns", "removeColumn") and args:
        yield from column_steps(Action.DROP_COLUMN, table, _names(args[0]))
    elif method in ("addColumn", "addColumns") and args:
        yield from column_steps(Action.ADD_COLUMN, table, _names(args[0]))
    elif method == "renameColumn" and len(args) > 1:
        yield Step(Action.RENAME_COLUMN, table, (_name(args[0]),), _name(args[1]))


def _query_steps(parts: list[Call]) -> Iterator[Step]:
    """Of a delete such as `knex("users").del()`."""
    named = [part for part in parts if part.args and (part.name in ("from", "table") or part.receiver is None)]
    if named and all(part.name in _UNCONDITIONAL or part.receiver is None for part in parts):
        yield Step(Action.DELETE_ALL, _name(named[0].arg(0)))


def _is_no_condition(where: Any) -> bool:
    return where is None or where == {} or where in (Name("null"), Name("undefined"))


def _destroys_all(options: dict[str, Any]) -> bool:
    return name_of(options.get("truncate")) == "true" or options.get("where") == {}


def _options(value: Any) -> dict[str, Any]:
    """`{name: "users"}`, also inside `new Table(…)`."""
    return as_dict(value.arg(0) if isinstance(value, Call) else value)


def _name(value: Any) -> str:
    if isinstance(value, Call) and value.name in ("getTable", "findColumnByName"):
        return value.text(0)
    options = _options(value)
    return text_of(options.get("name") or options.get("tableName") or value)


def _names(value: Any) -> list[str]:
    if isinstance(value, dict):
        return list(value)
    return [_name(name) for item in as_list(value) for name in as_list(item)]
