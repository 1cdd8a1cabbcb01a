"""The variables, containers and facts at one point of a program."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from .marks import DOUBT, STRUCTURED, Marks
from .values import (
    HOLE,
    MAX_TEXT,
    NO_FACTS,
    UNKNOWN,
    Box,
    Const,
    Data,
    Either,
    Facts,
    Function,
    Origin,
    Ref,
    Scope,
    Taint,
    Value,
    both,
    common,
    common_text,
    conclude,
    informed,
    join,
    options,
    truth,
)

type Key = tuple[Scope | None, str] | str  # a variable, or the name of an attribute that a library object was given


class State:
    def __init__(self, shared: State | None = None) -> None:
        self.shared = shared  # what the modules' top levels left behind
        self.cells: dict[Key, Value] = {}
        self.boxes: dict[Ref, Box] = {}
        self.facts = NO_FACTS
        self.live = True

    def __len__(self) -> int:
        return len(self.cells) + len(self.boxes) + len(self.facts)

    def copy(self) -> State:
        twin = State(self.shared)
        twin.cells, twin.boxes, twin.facts, twin.live = self.cells.copy(), self.boxes.copy(), self.facts, self.live
        return twin

    def get(self, key: Key) -> Value | None:
        return self.cells.get(key) or (self.shared.cells.get(key) if self.shared is not None else None)

    def box(self, value: Value | None) -> Box | None:
        if not isinstance(value, Ref):
            return None
        return self.boxes.get(value) or (self.shared.boxes.get(value) if self.shared is not None else None)

    def new(self, box: Box) -> Ref:
        ref = Ref()
        self.boxes[ref] = box
        return ref

    def new_list(self, items: Iterable[Value], rest: Value | None = None) -> Ref:
        return self.new(Box("list", dict(enumerate(items)), rest))

    def learn(self, facts: Facts) -> None:
        """Marks every copy of the origins, so that the marks outlive this branch where the values do."""
        if not facts or not self.live:
            return
        self.facts = both(self.facts, facts)
        gains = _Gains(facts)
        for key in {key for key, value in self.cells.items() for t in value.taints if not gains[t.origin] <= t.marks}:
            self.cells[key] = informed(self.cells[key], facts)
        held = [(ref, value) for ref, box in self.boxes.items() for value in (*box.items.values(), box.rest) if value]
        for ref in {ref for ref, value in held for t in value.taints if not gains[t.origin] <= t.marks}:
            box = self.boxes[ref]
            items = {key: informed(value, facts) for key, value in box.items.items()}
            self.boxes[ref] = box._replace(items=items, rest=box.rest and informed(box.rest, facts))

    def absorb(self, other: State, widen: bool = False) -> None:
        """Becomes the state where the two paths meet."""
        if not other.live:
            return
        if not self.live:
            self.cells, self.boxes, self.facts, self.live = other.cells.copy(), other.boxes.copy(), other.facts, True
            return
        shared = _EMPTY if self.shared is None else self.shared
        for key in _differing(self.cells, other.cells, shared.cells):
            ours, theirs = self.get(key), other.get(key) or UNKNOWN
            if ours and ours is not theirs:
                theirs = conclude([(ours, self.facts, truth(ours)), (theirs, other.facts, truth(theirs))], widen)
            self.cells[key] = theirs
        for ref in _differing(self.boxes, other.boxes, shared.boxes):
            mine, others = self.box(ref), other.box(ref)
            if others and mine is not others:
                self.boxes[ref] = _join_boxes(mine, others, widen) if mine else others
        self.facts = common(self.facts, other.facts)

    def forget(self, scope: Scope, older: Container[Ref], result: Value) -> None:
        """Drops a finished call's variables, and the containers that only they held."""
        self.cells = {key: value for key, value in self.cells.items() if key[0] is not scope}
        young = {ref: box for ref, box in self.boxes.items() if ref not in older}
        waiting = [result, *self.cells.values()] if young else []
        waiting += [item for ref, box in self.boxes.items() if young and ref in older for item in box.contents]
        while waiting and young:
            for option in options(waiting.pop()):
                if isinstance(option, Function) and option.bound:
                    waiting.append(option.bound)
                elif isinstance(option, Ref) and (box := young.pop(option, None)):
                    waiting += [*box.contents, box.keys or UNKNOWN]
        for ref in young:
            if self.shared is None or ref not in self.shared.boxes:
                del self.boxes[ref]

    def reachable(self, value: Value) -> Iterator[tuple[Value, bool]]:
        """The value and all that it holds, each with whether it sits inside an object."""
        seen: set[Value] = set()
        waiting = [(value, False)]
        while waiting:
            current, hidden = waiting.pop()
            for option in options(current):
                box = self.box(option)
                if box is None:
                    yield option, hidden
                elif option not in seen:
                    seen.add(option)
                    inner = [*box.contents, *([box.keys] if box.keys else [])]
                    waiting += [(item, hidden or box.kind == "object") for item in inner]

    def taints(self, *values: Value) -> list[Taint]:
        """An object need not show its fields, so what they hold is in doubt."""
        found: list[Taint] = []
        for value in values:
            if not isinstance(value, (Ref, Either)):
                found += value.taints
                continue
            for item, hidden in self.reachable(value):
                found += [taint.marked([DOUBT]) for taint in item.taints] if hidden else item.taints
        return found

    def as_text(self, value: Value) -> Data:
        if isinstance(value, Data):
            return value
        if isinstance(value, Const):
            return Data(text=str(value.value)[:MAX_TEXT])
        if isinstance(value, Either):
            texts = [self.as_text(option) for option in value.options]
            return Data([taint for text in texts for taint in text.taints], common_text([text.text for text in texts]))
        box = self.box(value)
        if box and box.kind == "text":
            return self.as_text(self.concat(box.contents))
        return Data(self.taints(value))

    def concat(self, pieces: Iterable[Value]) -> Value:
        text = ""
        taints: list[Taint] = []
        for piece in map(self.as_text, pieces):
            taints += [_placed(taint, text) for taint in piece.taints]
            text = text + piece.text if len(text) < MAX_TEXT else text
        return Data(taints, text) if taints or HOLE in text or len(text) >= MAX_TEXT else Const(text)


