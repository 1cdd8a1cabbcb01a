import pytest

from aria_hooks.config import Settings

FUNCTION = "def add_item(cart):\n    return cart\n"
KEEP = "# Shop\n" + "Text that keeps a page recognisable when it moves.\n" * 5


def found(changes, before, after):
    outcome = changes.check("docs", before, after, settings=Settings())
    assert outcome.unaudited == ()
    return [(f.rule.removeprefix("docs."), f.path, f.line) for f in outcome.findings]


@pytest.mark.parametrize(
    ("path", "code", "mention"),
    [
        ("shop.py", FUNCTION, "Call add_item for each."),
        ("shop.py", "def total(cart): ...\n", "Call `shop.total()`."),
        ("cli.py", 'parser.add_argument("-n", "--dry-run")\n', "    shop --dry-run"),
        ("cli.py", 'url = os.environ.get("SHOP_URL")\n', "Set `SHOP_URL`."),
        ("shop.ts", "export async function addItem() {}\n", "Use `addItem`."),
        ("shop.js", "const url = process.env.SHOP_URL\n", "Set SHOP_URL."),
        ("cli.go", 'cmd.Flags().BoolVar(&dry, "dry-run", false, "")\n', "Pass `--dry-run`."),
        ("Shop.java", "    public void addItem(Item item) {\n", "Use `addItem`."),
        ("shop.py", "def add(a, b): ...\n", "Call `add(1, 2)`."),
        ("shop.rb", "def add_item\nend\n", "Use `add_item`."),
        ("shop.rs", "pub fn add_item() {}\n", "Use `add_item`."),
    ],
)
def test_a_removed_name(changes, path, code, mention):
    before = {path: code, "docs/Use.MD": f"\ufeff# Use\r\n\r\n{mention}\r\n{mention}\r\n"}
    assert found(changes, before, {path: "\n"}) == [("stale-reference", "docs/Use.MD", 3)]


def test_pages_that_may_name_what_is_gone(changes):
    pages = {
        "CHANGELOG.md": "`add_item`\n",
        "docs/releases/1.2.rst": "``add_item``\n",
        "specs/cart/spec.md": "`add_item`\n",
        "docs/a.md": "`add_item` was removed.\n\n## Upgrading\n\n### From 1\n\nDrop `add_item`.\n",
        "docs/b.rst": ".. versionadded:: 1.0\n\n   ``add_item``\n",
        "docs/c.md": "```python\ndef add_item(x):\n    pass\n```\nCall `add_item`.\n",
        "docs/d.md": "The total, `add_items`, and https://example.com/add_item\n",
    }
    assert found(changes, {"shop.py": FUNCTION + "def total(): ...\n", **pages}, {"shop.py": "\n"}) == []


def test_a_name_that_code_still_has_is_not_removed(changes):
    before = {"a.py": FUNCTION, "b.py": "pass\n", "README.md": "`add_item`\n"}
    assert found(changes, before, {"a.py": "\n", "b.py": "pass\n" + FUNCTION}) == []
    assert found(changes, {**before, "b.py": "# add_item\n"}, {"a.py": "\n"}) == [("stale-reference", "README.md", 1)]


def test_many_removed_names(changes):
    before = {"a.py": "".join(f"def step_{n}(): ...\n" for n in range(150)), "README.md": "Run `step_77`.\n"}
    assert found(changes, before, {"a.py": "\n"}) == [("stale-reference", "README.md", 1)]


def test_a_removed_file(changes):
    files = {"bin/setup.sh": "a\n", "local.ini": "b\n", "notes.txt": "c\n"}
    before = {**files, "docs/notes.txt": "d\n", "README.md": "Run `./bin/setup.sh`.\nEdit local.ini and notes.txt.\n"}
    after = {**dict.fromkeys(files), ".gitignore": "local.ini\n"}
    assert found(changes, before, after) == [("stale-reference", "README.md", 1)]


def test_links_to_a_moved_file(changes):
    before = {
        "docs/a b.md": KEEP,
        "README.md": "[docs/a b.md](docs/a%20b.md)\n`[code](docs/a%20b.md)`\n",
        "docs/index.rst": "`Page <a%20b.md>`_\n",
    }
    findings = changes.check("docs", before, {"docs/a b.md": None, "docs/c.md": KEEP}).findings
    assert [(f.rule, f.path, f.line, f.fix) for f in findings] == [
        ("docs.broken-link", path, 1, "Point the link at docs/c.md.") for path in ("README.md", "docs/index.rst")
    ]


def test_links_of_a_moved_page(changes):
    page = "[licence](LICENSE)\n[never there](gone.md)\n" + KEEP
    before, after = {"LICENSE": "MIT\n", "a.md": page}, {"a.md": None, "docs/a.md": page}
    assert found(changes, before, after) == [("broken-link", "docs/a.md", 1)]


def test_links_to_a_renamed_heading(changes):
    before = {"a.md": "# Set up\n[here](#set-up)\n", "b.md": "[there](a.md#Set-up)\n"}
    after = {"a.md": "# Install\n[here](#set-up)\n"}
    assert found(changes, before, after) == [("broken-link", "a.md", 2), ("broken-link", "b.md", 1)]


def test_new_links(changes):
    before = {"docs/a.md": "# A & B\n", "docs/old.md": "[broken before](nowhere.md)\n", "lib": ("120000", "../lib")}
    page = (
        "[typo](A.md)\n[a](a.md#a--b) [site](a.html) [route](../api/) [issues](../../../issues) [link](../lib/x.md)\n"
        "[moved here](nowhere.md) [Zola](@/docs/a.md)\n"
    )
    assert found(changes, before, {"docs/b.md": page, "docs/old.md": "\n"}) == [("broken-link", "docs/b.md", 1)]
