"""Built-ins and methods of strings on constants, so that a condition made of them is known."""

import string as alphabets
from collections.abc import Callable
from typing import Any

from ...engine.access import element_of, exact_items
from ...engine.effects import inert, proves
from ...engine.language import Effect
from ...engine.machine import Call
from ...engine.marks import HARMLESS
from ...engine.values import Const, Data, Value, join, string, truth, when_false

_ALPHABETS = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "hexdigits", "punctuation", "printable")
_TYPES = {"str": str, "int": int, "float": float, "bool": bool}
_METHODS = "isdigit,isdecimal,isnumeric,isalnum,isalpha,isspace,islower,isupper,count,rfind,title,capitalize,swapcase"


def _folds(function: Callable[..., Any], otherwise: Effect = inert) -> Effect:
    def result(call: Call) -> Value | None:
        given = exact_items(call.state, call.get(0)) if call.state.box(call.get(0)) else None
        values = call.arguments if given is None else [*given, *call.arguments[1:]]
        known = [value.value for value in values if isinstance(value, Const)]
        if call.keywords or len(known) < len(values):
            return otherwise(call)
        try:
            return Const(function(*known) if given is None else function(known))
        except ArithmeticError, TypeError, ValueError:
            return otherwise(call)

    return result


def _method(call: Call) -> Value | None:
    text = string(call.receiver)
    return None if text is None else _folds(getattr(text, call.method), lambda _: None)(call)


def _one_of(call: Call) -> Value:
    return join(call.arguments) if call.arguments[1:] else element_of(call.state, call.get(0))


def _bool(call: Call) -> Value:
    value = call.get(0)
    return Data(if_true=value.if_true, if_false=when_false(value)) if truth(value) is None else Const(truth(value))


def _isinstance(call: Call) -> Value | None:
    value, wanted = call.get(0), call.get(1).name
    if isinstance(value, Const) and wanted in _TYPES and value.value is not None:
        return Const(isinstance(value.value, _TYPES[wanted]))
    return proves(HARMLESS)(call) if wanted in ("int", "float", "bool") else inert(call)


def _constant(text: str) -> Effect:
    return lambda _: Const(text)


READS: dict[str, Effect] = {
    **{f"string.{name}": _constant(getattr(alphabets, name)) for name in _ALPHABETS},
    "os.sep os.path.sep": _constant("/"),
    "os.pardir os.path.pardir": _constant(".."),
}

CALLS: dict[str, Effect] = {
    "abs": _folds(abs),
    "sum": _folds(sum),
    "round": _folds(lambda number: round(number)),
    "min": _folds(min, _one_of),
    "max": _folds(max, _one_of),
    "bool": _bool,
    "isinstance": _isinstance,
    f"?.{{{_METHODS},removeprefix,removesuffix}}": _method,
}
