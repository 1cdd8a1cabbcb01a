"""What a Python module offers."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from aria_hooks.checks.families.broken_imports.catalog import Answer, Catalog, Exports
from aria_hooks.checks.imports.interface import Import, folder_of, folders_above, join
from aria_hooks.checks.imports.python import MANIFESTS, PythonResolver, Statement, bindings_in, statements
from aria_hooks.checks.paths import name_of

# Ways to give a module names that no statement in it binds, from anywhere in it and from its top level.
_DYNAMIC = re.compile(
    r"(?<![\w.])globals\(|\bglobal_enum\b|\._convert_\(|\bmodules(?:\[|\.get\()\s*__(?:name|package)__"
)
_DYNAMIC_AT_TOP = re.compile(r"\b(?:__getattr__|__path__|sys\.modules)\b|(?<![\w.])(?:locals|vars|exec|setattr)\(")
_IMPORT_HOOK = re.compile(
    r"modules(?:\[[^\n=]{0,200}\] *=[^=]|\.update|\.setdefault)|meta_path|path_hooks|__path__ *(?:\+?=|\.|\[:)"
)
_MAX_PACKAGE_DEPTH = 10


class PythonCatalog(Catalog):
    @property
    def _resolver(self) -> PythonResolver:
        return cast(PythonResolver, self.sources.resolver("python"))

    def locations(self, importer: str, module: str) -> list[str]:
        return self._resolver.locations(importer, module)

    def files_at(self, location: str) -> list[str]:
        found = self._resolver.module_at(location)
        return [found] if found else []

    def answer(self, importer: str, imported: Import) -> Answer:
        packages = [file for file in self.files(importer, imported.module) if file.endswith(("/", "__init__.py"))]
        submodules = [join(folder_of(package), imported.name) for package in packages if imported.name]
        if any(map(self.files_at, submodules)):
            return Answer.FOUND
        answer = super().answer(importer, imported)
        is_unsure = answer is Answer.NO_NAME and (_is_special(imported.name) or any(map(self._may_exist, submodules)))
        return Answer.UNKNOWN if is_unsure else answer

    def exports(self, path: str) -> Exports:
        return Exports() if path.endswith("/") else super().exports(path)

    def read_exports(self, path: str, text: str) -> Exports:
        names: set[str] = set()
        stars, is_open = [], False
        for statement in statements(text):
            is_open = is_open or bool(_DYNAMIC.search(statement.code))
            if statement.outer.local:
                names.update(_words(statement.code) if "global " in statement.code else ())
                continue
            is_open = is_open or bool(_DYNAMIC_AT_TOP.search(statement.code))
            bindings = list(bindings_in(statement))
            stars += [imported for imported, name in bindings if name == "*"]
            names.update(name for _, name in bindings)
            names.update(_bound_by(statement) if not bindings or ";" in statement.code else ())
        is_open = is_open or _lends_itself(text)
        return Exports(frozenset(names), tuple(stars), is_open, _listed(text) if text.count("__all__") == 1 else None)

    def read_members(self, path: str, text: str) -> Iterator[Import]:
        code = list(statements(text))
        modules = _modules_by_name(code)
        used = [use for statement in code if not any(bindings_in(statement)) for use in _members(statement, modules)]
        unsure = {owner for owner, name, _ in used if not name}
        for owner, name, (line, _, _, scope) in used:
            if owner not in unsure and not (scope.guarded or modules[owner].guarded):
                conditional = scope.conditional or modules[owner].conditional
                yield modules[owner]._replace(name=name, line=line, conditional=conditional)

    def may_come_from_elsewhere(self, importer: str, module: str) -> bool:
        if any(map(self._may_exist, self.locations(importer, module))):
            return True
        top = module.partition(".")[0]
        if not top or self.files(importer, top):
            return False
        # The whole package is gone from where it was: it may be installed now, or under another source root.
        endings = (f"/{top}.py", f"/{top}/__init__.py")
        elsewhere = (path.rpartition(f"/{top}")[0] for path in self.snapshot.paths if path.endswith(endings))
        is_moved = any(not self._resolver.is_package(root) for root in elsewhere)
        return is_moved or top in sys.stdlib_module_names or self._is_required(importer, top) or self._may_exist(top)

    def spell(self, imported: Import) -> str:
        return f"from {imported.module} import {imported.name}" if imported.name else f"import {imported.module}"

    def _may_exist(self, location: str) -> bool:
        parents = [f"{folder}{ending}" for folder in folders_above(location) for ending in ("/__init__.py", ".py")]
        texts = (self.snapshot.text(parent) or "" for parent in parents)
        is_hooked = any(_IMPORT_HOOK.search(text) or _lends_itself(text) for text in texts)
        return is_hooked or self.may_appear_at(location, (".py", "/__init__.py"))

    def _is_required(self, importer: str, package: str) -> bool:
        files = (join(folder, name) for folder in folders_above(importer) for name in self.snapshot.listdir(folder))
        lists = (path for path in files if name_of(path) in (*MANIFESTS, "Pipfile") or "requirements" in name_of(path))
        mention = re.compile(rf"(?i)\b(?:py)?{re.escape(package).replace('_', '[-_.]')}\b")
        return any(mention.search(self.snapshot.text(path) or "") for path in lists)


def _modules_by_name(code: list[Statement]) -> dict[str, Import]:
    """Each import taken for a module, by what the code calls it. A name that stands for two is left out."""
    found: dict[str, list[Import]] = defaultdict(list)
    for imported, bound in (binding for statement in code for binding in bindings_in(statement)):
        module = ("" if imported.module.endswith(".") else ".").join(filter(None, imported[:2]))
        is_dotted = not imported.name and module.startswith(f"{bound}.")
        found[module if is_dotted else bound].append(imported._replace(module=module))
    return {name: imports[0] for name, imports in found.items() if len({one.module for one in imports}) == 1}


def _members(statement: Statement, modules: dict[str, Import]) -> Iterator[tuple[str, str, Statement]]:
    """With no member where the module's name is bare or assigned to: it may be a local, or probed by `hasattr`."""
    for chain, assigned in re.findall(r"(?<![\w.])(\w[\w.]*)( ?=(?!=))?", statement.code):
        parts = chain.split(".", _MAX_PACKAGE_DEPTH)
        owners = (".".join(parts[:size]) for size in range(len(parts), 0, -1))
        if owner := next((owner for owner in owners if owner in modules), None):
            yield owner, "" if assigned else chain[len(owner) + 1 :].partition(".")[0], statement


