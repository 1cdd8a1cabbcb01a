"""Go: golang-jwt, go-jose, go-oidc, crypto/tls; net/http, gorilla/mux, chi, Gin, Echo and Fiber."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.families.security import judges
from aria_hooks.checks.families.security.guards import (
    VERBS,
    Route,
    arguments_of,
    is_guard,
    literal_of,
    middleware_in,
    names_in,
    nodes_of,
    wrappers_around,
)
from aria_hooks.checks.families.security.rules import HASH, PIPE, RANDOM, SIGNATURE, TLS
from aria_hooks.checks.families.security.sites import Sign, field_text
from aria_hooks.checks.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SIGNS = (
    Sign(
        SIGNATURE,
        "ParseUnverified WithoutVerification ParseInsecure",
        r"\.(?:ParseUnverified|Unsafe(?:Claims|Payload)WithoutVerification|ParseInsecure)\(",
        judges.decodes_only,
    ),
    Sign(SIGNATURE, "UnsafeAllowNone", r"return\s+\w+\.UnsafeAllowNoneSignatureType", judges.signature_waived),
    Sign(
        SIGNATURE,
        "InsecureSkipSignatureCheck WithVerify",
        r"InsecureSkipSignatureCheck\s*[:=]\s*true|\.WithVerify\(false\)",
        judges.signature_waived,
    ),
    Sign(
        TLS,
        "DefaultTransport",
        r"DefaultTransport\.\(.{0,100}InsecureSkipVerify\s*[:=]\s*true",
        judges.tls_off_everywhere,
    ),
    Sign(TLS, "InsecureSkipVerify", r"InsecureSkipVerify\s*[:=]\s*true", judges.tls_off),
    Sign(HASH, "md5. sha1.", r"\b(?:md5|sha1)\.(?:Sum|New)\(", judges.broken_hash, "(?i)passw|pw"),
    Sign(HASH, "sha256. sha512.", r"\bsha(?:256|512)\.(?:Sum\d*|New)\(", judges.fast_hash, "(?i)passw|pw"),
    Sign(
        RANDOM,
        '"math/rand',
        r"\brand\.(?:Int\w*|Uint\w*|Read|N)\(",
        judges.weak_random,
        r'(?m)^(?:import)?[ \t]*"math/rand',
    ),
    Sign(PIPE, "curl wget", r"exec\.Command(?:Context)?\(", judges.runs_download),
)

ROUTE_WORDS = ('("/', '("GET ', '("POST ', '("PUT ', '("DELETE ', '("PATCH ', '(""')
_REGISTERS = VERBS | {"handle", "handlefunc", "mount"}


def routes(root: SgNode) -> Iterator[Route]:
    handler_at = 1 if "labstack/echo" in root.text() else -1  # Echo takes middleware after the handler
    groups: list[tuple[str, range, str, list[str]]] = []  # router, where it is in scope, prefix, middleware
    for call in nodes_of(root, "call_expression"):
        callee = call.field("function")
        method = field_text(callee, "field").lower() if callee else ""
        if not callee or method not in _REGISTERS | {"use", "group"} or not (arguments := arguments_of(call)):
            continue
        receiver = field_text(callee, "operand")[:500]
        router = re.split(r"\.(?:With|Use|Group)\b", "".join(names_in(receiver)[:1]))[0]
        start, path = call.range().start.index, literal_of(arguments[0])
        mine = [group for group in groups[-500:] if group[0] == router and start in group[1]]
        prefix = next((group[2] for group in reversed(mine) if group[2]), "")
        inherited = [name for group in mine for name in group[3]] + list(filter(is_guard, names_in(receiver)[1:]))
        if method == "use":
            groups.append((router, _scope(call), "", list(middleware_in(arguments))))
        elif method == "group" and (variable := _assigned_to(call)):
            groups.append((variable, _scope(call), prefix + path, [*inherited, *middleware_in(arguments[1:])]))
        elif (
            method in _REGISTERS and len(arguments) > 1 and "string" in arguments[0].kind() and ("/" in path or prefix)
        ):
            handler = arguments.pop(handler_at)
            wrappers = frozenset((*inherited, *middleware_in(arguments[1:]), *wrappers_around(handler)))
            verb = f"{method.upper()} " if method in VERBS else ""
            yield Route((verb + prefix + path,), line_of(call), wrappers, handler.text())


def _scope(call: SgNode) -> range:
    block = next((node for node in call.ancestors() if node.kind() == "block"), call).range()
    return range(block.start.index, block.end.index)


def _assigned_to(call: SgNode) -> str:
    statements = ("short_var_declaration", "assignment_statement")
    return next((field_text(node, "left") for node in call.ancestors()[:4] if node.kind() in statements), "")
