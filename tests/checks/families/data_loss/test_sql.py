import pytest

PATH = "db/migration/V2__change.sql"
HISTORY = {
    "db/migration/V1__start.sql": "CREATE TABLE users (id int, name text, PRIMARY KEY (id));",
    "db/migration/V1_1__email.sql": "ALTER TABLE users ADD COLUMN mail text; ALTER TABLE users RENAME mail TO email;",
}
TABLE = "Critical: Drops table users with all its rows"
COLUMN = "Critical: Drops column email of users with all its values"
ROWS = "Critical: Deletes every row of users"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("drop table users", [TABLE]),
        ('DROP TABLE IF EXISTS "users" CASCADE;', [TABLE]),
        ("DROP TABLE tmp_import, `users`;", [TABLE]),
        ("DROP /* why */ TABLE\n  [users]", [TABLE]),
        ("DROP TABLE IF EXISTS users; CREATE TABLE users (id int);", [TABLE]),
        ("CREATE TABLE IF NOT EXISTS users (id int); DROP TABLE users;", [TABLE]),
        ("CREATE OR REPLACE TABLE users (id int);", [TABLE]),
        ("CREATE TABLE v2.users (id int); DROP TABLE users;", [TABLE]),
        ("IF OBJECT_ID('users') IS NOT NULL DROP TABLE users\nGO", [TABLE]),
        ("DO $$ BEGIN IF true THEN DROP TABLE users; END IF; END $$;", [TABLE]),
        ("DO $x$ BEGIN EXECUTE 'DROP TABLE users'; END $x$;", [TABLE]),
        ("INSERT INTO a VALUES ('it\\'s'); # don't\nDROP TABLE users;", [TABLE]),
        ("INSERT INTO a VALUES ('C:\\'); DROP TABLE users;", [TABLE]),
        ("CREATE TRIGGER t AFTER DELETE ON a BEGIN DELETE FROM b; END; DROP TABLE users;", [TABLE]),
        ("DELIMITER $$\nCREATE PROCEDURE p() BEGIN TRUNCATE b; END$$\nDELIMITER ;\nDROP TABLE users;", [TABLE]),
        ("CREATE PROC p AS DELETE FROM a; DELETE FROM b;\nGO\nDROP TABLE users", [TABLE]),
        ("ALTER TABLE users DROP email;", [COLUMN]),
        ("ALTER TABLE ONLY users ADD a numeric(1, 2), DROP CONSTRAINT c, DROP COLUMN IF EXISTS email;", [COLUMN]),
        ("ALTER TABLE users ON CLUSTER main DROP COLUMN email", [COLUMN]),
        ("ALTER TABLE users DROP (email)", [COLUMN]),
        ("ALTER TABLE users ADD extra int; ALTER TABLE users DROP COLUMN extra, email", [COLUMN]),
        ("ALTER TABLE users ADD IF NOT EXISTS email text; ALTER TABLE users DROP email;", [COLUMN]),
        ("ALTER TABLE users DROP email; ALTER TABLE users ADD email int;", [COLUMN]),
        ("ALTER TABLE users ADD n bool; UPDATE users SET n = email IS NULL; ALTER TABLE users DROP email;", [COLUMN]),
        ("TRUNCATE users RESTART IDENTITY;", [ROWS]),
        ("DELETE FROM users", [ROWS]),
        ("DELETE FROM users WHERE 1=1;", [ROWS]),
        ("DELETE FROM users; -- WHERE id = 1", [ROWS]),
        ("DELETE FROM users\nUPDATE a SET b = 1 WHERE c", [ROWS]),
        ("WITH gone AS (DELETE FROM users RETURNING id) SELECT 1 FROM gone WHERE id > 1;", [ROWS]),
        ("DROP SCHEMA app CASCADE;", ["Critical: Drops app with every table in it"]),
        ("DROP TABLE ${schema}.users;", ["Critical: Drops table ${schema}.users with all its rows"]),
        ("ALTER TABLE users RENAME TO tmp_u; DROP TABLE tmp_u;", ["Critical: Drops table tmp_u with all its rows"]),
        (
            "ALTER TABLE users ADD n text; UPDATE users SET n = email::text; ALTER TABLE users DROP email;",
            ["Major: Drops column email of users after copying it to n"],
        ),
        (
            "UPDATE users SET n = email WHERE email IS NOT NULL AND email != ''; ALTER TABLE users DROP email;",
            ["Major: Drops column email of users after copying it to n"],
        ),
        ("UPDATE users SET n = email WHERE id > 5; ALTER TABLE users DROP email;", [COLUMN]),
    ],
)
def test_losses(losses, sql, expected):
    assert losses({PATH: sql}, HISTORY) == expected


