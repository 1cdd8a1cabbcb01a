"""The interpreter's working memory, which the modules beside it act on."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .language import Effect, Language, Names
from .marks import DOUBT, HARMLESS
from .safety import is_harmless
from .state import State
from .summaries import Summary
from .tree import Definition, Node
from .values import NONE, Data, Function, Origin, Scope, Taint, Value, retaint, truth, when_false

if TYPE_CHECKING:
    from .program import Program

MAX_STEPS = 100_000  # for one function with all that it calls
_MAX_TRAIL = 8


class TooComplex(Exception):
    pass


class Flow(NamedTuple):
    kind: str
    api: str
    sink: Node
    taint: Taint
    entry_path: str
    function: str
    calls: tuple[Node, ...]  # that led from the function to the sink
    role: str = ""  # "body" of a response, which a content type disarms, or "probe" of a path

    @property
    def is_proven(self) -> bool:
        return DOUBT not in self.taint.marks


type Outcome = tuple[Value, State]


class Machine:
    def __init__(self, program: Program, scope: Scope, state: State, function: str = "") -> None:
        self.program = program
        self.language: Language = program.language
        self._handlers = program.handlers
        self.scope = scope
        self.state: State = state  # running code replaces it, so read it only afterwards
        self.entry_path = scope.path
        self.function = function
        self.steps = 0
        self.exits: dict[str, list[Outcome]] = {}
        self.yielded: list[Value] = []
        self.running: list[Definition] = []
        self.calls: list[Node] = []
        self.loops = 0
        self.unbound: set[str] = set()  # names that were read while they had no value
        self.waiting: list[tuple[Function, Node]] = []  # functions defined here, to be entered on their own
        self.called: set[Definition] = set()
        self.spent: Counter[Definition] = Counter()  # steps
        self.summaries: dict[Hashable, Summary | None] = {}
        self.flows: list[Flow] = []
        self.confined: set[Origin] = set()  # tested as a path, anywhere in the function
        self.sends_html: bool | None = None
        self.has_fixed_path = False
        self.was_cut_short = False  # a call was too deep or too late to be followed

    def run(self, node: Node) -> Value:
        self.steps += 1  # `spend` tests the sum, at each branch and call
        return self._handlers[node.kind](self, node) if self.state.live else NONE

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooComplex

    def fork(self) -> State:
        self.spend(len(self.state) // 16)
        return self.state.copy()

    def split(self, test: Value) -> tuple[State, State]:
        """The states in which the test holds and fails."""
        holds, fails = self.fork(), self.state
        known = truth(test)
        for state, facts, wanted in ((holds, test.if_true, True), (fails, when_false(test), False)):
            state.live = state.live and known in (None, wanted)
            if facts:
                self.spend(len(state) // 2)
                state.learn(facts)
                self.confined.update(origin for origin, marks in facts.items() if "path" in marks and marks != HARMLESS)
        return holds, fails

    def mentions(self, words: Iterable[str]) -> bool:
        return any(self.program.mentions(self.scope.path, word) for word in words)

    def source(self, node: Node, *origin: str, marks: Iterable[str] = ()) -> Value:
        return Data([Taint(origin, (node,), frozenset(marks)).knowing(self.state.facts)], name=".".join(origin))

    def passing(self, value: Value, step: Node) -> Value:
        """Adds a step to the evidence."""
        if step.at is None or not value.taints:
            return value

        def extended(taint: Taint) -> Taint:
            return taint if step in taint.trail else taint._replace(trail=(*taint.trail[:_MAX_TRAIL], step))

        return retaint(value, extended)

    def report(self, kind: str, api: str, sink: Node, taints: Iterable[Taint], role: str = "") -> None:
        self.flows += [
            Flow(kind, api, sink, taint, self.entry_path, self.function, tuple(self.calls), role)
            for taint in taints
            if self.state.live and not is_harmless(kind, taint)
        ]

    def consult(self, table: Names[Effect], call: Call) -> Value | None:
        for effect in table.matching(call.name):
            if value := effect(call):
                return value
        return None


class Call(NamedTuple):
    machine: Machine
    node: Node
    name: str
    receiver: Value = NONE
    arguments: Sequence[Value] = ()
    keywords: Mapping[str, Value] = {}

    @property
    def state(self) -> State:
        return self.machine.state

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def inputs(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values()]

    def get(self, *places: int | str) -> Value:
        """The first that was given of these positions and keywords. `self` is the receiver."""
        for place in places:
            if place == "self":
                return self.receiver
            if isinstance(place, str) and place in self.keywords:
                return self.keywords[place]
            if isinstance(place, int) and -len(self.arguments) <= place < len(self.arguments):
                return self.arguments[place]
        return NONE

    def option(self, key: str) -> Value:
        """A keyword, or that key of an options object."""
        boxes = filter(None, map(self.state.box, self.arguments))
        return self.keywords.get(key) or next((box.items[key] for box in boxes if key in box.items), NONE)

    def result(self, taints: Iterable[Taint] = ()) -> Data:
        return Data(taints, name=self.name)


type Handler = Callable[[Machine, Node], Value]
