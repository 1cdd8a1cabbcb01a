"""Rows for strings, regular expressions and collections, which the languages share."""

from collections.abc import Callable
from typing import Any

from . import guards
from .access import element_of, extended, parts, read_item, read_slice
from .containers import filtered, joined, mapped, quantified
from .effects import Place, inert, passes, takes_part
from .language import Effect
from .machine import Call
from .marks import DOUBT, RESOLVED, ROOTED, STRUCTURED, lacking
from .operators import contains, operate, printf
from .values import HOLE, NONE, UNKNOWN, Box, Const, Data, Function, Value, constants, join, retaint, string, with_facts


def reshapes(fold: Callable[..., Any] | None = None, subject: Place = "self") -> Effect:
    """Changes case, padding or representation, and leaves every dangerous character in."""

    def result(call: Call) -> Value | None:
        value = call.get(subject)
        if call.state.box(value) and subject == "self":
            return None
        known = [constants(argument) for argument in call.arguments] if subject == "self" else []
        if fold and string(value) is not None and all(len(one) == 1 for one in known):
            try:
                return Const(fold(string(value), *(one[0] for one in known)))
            except TypeError, ValueError:
                return UNKNOWN
        text = call.state.as_text(value)
        return Data(text.taints, text.text if fold is None else HOLE, call.name)

    return result


def to_text(call: Call) -> Value:
    value = call.get(
        "self" if call.method == "toString" and call.name.count(".") and call.receiver.taints else 0, "self"
    )
    box = call.state.box(value)
    if box and box.cls and (method := call.state.get((box.cls.scope, "__str__"))) and isinstance(method, Function):
        return call.machine.program.apply(call._replace(arguments=[value]), method)
    return call.state.concat([value])


def splits(subject: Place = "self", separator: Place = 0) -> Effect:
    def result(call: Call) -> Value:
        text, mark = call.state.as_text(call.get(subject)), string(call.get(separator))
        is_plain = call.method.lower() == "split" and len(call.arguments) <= 1 + (subject != "self")
        if is_plain and HOLE not in text.text and mark != "" and (mark or not call.arguments):
            return call.state.new_list(map(Const, text.text.split(mark)))
        if call.method == "partition" and mark and mark in text.text.partition(HOLE)[0]:
            start = text.text.partition(mark)[0]
            after = read_slice(call.state, text, Const(len(start + mark)), NONE)
            return call.state.new_list([Const(start), Const(mark), after])
        last_cut = mark if is_plain or call.method in ("rsplit", "rpartition") else None
        pieces = Data([taint.marked([STRUCTURED]) for taint in text.taints], name=f"?.split on {last_cut}")
        leading = text.text.partition(HOLE)[0].split(mark)[:-1] if mark and is_plain else []
        if not leading:
            return pieces
        skipped = len((mark or "").join([*leading, ""]))
        rest = [taint._replace(before=taint.before[skipped:]) for taint in parts(call.state, text.taints, "?")]
        return call.state.new_list(map(Const, leading), Data(rest))

    return result


def replaces(subject: Place, old: Place, new: Place, is_pattern: bool = False, is_global: bool = True) -> Effect:
    def result(call: Call) -> Value:
        state = call.state
        text, target, substitute = state.as_text(call.get(subject)), call.get(old), call.get(new)
        wanted, given = state.as_text(target).text, state.as_text(substitute)
        is_regex = is_pattern or target.name.startswith("regex")
        if not is_regex and wanted and HOLE not in wanted and not text.taints and wanted in text.text:
            pieces = [Data(text=piece) for piece in text.text.split(wanted)]
            return state.concat([one for piece in pieces for one in (substitute, piece)][1:])
        if HOLE in wanted:
            marks = frozenset({DOUBT})
        elif target.name == "regex-once" or not (is_global or is_regex):
            marks = frozenset()
        else:
            # Taking out `../` leaves it behind in `....//`.
            marks = lacking(set(guards.matched_texts(wanted) if is_regex else [wanted]) - {"../"})
        is_resolved = text.taints and all(RESOLVED in taint.marks for taint in text.taints)
        if is_regex and is_resolved and guards.strips_parents(wanted):
            marks |= {ROOTED}
        if string(call.get(subject)) is not None and not is_regex and HOLE not in wanted:
            return call.get(subject)
        return Data(
            [*(taint.marked(marks) for taint in text.taints), *(given.taints if HOLE in text.text or is_regex else ())]
        )

    return result


def regex(call: Call) -> Value:
    is_once = call.name == "RegExp" and "g" not in (string(call.get(1)) or "")
    return Data(text=call.state.as_text(call.get(0, "pattern")).text, name="regex-once" if is_once else "regex")


def matches(pattern: Place, subject: Place, anchors: str = "") -> Effect:
    """The result is a test, and holds the groups."""

    def result(call: Call) -> Value:
        expression, text = call.state.as_text(call.get(pattern)).text, call.state.as_text(call.get(subject))
        if not text.taints:
            return UNKNOWN
        test = guards.pattern_test(text, expression, anchors)
        marks = [DOUBT] if HOLE in expression else guards.group_marks(expression)
        groups = [taint.marked(marks) for taint in parts(call.state, text.taints, "match")]
        return Data(groups, name="match", if_true=test.if_true, if_false=test.if_false)

    return result


def starts_with(subject: Place = "self", prefix: Place = 0) -> Effect:
    def result(call: Call) -> Value:
        text, wanted = call.state.as_text(call.get(subject)), string(call.get(prefix))
        known = text.text.partition(HOLE)[0]
        if wanted is not None and (len(known) >= len(wanted) or HOLE not in text.text) and not text.name:
            return Const(known.startswith(wanted))
        return guards.starts_with(call.state, text, call.get(prefix))

    return result