@pytest.mark.parametrize(
    "sql",
    [
        "-- DROP TABLE users;\n/* TRUNCATE users; */\n# DELETE FROM users;\n#DROP TABLE users;",
        "INSERT INTO log VALUES ('DROP TABLE users'); COMMENT ON TABLE users IS 'never TRUNCATE users';",
        "DROP INDEX i; DROP VIEW v; DROP TEMPORARY TABLE t; DROP SCHEMA empty;",
        "ALTER TABLE users DROP PRIMARY KEY, DROP FOREIGN KEY f, DROP KEY k, ALTER email DROP NOT NULL, DROP CHECK c;",
        "ALTER TABLE users ALTER COLUMN id DROP IDENTITY;",
        "DELETE FROM users WHERE id IN (SELECT id FROM a); DELETE u FROM users u JOIN a ON a.id = u.id;",
        "DELETE FROM users USING a WHERE a.id = users.id; DELETE FROM users ${condition};",
        "GRANT SELECT, DELETE, TRUNCATE ON users TO app; ALTER DEFAULT PRIVILEGES GRANT TRUNCATE ON TABLES TO app;",
        "CREATE POLICY p ON users FOR DELETE USING (true); CREATE RULE r AS ON DELETE TO a DO ALSO DELETE FROM users;",
        "CREATE TABLE a (u int REFERENCES users ON  DELETE CASCADE); SELECT TRUNCATE(1.5, 0);",
        "CREATE FUNCTION f() RETURNS void AS $$ BEGIN DELETE FROM users; END $$ LANGUAGE plpgsql;",
        "CREATE TRIGGER t BEFORE TRUNCATE ON a BEGIN IF x THEN SET y = 1; END IF; DELETE FROM users; END;",
        "MERGE INTO users USING a ON a.id = users.id WHEN MATCHED THEN DELETE OUTPUT deleted.id;",
        "DROP TABLE tmp_users, users_temp, #ids;",
        "CREATE TABLE staging (id int); INSERT INTO staging SELECT id FROM users; TRUNCATE staging; DROP TABLE staging",
        "DROP TABLE IF EXISTS orders; CREATE TABLE orders (id int);",
        "DROP TABLE hourly_mv; CREATE MATERIALIZED VIEW hourly_mv AS SELECT 1;",
        "ALTER TABLE users ADD COLUMN step int; ALTER TABLE users DROP COLUMN step;",
        "ALTER TABLE users ADD n text; UPDATE users SET n = nullif(email, ''); ALTER TABLE users DROP email;"
        "ALTER TABLE users RENAME COLUMN n TO email;",
        "DO $$ BEGIN EXECUTE 'DELETE FROM users ' || condition; END $$;",
    ],
)
def test_harmless(losses, sql):
    assert losses({PATH: sql}, HISTORY) == []


REBUILDS = [
    "CREATE TABLE n (id int); INSERT INTO n SELECT {} FROM users{}; DROP TABLE users; ALTER TABLE n RENAME TO users;",
    "ALTER TABLE users RENAME TO o; CREATE TABLE users (id int); INSERT INTO users SELECT {} FROM o{}; DROP TABLE o;",
    "CREATE TEMP TABLE __temp__u AS SELECT {} FROM users{}; DROP TABLE users; CREATE TABLE users (id int);"
    "INSERT INTO users SELECT * FROM __temp__u; DROP TABLE __temp__u;",
]


@pytest.mark.parametrize("rebuild", REBUILDS)
def test_a_rebuild_has_to_copy_every_column_and_row(losses, rebuild):
    assert losses({PATH: rebuild.format("id, \"name\", coalesce(email, '')", "")}, HISTORY) == []
    assert losses({PATH: rebuild.format("*", " WHERE true")}, HISTORY) == []
    [column] = losses({PATH: rebuild.format("id * 2, name", "")}, HISTORY)
    assert column.startswith("Critical") and column.endswith("without copying column email")
    [rows] = losses({PATH: rebuild.format("*", " WHERE id > 5")}, HISTORY)
    assert rows.startswith("Major: Only the rows")


