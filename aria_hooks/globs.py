"""Path patterns, as settings and agent rules write them."""

import re
from collections.abc import Callable
from functools import cache

import re2

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@cache
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """`*` stops at a slash and `**` crosses it; `{a,b}` and `[ab]` give choices.

    As in `.gitignore`, a pattern with no inner slash matches at any depth, and a folder matches all beneath it.
    """
    if not patterns:
        return lambda path: False
    compiled = re2.compile("(?s)(?:" + "|".join(map(_anchored, patterns)) + ")(?:/.*)?")
    return lambda path: compiled.fullmatch(path.encode(errors="replace").decode()) is not None


def _anchored(pattern: str) -> str:
    pattern = pattern.replace("\\", "/").rstrip("/")
    any_depth = "" if "/" in pattern else _WILDCARDS["**/"]
    return any_depth + _translate(pattern.removeprefix("./").removeprefix("/"))


def _translate(pattern: str) -> str:
    return re.sub(r"(?s)\*\*/|\*\*|\{[^{}]*\}|\[!?(?:a-z|A-Z|0-9|[\w.])+\]|.", _translate_token, pattern)


def _translate_token(match: re.Match[str]) -> str:
    token = match[0]
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if len(token) == 1:
        return str(re2.escape(token))
    if token[0] == "{":
        return "(?:" + "|".join(map(_translate, token[1:-1].split(","))) + ")"
    # `[id]` is also a folder name in many web frameworks.
    return f"(?:{token.replace('[!', '[^/')}|{re2.escape(token)})"
