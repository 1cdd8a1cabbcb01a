"""Reads import-linter's configuration as it does."""

import configparser
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from aria_hooks.checks.imports.interface import folder_of, table
from aria_hooks.checks.paths import name_of
from aria_hooks.documents import DocumentError, parse_toml
from aria_hooks.repo.snapshot import Snapshot

_FORMER_NAMES = {
    "ignore_imports": "ignored_imports",
    "unmatched_ignore_imports_alerting": "unmatched_ignored_imports_alerting",
}


class NotUnderstood(Exception):
    """The message says what, in words that follow "not checked:"."""


class Options:
    """One section or table."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = {_FORMER_NAMES.get(key, key): value for key, value in values.items()}

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        return "\n".join(map(str, value)) if isinstance(value, list) else str(value)

    def lines(self, key: str, *, required: bool = False) -> list[str]:
        if required and key not in self.values:
            raise NotUnderstood(f"`{key}` is missing")
        return [line.strip() for line in self.text(key).split("\n") if line.strip()]

    def flag(self, key: str, *, default: bool = False) -> bool:
        value = str(self.values.get(key, default)).lower()
        if value not in ("true", "false"):
            raise NotUnderstood(f"`{key}` is neither true nor false")
        return value == "true"

    @property
    def name(self) -> str:
        return self.text("name") or self.text("id") or self.text("type")


class Config(NamedTuple):
    path: str
    roots: list[str]
    with_outside: bool
    with_type_checking: bool
    custom_types: frozenset[str]
    contracts: list[Options]

    @property
    def folder(self) -> str:
        return folder_of(self.path)


def read_config(snapshot: Snapshot, paths: Iterable[str]) -> Config | None:
    """From the first of the files that configures import-linter."""
    for path in paths:
        try:
            sections = (_toml if path.endswith(".toml") else _ini)(path, snapshot.text(path) or "")
        except (DocumentError, configparser.Error) as error:
            raise NotUnderstood(f"{path} cannot be read: {' '.join(str(error).split())}") from error
        if not sections and "importlinter" in name_of(path):
            raise NotUnderstood(f"{path} is not a UTF-8 text file with import-linter's settings")
        if sections:
            session, *contracts = map(Options, sections)
            return Config(
                path,
                _roots(session),
                session.flag("include_external_packages"),
                not session.flag("exclude_type_checking_imports"),
                frozenset(line.partition(":")[0].strip() for line in session.lines("contract_types")),
                contracts,
            )
    return None


def _roots(session: Options) -> list[str]:
    roots = session.lines("root_packages") or session.lines("root_package")
    if not roots or not all(part.isidentifier() for root in roots for part in root.split(".")):
        raise NotUnderstood(f"`root_package` must name a package, not `{', '.join(roots)}`")
    return roots


def _ini(path: str, text: str) -> list[dict[str, Any]]:
    parser = configparser.ConfigParser()
    parser.read_string(text, path)
    if not parser.has_section("importlinter"):
        return []
    contracts = (name for name in parser.sections() if name.startswith("importlinter:"))
    return [dict(parser["importlinter"]), *({"id": name.rpartition(":")[2], **parser[name]} for name in contracts)]


def _toml(path: str, text: str) -> list[dict[str, Any]]:
    document = parse_toml(text)
    is_flat = name_of(path) != "pyproject.toml" and "tool" not in document
    session = document if is_flat else table(table(document.get("tool")).get("importlinter"))
    contracts = session.get("contracts", [])
    if not isinstance(contracts, list) or not all(isinstance(contract, dict) for contract in contracts):
        raise NotUnderstood(f"`contracts` in {path} is not an array of tables")
    return [session, *contracts] if session else []
