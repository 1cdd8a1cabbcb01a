"""Finds recursive deletes in shell scripts that reach `/` or home once a variable is empty."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from aria_hooks.checks.families.data_loss.makefile import MAKE_FIX, as_shell
from aria_hooks.checks.families.data_loss.rules import SHELL_DELETE
from aria_hooks.checks.families.data_loss.steps import Unreadable
from aria_hooks.checks.paths import is_fixture, is_vendored
from aria_hooks.checks.syntax import line_of, parse
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding, Severity, Unaudited

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_PATH = 4096
_MAX_WORDS = 5000  # in a line: ast-grep walks the line to find each word's column
_HOME, _SOMETHING = "/\0home", "\0name"  # no real path holds a NUL
_WORST = ("/", "the home folder")
_ALWAYS_SET = r"PWD|USER|LOGNAME|UID|RANDOM|BASH_SOURCE|[0$]|(?:GITHUB|RUNNER|CI)_\w+"
_SYSTEM_FOLDERS = frozenset({"bin", "boot", "etc", "lib", "opt", "root", "sbin", "srv", "usr", "var"})
_WRAPPERS = frozenset({"sudo", "command", "exec", "nice", "env", "time", "doas"})
_NEVER_EMPTY_OUTPUT = r"(?:\$\(|`)\s*(?:pwd|dirname|basename|date|uname|whoami|hostname|id)\b"
_MAY_MATTER = r"\brm\s[^\n]{0,200}?-\w{0,5}[rR]|\s-delete\b"
_EXPANSION = r"\$\{?(\w+|[@*$])"


def audit_script(file: FileChange) -> Iterator[Finding | Unaudited]:
    if is_fixture(file.path) or is_vendored(file.path):
        return
    try:
        new = list(_findings(file.path, file.new_text or ""))
        old = Counter(finding.key for finding in _findings(file.path, file.old_text or "")) if new else Counter()
    except RecursionError, Unreadable:
        yield Unaudited(file.path, "not checked for dangerous deletes: it has too long a line or too deep nesting")
        return
    if any(old[finding.key] for finding in new):  # of equal deletes, the old ones are those on untouched lines
        new.sort(key=lambda finding: finding.line in file.added_numbers)
    for finding in new:
        old[finding.key] -= 1
        if old[finding.key] < 0:
            yield replace(finding, key=f"{finding.key} {-old[finding.key]}")  # equal deletes get ids of their own


def _findings(path: str, text: str) -> Iterator[Finding]:
    lines = text.split("\n")
    text, fix = (as_shell(text), MAKE_FIX) if path.lower().endswith("makefile") else (text, SHELL_DELETE.fix)
    if not re.search(_MAY_MATTER, text):
        return
    if any(line.count(" ") + line.count("$") > _MAX_WORDS for line in lines):
        raise Unreadable
    script = _Script(text)
    for command, target, cd in script.deletes():
        if len(target.text()) > _MAX_PATH:
            continue
        empty: list[str] = []
        reached = _describe(script.worst_case(target, empty) if cd is None else script.worst_folder(cd, empty))
        if reached is None or (not empty and (cd or reached not in _WORST)):
            continue
        names = " and ".join(f"${name}" for name in dict.fromkeys(empty))
        message = f"Deletes {reached}" + (f" when {names} {'are' if ' ' in names else 'is'} empty" if empty else "")
        is_sure = reached in _WORST and not any(map(script.is_rarely_empty, empty))
        yield SHELL_DELETE.finding(
            path,
            line_of(command),
            message,
            lines[line_of(command) - 1] if "\n" not in command.text() else command.text(),
            fix=fix.replace("NAME", empty[0]) if empty else "Name the folder to delete.",
            severity=Severity.CRITICAL if is_sure else Severity.MAJOR,
            key=re.sub(r"""["'{}]""", "", target.text()),
        )


def _describe(path: str) -> str | None:
    if not path.startswith("/"):
        return None
    folder = posixpath.normpath(re.sub(r"/\.?\*+/?$", "/", "/" + path.lstrip("/")))
    if folder in (_HOME, "/home", "/Users"):
        return "the home folder"
    return folder if folder == "/" or folder[1:] in _SYSTEM_FOLDERS else None


def _program_and_arguments(command: SgNode) -> tuple[str, list[SgNode]]:
    words = [word for word in command.named_children() if word.kind() != "variable_assignment"]
    for index, word in enumerate(words):
        if word.text() not in _WRAPPERS and not word.text().startswith("-"):
            return word.text().rpartition("/")[2].lstrip("\\"), words[index + 1 :]
    return "", []


