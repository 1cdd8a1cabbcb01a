"""Request data that arrives through a form, a serializer or a parser of arguments."""

from ...engine.access import write_item
from ...engine.effects import source, when
from ...engine.language import Effect
from ...engine.machine import Call
from ...engine.marks import DOUBT
from ...engine.tree import last_name
from ...engine.values import FALSE, NONE, TRUE, UNKNOWN, Box, Value


def _cleaned_data(call: Call) -> Value | None:
    """A Django form or a serializer passes on whatever was typed into a plain text field."""
    box = call.state.box(call.receiver)
    if not (box and box.cls and box.rest and box.rest.taints):
        return None
    if any(word in box.cls.definition.text for word in ("def clean", "def validate", "validators")):
        return None
    fields: dict[str, Value] = {}
    for statement in box.cls.definition.body.kids:
        if statement.kind == "assign":
            title, is_text = statement.kids[0].name, last_name(statement.kids[1]) in ("CharField", "URLField")
            fields[title] = call.machine.source(call.node, "form", title) if is_text else UNKNOWN
    return call.state.new(Box("dict", fields, box.rest))


def _declared(call: Call) -> Box | None:
    box = call.state.box(call.receiver)
    return box if box and box.kind == "arguments" else None


def _add_argument(call: Call) -> Value:
    is_text = (call.get("type") is NONE or call.get("type").name == "str") and call.get("choices") is NONE
    write_item(call.state, call.receiver, call.get("dest", 0), TRUE if is_text else FALSE)
    return call.receiver


def _parse_args(call: Call) -> Value | None:
    box = _declared(call)
    fields = {
        title: call.machine.source(call.node, "arguments", str(title)) if is_text is TRUE else UNKNOWN
        for title, is_text in (box.items.items() if box else ())
    }
    return box and call.state.new(Box("dict", fields, UNKNOWN))


READS: dict[str, Effect] = {
    "*.self.{cleaned_data,validated_data}": _cleaned_data,
    "wtforms*.{StringField.data,TextAreaField.data,HiddenField.data}": when(
        lambda call: call.machine.mentions(["Regexp", "AnyOf", "def validate"]), source(DOUBT), source()
    ),
}

CALLS: dict[str, Effect] = {
    "flask_rest*.RequestParser": lambda call: call.state.new(Box("arguments", {})),
    "?.add_argument": when(_declared, _add_argument),
    "?.parse_args": _parse_args,
}
