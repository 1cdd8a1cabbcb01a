"""Reading and writing items and slices."""

from collections.abc import Iterable
from typing import Any

from .guards import ELEMENT, SLICE, facts_of, host_facts, pinned
from .marks import DOUBT, STRUCTURED, lacking
from .state import State
from .values import (
    HOLE,
    NO_FACTS,
    NONE,
    UNKNOWN,
    Box,
    Const,
    Data,
    Ref,
    Taint,
    Value,
    constants,
    join,
    options,
    string,
    with_facts,
)

_MAX_ORIGIN = 8
_MAX_NAME = 200
_MAX_ITEMS = 256  # a larger container is not copied for each write
# Pages commonly send their visitor on to the host that the browser asked for, or back to where it came from.
_PLACE_HEADERS = ("host", "x-forwarded-host", "referer", "referrer")


def child_name(owner: Value, member: str) -> str:
    return f"{owner.name if 0 < len(owner.name) < _MAX_NAME else '?'}.{member}"


def parts(state: State, taints: Iterable[Taint], step: str) -> list[Taint]:
    """The taints of one part of the data. A test of the part says nothing about the whole."""
    found = [
        Taint((*origin[:_MAX_ORIGIN], step), trail, marks - {STRUCTURED}, before, codecs).knowing(state.facts)
        for origin, trail, marks, before, codecs in taints
    ]
    if step.lower() in _PLACE_HEADERS:
        return [taint.marked(["redirect"]) if _is_header(taint.origin[0]) else taint for taint in found]
    return found


def _is_header(source: str) -> bool:
    return "header" in source.lower() or source.endswith(".get")


def part_of(state: State, owner: Value, step: str) -> Value:
    name = child_name(owner, step)
    if stored := state.get(name):
        return stored
    if not owner.taints:
        return Data(name=name)
    taints = parts(state, owner.taints, step)
    unseen = [taint for taint in owner.taints if DOUBT in taint.marks]
    return Data(taints, name=name, if_true=owner.if_true if unseen else NO_FACTS, if_false=host_facts(taints))


def exact_items(state: State, value: Value) -> list[Value] | None:
    """What iterating gives, if that is known."""
    box = state.box(value)
    if box and box.rest is None and box.kind != "object":
        return list(box.items.values()) if box.is_sequence else [Const(key) for key in box.items]
    text = string(value)
    return [Const(character) for character in text] if text is not None and len(text) <= _MAX_ITEMS else None


def element_of(state: State, value: Value) -> Value:
    found: list[Value] = []
    for option in options(value):
        box = state.box(option)
        if box is None:
            found.append(Data(parts(state, option.taints, ELEMENT), name=child_name(option, ELEMENT)))
        else:
            found += box.contents if box.is_sequence else [box.keys or UNKNOWN]
    return join(found)


def read_item(state: State, owner: Value, key: Value, default: Value | None = None) -> Value:
    found = [value for option in options(owner) for value in _items(state, option, key, default)]
    result = found[0] if len(found) == 1 else join(found)
    box = state.box(owner)
    if key.taints and box and box.kind == "dict" and not result.taints and default in (None, NONE):
        return with_facts(result, pinned(key.taints), NO_FACTS)
    if key.taints and box is None and not result.taints:
        return Data(name=result.name, if_true=facts_of(key.taints, [DOUBT]))
    return result


def _items(state: State, owner: Value, key: Value, default: Value | None) -> list[Value]:
    keys, box = constants(key), state.box(owner)
    fallback = [default] if default else []
    if box is None:
        return [_item_of_data(state, owner, one) for one in keys or ["?"]] + fallback
    if box.kind == "groups" and default is None and not box.rest and not (keys and keys[0] in box.items):
        write_item(state, owner, key, group := state.new_list([]))
        return [group] if keys else [group, *box.contents]
    if not keys:
        return [*box.contents, *(fallback or [NONE] * (box.kind == "dict"))]
    return [value for one in keys for value in _held(box, one, fallback)]


def _held(box: Box, key: Any, fallback: list[Value]) -> list[Value]:
    if box.is_sequence and isinstance(key, int) and key < 0:
        if box.rest:
            return [box.rest, *list(box.items.values())[key:]]
        key += len(box.items)
    if key in box.items:
        return [box.items[key]]
    if box.kind == "object" and isinstance(key, int) and 0 <= key < len(box.items):
        return [box.contents[key]]  # a named tuple
    return [box.rest, *fallback] if box.rest else fallback


