"""Tokens in a vendor's format."""

import re
import time
from collections.abc import Iterator
from functools import cache
from typing import Any

from aria_hooks.checks.credentials.formats import FORMATS
from aria_hooks.checks.credentials.published import is_published
from aria_hooks.checks.credentials.randomness import is_placeholder, is_random
from aria_hooks.checks.credentials.secret import MASK, Secret
from aria_hooks.checks.credentials.shapes import Format, pattern_of
from aria_hooks.report import Severity

# An escape such as \n or %3D ends in a letter or digit, and `bot` is how Telegram's URLs hold a token.
_START = r"(?:^|[^0-9A-Za-z]|\\[nrt]|%[0-9A-Fa-f]{2}|\\u00[0-9A-Fa-f]{2}|/bot)"
# Blanks what no token holds. Splitting there is several times as fast as a pattern.
_RUNS = bytes(code if code < 128 and (chr(code).isalnum() or chr(code) in "_+/=.:~$?-") else 32 for code in range(256))
_CONTEXT = 300  # characters either side
# A key that is meant to be seen: in a browser or an app, or as the signer's name in a presigned URL.
_PUBLIC_USES = {
    "google-api-key": "authdomain firebase maps.google current_key <key>api_key geo.api_key public_",
    "google-client-secret": '"installed" "redirect_uris":["http://localhost"] urn:ietf:wg:oauth:2.0:oob',
    "aws-access-key": "x-amz-credential= ?awsaccesskeyid= &awsaccesskeyid= &amp;awsaccesskeyid= u0026awsaccesskeyid=",
}


def find_tokens(text: str) -> Iterator[Secret]:
    if not (formats := _possible_formats(text)):
        return
    raw = text.encode("ascii", "replace")  # a byte for each character, so offsets carry over
    claimed: set[int] = set()
    for row in formats:
        for match in _pattern(row).finditer(raw):
            start, end = match.span(1)
            if start not in claimed and not raw[end : end + 1].isalnum() and not _is_inside_blob(text, start, end):
                claimed.add(start)
                yield _token(row, text, start, match.end(2), end)


def _possible_formats(text: str) -> list[Format]:
    """Nearly always none, and then no pattern is compiled."""
    runs = [run.decode() for run in text.encode("utf-8", "replace").translate(_RUNS).split() if len(run) >= 16]
    dense = " ".join(filter(re.compile(r"[0-9][A-Za-z]|[A-Z][0-9]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]").search, runs))
    if not dense:
        return []
    return list(dict.fromkeys(row for prefix, row in _prefixes() if prefix in dense))


@cache
def _prefixes() -> tuple[tuple[str, Format], ...]:
    return tuple((prefix, row) for row in FORMATS for prefix in row.prefixes.split())


@cache
def _pattern(row: Format) -> Any:
    import re2

    prefixes = "|".join(map(re.escape, row.prefixes.split()))
    options = re2.Options()
    options.log_errors = False  # on long base64 it falls back to a slower search, and would say so on stderr
    return re2.compile(f"{_START}({pattern_of(row.lead)}({prefixes}){pattern_of(row.body)})".encode(), options)


def _is_inside_blob(text: str, start: int, end: int) -> bool:
    """Enough base64 spells any short prefix by chance."""
    before = text[max(0, start - 40) : start]
    is_encoded = re.fullmatch(r"[0-9A-Za-z+/]{40}|[0-9A-Za-z_-]{40}", before) and is_random(before, 0.3)
    return bool(is_encoded and re.match(r"[+/_-][0-9A-Za-z+/_-]{8}", text[end : end + 9]))


def _token(row: Format, text: str, start: int, prefix_end: int, end: int) -> Secret:
    value = text[start:end]
    hidden = start if row.lead else prefix_end
    around = f"{text[max(0, start - _CONTEXT) : start]} {text[end : end + _CONTEXT]}".lower()
    is_vendors = not row.near or any(word in around for word in row.near.split())
    severity = _severity(row, value, text[hidden:end]) if is_vendors else None
    proven = row.checksum(value) == value if row.checksum else None
    if severity and proven is False:
        severity = Severity.MAJOR  # made up, mistyped, or of a kind whose checksum has changed
    if severity and any(use in around for use in _PUBLIC_USES.get(row.kind, "").split()):
        severity = Severity.MINOR
    shown = text[start:hidden] + MASK
    return Secret(row.kind, severity, (start, end), ((hidden, end),), (value,), shown, proven, is_vendors)


def _severity(row: Format, value: str, body: str) -> Severity | None:
    # Ids and dates inside a token are not random, so its longest field speaks for it.
    longest = max(re.split(r"[-_./$:]", body), key=len)
    if is_placeholder(body[:60]) or is_published(body) or not is_random(longest if len(longest) >= 20 else body, 0.6):
        return None
    return _jwt_severity(value) if row.kind == "jwt" else row.severity


def _jwt_severity(token: str) -> Severity | None:
    import base64

    from aria_hooks.documents import parse_json

    try:
        claims = parse_json(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    except ValueError:
        return None
    if not isinstance(claims, dict):
        return None
    expiry = claims.get("exp")
    is_expired = isinstance(expiry, int | float) and expiry < time.time()
    is_sample = claims.get("sub") == "1234567890" or claims.get("iss") == "supabase-demo"
    return None if is_expired or is_sample or claims.get("role") == "anon" else Severity.MAJOR
