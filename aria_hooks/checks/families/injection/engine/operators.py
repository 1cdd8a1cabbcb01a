"""Operators and string formatting, folded where the operands are constant."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from . import guards
from .access import element_of, exact_items, extended, read_item
from .machine import Machine
from .marks import DOUBT
from .state import State
from .values import (
    HOLE,
    MAX_TEXT,
    UNKNOWN,
    Const,
    Data,
    Either,
    Value,
    constants,
    join,
    negation,
    string,
    with_facts,
)

_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, container: item in container,
}
_MAX_NUMBER = 2**64
_MAX_EXPONENT = 64
_PERCENT_FIELD = r"%(?:\((\w*)\))?[-+#0-9.* ]{0,12}([a-zA-Z%])"
_BRACE_FIELD = r"\{\{|\}\}|\{(\w*)([^{}]{0,80})\}"


def operate(machine: Machine, symbol: str, left: Value, right: Value) -> Value:
    state = machine.state
    if symbol in ("+", "%") and (is_markup(left) or (symbol == "+" and is_markup(right))):
        return Data([taint.marked(["xss"]) for taint in state.taints(left, right)], name="markupsafe.Markup")
    if symbol == "%" and (string(left) is not None or (isinstance(left, Data) and left.text != HOLE)):
        return _percent(state, left, right)
    if folded := _fold(symbol, left, right, machine.language.divides_integers):
        return folded
    if symbol == "==":
        return _equals(left, right)
    if symbol == "in":
        return contains(state, right, left)
    if symbol in ("<=", "&", "-") and state.box(left) and state.taints(left) and not state.taints(right):
        test = set_test(state, left, right, is_subset=symbol != "&")
        return negation(test) if symbol == "-" else test
    if symbol in ("<", "<=", ">", ">="):
        return _ordering(symbol, left, right)
    if symbol == "+" and isinstance(left, Either) and all(map(state.box, left.options)):
        return join([operate(machine, symbol, option, right) for option in left.options])
    box = state.box(left)
    if box and symbol in ("+", "|") and box.kind != "object":
        return state.new(extended(state, box, right))
    if symbol == "+":
        return _add(state, left, right)
    if not machine.language.assignment_declares:
        return UNKNOWN
    return _overloaded(state, symbol, left, right)


def is_markup(value: Value) -> bool:
    """MarkupSafe's strings escape whatever is added to them or formatted into them."""
    return value.name.endswith((".Markup", "markupsafe.escape", "flask.escape"))


def _overloaded(state: State, symbol: str, left: Value, right: Value) -> Value:
    """Python gives these operators to paths, strings and lists."""
    if symbol == "/" and not _is_number(right):
        joined = state.as_text(state.concat([left, Const("/"), right]))
        return Data(joined.taints, joined.text, "pathlib.Path")
    if symbol == "%" and not _is_number(right):
        return _percent(state, left, right)
    if box := state.box(left):
        return state.new_list([], join(box.contents))
    return Data(left.taints + right.taints) if symbol == "*" else UNKNOWN


def _is_number(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, int | float)


def _add(state: State, left: Value, right: Value) -> Value:
    box = state.box(right)
    if box and box.kind == "list":
        return state.new(extended(state, extended(state, box._replace(items={}, rest=None), left), right))
    if (_is_number(left) or _is_number(right)) and not (left.taints or right.taints or string(left) or string(right)):
        return UNKNOWN
    return state.concat([left, right])


def _fold(symbol: str, left: Value, right: Value, divides_integers: bool) -> Value | None:
    results = []
    for first in constants(left):
        for second in constants(right):
            if symbol not in _FOLDS or _is_too_large(symbol, first, second):
                return None
            try:
                result = _FOLDS[symbol](first, second)
            except ArithmeticError, TypeError, ValueError:
                return None
            is_whole = symbol == "/" and divides_integers and isinstance(first, int) and isinstance(second, int)
            results.append(Const(int(result) if is_whole else result))
    return join(results) if results else None


def _is_too_large(symbol: str, first: Any, second: Any) -> bool:
    sizes = [len(one) if isinstance(one, str) else abs(one or 0) for one in (first, second)]
    if isinstance(first, str) or isinstance(second, str):
        return symbol == "%" or (sizes[0] * sizes[1] if symbol == "*" else sum(sizes) * (symbol == "+")) > MAX_TEXT
    return max(sizes) > _MAX_NUMBER or (symbol in ("**", "<<") and sizes[1] > _MAX_EXPONENT)


