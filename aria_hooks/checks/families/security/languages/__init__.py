"""One module for each language: the signs of a fault in its libraries, and how its frameworks declare routes."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from aria_hooks.checks.paths import JS_LANGUAGES

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from aria_hooks.checks.families.security.guards import Route
    from aria_hooks.checks.families.security.sites import Sign


class Language(Protocol):
    SIGNS: Sequence[Sign]
    ROUTE_WORDS: Sequence[str]  # a file with routes holds one

    def routes(self, root: SgNode) -> Iterable[Route]: ...


def language_for(name: str) -> Language:
    return cast(Language, import_module(f"{__name__}.{'javascript' if name in JS_LANGUAGES else name}"))
