"""Python: PyJWT, python-jose, requests, httpx, aiohttp, ssl; Django, REST framework, Flask and FastAPI."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.families.security import judges
from aria_hooks.checks.families.security.guards import (
    VERBS,
    Route,
    arguments_of,
    head_of,
    literal_of,
    named_children,
    names_in,
    nodes_of,
    wrappers_around,
)
from aria_hooks.checks.families.security.rules import HASH, PIPE, RANDOM, SIGNATURE, TLS
from aria_hooks.checks.families.security.sites import Sign, field_text
from aria_hooks.checks.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ARGUMENTS = r"(?:[^()]|\([^()]{0,200}\)){0,400}?"
_CLIENTS = r"\b(?:requests|httpx|aiohttp|urllib3|boto3|niquests|elasticsearch|hvac|session|client)\b"

SIGNS = (
    Sign(
        SIGNATURE,
        "verify_signature",
        r"""["']verify_signature["']\]?\s*[:=]\s*False|\bdict\(\s*verify_signature=False""",
        judges.signature_off,
    ),
    Sign(SIGNATURE, "jwt.decode", rf"jwt\.decode\({_ARGUMENTS}\bverify\s*=\s*False", judges.signature_off_in_old_pyjwt),
    Sign(
        SIGNATURE,
        "jwt.decode",
        rf"""jwt\.decode\({_ARGUMENTS}algorithms\s*=\s*\[[^\]]{{0,100}}["'](?i:none)["']""",
        judges.signature_off,
    ),
    Sign(SIGNATURE, "get_unverified_claims", r"\.get_unverified_claims\(", judges.decodes_only),
    Sign(
        TLS,
        "verify",
        rf"\b(?<!def )(?:get|post|put|patch|delete|head|request|send|stream|client|resource|\w{{0,20}}Client)"
        rf"\({_ARGUMENTS}\bverify\s*=\s*False",
        judges.tls_off,
        _CLIENTS,
    ),
    Sign(TLS, ".verify", r"\.verify\s*=\s*False", judges.tls_off, r"Session\("),
    Sign(TLS, "verify_ssl verify_certs ssl_verify", r"\b(?:verify_ssl|verify_certs|ssl_verify)=False", judges.tls_off),
    Sign(TLS, "aiohttp", r"\bssl=False", judges.tls_off),
    Sign(TLS, "CERT_NONE", r"""(?:verify_mode|cert_reqs)\s*=\s*(?:ssl\.|["'])?CERT_NONE""", judges.tls_off),
    Sign(TLS, "ssl_cert_reqs", r"""\bssl_cert_reqs=(?:None|["']none["'])""", judges.tls_off),
    Sign(
        TLS,
        "_create_unverified",
        r"_create_default_https_context\s*=\s*(?:ssl\.)?_create_unverified",
        judges.tls_off_everywhere,
    ),
    Sign(TLS, "_create_unverified", r"_create_unverified_context\(", judges.tls_off),
    Sign(
        HASH,
        "md5 sha1 MD5 SHA1",
        r"""\b(?:md5|sha1)\(|hashlib\.new\(\s*["'](?i:md5|sha1)["']""",
        judges.broken_hash,
        "(?i)passw|pw",
    ),
    Sign(HASH, "sha256 sha512", r"\bsha(?:256|512)\(", judges.fast_hash, "(?i)passw|pw"),
    Sign(
        RANDOM,
        "random.",
        r"(?<![\w.])random\.(?:random|randint|randrange|choices?|sample|getrandbits|randbytes)\(",
        judges.weak_random,
        r"(?m)\A(?![\s\S]*\brandom = )[\s\S]*^[ \t]*(?:lazy )?import .{0,80}\brandom\b(?<!Random import random)",
    ),
    Sign(
        RANDOM,
        "from",
        r"(?<![\w.])(?:randint|randrange|choices?|getrandbits)\(",
        judges.weak_random,
        r"from random import .{0,80}\b(?:rand[ir]|choice|getrand)",
    ),
    Sign(PIPE, "curl wget", r"\b(?:os\.(?:system|popen)|subprocess\.\w+)\(", judges.runs_download),
)

