"""Methods of lists, maps, configs and string builders. The languages' names for them do not clash."""

from collections.abc import Callable
from functools import reduce

from .access import appended, element_of, extended, read_item, read_slice, write_item
from .guards import ELEMENT, for_all_elements, membership
from .machine import Call
from .operators import contains, set_test
from .values import (
    NO_FACTS,
    NONE,
    UNKNOWN,
    Box,
    Const,
    Data,
    Ref,
    Value,
    both,
    common,
    constants,
    informed,
    join,
    negation,
    string,
    truth,
)

type Method = Callable[[Call, Box], Value | None]


def call_container(call: Call, box: Box) -> Value | None:
    if box.kind == "variable":  # its `get` and `set` take no key
        return None
    for kind in (box.kind, "list" if box.is_sequence else "dict", "any"):
        method = _METHODS.get((kind, call.method))
        if method and (result := method(call, box)):
            return result
    return None


def _store(call: Call, box: Box) -> Value:
    assert isinstance(call.receiver, Ref)
    call.state.boxes[call.receiver] = box
    return call.receiver


def _with_items(box: Box, items: list[Value]) -> Box:
    return box._replace(items=dict(enumerate(items)))


def _shuffled(box: Box, *more: Value) -> Box:
    return box._replace(items={}, rest=join([*box.contents, *more]))


def _position(value: Value) -> int | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, int) else None


def _insert(call: Call, box: Box, position: int | None, values: list[Value]) -> Value:
    items = list(box.items.values())
    if position is None or (box.rest and not 0 <= position <= len(items)):
        return _store(call, _shuffled(box, *values))
    items[position:position] = values
    return _store(call, _with_items(box, items))


def _append(call: Call, box: Box) -> Value:
    if call.method == "add" and len(call.arguments) == 2:
        return _insert(call, box, _position(call.get(0)), [call.get(1)])
    values = [call.state.as_text(value) for value in call.arguments] if box.kind == "text" else call.arguments
    stored = _store(call, appended(box, [call.machine.passing(value, call.node) for value in values]))
    return UNKNOWN if call.method == "push" else stored  # which gives the new length


def _take(call: Call, box: Box, position: int | None) -> Value:
    items = list(box.items.values())
    if position is not None and (0 if box.rest else -len(items)) <= position < len(items):
        taken = items.pop(position)
        _store(call, _with_items(box, items))
        return taken
    _store(call, _shuffled(box))
    return join(box.contents)


def _remove(call: Call, box: Box) -> Value:
    wanted = call.get(0)
    if call.machine.language.implicit_this and _position(wanted) is not None:
        return _take(call, box, _position(wanted))

    def is_wanted(item: Value) -> bool:
        if wanted.taints:
            return [taint.origin for taint in item.taints] == [taint.origin for taint in wanted.taints]
        return isinstance(item, Const) and constants(wanted) == [item.value]

    return _take(call, box, next((position for position, item in box.items.items() if is_wanted(item)), None))


def _index(call: Call, box: Box) -> Value:
    """It raises unless the list has the item."""
    call.state.learn(membership(call.state, call.get(0), call.receiver).if_true)
    return UNKNOWN


def _rotate(call: Call, box: Box) -> Value:
    steps, items = _position(call.get(0)) if call.arguments else 1, box.contents
    if steps is None or box.rest or not items:
        return _store(call, _shuffled(box))
    cut = -steps % len(items)
    return _store(call, _with_items(box, items[cut:] + items[:cut]))


def _splice(call: Call, box: Box) -> Value:
    start, count, items = _position(call.get(0)), _position(call.get(1)), list(box.items.values())
    if start is None or count is None or box.rest:
        return _store(call, _shuffled(box, *call.arguments[2:]))
    removed, items[start : start + count] = items[start : start + count], call.arguments[2:]
    _store(call, _with_items(box, items))
    return call.state.new_list(removed)


def _get(call: Call, box: Box) -> Value:
    key, default = call.get(0), call.get(1, "default")
    if key.taints and default.taints:
        # In `ESCAPES.get(character, character)` the default is none of the keys.
        facts = membership(call.state, key, call.receiver).if_false
        default = informed(default, facts)
    return read_item(call.state, call.receiver, key, default)