def test_a_copy_that_is_dropped_too_saves_nothing(losses):
    sql = "CREATE TABLE b AS SELECT * FROM users; DROP TABLE users; DROP TABLE b;"
    assert losses({PATH: sql}, HISTORY) == ["Critical: Drops table b with all its rows"]


def test_a_table_that_was_once_rebuilt_is_no_scratch_table(losses):
    rebuilt = {"db/migration/V1_2__x.sql": REBUILDS[0].replace(" n ", " users_tmp ").format("*", "")}
    assert losses({PATH: "DROP TABLE users"}, HISTORY | rebuilt) == [TABLE]


def test_a_search_index_over_another_table_holds_no_data(losses):
    index = "CREATE VIRTUAL TABLE users USING fts5(content{});"
    assert losses({PATH: "DROP TABLE users"}, {"db/migration/V1__x.sql": index.format(", content=people")}) == []
    assert losses({PATH: "DROP TABLE users"}, {"db/migration/V1__x.sql": index.format("")}) == [TABLE]


def test_a_lone_cr_ends_a_marker(losses):
    assert losses({PATH: "-- +goose Up\rDROP TABLE users;\r-- +goose Down\rDROP TABLE b;"}) == [TABLE]


def test_copying_a_little_elsewhere_is_no_rebuild(losses):
    assert losses({PATH: "INSERT INTO log SELECT id FROM users; DROP TABLE users;"}) == [TABLE]


def test_a_rebuild_of_a_table_with_no_history(losses):
    sql = REBUILDS[0].format("id", "")
    warning = "/*\n - You are about to drop the column `email` on the `users` table. All the data is lost.\n*/\n"
    assert losses({PATH: sql})[0].startswith("Minor")
    assert losses({PATH: warning + sql}) == ["Critical: Rebuilds users without copying column email"]


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("-- +goose Up", "-- +goose Down"),
        ("-- migrate:up transaction:false", "-- migrate:down"),
        ("-- +migrate Up", "-- +migrate Down"),
        ("-- Up Migration", "-- Down Migration"),
        ("# --- !Ups", "# --- !Downs"),
    ],
)
def test_only_the_up_section_counts(changes, up, down):
    text = f"{down}\nDROP TABLE a;\n{up}\n\nDROP TABLE b;\n{down}\nDROP TABLE c;\n"
    [finding] = changes.check("data_loss", {}, {"db/migrations/1_x.sql": text}).findings
    assert (finding.line, finding.evidence) == (5, "DROP TABLE b")


@pytest.mark.parametrize(
    ("path", "is_forward"),
    [
        ("prisma/migrations/2024_x/migration.sql", True),
        ("db/0002_x.up.sql", True),
        ("sql/V3__scale_down.sql", True),
        ("db/Migrations/0002_drop_ab_test.SQL", True),
        ("drizzle/0002_x.sql", True),
        ("migrations/0002_x.down.sql", False),
        ("migrations/2024_x/down.sql", False),
        ("db/migration/U3__x.sql", False),
        ("migrations/rollback/0002_x.sql", False),
        ("tests/migrations/0002_x.sql", False),
        ("db/old_migrations/0002_x.sql", False),
        ("scripts/reset.sql", False),
    ],
)
def test_which_files_are_forward_migrations(losses, path, is_forward):
    assert losses({path: "DROP TABLE users;"}) == [TABLE] * is_forward


PARKED = (
    "DROP TABLE IF EXISTS old; ALTER TABLE {0} RENAME TO old; CREATE TABLE {0} (id int); {1} DROP TABLE IF EXISTS old;"
)


def test_a_rebuild_may_first_clear_the_name_that_it_parks_the_table_under(losses):
    assert losses({PATH: PARKED.format("users", "INSERT INTO users SELECT * FROM old;")}, HISTORY) == []


@pytest.mark.parametrize("table", ["users", "unlisted"])
def test_a_parked_table_that_is_not_copied_back_is_lost(losses, table):
    assert losses({PATH: PARKED.format(table, "")}, HISTORY) == ["Critical: Drops table old with all its rows"]


def test_a_table_that_another_only_replaces_is_lost(losses):
    assert losses({PATH: "DROP TABLE IF EXISTS users; ALTER TABLE people RENAME TO users;"}) == [TABLE]
