"""What a JavaScript or TypeScript module offers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, cast

from aria_hooks.checks.bare_code import bare_lines
from aria_hooks.checks.families.broken_imports.catalog import Catalog, Exports
from aria_hooks.checks.imports.interface import Import, LineCounter, folders_above, table
from aria_hooks.checks.imports.javascript import static_imports, tree_of
from aria_hooks.checks.imports.js_resolver import JavaScriptResolver, is_relative
from aria_hooks.checks.paths import language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# CommonJS decides its names at run time, and ambient declarations add to modules from afar.
_NOT_PLAIN_ES = r"\bmodule\.exports\b|(?<![\w.$])exports\s*[.\[,]|\bexport\s*=|\bexport\s+import\b|\bdeclare\s+module\b"
_WHOLE_MODULE = (
    r"(?m)^(?:(?:const|let|var) (?P<required>[\w$]+|\{[\w$\s,:=]{1,2000}\}) = require\("
    r"""|import \* as (?P<space>[\w$]+) from )["'](?P<module>[^"'\n]{1,300})["']\)?;?[ \t]*(?://.*)?$"""
)
_KEY_WITHOUT_DEFAULT = r"[{,]\s*([\w$]+)\s*(?::\s*[\w$]+\s*)?(?=[,}])"
_CALL_OR_BARE_NAME = r"(?<![\w$.])([\w$]+)(?:\.([\w$]+)\(|(?![\w$.]))"
_PROBE = r"(?<![\w$.])([\w$]+)\.([\w$]+)(?![\w$(])"  # tested or assigned, a member may well be absent
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_HOLDS_NAMES = frozenset({"ambient_declaration", "lexical_declaration", "variable_declaration"})


class JavaScriptCatalog(Catalog):
    @property
    def _resolver(self) -> JavaScriptResolver:
        return cast(JavaScriptResolver, self.sources.resolver("javascript"))

    def locations(self, importer: str, module: str) -> list[str]:
        return self._resolver.locations(importer, module)

    def files_at(self, location: str) -> list[str]:
        return list(self._resolver.files_at(location))

    def read_exports(self, path: str, text: str) -> Exports:
        if language_of(path) is None or ".d." in path.rpartition("/")[2]:
            return Exports(is_open=True)
        root = tree_of(path, text)
        if (assigned := _assigned_exports(root, text)) is not None:
            return Exports(frozenset({"default", *assigned}))
        statements = [node for node in root.children() if node.kind() == "export_statement"]
        names = {name for statement in statements for name in _exported(statement)}
        stars = [imported for node in statements for imported in static_imports(node) if imported.name == "*"]
        is_module = bool(statements) or any(node.kind() == "import_statement" for node in root.children())
        is_open = not is_module or bool(re.search(_NOT_PLAIN_ES, text))
        if root.find(kind="ERROR"):  # syntax that the grammar lacks may hide an export
            names.update(re.findall(r"[\w$]+", text))
            is_open = is_open or len(re.findall(r"\bexport\s+(?:type\s+)?\*\s*from", text)) > len(stars)
        return Exports(frozenset(names), tuple(stars), is_open, None)

    def read_members(self, path: str, text: str) -> Iterator[Import]:
        real = {imported[:3] for imported in self.sources.imports(path) if not imported.guarded}
        counter = LineCounter(text)
        calls = cache(lambda: _calls_by_owner(text))
        for binding in re.finditer(_WHOLE_MODULE, text):
            owner, module = binding["required"] or binding["space"], binding["module"]
            first, last = counter.at(binding.start()), counter.at(binding.end())
            if (module, "", last) not in real:
                continue
            if owner.startswith("{"):
                yield from (Import(module, key, first) for key in re.findall(_KEY_WITHOUT_DEFAULT, owner))
            elif sum(not name for name, _ in calls()[owner]) == 1:  # bare a second time, it may be another variable
                yield from (Import(module, name, line) for name, line in calls().pop(owner) if name)

    def travels_by_star(self, name: str) -> bool:
        return name != "default"

    def may_come_from_elsewhere(self, importer: str, module: str) -> bool:
        locations = self.locations(importer, module)
        if any(
            place.startswith("..") or self.may_appear_at(place, ("", ".js", ".ts", "/index.js")) for place in locations
        ):
            return True
        if is_relative(module):
            return False
        package = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
        manifests = map(self._resolver.manifest, folders_above(importer))
        is_installed = any(package in table(manifest.get(key)) for manifest in manifests for key in _DEPENDENCY_TABLES)
        # With no location left, an alias has gone from tsconfig, and a bundler may still know it.
        return not locations or (is_installed and not self._resolver.in_workspace(module)) or package in _NODE_MODULES

    def spell(self, imported: Import) -> str:
        taken = {"": "", "*": "* from ", "default": "(default) from "}.get(
            imported.name, f"{{ {imported.name} }} from "
        )
        return f"import {taken}'{imported.module}'"


# Built-in modules whose names projects also use for their own, under `baseUrl`.
_NODE_MODULES = frozenset(
    {"assert", "constants", "crypto", "domain", "events", "http", "path", "stream", "url", "util"}
)


def _calls_by_owner(text: str) -> dict[str, list[tuple[str, int]]]:
    """For each name, the members called on it and their lines; "" where it stands bare."""
    calls = defaultdict(list)
    probed = set(re.findall(_PROBE, text))
    for number, line in enumerate(bare_lines(text, "javascript"), 1):
        for owner, name in re.findall(_CALL_OR_BARE_NAME, line):
            if (owner, name) not in probed:
                calls[owner].append((name, number))
    return calls


def _assigned_exports(root: SgNode, text: str) -> set[str] | None:
    """Of a CommonJS module whose every mention of `exports` is a plain assignment at its top level."""
    mentions = len(re.findall(r"(?<![\w$])exports\b", text))
    if not mentions or re.search(r"(?m)^export\b|^this\.", text) or root.find(kind="ERROR"):
        return None
    names: set[str] = set()
    for statement in root.children():
        assignment = statement.child(0) if statement.kind() == "expression_statement" else None
        target, value = (assignment.field("left"), assignment.field("right")) if assignment else (None, None)
        match = re.fullmatch(r"module\.exports|(?:module\.)?exports\.([\w$]+)", target.text()) if target else None
        if not match or not value:
            continue
        keys = [match[1]] if match[1] else _keys(value)
        if keys is None:
            return None
        names.update(keys)
        mentions -= 1
    return None if mentions else names


def _keys(value: SgNode) -> list[str] | None:
    """Of an object literal with no spread and no computed key."""
    entries = (entry for entry in value.named_children() if entry.kind() != "comment")
    keys = [(entry.field("key") or entry.field("name") or entry).text().strip("\"'") for entry in entries]
    return keys if value.kind() == "object" and all(re.fullmatch(r"[\w$]+", key) for key in keys) else None


def _exported(statement: SgNode) -> Iterator[str]:
    children = statement.children()
    if any(child.kind() == "default" for child in children):
        yield "default"
        return
    pending = [child for child in children if child.is_named() and child.kind() not in ("string", "decorator")]
    while pending:
        node = pending.pop()
        if node.kind() in (*_HOLDS_NAMES, "export_clause"):
            pending += node.children()
        elif node.kind() == "namespace_export":
            yield node.children()[-1].text().strip("\"'")
        elif name := node.field("alias") or node.field("name"):
            yield from re.findall(r"[^\s\"'{}\[\],:=.]+", name.text())  # generously, for a destructuring pattern


catalog = JavaScriptCatalog
