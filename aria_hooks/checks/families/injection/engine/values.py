"""What the interpreter knows about a value. Values never change: containers live in the state, behind a `Ref`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

from .marks import DOUBT, HARMLESS, Marks
from .tree import Definition, Node

HOLE = "\0"  # in a text, a stretch that is not known
MAX_TEXT = 4000
MAX_TAINTS = 24
MAX_DOUBTFUL = 2
MAX_OPTIONS = 8

type Origin = tuple[str, ...]  # the source, then the keys and parts that were taken from it
type Facts = Mapping[Origin, Marks]  # what a test has shown of an origin and all its parts
NO_MARKS: Marks = frozenset()
NO_FACTS: Facts = {}


class Taint(NamedTuple):
    origin: Origin
    trail: tuple[Node, ...]  # starts at the source
    marks: Marks = NO_MARKS  # see marks.py
    before: str = ""  # the text that stands in front of it
    codecs: tuple[Marks, ...] = ()  # what each encoding that a decoder can undo gives, innermost first

    def marked(self, marks: Iterable[str]) -> Taint:
        return Taint(self.origin, self.trail, self.marks.union(marks), self.before, self.codecs)

    def knowing(self, facts: Facts) -> Taint:
        taint = self
        for origin, marks in facts.items():
            if not marks <= taint.marks and self.origin[: len(origin)] == origin:
                taint = taint.marked(marks)
        return taint


class Value:
    taints: tuple[Taint, ...] = ()
    name = ""
    if_true = NO_FACTS
    if_false = NO_FACTS


class Const(Value):
    def __init__(self, value: Any) -> None:
        self.value = value


class Data(Value):
    """Anything that is not known exactly."""

    def __init__(
        self,
        taints: Iterable[Taint] = (),
        text: str = HOLE,
        name: str = "",
        if_true: Facts = NO_FACTS,
        if_false: Facts = NO_FACTS,
    ) -> None:
        self.taints = _distinct(taints) if taints else ()
        self.text = text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + HOLE
        self.name = name  # the API path that gave it, without brackets: `sqlite3.connect.cursor`
        self.if_true = if_true
        self.if_false = if_false


class Link(Data):
    """Something in another file of the project, which is read only when it is needed."""

    def __init__(self, name: str, importer: str, module: str, members: tuple[str, ...] = ()) -> None:
        super().__init__(name=name)
        self.importer = importer
        self.module = module
        self.members = members


class Ref(Value):
    """The identity of a `Box`."""


class Scope:
    def __init__(self, path: str, parent: Scope | None = None, is_class: bool = False) -> None:
        self.path = path
        self.parent = parent
        self.is_class = is_class
        self.outer: set[str] = set()
        self.wildcards: list[Value] = []  # modules that were imported whole


class Function(Value):
    def __init__(self, definition: Definition, scope: Scope, bound: Value | None = None) -> None:
        self.definition = definition
        self.scope = scope
        self.bound = bound


class Class(Value):
    def __init__(self, definition: Definition, scope: Scope, bases: Sequence[Value]) -> None:
        self.definition = definition
        self.scope = scope
        self.bases = bases


class Either(Value):
    def __init__(self, options: Sequence[Value], if_true: Facts = NO_FACTS, if_false: Facts = NO_FACTS) -> None:
        self.options = options
        self.taints = tuple([taint for option in options for taint in option.taints])
        self.if_true = if_true
        self.if_false = if_false


class Box(NamedTuple):
    """A list (keys count from 0), dict, object, config (sections of options) or text (a builder's pieces)."""

    kind: str
    items: Mapping[Any, Value]
    rest: Value | None = None  # whatever else it may hold
    keys: Value | None = None  # the keys of `rest`
    cls: Class | None = None
    is_tuple: bool = False

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("list", "text", "stack")

    @property
    def contents(self) -> list[Value]:
        return [*self.items.values(), *([self.rest] if self.rest else [])]


UNKNOWN = Data()
NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


def _distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    given = tuple(taints)
    if len(given) < 2:
        return given
    alike: dict[object, dict[Marks, Taint]] = {}
    for taint in given:
        alike.setdefault((taint.origin, taint.before, taint.codecs), {})[taint.marks] = taint
    # A copy with more marks than another reaches no sink that the other does not.
    kept = [
        taint
        for copies in alike.values()
        for marks, taint in copies.items()
        if len(copies) == 1 or not any(map(marks.__gt__, copies))
    ]
    if len(kept) <= MAX_DOUBTFUL:
        return tuple(kept)
    ordered = sorted(kept, key=lambda taint: len(taint.marks))
    doubtful = [taint for taint in ordered if DOUBT in taint.marks][:MAX_DOUBTFUL]
    return (*[taint for taint in ordered if DOUBT not in taint.marks][:MAX_TAINTS], *doubtful)


def options(value: Value) -> Sequence[Value]:
    return value.options if isinstance(value, Either) else (value,)


def constants(value: Value) -> list[Any]:
    """Everything that it can be; empty if that is not known."""
    if not isinstance(value, Either):
        return [value.value] if isinstance(value, Const) else []
    known = [option.value for option in value.options if isinstance(option, Const)]
    return known if len(known) == len(value.options) else []


def string(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def truth(value: Value) -> bool | None:
    if not isinstance(value, Either):
        return bool(value.value) if isinstance(value, Const) else None
    answers = {bool(constant) for constant in constants(value)}
    return answers.pop() if len(answers) == 1 else None


def retaint(value: Value, change: Callable[[Taint], Taint]) -> Value:
    if not value.taints:
        return value
    if isinstance(value, Either):
        return Either([retaint(option, change) for option in value.options], value.if_true, value.if_false)
    assert isinstance(value, Data)
    taints = tuple(map(change, value.taints))
    return value if taints == value.taints else Data(taints, value.text, value.name, value.if_true, value.if_false)


def informed(value: Value, facts: Facts) -> Value:
    return retaint(value, lambda taint: taint.knowing(facts)) if facts else value


def with_facts(value: Value, if_true: Facts, if_false: Facts) -> Value:
    if not (if_true or if_false or value.if_true or value.if_false):
        return value
    return Either(options(value), if_true, if_false)


def when_false(value: Value) -> Facts:
    """Request data that is false is empty. An origin with a vague step stands for other data too."""
    if not value.taints:
        return value.if_false
    exact = (taint.origin for taint in value.taints if DOUBT not in taint.marks)
    return both(value.if_false, {origin: HARMLESS for origin in exact if {"?", "[:]", "match"}.isdisjoint(origin)})


def negation(value: Value) -> Value:
    known = truth(value)
    return Data(if_true=when_false(value), if_false=value.if_true) if known is None else Const(not known)


def both(first: Facts, second: Facts) -> Facts:
    if not first or not second:
        return first or second
    more = {origin: new | old for origin, new in second.items() if not new <= (old := first.get(origin, NO_MARKS))}
    return {**first, **more} if more else first


def common(first: Facts, second: Facts) -> Facts:
    if first is second or first.items() <= second.items():
        return first
    if second.items() <= first.items():
        return second
    shared = ((origin, _weaker(marks, second.get(origin, NO_MARKS))) for origin, marks in first.items())
    return {origin: marks for origin, marks in shared if marks}


def _weaker(first: Marks, second: Marks) -> Marks:
    """Data that is harmless everywhere is as good as any other mark says."""
    return second if first >= HARMLESS else first if second >= HARMLESS else first & second


def join(values: Iterable[Value], widen: bool = False) -> Value:
    """A value that may be any of these. `widen` forgets constants that differ, so that a loop settles."""
    distinct: dict[object, Value] = {}
    for value in values:
        for option in options(value):
            distinct[(type(option.value), option.value) if isinstance(option, Const) else option] = option
    if len(distinct) == 1:
        return option
    vague = [option for option in distinct.values() if type(option) is Data]
    exact = [option for option in distinct.values() if type(option) is not Data]
    if len(exact) > MAX_OPTIONS or widen:
        vague += [Data(text=string(option) or HOLE) for option in exact if isinstance(option, Const)]
        exact = [option for option in exact if not isinstance(option, Const)][-4 * MAX_OPTIONS :]
    if len(vague) > 1:
        vague = [_blend(vague)]
    merged = [*exact, *vague]
    return Either(merged) if len(merged) > 1 else merged[0] if merged else UNKNOWN


def _blend(vague: list[Data]) -> Data:
    """One of them if it stands for all, since a later meeting of paths passes over values that are the same object."""
    taints = _distinct([taint for option in vague for taint in option.taints])
    text, name = common_text([option.text for option in vague]), next(filter(None, [one.name for one in vague]), "")
    for option in vague:
        if (option.taints, option.text, option.name) == (taints, text, name) and not (
            option.if_true or option.if_false
        ):
            return option
    return Data(taints, text, name)


def common_text(texts: Sequence[str]) -> str:
    return texts[0] if len(set(texts)) == 1 else commonprefix(texts).rstrip(HOLE) + HOLE  # noqa: RUF071


type Side = tuple[Value, Facts, bool | None]  # a value, the facts where it arose, and its truth if that is known


def conclude(sides: Sequence[Side], widen: bool = False) -> Value:
    """Joins values so that testing the result later tells which way they came, as with a validator's answer."""
    if len(sides) == 1:
        return sides[0][0]
    joined = join([value for value, _, _ in sides], widen)
    if not _tell_apart(sides):
        return joined
    implied = []
    for wanted in (True, False):
        held: Facts | None = None
        for value, facts, known in sides:
            if known in (None, wanted):
                here = both(facts, value.if_true if wanted else value.if_false)
                held = here if held is None else common(held, here)
        implied.append(held or NO_FACTS)
    return with_facts(joined, *implied)


def _tell_apart(sides: Sequence[Side]) -> bool:
    """Whether a test could show more than what is known on all sides."""
    facts_differ = truth_is_known = False
    for value, facts, known in sides:
        if value.if_true or value.if_false:
            return True
        facts_differ |= facts is not sides[0][1]
        truth_is_known |= known is not None
    return facts_differ and truth_is_known
