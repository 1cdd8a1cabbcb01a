"""Makes credentials that look real, so that none has to be written down in an example or a test."""

import base64
import hashlib
import re
import textwrap

from aria_hooks.checks.credentials.shapes import Format, pieces_of


def fake(shape: str, seed: str = "") -> str:
    """The same for the same shape and seed."""
    return "".join(
        piece if isinstance(piece, str) else _field(piece.alphabet, piece.lengths, f"{seed}{shape}{place}")
        for place, piece in enumerate(pieces_of(shape))
    )


def fake_token(row: Format, seed: str = "") -> str:
    if row.kind == "jwt":
        header, claims = (_base64url(part) for part in ('{"alg":"HS256"}', '{"sub":"deploy","scope":"all"}'))
        return f"{header}.{claims}.{fake('{url:43}', seed)}"
    token = fake(row.lead + row.prefixes.split()[0] + row.body, seed)
    return row.checksum(token) if row.checksum else token


def fake_private_key(label: str = "RSA PRIVATE KEY", seed: str = "") -> str:
    body = "\n".join(textwrap.wrap(fake("MIIE{b64:400}", seed), 64))
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n"


def _field(alphabet: str, lengths: str, seed: str) -> str:
    characters = re.findall(f"[{alphabet}]", bytes(range(128)).decode())
    noise = hashlib.shake_256(seed.encode()).digest(int(lengths.partition(",")[0]))
    return "".join(characters[byte % len(characters)] for byte in noise)


def _base64url(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
