"""What a test shows about the request data in it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from .marks import DOUBT, HARMLESS, RESOLVED, TELLING, URL_KINDS, Marks, lacking
from .safety import pins_host
from .state import State
from .values import HOLE, NO_FACTS, NO_MARKS, Data, Facts, Origin, Taint, Value, both, constants, join, string

# Steps of an origin that are no key.
ELEMENT = "[each]"
SLICE = "[:]"

_HOST_PARTS = frozenset({"netloc", "hostname", "host", "origin", "authority", "Host", "Hostname", "getHost"})
_FOLDER_PARTS = frozenset({"parent", "parents", "dirname", "commonpath", "commonprefix", "getParent", "getParentFile"})
_ATOM = r"(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\[pP]\{\w+\}|\\.|\{\d*,?\d*\}|\(\?(?:P?<\w+>|[a-zA-Z]*:?)|."
_MAX_PATTERN = 1000


def facts_of(taints: Iterable[Taint], marks: Iterable[str]) -> Facts:
    held = frozenset(marks)
    return {taint.origin: held for taint in taints} if held else NO_FACTS


def host_facts(taints: Iterable[Taint]) -> Facts:
    """A test of a URL's host is a test of the URL."""
    origins = [taint.origin for taint in taints if not _HOST_PARTS.isdisjoint(taint.origin)]
    return {origin[:at]: URL_KINDS for origin in origins for at in range(2, len(origin)) if origin[at] in _HOST_PARTS}


def _names_folder(taint: Taint) -> bool:
    """A folder further up says nothing of a path that may still hold `..`."""
    part = taint.origin[-1]
    return part in _FOLDER_PARTS and (RESOLVED in taint.marks or not part.startswith(("common", "parents")))


def pinned(taints: Sequence[Taint]) -> Facts:
    """The data equals something that the program chose."""
    folders = {taint.origin[:-1]: frozenset({"path"}) for taint in taints if _names_folder(taint)}
    return both(both(facts_of(taints, HARMLESS), host_facts(taints)), folders)


def absent(taints: Iterable[Taint], texts: Iterable[str]) -> Facts:
    marks = lacking(texts)
    return {_whole(taint.origin, SLICE): marks for taint in taints} if marks else NO_FACTS


def for_all_elements(facts: Facts) -> Facts:
    return {origin[:-1]: marks for origin, marks in facts.items() if origin[-1] == ELEMENT}


def _whole(origin: Origin, step: str) -> Origin:
    return origin[:-1] if origin[-1] == step else origin


def _unlike(value: Value, texts: Iterable[Any]) -> Facts:
    """One character, or one segment, of the data is none of these."""
    return absent((taint for taint in value.taints if taint.origin[-1] == ELEMENT), map(str, texts))


def equality(left: Value, right: Value) -> Value:
    if left.taints and right.taints:
        # As in `basename(name) == name`, or a host compared with the request's own.
        facts = host_facts([*left.taints, *right.taints])
        for one, other in ((left, right), (right, left)):
            facts = both(facts, facts_of(one.taints, other.taints[0].marks - {DOUBT}))
        return Data(if_true=facts)
    data, chosen = (left, right) if left.taints else (right, left)
    if any(DOUBT in taint.marks for taint in data.taints) and constants(chosen) == [None]:
        return Data(if_true=data.if_false, if_false=data.if_true)
    if constants(chosen) == [None]:
        return Data(if_true=host_facts(data.taints))
    return Data(if_true=pinned(data.taints), if_false=_unlike(data, constants(chosen)))


def membership(state: State, item: Value, container: Value) -> Value:
    held = state.taints(container)
    box = state.box(container)
    if held and not (box and box.kind == "dict" and not state.taints(*filter(None, [box.keys]))):
        parents = [taint for taint in held if taint.origin[-1] in _FOLDER_PARTS]
        if_true = both(pinned(parents), host_facts(item.taints))
        return Data(if_true=if_true, if_false=absent(held, [str(text) for text in constants(item)]))
    listed: Iterable[Any] = string(container) or ()
    if listed and all(taint.origin[-1] == ELEMENT for taint in item.taints):
        alphabet = {"a" if letter.isalpha() else letter for letter in listed}
        return Data(if_true=_unlike(item, set(TELLING) - alphabet), if_false=_unlike(item, listed))
    if box:
        listed = [text for value in box.contents for text in constants(value)] if box.is_sequence else box.items
    return Data(if_true=pinned(item.taints), if_false=_unlike(item, listed))


