"""Routes, what wraps them, and which of those names say that they check the caller."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from aria_hooks.checks.families.security.faults import TooComplex
from aria_hooks.checks.families.security.sites import words_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_NESTED_TEXT = 20_000_000  # characters; text counts again for each call around it
VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "all", "any"})

_DEMANDS = (
    r"\b(?:required?|requires|only|is|ensure|check|has|verify|validate|allowed|must|needs?|with|current|passes)\b"
)
_WHO = r"\b(?:login|logged|signed in|user|token|api key|jwt|session)\b"
_RIGHTS = r"\b(?:admins?|staff|superuser|roles?|permissions?|perms?|moderator|owner|scopes?|authority|sudo)\b"
_ALWAYS = r"\b(?:auth|authed|authn|authenticat\w+|authori[sz]\w+|protect|protected|guards?|secured|jwt|permissions?)\b"
_NEVER = (
    r"\b(?:csrf|xsrf|forgery|limit\w*|throttl\w+|optional\w*|maybe|skip|no|not|non|without|exempt|public|allow any"
    r"|anonymous|guest|out|schema|validation|validator|input|body|form|log|logger|audit"
    r"|controller|router|routes|service|agent|set|data|headers?|config|options|params|payload)\b"
)
_PUBLIC = r"\b(?:public|allow any|permit all|anonymous|not required|skip|exempt|no auth|optional\w*)\b"
_UNRELATED = (
    r"\b(?:cach\w+|csrf|cors|limit\w*|ratelimit|throttl\w+|log\w*|json|ajax|gzip|atomic|transactional|override"
    r"|valid\w*|require (?:get|post|http methods|safe)|api view|doc|response\w*|swagger|operation|async handler)\b"
)


class Route(NamedTuple):
    names: tuple[str, ...]  # it is the same route while any of these stays; the first is shown
    line: int
    wrappers: frozenset[str]  # decorators, middleware, annotations and base classes, its group's included
    body: str


@lru_cache(maxsize=1024)
def is_guard(name: str) -> bool:
    words = words_of(name)
    if re.search(_NEVER, words):
        return False
    is_demand = re.search(_DEMANDS, words) and (re.search(_WHO, words) or re.search(_RIGHTS, words))
    return bool(is_demand or re.search(_ALWAYS, words) or re.fullmatch(rf"{_RIGHTS}(?: middleware| user)?", words))


def checks_rights(name: str) -> bool:
    """More than being signed in."""
    return is_guard(name) and re.search(rf"{_RIGHTS}|authori[sz]e|secured", words_of(name)) is not None


def says_public(name: str) -> bool:
    words = words_of(name)
    return re.search(_PUBLIC, words) is not None and "csrf" not in words


def sets_a_condition(name: str) -> bool:
    """Such as `members_only`: not known for a guard, but a likely one where it takes a guard's place."""
    return bool(re.search(r"\b(?:only|required?|requires)\b", words_of(name))) and not is_unrelated(name)


def is_unrelated(name: str) -> bool:
    return re.search(_UNRELATED, words_of(name)) is not None


def names_in(code: str) -> list[str]:
    """The dotted names outside strings and comments."""
    pieces = re.findall(
        r""""[^"\n]*"|'[^'\n]*'|//.*|#(?!\[).*|([A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*)""", code
    )
    return [name for name in pieces if name]


def head_of(node: SgNode) -> str:
    """`auth.required` for `@auth.required("x")`."""
    return "".join(names_in(node.text()[:200])[:1])


def literal_of(node: SgNode) -> str:
    return node.text().lstrip("rf").strip("\"'`") if "string" in node.kind() else ""


def arguments_of(call: SgNode) -> list[SgNode]:
    arguments = call.field("arguments")
    return named_children(arguments) if arguments else []


def named_children(node: SgNode) -> list[SgNode]:
    return [child for child in node.children() if child.is_named() and "comment" not in child.kind()]


def nodes_of(root: SgNode, *kinds: str) -> list[SgNode]:
    nodes = root.find_all(any=[{"kind": kind} for kind in kinds])
    spans = (node.range() for node in nodes)
    if sum(span.end.index - span.start.index for span in spans) > MAX_NESTED_TEXT:
        raise TooComplex("its calls are nested or chained too deeply")
    return nodes


def middleware_in(arguments: Iterable[SgNode]) -> Iterator[str]:
    for argument in arguments:
        if "func" in argument.kind() or "closure" in argument.kind():
            yield "inline middleware"
        else:
            names = names_in(argument.text()[:1000])
            yield from names if argument.kind() in ("array", "object") else [*names[:1], *filter(is_guard, names[1:])]


def wrappers_around(handler: SgNode) -> Iterator[str]:
    """`a` and `b` for `a(b(handler))`."""
    for _ in range(20):
        arguments = arguments_of(handler)
        if not arguments:
            return
        yield head_of(handler)
        inner = handler.field("function")
        handler = inner if inner and inner.field("arguments") and not is_guard(head_of(handler)) else arguments[0]
