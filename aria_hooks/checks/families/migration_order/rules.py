"""The rules of the family."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Severity


def _revision(name: str, parent: str | None) -> dict[str, str]:
    return {f"alembic/versions/{name}.py": f"revision = {name!r}\ndown_revision = {parent!r}\n"}


def _script(name: str) -> dict[str, str]:
    return {f"db/migration/{name}.sql": f"CREATE TABLE {name.rpartition('_')[2]} (id int);\n"}


_START = _revision("start", None)
_TWO = _START | _revision("users", "start")

HEADS = Rule(
    "merge.migration-heads",
    Severity.CRITICAL,
    Category.MERGE,
    "Django or Alembic migrations have two heads, so they cannot be applied",
    "Make the incoming migration follow the other head, or add a merge migration.",
    bad=Example(_revision("orders", "start"), _START, ours=_revision("users", "start")),
    good=Example(_revision("orders", "users"), _TWO),
)
NUMBER = Rule(
    "merge.migration-number",
    Severity.CRITICAL,
    Category.MERGE,
    "Two Flyway or Alembic migrations have the same version",
    "Give the migration that has not been applied anywhere a version of its own.",
    bad=Example(_script("V2__orders"), _script("V1__users"), ours=_script("V2__teams")),
    good=Example(_script("V3__orders"), _script("V1__users"), ours=_script("V2__teams")),
)
PARENT = Rule(
    "merge.migration-parent",
    Severity.CRITICAL,
    Category.MERGE,
    "A Django or Alembic migration follows one that was removed or renamed",
    "Make it follow the migration that took the missing one's place, or bring that one back.",
    bad=Example(_revision("orders", "users"), _TWO, ours={"alembic/versions/users.py": None}),
    good=Example(_revision("orders", "start"), _TWO, ours={"alembic/versions/users.py": None}),
)
RULES = (HEADS, NUMBER, PARENT)
