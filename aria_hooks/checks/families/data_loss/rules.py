"""The rules of the family."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Severity

_IF_INTENDED = "If the loss is intended, accept this finding with `aria-audit accept`."
_USERS = {"db/migration/V1__users.sql": "CREATE TABLE users (id int, email text);\n"}
_DJANGO = """\
from django.db import migrations

def forward(apps, schema_editor):
    apps.get_model("shop", "Order").objects.filter(paid=False).{}

class Migration(migrations.Migration):
    operations = [migrations.RunPython(forward)]
"""


def _migration(sql: str) -> Example:
    return Example({"db/migration/V2__tidy.sql": sql + "\n"}, _USERS)


def _rebuild(columns: str) -> Example:
    return _migration(
        f"CREATE TABLE new_users AS SELECT {columns} FROM users;\n"
        "DROP TABLE users;\nALTER TABLE new_users RENAME TO users;"
    )


DROP_TABLE = Rule(
    "data_loss.drop-table",
    Severity.CRITICAL,
    Category.DATA_LOSS,
    "A forward migration drops a table, schema or database",
    f"Rename it now and drop it in a later release, or copy its rows first. {_IF_INTENDED}",
    bad=_migration("DROP TABLE users;"),
    good=_migration("ALTER TABLE users RENAME TO retired_users;"),
)
DROP_COLUMN = Rule(
    "data_loss.drop-column",
    Severity.CRITICAL,
    Category.DATA_LOSS,
    "A forward migration drops a column",
    f"Keep the column until its values are no longer needed; to change its name, rename it. {_IF_INTENDED}",
    bad=_migration("ALTER TABLE users DROP COLUMN email;"),
    good=_migration("ALTER TABLE users RENAME COLUMN email TO address;"),
)
LOSSY_REBUILD = Rule(
    "data_loss.lossy-rebuild",
    Severity.CRITICAL,
    Category.DATA_LOSS,
    "A forward migration rebuilds a table and leaves data behind",
    f"Copy every row and column before the old table goes. {_IF_INTENDED}",
    bad=_rebuild("id"),
    good=_rebuild("id, email"),
)
DELETE_ALL = Rule(
    "data_loss.delete-all",
    Severity.CRITICAL,
    Category.DATA_LOSS,
    "A forward migration truncates a table, or deletes rows without a condition",
    f"Add a condition that picks the rows to delete. {_IF_INTENDED}",
    bad=_migration("DELETE FROM users;"),
    good=_migration("DELETE FROM users WHERE email IS NULL;"),
)
CASCADING_DELETE = Rule(
    "data_loss.cascading-delete",
    Severity.MAJOR,
    Category.DATA_LOSS,
    "A forward migration deletes rows through a model, which also deletes the rows that depend on them",
    f"Check which relations cascade from this model, or mark the rows instead of deleting them. {_IF_INTENDED}",
    bad=Example({"shop/migrations/0002_tidy.py": _DJANGO.format("delete()")}),
    good=Example({"shop/migrations/0002_tidy.py": _DJANGO.format("update(archived=True)")}),
)
SHELL_DELETE = Rule(
    "data_loss.shell-delete",
    Severity.CRITICAL,
    Category.DATA_LOSS,
    "A recursive delete reaches / or the home folder when a variable is empty",
    'Write the variable as "${NAME:?}", so that the script stops when it is empty.',
    bad=Example({"clean.sh": 'rm -rf "$BUILD_DIR"/*\n'}),
    good=Example({"clean.sh": 'rm -rf "${BUILD_DIR:?}"/*\n'}),
)
RULES = (DROP_TABLE, DROP_COLUMN, LOSSY_REBUILD, DELETE_ALL, CASCADING_DELETE, SHELL_DELETE)
