import textwrap

import pytest

TABLE = "Critical: Drops table users with all its rows"
COLUMN = "Critical: Drops column email of users with all its values"
ROWS = "Critical: Deletes every row of users"


def django(operations, prelude="", attributes=""):
    return (
        f"from django.db import migrations, models\n{prelude}\n"
        f"class Migration(migrations.Migration):\n    {attributes}\n    operations = [{operations}]\n"
    )


def alembic(body, revision="b", parent="a"):
    return (
        f"from alembic import op\nrevision = {revision!r}\ndown_revision = {parent!r}\n\n"
        f"def upgrade() -> None:\n{textwrap.indent(body, '    ')}\n\n"
        "def tidy(name):\n    op.drop_table(name)\n\ndef downgrade():\n    op.drop_table('new')\n    tidy('other')\n"
    )


def rails(body, method="change"):
    return (
        f"class Tidy < ActiveRecord::Migration[7.1]\n  def {method}\n{body}\n  end\n\n"
        "  def down\n    drop_table :new\n  end\n\n  def tidy\n    drop_table :users\n  end\nend\n"
    )


FIELD = "Critical: Drops column note of shop.order with all its values"
MODEL = "Critical: Drops table shop.Order with all its rows"


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ("migrations.RemoveField('order', 'note')", [FIELD]),
        ("*[migrations.RemoveField(model_name='order', name=n) for n in ('note',)]", [FIELD]),
        ("migrations.RemoveField('order', 'note'), migrations.DeleteModel(name='Order')", [MODEL]),
        ("migrations.SeparateDatabaseAndState([migrations.DeleteModel('Order')])", [MODEL]),
        ("migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel('Order')])", []),
        ("migrations.RunSQL('DROP ' 'TABLE users', 'DROP TABLE b')", [TABLE]),
        ("migrations.RunSQL(sql=[('DELETE FROM users', []), 'SELECT 1'])", [ROWS]),
        ("migrations.RunSQL('-- note\\nDROP TABLE %s' % 'users')", [TABLE]),
        ("migrations.RunSQL('DELETE FROM users' + ' WHERE id = 1', reverse_sql='DROP TABLE b')", []),
        ("migrations.RunSQL('SELECT 1', state_operations=[migrations.RemoveField('order', 'note')])", []),
        ("migrations.CreateModel('Order', []), migrations.RunSQL('DROP TABLE shop_order')", []),
        ("migrations.AddField('order', 'note', models.TextField()), migrations.RemoveField('order', 'note')", []),
        ("migrations.RemoveIndex('order', 'i'), migrations.RemoveConstraint('order', 'c')", []),
    ],
)
def test_django_operations(losses, operations, expected):
    assert losses({"shop/migrations/0002_x.py": django(operations)}) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Order.objects.using(editor.connection.alias).all().delete()", ["Critical: Deletes every row of shop.Order"]),
        ("rows = Order.objects.filter(a=1); rows.delete()", ["Major"]),
        ("for order in Order.objects.all():\n        if order.a: order.delete()", ["Major"]),
        ("with editor.connection.cursor() as c: c.execute('TRUNCATE users')", [ROWS]),
        ("editor.delete_model(Order)", [MODEL]),
        ("cache.delete('key')", []),
    ],
)
def test_django_python_code(losses, body, expected):
    code = f"def code(apps, editor):\n    Order = apps.get_model('shop', 'Order')\n    {body}\n"
    found = losses({"shop/migrations/0002_x.py": django("migrations.RunPython(code)", code)})
    assert len(found) == len(expected) and all(map(str.startswith, found, expected, strict=False))
    assert losses({"shop/migrations/0002_x.py": django("migrations.RunPython(noop, reverse_code=code)", code)}) == []


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("migrations.CreateModel(name='Order', fields=[], options={'proxy': True})", "migrations.DeleteModel('Order')"),
        ("migrations.AlterModelOptions('order', {'managed': False})", "migrations.RemoveField('order', 'note')"),
        (
            "migrations.AddField('order', 'a', models.ManyToManyField(through='x'))",
            "migrations.RemoveField('order', 'a')",
        ),
    ],
)
def test_django_models_and_fields_with_no_data_of_their_own(losses, earlier, later):
    after = {"shop/migrations/0002_x.py": django(later)}
    assert losses(after, {"shop/migrations/0001_x.py": django(earlier)}) == []
    assert len(losses(after, {"shop/migrations/0001_x.py": django("migrations.CreateModel('Order', [])")})) == 1


@pytest.mark.parametrize(("source", "severity"), [("note", "Major"), ("title", "Critical")])
def test_a_django_field_that_code_moves_to_a_new_one(losses, source, severity):
    code = f"def code(apps, editor):\n    apps.get_model('shop', 'Order').objects.update(memo=F('{source}'))\n"
    after = {
        "shop/migrations/0002_add.py": django("migrations.AddField('order', 'memo', models.TextField())"),
        "shop/migrations/0003_copy.py": django("migrations.RunPython(code)", code),
        "shop/migrations/0004_drop.py": django("migrations.RemoveField('order', 'note')"),
    }
    [loss] = losses(after)
    assert loss.startswith(f"{severity}: Drops column note")


