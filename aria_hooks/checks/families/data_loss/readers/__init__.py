"""One module for each migration format. Its `read(path, text)` gives the steps of the forward direction."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module

from aria_hooks.checks.families.data_loss.steps import Step
from aria_hooks.checks.migrations import (
    flyway_version,
    folder_of,
    is_aside,
    is_django_migration,
    may_be_python_migration,
)
from aria_hooks.checks.paths import JS_LANGUAGES, language_of, name_of, suffix_of

_SQL_MARKERS = ("+goose up", "migrate:up", "+migrate up", "liquibase formatted sql")
# Migrations that no tool manages: named so, or numbered in a database folder.
_HOME_MADE_SQL = (
    r"(?i)(?:^|/)(?:migrat(?:e|ion)(?![a-z])"
    r"|(?:sql|db|database|schema)/(?:(?:changes|patches|updates|upgrades)/)?\d{3,20}[._-])[^/]*$"
)
_RELOADS_DATA = r"(?i)seed|init|reset|sample|demo|test|load|dump|teardown|clean|drop.?all|(?:^|/)docs?/"


def format_of(path: str, text: Callable[[], str]) -> str | None:
    """The name of the module that reads this file, if it is a migration. The text is read only when it has to be."""
    if is_aside(path):
        return None
    if may_be_python_migration(path):
        return "django" if is_django_migration(text()) else "alembic" if _is_alembic(text()) else None
    is_placed = "migrat" in folder_of(path).lower()
    if suffix_of(path) == "sql":
        is_migration = is_placed or _is_named_as_migration(path) or any(m in text().lower() for m in _SQL_MARKERS)
        return "plain_sql" if is_migration else None
    if is_placed and language_of(path) in JS_LANGUAGES:
        return "node"
    return "rails" if is_placed and suffix_of(path) == "rb" else None


def read_migration(format_name: str, path: str, text: str) -> Iterable[Step]:
    steps: Iterable[Step] = import_module(f"{__name__}.{format_name}").read(path, text)
    return steps


def _is_alembic(text: str) -> bool:
    return "down_revision" in text or ("from alembic import op" in text and "def upgrade(" in text)


def _is_named_as_migration(path: str) -> bool:
    named = re.search(r"(?i)^R__|(?:^|[._-])up\.sql$|^migration\.sql$", name_of(path))
    is_home_made = re.search(_HOME_MADE_SQL, path) and not re.search(_RELOADS_DATA, path)
    return bool(
        named or is_home_made or flyway_version(path) or re.search(r"(?:^|/)(?:drizzle|evolutions/\w+)/\d[^/]*$", path)
    )
