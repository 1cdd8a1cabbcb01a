"""Ruby: ruby-jwt, OpenSSL, Faraday, HTTParty, RestClient; Rails controllers."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.families.security import judges
from aria_hooks.checks.families.security.guards import (
    Route,
    arguments_of,
    is_guard,
    named_children,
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
        "JWT.decode",
        r"JWT\.decode[( ][^,\n]{1,100},[^,\n]{1,100},\s*false|JWT\.decode[( ][^,\n]{1,100},\s*:skip_verification",
        judges.signature_off,
    ),
    Sign(SIGNATURE, "JWT.decode", r"""JWT\.decode.{0,200}algorithms?\W{1,8}none["']""", judges.signature_off),
    Sign(SIGNATURE, "unverified_payload", r"\.unverified_payload\b", judges.decodes_only, "JWT"),
    Sign(TLS, "VERIFY_NONE", r"VERIFY_PEER\s*=\s*OpenSSL::SSL::VERIFY_NONE", judges.tls_off_everywhere),
    Sign(TLS, "VERIFY_NONE", r"(?:verify_mode|verify_ssl)\s*(?:=>?|:)\s*OpenSSL::SSL::VERIFY_NONE", judges.tls_off),
    Sign(
        TLS,
        "verify",
        r"\b(?:verify_ssl|ssl_verify_peer|ssl_verifypeer|ssl\.verify)\s*(?:=>?|:)\s*false|\bssl:\s*\{\s*verify:\s*false|HTTParty\..{0,200}\bverify(?:_peer)?:\s*false",
        judges.tls_off,
    ),
    Sign(HASH, "MD5 SHA1", r"Digest::(?:MD5|SHA1)\.\w+", judges.broken_hash, "(?i)passw|pw"),
    Sign(HASH, "SHA2 SHA512", r"Digest::SHA(?:2|256|512)\.\w+", judges.fast_hash, "(?i)passw|pw"),
    Sign(
        RANDOM,
        "rand Random .sample",
        r"(?<![\w.:])(?:rand\b|Random\.(?:rand|new|bytes|hex)\b)|\.sample\b(?!\(random)",
        judges.weak_random,
    ),
    Sign(PIPE, "curl wget", r"\b(?:system|exec|sh)[( ]", judges.runs_download),
)

ROUTE_WORDS = ("Controller",)


def routes(root: SgNode) -> Iterator[Route]:
    for controller in nodes_of(root, "class"):
        name, body = field_text(controller, "name"), controller.field("body")
        if name.endswith("Controller") and body:
            yield from _actions(controller, name, named_children(body))


def _actions(controller: SgNode, name: str, members: list[SgNode]) -> Iterator[Route]:
    filters = [m for m in members if re.search(r"before_(?:action|filter)$", field_text(m, "method"))][:100]
    mixins = [word for m in members if field_text(m, "method") == "include" for word in names_in(m.text())[1:]]
    shared = [*names_in(field_text(controller, "superclass")), *mixins]
    if re.search(r"(?:Application|Base)Controller$", name):  # its filters guard the actions of other controllers
        yield Route((name,), line_of(controller), frozenset((*shared, *_filters_of("", filters))), "")
    for member in members:
        if member.text() in ("private", "protected"):
            return
        if member.kind() == "method":
            action = field_text(member, "name")
            wrappers = frozenset((*shared, *_filters_of(action, filters)))
            yield Route((f"{name}.{action}",), line_of(member), wrappers, field_text(member, "body"))


def _filters_of(action: str, filters: list[SgNode]) -> list[str]:
    applied: list[str] = []
    for call in filters:
        arguments = arguments_of(call)
        options = {
            field_text(pair, "key").strip(":"): names_in(re.sub(r"""["']""", " ", field_text(pair, "value")))
            for pair in arguments
            if pair.kind() == "pair"
        }
        names = [node.text().strip(":!") for node in arguments if node.kind() == "simple_symbol"]
        names = names or list(filter(is_guard, names_in(call.text())))  # in a block or a lambda
        covers = action not in options.get("except", ()) and action in options.get("only", (action,))
        skips = field_text(call, "method").startswith("skip_")
        if covers and skips:
            applied = [name for name in applied if name not in names]
        if covers and not skips:
            applied += names
        elif covers == skips:  # left out on purpose
            applied += [f"skip {name}" for name in names if is_guard(name)]
    return applied
