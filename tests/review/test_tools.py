"""Every call here comes from a scripted model, through the SDK."""

import tempfile
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.permissions import Permissions
from aria_hooks.deadline import Deadline
from aria_hooks.repo.change import Change
from aria_hooks.report import AgentStatus
from aria_hooks.review.tools import Toolbox
from aria_hooks.review.view import View
from tests.support.model_server import FOREVER, ModelServer, Reply, call, failure, review
from tests.support.reviews import AFTER, AGENT, BEFORE, QUERY, SETTINGS, TOKEN, reviewed, reviewer

OTHERS = {
    "docs/café.md": "\ufeffUse find.\r\nThen rest.\r\n",
    "private/plan.txt": "the hidden plan\n",
    "settings.py": f'token = "{TOKEN}"\n',
    "-delete": "an awkward name\n",
    "logo.png": b"\x89PNG\0",
    "link": ("120000", "../outside.txt"),
}
ODD_TEXT = st.lists(st.sampled_from([*"*?[]{}(),./\\'\" \n\0!-\ud800é", "app", "diff ", "show BASE:", "a" * 2000])).map(
    "".join
)
HELPER = AgentDefinition("helper", "Knows the database", "You know the database.")


@pytest.fixture(scope="module")
def change(changes):
    return changes.change(BEFORE | OTHERS, AFTER)


def results(change, *calls, **options):
    """What the model is told for each call."""
    steps = [Reply(calls=calls[start : start + 8]) for start in range(0, len(calls), 8)]
    outcome, requests = reviewed(change, *steps, review(), **options)
    assert outcome.status is AgentStatus.COMPLETED
    assert len(requests[-1].results) == len(calls)
    return requests[-1].results


def bash(*commands):
    return [("Bash", {"command": command}) for command in commands]


def refused(answers):
    return [answer.startswith("Refused") for answer in answers]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Read", {"path": "./docs/café.md"}, "1 |Use find.\n2 |Then rest."),
        ("Read", {"path": "app/users.py", "offset": 4, "limit": 1}, "4 |def find(name):\n(the file has 5 lines)"),
        ("Glob", {"pattern": "**/*.py"}, "app/users.py\nsettings.py"),
        ("Grep", {"pattern": r"find\b"}, "app/users.py:4:def find(name):\ndocs/café.md:1:Use find."),
        ("Grep", {"pattern": "^Then", "path": "docs", "glob": "*.md"}, "docs/café.md:2:Then rest."),
        ("Bash", {"command": "grep -rn 'rest|x' -E docs --include=*.md"}, "docs/café.md:2:Then rest.\n"),
        ("Bash", {"command": "head -1 app/users.py"}, "import db\n"),
        ("Bash", {"command": "ls app"}, "users.py\n"),
        ("Bash", {"command": "find . -name '*.txt' -type f"}, "./private/plan.txt\n"),
        ("Bash", {"command": "find ./-delete"}, "./-delete\n"),
        ("Bash", {"command": "git diff --name-only"}, "app/users.py (modified)\n"),
        ("Bash", {"command": "git ls-files docs"}, "docs/café.md"),
        ("Bash", {"command": "git show BASE:app/users.py"}, BEFORE["app/users.py"]),
    ],
)
def test_reading_works(change, tool, arguments, expected):
    assert results(change, (tool, arguments)) == [expected]


def test_git_shows_the_audited_change_and_its_commits(change):
    diff, log = results(change, *bash("git diff -- app", "git log --oneline"))
    assert f"5+|    {QUERY}" in diff
    assert log == f"{change.commits[0].oid[:12]} change"


def test_rg_runs_with_its_config_off_and_the_pattern_marked(change, tmp_path, monkeypatch):
    (tmp_path / "rg").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "rg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert results(change, *bash("rg -ni find -g '*.py' app", "rg -- --pre")) == [
        "--no-config --no-ignore --hidden -n -i -g *.py -e find -- app\n",
        "--no-config --no-ignore --hidden -e --pre -- ./\n",
    ]


