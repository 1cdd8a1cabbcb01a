import pytest
from hypothesis import given
from hypothesis import strategies as st

from aria_hooks.repo.patch import Line

TEN_LINES = "".join(f"line {n}\n" for n in range(10))


@pytest.mark.parametrize("path", ["a b.py", "文件.py", 'q"uote\\.py', "-dash", "new\nline", "latin\udce9.py"])
def test_added_and_removed_lines_under_any_name(changes, path):
    [file] = changes.change({path: "a\nb\nc\n"}, {path: "a\nB\nc\nd"}).files
    assert file.path == path
    assert file.added == (Line(2, "B"), Line(4, "d"))
    assert file.removed == (Line(2, "b"),)


def test_line_ends_and_bom_are_no_change(changes):
    [file] = changes.change({"a": "x\ny\n"}, {"a": "\ufeffx\r\ny\r\n"}).files
    assert file.new_text == "x\ny\n"
    assert file.added == ()


def test_rename_keeps_only_the_edit(changes):
    [file] = changes.change({"old": TEN_LINES}, {"old": None, "new": TEN_LINES + "more\n"}).files
    assert (file.old_path, file.path, file.added) == ("old", "new", (Line(11, "more"),))


def test_binaries_and_symlinks_have_no_text(changes):
    change = changes.change({}, {"image": b"\0\1", "link": ("120000", "image")})
    assert [(file.new_text, file.added) for file in change.files] == [(None, ()), (None, ())]


def test_content_that_looks_like_a_patch(changes):
    [file] = changes.change({"a": "x\n"}, {"a": "x\n@@ -1 +9,9 @@\nindex 1..2\n"}).files
    assert [line.number for line in file.added] == [2, 3]


def test_true_merge_has_sides_and_commits(changes):
    change = changes.change({"a": "1"}, {"b": "2"}, {"c": "3"}, ours={"d": "4"})
    assert [file.path for file in change.files] == ["b", "c"]
    assert len(change.commits) == 2
    assert change.base.exists("d")
    assert not change.sides.theirs.exists("d")
    assert change.sides.ancestor.paths == (".keep", "a")


def test_grep_and_export(changes, tmp_path):
    head = changes.change({"docs/a b.md": "one\r\ntwo words\r\n", "bin": b"two\0"}, {"c.py": "two"}).head
    assert head.grep(["two"], ["*.md", "bin"]) == [("docs/a b.md", 2, "two words")]
    head.export(tmp_path, rewrite=str.upper)
    assert (tmp_path / "c.py").read_text() == "TWO"
    assert not (tmp_path / "bin").exists()


LINES = st.lists(
    st.sampled_from(
        ["a", "b", "", "@@ -1 +1 @@", "index 0..1", "\\ No newline", "--- a", "diff --git a b", "文\x0c\r字"]
    )
)
SAVED = st.tuples(st.sampled_from(["", "\ufeff"]), LINES, st.sampled_from(["\n", "\r\n"]), st.booleans()).map(
    lambda parts: parts[0] + parts[2].join(parts[1]) + parts[2] * parts[3]
)


@given(SAVED, SAVED)
def test_without_the_changed_lines_both_sides_are_the_same(changes, old, new):
    for file in changes.change({"a": old}, {"a": new}).files:
        kept_old = [text for n, text in enumerate(file.old_lines, 1) if Line(n, text) not in file.removed]
        assert kept_old == [text for n, text in enumerate(file.new_lines, 1) if Line(n, text) not in file.added]
