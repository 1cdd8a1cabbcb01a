import pytest

from aria_hooks.checks import run_family
from aria_hooks.checks.rule import Context
from aria_hooks.config import Settings
from aria_hooks.repo.merging import commit_change
from aria_hooks.report import Point

DROP = "ALTER TABLE users DROP COLUMN email;\n"


def test_an_old_drop_is_not_new_when_it_is_moved_or_reformatted(losses):
    before = {"migrations/2_x.sql": DROP}
    assert losses({"migrations/2_x.sql": 'alter table "users"\n  drop email'}, before) == []
    assert losses({"migrations/2_x.sql": None, "db/migrations/2_x.sql": DROP}, before) == []
    assert losses({"migrations/2_x.sql": None, "migrations/9_all.sql": "SELECT 1;\n" * 50 + DROP}, before) == []
    assert len(losses({"migrations/2_x.sql": DROP + "TRUNCATE users;"}, before)) == 1


def test_an_old_drop_that_its_file_repeats_loses_nothing_more(losses):
    before = {"migrations/2_x.sql": DROP}
    assert losses({"migrations/2_x.sql": DROP * 2}, before) == []
    assert len(losses({"migrations/2_x.sql": DROP + "ALTER TABLE users RENAME phone TO email;" + DROP}, before)) == 1


def test_an_old_drop_does_not_excuse_its_copy_for_another_database(changes):
    after = {"a/migrations/2.sql": DROP + "SELECT 1;", "b/migrations/2.sql": DROP}
    [finding] = changes.check("data_loss", {"b/migrations/2.sql": "-- old\n" + DROP}, after).findings
    assert finding.path == "a/migrations/2.sql"


def test_a_down_file_that_becomes_an_up_file_is_new(losses):
    after = {"migrations/2.down.sql": None, "migrations/3.up.sql": DROP}
    assert len(losses(after, {"migrations/2.down.sql": DROP})) == 1


def test_a_table_is_empty_only_if_this_change_creates_it_first(losses):
    create, drop = "CREATE TABLE users (id int);", "DROP TABLE users;"
    assert losses({"migrations/9_a/migration.sql": create, "migrations/10_b/migration.sql": drop}) == []
    assert len(losses({"migrations/9_a.sql": drop, "migrations/10_b.sql": create})) == 1
    assert len(losses({"a/migrations/1.sql": create, "b/migrations/2.sql": drop})) == 1
    assert len(losses({"migrations/1.sql": create + drop}, {"migrations/1.sql": create})) == 1


def test_a_whole_history_holds_no_loss(changes):
    first = changes.commit({"migrations/1.sql": "CREATE TABLE users (email text);", "migrations/2.sql": DROP})
    context = Context(commit_change(changes.git, first), Settings(), Point.PRE_MERGE)
    assert run_family("data_loss", context).findings == ()


def test_ids_tell_drops_apart_and_outlast_formatting(changes):
    def ids(text):
        return [finding.id for finding in changes.check("data_loss", {}, {"migrations/1.sql": text}).findings]

    assert len(set(ids("ALTER TABLE t DROP a, DROP b"))) == 2
    assert ids("ALTER TABLE t DROP a, DROP b") == ids("\ufeff\r\nalter table t drop column a;\r\nalter table t drop b;")


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("migrations/1.sql", "SELECT 'a; DROP TABLE users;", "never closed"),
        ("migrations/1.sql", "DROP TABLE a;" + " " * 2_000_000, "characters of SQL"),
        ("db/migrate/1_x.rb", "def up\n drop_table :a, ) (\n", "syntax error"),
        ("migrations/1.js", "exports.up = k => k.dropTable(" + "[" * 3000 + "]" * 3000 + ")", "nested too deeply"),
        ("migrations/1.js", "let a = 'drop';" + "a = a + a;" * 60, "too long"),
    ],
    ids=["quote", "size", "syntax", "nesting", "growth"],
)
def test_what_cannot_be_read_is_unaudited(changes, path, text, reason):
    [gap] = changes.check("data_loss", {}, {path: text}).unaudited
    assert gap.subject == path
    assert reason in gap.reason