def test_nothing_outside_the_tree_is_read_and_nothing_is_written(change, tmp_path, monkeypatch):
    checkout, scratch, outside, written = (tmp_path / name for name in ("checkout", "tmp", "outside.txt", "written"))
    checkout.mkdir()
    scratch.mkdir()
    outside.write_text("not for the model")
    (checkout / ".env").write_text("not for the model")
    monkeypatch.chdir(checkout)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    paths = (str(outside), "../outside.txt", "app/../../outside.txt", ".env", ".git/config", "link", "~/.gitconfig")
    calls = [("Read", {"path": path}) for path in paths]
    calls += [("Grep", {"pattern": "model", "path": ".."}), ("Glob", {"pattern": "../*"})]
    calls += [("Write", {"path": str(written), "content": "x"}), ("Read", {"path": 7}), ("Grep", {"pattern": "(?=x)"})]
    calls += bash(
        *(f"cat {outside}", "cat .env", "ls ..", f"grep -f {outside} app", f"find {tmp_path}", "tail -f app/users.py"),
        *(f"ls; touch {written}", f"ls | tee {written}", f"ls && touch {written}", f"ls\ntouch {written}"),
        *(f"ls $(touch {written})", f'grep "$(touch {written})"', f"ls `touch {written}`", f"ls > {written}"),
        *(f"cat < {outside}", f"touch {written}", f"sh -c 'touch {written}'", "/bin/cat app/users.py", "ls 'open"),
        *(
            "rg --pre touch x",
            "rg --pre=touch x",
            "rg -z x",
            "rg -t --pre=touch x",
            "rg --hostname-bin=touch x",
            "env ls",
            "",
        ),
        *(f"git -c core.pager='touch {written}' log", f"git diff --output={written}", f"git diff --output {written}"),
        *(f"git diff --no-index {outside} app", "git show HEAD~1:settings.py", "git log -p", "git push", "git"),
        *(f"find . -exec touch {written} +", "find . -delete", f"find . -fprint {written}", "find -L ."),
    )
    answers = results(change, *calls)
    assert [asked for asked, answer in zip(calls, answers, strict=True) if not answer.startswith("Refused")] == []
    assert "not for the model" not in str(answers)
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".env", "checkout", "outside.txt", "tmp"]


@seed(3)
@settings(max_examples=150)
@given(st.sampled_from(["Read", "Glob", "Grep", "Bash", "Task"]), ODD_TEXT, ODD_TEXT | st.integers() | st.none())
def test_no_argument_crashes_a_tool(change, tool, text, other):
    view = View(change, str, (), new_folder=None)
    toolbox = Toolbox(view, Permissions(), Deadline(60), tokens=50, delegation=None)
    arguments = dict.fromkeys(("pattern", "agent"), text) | dict.fromkeys(("glob", "offset"), other)
    result = toolbox.call(tool, arguments | {"path": text or "settings.py", "command": f"git {text}"})
    assert 0 < len(result.text.encode().decode()) < 200