class _Script:
    def __init__(self, text: str) -> None:
        self._root = parse(text, "bash")
        self._commands = self._root.find_all(kind="command")
        self._assignments: dict[str, list[SgNode]] = defaultdict(list)
        for node in self._root.find_all(kind="variable_assignment"):
            self._assignments[node.text().partition("=")[0]].append(node)
        self._checked_at: dict[str, int] = {}
        for name, position in self._checks():
            self._checked_at[name] = min(position, self._checked_at.get(name, position))
        options = " ".join(node.text() for node in self._commands if node.text().startswith("set "))
        options += " " + (text.partition("\n")[0] if text.startswith("#!") else "")
        self._stops_on_error = bool(re.search(r"\s-[a-zA-Z]{0,9}e|o errexit", options))
        self._stops_on_unset = bool(re.search(r"\s-[a-zA-Z]{0,9}u|o nounset", options))
        self._sources = any(node.text().startswith(("source ", ". ", "eval ")) for node in self._commands)
        loops = re.findall(r"\bwhile (?:IFS=\S{0,20} )?read ([^;\n]{1,200})", text)
        self._rarely_empty = {name for arguments in loops for name in arguments.split()}
        self._values: dict[str, tuple[str, list[str]]] = {}
        self._is_in_assignment = False

    def deletes(self) -> Iterator[tuple[SgNode, SgNode, SgNode | None]]:
        """Each recursive delete and each path that it is given; for `*`, also the argument of the `cd` before it."""
        cd = None
        for command in self._commands:
            program, words = _program_and_arguments(command)
            texts = [word.text() for word in words]
            if program in ("cd", "pushd", "popd"):
                cd = words[-1] if program == "cd" and words else None
            elif program == "rm" and any(re.fullmatch(r"-(?=\w*[rR])\w+|--recursive", text) for text in texts):
                yield from ((command, word, cd if word.text() in ("*", "./*") else None) for word in words)
            elif program == "find" and "-delete" in texts and set(texts[1:]) <= {"-delete", "-mindepth", "1"}:
                yield command, words[0], None

    def worst_folder(self, argument: SgNode, empty: list[str]) -> str:
        """Where `cd` leads. An empty variable without quotes leaves it no argument, and that means home."""
        return self.worst_case(argument, empty) or ("" if '"' in argument.text() else _HOME)

    def is_rarely_empty(self, name: str) -> bool:
        """A function's argument, a line that a loop reads, the output of `mktemp`, or what a sourced file sets."""
        return name in self._rarely_empty or (self._sources and name not in self._assignments and not name.isdigit())

    def worst_case(self, node: SgNode, empty: list[str]) -> str:
        """The word with every variable empty that can be. Their names are added to `empty`."""
        kind, text = node.kind(), node.text()
        if kind in ("string", "concatenation"):
            return "".join(self.worst_case(part, empty) for part in node.children() if part.kind() != '"')
        if kind in ("simple_expansion", "expansion"):
            return self._expansion(node, empty)
        if kind == "word":
            return re.sub(r"^~(?=/|$)", _HOME, text)
        if kind == "string_content":
            return text.replace("*", _SOMETHING)  # in quotes, it is no wildcard
        return text.strip("'").replace("*", _SOMETHING) if kind == "raw_string" else _SOMETHING

    def _expansion(self, node: SgNode, empty: list[str]) -> str:
        # `:?`, `:-` and the like give a value or stop the script; `%` and `#` only trim.
        match = re.fullmatch(r"\s*" + _EXPANSION + r"(?:(?::?-|[%#].*)?\})?", node.text())
        if match is None:
            return _SOMETHING
        name = match[1]
        if name == "HOME":
            return _HOME
        # A variable that only feeds another one may be tested after the assignment.
        used_at = math.inf if self._is_in_assignment else node.range().start.index
        if re.fullmatch(_ALWAYS_SET, name) or self._checked_at.get(name, math.inf) < used_at:
            return _SOMETHING
        if name.isdigit() and any(outer.kind() == "function_definition" for outer in node.ancestors()):
            self._rarely_empty.add(name)
        if name not in self._values:
            self._values[name] = (_SOMETHING, [])  # for a variable that is built from itself
            self._values[name] = self._variable(name, has_default="-" in node.text())
        value, causes = self._values[name]
        empty += causes[:3]
        return value if len(value) < _MAX_PATH else _SOMETHING

    def _variable(self, name: str, *, has_default: bool) -> tuple[str, list[str]]:
        values = [node for node in self._assignments.get(name, ()) if node.text().partition("=")[2].strip("\"'")]
        if not values:
            is_stopped = self._stops_on_unset and not has_default and name not in self._assignments
            return (_SOMETHING, []) if is_stopped else ("", [name])
        assignment, value = values[-1], values[-1].named_children()[-1]
        if value.text().strip('"').startswith(("$(", "`")) and value.text().strip('"').endswith((")", "`")):
            if "mktemp" in value.text():
                self._rarely_empty.add(name)
            return ("", [name]) if self._may_print_nothing(assignment) else (_SOMETHING, [])
        causes: list[str] = []
        outer, self._is_in_assignment = self._is_in_assignment, True
        worst = self.worst_case(value, causes)
        self._is_in_assignment = outer
        return worst, causes

    def _may_print_nothing(self, assignment: SgNode) -> bool:
        following = assignment.next()
        is_handled = self._stops_on_error or (following is not None and following.kind() in ("||", "&&"))
        return not is_handled and not re.search(
            _NEVER_EMPTY_OUTPUT, assignment.text().partition("=")[2].lstrip('"')[:20]
        )

    def _checks(self) -> Iterator[tuple[str, int]]:
        """Where the script tests a variable, demands it, gives it a default, or loops over it."""
        tests = self._root.find_all(kind="test_command")
        tests += [node for node in self._commands if node.text().startswith("test ")]
        tests += [value for node in self._root.find_all(kind="case_statement") if (value := node.field("value"))]
        for node in tests:
            names = re.findall(_EXPANSION, node.text()) + (list("123456789") if "$#" in node.text() else [])
            yield from ((name, node.range().start.index) for name in names)
        for node in self._root.find_all(kind="expansion"):
            if match := re.match(r"\s*\$\{(\w+):?[?=]", node.text()):
                yield match[1], node.range().start.index
        for node in self._root.find_all(kind="for_statement"):
            if variable := node.field("variable"):
                yield variable.text(), node.range().start.index
