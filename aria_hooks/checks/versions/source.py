"""Reads versions from source code and from VERSION files."""

import re
from collections.abc import Iterator
from functools import partial

from aria_hooks.checks.versions.declaration import Declaration, line_at
from aria_hooks.checks.versions.meaning import VERSION

_CONSTANT = (
    r"(?mi)^(?P<indent>[ \t]{0,16})"
    r"(?:(?:export|pub(?:lic)?|private|internal|static|final|const|var|let|va?l|readonly|string|#define) ){0,5}"
    r"(?:module\.)?(?:exports\.)?"
    r"(?P<name>[_@]{0,2}(?:(?:app|cli|lib|sdk|pkg|package|plugin)_?)?version(?:_info)?_{0,2})"
    r"(?: ?: ?[\w&'\[\] ]{1,20}| string| = _{0,2}version_{0,2})?[ \t]{0,40}[= ] ?"
    r"""(?:["'`](?P<text>v?\d[\w.+-]{2,80})["'`]|\((?P<tuple>\d{1,9}, ?\d[\w"', ]{0,60})\))"""
)
_PART = r"""(?mi)^[\w \t#]{0,40}?(major|minor|patch|tiny|micro|pre)(?:level|_version)?[ \t]{0,20}[= ] ?["']?([\w.]+)"""


def constant(text: str, language: str | None) -> Iterator[Declaration]:
    words = (word.start() for word in re.finditer("ersion|ERSION", text))  # trying each line is far slower
    starts = {text.rfind("\n", max(0, position - 200), position) + 1 for position in words}
    for match in map(partial(re.compile(_CONSTANT).match, text), sorted(starts)):
        if match and (not match["indent"] or _may_be_indented(match["name"], language)):
            version = match["text"] or _from_tuple(match["tuple"])
            yield Declaration(version, line_at(text, match.start()))
            return


def _may_be_indented(name: str, language: str | None) -> bool:
    """Elsewhere an indented name is a local variable, an argument or one class's attribute."""
    return language in ("go", "elixir") or (language in ("ruby", "java", "kotlin", "csharp", "php") and name < "a")


def _from_tuple(items: str) -> str:
    """`(5, 2, 0, "alpha", 1)`, in the shape of `sys.version_info`."""
    return ".".join(item.strip("\"' ") for item in items.split(",") if item.strip())


def in_parts(text: str) -> Iterator[Declaration]:
    """`MAJOR = 1`, `MINOR = 2` and so on, each on its own line."""
    found = {match[1].lower(): match for match in reversed(list(re.finditer(_PART, text)))}
    if "major" in found and "minor" in found:
        parts = [found[name][2] for name in ("major", "minor", "patch", "tiny", "micro", "pre") if name in found]
        version = ".".join(part for part in parts if part not in ("nil", "None", "null"))
        yield Declaration(version, line_at(text, found["major"].start()))


def plain(text: str) -> Iterator[Declaration]:
    """In prose, the first version that stands alone or is labelled as the version; others are of other things."""
    label = r"(?:(?:current|project|plugin|app|当前|项目|插件)[ _]?)?(?:version|版本号?)[\s*_`:：=|\"']{1,12}"
    alone = rf"(?mi)^[ \t>#*_`|-]{{0,12}}(?:{label}({VERSION})|({VERSION})[ \t*_`]{{0,12}}(?:$|[#(]))"
    if match := re.search(alone, text) or re.match(rf"(?:[\w-]{{1,40}} ){{0,3}}({VERSION})(?:\s|$)", text):
        group = match.lastindex or 0
        yield Declaration(match[group], line_at(text, match.start(group)))
    else:
        yield from in_parts(text)
