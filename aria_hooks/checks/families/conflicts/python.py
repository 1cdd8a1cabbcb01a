"""Whether Python source parses, under any Python 3."""

import re
import symtable
import sys
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aria_hooks.documents import DocumentError, DocumentTooComplex, parse_json
from aria_hooks.errors import AuditError
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot

_FILE_NAME = "<audited>"
_RUFF_SECONDS = 30
_MANY_HUNKS = 200
_PYTHON_2 = r"""\b(?:print|exec) *[^\s(=]|\bexcept [^:]{1,200},|\braise [\w.]{1,80},|`|<>|\b0\d|\dL\b|\bur["']"""

# The audited code's own warnings, such as an invalid escape, are not for our terminal.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@lru_cache(maxsize=1)
def known_to_parse(change: Change) -> frozenset[str]:
    """On a large change, the answer of the ruff that the conventions check has started is cheaper than our own."""
    if sum(len(file.hunks) for file in change.files if file.path.endswith(".py")) < _MANY_HUNKS:
        return frozenset()
    from aria_hooks.checks.families.conventions import running_ruff

    with suppress(AuditError):
        if run := running_ruff(change):
            return frozenset(run.paths) - {found.path for found in run.diagnostics() if found.code == "invalid-syntax"}
    return frozenset()


def compiles(text: str) -> bool:
    try:
        symtable.symtable(text, _FILE_NAME, "exec")  # the cheapest way into the parser: it builds no Python objects
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return False
    return True


def parse_python(text: str) -> None:
    """Raises DocumentError. ruff has the last word, since it knows syntax that is newer than this interpreter."""
    if compiles(text):
        return
    from ruff import find_ruff_bin  # type: ignore[import-untyped,unused-ignore]

    from aria_hooks.deadline import Deadline
    from aria_hooks.programs import run_program

    options = ("--isolated", "--no-cache", "--select=E902", "--output-format=json", "--stdin-filename=audited.py")
    try:
        command = [find_ruff_bin(), "check", *options, "--target-version=py315", "-"]
        done = run_program(command, Path(sys.prefix), Deadline(_RUFF_SECONDS), text.encode())
        errors = parse_json(done.stdout)
    except (AuditError, OSError, ValueError) as error:
        raise DocumentTooComplex("ruff could not read it") from error
    if errors:
        raise DocumentError(errors[0]["message"], errors[0]["location"]["row"])


def may_be_python_2(head: Snapshot, file: FileChange, line: int | None) -> bool:
    """The faulty line is in Python 2's style, and nothing says that the project has left it."""
    if not line or not re.search(_PYTHON_2, "".join(file.new_lines[line - 1 : line])):
        return False
    settings = "\n".join(head.text(name) or "" for name in ("setup.py", "setup.cfg", "pyproject.toml", "tox.ini"))
    if re.search(r"Python :: 2|\bpy2[67]\b", settings) or "python2" in file.new_lines[0]:
        return True
    is_python_3 = re.search(r"""python3|print_function|\) -> |\bf["']|\basync def |\bprint\(""", file.old_text or "")
    return not (is_python_3 or head.exists("pyproject.toml") or "python_requires" in settings)
