"""JavaScript and TypeScript imports, and the `<script>` blocks of Vue and Svelte files."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aria_hooks.checks.imports.interface import Import, TooComplex
from aria_hooks.checks.imports.js_resolver import JavaScriptResolver
from aria_hooks.checks.paths import language_of
from aria_hooks.checks.syntax import line_of, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PACKAGE_IS_FOLDER = False
resolver = JavaScriptResolver

_FUNCTIONS = frozenset(
    {"function_declaration", "function_expression", "arrow_function", "method_definition"}
    | {"generator_function", "generator_function_declaration"}
)
_CONDITIONS = frozenset({"if_statement", "ternary_expression", "switch_statement", "binary_expression", "catch_clause"})
_TYPES = frozenset({"type_annotation", "type_alias_declaration", "type_query", "type_arguments"})
_CALL = re.compile(r"(?:require|import)\s*\(")
MAX_DEPTH = 200
MAX_LINE_WORK = 10**9  # imports times characters on the longest line: finding a node's position scans its line


def scan(path: str, text: str) -> list[Import]:
    mentions = sum(map(text.count, ("import", "require", "from")))
    if not mentions:
        return []
    if mentions * max(map(len, text.split("\n"))) > MAX_LINE_WORK:
        raise TooComplex("too many imports on very long lines")
    root = tree_of(path, text)
    found = [imported for node in root.children() for imported in static_imports(node)]
    if _CALL.search(text):
        found += _calls(root)
    if path.endswith((".d.ts", ".d.mts", ".d.cts")):
        return [imported._replace(type_only=True) for imported in found]
    return found


def tree_of(path: str, text: str) -> SgNode:
    language = language_of(path)
    return parse(text, language) if language else parse(_scripts(text), "typescript")


def static_imports(statement: SgNode) -> Iterator[Import]:
    """Of a top-level `import` or `export ... from`."""
    if statement.kind() not in ("import_statement", "export_statement"):
        return
    holder = next((c for c in statement.children() if c.kind() == "import_require_clause"), statement)
    if (source := holder.field("source")) is None:
        return
    module, line, all_types = source.text()[1:-1], line_of(statement), _is_type(statement)
    names = list(_names(statement)) or [("", False)]
    yield from (Import(module, name, line, all_types or is_type) for name, is_type in names)


def _names(node: SgNode) -> Iterator[tuple[str, bool]]:
    for child in node.children():
        kind = child.kind()
        if kind in ("import_clause", "named_imports", "export_clause"):
            yield from _names(child)
        elif kind in ("import_specifier", "export_specifier") and (name := child.field("name")):
            yield name.text().strip("\"'"), _is_type(child)
        elif kind in ("identifier", "*"):
            yield "default" if kind == "identifier" else "*", False
        elif kind in ("namespace_import", "namespace_export"):
            yield "", False


def _is_type(node: SgNode) -> bool:
    # The grammars take Flow's `import type` and TypeScript's `export type *` for errors.
    return any(c.kind() in ("type", "ERROR") and c.text() in ("type", "typeof") for c in node.children()[:2])


def _calls(root: SgNode) -> Iterator[Import]:
    """`require(...)` and `import(...)`. The walk goes down only where the text has one: going up is slow."""
    pending = [(root, Import("", "", 0), 0)]
    while pending:
        node, outer, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise TooComplex(f"an import is nested more than {MAX_DEPTH} deep")
        kind = node.kind()
        inner = outer._replace(
            type_only=outer.type_only or kind in _TYPES,
            deferred=outer.deferred or kind in _FUNCTIONS,
            conditional=outer.conditional or kind in _CONDITIONS,
            guarded=outer.guarded or kind == "try_statement" or (kind == "member_expression" and _catches(node)),
        )
        children = node.children()
        if kind == "call_expression" and (module := _module_of(*children[:2])):
            yield inner._replace(module=module, line=line_of(node), deferred=inner.deferred or node.text()[0] == "i")
        pending += ((child, inner, depth + 1) for child in reversed(children) if _CALL.search(child.text()))


def _module_of(callee: SgNode, arguments: SgNode) -> str | None:
    if callee.text() not in ("require", "import"):
        return None
    first = next((child for child in arguments.children() if child.is_named() and child.kind() != "comment"), None)
    is_literal = first is not None and first.kind() in ("string", "template_string") and "${" not in first.text()
    return first.text()[1:-1] if first and is_literal else None


def _catches(access: SgNode) -> bool:
    return access.children()[-1].text() in ("catch", "rejects", "toThrow", "toThrowError")


def _scripts(text: str) -> str:
    """The script blocks of a component, each on its own lines."""
    parts = re.split(r"(?m)(^<script\b(?:[^<>\"]|\"[^\"\n]*\")*>|</script>)", text)
    is_code = [index > 0 and parts[index - 1].startswith("<script") for index in range(len(parts))]
    return "".join(part if code else "\n" * part.count("\n") for part, code in zip(parts, is_code, strict=True))
