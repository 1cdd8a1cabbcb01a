"""Tells when one more turn of a loop could show nothing new."""

from collections.abc import Container, Iterator, Sequence

from .state import State
from .values import HOLE, UNKNOWN, Box, Const, Data, Taint, Value, options, string

type Change = tuple[Value | None, Value | None]  # what a place held before a turn, and after it


def has_settled(start: State, before: State, after: State, unbound: Container[str], turns: int) -> bool:
    """The first turn unsettles constants. After the second, only request data that is still spreading counts."""
    changes = _changes(start, before, after, unbound) if after.live else ()
    if turns == 1:
        return all(_covers(old, new) for old, new in changes)
    return all(_has_all(before.taints(old or UNKNOWN), after.taints(new)) for old, new in changes if new)


def _changes(start: State, before: State, after: State, unbound: Container[str]) -> Iterator[Change]:
    """What the loop itself made is written before it is read, unless its name was once read `unbound`."""
    for key, value in after.cells.items():
        if before.cells.get(key) is not value and (isinstance(key, str) or key[1] in unbound or start.get(key)):
            yield before.get(key), value
    for ref, box in after.boxes.items():
        if before.boxes.get(ref) is not box and start.box(ref):
            yield from _changed_items(before.box(ref) or Box(box.kind, {}), box)


def _changed_items(old: Box, new: Box) -> Iterator[Change]:
    if old.items.keys() != new.items.keys() and not (old.rest and old.is_sequence):
        yield None, UNKNOWN
    yield from ((old.items.get(key, old.rest), item) for key, item in new.items.items())
    yield from ((old.rest, new.rest), (old.keys, new.keys))


def _covers(old: Value | None, new: Value | None) -> bool:
    """Whether `old` already stands for all that `new` can be."""
    if new is None or old is None:
        return new is None
    return all(any(_stands_for(known, option) for known in options(old)) for option in options(new))


def _stands_for(old: Value, new: Value) -> bool:
    if old is new:
        return True
    if isinstance(old, Const) and isinstance(new, Const):
        return (type(old.value), old.value) == (type(new.value), new.value)
    if type(old) is not Data or type(new) not in (Data, Const) or (new.name and not old.name):
        return False
    text = new.text if isinstance(new, Data) else string(new) or HOLE
    fits = text == old.text or (old.text.endswith(HOLE) and text.startswith(old.text[:-1]))
    return fits and _has_all(old.taints, new.taints)


def _has_all(old: Sequence[Taint], new: Sequence[Taint]) -> bool:
    return all(any(_is_as_bad(known, taint) for known in old) for taint in new)


def _is_as_bad(old: Taint, new: Taint) -> bool:
    return (old.origin, old.before, old.codecs) == (new.origin, new.before, new.codecs) and old.marks <= new.marks
