"""Go imports. They name packages, which `go.mod` files place in the repository."""

import re
from functools import cached_property

from aria_hooks.checks.imports.interface import Import, LineCounter, Resolver, folder_of, join
from aria_hooks.checks.paths import is_fixture, is_vendored, name_of

PACKAGE_IS_FOLDER = True

_TOKEN = re.compile(r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"([^"\n]*)"?|`([^`]*)`?|\b(func|type|var|const)\b')


def scan(path: str, text: str) -> list[Import]:
    """Imports come before every other declaration, so each string up to the first of those is one."""
    if re.search(r"(?m)^//go:build ignore$", text):
        return []
    found, lines = [], LineCounter(text)
    for token in _TOKEN.finditer(text):
        if token[3]:
            break
        if package := token[1] or token[2]:
            found.append(Import(package, "", lines.at(token.start())))
    return found


class GoResolver(Resolver):
    def resolve(self, importer: str, imported: Import) -> str | None:
        package = f"{imported.module}/"
        owners = [module for module in self._modules if package.startswith(f"{module}/")]
        if not owners:
            return None
        module = max(owners, key=len)
        folders = self._modules[module]
        own = self.nearest("go.mod", importer)
        folder = join(own if own is not None and own in folders else folders[0], package[len(module) + 1 :])
        return f"{folder}/" if self.is_folder(folder) else None

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The folders that declare each module path."""
        modules: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if name_of(path) == "go.mod" and not is_fixture(path) and not is_vendored(path):
                declared = re.search(r'(?m)^[ \t]*module[\s("]+([^\s")]+)', self.snapshot.text(path) or "")
                if declared:
                    modules.setdefault(declared[1], []).append(folder_of(path))
        return modules


resolver = GoResolver