def _item_of_data(state: State, owner: Value, key: Any) -> Value:
    if isinstance(key, int) and not owner.name:
        known = _known_end(state.as_text(owner).text, from_start=key >= 0)
        if -len(known) <= key < len(known):
            return Const(known[key])
    item = part_of(state, owner, str(key))
    if key == -1 and owner.name.endswith(("split on /", "split on .")):
        return Data([taint.marked(lacking(owner.name[-1])) for taint in item.taints])
    return item


def _known_end(text: str, from_start: bool) -> str:
    return text.partition(HOLE)[0] if from_start else text.rpartition(HOLE)[2]


def read_slice(state: State, owner: Value, *bounds: Value) -> Value:
    limits = [bound.value for bound in bounds if isinstance(bound, Const) and isinstance(bound.value, int | None)]
    cut = slice(*limits) if len(limits) == len(bounds) and limits[2:] != [0] else None
    box = state.box(owner)
    if box:
        if cut and box.rest is None:
            return state.new_list(list(box.items.values())[cut])
        return state.new_list([], join(box.contents))
    text = state.as_text(owner)
    if cut and HOLE not in text.text and not text.taints:
        return Const(text.text[cut])
    if cut and cut.step is None:
        start, end = _known_end(text.text, True), _known_end(text.text, False)
        if (cut.start or 0) >= 0 and cut.stop is not None and 0 <= cut.stop <= len(start):
            return Const(start[cut])
        if -len(end) <= (cut.start or 0) < 0 and (cut.stop is None or cut.stop < 0):
            return Const(end[cut])
    skipped = max(cut.start or 0, 0) if cut else len(text.text)
    return Data(taint._replace(before=taint.before[skipped:]) for taint in parts(state, text.taints, SLICE))


def write_item(state: State, owner: Value, key: Value, value: Value) -> None:
    targets = options(owner)
    for target in targets:
        box = state.box(target)
        if box and isinstance(target, Ref):
            state.boxes[target] = _written(box, key, value, is_certain=len(targets) == 1)
        elif target.name.strip("?") and isinstance(key, Const):
            state.cells[child_name(target, str(key.value))] = value


def _written(box: Box, key: Value, value: Value, is_certain: bool) -> Box:
    if isinstance(key, Const):
        place = key.value
        if box.is_sequence and isinstance(place, int) and place < 0 and box.rest is None:
            place += len(box.items)
        fits = len(box.items) < _MAX_ITEMS and (not box.is_sequence or (place == len(box.items) and not box.rest))
        if place in box.items or fits:
            held = value if is_certain else join([value, box.items.get(place, value)])
            return box._replace(items={**box.items, place: held})
        return box._replace(rest=join([value, box.rest or value]))
    items = {place: join([held, value]) for place, held in box.items.items()}
    return box._replace(items=items, rest=join([value, box.rest or value]), keys=join([key, box.keys or key]))


def extended(state: State, box: Box, source: Value) -> Box:
    """With all of `source` appended, or merged in."""
    other = state.box(source)
    if box.is_sequence:
        known = other is not None and other.is_sequence
        items = list(other.items.values()) if other and known else []
        return appended(box, items, other.rest if other and known else element_of(state, source))
    if other and not other.is_sequence:
        rest = [value for value in (box.rest, other.rest) if value]
        return box._replace(items={**box.items, **other.items}, rest=join(rest) if rest else None, keys=other.keys)
    if other:
        for pair in other.contents:
            box = _written(box, read_item(state, pair, Const(0)), read_item(state, pair, Const(1)), is_certain=True)
        return box
    unknown = element_of(state, source)
    return _written(box, unknown, unknown, is_certain=False)


def appended(box: Box, values: list[Value], rest: Value | None = None) -> Box:
    tail = [rest] if rest else []
    if box.rest or len(box.items) >= _MAX_ITEMS:
        return box._replace(rest=join([*filter(None, [box.rest]), *values, *tail]))
    return box._replace(items=dict(enumerate([*box.items.values(), *values])), rest=rest)
