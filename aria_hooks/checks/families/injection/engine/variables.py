"""Names, attributes and assignment."""

from collections.abc import Iterator

from .access import child_name, exact_items, extended, part_of, read_item, read_slice, write_item
from .machine import Call, Machine
from .tree import Node
from .values import (
    NONE,
    UNKNOWN,
    Box,
    Class,
    Const,
    Data,
    Either,
    Function,
    Link,
    Ref,
    Scope,
    Value,
    constants,
    join,
    options,
)

_MAX_ANCESTORS = 16


def named(machine: Machine, node: Node, value: Value, owner: Value = NONE) -> Value:
    """What the language's table makes of an API name: a source, another name, or the value as it is."""
    reads = machine.language.reads
    return (reads.matching(value.name) and machine.consult(reads, Call(machine, node, value.name, owner))) or value


def _home(machine: Machine, name: str) -> Scope | None:
    scope: Scope | None = machine.scope
    while scope:
        is_visible = not scope.is_class or scope is machine.scope or machine.language.implicit_this
        if is_visible and machine.state.get((scope, name)):
            return scope
        scope = scope.parent
    return None


def read_name(machine: Machine, node: Node) -> Value:
    name, scope = node.name, machine.scope
    local = None if scope.is_class else machine.state.cells.get((scope, name))
    if local and not isinstance(local, Link):
        return local
    home = _home(machine, name)
    if home is None:
        return _unbound(machine, node)
    if home.is_class and (this := _this(machine)):
        return read_attribute(machine, node, this, name)
    value = machine.state.get((home, name)) or UNKNOWN
    if isinstance(value, Link):
        is_constant = name.isupper() or "".join(value.members[-1:]).isupper()
        return machine.program.follow(machine, node, value) if is_constant else named(machine, node, value)
    return value


def _this(machine: Machine) -> Value | None:
    home = _home(machine, "this") if machine.language.implicit_this else None
    return machine.state.get((home, "this")) if home else None


def _unbound(machine: Machine, node: Node) -> Value:
    machine.unbound.add(node.name)
    top = machine.scope
    while top.parent:
        top = top.parent
    for module in top.wildcards:
        if isinstance(module, Link) and machine.program.defines(module, node.name):
            return read_attribute(machine, node, module, node.name)
    if machine.program.files(top.path, "", node.name):
        return Link(node.name, top.path, "", (node.name,))
    for module in top.wildcards:
        name = child_name(module, node.name)
        if any(name in table for table in (machine.language.calls, machine.language.reads)):
            return named(machine, node, Data(name=name))
    return named(machine, node, Data(name=node.name))


def read_attribute(machine: Machine, node: Node, owner: Value, member: str) -> Value:
    if not isinstance(owner, (Either, Const)):
        return _attribute(machine, node, owner, member)
    found = [_attribute(machine, node, option, member) for option in present(owner)]
    return found[0] if len(found) == 1 else join(found)


def present(value: Value) -> list[Value]:
    """The options that can have members."""
    real = [option for option in options(value) if not (isinstance(option, Const) and option.value is None)]
    return real or [UNKNOWN]


def _attribute(machine: Machine, node: Node, owner: Value, member: str) -> Value:
    state = machine.state
    if isinstance(owner, Link):
        link = Link(child_name(owner, member), owner.importer, owner.module, (*owner.members, member))
        if stored := state.get(link.name):
            return stored
        # An imported constant is looked up where it is used, which it may never be.
        is_needed = member.isupper() and not (node.kids and node.kids[0].kind == "import")
        return machine.program.follow(machine, node, link) if is_needed else named(machine, node, link, owner)
    box = state.box(owner)
    if box and member in box.items:
        return box.items[member]
    cls = owner if isinstance(owner, Class) else box.cls if box else None
    if cls:
        return _member(machine, node, owner, cls, member)
    if member == "length" and (items := exact_items(state, owner)) is not None:
        return Const(len(items))
    if box:
        return part_of(state, box.rest, member) if box.rest and not box.is_sequence else UNKNOWN
    value = part_of(state, owner, member)
    return value if state.get(child_name(owner, member)) else named(machine, node, value, owner)


def ancestry(machine: Machine, node: Node, cls: Class) -> Iterator[Value]:
    waiting: list[Value] = [cls]
    for _ in range(_MAX_ANCESTORS):
        if not waiting:
            return
        current = waiting.pop(0)
        current = machine.program.follow(machine, node, current) if isinstance(current, Link) else current
        yield current
        waiting[:0] = current.bases if isinstance(current, Class) else ()


