"""Each function takes a token and returns it with the checksum that it should end in."""

import zlib

BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
BASE36 = "0123456789abcdefghijklmnopqrstuvwxyz"
BECH32 = "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"


def crc_base62(token: str) -> str:
    """GitHub: the CRC-32 of what lies between the prefix and the last six characters."""
    return token[:-6] + _digits(zlib.crc32(token[4:-6].encode()), BASE62, 6)


def crc_base36(token: str) -> str:
    """GitLab's routable tokens: the CRC-32 of all that precedes the last seven characters."""
    return token[:-7] + _digits(zlib.crc32(token[:-7].encode()), BASE36, 7)


def crc_hex(token: str) -> str:
    """Grafana: the CRC-32 of all that precedes the last underscore, low byte first."""
    return token[:-8] + zlib.crc32(token[:-9].encode()).to_bytes(4, "little").hex()


def bech32(token: str) -> str:
    """BIP 173, in upper case as age writes its identities."""
    label, _, data = token[:-6].rpartition("1")
    codes = label.lower().encode()
    state = 1
    for value in (*(c >> 5 for c in codes), 0, *(c & 31 for c in codes), *map(BECH32.index, data), *bytes(6)):
        overflow, state = state >> 25, (state & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate((0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)):
            state ^= generator if overflow >> bit & 1 else 0
    return token[:-6] + _digits(state ^ 1, BECH32, 6)


def _digits(number: int, alphabet: str, width: int) -> str:
    return "".join(alphabet[number // len(alphabet) ** place % len(alphabet)] for place in reversed(range(width)))
