"""Standard-library objects that hold a value, and calls that run a function for their caller."""

from ...engine import effects, texts
from ...engine.access import element_of, exact_items, extended, read_item, write_item
from ...engine.containers import call_container, mapped
from ...engine.effects import Place, when
from ...engine.language import Effect
from ...engine.machine import Call
from ...engine.operators import operate
from ...engine.values import NONE, UNKNOWN, Box, Const, Data, Function, Link, Value, join, string
from ...engine.variables import read_attribute


def _waiting(call: Call, row: str, *early: Value) -> Value:
    """A callable that runs the row with these arguments first."""
    return call.state.new(Box("partial", dict(enumerate([Data(name=row), *early]))))


def _apply(call: Call, function: Value, *arguments: Value, **keywords: Value) -> Value:
    return call.machine.program.apply(Call(call.machine, call.node, "", NONE, arguments, keywords), function)


def _on_box(call: Call, target: Value, method: str, *arguments: Value) -> Value | None:
    box = call.state.box(target)
    return box and call_container(Call(call.machine, call.node, method, target, arguments), box)


def _print(call: Call) -> Value:
    if call.state.box(target := call.get("file")):
        words = [piece for value in call.arguments for piece in (Const(" "), value)][1:]
        _on_box(call, target, "write", call.state.concat([*words, Const("\n")]))
    return UNKNOWN


def _reorders(call: Call) -> Value:
    _on_box(call, call.get(0), "extend", call.state.new_list(call.arguments[1:]))
    _on_box(call, call.get(0), "sort")
    return NONE


def _chain_map(call: Call) -> Value:
    box = Box("dict", {})
    for layer in reversed(call.arguments):
        box = extended(call.state, box, layer)
    return call.state.new(box)


def _default_dict(call: Call) -> Value | None:
    if call.get(0).name in ("list", "set", "collections.deque") and len(call.inputs) == 1:
        return call.state.new(Box("groups", {}))
    return texts.collection("dict")(call._replace(arguments=call.arguments[1:]))


def _record(call: Call) -> Value:
    fields, *values = call.arguments
    listed = [string(item) or "" for item in exact_items(call.state, fields) or ()]
    names = (string(fields) or " ".join(listed)).replace(",", " ").split()
    given = {**dict(zip(names, values, strict=False)), **call.keywords}
    return call.state.new(Box("object", {name: given.get(name, UNKNOWN) for name in names}))


def _replaced(call: Call) -> Value | None:
    box = call.state.box(call.get(0, "self"))
    return box and call.state.new(box._replace(items={**box.items, **call.keywords}))


def _as_dict(call: Call) -> Value | None:
    box = call.state.box(call.get(0, "self"))
    return box and call.state.new(Box("dict", box.items, box.rest))


def _reduce(call: Call) -> Value:
    items = exact_items(call.state, call.get(1)) or [element_of(call.state, call.get(1))] * 2
    result, *others = [*call.arguments[2:], *items]
    for item in others:
        result = _apply(call, call.get(0), result, item)
    return result


def _runs(place: int) -> Effect:
    """The function at this place is called with the arguments after it."""
    return when(
        lambda call: isinstance(call.get(place), Function | Link) or call.get(place).name in _RUNNABLE,
        lambda call: call.machine.program.apply(
            Call(call.machine, call.node, "", NONE, call.arguments[place + 1 :], call.keywords), call.get(place)
        ),
    )


def _starts(*places: Place) -> Effect:
    """Like a thread, with its arguments in a tuple."""

    def result(call: Call) -> Value:
        if arguments := exact_items(call.state, call.get("args", 2)):
            before = call.machine.fork()
            _apply(call, call.get(*places), *arguments)
            call.state.absorb(before)
        return call.result()

    return result


def _rebound(call: Call, value: Value) -> Value:
    """The receiver's variable now holds the value."""
    if call.node.kids and call.node.kids[0].kids:
        effects.rebind(call, call.node.kids[0].kids[0], value)
    return NONE


