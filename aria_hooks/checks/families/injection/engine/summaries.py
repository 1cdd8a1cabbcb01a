"""What came of a call of a costly function, which stands in for later calls that are like it."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from .marks import DOUBT
from .state import Key, State
from .tree import Node
from .values import Box, Class, Const, Data, Either, Facts, Function, Ref, Taint, Value, options, retaint


class Summary(NamedTuple):
    call: Node
    result: Value
    made: Mapping[Value, Box]  # the result's new containers
    facts: Facts  # it may have been a validator
    returns: bool

    def replay(self, state: State, call: Node) -> Value:
        """The evidence names the new call, and the result gets containers of its own."""
        state.learn(self.facts)
        state.live = self.returns
        twins: dict[Ref, Ref] = {}

        def moved(taint: Taint) -> Taint:
            trail = tuple(call if step is self.call else step for step in taint.trail)
            return taint._replace(trail=trail).knowing(state.facts)

        def copied(value: Value) -> Value:
            if isinstance(value, Either):
                return Either([copied(option) for option in value.options], value.if_true, value.if_false)
            if not isinstance(value, Ref) or value not in self.made:
                return retaint(value, moved)
            if value not in twins:
                twin, box = twins.setdefault(value, Ref()), self.made[value]
                items = {key: copied(item) for key, item in box.items.items()}
                state.boxes[twin] = box._replace(items=items, rest=box.rest and copied(box.rest))
            return twins[value]

        return copied(self.result)


def summarise(call: Node, result: Value, before: State, after: State) -> Summary | None:
    """None if the call stored or cleaned proven request data, or gave what it cannot give twice. Uses up `before`."""
    learnt = {origin: marks for origin, marks in after.facts.items() if marks != before.facts.get(origin)}
    before.learn(learnt)
    boxes = _boxes_in(after, result)
    gives_function = any(isinstance(item, Function) for item, _ in after.reachable(result))
    if gives_function or any(ref in before.boxes for ref in boxes) or _has_effect(before, after):
        return None
    made = {ref: box for ref, box in boxes.items() if before.box(ref) is None}
    return Summary(call, result, made, learnt, after.live)


def _has_effect(before: State, after: State) -> bool:
    """On what outlives the call."""
    pairs: list[tuple[Value | None, Value | None]] = [
        (before.get(key), value)
        for key, value in after.cells.items()
        if before.get(key) is not value and (before.get(key) or _is_global(key))
    ]
    for ref, new in after.boxes.items():
        if (old := before.box(ref)) and old is not new:
            held, holds = dict(_held(old)), dict(_held(new))
            pairs += [(held.get(place), holds.get(place)) for place in held | holds]
    return any(_proven(before, old) != _proven(after, new) for old, new in pairs)


def _proven(state: State, value: Value | None) -> set[Hashable]:
    held = [taint for item, _ in state.reachable(value) for taint in item.taints] if value else []
    return {_trait_of(taint) for taint in held if DOUBT not in taint.marks}


def likeness(state: State, given: Iterable[Value]) -> Hashable:
    """Calls that are alike in this reach the same sinks. An object counts by its request data, not by its counters."""
    ambient = [(key, value) for key, value in state.cells.items() if _is_global(key)]
    ambient_boxes = [(ref, ref) for ref in state.boxes if state.shared is not None and ref in state.shared.boxes]
    stored = frozenset((place, frozenset(_proven(state, value))) for place, value in (*ambient, *ambient_boxes))
    return tuple(_traits(state, value) for value in given), frozenset(pair for pair in stored if pair[1])


def _is_global(key: Key) -> bool:
    """A module's variable, or a library object's attribute."""
    return isinstance(key, str) or not (key[0] and key[0].parent)


def _traits(state: State, value: Value) -> Hashable:
    places = [(key, item, box.kind == "object") for box in _boxes_in(state, value).values() for key, item in _held(box)]
    everything = [(None, value, False), *places]
    return frozenset((key, _trait(one, hidden)) for key, item, hidden in everything for one in options(item))


def _boxes_in(state: State, value: Value) -> dict[Value, Box]:
    found: dict[Value, Box] = {}
    waiting = [value]
    while waiting:
        for option in options(waiting.pop()):
            if option not in found and (box := state.box(option)):
                found[option] = box
                waiting += box.contents
    return found


def _held(box: Box) -> list[tuple[Hashable, Value]]:
    return [*box.items.items(), *((place, value) for place, value in ((..., box.rest), ((), box.keys)) if value)]


def _trait(value: Value, is_in_object: bool) -> Hashable:
    if isinstance(value, (Function, Class)):
        return value.definition
    taints = frozenset(map(_trait_of, value.taints))
    if is_in_object:
        return taints
    if isinstance(value, Data):
        return value.name, value.text, taints
    return repr(value.value) if isinstance(value, Const) else None


def _trait_of(taint: Taint) -> Hashable:
    return taint.origin, taint.trail[0], taint.marks, taint.before, taint.codecs