@pytest.mark.parametrize(("source", "severity"), [("email", "Major"), ("login", "Critical")])
def test_a_column_that_an_update_moves_to_a_new_one(losses, source, severity):
    python = f"op.add_column('users', sa.Column('mail'))\nop.execute(t.update().values(mail=t.c.{source}))\n"
    ruby = f"add_column :users, :mail, :text\nUser.find_each {{ |u| u.update!(mail: u.{source}) }}\n"
    after = {
        "alembic/versions/b.py": alembic(python + "op.drop_column('users', 'email')"),
        "db/migrate/2_x.rb": f"class X\ndef up\n{ruby}remove_column :users, :email\nend\nend\n",
    }
    assert [loss.partition(":")[0] for loss in losses(after)] == [severity, severity]


@pytest.mark.parametrize(("read", "severity"), [("email", "Major"), ("id", "Critical")])
def test_a_column_that_is_refilled_from_memory(losses, read, severity):
    text = f"""exports.up = async (knex) => {{
      const rows = await knex("users").select("{read}");
      await knex.schema.alterTable("users", (t) => t.dropColumn("email"));
      await knex.schema.alterTable("users", (t) => t.text("email"));
      for (const row of rows) await knex("users").where("id", row.id).update({{ email: row.{read} }});
    }}"""
    assert [loss.partition(":")[0] for loss in losses({"migrations/2_x.js": text})] == [severity]


def test_a_migration_with_a_lazy_import(losses):
    assert losses({"alembic/versions/b_x.py": "lazy import json\n" + alembic("op.drop_table('users')")}) == [TABLE]


def test_a_squashed_django_migration_repeats_old_drops(losses):
    squashed = django("migrations.DeleteModel('Order')", attributes="replaces = [('shop', '0002_x')]")
    assert losses({"shop/migrations/0002_squashed.py": squashed}) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("op.drop_table('users')", [TABLE]),
        ("tidy('tmp_a')\ntidy('users')", [TABLE]),
        ("op.drop_column(table_name='users', column_name='email', schema=None)", [COLUMN]),
        ("with op.batch_alter_table('users', schema=None) as batch:\n    batch.drop_column('email')", [COLUMN]),
        ("for name in ['users']:\n    op.execute(sa.text(f'TRUNCATE {name}'))", [ROWS]),
        ("op.get_bind().execute(sa.table('users').delete())", [ROWS]),
        ("op.execute(sa.delete(users))", [ROWS]),
        ("op.execute(users.delete().where(users.c.id == 1))", []),
        ("op.execute(users.delete(users.c.id == 1))", []),
        ("sql = 'DELETE FROM users'\nsql += ' WHERE id = 1'\nop.execute(sql)", []),
        ("op.drop_index('i', 'users')\nop.drop_constraint('c', 'users')", []),
        (
            "op.create_table('n', sa.Column('id'))\nop.execute('INSERT INTO n SELECT * FROM users')\n"
            "op.drop_table('users')\nop.rename_table('n', 'users')",
            [],
        ),
    ],
)
def test_alembic(losses, body, expected):
    assert losses({"alembic/versions/b_x.py": alembic(body)}) == expected


def test_alembic_runs_in_the_order_of_its_revisions(losses):
    create, drop = "op.create_table('users')", "op.drop_table('users')"
    assert losses({"versions/f.py": alembic(create, "f", "a"), "versions/c.py": alembic(drop, "c", "f")}) == []
    assert losses({"versions/f.py": alembic(drop, "f", "a"), "versions/c.py": alembic(create, "c", "f")}) == [TABLE]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("drop_table :users do |t|\n t.string :email\n end", [TABLE]),
        ("tidy", [TABLE]),
        ("%w[users].each { |name| drop_table name.to_sym }", [TABLE]),
        ("revert { create_table :users }", [TABLE]),
        ("reversible do |dir|\n dir.up { drop_table :users }\n dir.down { drop_table :b }\n end", [TABLE]),
        ("remove_column :users, :email, :string, null: false", [COLUMN]),
        ("change_table(:users) { |t| t.remove :email, type: :string; t.remove_index :a }", [COLUMN]),
        ("remove_reference :users, :team", ["Critical: Drops column team_id of users with all its values"]),
        ("execute <<~SQL.squish\n  ALTER TABLE users\n  DROP COLUMN email\nSQL", [COLUMN]),
        ('ActiveRecord::Base.connection.execute("TRUNCATE #{:users}")', [ROWS]),
        ("User.delete_all", [ROWS]),
        ("User.where(a: 1).destroy_all", ["Major: Deletes rows of users, and the rows that depend on them"]),
        ("User.where(a: 1).delete_all; user.posts.delete_all; name.truncate(5); settings.delete :a", []),
        ("revert { drop_table :users }", []),
        ("create_table :users, force: true do |t|\n t.string :a\n end\n remove_column :users, :a", []),
        ("remove_index :users, :email\n remove_foreign_key :users, :teams", []),
    ],
)
def test_rails(losses, body, expected):
    assert losses({"db/migrate/2_tidy.rb": rails(body)}) == expected