def _put(call: Call, box: Box) -> Value:
    write_item(call.state, call.receiver, call.get(0), call.machine.passing(call.get(1), call.node))
    return call.receiver


def _put_if_absent(call: Call, box: Box) -> Value:
    key = call.get(0)
    if not (isinstance(key, Const) and key.value in box.items):
        _put(call, box)
    return read_item(call.state, call.receiver, key)


def _delete(call: Call, box: Box) -> Value:
    value, gone = _get(call, box), constants(call.get(0))
    _store(call, box._replace(items={key: item for key, item in box.items.items() if [key] != gone}))
    return value


def _update(call: Call, box: Box) -> Value:
    for source in call.arguments:
        box = extended(call.state, box, source)
    return _store(call, box._replace(items={**box.items, **call.keywords}))


def _keys(call: Call, box: Box) -> Value:
    return call.state.new_list(map(Const, box.items), box.rest and (box.keys or UNKNOWN))


def _entries(call: Call, box: Box) -> Value:
    pair = call.state.new_list
    rest = box.rest and pair([box.keys or UNKNOWN, box.rest])
    return pair([pair([Const(key), value]) for key, value in box.items.items()], rest)


def _pop_entry(call: Call, box: Box) -> Value:
    if box.rest or not box.items:
        return element_of(call.state, _entries(call, box))
    key = Const(list(box.items)[0 if constants(call.get(0, "last")) == [False] else -1])
    return call.state.new_list([key, _delete(call._replace(arguments=[key], keywords={}), box)])


def _section(call: Call, box: Box) -> Value:
    name = call.get(0, "section")
    if not (isinstance(name, Const) and name.value in box.items):
        write_item(call.state, call.receiver, name, call.state.new(Box("dict", {}, box.rest)))
    return read_item(call.state, call.receiver, name)


def _option(call: Call) -> Value:
    name = string(option := call.get(1, "option"))
    return option if name is None else Const(name.lower())


def _set_option(call: Call, box: Box) -> Value:
    write_item(call.state, _section(call, box), _option(call), call.machine.passing(call.get(2, "value"), call.node))
    return NONE


def _get_option(call: Call, box: Box) -> Value:
    section = _section(call, box)
    held = call.state.box(section)
    key = call.get(1) if held and string(call.get(1)) in held.items else _option(call)
    return read_item(call.state, section, key, call.keywords.get("fallback", UNKNOWN))


def joined(call: Call, separator: Value, source: Value) -> Value:
    box = call.state.box(source)
    is_exact = box and box.is_sequence
    items = box.contents if box and is_exact else [element_of(call.state, source)]
    pieces = [piece for item in items for piece in (separator, item)][1:]
    return call.state.concat(pieces if box and is_exact and not box.rest else [*pieces, UNKNOWN, separator])


def mapped(call: Call, source: Value, function: Value) -> Value:
    """A list of what the function gives for each element."""
    box = call.state.box(source)

    def result(item: Value) -> Value:
        return call.machine.program.apply(call._replace(receiver=NONE, arguments=[item], keywords={}), function)

    if box and box.is_sequence and box.rest is None and len(box.items) <= 32:
        results = [result(item) for item in box.items.values()]
        return call.state.new_list(results)
    item = result(element_of(call.state, source))
    return call.state.new_list([], item)


def filtered(call: Call, source: Value, test: Value) -> Value:
    item = element_of(call.state, source)
    facts = call.machine.program.apply(call._replace(receiver=NONE, arguments=[item], keywords={}), test).if_true
    return call.state.new_list([], informed(item, facts))