ROUTE_WORDS = ("request", "route", "View", "path(", "url(", ".get(", ".post(", ".put(", ".patch(", ".delete(")
_REGISTERS = VERBS | {"route", "api_route", "websocket"}
_LISTS = ("permission_classes", "decorators", "method_decorators")


def routes(root: SgNode) -> Iterator[Route]:
    calls = nodes_of(root, "call")
    routers = dict(_routers(root))
    for call in calls:
        arguments = arguments_of(call)
        if len(arguments) > 1 and head_of(call) in ("path", "re_path", "url") and "string" in arguments[0].kind():
            wrappers = frozenset(name for name in wrappers_around(arguments[1]) if name != "include")
            yield Route((f"/{literal_of(arguments[0])}",), line_of(call), wrappers, "")
    for definition in nodes_of(root, "function_definition", "class_definition"):
        if definition.kind() == "class_definition":
            yield from _class_routes(definition)
        elif route := _function_route(definition, routers):
            yield route


def _routers(root: SgNode) -> Iterator[tuple[str, list[str]]]:
    for statement in root.children():
        if match := re.match(r"(\w+) *= *(?:APIRouter|FastAPI)\(", statement.text()[:100]):
            yield match[1], _dependencies(statement.text())


def _dependencies(code: str) -> list[str]:
    """FastAPI's, also behind an alias such as `CurrentUser`."""
    code = re.sub(r"#.*", "", code)
    return [a or b for a, b in re.findall(r"\b(?:Depends|Security)\(\s*([\w.]+)|: *(Current\w+|\w+Dep)\b", code)]


def _decorators(definition: SgNode) -> list[SgNode]:
    found = []
    node = definition.prev()
    while node and node.kind() in ("decorator", "comment"):
        found += [node] if node.kind() == "decorator" else []
        node = node.prev()
    return found


def _wrappers(decorator: SgNode) -> list[str]:
    name = head_of(decorator)
    if name in ("method_decorator", *_LISTS):
        return [n for n in names_in(decorator.text())[1:] if n != "name"]
    if name == "jwt_required" and "optional=True" in decorator.text():
        return ["optional"]
    return [] if name == "authentication_classes" else [name]


def _function_route(function: SgNode, routers: dict[str, list[str]]) -> Route | None:
    names = [field_text(function, "name")]
    parameters = field_text(function, "parameters")
    wrappers = _dependencies(parameters)
    for decorator in _decorators(function):
        router, _, method = head_of(decorator).rpartition(".")
        if (
            router
            and method in _REGISTERS
            and (path := re.search(r"""\(\s*["']((?:/[^"']*)?)["']""", decorator.text()))
        ):
            methods = re.findall(r"\b(?:GET|POST|PUT|PATCH|DELETE)\b", decorator.text()) or [method.upper()]
            names.append(f"{router} {' '.join(methods)} {path[1]}")
            wrappers += _dependencies(decorator.text()) + routers.get(router, [])
        else:
            wrappers += _wrappers(decorator)
    if len(names) == 1 and not re.match(r"\(\s*request\b", parameters):
        return None
    return Route(tuple(names), line_of(function), frozenset(wrappers), field_text(function, "body"))


def _class_routes(view: SgNode) -> Iterator[Route]:
    name, bases, body = field_text(view, "name"), names_in(field_text(view, "superclasses")), view.field("body")
    if not body or not any(re.search(r"View|Resource|Handler", word) for word in (name, *bases)):
        return
    shared = [*bases, *(w for d in _decorators(view) if not head_of(d).endswith(".route") for w in _wrappers(d))]
    methods = []
    for member in named_children(body):
        method = member.field("definition") or member
        if method.kind() != "function_definition":
            listed = names_in(member.text()[:1000])
            shared += listed[1:] if listed and listed[0] in _LISTS else []
            continue
        own = [wrapper for decorator in _decorators(method) for wrapper in _wrappers(decorator)]
        if (method_name := field_text(method, "name")) in VERBS:
            methods.append((method, own))
        elif method_name in ("dispatch", "get_permissions", "initial", "prepare"):
            shared += [*own, method_name]
    for method, own in methods:
        label = f"{name}.{field_text(method, 'name')}"
        yield Route((label,), line_of(method), frozenset(shared + own), field_text(method, "body"))
    if not methods:
        yield Route((name,), line_of(view), frozenset(shared), body.text())
