"""What counts as new, what a finding says, and what hostile input costs."""

import pytest

from aria_hooks.report import Severity
from tests.checks.families.injection.twins import FOLDER, criticals, in_place_of, lengthened, read_cases

BATCHES = sorted(path.stem for path in FOLDER.glob("*.txt"))
HEADER = "import os, shlex\nfrom flask import request\n\n\n"
FAULT = '@app.get("/")\ndef ping():\n    host = request.args["host"]\n    os.system("ping " + host)\n'
QUOTED = FAULT.replace("+ host", "+ shlex.quote(host)")
CALLER = HEADER + 'from tools import clean, run\n\n\ndef ping():\n    run(clean(request.args["host"]))\n'
TOOLS = (
    "import os, shlex\n\n\ndef clean(text):\n    return shlex.quote(text)\n\n\ndef run(text):\n    os.system(text)\n"
)
# Real faults that do not block, for reasons that the check's page lists among its limits.
MISSED = {
    "python_fourth": ["command the wrapper is not in the tree"],
    "python_fifth": ["deserialization a restricted unpickler"],
}


def findings(changes, before, after):
    outcome = changes.check("injection", before, after)
    assert outcome.unaudited == ()
    return outcome.findings


@pytest.mark.parametrize("batch", BATCHES)
def test_each_case_blocks_and_its_twin_does_not(changes, batch):
    cases = read_cases(batch)
    found = criticals(changes, cases)
    wrong = [case for case in cases if (f"injection.{case.kind}" in found[case.folder]) != case.is_vulnerable]
    assert [(case.title, case.is_vulnerable) for case in wrong] == [(title, True) for title in MISSED.get(batch, ())]


@pytest.mark.parametrize("batch", BATCHES)
def test_editing_each_safe_twin_into_its_case_blocks(changes, batch):
    """Only in an edit of a longer file do the tests that pick the files and functions to look at have a say."""
    cases = list(map(lengthened, read_cases(batch)))
    vulnerable, safe = cases[::2], cases[1::2]
    found = criticals(changes, vulnerable, before=list(map(in_place_of, vulnerable, safe, strict=True)))
    missed = [case.title for case in vulnerable if f"injection.{case.kind}" not in found[case.folder]]
    assert missed == MISSED.get(batch, [])


def test_evidence_is_the_way_from_source_to_sink(changes):
    (finding,) = findings(changes, {}, {"app.py": HEADER + FAULT})
    assert (finding.severity, finding.line, finding.cwe) == (Severity.CRITICAL, 8, 78)
    assert finding.evidence == 'line 7: host = request.args["host"] → line 8: os.system("ping " + host)'


@pytest.mark.parametrize(
    ("other", "path", "code"),
    [
        ("package.json", "a.js", "const v = require('./package.json').version.trim()\napp.get('/', (req, res) => v)\n"),
        ("tools", "a.py", HEADER + "import tools\ntools.run(request.args['a'])\n"),
    ],
)
def test_an_import_that_names_a_file_of_another_kind(changes, other, path, code):
    assert findings(changes, {other: '{"version": "1.0"}\n'}, {path: code}) == ()


def test_id_survives_a_move_and_a_windows_editor(changes):
    (plain,) = findings(changes, {}, {"app.py": HEADER + FAULT})
    (saved,) = findings(changes, {}, {"app.py": "\ufeff" + (HEADER + "\n\n" + FAULT).replace("\n", "\r\n")})
    assert (saved.id, saved.line) == (plain.id, 10)


