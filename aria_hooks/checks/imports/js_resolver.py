"""Finds JavaScript modules the way TypeScript and bundlers do: by path, tsconfig, `#imports` and workspace."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from aria_hooks.checks.imports.interface import Import, Resolver, folder_of, folders_above, join, table
from aria_hooks.checks.paths import is_fixture, is_vendored, name_of
from aria_hooks.documents import parse_jsonc
from aria_hooks.repo.snapshot import Snapshot

SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue", ".svelte", ".node")
# TypeScript imports name the file that the compiler will write.
_SOURCES_OF = {"js": (".ts", ".tsx", ".jsx", ".d.ts"), "jsx": (".tsx",), "mjs": (".mts",), "cjs": (".cts",)}


class _Options(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_folder: str = ""  # of the file that declares `paths`


class JavaScriptResolver(Resolver):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._options: dict[str, list[_Options]] = {}

    def resolve(self, importer: str, imported: Import) -> str | None:
        locations = self.locations(importer, imported.module)
        if found := next(filter(None, map(self.module_at, locations)), None):
            return found
        if is_relative(imported.module):
            return locations[0]  # generated, or left to a bundler
        package = self._workspace_package(imported.module)
        return f"{package[0]}/" if package else None

    def full_name(self, imported: Import) -> str:
        return imported.module.removeprefix("node:")

    def locations(self, importer: str, module: str) -> list[str]:
        """Where the module may be, in order of preference, as paths that may lack a suffix."""
        module = module.partition("?")[0]
        if is_relative(module):
            location = join(folder_of(importer), module)
            return [join(location, "index"), location] if name_of(module) in ("", ".", "..") else [location]
        return [*self._aliased(importer, module), *self.in_workspace(module)]

    def module_at(self, location: str) -> str | None:
        return next(self.files_at(location), None)

    def files_at(self, location: str) -> Iterator[str]:
        stem, _, suffix = location.rpartition(".")
        exact = (location, *(stem + source for source in _SOURCES_OF.get(suffix, ())))
        yield from filter(self.is_file, (*exact, *(location + suffix for suffix in SUFFIXES)))
        if self.is_folder(location):
            starts = [join(location, entry) for entry in (*self._entry_points(location), "index")]
            yield from filter(self.is_file, (start + suffix for start in starts for suffix in ("", *SUFFIXES)))

    def manifest(self, folder: str) -> dict[str, Any]:
        return self.document(join(folder, "package.json"), parse_jsonc)

    def _entry_points(self, folder: str) -> list[str]:
        return _strings([self.manifest(folder).get(key) for key in ("source", "module", "main", "types")])

    def _aliased(self, importer: str, module: str) -> Iterator[str]:
        if module.startswith("#") and (package := self.nearest("package.json", importer)) is not None:
            yield from (join(package, path) for path in _mapped(table(self.manifest(package).get("imports")), module))
        for base_url, paths, paths_folder in self._options_for(folder_of(importer)):
            base = paths_folder if base_url is None else base_url
            yield from (_from(base, path) for path in _mapped(paths or {}, module))
            if base_url is not None and module:
                yield join(base_url, module)

    def _options_for(self, folder: str) -> list[_Options]:
        """Of the nearest tsconfig, then of the projects in its folder that it only refers to, as Vite's does."""
        if folder not in self._options:
            names = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
            nearby = (join(above, name) for above in folders_above(f"{folder}/") for name in names)
            configs = [path] if (path := next(filter(self.is_file, nearby), None)) else []
            for reference in _listed(self.document(path, parse_jsonc).get("references")) if path else ():
                referred = join(folder_of(configs[0]), *_strings(table(reference).get("path")))
                if folder_of(referred) == folder_of(configs[0]) and self.is_file(referred):
                    configs.append(referred)
            self._options[folder] = [self._read_options(config) for config in configs]
        return self._options[folder]

    def _read_options(self, config: str) -> _Options:
        base_url, paths, paths_folder = _Options()
        own_folder = f"/{folder_of(config)}"
        for path in self._extended(config):
            options = table(self.document(path, parse_jsonc).get("compilerOptions"))
            if base_url is None and isinstance(options.get("baseUrl"), str):
                base_url = _from(folder_of(path), options["baseUrl"].replace("${configDir}", own_folder))
            if paths is None and isinstance(options.get("paths"), dict):
                paths_folder = folder_of(path)
                paths = {
                    alias: [target.replace("${configDir}", own_folder) for target in _strings(targets)]
                    for alias, targets in options["paths"].items()
                }
        return _Options(base_url, paths, paths_folder)

    def _extended(self, config: str) -> list[str]:
        """The config and all that it extends, the strongest first."""
        found: dict[str, None] = {}
        pending = [config]
        while pending:
            if (path := pending.pop()) in found:
                continue
            found[path] = None
            for parent in _strings(self.document(path, parse_jsonc).get("extends")):
                places = [join(folder_of(path), parent)] if is_relative(parent) else self.in_workspace(parent)
                files = (place + ending for place in places for ending in ("", ".json", "/tsconfig.json"))
                pending += [file for file in files if self.is_file(file) and file.endswith(".json")][:1]
        return list(found)

    def in_workspace(self, module: str) -> list[str]:
        if not (package := self._workspace_package(module)):
            return []
        folder, rest = package
        exports = self.manifest(folder).get("exports")
        by_subpath = exports if any(key.startswith(".") for key in table(exports)) else {".": exports}
        exported = [join(folder, path) for path in _mapped(table(by_subpath), f"./{rest}" if rest else ".")]
        return [*exported, join(folder, rest), join(folder, "src", rest)]

    def _workspace_package(self, module: str) -> tuple[str, str] | None:
        """The package's folder, and the path inside it."""
        parts = module.split("/")
        length = 2 if module.startswith("@") else 1
        folder = self._workspace.get("/".join(parts[:length]))
        return (folder, "/".join(parts[length:])) if folder else None

    @cached_property
    def _workspace(self) -> dict[str, str]:
        """Package folders by name."""
        if "workspaces" not in self.manifest("") and not self.is_file("pnpm-workspace.yaml"):
            return {}
        manifests = (path for path in self.snapshot.paths if path.endswith("/package.json"))
        folders = (folder_of(path) for path in manifests if not is_fixture(path) and not is_vendored(path))
        return {name: folder for folder in folders for name in _strings(self.manifest(folder).get("name"))}


def is_relative(module: str) -> bool:
    return module in (".", "..") or module.startswith(("./", "../"))


def _from(folder: str, path: str) -> str:
    """A leading slash stands for the repository's root."""
    return join(path.lstrip("/")) if path.startswith("/") else join(folder, path)


def _mapped(patterns: dict[str, Any], module: str) -> list[str]:
    """By the exact key, or else the matching `prefix*suffix` key with the longest prefix."""
    if module in patterns:
        return _strings(patterns[module])
    splits = (key.split("*") for key in patterns if key.count("*") == 1)
    matches = [(start, end) for start, end in splits if module.startswith(start) and module[len(start) :].endswith(end)]
    if not matches:
        return []
    start, end = max(matches, key=lambda match: len(match[0]))
    middle = module[len(start) : len(module) - len(end)]
    return [target.replace("*", middle) for target in _strings(patterns[f"{start}*{end}"])]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _strings(value: object) -> list[str]:
    """Every string in a JSON value, in order: a target may be a list of fallbacks or a table of conditions."""
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        else:
            pending += reversed([*_listed(item), *table(item).values()])
    return found
