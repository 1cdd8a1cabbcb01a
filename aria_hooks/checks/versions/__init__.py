"""Where projects declare their version, and which declarations a change moves."""

from functools import lru_cache
from typing import TYPE_CHECKING

from aria_hooks.checks.novelty import added_text, removed_text
from aria_hooks.checks.paths import (
    folders_of,
    is_example,
    is_fixture,
    is_generated,
    is_test,
    is_vendored,
    language_of,
    name_of,
    suffix_of,
)
from aria_hooks.repo.change import Change, FileChange

if TYPE_CHECKING:
    from aria_hooks.checks.versions.declaration import Move

# Keys name a reader in `formats`; values are file names in lower case, or `*.suffix`.
_FORMATS = {
    "plain": "version version.txt version.md",
    "json": "plugin.json composer.json deno.json deno.jsonc jsr.json manifest.json gemini-extension.json "
    "version.json tauri.conf.json",
    "npm": "package.json",
    "lerna": "lerna.json",
    "marketplace": "marketplace.json",
    "pyproject": "pyproject.toml",
    "cargo": "cargo.toml",
    "setup.cfg": "setup.cfg",
    "setup.py": "setup.py",
    "maven": "pom.xml",
    "msbuild": "*.csproj *.fsproj *.vbproj directory.build.props",
    "gradle": "build.gradle build.gradle.kts",
    "properties": "gradle.properties version.properties",
    "gemspec": "*.gemspec",
    "chart": "chart.yaml",
    "pubspec": "pubspec.yaml",
    "citation": "citation.cff",
}
FORMAT_BY_NAME = {name: kind for kind, names in _FORMATS.items() for name in names.split()}
_ASIDE_FOLDERS = frozenset({"doc", "docs", "template", "templates", "migrations", "venv", ".venv"})


def format_of(path: str) -> str | None:
    name = name_of(path)
    if name.endswith("_VERSION"):
        return "named"
    return FORMAT_BY_NAME.get(name.lower()) or FORMAT_BY_NAME.get(f"*.{suffix_of(name)}")


def is_aside(path: str) -> bool:
    """Its version is not one that the project releases."""
    tests = (is_test, is_fixture, is_example, is_vendored, is_generated)
    return bool(folders_of(path) & _ASIDE_FOLDERS) or any(test(path) for test in tests)


@lru_cache(maxsize=1)
def moves_of(change: Change) -> tuple[Move, ...]:
    """Every declaration in the changed files, before and after; none unless one of them was set or changed."""
    files = [file for file in change.files if _may_declare(file) and not is_aside(file.path)]
    if not any(map(_may_move, files)):
        return ()
    from aria_hooks.checks.versions.reading import moves_in

    moves = tuple(move for file in files for move in moves_in(change, file))
    return moves if any(move.is_bump or move.is_new for move in moves) else ()


def _may_declare(file: FileChange) -> bool:
    return bool(format_of(file.path) or (language_of(file.path) and _may_move(file)))


def _may_move(file: FileChange) -> bool:
    if "version" in file.name.lower():
        return True
    text = (added_text(file) if file.new else removed_text(file)).lower()
    lines = text.split("\n") if "version" in text else ()
    return any("version" in line and any(map(str.isdigit, line)) for line in lines)
