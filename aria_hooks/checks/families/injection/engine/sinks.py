"""The vocabulary for sinks in the languages' tables."""

import re
from collections.abc import Iterable

from .effects import Place
from .language import Effect
from .machine import Call
from .marks import STRUCTURED
from .values import (
    NONE,
    Data,
    Taint,
    Value,
    constants,
    options,
    string,
)

_SHELL = r"(?:.*[/\\])?(?:(?:ba|z|da|k|c|fi)?sh|cmd|powershell|pwsh|python[\d.]*|node|perl|ruby|php)(?:\.exe)?"
_SCRIPT_FLAG = r"-[a-z]?c|/[ck]|-command|-e|-r"


def sink(kind: str, *places: Place, role: str = "") -> Effect:
    """The first of the places that was given must not hold request data. The default is the first argument."""

    def check(call: Call) -> Value:
        call.machine.report(kind, call.method, call.node, text_taints(call, call.get(*places or (0,))), role)
        return call.result()

    return check


def sink_all(kind: str, *places: Place) -> Effect:
    def check(call: Call) -> Value:
        for place in places:
            sink(kind, place)(call)
        return call.result()

    return check


def text_taints(call: Call, value: Value) -> list[Taint]:
    """A map or an object is no query, command or path, whatever it holds."""
    texts = [one for one in options(value) if not (box := call.state.box(one)) or box.is_sequence]
    return [taint for text in texts for taint in call.state.as_text(text).taints]


def run_program(call: Call, words: list[Value]) -> Value:
    """Without a shell, request data may be an argument, but not the program or an interpreter's script."""
    state = call.state
    dangerous: list[Taint] = []
    if words:
        first = state.as_text(words[0]).taints
        dangerous += [
            taint for taint in first if re.fullmatch(rf"(?is)\S*|{_SHELL} (?:{_SCRIPT_FLAG}) .*", taint.before)
        ]
    if words and _may_be(words[0], _SHELL, "sys.executable"):
        flag = next((at for at, word in enumerate(words) if _may_be(word, _SCRIPT_FLAG)), None)
        if flag is not None:
            takes_rest = _may_be(words[flag], r"/[ck]|-command")
            dangerous += state.taints(*words[flag + 1 : None if takes_rest else flag + 2])
    call.machine.report("command", call.method, call.node, dangerous)
    return call.result()


def _may_be(value: Value, pattern: str, name: str | None = None) -> bool:
    return any(one.name == name or re.fullmatch(pattern, (string(one) or "")[:200].lower()) for one in options(value))


def program(*places: Place) -> Effect:
    """The places, or all arguments, hold the words of a command; lists among them are spread."""

    def check(call: Call) -> Value:
        given = [call.get(place) for place in places] if places else call.arguments
        variants: list[list[Value]] = [[]]
        for value in (value for value in given if value is not NONE):
            boxes = [box for one in options(value) if (box := call.state.box(one)) and box.is_sequence]
            spread = [box.contents for box in boxes] + ([[value]] if len(boxes) < len(options(value)) else [])
            variants = [words + more for words in variants for more in spread][:8]
        for words in variants:
            run_program(call, words)
        return call.result()

    return check


def media_type(call: Call, values: Iterable[Value]) -> bool | None:
    """Whether a media type among the values is HTML. None if there is none."""
    held = [string(item) or "" for value in values for item, _ in call.state.reachable(value)]
    types = [text for text in held if re.match(r"(?:text|application|image|audio|video)/", text)]
    return any("html" in text or "svg" in text for text in types) if types else None


def sets_type(call: Call) -> Value:
    """Sets the response's content type, or some header that may be it."""
    is_html = media_type(call, call.inputs)
    names_type = "type" in call.method.lower() or (string(call.get(0)) or "").lower() == "content-type"
    if is_html is None and names_type:
        is_html = "html" in (string(call.get(-1)) or "")
    if is_html is not None and not call.machine.sends_html:
        call.machine.sends_html = is_html
    return Data(name=call.receiver.name)


def attaches(call: Call) -> Value:
    """A browser saves a download and does not show it."""
    call.machine.sends_html = False
    return call.receiver


def send_html(call: Call, body: Value) -> None:
    """Maps and lists go out as JSON. A tuple is the body, then a status and headers."""
    for option in options(body):
        box = call.state.box(option)
        if box and box.is_tuple and box.items:
            if media_type(call, box.contents[1:]) is not False and not call.state.box(box.items[0]):
                send_html(call, box.items[0])
            continue
        for taint in option.taints:
            if STRUCTURED not in taint.marks:
                own = [step for step in taint.trail if step.path == call.node.path and call.name == "return"]
                site = own[-1] if own else call.node
                call.machine.report("xss", call.method, site, [taint], "body")


def html(*places: Place) -> Effect:
    """Sends a body, as HTML unless a content type says otherwise."""

    def check(call: Call) -> Value:
        body = call.get(*places or (0,))
        declared = call.get("content_type", "mimetype", "media_type")
        is_unknown = declared is not NONE and not constants(declared)
        if is_unknown or media_type(call, [value for value in call.inputs if value is not body]) is False:
            # What is written to it later is no page either.
            return Data(name="response of another type" if call.machine.language.assignment_declares else "response")
        send_html(call, body)
        return Data(name="response")

    return check
