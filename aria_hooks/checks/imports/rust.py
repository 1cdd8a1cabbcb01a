"""Rust `use` declarations and qualified paths. Modules are found by Cargo's file layout."""

import re
from collections.abc import Iterator
from functools import cached_property

from aria_hooks.checks.imports.interface import Import, LineCounter, Resolver, folder_of, join, table
from aria_hooks.checks.paths import is_fixture, is_vendored, name_of
from aria_hooks.documents import parse_toml

PACKAGE_IS_FOLDER = False

_STRING_OR_COMMENT = re.compile(
    r'//.*|/\*|\b[bc]?r(#{0,255})"[\s\S]*?(?:"\1|\Z)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|\'(?:\\.[\w{}]{0,9}|[^\'\\\n])\''
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_TOKEN = re.compile(
    r"(?P<test>#!?\[(?:cfg\((?:all\()?test\b|test\]))"
    r"|\b(?:use|extern\s+crate)\s+(?P<tree>[\w\s:{},*$]*)"
    r"|\bmod\s+(?P<module>\w+)\s*\{|(?<![\w:])(?P<path>(?:::)?\w+(?:::\w+)+)|[{};]"
)
_ROOTS = ("lib.rs", "main.rs")
_MAX_SEGMENTS = 32  # deeper than any module tree; what follows cannot change where a path leads


def scan(path: str, text: str) -> list[Import]:
    code = "".join(_code(text)).replace("r#", "")
    found, lines = [], LineCounter(code)
    blocks = [(0, False)]  # how many inline modules deep, and whether only tests compile it
    for_tests = False
    for token in _TOKEN.finditer(code):
        depth, in_tests = blocks[-1]
        if token["test"]:
            for_tests = True
            if token["test"].startswith("#!"):
                blocks[-1] = (depth, True)
        elif token["tree"] or token["path"]:
            paths = () if for_tests or in_tests else _paths(token["tree"] or token["path"])
            for parts in filter(None, (_from_file(parts, depth) for parts in paths)):
                found.append(Import("::".join(parts).removesuffix("::*"), parts[-1], lines.at(token.start())))
        else:
            if token[0].endswith("{"):
                blocks.append((depth + bool(token["module"]), in_tests or for_tests))
            elif token[0] == "}" and len(blocks) > 1:
                blocks.pop()
            for_tests = False
    return found


def _code(text: str) -> Iterator[str]:
    position = 0
    while skipped := _STRING_OR_COMMENT.search(text, position):
        end = _comment_end(text, skipped.start()) if skipped[0] == "/*" else skipped.end()
        yield text[position : skipped.start()] + " " + "\n" * text.count("\n", skipped.start(), end)
        position = end
    yield text[position:]


def _comment_end(text: str, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(text)


def _paths(tree: str) -> Iterator[list[str]]:
    """`a::{self, b::{c, d as e}}` stands for `a`, `a::b::c` and `a::b::d`."""
    prefixes: list[list[str]] = [[]]
    for written, mark in re.findall(r"([^{},]*)([{},]|\Z)", tree):
        segments = re.findall(r"\w+|\*", re.split(r"\bas\b", written)[0])
        parts = (prefixes[-1] + segments)[:_MAX_SEGMENTS]
        if mark == "{":
            prefixes.append(parts)
        elif segments:
            yield parts[:-1] if parts[1:] and parts[-1] == "self" else parts
        if mark == "}" and len(prefixes) > 1:
            prefixes.pop()


def _from_file(parts: list[str], depth: int) -> list[str]:
    """A path written `depth` inline modules deep, as the file itself would write it. Empty if it stays inside them."""
    if not depth or parts[0] not in ("self", "super"):
        return parts
    return ["self", *parts[depth:]] if parts[:depth] == ["super"] * min(depth, _MAX_SEGMENTS + 1) else []


class RustResolver(Resolver):
    SEPARATOR = "::"

    def is_from(self, imported: Import, package: str) -> bool:
        return super().is_from(imported, package.replace("-", "_"))  # as Cargo.toml spells it

    def resolve(self, importer: str, imported: Import) -> str | None:
        parts = imported.module.split("::")
        file: str | None = importer
        if parts[0] == "crate":
            file, parts = self._crate_root(importer), parts[1:]
        elif parts[0] not in ("self", "super") and not self._child(importer, parts[0]):
            file, parts = self._crates.get(parts[0]), parts[1:]
        for part in parts:
            if file is None or part == "self":
                continue
            if part == "super":
                file = self._parent(file)
            elif child := self._child(file, part):
                file = child
            else:
                break
        return file

    def is_enclosed(self, importer: str, target: str) -> bool:
        return importer.startswith(f"{self._folder_of_children(target)}/".lstrip("/"))

    def _child(self, file: str, name: str) -> str | None:
        location = join(self._folder_of_children(file), name)
        return next(filter(self.is_file, (f"{location}.rs", f"{location}/mod.rs")), None)

    def _parent(self, file: str) -> str | None:
        folder = folder_of(folder_of(file) if name_of(file) == "mod.rs" else file)
        return next(filter(self.is_file, (f"{folder}.rs", *(join(folder, n) for n in ("mod.rs", *_ROOTS)))), None)

    def _folder_of_children(self, file: str) -> str:
        is_beside_them = name_of(file) == "mod.rs" or self._crate_root(file) == file
        return folder_of(file) if is_beside_them else file.removesuffix(".rs")

    def _crate_root(self, file: str) -> str | None:
        package = self.nearest("Cargo.toml", file)
        if package is not None and folder_of(file) in (
            join(package, name) for name in ("src/bin", "examples", "tests")
        ):
            return file
        homes = [folder for name in _ROOTS if (folder := self.nearest(name, file)) is not None]
        roots = [join(max(homes, key=len), name) for name in _ROOTS] if homes else []
        return file if file in roots else next(filter(self.is_file, roots), None)

    @cached_property
    def _crates(self) -> dict[str, str]:
        """The root file of each library in the repository, by the name that code uses."""
        crates = {}
        for path in self.snapshot.paths:
            if name_of(path) == "Cargo.toml" and not is_fixture(path) and not is_vendored(path):
                manifest = self.document(path, parse_toml)
                library = table(manifest.get("lib"))
                name = library.get("name") or table(manifest.get("package")).get("name")
                root = join(folder_of(path), str(library.get("path", "src/lib.rs")))
                if name and self.is_file(root):
                    crates[str(name).replace("-", "_")] = root
        return crates


resolver = RustResolver