def test_rails_force_drops_a_table_that_exists(losses):
    before = {"db/migrate/1_users.rb": rails("create_table :users", "self.up")}
    assert losses({"db/migrate/2_again.rb": rails("create_table :users, force: :cascade")}, before) == [TABLE]


def test_safety_assured_marks_only_what_it_encloses(changes):
    body = "safety_assured do\n remove_column :a, :b\n execute <<~SQL\n\n TRUNCATE c\n SQL\n end\n drop_table :d"
    findings = changes.check("data_loss", {}, {"db/migrate/2_tidy.rb": rails(body, "up")}).findings
    assert [(f.line, f.marker) for f in findings] == [(4, "safety_assured"), (7, "safety_assured"), (10, "")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return db.schema.dropTableIfExists('users').createTable('b', t => t.increments())", [TABLE]),
        ("await db.schema.alterTable('users', function (t) { t.dropColumn('email'); t.dropIndex('a') })", [COLUMN]),
        ("await db.schema.table('users', t => { t.text('email').alter(); t.dropColumns('email') })", [COLUMN]),
        ("await db.schema.table('users', t => { t.text('email'); t.dropColumn('email') })", []),
        ("await db('users').del()", [ROWS]),
        ("await db.table('users').truncate()", [ROWS]),
        ("await db('users').del().where('id', 1); await db('users').whereNull('a').delete()", []),
        ("const q = db('users'); q.where('id', 1); await q.del()", []),
        ("await db.sequelize.transaction(async t => { await db.removeColumn('users', 'email', { t }) })", [COLUMN]),
        ("await Promise.all(['email'].map(name => db.removeColumn('users', name)))", [COLUMN]),
        ("await db.bulkDelete('users', null, {})", [ROWS]),
        ("await db.bulkDelete('users', { id: 1 }); await db.bulkDelete('users', where); seen.delete(1)", []),
        ('await db.query(`ALTER TABLE "users" DROP COLUMN "email"`)', [COLUMN]),
        ("await db.query(`DROP TABLE \\`users\\``)", [TABLE]),
        ("await db.dropColumns('users', [new TableColumn({ name: 'email' })])", [COLUMN]),
        ("await db.createTable(new Table({ name: 'users', columns: [] })); await db.dropTable('users')", []),
        ("await db.createQueryBuilder().delete().from('users').execute()", [ROWS]),
        ("await db.createQueryBuilder().delete().from('users').where('id = 1').execute()", []),
    ],
)
def test_node(losses, body, expected):
    text = f"exports.up = async db => {{ {body} }};\nexports.down = db => db.dropTable('new');\n"
    assert losses({"migrations/2_x.js": text}) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cjs", "module.exports = { down: q => q.dropTable('b'), up: q => q.dropTable('users') }"),
        ("a.js", "module.exports = { async up(q) { await q.dropTable('users') } }"),
        ("a.mjs", "export const up = async function (q) { await q.dropTable('users') }"),
        ("a.js", "const forward = q => q.dropTable('users'); module.exports = { up: forward }"),
        ("a.ts", "const T = 'users' as const; export async function up(q: Knex): Promise<void> { q.dropTable(T) }"),
        ("a.ts", "export class A implements M { t = 'users'; public async up(q: Q) { await q.dropTable(this.t) } }"),
    ],
)
def test_ways_to_export_up(losses, name, text):
    assert losses({f"src/migrations/{name}": text}) == [TABLE]


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("sql/002_users.sql", 1),
        ("scripts/migrate.sql", 1),
        ("sql/002_seed.sql", 0),
        ("sql/002_users_down.sql", 0),
        ("queries/002.sql", 0),
    ],
)
def test_sql_migrations_that_no_tool_manages(losses, path, count):
    assert len(losses({path: "DROP TABLE users;\n"})) == count


def test_alembic_without_a_header(losses):
    assert len(losses({"migrations/b.py": 'from alembic import op\ndef upgrade():\n    op.drop_table("users")\n'})) == 1


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("INSERT INTO next SELECT ${columns} FROM ${name}", []),
        ("SELECT 1 FROM ${name}", ["Critical: Drops table users with all its rows"]),
    ],
)
def test_sql_that_runs_through_a_bound_function(losses, sql, expected):
    code = f"""exports.up = async (queryInterface) => {{
      const run = queryInterface.sequelize.query.bind(queryInterface.sequelize)
      const name = queryInterface.quoteIdentifier('users')
      await queryInterface.createTable('next', attributes)
      await run(`{sql}`)
      await queryInterface.dropTable('users')
      await queryInterface.renameTable('next', 'users')
    }}"""
    history = {"migrations/1.sql": "CREATE TABLE users (id int, name text);"}
    assert losses({"migrations/2.js": code}, history) == expected
