"""Literals, definitions, casts and assignments."""

import re
from functools import reduce

from .access import appended, extended, read_item, read_slice, write_item
from .guards import pinned
from .machine import Handler, Machine
from .operators import doubted, operate
from .tree import Definition, Node, last_name
from .values import NONE, UNKNOWN, Box, Class, Const, Data, Function, Link, Ref, Scope, Value, negation, retaint
from .variables import assign, instance, named, read_attribute, read_name

# Types whose values cannot carry an attack, in any of the languages.
SCALAR_TYPES = frozenset(
    "int long short byte float double bool boolean number Integer Long Short Float Double Boolean BigDecimal "  # noqa: SIM905
    "BigInteger UUID UUID4 Decimal date datetime time LocalDate LocalDateTime Instant Date int8 int16 int32 int64 uint "
    "uint8 uint16 uint32 uint64 float32 float64 Time PositiveInt NonNegativeInt StrictInt conint Literal".split()
)
_CONSTRAINT = r'validator|pattern|regex|(?:binding|validate):"[^"]*(?:oneof|uuid|alpha|num|hex|eq=)'
_MAX_MODEL_NESTING = 2
_BUILDER_TYPES = frozenset({"strings.Builder", "bytes.Buffer"})


def _list(machine: Machine, node: Node) -> Value:
    box = Box("list", {}, is_tuple=node.name == "tuple")
    plain: list[Value] = []
    for kid in node.kids:
        if kid.kind == "spread":
            spread = machine.run(kid.kids[0])
            box, plain = extended(machine.state, appended(box, plain), spread), []
        else:
            plain.append(machine.run(kid))
    return machine.state.new(appended(box, plain) if plain else box)


def _dict(machine: Machine, node: Node) -> Value:
    ref = machine.state.new(Box("dict", {}))
    for entry in node.kids:
        values = [machine.run(kid) for kid in entry.kids]
        if entry.kind == "pair":
            write_item(machine.state, ref, *values)
        elif values and (box := machine.state.box(ref)):
            machine.state.boxes[ref] = extended(machine.state, box, values[0])
    return ref


def _binary(machine: Machine, node: Node) -> Value:
    first, *others = node.kids
    return reduce(lambda left, kid: operate(machine, node.name, left, machine.run(kid)), others, machine.run(first))


def _assign(machine: Machine, node: Node) -> Value:
    value = machine.passing(machine.run(node.kids[1]), node)
    assign(machine, node.kids[0], value, declares=node.kind == "declare")
    return value


def _function(machine: Machine, node: Node) -> Value:
    function = Function(node.value, machine.scope)
    if not machine.scope.is_class and not machine.running[1:]:
        machine.waiting.append((function, node))
    return function


def _class(machine: Machine, node: Node) -> Value:
    definition: Definition = node.value
    outer = machine.scope
    cls = Class(definition, Scope(outer.path, outer, is_class=True), [machine.run(base) for base in definition.bases])
    machine.scope = cls.scope
    machine.state.cells[cls.scope, "<class>"] = cls
    machine.run(definition.body)
    machine.scope = outer
    machine.program.classes.append(cls)
    for member in definition.body.kids:
        if member.kids and (method := member.kids[-1]).kind == "function":
            machine.waiting.append((Function(method.value, cls.scope), method))
    return cls


def cast(machine: Machine, node: Node, value: Value, type_: Node) -> Value:
    """A declared type says what an unknown value is."""
    state = machine.state
    if last_name(type_) in SCALAR_TYPES:
        return value if isinstance(value, Const) else Data(if_true=value.if_true, if_false=value.if_false)
    declared, box = machine.run(type_), state.box(value)
    if declared.name in _BUILDER_TYPES:
        return state.new(Box("text", {}))
    if isinstance(declared, Class) and box and isinstance(value, Ref) and box.kind == "dict":
        state.boxes[value] = box._replace(kind="object", cls=declared)
    if box and box.kind == "dict" and "." in declared.name and not state.taints(value):
        value = UNKNOWN  # a library's struct, as in `&http.Client{}`
    if type(value) is not Data or value.name in ("request", "response", "regex"):
        return value
    if isinstance(declared, Class) and not value.taints:
        return instance(machine, declared)
    if isinstance(declared, Link) and not value.taints:
        return Link(declared.name, declared.importer, declared.module, (*declared.members, "<new>"))
    if not declared.name or last_name(type_) in ("String", "string", "var", "Object"):
        return value
    return Data(value.taints, value.text, declared.name, value.if_true, value.if_false)


