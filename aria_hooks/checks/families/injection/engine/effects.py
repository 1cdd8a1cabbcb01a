"""The vocabulary of the languages' tables: sources, sanitisers and what merely passes data on."""

from collections.abc import Callable, Iterable

from . import guards
from .access import parts, read_item
from .language import Effect
from .machine import Call
from .marks import HARMLESS, RESOLVED, ROOTED, Marks
from .operators import doubted
from .tree import Node
from .values import (
    NONE,
    UNKNOWN,
    Const,
    Data,
    Facts,
    Taint,
    Value,
    both,
    options,
    string,
    truth,
)
from .variables import assign

type Place = int | str


def when(test: Callable[[Call], object], effect: Effect, otherwise: Effect | None = None) -> Effect:
    return lambda call: effect(call) if test(call) else otherwise(call) if otherwise else None


def using(words: str, effect: Effect) -> Effect:
    """Only in a file that mentions one of the words: the name alone is too common."""
    return when(lambda call: call.machine.mentions(words.split()), effect)


def is_on(value: Value) -> bool:
    return any(truth(option) for option in options(value))


def alias(name: str) -> Effect:
    return lambda _: Data(name=name)


def clean(call: Call) -> Value:
    return call.result()


def source(*marks: str) -> Effect:
    """Reading it, or calling it with a key, gives request data."""

    def read(call: Call) -> Value:
        key = string(call.get(0)) if call.arguments else None
        data = call.machine.source(call.node, call.name, marks=marks)
        return read_item(call.state, data, Const(key)) if key else data

    return read


def passes(*places: Place, marks: Iterable[str] = (), name: str = "") -> Effect:
    """The result holds these inputs, or all of them, with the marks added."""

    def result(call: Call) -> Value:
        inputs = [call.get(place) for place in places] if places else [call.receiver, *call.inputs]
        return Data([taint.marked(marks) for taint in call.state.taints(*inputs)], name=name or call.name)

    return result


def same(call: Call) -> Value:
    """The first argument, or without one the receiver."""
    return call.get(0, "self")


def sanitises(*marks: str) -> Effect:
    return passes(marks=marks)


def takes_part(*places: Place, marks: Iterable[str] = ()) -> Effect:
    """The result is a part of the input, so a test of it is no test of the whole."""

    def result(call: Call) -> Value:
        taints = parts(call.state, call.state.taints(call.get(*places)), call.method)
        return Data([taint.marked(marks) for taint in taints], name=call.name, if_false=guards.host_facts(taints))

    return result


def _subject(call: Call) -> list[Taint]:
    return call.state.taints(
        call.receiver if call.receiver.taints and not call.arguments else call.get(0, *call.keywords)
    )


def encodes(marks: Iterable[str]) -> Effect:
    """A sanitiser that `decodes` with the same marks undoes."""
    codec = frozenset(marks)
    return lambda call: call.result(taint._replace(codecs=(*taint.codecs[-4:], codec)) for taint in _subject(call))


def decodes(*undone: Iterable[str]) -> Effect:
    codecs = [frozenset(marks) for marks in undone]

    def decoded(taint: Taint) -> Taint:
        if taint.codecs and taint.codecs[-1] in codecs:
            return taint._replace(codecs=taint.codecs[:-1])
        # Decoding can bring back the characters that a test looked for.
        return taint._replace(marks=frozenset(mark for mark in taint.marks if not mark.startswith("no ")))

    return lambda call: call.result(map(decoded, _subject(call)))


BASE64: Marks = HARMLESS - {"deserialization"}
HTML: Marks = frozenset({"xss"})
URL_PATH: Marks = frozenset({"xss", "no :"})
URL_PART: Marks = frozenset({"xss", "path", "redirect", "ssrf"})


def proves(marks: Iterable[str], *places: Place) -> Effect:
    """A test. When it holds, the marks are true of the input."""
    return lambda call: Data(if_true=_facts(call, marks, places))


def validates(marks: Iterable[str], *places: Place) -> Effect:
    """It raises unless the marks are true of the input. The result is harmless."""

    def result(call: Call) -> Value:
        facts = _facts(call, marks, places)
        call.state.learn(facts)
        call.machine.confined.update(facts)
        return call.result()

    return result


def _facts(call: Call, marks: Iterable[str], places: tuple[Place, ...]) -> Facts:
    taints = call.state.taints(call.get(*places or (0, *call.keywords)))
    return both(guards.facts_of(taints, marks), guards.host_facts(taints))


def contained(call: Call) -> Value:
    """A test that a path lies in a folder, which means something only once it is resolved."""
    resolved = [taint for taint in call.receiver.taints if RESOLVED in taint.marks]
    return Data(if_true=guards.facts_of(resolved, ["path"]))


def confines(call: Call) -> Value:
    """An API that keeps a path inside its folder."""
    call.machine.confined.update(taint.origin for taint in call.state.taints(*call.inputs))
    return call.result()


def joins_path(call: Call) -> Value:
    pieces = [call.receiver] if call.receiver.taints or call.method in ("joinpath", "resolve") else []
    for value in call.arguments:
        box = call.state.box(value)
        pieces += box.contents if box else [value]
    text = call.state.as_text(call.state.concat([piece for item in pieces for piece in (Const("/"), item)][1:]))
    return Data(text.taints, text.text, call.name)


def resolves(call: Call) -> Value:
    return call.result(taint.marked([RESOLVED]) for taint in joins_path(call).taints)


def cleans(call: Call) -> Value:
    """Joins and resolves. An absolute piece does not replace the pieces before it."""
    taints = resolves(call).taints
    return call.result(taint.marked([ROOTED]) if set(taint.before) == {"/"} else taint for taint in taints)


def stops(call: Call) -> Value:
    call.state.live = False
    return NONE


def rebind(call: Call, target: Node, value: Value) -> None:
    if target.kind in ("name", "attribute", "index"):
        assign(call.machine, target, value)


def blurs(call: Call) -> Value:
    return doubted(call.state, [call.receiver, *call.inputs], call.name)


def inert(_: Call) -> Value:
    """Looks at its inputs without passing them on or validating them."""
    return UNKNOWN
