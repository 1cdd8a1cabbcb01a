"""What source files import. A language is one module that fits `Language`, and a row in `_MODULES`."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from aria_hooks.checks.paths import suffix_of

if TYPE_CHECKING:
    from aria_hooks.checks.imports.interface import Language

_MODULES = {
    "python": "py",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "jvm": "java kt",
    "rust": "rs",
}
_MODULE_BY_SUFFIX = {suffix: module for module, suffixes in _MODULES.items() for suffix in suffixes.split()}


def language_name(path: str) -> str | None:
    return _MODULE_BY_SUFFIX.get(suffix_of(path))


def load_language(name: str) -> Language:
    return cast("Language", import_module(f"{__name__}.{name}"))
