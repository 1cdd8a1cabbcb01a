"""One language's files in one snapshot: loads modules, enters functions and gathers the flows."""

import gc
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from aria_hooks.checks.paths import is_generated, language_family, language_of
from aria_hooks.checks.syntax import parse
from aria_hooks.repo.snapshot import Snapshot

from . import calls, control, expressions
from .language import Language
from .machine import Call, Flow, Handler, Machine, TooComplex
from .sinks import send_html
from .state import State
from .tree import Definition, Node
from .values import NONE, UNKNOWN, Class, Const, Data, Function, Link, Scope, Value
from .variables import instance, read_attribute

_MAX_TOKENS = 150_000
_MAX_WORDS = 400_000
_MAX_FILE_STEPS = 500_000
_TOO_COMPLEX = "too large or too complex to follow request data through"
_SMALL_MODULE = 10_000
_LARGE_MODULE = 200_000  # its constants are not looked up
_MAX_LOADING = 3  # modules whose top levels wait for one another
_MAX_LINKS = 6
_MAX_LOADED = 400_000  # characters; their trees take about sixty times that

type Target = tuple[str, tuple[str, ...]]  # a file, and the members to take from it


class Run(NamedTuple):
    """What came of entering one function."""

    flows: list[Flow]
    steps: int
    inner: list[tuple[Function, Node, State]]  # defined in it, and yet to be entered
    covered: list[Definition]  # the private functions that it ran


