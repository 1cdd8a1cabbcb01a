"""Finds and sets keys in the text of valid JSON, so that errors have lines and an edit changes nothing else."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple


class Member(NamedTuple):
    key_start: int
    start: int
    end: int


def line_of_key(text: str, keys: Sequence[str | int]) -> int:
    """The line of the deepest of `keys` that exists."""
    position = start = _skip(text, 0)
    for key in keys:
        member = _members(text, start).get(key)
        if member is None:
            break
        position, start = member.key_start, member.start
    return text.count("\n", 0, position) + 1


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    start = _skip(text, 0)
    for depth, key in enumerate(keys):
        members = _members(text, start)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            spacing = text[start + 1 : _skip(text, start + 1)]
            added = f"{spacing}{json.dumps(key)}: {json.dumps(value)}{',' if members else ''}"
            return text[: start + 1] + added + text[start + 1 :]
        _, start, end = members[key]
    return text[:start] + json.dumps(value) + text[end:]


def _members(text: str, start: int) -> dict[str | int, Member]:
    """Of the object or array at `start`."""
    members: dict[str | int, Member] = {}
    read = json.JSONDecoder().raw_decode
    position = _skip(text, start + 1)
    while text[start] in "{[" and text[position] not in "}]":
        key_start = position
        key: str | int = len(members)
        if text[start] == "{":
            key, key_end = read(text, position)
            position = _skip(text, key_end)
        end = read(text, position)[1]
        members[key] = Member(key_start, position, end)
        position = _skip(text, end)
    return members


def _skip(text: str, position: int) -> int:
    token = re.compile(r"[^\s,:\ufeff]").search(text, position)
    return token.start() if token else len(text)
