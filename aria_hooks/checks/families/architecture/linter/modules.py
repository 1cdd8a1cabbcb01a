"""The graph that import-linter builds: a node is a dotted module name."""

from collections.abc import Iterator
from functools import cached_property

from aria_hooks.checks.families.architecture.graph import Delta, Graph, Site
from aria_hooks.checks.families.architecture.linter.config import Config
from aria_hooks.checks.imports.interface import Import, folder_of, join
from aria_hooks.checks.imports.python import split_relative
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.checks.paths import is_product_code
from aria_hooks.repo.change import Change


class Modules:
    """The root packages in one snapshot."""

    def __init__(self, sources: Sources, config: Config) -> None:
        self.sources = sources
        self._snapshot = sources.snapshot
        self._config = config
        self.graph = Graph(lambda: self.files, self._links)

    @cached_property
    def locations(self) -> dict[str, list[str]]:
        """The folders, or the one file, of each root package."""
        return {root: self._locate(root) for root in self._config.roots}

    @cached_property
    def files(self) -> dict[str, str]:
        """Each module's file; "" for a namespace package."""
        files: dict[str, str] = {}
        for root, locations in self.locations.items():
            for location in locations:
                files |= {root: location} if location.endswith(".py") else self._walk(root, location)
        for module in list(files):
            while module not in self._config.roots and (module := module.rpartition(".")[0]) not in files:
                files[module] = ""
        return dict(sorted(files.items()))

    @cached_property
    def names(self) -> dict[str, str]:
        return {path: module for module, path in self.files.items() if path}

    def holds(self, path: str) -> bool:
        places = (place for locations in self.locations.values() for place in locations)
        return path.endswith(".py") and any(path == place or path.startswith(f"{place}/") for place in places)

    def is_inside(self, module: str) -> bool:
        return any(is_within(module, root) for root in self._config.roots)

    def _locate(self, root: str) -> list[str]:
        """import-linter asks Python, which finds the package in the current folder or wherever it is installed."""
        folder, relative = self._config.folder, root.replace(".", "/")
        for place in (join(folder, source, relative) for source in ("", "src")):
            if self._snapshot.exists(f"{place}/__init__.py"):
                return [place]
            if self._snapshot.exists(f"{place}.py"):
                return [f"{place}.py"]
        marker, start = f"/{relative}/", f"{folder}/".lstrip("/")
        below = (f"/{path[len(start) :]}" for path in self._snapshot.paths if path.startswith(start))
        parents = {path.partition(marker)[0][1:] for path in below if marker in path and path.endswith(".py")}
        places = [
            join(folder, parent, relative)
            for parent in sorted(parents, key=lambda parent: (parent.count("/"), parent))
            if is_product_code(f"{parent}/x.py") and not self._snapshot.exists(join(folder, parent, "__init__.py"))
        ]
        return [place for place in places if self._snapshot.exists(f"{place}/__init__.py")][:1] or places

    def _walk(self, root: str, location: str) -> dict[str, str]:
        files = {}
        pending = [(root, location, False)]
        while pending:
            package, folder, in_regular_package = pending.pop()
            entries = self._snapshot.listdir(folder)
            is_regular = "__init__.py" in entries
            if in_regular_package and not is_regular:
                continue
            for name, entry in entries.items():
                if entry.is_dir and name.isidentifier():
                    pending.append((f"{package}.{name}", f"{folder}/{name}", is_regular))
                elif not entry.is_dir and name.endswith(".py") and name.count(".") == 1 and name != ".py":
                    files[package if name == "__init__.py" else f"{package}.{name[:-3]}"] = f"{folder}/{name}"
        return files

    def _links(self, module: str) -> Iterator[tuple[str, Site]]:
        path = self.files.get(module, "")
        for imported in self.sources.imports(path) if path else ():
            if (self._config.with_type_checking or not imported.type_only) and (to := self._target(module, imported)):
                yield to, Site(path, imported)

    def _target(self, importer: str, imported: Import) -> str | None:
        level, parts = split_relative(imported.module)
        if level:
            own = importer.split(".") + ["__init__"] * self.files[importer].endswith("/__init__.py")
            if level >= len(own):
                return None
            parts = own[:-level] + parts
        parts += [imported.name] if imported.name else []
        for name in (".".join(parts), ".".join(parts[:-1])):
            if name in self.files:
                return name
        return self.outside_name(parts) if self._config.with_outside else None

    def outside_name(self, parts: list[str]) -> str | None:
        """An outside package is one node: its first name that is not a namespace shared with a root package."""
        for length in range(1, len(parts) + 1):
            name = ".".join(parts[:length])
            if not any(root.startswith(f"{name}.") for root in self._config.roots):
                return name
        return None


def is_within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def may_add_edges(change: Change, old: Modules, new: Modules) -> bool:
    """Answers from the changed files alone."""

    def imports(modules: Modules, path: str) -> set[tuple[str, str, bool]]:
        return {(found.module, found.name, found.type_only) for found in modules.sources.imports(path)}

    return any(
        not (file.old and file.new and file.old_path == file.path) or imports(new, file.path) - imports(old, file.path)
        for file in change.files
        if file.path.endswith(".py") and (new.holds(file.path) or old.holds(file.old_path))
    )


def module_delta(change: Change, old: Modules, new: Modules) -> Delta:
    touched = {old.names.get(file.old_path) for file in change.files} | {new.names.get(f.path) for f in change.files}
    come_or_gone = old.files.keys() ^ new.files.keys()
    if come_or_gone and not change.base.is_empty:
        touched |= come_or_gone | _possible_importers(change, new, come_or_gone)
    former_names = {
        new.names[file.path]: old.names[file.old_path]
        for file in change.files
        if file.path in new.names and file.old_path in old.names
    }
    return Delta(old.graph, new.graph, filter(None, touched), former_names)


def _possible_importers(change: Change, modules: Modules, names: set[str]) -> set[str]:
    """`from a import b` leads to `a.b` or to `a`, so a module that comes or goes moves the edges of unchanged files."""
    places = [f":(literal){place}" for locations in modules.locations.values() for place in locations]
    naming = change.head.paths_with({name.rpartition(".")[2] for name in names}, places) if places else []
    folders = {folder_of(modules.files.get(name, "")) for name in names if name in modules.files}
    paths = set(naming) | {path for path in modules.names if folder_of(path) in folders}
    return {modules.names[path] for path in paths if path in modules.names}