class Program:
    def __init__(self, snapshot: Snapshot, language: Language, reads_request: Callable[[str], bool]) -> None:
        self.snapshot = snapshot
        self.language = language
        self.reads_request = reads_request
        self.handlers: dict[str, Handler] = {**control.HANDLERS, **expressions.HANDLERS, "call": calls.run_call}
        self.apply = calls.apply
        self.gaps: dict[str, str] = {}  # why a file was not followed to its end
        self._unload()
        self._files: dict[tuple[str, str, str], list[str]] = {}
        self._targets_of: dict[Hashable, list[Target]] = {}
        self._mentions: dict[tuple[str, str], bool] = {}
        self._loading = 0
        self._following = 0

    def _unload(self) -> None:
        self.shared = State()
        self.classes: list[Class] = []
        self._modules: dict[str, Machine] = {}
        self._runs: dict[Definition, Run] = {}

    def text(self, path: str) -> str:
        return self.snapshot.text(path) or ""

    def mentions(self, path: str, word: str) -> bool:
        if (path, word) not in self._mentions:
            self._mentions[path, word] = word in self.text(path)
        return self._mentions[path, word]

    def files(self, importer: str, module: str, member: str) -> list[str]:
        key = importer, module, member
        if key not in self._files:
            self._files[key] = [
                path for path in self.language.locate(self.snapshot, *key) if self.snapshot.exists(path)
            ]
        return self._files[key]

    def _targets(self, link: Link) -> list[Target]:
        """The files that a link may lead to. Submodules come first."""
        key = link.importer, link.module, link.members
        if key not in self._targets_of:
            self._targets_of[key] = list(self._find_targets(link))
        return self._targets_of[key]

    def _find_targets(self, link: Link) -> Iterator[Target]:
        for count in reversed(range(len(link.members) + 1 if self.language.assignment_declares else 1)):
            separator = "" if link.module.endswith(".") or not count else "."
            module = link.module + separator + ".".join(link.members[:count])
            members = link.members[count:]
            for path in self.files(link.importer, module, members[0] if members else ""):
                # An import may name a JSON file or a stylesheet, or share its name with a script.
                if (
                    language_family(path) == language_family(link.importer)
                    and not is_generated(path)
                    and self.text(path)
                ):
                    yield path, members

    def defines(self, module: Link, name: str) -> bool:
        return any(self.mentions(path, name) for path, _ in self._targets(module))

    def is_worth_reading(self, link: Link) -> bool:
        """For a call that is handed no request data."""
        text = next((self.text(path) for path, _ in self._targets(link)), "")
        return len(text) < _SMALL_MODULE or self.reads_request(text)

    def follow(self, machine: Machine, node: Node, link: Link) -> Value:
        self._following += 1
        try:
            found = self._follow(machine, node, link) if self._following <= _MAX_LINKS else None
            return found or Data(name=link.name)
        finally:
            self._following -= 1

    def _follow(self, machine: Machine, node: Node, link: Link) -> Value | None:
        for path, members in self._targets(link):
            is_table = "".join(members[-1:]).isupper() and len(self.text(path)) > _LARGE_MODULE
            if is_table or (path not in self._modules and self._loading >= _MAX_LOADING):
                return None
            value, members = self._exported(self._load(path).scope, members)
            if value is None:
                continue
            for member in members:
                if member == "<new>":
                    value = instance(machine, value) if isinstance(value, Class) else value
                else:
                    value = read_attribute(machine, node, value, member)
            return self.follow(machine, node, value) if isinstance(value, Link) else value
        return None

    def _exported(self, scope: Scope, members: tuple[str, ...]) -> tuple[Value | None, tuple[str, ...]]:
        if members and (value := self.shared.get((scope, members[0]))):
            return value, members[1:]
        if default := self.shared.get((scope, "default")):
            return default, members
        onward = (link for link in scope.wildcards if isinstance(link, Link) and members)
        return next((link for link in onward if self.defines(link, members[0])), None), members

    def _load(self, path: str) -> Machine:
        if path not in self._modules:
            machine = self._modules[path] = Machine(self, Scope(path), State(self.shared))
            top, self._loading = machine.scope, self._loading + 1
            self._guarded(path, lambda: self._run_top_level(machine, path))
            machine.scope, self._loading = top, self._loading - 1
            self._publish(machine.state)
        return self._modules[path]

    def _run_top_level(self, machine: Machine, path: str) -> None:
        text = self.text(path)
        if len(text) > _MAX_TOKENS and _is_too_large(text):
            raise TooComplex
        for statement in self.language.lowering(path).lower(parse(text, language_of(path) or "")).kids:
            machine.run(statement)
            machine.state.live = True

    def _publish(self, state: State) -> None:
        """What a module leaves empty, some function fills in."""
        for key, value in state.cells.items():
            self.shared.cells[key] = UNKNOWN if isinstance(value, Const) and value.value is None else value
        for ref, box in state.boxes.items():
            self.shared.boxes[ref] = box if box.contents or box.cls else box._replace(rest=UNKNOWN)

    def _guarded(self, path: str, work: Callable[[], object]) -> None:
        try:
            work()
        except TooComplex:
            self.gaps[path] = _TOO_COMPLEX
        except RecursionError:
            self.gaps[path] = "nested too deeply to follow request data through"
        except (LookupError, TypeError, ValueError) as error:
            # The parser makes a tree of any text, and a broken one can lack parts that every valid one has.
            self.gaps[path] = f"its syntax could not be followed ({error!r})"

    def flows(self, path: str, wanted: Callable[[Definition], bool], *, is_quick: bool = False) -> list[Flow]:
        """Of the file's top level, and of each wanted function with everything that it calls.

        A quick look does not enter a private function again once a caller has run it.
        """
        if is_quick and sum(len(self.text(loaded)) for loaded in self._modules) > _MAX_LOADED:
            self._unload()
            parse.cache_clear()
            gc.collect()  # modules and scopes refer to each other
        module = self._load(path)
        found = _settled(module)
        public_first = sorted(module.waiting, key=lambda pair: is_quick and _is_private(pair[0].definition))
        waiting = [(function, node, State(self.shared)) for function, node in reversed(public_first)]
        entered: set[Definition] = set()
        steps = 0
        while waiting:
            function, node, state = waiting.pop()
            if function.definition in entered or function.scope.path != path or not wanted(function.definition):
                continue
            entered.add(function.definition)
            if function.definition not in self._runs:
                self._runs[function.definition] = self._run_entry(function, node, state)
            run = self._runs[function.definition]
            found += run.flows
            entered.update(run.covered if is_quick else ())
            steps += run.steps
            if steps > _MAX_FILE_STEPS:
                self.gaps[path] = _TOO_COMPLEX
                break
            waiting += reversed(run.inner)
        return found

    def _run_entry(self, function: Function, node: Node, state: State) -> Run:
        machine = Machine(self, function.scope, state.copy(), function.definition.name)
        self._guarded(function.scope.path, lambda: _enter(machine, function, node))
        machine.state.live = True
        inner = [
            (defined, at, machine.state)
            for defined, at in machine.waiting
            if defined.definition not in machine.called or not defined.definition.name
        ]
        covered = [] if machine.was_cut_short else list(filter(_is_private, machine.called))
        return Run(_settled(machine), machine.steps + len(state) // 16, inner, covered)


def _is_too_large(text: str) -> bool:
    return sum(map(text.count, "(,;=[{+.")) > _MAX_TOKENS or len(text.split(None, _MAX_WORDS)) > _MAX_WORDS


def _is_private(definition: Definition) -> bool:
    return definition.name.startswith("_") and not definition.name.endswith("__") and not definition.decorators


def _enter(machine: Machine, function: Function, node: Node) -> None:
    definition = function.definition
    cls = machine.state.get((function.scope, "<class>"))
    if isinstance(cls, Class) and definition.binds:
        function = Function(definition, function.scope, cls if definition.binds == "class" else instance(machine, cls))
    entry = machine.language.entry(machine, definition, node)
    machine.has_fixed_path = entry.has_fixed_path
    parameters = definition.parameters[bool(function.bound) :]
    given = [(parameter, value) for parameter, value in zip(parameters, entry.arguments, strict=False)]
    arguments = [value for parameter, value in given if not parameter.gathers]
    keywords = {"**": UNKNOWN}
    if isinstance(cls, Class) and function.bound:
        for hook in (machine.state.get((cls.scope, name)) for name in entry.runs_after):
            if isinstance(hook, Function):
                calls.invoke(machine, Function(hook.definition, hook.scope, function.bound), arguments[:1], keywords)
                machine.state.live = True
    start = machine.fork()
    wrapped = _decorated(machine, function, node)
    result: Value = NONE
    if wrapped is not function:
        by_name = {parameter.target.name: value for parameter, value in given if value.taints}
        result = calls.invoke(machine, wrapped, [value for value in arguments if value.name == "request"], by_name)
    if definition not in machine.called:
        machine.state = start
        result = calls.invoke(machine, function, arguments, keywords)
    if entry.returns_html:
        send_html(Call(machine, node, "return"), result)


def _decorated(machine: Machine, function: Function, node: Node) -> Function:
    """With the project's own decorators applied, since they may validate or supply arguments."""
    wrapped = function
    if function.bound or not machine.language.assignment_declares:
        return function
    for decorator in reversed(function.definition.decorators):
        is_call = decorator.kind == "call"
        value = machine.run(decorator.kids[0] if is_call else decorator)
        if isinstance(value, Function) or (isinstance(value, Link) and len(value.members) == 1):
            result = calls.apply(Call(machine, node, "", NONE, [wrapped]), machine.run(decorator) if is_call else value)
            wrapped = result if isinstance(result, Function) else wrapped
    return wrapped


def _settled(machine: Machine) -> list[Flow]:
    """Drops the flows that something later in the function disarmed."""
    opened = {flow.taint.origin for flow in machine.flows if flow.kind == "path" and not flow.role}
    return [
        flow
        for flow in machine.flows
        if not (flow.role == "body" and machine.sends_html is False)
        and not (flow.role == "probe" and flow.taint.origin in machine.confined | opened)
    ]
