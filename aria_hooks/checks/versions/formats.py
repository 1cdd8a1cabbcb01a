"""Reads versions from manifests: one reader for each format."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from aria_hooks.checks.versions.declaration import Declaration, line_at
from aria_hooks.checks.versions.source import in_parts
from aria_hooks.documents import parse_jsonc, parse_toml, value_at

type Declarations = Iterator[Declaration]


def _with_lines(text: str, key: str) -> str:
    """Parsers drop positions, so each version string carries its line through them: "1.2.0" becomes "7@1.2.0"."""
    pattern = re.compile(key)
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(pattern.sub(rf"\g<0>{n}@", line) if "version" in line else line for n, line in lines)


def _json(text: str) -> Any:
    return parse_jsonc(_with_lines(text, r'"version"\s{0,20}:\s{0,20}"'))


def _toml(text: str) -> Any:
    return parse_toml(_with_lines(text, r"""\bversion\s{0,40}=\s{0,20}["'](?=[=v\d])"""))


def _word(document: Any, *keys: str) -> str:
    value = value_at(document, *keys)
    return value if isinstance(value, str) else ""


def _table(table: Any, **details: Any) -> Declarations:
    """Of a table with `version` and, usually, `name`."""
    line, _, version = _word(table, "version").partition("@")
    if line.isdecimal() and len(line) < 10:
        yield Declaration(version, int(line), _word(table, "name"))._replace(**details)


def _json_manifest(text: str) -> Declarations:
    document = _json(text)
    table = value_at(document, "package") or document  # Tauri 1 nests it
    yield from _table(table, package=_word(table, "name") or _word(table, "productName"))


def _npm(text: str) -> Declarations:
    document = _json(text)
    ships = any(value_at(document, key) for key in ("dependencies", "bin", "exports", "files"))
    is_tooling = value_at(document, "private") or (value_at(document, "devDependencies") and not ships)
    yield from _table(document, incidental=bool(is_tooling))


def _marketplace(text: str) -> Declarations:
    document = _json(text)
    plugins = value_at(document, "plugins")
    entries = plugins if isinstance(plugins, list) else []
    # With no entry to carry the only plugin's version, the marketplace's own does.
    is_for_plugin = len(entries) < 2 and not any(_word(entry, "version") for entry in entries)
    yield from _table(document, incidental=True) if is_for_plugin else _table(document, role="loose", package="")
    yield from _table(value_at(document, "metadata"), role="loose", field="metadata")
    sources = Counter(_word(entry, "source") for entry in entries)
    root = _word(document, "metadata", "pluginRoot") or "."
    for entry in entries:
        source = _word(entry, "source")
        # Entries that share a folder are slices of it, each with its own version.
        home = (source if source[0] == "." else f"{root}/{source}") if source and sources[source] == 1 else None
        yield from _table(entry, role="reference", field=f"plugin {_word(entry, 'name')}", home=home)


def _pyproject(text: str) -> Declarations:
    document = _toml(text)
    project = list(_table(value_at(document, "project")))
    yield from project or _table(value_at(document, "tool", "poetry"))


def _cargo(text: str) -> Declarations:
    document = _toml(text)
    yield from _table(value_at(document, "package"), incidental=value_at(document, "package", "publish") is False)
    # Beside a package with a version of its own, the workspace's version is for the other members.
    role = "loose" if _word(document, "package", "version") else "own"
    yield from _table(value_at(document, "workspace", "package"), field="workspace", role=role)
    for table in (value_at(document, "dependencies"), value_at(document, "workspace", "dependencies")):
        for name, dependency in table.items() if isinstance(table, dict) else ():
            for pin in _table(dependency, package=_word(dependency, "package") or name, field=f"dependency {name}"):
                if _word(dependency, "path") and pin.version.startswith("="):
                    yield pin._replace(version=pin.version.lstrip("= "), role="reference", home=dependency["path"])


def _matching(text: str, lead: str, **details: Any) -> Declarations:
    """Of a format with `key = value` lines. `lead` is what precedes the value, with `%s` for the key."""
    name = re.search(f"(?m){lead % 'name'}([\\w.@/-]+)", text)
    if match := re.search(f"(?m){lead % details.get('field', 'version')}(v?\\d[\\w.+-]*)(?![\\w.+-]*[$#%{{])", text):
        yield Declaration(match[1], line_at(text, match.start(1)), name[1] if name else "")._replace(**details)


