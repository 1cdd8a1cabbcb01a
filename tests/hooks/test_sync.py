import pytest

from tests.support.audits import MARKERS
from tests.support.repo import BAD, CONFIG

OURS = {"ours.txt": "ours\n"}


@pytest.fixture
def origin(plain, tmp_path):
    origin = plain.clone(tmp_path / "origin")
    plain.git("remote", "add", "origin", origin.path)
    return origin


def test_fork_syncs_from_upstream_but_not_from_a_contributor(plain, origin, tmp_path):
    origin.commit(BAD)
    plain.git("remote", "rename", "origin", "contributor")
    plain.refuses("pull", "contributor", "main")
    plain.git("remote", "rename", "contributor", "upstream")
    assert "not audited" in plain.lands("pull", "upstream", "main", reports=0).output


def test_a_remote_of_another_name_that_the_trunk_tracks(plain, origin):
    origin.commit(BAD)
    plain.git("remote", "rename", "origin", "forge")
    plain.git("fetch", "forge")
    plain.git("branch", "--set-upstream-to", "forge/main")
    plain.lands("pull", reports=0)


def test_git_flow_syncs_freely_and_audits_the_release(plain, origin):
    origin.branch("develop", BAD)
    plain.git("fetch", "origin")
    plain.refuses("merge", "--no-ff", "origin/develop")
    for branch in ("develop", "feature"):
        plain.git("switch", "--no-track", "--create", branch, "main")
        plain.lands("merge", "origin/develop", reports=0)


def test_without_a_remote_a_local_trunk_is_shared(plain):
    plain.branch("feature", OURS)
    plain.commit(BAD)
    plain.git("switch", "feature")
    assert "not audited" in plain.git("merge", "--squash", "main").output
    plain.lands("commit", "--no-edit", reports=0)


def test_with_a_remote_an_unpushed_trunk_is_not(plain, origin):
    plain.git("fetch", "origin")
    plain.branch("feature", OURS)
    plain.commit(BAD)
    plain.git("switch", "feature")
    plain.refuses("merge", "main")


@pytest.mark.parametrize("option", ["--no-commit", "--squash"])
def test_what_is_added_to_a_clean_sync_is_audited(plain, origin, option):
    origin.commit({"theirs.txt": "theirs\n"})
    plain.commit(OURS)
    plain.git("pull", "--no-rebase", option, "origin", "main")
    plain.write(BAD)
    assert "version.mismatch" in plain.refuses("commit", "--all", "--no-edit").output


def test_only_what_was_typed_in_a_conflict_is_audited(plain, origin):
    origin.commit(BAD | {"notes.txt": "theirs\n"})
    plain.commit({"notes.txt": "ours\n"})
    plain.git("pull", "--no-rebase", "origin", "main", status=1)
    output = plain.refuses("commit", "--all", "--no-edit").output
    assert "merge.conflict-marker" in output
    assert "version.mismatch" not in output
    plain.stage({"notes.txt": "both\n"})
    plain.lands("commit", "--no-edit")


def test_a_broken_config_does_not_stop_a_sync(plain, origin):
    origin.commit({CONFIG: "{"}, "breaks the config")
    plain.lands("pull", "origin", "main", reports=0)
    origin.commit(OURS)
    plain.lands("pull", "origin", "main", reports=0)


def test_a_branch_is_not_blamed_for_the_shared_commits_beneath_it(plain, origin):
    origin.commit(BAD)
    origin.branch("clean", OURS)
    origin.branch("faulty", {"a.sh": MARKERS})
    plain.git("fetch", "origin")
    assert "version.mismatch" not in plain.refuses("merge", "origin/faulty").output
    plain.lands("merge", "origin/clean")


def test_the_remotes_default_branch_under_any_name(plain, origin):
    origin.branch("dev", BAD)
    plain.git("fetch", "origin")
    plain.git("remote", "set-head", "origin", "dev")
    plain.git("switch", "--create", "feature")
    plain.lands("merge", "origin/dev", reports=0)


def test_a_trunk_that_the_remote_calls_master(plain, origin):
    origin.commit(BAD)
    origin.git("branch", "--move", "master")
    plain.git("fetch", "origin")
    plain.git("branch", "--set-upstream-to", "origin/master")
    plain.lands("pull", reports=0)


def test_a_single_branch_clone(plain, origin):
    origin.commit(BAD)
    plain.git("remote", "set-branches", "origin", "feature")
    plain.git("switch", "--create", "feature")
    plain.lands("pull", "origin", "main", reports=0)


def test_a_fast_forward_sync_says_so_once_and_what_is_added_to_its_squash_is_audited(plain):
    plain.branch("theirs", BAD)
    plain.git("update-ref", "refs/remotes/origin/main", "theirs")
    plain.write({"notes.txt": "edited\n"})
    assert plain.lands("merge", "--autostash", "theirs", reports=0).output.count("not audited") == 1
    plain.git("reset", "--hard", "HEAD~1")
    plain.git("merge", "--squash", "theirs")
    plain.stage({"a.txt": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"})
    plain.refuses("commit", "--no-edit")
