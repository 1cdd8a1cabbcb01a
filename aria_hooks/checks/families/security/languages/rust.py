"""Rust: jsonwebtoken, reqwest, native-tls, openssl; axum, Actix Web and Rocket."""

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
    names_in,
    nodes_of,
)
from aria_hooks.checks.families.security.rules import HASH, PIPE, RANDOM, SIGNATURE, TLS
from aria_hooks.checks.families.security.sites import Sign, field_text
from aria_hooks.checks.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SIGNS = (
    Sign(
        SIGNATURE,
        "insecure",
        r"\.insecure_disable_signature_validation\(|\b(?:dangerous_insecure_decode\w*|insecure_decode)\s*(?:::<|\()",
        judges.signature_off,
    ),
    Sign(TLS, "danger_accept", r"\.(?:tls_)?danger_accept_invalid_(?:certs|hostnames)\(\s*true", judges.tls_off),
    Sign(TLS, "SslVerifyMode", r"\.set_verify\(\s*SslVerifyMode::NONE", judges.tls_off),
    Sign(
        HASH, "md5 Md5 Sha1", r"\b(?:md5::compute|(?:Md5|Sha1)::(?:digest|new))\(", judges.broken_hash, "(?i)passw|pw"
    ),
    Sign(HASH, "Sha256 Sha512", r"\bSha(?:256|512)::(?:digest|new)\(", judges.fast_hash, "(?i)passw|pw"),
    # `rand`'s default generator is a secure one.
    Sign(
        RANDOM,
        "fastrand SmallRng seed_from_u64",
        r"\bfastrand::\w+(?![\w;])|\bSmallRng::|::seed_from_u64\(",
        judges.weak_random,
    ),
    Sign(PIPE, "curl wget", r"Command::new\(", judges.runs_download),
)

ROUTE_WORDS = (".route(", *(f"#[{verb}(" for verb in VERBS))
_LAYERS = ("layer", "route_layer", "wrap")


def routes(root: SgNode) -> Iterator[Route]:
    functions = {field_text(node, "name"): node for node in nodes_of(root, "function_item")}
    for name, function in functions.items():
        attributes = _attributes(function)
        if any(head_of(node) in VERBS for node in attributes):
            extra = [
                word for node in attributes for word in re.findall(r'wrap = "([\w:]+)', node.text()) or [head_of(node)]
            ]
            wrappers = frozenset((*_extractors(function), *extra)) - VERBS
            yield Route((name,), line_of(function), wrappers, field_text(function, "body"))
    for call in nodes_of(root, "call_expression"):
        arguments = arguments_of(call) if _method_of(call) == "route" else []
        if len(arguments) == 2 and (path := literal_of(arguments[0])):
            handlers = [functions[name] for name in names_in(arguments[1].text()[:1000]) if name in functions]
            own = re.findall(r"\.(?:route_)?layer\((.{0,200})", arguments[1].text())
            wrappers = frozenset(
                (*_layers(call), *names_in(" ".join(own)), *(t for h in handlers for t in _extractors(h)))
            )
            body = "".join(field_text(handler, "body") for handler in handlers)
            yield Route((f"{head_of(arguments[1]).upper()} {path}",), line_of(arguments[0]), wrappers, body)


def _attributes(function: SgNode) -> list[SgNode]:
    found = []
    node = function.prev()
    while node and node.kind() in ("attribute_item", "line_comment"):
        found += [node] if node.kind() == "attribute_item" else []
        node = node.prev()
    return found


def _extractors(function: SgNode) -> list[str]:
    """A parameter's type can refuse the request. `Option<AuthUser>` does not, nor does a body."""
    types = re.findall(r"(?<!:): *&?(\w+)", field_text(function, "parameters"))
    return [
        "auth claims" if name == "Claims" else name
        for name in types
        if name not in ("web", "Json", "Path", "Query", "State")
    ]


def _method_of(call: SgNode) -> str:
    callee = call.field("function")
    return field_text(callee, "field") if callee else ""


def _layers(call: SgNode) -> Iterator[str]:
    """axum's layers cover the routes before them; Actix's `wrap` covers all of its chain."""
    for outer in call.ancestors()[:400]:
        if outer.kind() == "call_expression" and _method_of(outer) in _LAYERS:
            yield from names_in(field_text(outer, "arguments")[:500])
    for wrapped in re.findall(r"\.wrap\((.{0,200})", field_text(call, "function")[:5000]):
        yield from names_in(wrapped)[:1]
