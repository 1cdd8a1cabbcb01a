"""JavaScript and TypeScript names that are still in use after the change drops their import."""

import re
from collections import defaultdict
from collections.abc import Iterator

from aria_hooks.checks.bare_code import bare_lines
from aria_hooks.checks.families.conventions.rules import UNDEFINED
from aria_hooks.checks.novelty import added_text, removed_text
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding

_BINDINGS = (
    r"""(?m)^import ([\w$\s,{}*]{1,2000})\bfrom ["']"""
    r"""|^(?:const|let|var) ([\w$\s,{}:]{1,2000})= require\(["']"""
)
# What runtimes, test runners and compilers provide without an import.
_GLOBALS = (
    "React Promise Map Set Symbol URL URLSearchParams Buffer Blob File FormData Headers Request Response WebSocket "
    "AbortController TextEncoder TextDecoder Event EventTarget Image Text Worker Intl $ _ jQuery process console "
    "crypto fetch performance window document location history navigator screen open name event setTimeout setInterval "
    "setImmediate structuredClone atob btoa describe it test expect assert jest vi cy before after beforeEach "
    "afterEach beforeAll afterAll defineProps defineEmits defineExpose withDefaults"
)
_AUTO_IMPORTED = r"use[A-Z]|(?:ref|computed|reactive|watch|on[A-Z]\w+|define[A-Z]\w+)$"  # by Nuxt and its like


def check_dropped_imports(files: list[FileChange]) -> Iterator[Finding]:
    for file in files:
        if not file.new_text or not file.old_text or not (removed := removed_text(file)).strip():
            continue
        dropped = (_bindings(file.old_text) & _words(removed)) - _words(_without_uses(added_text(file)))
        dropped -= _bindings(file.new_text) | set(_GLOBALS.split())
        dropped = {name for name in dropped if name in file.new_text and not re.match(_AUTO_IMPORTED, name)}
        if dropped and "/* global" not in file.new_text:
            yield from _still_used(file, dropped)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text))


def _without_uses(text: str) -> str:
    return re.sub(r"(?<![\w$])[\w$]+[.(]", "", text)


def _bindings(text: str) -> set[str]:
    clauses = " ".join(imported or required for imported, required in re.findall(_BINDINGS, text))
    return _words(re.sub(r"(?<![\w$])[\w$]+(?: as |:)|\b(?:type|as) ", "", clauses))


def _still_used(file: FileChange, names: set[str]) -> Iterator[Finding]:
    """With no scopes to go by, a name counts only if every mention is plainly a use, so that none can declare it."""
    uses = defaultdict(list)
    for number, line in enumerate(bare_lines(file.new_text, "javascript"), 1):
        for match in re.finditer(r"(?<![\w$.])[\w$]+", line):
            if match[0] in names:
                before, after = line[max(0, match.start() - 12) : match.start()], line[match.end() : match.end() + 200]
                uses[match[0]].append(number if _is_use(before, after) else 0)
    for name, lines in sorted(uses.items()):
        if all(lines):
            message = f"`{name}` is still used, but the change removed its import"
            yield UNDEFINED.finding(file.path, lines[0], message, file.new_lines[lines[0] - 1], key=name)


def _is_use(before: str, after: str) -> bool:
    if before.endswith(("<", "</", "new ", "extends ")):
        return not after.startswith((">(", " extends", ",", "> "))  # or else it may be a type parameter
    is_definition = "function" in before or (not before.strip() and re.search(r"\)(?::.*| ?\{)$|\($", after.rstrip()))
    return re.match(r"\.[\w$]", after) is not None or (after.startswith("(") and not is_definition)
