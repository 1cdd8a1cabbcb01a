"""Finds a manifest's lock files, and tells whether one already records a dependency."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from aria_hooks.checks.families.dependencies.manifests import READERS, Dependency
from aria_hooks.documents import DocumentError, parse_json, parse_toml, parse_yaml, value_at
from aria_hooks.globs import path_matcher
from aria_hooks.repo.snapshot import Snapshot


class Lock(NamedTuple):
    name: str
    command: str
    records: Callable[[str, Dependency], bool]  # given the lock file's text
    tracks_removal: bool = True


def _never(text: str, dependency: Dependency) -> bool:
    """The lock file holds a hash of the manifest's dependencies, so any change outdates it."""
    return False


def _in_npm(text: str, dependency: Dependency) -> bool:
    if '"packages":' in text:
        return f'"{dependency.name}": "{dependency.wanted}"' in text
    return _has_compatible(text, rf'"{re.escape(dependency.name)}": \{{\s+"version": "([^"]+)"', dependency)


def _in_yarn(text: str, dependency: Dependency) -> bool:
    wanted = dependency.wanted
    return any(f"{dependency.name}@{kind}{wanted}{end}" in text for kind in ("", "npm:") for end in '",:')


def _in_pnpm(text: str, dependency: Dependency) -> bool:
    name, wanted = re.escape(dependency.name), re.escape(dependency.wanted)
    return bool(re.search(rf"(?m) '?{name}'?:(?:\n +specifier:)? '?{wanted}'?$", text))


def _in_uv(text: str, dependency: Dependency) -> bool:
    wanted = set(filter(None, re.sub(r"^\[[^\]]*\]", "", dependency.wanted).partition(";")[0].split(",")))
    requested = "".join(part.partition("[[package]]")[0] for part in text.split("[package.metadata")[1:])
    for details in re.findall(rf'\{{ name = "{re.escape(dependency.name)}"([^}}\n]*)', requested):
        if set(filter(None, details.partition('specifier = "')[2].partition('"')[0].split(","))) == wanted:
            return True
    return False


def _in_compiled(text: str, dependency: Dependency) -> bool:
    from packaging.specifiers import SpecifierSet

    wanted = re.sub(r"^\[[^\]]*\]", "", dependency.wanted).partition(";")[0]
    for pin in READERS["requirements"](text):
        if pin.name == dependency.name:
            try:
                version = re.split(r"[;\\]", pin.wanted.partition("==")[2])[0]
                return SpecifierSet(wanted).contains(version, prereleases=True)
            except ValueError:  # a URL
                return pin.wanted == dependency.wanted
    return ";" in dependency.wanted  # its marker may leave it out


def _in_cargo(text: str, dependency: Dependency) -> bool:
    locked = rf'name = "{re.escape(dependency.name)}"\nversion = "([^"]+)"'
    if "://" in dependency.wanted:
        return all(part.removesuffix(".git") in text for part in dependency.wanted.split())
    return _has_compatible(text, locked, dependency)


def _in_pub(text: str, dependency: Dependency) -> bool:
    return _has_compatible(
        text, rf'\n  {re.escape(dependency.name)}:\n(?:    .*\n){{0,9}}?    version: "(.+)"', dependency
    )


def _in_mix(text: str, dependency: Dependency) -> bool:
    return _has_compatible(text, rf'"{re.escape(dependency.name)}": \{{:\w+, [^,\n]+, "([^"]+)"', dependency)


def _has_compatible(text: str, locked: str, dependency: Dependency) -> bool:
    """By the caret rule. Of a range that is written another way, only the presence of the package is checked."""
    versions = [_numbers(version) for version in re.findall(locked, text)]
    simple = re.fullmatch(r"(\^|~>?|=|) ?(\d[\d.]*)", dependency.wanted)
    if not simple:
        return bool(versions)
    wanted = _numbers(simple[2])
    caret = next((index + 1 for index, number in enumerate(wanted) if number), len(wanted))
    fixed = {"=": len(wanted), "~": 2, "~>": len(wanted) - 1}.get(simple[1], caret)
    return any(version >= wanted and version[: len(wanted[:fixed])] == wanted[:fixed] for version in versions)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _in_bundler(text: str, dependency: Dependency) -> bool:
    listed = text.partition("DEPENDENCIES")[2]
    entry = re.search(rf"(?m)^  (?:- \"?)?{re.escape(dependency.name)}(?: \((.*)\))?(!?)\"?$", listed)
    if not entry:
        return False
    constraints = {wanted.lstrip("=") for wanted in (entry[1] or "").replace(" ", "").split(",")}
    parts = [part for part in dependency.wanted.split(",") if part not in ("", ">=0")]
    if any(":" in part for part in parts):
        return all(part.partition(":")[2] in text for part in parts)
    return constraints - {""} == {part.lstrip("=") for part in parts}