def ends_with(subject: Place = "self", suffix: Place = 0) -> Effect:
    def result(call: Call) -> Value:
        text, wanted = string(call.get(subject)), string(call.get(suffix))
        if text is not None and wanted is not None:
            return Const(text.endswith(wanted))
        return Data(if_true=guards.host_facts(call.get(subject).taints))

    return result


def has(container: Place = "self", item: Place = 0) -> Effect:
    return lambda call: operate(call.machine, "in", call.get(item), call.get(container))


def position(call: Call) -> Value:
    """`find` and `indexOf`: compared with a number, it is a test for the item."""
    text, wanted = string(call.receiver), string(call.get(0))
    if text is not None and wanted is not None and len(call.arguments) == 1:
        return Const(text.find(wanted))
    test = contains(call.state, call.receiver, call.get(0))
    return Data(name="position", if_true=test.if_true, if_false=test.if_false)


def equals(call: Call) -> Value:
    left, right = call.arguments if len(call.arguments) == 2 else (call.receiver, call.get(0))
    return operate(call.machine, "==", left, right)


def length(call: Call) -> Value:
    value = call.get(0, "self")
    box, text = call.state.box(value), string(value)
    if box and not box.rest:
        return Const(len(box.items))
    return UNKNOWN if text is None else Const(len(text))


def formats(first: int = 0) -> Effect:
    return lambda call: printf(call.state, call.get(first), call.arguments[first + 1 :])


def collection(kind: str) -> Effect:
    """A constructor that copies its argument, if it has one."""

    def result(call: Call) -> Value:
        box = Box(kind, {})
        given = call.get(0)
        if kind == "text":
            box = Box(kind, {0: call.state.as_text(given)} if string(given) is not None or given.taints else {})
        elif kind == "dict" and given.taints:
            return retaint(given, lambda taint: taint.marked([STRUCTURED]))
        elif given is not NONE and not isinstance(given, Const | Function):
            box = extended(call.state, box, given)
        elif string(given):
            box = Box(kind, dict(enumerate(map(Const, string(given) or ""))))
        return call.state.new(box._replace(items={**box.items, **call.keywords}) if kind == "dict" else box)

    return result


def unordered(call: Call) -> Value:
    return call.state.new_list([], element_of(call.state, call.get(0)))


def listed(call: Call) -> Value:
    return call.state.new_list(call.arguments)


def keyed(call: Call) -> Value | None:
    """`get(key, default)` of a map that is request data. In any other map the key only chooses."""
    if call.receiver.taints and any(string(call.get("type")) or one.name in ("int", "float") for one in call.inputs):
        return UNKNOWN
    if not call.arguments and "key" not in call.keywords:
        return None
    default = call.get(1, "default")
    item = read_item(call.state, call.receiver, call.get(0, "key"))
    if not call.receiver.taints and not item.taints:
        return with_facts(join([item, default]), item.if_true, {})
    return join([item, default]) if call.state.taints(default) else item


def calls_back(call: Call) -> Value | None:
    """`promise.then(f)` and its like hand the receiver's value to the function."""
    if not isinstance(call.get(0), Function):
        return None
    return call.machine.program.apply(call._replace(arguments=[call.receiver], receiver=NONE), call.get(0))


def _sliced(call: Call) -> Value:
    return read_slice(call.state, call.receiver, call.get(0), call.get(1))


def _tested(is_all: bool) -> Effect:
    return lambda call: quantified(call, mapped(call, call.receiver, call.get(0)), is_all)


# Methods that JavaScript and Java spell alike.
CAMEL_CASE_METHODS: dict[str, Effect] = {
    "*.{toLowerCase,toLocaleLowerCase}": reshapes(lambda text, *_: text.lower()),
    "*.{toUpperCase,toLocaleUpperCase}": reshapes(lambda text, *_: text.upper()),
    "*.{trim,strip}": reshapes(str.strip),
    "*.{trimStart,trimEnd,padStart,padEnd,repeat,intern,getBytes,toCharArray,valueOf}": reshapes(),
    "*.toString": to_text,
    "*.split": splits(),
    "*.{slice,substring}": _sliced,
    "*.{substr,pop,shift}": takes_part("self"),
    "*.{charAt,at}": lambda call: read_item(call.state, call.receiver, call.get(0)),
    "*.concat": lambda call: call.state.concat([call.receiver, *call.arguments]),
    "*.startsWith": starts_with(),
    "*.endsWith": ends_with(),
    "*.{includes,contains,containsKey,has,hasOwnProperty}": has(),
    "*.indexOf": position,
    "*.{equals,equalsIgnoreCase}": equals,
    "*.{get,getAll,getFirst,getOrDefault}": keyed,
    "*.{map,flatMap,forEach}": lambda call: mapped(call, call.receiver, call.get(0)),
    "*.filter": lambda call: filtered(call, call.receiver, call.get(0)),
    "*.{every,allMatch}": _tested(True),
    "*.{some,anyMatch}": _tested(False),
    "*.join": lambda call: joined(call, call.get(0), call.receiver),
    "*.{orElse,stream,sort,reverse}": passes(),
    "*.{isEmpty,isBlank,size,hashCode,charCodeAt,lastIndexOf,toFixed,compareTo,localeCompare}": inert,
    "*.{log,debug,info,warn,error,trace}": inert,
}
