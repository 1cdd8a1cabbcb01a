"""Rails migrations."""

import re
from collections.abc import Iterator

from aria_hooks.checks.families.data_loss.steps import Action, Step, column_steps
from aria_hooks.checks.families.data_loss.tracing import Tracer
from aria_hooks.checks.families.data_loss.values import Call, Name, as_list, name_of, sql_steps, text_of, update_steps

_EXECUTORS = ("execute", "exec_query", "exec_delete", "exec_update", "delete", "update", "insert")
_REFERENCES = ("reference", "references", "belongs_to")
_NOT_COLUMN_TYPES = ("index", "foreign_key", "check_constraint", "change", "rename", "remove")
_KEEP_EVERY_ROW = frozenset({"all", "unscoped", "in_batches", "delete_all", "destroy_all"})
_REVERTED = {
    Action.CREATE: Action.DROP,
    Action.DROP: Action.CREATE,
    Action.ADD_COLUMN: Action.DROP_COLUMN,
    Action.DROP_COLUMN: Action.ADD_COLUMN,
}


def read(path: str, text: str) -> Iterator[Step]:
    tracer = Tracer(text, "ruby")
    for call in tracer.calls_of(tracer.names.get("change") or tracer.names.get("up")):
        blocks = [outer.name for outer in call.within]
        is_reverted = blocks.count("revert") % 2 == 1
        if ("up" if is_reverted else "down") in blocks:
            continue
        for step in map(call.locate, _steps(call)):
            action = _REVERTED.get(step.action, step.action) if is_reverted and "down" not in blocks else step.action
            yield step._replace(action=action, marker="safety_assured" if "safety_assured" in blocks else "")


def _steps(call: Call) -> Iterator[Step]:
    yield from update_steps(call)
    owner = call.receiver
    if isinstance(owner, Call) and owner.name in ("change_table", "create_table"):
        yield from _block_steps(call, owner.text(0))
    elif call.name in ("delete_all", "destroy_all"):
        yield from _model_steps(call)
    elif owner is None or name_of(owner) in ("self", "connection", "conn", "lease_connection", "with_connection"):
        yield from _schema_steps(call, [text_of(arg) for arg in call.args if not isinstance(arg, dict)])


def _schema_steps(call: Call, names: list[str]) -> Iterator[Step]:
    table, (verb, _, noun) = call.text(0), call.name.partition("_")
    if call.name in _EXECUTORS:
        yield from sql_steps(call.arg(0))
    elif call.name == "drop_table":
        yield from (Step(Action.DROP_IF_EXISTS if "if_exists" in call.keywords else Action.DROP, n) for n in names)
    elif call.name == "create_table":
        if name_of(call.keywords.get("force", Name("false"))) not in ("false", "nil"):
            yield Step(Action.DROP_IF_EXISTS, table)
        yield Step(Action.CREATE, table)
    elif noun == "join_table" and verb in ("create", "drop"):
        name = text_of(call.keywords["table_name"]) if "table_name" in call.keywords else "_".join(sorted(names))
        yield Step(Action.CREATE if verb == "create" else Action.DROP, name)
    elif call.name in ("truncate", "truncate_tables"):
        yield from (Step(Action.DELETE_ALL, name) for name in (names if noun else names[:1]))
    elif call.name == "rename_table":
        yield Step(Action.RENAME, table, target=call.text(1))
    elif call.name == "rename_column":
        yield Step(Action.RENAME_COLUMN, table, (call.text(1),), call.text(2))
    elif verb in ("add", "remove") and noun in ("column", "columns", "timestamps", *_REFERENCES):
        columns = _columns(noun, names[1:] if noun == "columns" else names[1:2])
        yield from column_steps(Action.ADD_COLUMN if verb == "add" else Action.DROP_COLUMN, table, columns)


def _block_steps(call: Call, table: str) -> Iterator[Step]:
    """Of `t.string :name` and `t.remove :name`."""
    names = [text_of(name) for arg in call.args for name in as_list(arg) if not isinstance(name, dict)]
    verb, _, noun = call.name.partition("_")
    if verb == "remove" and noun in ("", "timestamps", *_REFERENCES):
        yield from column_steps(Action.DROP_COLUMN, table, _columns(noun, names))
    elif call.name == "rename":
        yield Step(Action.RENAME_COLUMN, table, (call.text(0),), call.text(1))
    elif not call.name.startswith(_NOT_COLUMN_TYPES) and not call.name.endswith(("?", "constraint")):
        action = Action.ADD_DERIVED_COLUMN if call.name == "virtual" else Action.ADD_COLUMN
        yield from column_steps(action, table, _columns(call.name, names[:1] if call.name == "column" else names))


def _columns(kind: str, names: list[str]) -> list[str]:
    if kind == "timestamps":
        return ["created_at", "updated_at"]
    return [f"{name}_id" for name in names] if kind in _REFERENCES else names


def _model_steps(call: Call) -> Iterator[Step]:
    model = name_of(call.origin.receiver)
    if not model[:1].isupper():
        return
    if all(link.name in _KEEP_EVERY_ROW for link in call.chain()) and not call.args and not call.keywords:
        yield Step(Action.DELETE_ALL, _table_of(model))
    elif call.name == "destroy_all":
        yield Step(Action.CASCADING_DELETE, _table_of(model))


def _table_of(model: str) -> str:
    """By Rails' convention, for regular nouns."""
    name = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", model).lower()
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")