def request_model(machine: Machine, node: Node, data: Value, type_: Value, depth: int = 0) -> Value:
    """Request data that a framework parses into a class. Fields of a number's type drop out, constrained ones blur."""
    cls = machine.program.follow(machine, node, type_) if isinstance(type_, Link) else type_
    if not isinstance(cls, Class):
        return doubted(machine.state, [data])
    if any(base.name.endswith("Enum") for base in cls.bases):
        return UNKNOWN
    has_constraints = re.search(_CONSTRAINT, cls.definition.text)
    fields: dict[str, Value] = {}
    for field in cls.definition.parameters:
        value = read_item(machine.state, data, Const(field.target.name))
        spelling = field.type.text if field.type else ""
        is_text = "str" in spelling.lower() and "constr" not in spelling and "Literal" not in spelling
        is_checked = field.decorators or has_constraints
        fields[field.target.name] = UNKNOWN if not is_text else doubted(machine.state, [value]) if is_checked else value
        named_types = (machine.state.get((cls.scope.parent, word)) for word in re.findall(r"\w+", spelling))
        inner = next((one for one in named_types if isinstance(one, Class)), None)
        if inner and not is_checked and depth < _MAX_MODEL_NESTING:
            model = request_model(machine, node, value, inner, depth + 1)
            fields[field.target.name] = machine.state.new_list([], model) if "list[" in spelling.lower() else model
    return machine.state.new(Box("object", fields, doubted(machine.state, [data]), cls=cls))


def _import(machine: Machine, node: Node) -> Value:
    name = node.value or node.name
    if machine.program.files(machine.scope.path, node.name, ""):
        module: Value = Link(name, machine.scope.path, node.name)
    else:
        module = named(machine, node, Data(name=name))
    if node.kids:
        machine.scope.wildcards.append(module)
    return module


def _outer(machine: Machine, node: Node) -> Value:
    machine.scope.outer.add(node.name)
    return NONE


def _index(machine: Machine, node: Node) -> Value:
    owner, key = machine.run(node.kids[0]), machine.run(node.kids[1])
    if type(owner) is Data and isinstance(key, Const) and not owner.taints and owner.name:
        return named(machine, node, read_item(machine.state, owner, key), owner)
    item = read_item(machine.state, owner, key)
    box = machine.state.box(owner) if key.taints and machine.language.assignment_declares else None
    if box and box.kind == "dict" and box.items and not box.rest:
        machine.state.learn(pinned(key.taints))  # any other key raises
    # Name the key in the evidence, where the map was read in this same expression.
    return retaint(item, lambda taint: taint._replace(trail=(node,)) if taint.trail == node.kids[:1] else taint)


def _opaque(machine: Machine, node: Node) -> Value:
    values = [machine.run(kid) for kid in node.kids]
    return doubted(machine.state, values) if values else UNKNOWN


def _slice(machine: Machine, node: Node) -> Value:
    values = [machine.run(kid) for kid in node.kids]
    return read_slice(machine.state, *values)


def _concat(machine: Machine, node: Node) -> Value:
    values = [machine.run(kid) for kid in node.kids]
    return machine.state.concat(values)


HANDLERS: dict[str, Handler] = {
    "const": lambda _, node: Const(node.value),
    "name": read_name,
    "attribute": lambda machine, node: read_attribute(machine, node, machine.run(node.kids[0]), node.name),
    "index": _index,
    "slice": _slice,
    "concat": _concat,
    "binary": _binary,
    "not": lambda machine, node: negation(machine.run(node.kids[0])),
    "list": _list,
    "dict": _dict,
    "cast": lambda machine, node: cast(machine, node, machine.run(node.kids[0]), node.kids[1]),
    "function": _function,
    "class": _class,
    "import": _import,
    "assign": _assign,
    "declare": _assign,
    "outer": _outer,
    **dict.fromkeys(("opaque", "spread", "keyword", "pair", "default", "result"), _opaque),
}
