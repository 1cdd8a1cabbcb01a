import re
from dataclasses import replace

import pytest

from aria_hooks.repo.merging import merge_change
from aria_hooks.report import AgentStatus, Category, Finding, Severity
from aria_hooks.review import assignment
from tests.support.model_server import call, failure, finding, review
from tests.support.reviews import AFTER, AGENT, BEFORE, SETTINGS, TOKEN, reviewed

SMALL = {"ARIA_AUDIT_CONTEXT_TOKENS": "6000"}
OVERFLOW = failure(400, "request (6031 tokens) exceeds the available context size (4096 tokens)")


def lines(name, count):
    return "".join(f"{name}_{number} = compute({number})\n" for number in range(count))


def files_in(requests):
    return [path for request in requests for path in re.findall(r"(?m)^=== (\S+)", request.text)]


def sent_lines(requests):
    return "".join(line for request in requests for line in re.findall(r"(?m)^\d+\+\|(.*\n)", request.text))


def test_the_diff_has_numbered_context_and_removed_lines(changes):
    old = lines("value", 60)
    change = changes.change({"a.py": old}, {"a.py": old.replace("value_30 = compute(30)", "value_30 = None")})
    text = reviewed(change)[1][0].text
    assert "=== a.py (modified)\n...\n19 |value_18 =" in text
    assert "30 |value_29 = compute(29)\n-|value_30 = compute(30)\n31+|value_30 = None\n32 |" in text
    assert "43 |value_42 = compute(42)\n...\n</untrusted-" in text


def test_agents_share_a_cached_prefix_that_holds_what_the_checks_found(change):
    known = [Finding("injection.sql", Severity.CRITICAL, Category.SECURITY, "app/users.py", 5, "Input reaches SQL")]
    agents = AGENT, replace(AGENT, name="second", prompt="Check the docs.")
    one, two = (reviewed(change, provider="anthropic", agent=a, agents=agents, known=known)[1][0].body for a in agents)
    (shared, role), (same, other_role) = one["messages"][0]["content"], two["messages"][0]["content"]
    assert (one["tools"], one["system"], shared) == (two["tools"], two["system"], same)
    assert shared["cache_control"] == {"type": "ephemeral"}
    assert "Critical injection.sql app/users.py:5 Input reaches SQL" in shared["text"]
    assert AGENT.prompt in role["text"]
    assert "Check the docs." in other_role["text"]


def test_chinese_is_asked_for_when_set(change):
    assert "Simplified Chinese" in reviewed(change, settings=SETTINGS._replace(language="zh"))[1][0].text


def test_odd_files_are_named_and_excluded_ones_are_not_sent(changes):
    odd = {
        "a\nb.py": "x = 1\n",
        "caf\udce9.py": "y = 2\n",
        "logo.png": b"\0",
        "uv.lock": "hashes\n",
        "skip/me.py": "z\n",
    }
    change = changes.change({}, odd).narrowed(lambda path: not path.startswith("skip/"))
    outcome, (request,) = reviewed(change)
    assert outcome.unaudited == ()
    assert sorted(files_in([request])) == ['"a\\nb.py"', '"caf\\udce9.py"', "logo.png", "uv.lock"]
    assert "hashes" not in request.text
    assert "skip/" not in request.text


def test_no_request_holds_a_secret(changes):
    removed = TOKEN[:-4] + "Zz9x"
    base = changes.commit(BEFORE | {"old.py": f'key = "{removed}"\n'})
    tip = changes.commit(AFTER | {"old.py": "key = None\n", "new.py": f'key = "{TOKEN}"\n'}, base, f"Use {TOKEN}")
    known = [Finding("secrets.github", Severity.CRITICAL, Category.SECURITY, "new.py", 1, f"A token: {TOKEN}", TOKEN)]
    script = call("Bash", command="git log"), review(finding("new.py", 'key = "', "Critical"))
    _, requests = reviewed(merge_change(changes.git, base, [tip], tip), *script, known=known)
    assert requests[1].results[0].split()[1] == "Use"
    assert not any(TOKEN[4:20] in request.text for request in requests)


def test_a_large_change_is_sent_whole_in_parts_riskiest_first(changes):
    names = ["app/flagged.txt", "app/auth.py", "app/util.py", "tests/test_util.py", "vendor/lib.py"]
    files = {name: lines(f"v{index}", 90) for index, name in enumerate(names)}
    files["app/util.py"] = lines("long", 400)
    known = [Finding("x.y", Severity.MAJOR, Category.DOCS, names[0], 1, "Stale")]
    outcome, requests = reviewed(changes.change({}, files), environ=SMALL, known=known)
    assert list(dict.fromkeys(files_in(requests))) == names
    assert sent_lines(requests) == "".join(files.values())
    assert max(len(request.text) for request in requests) < 4500 * 3
    assert outcome.unaudited == ()


def test_what_does_not_fit_is_listed(changes, monkeypatch):
    monkeypatch.setattr(assignment, "LARGEST_REVIEW", 1500)
    files = {"a.py": f"x = '{'long ' * 2000}'\ny = 1\n"} | {f"{name}.py": lines(name, 100) for name in "bcd"}
    outcome, requests = reviewed(changes.change({}, files), environ=SMALL)
    assert files_in(requests) == ["a.py", "b.py", "c.py"]
    assert [(item.subject, item.reason.split()[1]) for item in outcome.unaudited] == [("a.py", "line"), ("d.py", "not")]


@pytest.mark.parametrize("too_long", [OVERFLOW, review(tokens=512), review(tokens=700)])
def test_an_overflow_or_a_silent_cut_is_retried_in_smaller_parts(changes, too_long):
    text = lines("value", 500)
    outcome, requests = reviewed(changes.change({}, {"a.py": text}), too_long, review())
    assert (outcome.status, outcome.unaudited) == (AgentStatus.COMPLETED, ())
    assert len(requests) > 2
    assert sent_lines(requests[1:]) == text


@pytest.mark.parametrize(("provider", "reply"), [("openai", review(tokens=512)), ("ollama", review(tokens=16384))])
def test_a_server_that_always_cuts_the_prompt_gives_no_clean_review(changes, provider, reply):
    outcome, _ = reviewed(changes.change({}, {"a.py": lines("value", 500)}), reply, provider=provider)
    assert outcome.status is AgentStatus.ERROR
    assert "aria.contextTokens" in outcome.note


def test_a_count_that_falls_in_a_tool_loop_means_that_the_diff_was_dropped(change):
    reads = replace(call("Read", path="app/users.py"), tokens=3000)
    outcome, _ = reviewed(change, lambda request: review(tokens=1500) if request.results else reads)
    assert outcome.status is AgentStatus.ERROR
    assert "cut the prompt" in outcome.note


def test_an_honest_count_that_happens_to_be_round_is_no_cut(change):
    assert reviewed(change, review(tokens=1024))[0].status is AgentStatus.COMPLETED


def test_findings_from_earlier_parts_survive_a_later_failure(changes):
    change = changes.change({}, {f"{name}.py": lines(name, 100) for name in "ab"})
    outcome, _ = reviewed(change, review(finding("a.py", "a_7 = compute(7)")), failure(529), environ=SMALL)
    assert (outcome.status, [f.line for f in outcome.findings]) == (AgentStatus.SKIPPED, [8])
    assert [item.subject for item in outcome.unaudited] == [AGENT.name, "b.py"]
