"""When request data is harmless at a sink."""

import re
from collections.abc import Callable

from .marks import ROOTED, Marks, lacking
from .values import HOLE, Taint


def pins_host(start: str) -> bool:
    """Whether nothing that follows this start of a URL can choose the host."""
    if re.fullmatch(r"(?i)(?:[a-z]+:)?/{0,2}", start):
        return False
    authority = re.match(r"(?i)(?:[a-z\0]+:)?//", start)
    if authority is None:
        return True
    rest = start[authority.end() :]
    return any(mark in rest for mark in "/?#") or rest.endswith(HOLE)


def is_harmless(kind: str, taint: Taint) -> bool:
    marks = taint.marks.union(*taint.codecs)

    def lacks(*texts: str) -> bool:
        return marks >= lacking(texts)

    return kind in marks or _HARMLESS_WHEN[kind](lacks, taint.before, marks)


type _Lacks = Callable[..., bool]


def _stays_quoted(lacks: _Lacks, before: str, marks: Marks) -> bool:
    quote = ""
    for character in re.findall("['\"]", before):
        quote = "" if character == quote else quote or character
    quote = quote or next((mark for mark in "'\"" if f"starts {mark}" in marks), "")
    return bool(quote) and lacks(quote)


def _query(lacks: _Lacks, before: str, marks: Marks) -> bool:
    return _stays_quoted(lacks, before, marks) or lacks("'", "(", " ") or lacks("'", "a") or lacks("'", "(", "=", ";")


def _markup(lacks: _Lacks, before: str, marks: Marks) -> bool:
    _, bracket, tag = before.rpartition("<")
    if bracket and ">" not in tag:
        return _stays_quoted(lacks, tag, marks) or lacks("<", '"')
    return lacks("<")


def _path(lacks: _Lacks, before: str, marks: Marks) -> bool:
    return any(map(lacks, ("..", "../", ".", "/"))) or (ROOTED in marks and bool(before.strip("/")))


def _url(lacks: _Lacks, before: str, marks: Marks) -> bool:
    is_local = "starts /" in marks and ("no start //" in marks or lacks("//"))
    return pins_host(before) or is_local or lacks("/", ".") or (lacks("/") and "//" not in before)


_HARMLESS_WHEN: dict[str, Callable[[_Lacks, str, Marks], bool]] = {
    "sql": _query,
    "xpath": _query,
    "command": lambda lacks, before, _: lacks(*";|&$`") or (before.count("'") % 2 == 1 and lacks("'")),
    "code": lambda lacks, before, marks: lacks("(") or lacks("a") or _stays_quoted(lacks, before, marks),
    "template": lambda lacks, *_: lacks("{"),
    "ldap": lambda lacks, *_: lacks(*"*()"),
    "path": _path,
    "xss": _markup,
    "xxe": lambda lacks, *_: any(map(lacks, ("<", "<!DOCTYPE", "<!ENTITY", "DOCTYPE"))),
    "ssrf": _url,
    "redirect": _url,
    "deserialization": lambda *_: False,
}