def _extends_receiver(call: Call) -> Value:
    text = call.state.as_text(call.state.concat([call.receiver, call.get(0)]))
    return _rebound(call, Data(text.taints, text.text, call.receiver.name))


def _caught(call: Call) -> Value:
    """Of the errors that the `try` raised with request data in them, those that this handler takes."""
    errors = exact_items(call.state, call.get(0)) or ()
    return join(error for error in errors if call.get(1).name in (error.name, "Exception"))


def _set_variable(call: Call) -> Value:
    write_item(call.state, call.receiver, Const("<value>"), call.get(0))
    return UNKNOWN


def _is_variable(call: Call) -> bool:
    box = call.state.box(call.receiver)
    return box is not None and box.kind == "variable"


_RUNNABLE = ("os.system", "os.popen", "subprocess.run", "subprocess.call", "subprocess.check_output", "requests.get")

READS: dict[str, Effect] = {
    "*.self.{model_dump,dict,_asdict}": when(
        lambda call: call.state.box(call.receiver), lambda call: _waiting(call, "vars", call.receiver)
    ),
    "*.self._replace": lambda call: _waiting(call, "copy.replace", call.receiver),
    "*.self.__dict__": _as_dict,
}

CALLS: dict[str, Effect] = {
    "print": _print,
    "Exception ValueError KeyError LookupError TypeError RuntimeError": effects.passes(),
    "<caught>": _caught,
    "heapq.{heappush,heapify} bisect.{insort,insort_left,insort_right} random.shuffle": _reorders,
    "heapq.heappop": lambda call: element_of(call.state, call.get(0)),
    "random.{sample,choices} dict.fromkeys": texts.unordered,
    "queue.LifoQueue": lambda call: call.state.new(Box("stack", {})),
    "bytearray.extend": _extends_receiver,
    "collections.ChainMap": _chain_map,
    "collections.defaultdict": _default_dict,
    "collections.namedtuple": lambda call: _waiting(call, "<record>", call.get(1, "field_names")),
    "dataclasses.field": lambda call: (
        _apply(call, call.get("default_factory")) if "default_factory" in call.keywords else UNKNOWN
    ),
    "<record>": _record,
    "?._replace dataclasses.replace copy.replace": _replaced,
    "?._asdict vars dataclasses.asdict": _as_dict,
    "types.MappingProxyType contextlib.{closing,nullcontext} *.{stream_with_context,sync_to_async}": effects.same,
    "contextvars.ContextVar": lambda call: call.state.new(Box("variable", {})),
    "?.set": when(_is_variable, _set_variable),
    "?.get": when(_is_variable, lambda call: read_item(call.state, call.receiver, Const("<value>"), UNKNOWN)),
    "http.cookies.SimpleCookie.load": lambda call: _rebound(call, Data(call.get(0).taints)),
    "operator.{itemgetter,attrgetter}": lambda call: _waiting(call, f"<{call.method}>", join(call.arguments)),
    "<itemgetter>": lambda call: read_item(call.state, call.get(1), call.get(0)),
    "<attrgetter>": lambda call: read_attribute(call.machine, call.node, call.get(1), string(call.get(0)) or "?"),
    "operator.getitem": lambda call: read_item(call.state, call.get(0), call.get(1)),
    "operator.{add,concat}": lambda call: operate(call.machine, "+", call.get(0), call.get(1)),
    "functools.reduce": _reduce,
    "asyncio.to_thread *.{submit,add_task,run_in_threadpool}": _runs(0),
    "*.run_in_executor": _runs(1),
    "*.{map,imap}": when(
        lambda call: isinstance(call.get(0), Function) and len(call.arguments) == 2,
        lambda call: mapped(call, call.get(1), call.get(0)),
    ),
    "threading.{Thread,Timer} multiprocessing.Process": _starts("target", "function", 1),
}
