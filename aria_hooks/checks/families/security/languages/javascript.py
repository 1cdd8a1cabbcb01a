"""JavaScript and TypeScript: jsonwebtoken, jose, Node's TLS; Express, Koa, Fastify, Hono, NestJS and Next.js."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.families.security import judges
from aria_hooks.checks.families.security.guards import (
    VERBS,
    Route,
    arguments_of,
    head_of,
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

_ARGUMENT = r"(?:[^(),]|\([^()]{0,80}\)){1,120}"
_HASH = r"""createHash\(\s*["'`](?i:{0})["'`]\s*\)|\b(?i:{0})\("""

SIGNS = (
    Sign(
        SIGNATURE,
        ".decode(",
        # With a key for a second argument it is jwt-simple's, which verifies unless the third is true.
        rf"\b(?:jwt|JWT|jsonwebtoken|jwtService)\.decode\((?!{_ARGUMENT},\s*[^\s{{)])",
        judges.decodes_only,
    ),
    Sign(
        SIGNATURE,
        "jsonwebtoken",
        r"(?<![\w.])decode\(",
        judges.decodes_only,
        r"""\bdecode\b[\w\s,]{0,200}\}\s*(?:from|= require\()\s*["']jsonwebtoken""",
    ),
    Sign(SIGNATURE, "jwt-simple", rf"\.decode\({_ARGUMENT},{_ARGUMENT},\s*true", judges.signature_off),
    Sign(
        SIGNATURE, "decodeJwt jwtDecode jwt_decode", r"\b(?:decodeJwt|jwtDecode|jwt_decode)\(", judges.decodes_request
    ),
    Sign(SIGNATURE, "UnsecuredJWT", r"UnsecuredJWT\.decode\(", judges.signature_off),
    Sign(
        SIGNATURE,
        "algorithms",
        r"""\balgorithms\s*:\s*\[[^\]]{0,100}["']none["']""",
        judges.signature_off,
        "(?i)jwt|jsonwebtoken",
    ),
    Sign(
        TLS,
        "NODE_TLS_",
        r"""\benv(?:\.|\[["'])NODE_TLS_REJECT_UNAUTHORIZED(?:["']\])?\s*=\s*["'`]?0""",
        judges.tls_off_everywhere,
    ),
    Sign(
        TLS,
        "rejectUnauthorized strictSSL",
        r"""["']?\b(?:rejectUnauthorized|strictSSL)["']?\s*[:=]\s*false""",
        judges.tls_off,
    ),
    Sign(
        TLS,
        "checkServerIdentity",
        r"checkServerIdentity\s*:\s*\([\w, ]{0,40}\)\s*=>\s*(?:undefined|null|\{\s*\})",
        judges.tls_off,
    ),
    Sign(HASH, "md5 sha1 MD5 SHA1", _HASH.format("md5|sha1"), judges.broken_hash, "(?i)passw|pw"),
    Sign(HASH, "sha256 sha512 SHA256", _HASH.format("sha256|sha512"), judges.fast_hash, "(?i)passw|pw"),
    Sign(RANDOM, "Math.random", r"Math\.random\(", judges.weak_random),
    Sign(PIPE, "curl wget", r"\bexec(?:Sync)?\(", judges.runs_download),
)

ROUTE_WORDS = (
    *(f".{verb}(" for verb in VERBS),
    ".use(",
    "@Controller",
    "export default",
    *(f"const {v.upper()}" for v in VERBS),
)


def routes(root: SgNode) -> Iterator[Route]:
    yield from _registered(root)
    for declaration in nodes_of(root, "class_declaration"):
        yield from _controller(declaration)
    responds = re.search(r"\bres\.(?:status|json|send)\(", root.text()) is not None
    for statement in root.children():
        if statement.kind() == "export_statement":
            yield from _exported(statement, responds)


def _registered(root: SgNode) -> Iterator[Route]:
    used: dict[tuple[str, str], list[str]] = {}  # by router and path, in the order of the file, which is Express's
    for call in nodes_of(root, "call_expression"):
        callee = call.field("function")
        method = field_text(callee, "property") if callee else ""
        if not callee or (method not in VERBS and method != "use") or not (arguments := arguments_of(call)):
            continue
        receiver = field_text(callee, "object")[:300]
        router = "".join(names_in(receiver)[:1]).removesuffix(".route")
        chained = re.search(r"""\.route\(\s*["'`]([^"'`]*)""", receiver)
        path = literal_of(arguments[0]) or (chained[1] if chained else "")
        rest = arguments[1:] if literal_of(arguments[0]) else arguments
        inherited = [name for (r, p), names in used.items() if r == router and path.startswith(p) for name in names]
        if method == "use" and len(used) < 500:
            used.setdefault((router, path.rstrip("*")), []).extend(filter(is_guard, middleware_in(rest)))
        if rest and path.startswith(("/", "*")) and (method != "use" or not is_guard(head_of(rest[-1]))):
            yield _route(method, router, path, rest, inherited, callee.field("property") or call)


def _route(method: str, router: str, path: str, rest: list[SgNode], inherited: list[str], at: SgNode) -> Route:
    *middleware, handler = rest
    if handler.kind() == "object":  # Fastify's options, with the handler among them
        middleware.append(handler)
    wrappers = frozenset((*inherited, *middleware_in(middleware), *wrappers_around(handler)))
    mounted = f" {head_of(handler)}" if method == "use" else ""
    return Route((f"{method.upper()} {path}{mounted} on {router}",), line_of(at), wrappers, handler.text())


def _decorators(node: SgNode) -> list[SgNode]:
    """TypeScript's grammar puts them before a method, JavaScript's inside it."""
    found = [child for child in node.children() if child.kind() == "decorator"]
    earlier = node.prev()
    while earlier and earlier.kind() in ("decorator", "comment", "export", "default"):
        found += [earlier] if earlier.kind() == "decorator" else []
        earlier = earlier.prev()
    return found


def _wrappers(decorators: list[SgNode]) -> Iterator[str]:
    for decorator in decorators:
        name = head_of(decorator)
        if name == "UseGuards":
            yield from names_in(decorator.text())[1:]
        elif not name.startswith(("Api", "Controller")) and name.lower() not in VERBS:  # Api* only describe it
            yield name


def _controller(declaration: SgNode) -> Iterator[Route]:
    shared = list(_wrappers(_decorators(declaration)))
    body = declaration.field("body")
    for method in body.children() if body else ():
        decorators = _decorators(method) if method.kind() == "method_definition" else []
        if any(head_of(decorator).lower() in VERBS for decorator in decorators):
            name = f"{field_text(declaration, 'name')}.{field_text(method, 'name')}"
            yield Route(
                (name,), line_of(method), frozenset((*shared, *_wrappers(decorators))), field_text(method, "body")
            )


def _exported(statement: SgNode, responds: bool) -> Iterator[Route]:
    """Next.js: a file's default export, or an export named after a method."""
    text = statement.text()
    named = re.match(r"export\s+(?:const|(?:async\s+)?function)\s+(GET|POST|PUT|PATCH|DELETE)\b", text)
    if named or (responds and re.match(r"export\s+default\b", text)):
        declarator = statement.find(kind="variable_declarator") if named and "const" in named[0] else statement
        value = declarator.field("value") if declarator else None
        wrappers = frozenset(wrappers_around(value) if value else ())
        yield Route((named[1] if named else "default export",), line_of(statement), wrappers, text)
