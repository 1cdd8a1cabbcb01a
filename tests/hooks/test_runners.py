import pytest

from tests.support.repo import BAD, BANNER, CONFIG, FIX, config
from tests.support.setups import RUNNERS, runner_config

MARKERS = {"-odd name.txt": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"}


@pytest.fixture(params=RUNNERS)
def listed(request, repo):
    repo.commit(runner_config("aria-audit"))
    repo.runner = request.param
    repo.by_hand = lambda *options, **more: repo.run(request.param, "run", "aria-audit", *options, **more).output
    return repo


def test_fresh_clone_set_up_says_so_once(listed):
    listed.run(listed.runner, "install")
    first = listed.by_hand()
    assert "put hooks for every kind of merge" in first
    assert "nothing to audit" in first
    assert "put hooks" not in listed.by_hand()
    assert listed.git("status", "--porcelain").stdout == ""
    listed.branch("topic", BAD)
    listed.refuses("merge", "topic")


def test_ordinary_commits_soon_start_no_git_and_a_lost_shim_still_comes_back(listed):
    def commit():
        return listed.git("commit", "--allow-empty", "-m", "x", env={"PYTHONPROFILEIMPORTTIME": "1"}).output

    listed.run(listed.runner, "install")
    assert "aria_hooks.repo.git" in commit()
    second = commit()
    assert "not a merge" in second
    assert "aria_hooks.repo.git" not in second
    (listed.path / ".git/hooks/reference-transaction").unlink()
    commit()
    listed.branch("topic", BAD)
    listed.refuses("merge", "topic")
    (listed.path / ".git/hooks/pre-commit.legacy").unlink()
    commit()
    listed.git("merge", "--squash", "topic")
    assert "❌ FAIL" in listed.run(listed.runner, "run", status=1, env={"GIT_INDEX_FILE": ".git/index"}).output


def test_by_hand_audits_the_staged_change_or_else_the_branch(listed):
    listed.git("switch", "--create", "topic")
    listed.stage(BAD)
    assert "the staged change" in listed.by_hand(status=1)
    listed.quietly("commit", "--message", "bad")
    assert "topic into main (nothing is staged)" in listed.by_hand(status=1)
    assert "❌ FAIL" in listed.by_hand("--from-ref", "main", "--to-ref", "topic", status=1)
    listed.commit(FIX)
    assert "✅ PASS" in listed.by_hand("--from-ref", "main", "--to-ref", "topic")


def test_by_hand_on_committed_files(listed):
    listed.commit(MARKERS)
    assert "merge.conflict-marker" in listed.by_hand("--all-files", status=1)
    assert "merge.conflict-marker" in listed.by_hand("--files", "./-odd name.txt", status=1)
    assert "✅ PASS" in listed.by_hand("--files", "notes.txt")


def test_by_hand_says_when_the_audit_is_off(listed):
    listed.commit(config(enabled=False) | MARKERS)
    assert "the audit is off" in listed.by_hand("--all-files")


def test_runner_uninstall_quiets_the_shims(under_runner):
    under_runner.branch("topic", BAD)
    under_runner.run(under_runner.runner, "uninstall")
    assert "aria-audit" not in under_runner.lands("merge", "--no-ff", "topic", reports=0).output
    assert "went quiet" in under_runner.aria("doctor", status=1).output


def test_our_uninstall_sticks(under_runner):
    under_runner.aria("uninstall")
    under_runner.git("commit", "--allow-empty", "--message", "calls the runner")
    assert not (under_runner.path / ".git/hooks/reference-transaction").exists()


def test_a_lost_interpreter_is_found_again_through_the_runner(under_runner):
    early = under_runner.path / ".git/hooks/reference-transaction"
    # What `pre-commit clean` leaves: no interpreter at the recorded path, and no aria-audit on the PATH.
    early.write_text(early.read_text().replace("\npython=", "\npython=/gone").replace("-v aria-audit", "-v gone"))
    under_runner.branch("topic", BAD)
    assert under_runner.runner in early.read_text().replace("pre_commit", "pre-commit")
    under_runner.refuses("merge", "topic")
    under_runner.git("commit", "--allow-empty", "--message", "git is usable")


def test_with_merge_hooks_of_its_own_a_runner_still_reports_once(listed):
    listed.run(listed.runner, "install", "-t", "pre-commit", "-t", "pre-merge-commit", "-t", "post-merge")
    listed.branch("topic", BAD)
    listed.refuses("merge", "--no-ff", "topic")  # through the runner alone: there is no shim yet
    listed.git("merge", "--abort")
    listed.refuses("merge", "--no-ff", "-X", "ours", "topic")
    listed.git("merge", "--abort")
    listed.branch("topic", FIX)
    assert listed.git("merge", "--no-ff", "topic").output.count(BANNER) == 1


def test_an_unstaged_switch_counts_although_the_runner_stashes_it(listed):
    listed.commit(config())
    listed.run(listed.runner, "install")
    listed.by_hand()
    listed.branch("topic", BAD)
    listed.git("merge", "--squash", "topic")
    listed.write(config(enabled=False))
    listed.lands("commit", "--no-edit", reports=0)
    assert "false" in listed.read(CONFIG)


def test_a_branch_from_before_the_hook_is_still_gated(listed):
    listed.run(listed.runner, "install")
    listed.by_hand()
    listed.branch("topic", BAD, start="HEAD~1")
    listed.git("switch", "--create", "old", "HEAD~1")
    listed.refuses("merge", "topic")