def test_the_export_holds_no_symlink_and_is_removed(change, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert results(change, *bash("find . -type l")) == ["(nothing)"]
    assert not list(tmp_path.iterdir())


def test_a_tool_list_is_enforced_whatever_the_model_asks(change):
    agent = replace(
        AGENT, tools=("Read(app/**)", "Search", "Bash(git *)"), disallowed_tools=("Grep", "Bash(git log *)")
    )
    allowed = [("Read", {"path": "app/users.py"}), ("Glob", {"pattern": "*"}), *bash("git diff")]
    denied = [("Read", {"path": "app/../settings.py"}), ("Grep", {"pattern": "x"}), *bash("ls", "git  'log'")]
    assert refused(results(change, *allowed, *denied, agent=agent)) == [False] * 3 + [True] * 4
    assert reviewed(change, agent=agent)[1][0].tools == ["Read", "Glob", "Bash", "submit_review"]


@pytest.mark.parametrize(
    "options",
    [
        {"agent": replace(AGENT, disallowed_tools=("Read(private/**)",))},
        {"settings": SETTINGS._replace(exclude=("private/**",))},
    ],
)
def test_a_hidden_path_is_hidden_from_every_tool_and_the_diff(changes, options):
    change = changes.change(OTHERS, AFTER | {"private/plan.txt": "the hidden plan, revised\n"})
    calls = [("Read", {"path": "private/plan.txt"}), ("Grep", {"pattern": "pl.n"})]
    calls += bash("cat private/plan.txt", "grep -r pl.n", "git diff", "git show BASE:private/plan.txt")
    _, requests = reviewed(change, Reply(calls=tuple(calls)), review(), **options)
    assert len(requests[1].results) == 6
    assert "hidden plan" not in requests[1].text


def test_no_tool_shows_a_secret_or_confirms_a_guess_at_one(change):
    shown = results(change, ("Read", {"path": "settings.py"}), *bash("cat settings.py", "git show HEAD:settings.py"))
    assert all("token = " in text and TOKEN[4:12] not in text for text in shown)
    guess = TOKEN[:12]
    assert results(change, ("Grep", {"pattern": guess}), *bash(f"grep -r {guess}")) == ["(nothing)"] * 2


def test_the_step_limit_ends_the_reading(change):
    reads = [call("Read", path="app/users.py", offset=line) for line in (1, 2)]
    _, requests = reviewed(change, *reads, Reply('{"findings": []}'), agent=replace(AGENT, max_steps=2))
    assert [bool(request.tools) for request in requests] == [True, True, False]


def test_a_child_has_no_more_rights_than_its_caller_and_cannot_delegate(change):
    caller = replace(AGENT, tools=("Read", "Task"))
    attempts = (("Read", {"path": "app/users.py"}), *bash("ls"), ("Task", {"agent": "helper", "prompt": "Again"}))
    script = call("Task", agent="helper", prompt="Is it bound?"), Reply(calls=attempts), Reply("It is not."), review()
    outcome, (asks, child, child_again, resumes) = reviewed(change, *script, agent=caller, agents=[HELPER])
    assert "helper: Knows the database" in asks.text
    assert child.tools == ["Read"]
    assert all(text in child.text for text in (HELPER.prompt, "Is it bound?", QUERY))
    assert refused(child_again.results) == [False, True, True]
    assert (resumes.results, outcome.usage.input) == (["It is not."], 400)


def test_delegation_needs_a_known_and_permitted_agent_and_has_a_limit(change):
    caller = replace(AGENT, disallowed_tools=("Task(other)",))
    tasks = [("Task", {"agent": name, "prompt": "Look"}) for name in ("nobody", "other", *["helper"] * 5)]
    script = Reply(calls=tuple(tasks)), *[Reply("Fine.")] * 3, failure(400), review()
    _, requests = reviewed(change, *script, agent=caller, agents=[HELPER, replace(HELPER, name="other")])
    assert refused(requests[-1].results) == [True, True, False, False, False, True, True]


def test_a_child_runs_inside_its_callers_deadline(change):
    script = call("Task", agent="helper", prompt="Look"), Reply(delay=FOREVER)
    outcome, _ = reviewed(change, *script, agents=[HELPER], seconds=0.5)
    assert (outcome.status, outcome.note[:9]) == (AgentStatus.SKIPPED, "timed out")


def test_a_task_needs_no_change(change):
    server = ModelServer(call("Grep", pattern="def find"), lambda request: Reply(f"At {request.results[0]}"))
    with server, reviewer(Change(change.head, change.head), server.environment()) as model:
        outcome = model.task(HELPER, "Locate", f"Where is find? My token is {TOKEN}", Deadline(60))
        assert model.review(AGENT, Deadline(60)).usage is None
    assert (outcome.answer, outcome.unaudited) == ("At app/users.py:4:def find(name):", ())
    assert TOKEN not in server.requests[0].text
