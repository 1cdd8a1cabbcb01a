"""Java and Kotlin imports, and fully qualified class names, which need no import."""

import re
from collections import defaultdict
from functools import cached_property

from aria_hooks.checks.imports.interface import Import, LineCounter, Resolver, folder_of
from aria_hooks.checks.paths import is_test, name_of

PACKAGE_IS_FOLDER = True

_STRING_OR_COMMENT = re.compile(
    r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"""[\s\S]*?(?:"""|\Z)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\'(?:\\.|[^\'\\\n])\''
)
_PACKAGE = re.compile(r"(?m)^[ \t]*package[ \t]+([\w.`]+)")
_REFERENCE = re.compile(r"(?<![\w.$])(?:(import|package)\s+(?:static\s+)?([\w.$`]+\*?)|([a-z]\w*\.[a-z]\w*\.[\w.]+))")
_KOTLIN_DECLARATION = r"(?m)^(?:[@\w]+ ){0,6}(?:class|interface|object|typealias|fun|val|var)\b[^=(\n]{0,200}?[ .`]"


def scan(path: str, text: str) -> list[Import]:
    code = _code(text)
    found, lines = [], LineCounter(code)
    for reference in _REFERENCE.finditer(code):
        name = reference[2].replace("`", "") if reference[1] == "import" else _class_in(reference[3] or "")
        if name:
            found.append(Import(name.removesuffix(".*"), name.rpartition(".")[2], lines.at(reference.start())))
    return found


def _code(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def _class_in(dotted: str) -> str | None:
    """`a.b.Name` of `a.b.Name.member`. In `a.b.NAME`, `a` is more likely a variable."""
    name = re.match(r"[^A-Z]*\.([A-Z]\w*)", dotted)
    return name[0] if name and not name[1].isupper() else None


class JvmResolver(Resolver):
    SEPARATOR = "."

    def resolve(self, importer: str, imported: Import) -> str | None:
        parts = imported.module.split(".")[:40]  # the rest can only be members
        for length in range(len(parts), 0, -1):
            if not (folders := self._packages.get(".".join(parts[:length]))):
                continue
            # A package can be split over several build modules; the importer's own comes first.
            folders = sorted(folders, key=lambda folder: _build_module(folder) != _build_module(importer))
            if length == len(parts):
                return f"{folders[0]}/"
            files = (
                f"{folder}/{parts[length]}.{suffix}".lstrip("/") for folder in folders for suffix in ("java", "kt")
            )
            if file := next(filter(self.is_file, files), None):
                return file
            return self._declaring(folders, parts[length])
        return None

    def _declaring(self, folders: list[str], name: str) -> str | None:
        """Kotlin declares functions, values and classes in files of any name."""
        declaration = re.compile(_KOTLIN_DECLARATION + re.escape(name) + r"\b")
        files = (f"{folder}/{file}".lstrip("/") for folder in folders for file in self.snapshot.listdir(folder))
        kotlin = (path for path in files if path.endswith(".kt"))
        return next((path for path in kotlin if declaration.search(self.snapshot.text(path) or "")), None)

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of each package, by what one file in each declares: Kotlin's need not mirror the name."""
        samples = {
            folder_of(path): path
            for path in self.snapshot.paths
            if path.endswith((".java", ".kt")) and name_of(path) != "module-info.java" and not _in_test_sources(path)
        }
        packages = defaultdict(list)
        for folder, path in samples.items():
            if declared := _PACKAGE.search(_code(self.snapshot.text(path) or "")):
                packages[declared[1].replace("`", "")].append(folder)
        return packages


def _build_module(path: str) -> str:
    return f"/{path}".partition("/src/")[0]


def _in_test_sources(path: str) -> bool:
    return is_test(path) and "src/main/" not in path


resolver = JvmResolver
