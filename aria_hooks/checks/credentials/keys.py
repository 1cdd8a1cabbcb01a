"""Private keys: PEM, OpenSSH, PGP and PuTTY, as a file, in a string, in a comment, or encoded once more."""

import re
from collections.abc import Iterator

from aria_hooks.checks.credentials.randomness import is_placeholder, is_random
from aria_hooks.checks.credentials.secret import MASK, Secret, Span
from aria_hooks.report import Severity

KIND = "private-key"
_HEADER = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_FOOTER = r"-{4,5} ?END |Private-MAC"
_ENCODED_HEADER = "LS0tLS1CRUdJTi"  # "-----BEGIN" in base64, as Kubernetes and CI variables hold keys
_MAX_LENGTH = 32_000
_MAX_GAP = 300  # between two lines of a key: quotes, indentation, a line number, PEM's own headers


def may_hold_key(text: str) -> bool:
    return "PRIVATE KEY" in text or "Private-Lines: " in text


def find_private_keys(text: str) -> Iterator[Secret]:
    if may_hold_key(text):
        headers = list(re.finditer(_HEADER, text))
        limits = [header.start() for header in headers[1:]] + [len(text)]
        for header, limit in zip(headers, limits, strict=False):
            yield from _key(text, header, min(limit, header.end() + _MAX_LENGTH))
    if _ENCODED_HEADER in text:
        for match in re.finditer(_ENCODED_HEADER + r"[0-9A-Za-z+/]{100,}=*", text):
            yield from _encoded_key(match)


def find_key_lines(text: str) -> Iterator[Span]:
    """Full lines of base64, which is all that a hunk or a search result shows of a key."""
    for match in re.finditer(r"(?<![0-9A-Za-z+/])[0-9A-Za-z+/]{64,77}(?![0-9A-Za-z+/=])", text):
        start, end = _without_diff_sign(text, match.span())
        if end - start in (63, 64, 69, 70, 75, 76) and _is_key_material(match[0]):
            yield start, end


def _key(text: str, header: re.Match[str], limit: int) -> Iterator[Secret]:
    # Blanking escapes keeps the offsets, and keeps the n of \n out of the next line.
    block = re.sub(r"\\[nr]", "  ", text[header.end() : limit])
    footer = re.search(_FOOTER, block)
    lines = _body_lines(block[: footer.start()] if footer else block)
    if not lines:
        return
    parts = tuple(block[start:end] for start, end in lines)
    is_closed = footer is not None and footer.start() - lines[-1][1] <= _MAX_GAP
    # A blank line, `=` and a checksum may follow the last line, which may be as short as four characters.
    tail = block[lines[-1][1] : footer.start()] if footer and is_closed else ""
    short = [(lines[-1][1] + m.start(), lines[-1][1] + m.end()) for m in re.finditer(r"[0-9A-Za-z+/]{2,}", tail)]
    spans = [(header.end() + start, header.end() + end) for start, end in lines + short]
    hidden = tuple(_without_diff_sign(text, span) for span in spans if not text[span[0] : span[1]].isdigit())
    preamble = header[0] + block[: lines[0][0]]
    severity = _severity(
        preamble, block[: footer.start() if footer and is_closed else lines[-1][1] + 4], "".join(parts), is_closed
    )
    whole = header.start(), spans[-1][1]
    yield Secret(KIND, severity, whole, hidden, parts, f"{header[0]} {MASK}", is_settled=False)


def _body_lines(block: str) -> list[Span]:
    lines: list[Span] = []
    for match in re.finditer(r"[0-9A-Za-z+/]{20,}", block):
        if match.start() - (lines[-1][1] if lines else 0) > _MAX_GAP:
            break
        # The first line of an OpenSSH key is mostly A's.
        if _is_key_material(match[0]) or "AAAA" in match[0]:
            lines.append(match.span())
    return lines


def _is_key_material(run: str) -> bool:
    return run != run.lower() and run != run.upper() and is_random(run, 0.5)


def _severity(preamble: str, block: str, body: str, is_closed: bool) -> Severity | None:
    is_whole = len(body) >= (60 if is_closed else 300) and "..." not in block and "…" not in block
    if not is_whole or is_placeholder(body[:40]):
        return None
    has_cipher = body.startswith("b3BlbnNzaC1rZXktdjEAAAAA") and not body.startswith("BG5vbmU", 24)  # not "none"
    return Severity.MAJOR if "ENCRYPTED" in preamble or has_cipher else Severity.CRITICAL


def _encoded_key(match: re.Match[str]) -> Iterator[Secret]:
    import base64

    decoded = base64.b64decode(match[0][: len(match[0]) // 4 * 4]).decode("ascii", "replace")
    for key in find_private_keys(decoded.replace(_ENCODED_HEADER, "")):
        yield key._replace(span=match.span(), hidden=(match.span(),), parts=(match[0],), shown=f"base64 of {key.shown}")
        return


def _without_diff_sign(text: str, span: Span) -> Span:
    start, end = span
    return (start + 1, end) if text[start] == "+" and text[start - 1 : start] in ("\n", "") else span
