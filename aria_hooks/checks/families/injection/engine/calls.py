"""Calls: into the project's own code, to what the language's table knows, and to the rest."""

import re
from collections.abc import Hashable, Mapping, Sequence

from .access import child_name, element_of, exact_items, part_of, write_item
from .containers import call_container
from .control import catching, gathered, meet
from .guards import facts_of, host_facts
from .machine import MAX_STEPS, Call, Machine, Outcome
from .marks import DOUBT, HARMLESS
from .operators import doubted
from .summaries import likeness, summarise
from .tree import Definition, Node, Parameter, last_name
from .values import (
    NO_FACTS,
    NONE,
    UNKNOWN,
    Box,
    Class,
    Const,
    Data,
    Function,
    Link,
    Scope,
    Value,
    both,
    join,
    options,
    retaint,
)
from .variables import assign, bind, find_member, instance, present, read_attribute

_MAX_DEPTH = 10
_MAX_FILES = 3
_MAX_IDLE_DEPTH = 3  # for a call that is handed no request data
_MAX_IDLE_SIZE = 2000
_COSTLY = 300  # steps, over all calls of a function
_VALIDATES = re.compile(r"(?i)valid|verif|check|assert|ensure|require")
_SANITISES = re.compile(r"(?i)saniti[sz]|escape|clean|purif|secure|safe|quote|slug|urlencode")
_FINDS_FAULT = re.compile(
    r"(?i)invalid|unsafe|block|forbid|den(?:y|ied)|bad|malic|danger|private|internal|external|suspic"
)


def run_call(machine: Machine, node: Node) -> Value:
    callee = node.kids[0]
    is_method = callee.kind == "attribute"
    target = machine.run(callee.kids[0] if is_method else callee)
    call = Call(machine, node, "", NONE, *_arguments(machine, node.kids[1:]))
    if not machine.state.live:
        return NONE
    outcomes: list[Outcome] = []
    choices = present(target)
    if is_method and len(choices) > 3 and all(type(choice) in (Const, Data) for choice in choices):
        choices = [join(choices, widen=True)]
    start = machine.state
    for choice in choices:
        machine.state = start.copy() if len(choices) > 1 else start
        value = call_method(call, choice, callee.name) if is_method else apply(call, choice)
        outcomes.append((value, machine.state))
    return meet(machine, outcomes) if len(outcomes) > 1 else outcomes[0][0]


def _arguments(machine: Machine, nodes: Sequence[Node]) -> tuple[list[Value], dict[str, Value]]:
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    for node in nodes:
        value = machine.run(node.kids[0] if node.kind in ("keyword", "spread") else node)
        if node.kind == "spread":
            items = exact_items(machine.state, value)
            arguments += [element_of(machine.state, value)] if items is None else items
        elif node.kind != "keyword":
            arguments.append(value)
        elif node.name != "**":
            keywords[node.name] = value
        else:
            box = machine.state.box(value)
            keywords |= {str(key): item for key, item in box.items.items()} if box else {}
            if rest := (box.rest if box else element_of(machine.state, value)):
                keywords["**"] = rest
    return arguments, keywords


def call_method(call: Call, receiver: Value, method: str) -> Value:
    machine = call.machine
    call = Call(machine, call.node, child_name(receiver, method), receiver, call.arguments, call.keywords)
    box = machine.state.box(receiver)
    if box and box.kind == "super":
        return _call_inherited(call, box.items["self"], box.items["base"], method)
    if box and box.cls is None and not isinstance(box.items.get(method), Function | Link):
        return call_container(call, box) or _call_library(call)
    if box or isinstance(receiver, Link | Class):
        return apply(call, read_attribute(machine, call.node, receiver, method))
    if stored := machine.state.get(call.name):
        return apply(call, stored)
    return _call_library(call)


def _call_inherited(call: Call, this: Value, base: Value, method: str) -> Value:
    machine = call.machine
    cls = machine.program.follow(machine, call.node, base) if isinstance(base, Link) else base
    if isinstance(cls, Class) and (member := find_member(machine, call.node, cls, method)):
        return apply(call, bind(machine, call.node, member, this, cls))
    return _call_unknown(call)