@pytest.mark.parametrize(
    "after",
    [
        {"app.py": HEADER + FAULT.replace("host =", "name =").replace("+ host", "+ name").replace("ping()", "p()")},
        {"app.py": HEADER + FAULT.replace('"ping " + host', "\n        f'ping {host}',\n    ")},
        {"app.py": HEADER + "X = 1\n", "views.py": HEADER + FAULT},
        {"app.py": None, "web/app.py": HEADER + FAULT},
        {"app.py": HEADER + FAULT.replace("os.system", "run") + "\n\ndef run(line):\n    os.system(line)\n"},
        {"app.py": HEADER + FAULT.replace("    os.", "    if long:\n        host = host[:size]\n    os.")},
    ],
    ids=["renamed", "reformatted", "moved", "file renamed", "extracted", "sometimes cut short"],
)
def test_an_old_fault_is_not_new(changes, after):
    assert findings(changes, {"app.py": HEADER + FAULT}, after) == ()


def test_a_copy_of_an_old_fault_is_new(changes):
    copied = HEADER + FAULT + "\n\n" + FAULT.replace("ping()", "trace()")
    assert [finding.line for finding in findings(changes, {"app.py": HEADER + FAULT}, {"app.py": copied})] == [14]


def test_a_copy_under_the_same_name_is_new(changes):
    view = "class {}:\n    def get(self):\n        os.system(request.args['host'])\n\n\n"
    before, after = HEADER + view.format("A"), HEADER + view.format("A") + view.format("B")
    assert [finding.line for finding in findings(changes, {"app.py": before}, {"app.py": after})] == [12]


def test_a_copy_in_another_file_is_blamed_and_not_the_original(changes):
    after = {"a.py": HEADER + FAULT, "b.py": HEADER + FAULT.replace("    os.", "    log()\n    os.")}
    assert [finding.path for finding in findings(changes, {"b.py": HEADER + FAULT}, after)] == ["a.py"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('    os.system(f"""\n    # ls\n    """)\n', '    os.system(f"""\n    # {request.args[0]}\n    """)\n'),
        ("    return\n    # x\n    os.system(request.data)\n", "    # return\n    # y\n    os.system(request.data)\n"),
    ],
    ids=["in a formatted string", "commented out"],
)
def test_an_edit_that_only_looks_like_a_comment(changes, before, after):
    start = HEADER + 'def ping():\n    """Runs."""\n'
    assert len(findings(changes, {"app.py": start + before}, {"app.py": start + after})) == 1


def test_a_constant_from_another_module_is_folded_under_any_name(changes):
    code = HEADER + "from conf import STRICT as strict\n"
    code += FAULT.replace("+ host", "+ (shlex.quote(host) if strict else host)")
    assert findings(changes, {"conf.py": "STRICT = True\n"}, {"app.py": code}) == ()
    assert len(findings(changes, {"conf.py": "STRICT = False\n"}, {"app.py": code})) == 1


@pytest.mark.parametrize(
    "safe",
    [QUOTED, FAULT.replace("    os.", "    if not host.isalnum():\n        return\n    os.")],
    ids=["quote", "guard"],
)
def test_removing_only_the_defence_blocks(changes, safe):
    (finding,) = findings(changes, {"app.py": HEADER + safe}, {"app.py": HEADER + FAULT})
    assert finding.severity is Severity.CRITICAL


def test_removing_the_sanitiser_from_a_helper_blocks_through_an_unchanged_caller(changes):
    weakened = {"tools.py": TOOLS.replace("shlex.quote(text)", "text")}
    (finding,) = findings(changes, {"app.py": CALLER, "tools.py": TOOLS}, weakened)
    assert (finding.severity, finding.path) == (Severity.CRITICAL, "tools.py")
    assert "app.py:9" in finding.evidence


def test_removing_an_allow_list_from_a_helper_blocks_through_an_unchanged_caller(changes):
    guard = "    if text not in ('a', 'b'):\n        raise ValueError(text)\n"
    tools = TOOLS.replace("    return shlex.quote(text)", guard + "    return text")
    assert findings(changes, {}, {"app.py": CALLER, "tools.py": tools}) == ()
    assert len(findings(changes, {"app.py": CALLER, "tools.py": tools}, {"tools.py": tools.replace(guard, "")})) == 1


