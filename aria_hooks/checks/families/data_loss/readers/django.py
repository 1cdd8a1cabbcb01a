"""Django migrations. A table goes by its model's label, such as `shop.Order`."""

from collections.abc import Iterator
from typing import Any

from aria_hooks.checks.families.data_loss.steps import Action, Step
from aria_hooks.checks.families.data_loss.tracing import Tracer
from aria_hooks.checks.families.data_loss.values import (
    Call,
    Function,
    as_dict,
    as_list,
    code_step,
    name_of,
    sql_steps,
    text_of,
)

_MANAGERS = frozenset({"objects", "_default_manager", "_base_manager"})
_KEEP_EVERY_ROW = _MANAGERS | {"all", "using", "db_manager", "order_by", "get_queryset", "get_model", "delete"}


def read(path: str, text: str) -> Iterator[Step]:
    tracer = Tracer(text, "python")
    app = ["", "", *path.split("/")][-3]
    # A squashed migration repeats the ones that it replaces.
    if not as_list(tracer.names.get("replaces")):
        yield from _operations(tracer, app, tracer.names.get("operations"))


def _operations(tracer: Tracer, app: str, operations: Any) -> Iterator[Step]:
    for call in as_list(operations):
        if not isinstance(call, Call):
            continue
        if call.name == "SeparateDatabaseAndState":
            yield from _operations(tracer, app, call.arg(0, "database_operations"))
        elif call.name == "RunPython":
            if isinstance(code := call.arg(0, "code"), Function):
                yield code_step(code.node)
            for inner in tracer.calls_of(code):
                yield from map(inner.locate, _python_steps(inner))
        elif call.name == "RunSQL":
            for statement in as_list(call.arg(0, "sql")):
                yield from sql_steps(as_list(statement)[:1])  # a statement may come with its parameters
        else:
            yield from map(call.locate, _schema_steps(call, f"{app}." if app else ""))


def _schema_steps(call: Call, prefix: str) -> Iterator[Step]:
    model, owner = prefix + call.text(0, "name"), prefix + call.text(0, "model_name")
    if call.name == "CreateModel":
        yield Step(Action.CREATE if _has_table(call.arg(2, "options")) else Action.CREATE_VIEW, model)
        for field in (field for field in as_list(call.arg(1, "fields")) if len(as_list(field)) == 2):
            if _is_derived(field[1]):
                yield Step(Action.ADD_DERIVED_COLUMN, model, (text_of(field[0]),))
    elif call.name == "AlterModelOptions":
        yield Step(Action.KNOWN_TABLE if _has_table(call.arg(1, "options")) else Action.CREATE_VIEW, model)
    elif call.name == "DeleteModel":
        yield Step(Action.DROP, model)
    elif call.name == "RenameModel":
        yield Step(Action.RENAME, prefix + call.text(0, "old_name"), target=prefix + call.text(1, "new_name"))
    elif call.name == "AddField":
        action = Action.ADD_DERIVED_COLUMN if _is_derived(call.arg(2, "field")) else Action.ADD_COLUMN
        yield Step(action, owner, (call.text(1, "name"),))
    elif call.name == "RemoveField":
        yield Step(Action.DROP_COLUMN, owner, (call.text(1, "name"),))
    elif call.name == "RenameField":
        yield Step(Action.RENAME_COLUMN, owner, (call.text(1, "old_name"),), call.text(2, "new_name"))


def _has_table(options: Any) -> bool:
    return name_of(as_dict(options).get("proxy")) != "True" and name_of(as_dict(options).get("managed")) != "False"


def _is_derived(field: Any) -> bool:
    return isinstance(field, Call) and (field.name == "GeneratedField" or "through" in field.keywords)


def _python_steps(call: Call) -> Iterator[Step]:
    if call.name in ("execute", "executescript"):
        yield from sql_steps(call.arg(0, "sql"))
    elif call.name == "delete_model":
        yield Step(Action.DROP, _label(call.arg(0, "model")))
    elif call.name == "remove_field":
        field = call.arg(1, "field")
        column = field.text(0) if isinstance(field, Call) and field.args else text_of(field)
        yield Step(Action.DROP_COLUMN, _label(call.arg(0, "model")), (column,))
    elif call.name == "delete" and (names := {link.name for link in call.chain()}) & _MANAGERS:
        model = _label(call.origin if call.origin.name == "get_model" else call.origin.receiver)
        yield Step(Action.DELETE_ALL if names <= _KEEP_EVERY_ROW else Action.CASCADING_DELETE, model)


def _label(model: Any) -> str:
    if isinstance(model, Call) and model.name == "get_model":
        return ".".join(map(text_of, [*model.args, *model.keywords.values()]))
    return name_of(model) or text_of(model)