def _in_go(text: str, dependency: Dependency) -> bool:
    return f"{dependency.name} {dependency.wanted}" in text


_LOCKS = {
    "package.json": (
        Lock("package-lock.json", "npm install", _in_npm),
        Lock("npm-shrinkwrap.json", "npm install", _in_npm),
        Lock("pnpm-lock.yaml", "pnpm install", _in_pnpm),
        Lock("yarn.lock", "yarn install", _in_yarn),
        Lock("bun.lock", "bun install", _in_npm),
        Lock("bun.lockb", "bun install", _never),
    ),
    "composer.json": (Lock("composer.lock", "composer update --minimal-changes", _never),),
    "pyproject.toml": (
        Lock("uv.lock", "uv lock", _in_uv),
        Lock("poetry.lock", "poetry lock", _never),
        Lock("pdm.lock", "pdm lock", _never),
    ),
    "Pipfile": (Lock("Pipfile.lock", "pipenv lock", _never),),
    "Cargo.toml": (Lock("Cargo.lock", "cargo check", _in_cargo),),
    "go.mod": (Lock("go.sum", "go mod tidy", _in_go, tracks_removal=False),),
    "Gemfile": (Lock("Gemfile.lock", "bundle install", _in_bundler),),
    "Podfile": (Lock("Podfile.lock", "pod install", _in_bundler),),
    "mix.exs": (Lock("mix.lock", "mix deps.get", _in_mix, tracks_removal=False),),
    "pubspec.yaml": (Lock("pubspec.lock", "dart pub get", _in_pub),),
}


def locks_of(head: Snapshot, manifest: str) -> dict[str, Lock]:
    """By path: those beside the manifest, or else those of the workspace that it is a member of."""
    own, name = posixpath.split(manifest)
    locks = _LOCKS.get(name, ())
    if name.endswith(".in"):
        locks = (Lock(f"{name[:-3]}.txt", f"pip-compile {manifest}", _in_compiled),)
    folder = own
    while True:
        found = {posixpath.join(folder, lock.name): lock for lock in locks if lock.name in head.listdir(folder)}
        if found or not folder:
            is_ours = folder == own or (found and _is_member(head, folder, own.removeprefix(folder).lstrip("/"), name))
            return found if is_ours else {}
        folder = posixpath.dirname(folder)


def _is_member(head: Snapshot, root: str, member: str, manifest: str) -> bool:
    try:
        members = _members(head, root, manifest)
    except DocumentError:
        return False
    patterns = [pattern for pattern in members if isinstance(pattern, str)] if isinstance(members, list) else []
    included = tuple(f"./{pattern.removeprefix('./').rstrip('/')}/{manifest}" for pattern in patterns)
    excluded = tuple(pattern[1:] for pattern in patterns if pattern.startswith("!"))
    return path_matcher(included)(f"{member}/{manifest}") and not path_matcher(excluded)(member)


def _members(head: Snapshot, root: str, manifest: str) -> Any:
    text = head.text(posixpath.join(root, manifest)) or ""
    if manifest == "Cargo.toml":
        return value_at(parse_toml(text), "workspace", "members")
    if manifest == "pyproject.toml":
        return value_at(parse_toml(text), "tool", "uv", "workspace", "members")
    if manifest != "package.json":
        return None
    if pnpm := head.text(posixpath.join(root, "pnpm-workspace.yaml")):
        return value_at(next(iter(parse_yaml(pnpm)), None), "packages")
    workspaces = value_at(parse_json(text), "workspaces")
    return value_at(workspaces, "packages") or workspaces
