"""Java: JJWT, java-jwt, Nimbus, JSSE, Apache HttpClient, Netty; Spring, JAX-RS, Shiro and Spring Security."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.families.security import judges
from aria_hooks.checks.families.security.guards import (
    Route,
    arguments_of,
    head_of,
    literal_of,
    nodes_of,
    says_public,
)
from aria_hooks.checks.families.security.rules import HASH, PIPE, RANDOM, SIGNATURE, TLS
from aria_hooks.checks.families.security.sites import Sign, field_text
from aria_hooks.checks.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DIGEST = r'MessageDigest\.getInstance\(\s*"(?i:{0})"|DigestUtils\.(?i:{0})\w*\(|Hashing\.(?i:{0})\('

SIGNS = (
    Sign(
        SIGNATURE,
        "parseClaimsJwt parseContentJwt parseUnsecured parsePlaintextJwt",
        r"\.parse(?:ClaimsJwt|ContentJwt|PlaintextJwt|UnsecuredClaims|UnsecuredContent)\(",
        judges.signature_off,
    ),
    Sign(SIGNATURE, "JWT.decode PlainJWT", r"\b(?:JWT\.decode|PlainJWT\.parse)\(", judges.decodes_only),
    Sign(
        SIGNATURE,
        "Algorithm.none setSkipSignature",
        r"JWT\.require\(\s*Algorithm\.none\(|\.setSkipSignatureVerification\(",
        judges.signature_waived,
    ),
    Sign(
        TLS,
        "setDefaultHostnameVerifier",
        r"setDefaultHostnameVerifier\(\s*(?:\([\w, ]{0,60}\)\s*->\s*true|NoopHostname)",
        judges.tls_off_everywhere,
    ),
    Sign(TLS, "ostnameVerifier", r"ostnameVerifier\(\s*\([\w, ]{0,60}\)\s*->\s*true", judges.tls_off),
    Sign(
        TLS,
        "SSLSession",
        r"\bverify\(\s*(?:final )?String \w+,\s*(?:final )?SSLSession \w+\)\s*\{\s*return true;",
        judges.tls_off,
    ),
    Sign(
        TLS,
        "checkServerTrusted",
        r"checkServerTrusted\([^()]{0,200}\)[\w\s.]{0,100}\{\s*(?://.{0,200}\n\s*)?\}",
        judges.tls_off,
    ),
    Sign(
        TLS,
        "NoopHostname ALLOW_ALL_ TrustAll InsecureTrust",
        r"(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)(?:\.INSTANCE|\()|ALLOW_ALL_HOSTNAME_VERIFIER(?!;)",
        judges.tls_off,
    ),
    Sign(TLS, "loadTrustMaterial", r"loadTrustMaterial\((?:null,)?\s*\([\w, \[\]]{0,80}\)\s*->\s*true", judges.tls_off),
    Sign(HASH, "Digest Hashing.", _DIGEST.format("md5|sha-?1"), judges.broken_hash, "(?i)passw|pw"),
    Sign(HASH, "Digest Hashing.", _DIGEST.format("sha-?256|sha-?512"), judges.fast_hash, "(?i)passw|pw"),
    Sign(
        RANDOM,
        "andom",
        r"new (?:java\.util\.)?Random\(|Math\.random\(|ThreadLocalRandom\.current\(",
        judges.weak_random,
    ),
    Sign(
        RANDOM,
        "Random(",
        r"\.next(?:Int|Long|Bytes)\(",
        judges.weak_random,
        r"\A(?![\s\S]*SecureRandom)[\s\S]*new Random\(",
    ),
    Sign(PIPE, "curl wget", r"\.exec\(|new ProcessBuilder\(", judges.runs_download),
)

ROUTE_WORDS = ("Mapping", "@Path", "@GET", "@POST", "Matchers(")
_MAPPING = r"\w*Mapping|GET|POST|PUT|PATCH|DELETE|Path|RestController|Controller"
_ACCESS = {
    "authenticated",
    "fullyAuthenticated",
    "hasRole",
    "hasAnyRole",
    "hasAuthority",
    "hasAnyAuthority",
    "permitAll",
}


def routes(root: SgNode) -> Iterator[Route]:
    for declaration in nodes_of(root, "class_declaration", "interface_declaration"):
        shared = _annotations(declaration)
        body = declaration.field("body")
        for method in body.children() if body else ():
            own = _annotations(method) if method.kind() == "method_declaration" else []
            if mappings := [code for name, code in own if re.fullmatch(_MAPPING, name)]:
                owner = field_text(declaration, "name")
                names = (f"{owner}.{field_text(method, 'name')}", f"{owner} {' '.join(mappings)}")
                # A method's own annotation overrides its class's.
                inherited = [] if any(says_public(name) for name, _ in own) else shared
                wrappers = frozenset(name for name, _ in inherited + own if not re.fullmatch(_MAPPING, name))
                yield Route(names, line_of(method.field("name") or method), wrappers, field_text(method, "body"))
    yield from _matchers(root)


def _annotations(declaration: SgNode) -> list[tuple[str, str]]:
    modifiers = [child for child in declaration.children() if child.kind() == "modifiers"]
    annotations = [node for child in modifiers for node in child.children() if "annotation" in node.kind()]
    return [("PermitAll" if "permitAll" in node.text() else head_of(node), node.text()) for node in annotations]


def _matchers(root: SgNode) -> Iterator[Route]:
    """Spring Security's `requestMatchers("/admin/**").hasRole("ADMIN")`."""
    for call in nodes_of(root, "method_invocation"):
        access, matcher = call.field("name"), call.field("object")
        if (
            access
            and access.text() in _ACCESS
            and matcher
            and re.search(r"Matchers$|^anyRequest$", field_text(matcher, "name"))
        ):
            for path in [literal_of(node) for node in arguments_of(matcher) if literal_of(node)] or ["any request"]:
                yield Route((path,), line_of(access), frozenset({access.text()}), "")