def apply(call: Call, callee: Value) -> Value:
    machine = call.machine
    is_near = isinstance(callee, Link) and not _is_too_far(call, callee.module)
    if isinstance(callee, Link) and is_near and (machine.program.is_worth_reading(callee) or _carries_input(call)):
        callee = machine.program.follow(machine, call.node, callee)
    choices = options(callee)
    if len(choices) > 1:
        count = len(call.arguments) + 1
        fitting = [one for one in choices if isinstance(one, Function) and len(one.definition.parameters) == count]
        return join([apply(call, choice) for choice in fitting or choices])
    callee = choices[0]
    if isinstance(callee, Function):
        return _call_function(call, callee)
    if isinstance(callee, Class):
        return _construct(call, callee)
    box = machine.state.box(callee)
    if box and box.kind == "partial":
        function, *early = (item for key, item in box.items.items() if isinstance(key, int))
        preset = {key: item for key, item in box.items.items() if isinstance(key, str)}
        return apply(call._replace(arguments=[*early, *call.arguments], keywords={**preset, **call.keywords}), function)
    if box and box.cls and find_member(machine, call.node, box.cls, "__call__"):
        return call_method(call, callee, "__call__")
    receiver = Data(callee.taints) if callee.taints else call.receiver
    return _call_library(Call(machine, call.node, callee.name or "?", receiver, call.arguments, call.keywords))


def _carries_input(call: Call) -> bool:
    held = (item for value in [call.receiver, *call.inputs] for item, _ in call.state.reachable(value))
    return any(item.taints or item.name.endswith("request") or isinstance(item, Function) for item in held)


def _holds_proof(call: Call) -> bool:
    return any(
        DOUBT not in taint.marks
        for value in call.inputs
        for item, _ in call.state.reachable(value)
        for taint in item.taints
    )


def _is_too_far(call: Call, path: str) -> bool:
    """Proven data is followed one file further than the rest."""
    files = {path, call.machine.scope.path, call.machine.entry_path, *(node.path for node in call.machine.calls)} - {""}
    return len(files) > _MAX_FILES or (len(files) == _MAX_FILES and not _holds_proof(call))


def _is_closure(function: Function) -> bool:
    return function.scope.parent is not None and not function.scope.is_class


def _can_matter(call: Call, function: Function) -> bool:
    """Without request data in hand or in its text, a function is run only if that is cheap: it may give a constant."""
    machine, text, depth = call.machine, function.definition.text, len(call.machine.running)
    is_short = len(text) * max(1, depth) <= _MAX_IDLE_SIZE
    if _is_closure(function) or (is_short and depth < _MAX_IDLE_DEPTH) or machine.program.reads_request(text):
        return True
    with_receiver = call._replace(arguments=[function.bound or NONE, *call.arguments])
    return _holds_proof(with_receiver) or (is_short and depth == _MAX_IDLE_DEPTH and _carries_input(with_receiver))


def _call_function(call: Call, function: Function) -> Value:
    machine, definition = call.machine, function.definition
    depth = len(machine.running)
    if machine.running.count(definition) > 1:
        return Data(call.state.taints(*call.inputs)) if definition is machine.running[-1] else _call_unknown(call)
    if not _can_matter(call, function):
        return _call_unknown(call._replace(name=definition.name, receiver=NONE))
    is_far = not function.bound and _is_too_far(call, function.scope.path)
    is_past_limit = depth >= _MAX_DEPTH or machine.steps > MAX_STEPS // 3
    machine.was_cut_short |= is_past_limit
    if is_far or is_past_limit:
        return _call_unknown(call._replace(name=definition.name))
    return _run_or_replay(call, function)


def _run_or_replay(call: Call, function: Function) -> Value:
    machine, definition, start, before = call.machine, function.definition, call.machine.steps, call.state.copy()

    def key() -> Hashable:
        traits = likeness(before, [function.bound or NONE, *call.inputs])
        return definition, len(machine.running), tuple(call.keywords), traits  # depth limits what is followed

    alike = key() if machine.spent[definition] > _COSTLY else None
    if earlier := machine.summaries.get(alike):
        return earlier.replay(machine.state, call.node)
    machine.calls.append(call.node)
    arguments = [machine.passing(argument, call.node) for argument in call.arguments]
    result = invoke(machine, function, arguments, call.keywords)
    machine.calls.pop()
    machine.spent[definition] += machine.steps - start
    if machine.spent[definition] > _COSTLY and not _is_closure(function):  # whose variables are no arguments
        alike = alike or key()
        machine.summaries[alike] = summarise(call.node, result, before, machine.state)
    return result


