"""Python imports. A lexer reads them: `ast` is ten times slower, and rejects syntax newer than the running Python."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aria_hooks.checks.imports.interface import Import, Resolver, folder_of, folders_above, join
from aria_hooks.checks.paths import is_product_code, name_of
from aria_hooks.repo.snapshot import Snapshot

PACKAGE_IS_FOLDER = False
MANIFESTS = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})

# Closing quotes are optional, so that no match ever fails and backtracks.
_STRINGS = (
    rf"{q * 3}[^{q}\\]*(?:(?:\\[\s\S]|{q}(?!{q * 2}))[^{q}\\]*)*(?:{q * 3})?|{q}[^{q}\\\n]*(?:\\[\s\S][^{q}\\\n]*)*{q}?"
    for q in "\"'"
)
_STRING_OR_COMMENT = re.compile("|".join(("#.*", *_STRINGS)))
_NEVER_IN_BRACKETS = re.compile(r"\s*(?:import|def|class|from [\w.]+ import) ")
_BLOCK = re.compile(r"(?:async\s+)?(def|class|if|elif|else|try|except|finally|with|for|while|case)\b")
_TYPE_CHECKING = re.compile(r"(?:el)?if\b[\s(]*(?:[\w.]*\.)?TYPE_CHECKING[\s)]*:")
_IMPORT = re.compile(r"(lazy\s+)?(?:from\b([\w.\s]+?))?\bimport\b")


class Scope(NamedTuple):
    """What the blocks around a statement do to it."""

    local: bool = False  # names bound here are not the module's
    type_only: bool = False
    deferred: bool = False
    conditional: bool = False
    guarded: bool = False


class Statement(NamedTuple):
    line: int
    code: str  # without strings and comments
    outer: Scope
    inner: Scope  # of its body, if it opens a block


def scan(path: str, text: str) -> list[Import]:
    last = text.rfind("import")
    if last < 0:
        return []
    ends = [end for opening in ("\ndef ", "\nclass ") if (end := text.find(opening, last)) > 0]
    return [found for statement in statements(text[: min(ends, default=None)]) for found in imports_in(statement)]


def statements(text: str) -> Iterator[Statement]:
    blocks = [(-1, Scope())]
    for line, code in _logical_lines(_STRING_OR_COMMENT.sub(_blank, text)):
        bare = code.lstrip()
        indent = len(code) - len(bare)
        while blocks[-1][0] >= indent:
            blocks.pop()
        outer = inner = blocks[-1][1]
        if block := _BLOCK.match(bare):
            inner = _enter(outer, block[1], bare)
            blocks.append((indent, inner))
        yield Statement(line, bare, outer, inner)


def imports_in(statement: Statement) -> Iterator[Import]:
    return (imported for imported, _ in bindings_in(statement))


def bindings_in(statement: Statement) -> Iterator[tuple[Import, str]]:
    """Each import, and the name that it binds."""
    if "import" not in statement.code:
        return
    _, type_only, deferred, conditional, guarded = statement.inner
    for part in statement.code.replace(":", ";").split(";"):
        part = part.strip()
        if not (start := _IMPORT.match(part)):
            continue
        package = "".join((start[2] or "").split())
        for item in part[start.end() :].strip("() \t").split(","):
            name, _, alias = " ".join(item.split()).partition(" as ")
            if name := name.replace(" ", ""):
                module, taken = (package, name) if package else (name, "")
                lazy = deferred or bool(start[1])
                imported = Import(module, taken, statement.line, type_only, lazy, conditional, guarded)
                yield imported, alias or name.partition(".")[0]


def _blank(match: re.Match[str]) -> str:
    # Brackets keep the lines of a long string in one statement.
    return "" if match[0][0] == "#" else "(" + "\n" * match[0].count("\n") + ")"


def _logical_lines(code: str) -> Iterator[tuple[int, str]]:
    pending: list[str] = []
    first = depth = 0
    for number, line in enumerate(code.split("\n"), 1):
        if depth > 0 and _NEVER_IN_BRACKETS.match(line):  # a bracket was left open
            yield first, " ".join(pending)
            pending, depth = [], 0
        if not line or line.isspace():
            continue
        if not pending:
            first = number
        pending.append(line.removesuffix("\\"))
        if "(" in line or "[" in line or "{" in line or depth:
            depth += line.count("(") + line.count("[") + line.count("{")
            depth -= line.count(")") + line.count("]") + line.count("}")
        if depth <= 0 and line[-1] != "\\":
            yield first, " ".join(pending)
            pending, depth = [], 0
    if pending:
        yield first, " ".join(pending)


def _enter(scope: Scope, keyword: str, header: str) -> Scope:
    if keyword in ("def", "class"):
        return Scope(True, scope.type_only, scope.deferred or keyword == "def", scope.conditional, scope.guarded)
    if keyword == "try" or (keyword == "with" and any(word in header for word in ("Error", "suppress", "raises"))):
        return scope._replace(guarded=True)
    if _TYPE_CHECKING.match(header):
        return scope._replace(type_only=True, conditional=True)
    return scope if keyword in ("with", "for", "while", "finally") else scope._replace(conditional=True)


def split_relative(module: str) -> tuple[int, list[str]]:
    """The number of leading dots, and the parts after them."""
    rest = module.lstrip(".")
    return len(module) - len(rest), rest.split(".") if rest else []


def is_bare_folder(imported: Import, found: str) -> bool:
    """A top-level folder without `__init__.py`, such as `examples/celery`, loses to any installed package."""
    return found.endswith("/") and "." not in imported.module


class PythonResolver(Resolver):
    SEPARATOR = "."

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._roots: dict[str, list[str]] = {}

    def resolve(self, importer: str, imported: Import) -> str | None:
        locations = self.locations(importer, imported.module)
        for location in locations:
            submodule = imported.name and self.module_at(join(location, imported.name))
            found = submodule or self.module_at(location)
            if found and (submodule or not is_bare_folder(imported, found)):
                return found
        # Not in the tree, but its package is: a compiled or generated module.
        inside = (place for place in locations if imported.module[0] == "." or self.is_package(folder_of(place)))
        return next((f"{place}.py" for place in inside), None)

    def full_name(self, imported: Import) -> str:
        return f"{imported.module}.{imported.name}"

    def locations(self, importer: str, module: str) -> list[str]:
        """Where the module may be, as paths without a suffix."""
        level, parts = split_relative(module)
        if level:
            return [join(importer, *[".."] * level, *parts)]
        top = parts[0]
        places = [join(root, *parts) for root in self._roots_of(importer) if self._provides(root, top, importer)]
        if top in sys.stdlib_module_names or any(map(self.module_at, places)) or not self._may_have_siblings(importer):
            return places
        return places + [join(root, *parts) for root in self._project_roots if self._provides(root, top, importer)]

    def module_at(self, location: str) -> str | None:
        """The module's file, or "folder/" for a package without `__init__.py`."""
        for path in (join(location, "__init__.py"), f"{location}.py"):
            if self.is_file(path):
                return path
        has_modules = any(name.endswith(".py") for name in self.snapshot.listdir(location))
        return f"{location}/" if has_modules else None

    def is_package(self, folder: str) -> bool:
        return "__init__.py" in self.snapshot.listdir(folder)

    def _provides(self, root: str, top: str, importer: str) -> bool:
        location = join(root, top)
        if top in sys.stdlib_module_names:
            return self.is_package(location) and importer.startswith(f"{location}/")
        return self.is_folder(location) or (self.is_file(f"{location}.py") and importer != f"{location}.py")

    def _roots_of(self, importer: str) -> list[str]:
        """The folders that may be on `sys.path` when the importer runs, nearest first."""
        folder = folder_of(importer)
        if folder not in self._roots:
            above = [root for root in folders_above(importer) if not root or not self.is_package(root)]
            sources = [join(root, name) for root in above for name in ("src", "lib")]
            self._roots[folder] = above + [root for root in sources if self.is_folder(root) and root not in above]
        return self._roots[folder]

    def _may_have_siblings(self, importer: str) -> bool:
        """Whether the repository looks like several projects. Finding them means listing every file."""
        is_nested = any(
            MANIFESTS & self.snapshot.listdir(folder).keys() for folder in folders_above(importer) if folder
        )
        return is_nested or "workspace" in (self.snapshot.text("pyproject.toml") or "")

    @cached_property
    def _project_roots(self) -> list[str]:
        projects = {folder_of(path) for path in self.snapshot.paths if name_of(path) in MANIFESTS}
        real = (project for project in sorted(projects) if is_product_code(join(project, "setup.py")))
        return [root for project in real for root in (join(project, "src"), project)]


resolver = PythonResolver
