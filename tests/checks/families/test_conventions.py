import os

import pytest

from aria_hooks.checks import run_family
from aria_hooks.checks.families import conventions
from aria_hooks.checks.rule import Context
from aria_hooks.config import Settings, Timeouts
from aria_hooks.report import Point

SWALLOW = "def save(a):\n    try:\n        a.write()\n    except Exception:\n        pass\n"
READ = "import json\n\n" + "\n" * 20 + "def read(text):\n    return json.loads(text)\n"


def found(changes, before, after):
    outcome = changes.check("conventions", before, after)
    assert outcome.unaudited == ()
    return sorted((f.path, f.rule.removeprefix("conventions."), f.line) for f in outcome.findings)


def test_debugger_statements(changes):
    after = {
        "a.py": "def f():\n    import pdb; pdb.set_trace()\n",
        "b.py": "\ufeffx = 1\r\nbreakpoint()\r\n",
        "c.tsx": "function f() {\n  if (a) debugger;\n}\n",
        "d.rb": "def f\n  binding.pry\nend\n",
        "e.rs": "fn f() {\n    dbg!(a);\n}\n",
        "f.go": "func f() {\n\truntime.Breakpoint()\n}\n",
    }
    assert found(changes, {}, after) == [(path, "debugger", 2) for path in after]


def test_swallowed_exceptions(changes):
    after = {
        "a.py": "try: print()\nexcept:\n    pass\n",
        "b.js": "try { a() }\ncatch (error) {\n}\n",
        "c.java": "try { a();\n} catch (Exception e) {}\n",
        "d.kt": "try { a()\n} catch (e: Throwable) {}\n",
        "e.rb": "def f\nrescue => e\nend\n",
        "f.go": "err := a()\nif err != nil {\n}\n",
    }
    assert found(changes, {}, after) == [(path, "swallowed-exception", 2) for path in after]


def test_what_is_intended_or_is_not_code_passes(changes):
    after = {
        "noqa.py": "breakpoint()  # noqa: T100\nprint(late)  # noqa\n",
        "explained.py": SWALLOW.replace("pass", "pass  # the cache is optional"),
        "probe.py": SWALLOW + "    else:\n        return a\n",
        "feature.py": "def run(options):\n    if options.debug:\n        breakpoint()\n",
        "provided.py": "import sys\nif sys.version_info < (3,):\n    text = unicode\nprint(_('hello'))\n",
        "newest.py": "lazy import json\nA = frozendict(a=[*row for row in json.loads('[]')]), sentinel('B')\n",
        "star.py": "from os import *\nprint(getcwd())\n",
        "tests/test_a.py": SWALLOW,
        "vendor/a.py": "breakpoint()\n",
        "template.py": "import {{ package }}\n",
        "a.js": "// debugger\nconst s = `\ndebugger\n`, r = /'/\ntry { a() } catch (e) { /* optional */ }\n",
        "b.js": "// eslint-disable-next-line no-debugger\ndebugger\n",
        "A.java": "try { a(); } catch (Exception ignored) {} catch (NumberFormatException e) {}\n",
        "a.rb": "text = <<~DOC\n  binding.pry\nDOC\n",
    }
    assert found(changes, {}, after) == []


def test_removing_an_import_leaves_a_name_undefined(changes):
    script = "import { parse } from './p'\nimport b from './b'\n\nexport const read = (t) => parse(b.c)\n"
    before = {"a.py": READ, "a.js": script, "b.js": script}
    after = {
        "a.py": READ.replace("import json\n", ""),
        "a.js": script.partition("\n")[2],
        "b.js": script.partition("\n")[2] + "function parse(t) { return t }\n",
    }
    assert found(changes, before, after) == [("a.js", "undefined-name", 3), ("a.py", "undefined-name", 23)]


def test_emptying_a_handler_swallows(changes):
    script = "try {\n  a()\n} catch (e) {\n  log(e)\n}\n"
    before = {"a.js": script, "a.py": SWALLOW.replace("pass", "raise")}
    after = {"a.js": script.replace("  log(e)\n", ""), "a.py": SWALLOW}
    assert found(changes, before, after) == [("a.js", "swallowed-exception", 3), ("a.py", "swallowed-exception", 4)]


def test_old_faults_may_move_and_be_reformatted(changes):
    before = {"a.py": SWALLOW + READ, "b.py": "print(late)\n", "c.js": "a()\ndebugger\n"}
    after = {"a.py": READ, "b.py": "print(\n    late,\n)\n" + SWALLOW, "c.js": "if (b) {\n  a();\n  debugger;\n}\n"}
    assert found(changes, before, after) == []


def test_a_second_fault_beside_an_old_one_is_new(changes):
    after = {"a.py": SWALLOW.replace("save", "load").replace("write", "read") + "\n" + SWALLOW}
    assert found(changes, {"a.py": SWALLOW}, after) == [("a.py", "swallowed-exception", 4)]


def test_a_file_that_never_parsed_is_unaudited(changes):
    outcome = changes.check("conventions", {"a.py": 'print "a"\n'}, {"a.py": 'print "a"\nb = 1\n'})
    assert outcome.findings == ()
    assert [gap.subject for gap in outcome.unaudited] == ["a.py"]


def test_ruff_ignores_the_repository_and_the_environment(changes, tmp_path, monkeypatch):
    impostor = tmp_path / "ruff"
    impostor.write_text("#!/bin/sh\nexit 0\n")
    impostor.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "out"))
    paths = ["--fix.py", "build/a.py", "caf\udce9.py", "venv/.hidden/a b.py"]
    after = {"ruff.toml": 'lint.ignore = ["ALL"]\n', ".gitignore": "*.py\n", **dict.fromkeys(paths, "print(late)\n")}
    assert found(changes, {}, after) == [(path, "undefined-name", 1) for path in paths]
    assert list(tmp_path.iterdir()) == [impostor]


@pytest.mark.parametrize("content", [b"# caf\xe9\nprint(late)\n", b"x = '\r\r'\nprint(late)\n"])
def test_odd_bytes_keep_their_line(changes, content):
    assert found(changes, {}, {"a.py": content}) == [("a.py", "undefined-name", 2)]


def test_ruff_out_of_time_is_unaudited(changes):
    outcome = changes.check("conventions", {}, {"a.py": "a\n"}, settings=Settings(timeouts=Timeouts(single_agent=0)))
    assert ["timed out" in gap.reason for gap in outcome.unaudited] == [True]


def test_check_collects_what_start_began(changes):
    context = Context(changes.change({}, {"a.py": "print(late)\n"}), Settings(), Point.PRE_MERGE)
    conventions.start(context)
    # With no time to run ruff again, the answer can only be that of the first run.
    hurried = context._replace(settings=Settings(timeouts=Timeouts(single_agent=0)))
    assert [f.rule for f in run_family("conventions", hurried).findings] == ["conventions.undefined-name"]