def test_loosening_a_form_blocks_through_an_unchanged_view(changes):
    form = "from django import forms\n\n\nclass Ping(forms.Form):\n    host = forms.IntegerField()\n"
    view = "import os\nfrom .forms import Ping\n\n\ndef ping(request):\n    form = Ping(request.POST)\n"
    view += "    if form.is_valid():\n        os.system('ping %s' % form.cleaned_data['host'])\n"
    before = {"shop/forms.py": form, "shop/views.py": view}
    assert findings(changes, {}, before) == ()
    assert len(findings(changes, before, {"shop/forms.py": form.replace("Integer", "Char")})) == 1


def test_removing_the_guard_from_dispatch_affects_the_verbs(changes):
    guard = "        if not request.GET['host'].isalnum():\n            raise Http404\n"
    code = "import os\nfrom django.views import View\n\n\nclass Ping(View):\n    def dispatch(self, request):\n"
    code += guard + "        log()\n        return super().dispatch(request)\n\n\n"
    code += "    def get(self, request):\n        os.system('ping ' + request.GET['host'])\n"
    assert findings(changes, {}, {"views.py": code}) == ()
    assert len(findings(changes, {"views.py": code}, {"views.py": code.replace(guard, "")})) == 1


def test_a_helper_in_a_module_with_a_dotted_name(changes):
    helper = "export function clean(text) {\n  return parseInt(text)\n}\n"
    route = "import { exec } from 'child_process'\nimport { clean } from './ping.service'\n"
    route += "app.get('/', (req, res) => {\n  exec('ping ' + clean(req.query.host))\n})\n"
    weakened = {"ping.service.ts": helper.replace("parseInt(text)", "text")}
    assert len(findings(changes, {"app.ts": route, "ping.service.ts": helper}, weakened)) == 1


@pytest.mark.parametrize("inner", ["_quote", "quote_word"])
def test_a_weakened_helper_of_a_helper_blocks_through_an_unchanged_caller(changes, inner):
    tools = TOOLS.replace("shlex.quote(", f"{inner}(") + f"\n\ndef {inner}(word):\n    return shlex.quote(word)\n"
    weakened = {"tools.py": tools.replace("shlex.quote(word)", "word")}
    (finding,) = findings(changes, {"app.py": CALLER, "tools.py": tools}, weakened)
    assert finding.severity is Severity.CRITICAL


@pytest.mark.parametrize("home", ["app.py", "guards.py"])
def test_a_weakened_decorator_affects_the_views_that_wear_it(changes, home):
    test = "        if not request.args['host'].isalnum():\n            abort(400)\n"
    guard = f"def checked(view):\n    def wrapper():\n{test}        return view()\n    return wrapper\n\n\n"
    view = "LIMIT = 1\n\n\n" + FAULT.replace("\ndef", "\n@checked\ndef")
    files = {"app.py": HEADER + guard + view}
    if home == "guards.py":
        files = {"app.py": HEADER + "from guards import checked\n" + view, home: HEADER + guard}
    assert findings(changes, {}, files) == ()
    (finding,) = findings(changes, files, {home: files[home].replace(test, "")})
    assert (finding.severity, finding.path) == (Severity.CRITICAL, home)


def test_a_weakened_helper_blocks_through_a_function_of_the_unchanged_caller(changes):
    caller = CALLER.replace("run(clean(", "run(tidy(") + "\n\ndef tidy(text):\n    return clean(text)\n"
    weakened = {"tools.py": TOOLS.replace("shlex.quote(text)", "text")}
    assert len(findings(changes, {"app.py": caller, "tools.py": TOOLS}, weakened)) == 1


@pytest.mark.parametrize("name", ["STRICT", "_STRICT"])
def test_a_changed_constant_affects_the_functions_that_use_it(changes, name):
    code = HEADER + f"{name} = True\n\n\n\n" + FAULT.replace("+ host", f"+ (shlex.quote(host) if {name} else host)")
    assert len(findings(changes, {"app.py": code}, {"app.py": code.replace("= True", "= False")})) == 1


