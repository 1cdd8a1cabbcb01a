"""Branches, loops and exits."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from .access import element_of, exact_items
from .guards import for_all_elements
from .machine import Handler, Machine, Outcome
from .settling import has_settled
from .state import State
from .tree import Node
from .values import FALSE, NONE, Side, Value, conclude, informed, truth
from .variables import assign

_MAX_UNROLLED = 32
_MAX_LOOP_NESTING = 3  # deeper loops run once, or the time would be exponential


def meet(machine: Machine, outcomes: Sequence[Outcome], truths: Sequence[bool | None] = ()) -> Value:
    """Goes on from the point where these paths come together."""
    sides: list[Side] = []
    for position, (value, state) in enumerate(outcomes):
        if state.live:
            sides.append((value, state.facts, truths[position] if truths else truth(value)))
            if len(sides) == 1:
                machine.state = state
            else:
                machine.spend(len(state) // 8)
                machine.state.absorb(state)
    machine.state.live = bool(sides)
    return conclude(sides) if sides else NONE


@contextmanager
def catching(machine: Machine, exit_: str) -> Iterator[list[Outcome]]:
    outer = machine.exits.get(exit_, [])
    caught = machine.exits[exit_] = []
    try:
        yield caught
    finally:
        machine.exits[exit_] = outer


def _block(machine: Machine, node: Node) -> Value:
    shadowed = {}
    for name in node.value or ():
        if hidden := machine.state.cells.get((machine.scope, name)):
            shadowed[machine.scope, name] = hidden
    value: Value = NONE
    for statement in node.kids:
        value = machine.run(statement)
    for key, hidden in shadowed.items():
        machine.state.cells[key] = informed(hidden, machine.state.facts)
    return value


def _choose(machine: Machine, node: Node) -> Value:
    outcomes: list[Outcome] = []
    for test, body in zip(node.kids[:-1:2], node.kids[1::2], strict=True):
        machine.state, otherwise = machine.split(machine.run(test))
        outcomes.append((machine.run(body), machine.state))
        machine.state = otherwise
    outcomes.append((machine.run(node.kids[-1]), machine.state))
    return meet(machine, [(NONE, state) for _, state in outcomes] if node.name == "statement" else outcomes)


def _short_circuit(machine: Machine, node: Node) -> Value:
    stops_on = node.kind == "or"
    outcomes: list[Outcome] = []
    for operand in node.kids[:-1]:
        value = machine.run(operand)
        holds, fails = machine.split(value)
        stopped, machine.state = (holds, fails) if stops_on else (fails, holds)
        outcomes.append((informed(value, stopped.facts) if stops_on or truth(value) is False else FALSE, stopped))
    last = machine.run(node.kids[-1])
    return meet(machine, [*outcomes, (last, machine.state)], [*[stops_on] * len(outcomes), truth(last)])


def _exit(machine: Machine, node: Node) -> Value:
    value = machine.run(node.kids[0])
    if node.name == "return":
        value = machine.passing(value, node)
    machine.exits.setdefault(node.name, []).append((value, machine.fork()))
    machine.state.live = False
    return NONE


def _breakable(machine: Machine, node: Node) -> Value:
    with catching(machine, node.name) as caught:
        value = machine.run(node.kids[0])
    return meet(machine, [(value, machine.state), *caught]) if caught else value


def _repeat(machine: Machine, turn: Callable[[], object]) -> None:
    """Runs a body often enough for data to get from its end to its start, and through a second variable."""
    machine.loops += 1
    start = machine.state.copy()
    for turns in range(1, max(1, _MAX_LOOP_NESTING + 1 - machine.loops) + 1):
        before = machine.fork()
        turn()
        is_settled = has_settled(start, before, machine.state, machine.unbound, turns)
        before.absorb(machine.state, widen=True)
        machine.state = before
        if is_settled:
            break
    machine.loops -= 1


def _loop(machine: Machine, node: Node) -> Value:
    test, body = node.kids
    left: list[Outcome] = []

    def turn() -> bool:
        value = machine.run(test)
        machine.state, done = machine.split(value)
        left.append((NONE, done))
        machine.run(body)
        return truth(value) is True

    machine.loops += 1
    for _ in range(_MAX_UNROLLED if machine.loops == 1 and test.kind != "const" else 0):
        if not (machine.state.live and turn()):
            break
    machine.loops -= 1
    if machine.state.live:
        _repeat(machine, turn)
        left.append((NONE, machine.split(machine.run(test))[1]))
    return meet(machine, left)


def _each(machine: Machine, node: Node) -> Value:
    target, iterable, body, otherwise = node.kids
    source = machine.run(iterable)
    items = exact_items(machine.state, source)
    ends: list[State] = []

    def turn(item: Value) -> None:
        assign(machine, target, item, declares=True)
        machine.run(body)
        ends.append(machine.fork())

    if items is not None and len(items) <= _MAX_UNROLLED and machine.loops < 2:
        machine.loops += 1
        for item in items:
            turn(item)
        machine.loops -= 1
    else:
        machine.yielded.append(UNCOUNTED)
        _repeat(machine, lambda: turn(element_of(machine.state, source)))
        if ends[-1].live and _only_tests(body):
            machine.state.learn(for_all_elements(ends[-1].facts))
    machine.run(otherwise)
    return NONE


def _only_tests(body: Node) -> bool:
    """A body that skips or collects elements has not shown that all of them pass."""
    skips = body.kind == "yield" or (body.kind == "exit" and body.name == "continue")
    return not skips and all(map(_only_tests, body.kids))


def _try(machine: Machine, node: Node) -> Value:
    body, otherwise, final, *handlers = node.kids
    failed = machine.fork()
    statements = body.kids if body.kind == "block" else (body,)
    with catching(machine, "raise") as raised:
        for position, statement in enumerate(statements):
            if position:
                failed.absorb(machine.state)
            machine.run(statement)
    for _, state in raised:
        failed.absorb(state)
    machine.run(otherwise)
    outcomes: list[Outcome] = [(NONE, machine.state)]
    errors = [error for error, _ in raised if error.taints]
    for handler in handlers:
        machine.state = failed.copy()
        if errors or (machine.scope, "<raised>") in machine.state.cells:
            machine.state.cells[machine.scope, "<raised>"] = machine.state.new_list(errors)
        machine.run(handler)
        outcomes.append((NONE, machine.state))
    meet(machine, outcomes)
    goes_on = machine.state.live
    machine.state = machine.state if goes_on else failed
    machine.run(final)
    machine.state.live = machine.state.live and goes_on
    return NONE


UNCOUNTED = Value()  # among yielded values: what follows came any number of times


def gathered(machine: Machine, values: Sequence[Value]) -> Value:
    if UNCOUNTED not in values:
        return machine.state.new_list(values)
    start = values.index(UNCOUNTED)
    rest = [value for value in values[start:] if value is not UNCOUNTED]
    return machine.state.new_list(values[:start], conclude([(value, {}, truth(value)) for value in rest]))


def _yield(machine: Machine, node: Node) -> Value:
    value = machine.run(node.kids[0])
    if machine.state.live:
        machine.yielded.append(value)
    return NONE


def _collect(machine: Machine, node: Node) -> Value:
    outer, machine.yielded = machine.yielded, []
    machine.run(node.kids[0])
    values, machine.yielded = machine.yielded, outer
    return gathered(machine, values)


HANDLERS: dict[str, Handler] = {
    "block": _block,
    "choose": _choose,
    "and": _short_circuit,
    "or": _short_circuit,
    "exit": _exit,
    "breakable": _breakable,
    "loop": _loop,
    "each": _each,
    "try": _try,
    "yield": _yield,
    "collect": _collect,
}