def character_order(character: Value, holds: Callable[[str], bool]) -> Value:
    """One character of the data, or its code point, compared with a constant."""
    passing = [text for text in TELLING if holds(text)]
    return Data(if_true=_unlike(character, set(TELLING) - set(passing)), if_false=_unlike(character, passing))


def starts_with(state: State, subject: Value, prefix: Value) -> Value:
    box = state.box(prefix)
    wanted = join(box.contents) if box else prefix
    texts = [str(text) for text in constants(wanted)] or [state.as_text(wanted).text]
    marks = {f"starts {texts[0]}"} if len(texts) == 1 else set()
    if all(pins_host(text) for text in texts) and not all(
        text.startswith("http") and "/" not in text for text in texts
    ):
        marks |= URL_KINDS
    resolved = [taint for taint in subject.taints if RESOLVED in taint.marks and texts != ["/"]]
    if_true = both(facts_of(subject.taints, marks), facts_of(resolved, ["path"]))
    if_false = both(facts_of(subject.taints, (f"no start {text}" for text in texts)), host_facts(subject.taints))
    if any(text.startswith("..") for text in texts):
        if_true, if_false = NO_FACTS, both(if_false, facts_of(resolved, ["path"]))
    return Data(if_true=if_true, if_false=if_false)


def pattern_test(subject: Value, pattern: str, anchors: str = "") -> Value:
    """`anchors` holds `^` or `$` where the call itself ties the match to that end."""
    if HOLE in pattern or len(pattern) > _MAX_PATTERN or _compiled(pattern) is None:
        doubt = facts_of(subject.taints, [DOUBT])
        return Data(if_true=doubt, if_false=doubt)
    atoms = [atom for atom in re.findall(_ATOM, pattern) if not atom.startswith("(")]
    starts = "^" in anchors or atoms[:1] in (["^"], [r"\A"])
    ends = "$" in anchors or any(atom in ("$", r"\Z", r"\z") for atom in atoms[-2:])
    is_single = all(taint.origin[-1] == ELEMENT for taint in subject.taints)
    marks = alphabet_marks(pattern) if (starts and ends) or is_single else NO_MARKS
    if starts and not any(
        _matches(pattern, url) for url in ("//evil.test/", "http://evil.test/", "https://evil.test/")
    ):
        marks |= URL_KINDS
    if_false = NO_FACTS if starts and not is_single else absent(subject.taints, matched_texts(pattern))
    return Data(if_true=both(facts_of(subject.taints, marks), host_facts(subject.taints)), if_false=if_false)


def alphabet_marks(pattern: str) -> Marks:
    """What text that matches as a whole cannot contain."""
    atoms = {atom for atom in re.findall(_ATOM, pattern[:_MAX_PATTERN]) if atom[0] not in "(){|^$*+?"}
    return lacking(text for text in TELLING if not any(_matches(f"^{atom}$", text) for atom in atoms))


def matched_texts(pattern: str) -> list[str]:
    """The telling texts that a search would find wherever they stand."""
    is_usable = HOLE not in pattern and len(pattern) <= _MAX_PATTERN and not _matches(pattern, "")
    return [text for text in (*TELLING, "..", "../") if is_usable and _matches(pattern, text)]


def strips_parents(pattern: str) -> bool:
    """Whether it takes every `../` from the start of a path."""
    compiled = _compiled(pattern[:_MAX_PATTERN])
    return bool(compiled and compiled.fullmatch("../" * 20))


def _matches(pattern: str, text: str) -> bool:
    compiled = _compiled(pattern)
    return bool(compiled and compiled.search(text))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    import re2

    quiet = re2.Options()
    quiet.log_errors = False
    try:
        return re2.compile(pattern.replace(r"\Z", r"\z"), quiet)
    except re2.error, UnicodeError:
        return None


def group_marks(pattern: str) -> Marks:
    """What the groups of a match cannot contain."""
    grouped, depth = "", 0
    for atom in re.findall(_ATOM, pattern[:_MAX_PATTERN]):
        depth += atom.startswith("(") - (atom == ")")
        grouped += atom if depth else ""
    return alphabet_marks(grouped or pattern)