GO_VIEW = """package main
import ("net/http"; "os")
var (
\tstrict = true
)
func (s *Server) name(q string) (string, error) {
\tif q != "" {
\t\tif strict {
\t\t\tq = "a.txt"
\t\t}
\t}
\treturn q, nil
}

func (s *Server) view(w http.ResponseWriter, r *http.Request) {
\tname, _ := s.name(r.FormValue("q"))
\tos.Open("/srv/" + name)
}
"""


@pytest.mark.parametrize("edit", [("= true", "= false"), ('= "a.txt"', '+= ".txt"')])
def test_a_go_method_or_grouped_variable_affects_its_users(changes, edit):
    assert len(findings(changes, {"main.go": GO_VIEW}, {"main.go": GO_VIEW.replace(*edit)})) == 1


@pytest.mark.parametrize("items", ["(\n    loose,\n    strict as tidy,\n    other,\n)", "other, strict as tidy"])
def test_a_changed_import_affects_its_users(changes, items):
    code = f"from helpers import {items}\n\n\n" + HEADER + FAULT.replace("+ host", "+ tidy(host)")
    helpers = {"helpers.py": "def strict(text):\n    return int(text)\n\n\ndef loose(text):\n    return text\n"}
    after = {"app.py": code.replace("strict as", "loose as")}
    assert len(findings(changes, {"app.py": code} | helpers, after)) == 1


@pytest.mark.parametrize(("folder", "lines", "count"), [("libs", 9000, 0), ("libs", 10, 1), ("pages", 9000, 1)])
def test_only_a_large_library_among_assets_is_left_alone(changes, folder, lines, count):
    code = "document.write(location.hash);\n" + "// and so on\n" * lines
    assert len(findings(changes, {}, {f"static/js/{folder}/viewer.js": code})) == count


@pytest.mark.parametrize(("other", "count"), [("data['a'][1:].split()[0]", 0), ("data['b']", 1)])
def test_a_second_way_to_an_old_sink_is_new_only_for_other_data(changes, other, count):
    code = HEADER + "def run():\n    data = request.json\n    os.system('ls ' + data['a'])\n"
    after = code.replace("+ data['a']", f"+ (data['a'] if short else {other})")
    assert len(findings(changes, {"app.py": code}, {"app.py": after})) == count


def test_a_flow_through_unseen_code_only_warns(changes):
    (finding,) = findings(changes, {}, {"app.py": HEADER + FAULT.replace("+ host", "+ library.convert(host)")})
    assert finding.severity is Severity.MAJOR


def test_tests_and_calls_without_a_source_are_left_alone(changes):
    script = HEADER + "def ping(host):\n    os.system('ping ' + host)\n"
    assert findings(changes, {}, {"tests/app.py": HEADER + FAULT, "script.py": script}) == ()


@pytest.mark.parametrize(
    "files",
    [
        {"app.js": "f(req.query.a);" * 350_000},
        {"app.py": HEADER + FAULT.replace("+ host", "+ " + "(" * 3000 + "host" + ")" * 3000)},
    ],
    ids=["minified", "nested"],
)
def test_what_cannot_be_followed_is_reported_as_unaudited(changes, files):
    assert [gap.subject for gap in changes.check("injection", {}, files).unaudited] == list(files)


def test_a_long_line_hides_no_fault(changes):
    assert len(findings(changes, {}, {"app.py": HEADER + f"DATA = '{'x' * 5_000_000}'\n" + FAULT})) == 1


@pytest.mark.parametrize("batch", ["python", "others"])
def test_half_written_files_do_not_raise(changes, batch):
    cut = {path: text[: -7 - len(text) % 23] for case in read_cases(batch)[::2] for path, text in case.files.items()}
    assert findings(changes, {}, {**cut, "app.py": HEADER + FAULT})