def find_member(machine: Machine, node: Node, cls: Class, member: str) -> Value | None:
    for ancestor in ancestry(machine, node, cls):
        if isinstance(ancestor, Class) and (found := machine.state.get((ancestor.scope, member))):
            return found
    return None


def _member(machine: Machine, node: Node, owner: Value, cls: Class, member: str) -> Value:
    if found := find_member(machine, node, cls, member):
        return join(bind(machine, node, option, owner, cls) for option in options(found))
    foreign = next((base for base in ancestry(machine, node, cls) if not isinstance(base, Class)), UNKNOWN)
    box = machine.state.box(owner)
    held = box.rest.taints if box and box.rest else ()
    return named(machine, node, part_of(machine.state, Data(held, name=child_name(foreign, "self")), member), owner)


def bind(machine: Machine, node: Node, member: Value, owner: Value, cls: Class) -> Value:
    if not isinstance(member, Function) or not member.definition.binds or member.bound:
        return member
    binds = member.definition.binds
    if binds != "class" and owner is cls:
        return member
    method = Function(member.definition, member.scope, cls if binds == "class" else owner)
    return machine.program.apply(Call(machine, node, ""), method) if binds == "property" else method


def assign(machine: Machine, target: Node, value: Value, declares: bool = False) -> None:
    if target.kind == "name":
        _assign_name(machine, target.name, value, declares)
    elif target.kind in ("attribute", "index"):
        owner = machine.run(target.kids[0])
        key = Const(target.name) if target.kind == "attribute" else machine.run(target.kids[1])
        if isinstance(key, Const):
            name = child_name(owner, str(key.value).lower())
            machine.consult(machine.language.writes, Call(machine, target, name, owner, [value]))
        if isinstance(owner, Class) and isinstance(key, Const):
            machine.state.cells[owner.scope, key.value] = value
        write_item(machine.state, owner, key, value)
    elif target.kind == "slice":
        _assign_slice(machine, target, value)
    elif target.kind == "list":
        _unpack(machine, target, value, declares)
    elif target.kind == "dict":
        for entry in (entry for entry in target.kids if entry.kids):
            is_pair = entry.kind == "pair"
            item = read_attribute(machine, entry, value, str(entry.kids[0].value)) if is_pair else value
            assign(machine, entry.kids[-1], item, declares)
    elif target.kind == "default":
        assign(machine, target.kids[0], join([value, machine.run(target.kids[1])]), declares)
    elif target.kind == "result":  # the first of several results, where a library gives only one that matters
        is_several = machine.state.box(value) is not None and not target.name
        _unpack(machine, target, value if is_several else _with_error(machine, value, target), declares)


def _assign_slice(machine: Machine, target: Node, value: Value) -> None:
    owner, start, stop, _ = (machine.run(kid) for kid in target.kids)
    state = machine.state
    if (box := state.box(owner)) and box.is_sequence and isinstance(owner, Ref):
        before = [] if constants(start) == [None] else [read_slice(state, owner, NONE, start)]
        after = [] if constants(stop) == [None] else [read_slice(state, owner, stop, NONE)]
        box = Box(box.kind, {})
        for piece in (*before, value, *after):
            box = extended(state, box, piece)
        state.boxes[owner] = box


def _with_error(machine: Machine, value: Value, target: Node) -> Value:
    is_flag = target.name == "found"
    error = Data(if_true=value.if_true) if is_flag else Data(if_true=value.if_false, if_false=value.if_true)
    return machine.state.new_list([*[value] * (len(target.kids) - 1), error])


def _assign_name(machine: Machine, name: str, value: Value, declares: bool) -> None:
    scope = machine.scope
    if name in scope.outer or not (declares or machine.language.assignment_declares):
        scope = _home(machine, name) or scope
    if scope.is_class and scope is not machine.scope and machine.state.box(this := _this(machine)) and this:
        write_item(machine.state, this, Const(name), value)
        return
    earlier = machine.state.get((scope, name))
    is_overload = scope.is_class and machine.language.implicit_this and earlier and isinstance(value, Function)
    machine.state.cells[scope, name] = join([earlier, value]) if earlier and is_overload else value


def _unpack(machine: Machine, target: Node, value: Value, declares: bool) -> None:
    count, shift = len(target.kids), 0
    for position, kid in enumerate(target.kids):
        if kid.kind == "spread":
            shift = count
            item = read_slice(machine.state, value, Const(position), Const(position + 1 - count or None))
            assign(machine, kid.kids[0], item, declares)
        else:
            assign(machine, kid, read_item(machine.state, value, Const(position - shift)), declares)


def instance(machine: Machine, cls: Class, rest: Value | None = None) -> Value:
    return machine.state.new(Box("object", {}, rest, cls=cls))