def _setup_cfg(text: str) -> Declarations:
    before, header, rest = text.partition("[metadata]")
    if header:
        yield from _matching("\n" * before.count("\n") + rest.partition("\n[")[0], r"^%s *[=:] *")


def _setup_py(text: str) -> Declarations:
    yield from _matching(text, r"""(?i:(?:^[ \t]{0,16}|setup\(|, ?)_{0,2}%s_{0,2}) ?= ?["']""")


def _gradle(text: str) -> Declarations:
    # A plugin's `version` follows its id on the same line, and a nested one may be a tool's.
    top_level = list(_matching(text, r"""^(?:project\.)?%s *(?:= *)?["']""", package=""))
    shared = r"""^(?:all|sub)projects \{[^{}]{0,500}?\n[ \t]{1,8}%s *(?:= *)?["']"""
    yield from top_level or _matching(text, shared, package="")
    yield from _matching(text, r"""^[ \t]{0,16}%s *(?:= *)?["']""", field="versionName", package="", incidental=True)


def _properties(text: str) -> Declarations:
    whole = list(_matching(text, r"^(?i:(?:project|app|mod|plugin)?[._]?%s(?:_?name)?) *[=:] *", package=""))
    yield from whole or in_parts(text)


_YAML_KEY = r"""^%s: +["']?"""


def _chart(text: str) -> Declarations:
    yield from _matching(text, _YAML_KEY, role="follower", incidental=True, released_only=True)
    yield from _matching(text, _YAML_KEY, field="appVersion", incidental=True, released_only=True)


def _elements(text: str) -> dict[str, tuple[str, int]]:
    """The text and offset of the first XML element at each path, down to the third level."""
    found: dict[str, tuple[str, int]] = {}
    stack: list[str] = []
    for match in re.finditer(r"<!--[\s\S]*?(?:-->|\Z)|<(/?)([\w.:-]+)(\s[^<>]*|/)?>([^<]*)", text):
        closing, tag, attributes, content = match.groups()
        if closing:
            del stack[-1:]
        elif tag:
            is_empty = (attributes or "").endswith("/")
            if len(stack) < 3:
                found.setdefault("/".join([*stack[1:], tag]), ("" if is_empty else content.strip(), match.start()))
            if not is_empty:
                stack.append(tag)
    return found


def _maven(text: str) -> Declarations:
    elements = _elements(text)
    values = {path: value for path, (value, _) in elements.items()}
    own = "version"
    if values.get(own, "").startswith("${"):
        own = f"properties/{values[own][2:-1]}"
    if own in elements:
        yield Declaration(values[own], line_at(text, elements[own][1]), values.get("artifactId", ""))
    # An empty relativePath asks for a published parent, not the one in this repository.
    if "parent/version" in elements and values.get("parent/relativePath") != "":
        version, offset = elements["parent/version"]
        home = values.get("parent/relativePath", "..").removesuffix("pom.xml") or "."
        package = values.get("parent/artifactId", "")
        yield Declaration(version, line_at(text, offset), package, "parent", "reference", home=home)


def _msbuild(text: str) -> Declarations:
    properties = {path.removeprefix("PropertyGroup/"): found for path, found in _elements(text).items()}
    if key := next((key for key in ("Version", "PackageVersion", "VersionPrefix") if key in properties), None):
        version, offset = properties[key]
        suffix = properties.get("VersionSuffix", ("", 0))[0] if key == "VersionPrefix" else ""
        version += f"-{suffix}" if suffix[:1].isalnum() else ""
        yield Declaration(version, line_at(text, offset), properties.get("PackageId", ("", 0))[0])


READERS: dict[str, Callable[[str], Declarations]] = {
    "json": _json_manifest,
    "npm": _npm,
    "lerna": lambda text: _table(_json(text), role="loose"),
    "marketplace": _marketplace,
    "pyproject": _pyproject,
    "cargo": _cargo,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "maven": _maven,
    "msbuild": _msbuild,
    "gradle": _gradle,
    "properties": _properties,
    "gemspec": lambda text: _matching(text, r"""^[ \t]{0,16}\w{1,20}\.%s *= *["']"""),
    "chart": _chart,
    "pubspec": lambda text: _matching(text, _YAML_KEY),
    "citation": lambda text: _matching(text, _YAML_KEY, released_only=True),
}