def _equals(left: Value, right: Value) -> Value:
    for tested, other in ((left, right), (right, left)):
        wanted = constants(other)
        if len(wanted) == 1 and (tested.if_true or tested.if_false) and not isinstance(wanted[0], str):
            if tested.name == "position":
                return Data(if_true=tested.if_false, if_false=tested.if_true) if wanted[0] == -1 else UNKNOWN
            return Data(if_true=tested.if_true, if_false=tested.if_false) if wanted[0] else negation(tested)
    return guards.equality(left, right)


def _compared(character: Value, bound: int | str, symbol: str, order: int) -> Value:
    def holds(text: str) -> bool:
        return bool(_FOLDS[symbol](*(text if isinstance(bound, str) else ord(text), bound)[::order]))

    return guards.character_order(character, holds)


def _ordering(symbol: str, left: Value, right: Value) -> Value:
    """Reads `one <= "z"` as a test of a character, and `text.find(x) < 0` as a test for `x`."""
    for data, bound, order in ((left, right, 1), (right, left, -1)):
        if data.taints and isinstance(bound, Const) and isinstance(bound.value, int | str):
            return _compared(data, bound.value, symbol, order)
    if left.name != "position" or constants(right) not in ([0], [-1]):
        return UNKNOWN
    return with_facts(UNKNOWN, left.if_true, left.if_false) if symbol[0] == ">" else negation(left)


def set_test(state: State, data: Value, chosen: Value, is_subset: bool) -> Value:
    """Whether all elements of the data are among the chosen ones, or else whether any is."""
    test = guards.membership(state, element_of(state, data), chosen)
    return (
        Data(if_true=guards.for_all_elements(test.if_true))
        if is_subset
        else Data(if_false=guards.for_all_elements(test.if_false))
    )


def contains(state: State, container: Value, item: Value) -> Value:
    items = exact_items(state, container) if state.box(container) else None
    if items is not None and isinstance(item, Const) and all(isinstance(held, Const) for held in items):
        return Const(any(constants(held) == [item.value] for held in items))
    text = string(item)
    if text is not None and isinstance(container, Data) and text in container.text:
        return Const(True)
    return guards.membership(state, item, container)


def _percent(state: State, template: Value, operand: Value) -> Value:
    box = state.box(operand)
    if box and box.kind == "list":
        return printf(state, template, box.contents, repeats_last=box.rest is not None)
    return printf(state, template, [operand], repeats_last=True)


def printf(state: State, template: Value, values: Sequence[Value], repeats_last: bool = False) -> Value:
    remaining = iter(values)

    def fill(field: re.Match[str]) -> Value:
        key, verb = field.groups()
        if verb in "%n":
            return Const("%")
        if key is not None and values:
            return read_item(state, values[0], Const(key))
        value = next(remaining, values[-1] if values and repeats_last else UNKNOWN)
        return value if verb in "srvaqS" else UNKNOWN

    return _format(state, template, _PERCENT_FIELD, fill, values)


def braces(state: State, template: Value, values: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    remaining = iter(values)

    def fill(field: re.Match[str]) -> Value:
        key, rest = field.groups()
        if key is None:
            return Const(field[0][0])
        if key.isdecimal() and len(key) < 4:
            value = values[int(key)] if int(key) < len(values) else UNKNOWN
        else:
            value = keywords.get(key, keywords.get("**", UNKNOWN)) if key else next(remaining, UNKNOWN)
        for step in re.findall(r"[.\[](\w{1,40})", rest.partition(":")[0]):
            value = read_item(state, value, Const(int(step) if step.isdecimal() else step))
        return UNKNOWN if ":" in rest and rest[-1] in "dfxeg%" else value

    return _format(state, template, _BRACE_FIELD, fill, [*values, *keywords.values()])


def _format(
    state: State, template: Value, field: str, fill: Callable[[re.Match[str]], Value], values: Sequence[Value]
) -> Value:
    text = state.as_text(template)
    if not re.search(field, text.text) and HOLE in text.text:
        # The template is not known, so neither is where the values land.
        return state.concat([text, *values])

    def pieces() -> Iterator[Value]:
        position = 0
        for match in re.finditer(field, text.text):
            yield Data(text=text.text[position : match.start()])
            yield fill(match)
            position = match.end()
        yield Data(text=text.text[position:])

    result = state.concat(pieces())
    return Data([*text.taints, *result.taints], state.as_text(result).text) if text.taints else result


def doubted(state: State, values: Sequence[Value], name: str = "") -> Data:
    return Data([taint.marked([DOUBT]) for taint in state.taints(*values)], name=name)