_EMPTY = State()


class _Gains(dict[Origin, Marks]):
    """The marks that facts give to each origin."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def __missing__(self, origin: Origin) -> Marks:
        gained = self[origin] = Taint(origin, ()).knowing(self._facts).marks
        return gained


def _differing[K, V](ours: dict[K, V], theirs: dict[K, V], shared: dict[K, V]) -> list[K]:
    """What only we hold stays as it is, unless it hides a shared value that they still see."""
    changed = [key for key, value in theirs.items() if ours.get(key) is not value]
    return changed + [key for key in ours.keys() - theirs.keys() if key in shared]


def _placed(taint: Taint, text: str) -> Taint:
    return Taint(taint.origin, taint.trail, taint.marks - {STRUCTURED}, (text + taint.before)[:MAX_TEXT], taint.codecs)


def _join_boxes(first: Box, second: Box, widen: bool) -> Box:
    items: dict[Any, Value] = {}
    rest = [box.rest for box in (first, second) if box.rest]
    for key in {**first.items, **second.items}:
        held = [box.items[key] for box in (first, second) if key in box.items]
        if len(held) == 2:
            items[key] = held[0] if held[0] is held[1] else join(held, widen)
        elif first.is_sequence:
            rest += held
        else:
            lacking = second if key in first.items else first
            items[key] = join([*held, lacking.rest or UNKNOWN])
    keys = [box.keys for box in (first, second) if box.keys]
    return first._replace(items=items, rest=join(rest, widen) if rest else None, keys=join(keys) if keys else None)