def invoke(machine: Machine, function: Function, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    definition = function.definition
    outer = machine.scope, machine.yielded
    scope = machine.scope = Scope(function.scope.path, function.scope)
    machine.yielded = []
    older = set(machine.state.boxes)
    machine.running.append(definition)
    machine.called.add(definition)
    machine.spend((len(machine.state) + len(machine.waiting)) // 16)
    given = [function.bound, *arguments] if function.bound else arguments
    _bind_parameters(machine, definition, given, dict(keywords))
    with catching(machine, "return") as returns:
        machine.run(definition.body)
    defined_here = any(waiting.scope is scope for waiting, _ in machine.waiting)
    result = meet(machine, [(NONE, machine.state), *returns])
    if definition.yields:
        result = gathered(machine, machine.yielded)
    if not defined_here and not any(isinstance(item, Function) for item, _ in machine.state.reachable(result)):
        machine.state.forget(scope, older, result)
    machine.running.pop()
    machine.scope, machine.yielded = outer
    return result


def _bind_parameters(
    machine: Machine, definition: Definition, arguments: Sequence[Value], keywords: dict[str, Value]
) -> None:
    remaining = list(arguments)
    for parameter in definition.parameters:
        value: Value | None
        if parameter.gathers == "list":
            value, remaining = machine.state.new_list(remaining), []
        elif parameter.gathers:
            rest = keywords.pop("**", None)
            value = machine.state.new(Box("dict", keywords, rest))
        else:
            value = remaining.pop(0) if remaining else keywords.pop(parameter.target.name, keywords.get("**"))
        value = value or (machine.run(parameter.default) if parameter.default else UNKNOWN)
        assign(machine, parameter.target, _declared(machine, parameter, value), declares=True)


def _declared(machine: Machine, parameter: Parameter, value: Value) -> Value:
    """An argument of which nothing is known is called after its type, or else its parameter."""
    if type(value) is not Data or value.name or value.taints or value.text != UNKNOWN.text:
        return value
    if parameter.type and (typed := machine.run(Node("cast", Node("opaque"), parameter.type))) is not UNKNOWN:
        return typed
    return Data(name=f"?.{parameter.target.name}")


def _construct(call: Call, cls: Class) -> Value:
    machine = call.machine
    if constructor := find_member(machine, call.node, cls, machine.language.constructor):
        created = instance(machine, cls)
        apply(call, join(bind(machine, call.node, one, created, cls) for one in options(constructor)))
        return created
    fields = [field.target.name for field in cls.definition.parameters]
    is_record = fields and (cls.definition.decorators or not cls.bases or "Tuple" in last_name(cls.definition.bases[0]))
    if not is_record:
        return instance(machine, cls, doubted(call.state, call.inputs))
    created = instance(machine, cls)
    for field, value in [*zip(fields, call.arguments, strict=False), *call.keywords.items()]:
        write_item(call.state, created, Const(field), value)
    return created


def _call_library(call: Call) -> Value:
    machine = call.machine
    result = machine.consult(machine.language.calls, call)
    if result is None:
        result = _call_by_method_name(call) or _call_unknown(call)
    elif callee := call.node.kids[0].kids[:1] if call.node.kids else ():
        # Name the key in the evidence, where the map was read in this same expression.
        result = retaint(result, lambda taint: taint._replace(trail=(call.node,)) if taint.trail == callee else taint)
    _run_callbacks(call)
    return result


def _call_by_method_name(call: Call) -> Value | None:
    """An object that the project made in a way that cannot be followed is one of the classes that have the method."""
    machine = call.machine
    if not call.name.startswith("<made>") or not call.state.taints(*call.inputs):
        return None
    owners = [cls for cls in machine.program.classes if call.state.get((cls.scope, call.method))]
    results = [call_method(call, instance(machine, cls), call.method) for cls in owners[:4]]
    return join(results) if results else None


def _run_callbacks(call: Call) -> None:
    """A function that is handed to a library sees the variables as they are now. Handlers are entered later."""
    machine = call.machine
    for callback in call.inputs:
        if not isinstance(callback, Function) or callback.definition in machine.called or not machine.running:
            continue
        if any(value.taints for value in machine.state.cells.values()) and not callback.definition.name:
            before = machine.fork()
            _call_function(call._replace(arguments=(), keywords={}), callback)
            machine.state.absorb(before)


def _call_unknown(call: Call) -> Value:
    """The result may or may not hold its inputs, and a test of it may or may not validate them."""
    state, method = call.state, call.method
    given = state.taints(*call.inputs)
    own = [] if state.box(call.receiver) else part_of(state, call.receiver, method).taints
    if own and _SANITISES.search(method):
        own = [taint.marked(HARMLESS) for taint in own]
    if not given:
        return Data(own, name=call.name, if_true=call.receiver.if_true, if_false=host_facts(own))
    doubt = both(facts_of(given, [DOUBT]), host_facts(given))
    if _VALIDATES.search(method):
        state.learn(doubt)
    marks = HARMLESS if _SANITISES.search(method) else [DOUBT]
    finds_fault = _FINDS_FAULT.search(method)
    taints = [*own, *(taint.marked(marks) for taint in given if DOUBT not in taint.marks)]
    return Data(
        taints, name=call.name, if_true=NO_FACTS if finds_fault else doubt, if_false=doubt if finds_fault else NO_FACTS
    )
