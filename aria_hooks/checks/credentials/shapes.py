"""How a token format is written down: literal text and fields such as `{hex:32}`, `{alnum:20,40}` or `{url:50,}`."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aria_hooks.report import Severity

# Character classes of a regular expression.
ALPHABETS = {
    "digit": "0-9",
    "hex": "0-9a-f",
    "anyhex": "0-9a-fA-F",
    "alpha": "A-Za-z",
    "lower": "0-9a-z",
    "upper": "0-9A-Z",
    "alnum": "0-9A-Za-z",
    "word": "0-9A-Za-z_",
    "url": "0-9A-Za-z_-",
    "dotted": "0-9A-Za-z_.~-",
    "b64": "0-9A-Za-z+/",
    "any64": "0-9A-Za-z+/_-",
    "bech32": "02-9AC-HJ-NP-Z",
    "padding": "=",
}
UUID = "{anyhex:8}-{anyhex:4}-{anyhex:4}-{anyhex:4}-{anyhex:12}"


class Format(NamedTuple):
    """A token that says what it is."""

    kind: str
    title: str
    prefixes: str  # any one of these, between spaces
    body: str
    lead: str = ""  # for the few whose telltale is not at the start
    checksum: Callable[[str], str] | None = None
    severity: Severity = Severity.CRITICAL
    near: str = ""  # for a prefix that other ids have too: one of these words, in lower case, must stand nearby


class NamedFormat(NamedTuple):
    """A token that only the name it is assigned to gives away."""

    kind: str
    title: str
    names: str  # the name holds one of these, in any case and with any separators; the first is a whole name
    body: str


class Field(NamedTuple):
    alphabet: str
    lengths: str  # as between the braces of a regular expression


def pieces_of(shape: str) -> Iterator[str | Field]:
    for literal, alphabet, lengths in re.findall(r"([^{]+)|\{(\w+):([\d,]+)\}", shape):
        yield literal or Field(ALPHABETS[alphabet], lengths)


def pattern_of(shape: str) -> str:
    return "".join(
        re.escape(piece) if isinstance(piece, str) else f"[{piece.alphabet}]{{{piece.lengths}}}"
        for piece in pieces_of(shape)
    )