def quantified(call: Call, tests: Value, is_all: bool) -> Value:
    """`all` or `any` of a list of tests."""
    box = call.state.box(tests)
    facts = NO_FACTS
    for test in box.contents if box else ():
        facts = both(facts, test.if_true if is_all else test.if_false)
    answers = [truth(test) for test in box.contents] if box and not box.rest else [None]
    if None not in answers:
        return Const(all(answers) if is_all else any(answers))
    # One test went the other way. That says something only of data that each of them was about.
    others = [test.if_false if is_all else test.if_true for test in box.contents] if box else []
    shown = {origin: marks for origin, marks in reduce(common, others or [NO_FACTS]).items() if ELEMENT not in origin}
    is_sure = box and (not box.rest or len({origin[:2] for origin in shown}) == 1)
    holds = Data(if_true=both(facts, for_all_elements(facts)), if_false=shown if is_sure else NO_FACTS)
    return holds if is_all else negation(holds)


_ROWS: dict[str, dict[str, Method]] = {
    "list": {
        "append add push offer addLast put put_nowait": _append,
        "extend addAll update": lambda call, box: _store(call, extended(call.state, box, call.get(0))),
        "insert": lambda call, box: _insert(call, box, _position(call.get(0)), [call.get(1)]),
        "appendleft unshift addFirst": lambda call, box: _insert(call, box, 0, list(call.arguments)),
        "pop removeLast": lambda call, box: _take(call, box, _position(call.get(0)) if call.arguments else -1),
        "popleft shift poll removeFirst get_nowait": lambda call, box: _take(call, box, 0),
        "__delitem__": lambda call, box: _take(call, box, _position(call.get(0))),
        "remove discard": _remove,
        "splice": _splice,
        "index": _index,
        "rotate": _rotate,
        "extendleft": lambda call, box: _store(call, _shuffled(box, element_of(call.state, call.get(0)))),
        "get at": lambda call, box: _get(call, box) if call.arguments else _take(call, box, 0),
        "set": _put,
        "reverse": lambda call, box: _store(call, _shuffled(box) if box.rest else _with_items(box, box.contents[::-1])),
        "sort": lambda call, box: _store(call, _shuffled(box)),
        "slice subList": lambda call, _: read_slice(call.state, call.receiver, call.get(0), call.get(1)),
        "concat": lambda call, box: call.state.new(extended(call.state, box, call.get(0))),
        "join": lambda call, _: joined(call, call.get(0) if call.arguments else Const(","), call.receiver),
        "issubset": lambda call, _: set_test(call.state, call.receiver, call.get(0), is_subset=True),
        "issuperset": lambda call, _: set_test(call.state, call.get(0), call.receiver, is_subset=True),
        "toArray stream": lambda call, _: call.receiver,
    },
    "stack": {"get get_nowait": lambda call, box: _take(call, box, -1)},
    "text": {
        "write WriteString Write WriteByte WriteRune print": _append,
        "writelines": lambda call, box: _store(call, appended(box, [joined(call, Const(""), call.get(0))])),
        "getvalue read readline toString String Bytes": lambda call, box: call.state.concat(box.contents),
        "replace": lambda call, box: _store(call, _shuffled(box, call.state.as_text(call.get(2)))),
    },
    "dict": {
        "get getOrDefault getProperty": _get,
        "put set setProperty __setitem__": _put,
        "setdefault putIfAbsent": _put_if_absent,
        "pop remove delete __delitem__": _delete,
        "update putAll read_dict": _update,
        "popitem": _pop_entry,
        "keys keySet": _keys,
        "values": lambda call, box: call.state.new_list(box.items.values(), box.rest),
        "items entries entrySet": _entries,
    },
    "config": {
        "add_section": _section,
        "set": _set_option,
        "get": _get_option,
        "read_string": lambda call, box: _store(call, box._replace(rest=element_of(call.state, call.get(0)))),
    },
    "any": {
        "clear Reset": lambda call, box: _store(call, Box(box.kind, {})),
        "copy clone": lambda call, box: call.state.new(box),
        "includes contains containsKey has hasOwnProperty": lambda call, _: contains(
            call.state, call.receiver, call.get(0)
        ),
        "size": lambda _, box: UNKNOWN if box.rest else Const(len(box.items)),
        "getint getfloat getboolean count index seek close": lambda *_: UNKNOWN,
    },
}
_METHODS = {(kind, name): row for kind, rows in _ROWS.items() for names, row in rows.items() for name in names.split()}