def _is_special(name: str) -> bool:
    """Python gives every module these."""
    return name.strip("_") in ("name", "doc", "file", "path", "package", "spec", "loader", "dict") and name[:2] == "__"


def _words(code: str) -> Iterator[str]:
    return (word for word in re.findall(r"\.?\w+", code) if word[0] != ".")


def _bound_by(statement: Statement) -> Iterator[str]:
    """Generously: a name that top-level code merely uses must be bound somewhere too."""
    if definition := re.match(r"(?:async\s+)?(?:def|class)\s+(\w+)", statement.code):
        yield definition[1]
    else:
        yield from _words(statement.code)


def _lends_itself(text: str) -> bool:
    """A bare call such as `install_aliases(__name__, ...)` can do anything to the module."""
    return bool(re.search(r"(?m)^[\w.]+\(\s*(?:\w+=)?__name__\b", text))


def _listed(text: str) -> frozenset[str] | None:
    """`__all__`, if it is a plain list of strings."""
    listed = re.search(r"(?m)^__all__[^=\n]{0,40}= *[\[(]([^\])]*)[\])] *(?:#.*)?$", text)
    items = re.sub(r"#.*", "", listed[1]) if listed else "?"
    quoted = r"""["'](\w+)["']"""
    return None if re.sub(quoted, "", items).strip(", \t\n") else frozenset(re.findall(quoted, items))


catalog = PythonCatalog
