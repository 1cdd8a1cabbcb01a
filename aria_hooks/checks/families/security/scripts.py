"""Shell commands, wherever they stand: scripts, Dockerfiles, Makefiles, CI files and package.json."""

import re
from collections.abc import Iterator, Sequence

from aria_hooks.checks import paths
from aria_hooks.checks.families.security.faults import Fault, TooComplex, new_faults
from aria_hooks.checks.families.security.rules import PIPE, TLS
from aria_hooks.repo.change import Change, FileChange, split_lines
from aria_hooks.report import Finding, Severity, Unaudited

MAX_FETCHES = 100  # in one command

_FETCH = r"\b(?:curl|wget)\s"
_SHELL = r"(?:/[\w/]{1,20}/)?(?:ba|z|da|k)?sh\b(?![\w.-])"
_SUDO = r"(?:(?:sudo|env)(?: +-\w+){0,4} +)?(?:\w+=\S{0,100} +){0,8}"
DOWNLOAD = (
    rf"{_FETCH}(?:[^|;&\n]|&(?=\w)){{1,500}}\|\s*{_SUDO}"
    rf"(?:{_SHELL}(?! +-c)|(?:python3?|perl|ruby|node|php)(?: +-(?: |$)| *$))"
    rf"""|(?:\b{_SHELL}(?: +-\w+){{0,3}}|\bsource|\beval) +["']?[<$]\(\s*{_FETCH}[^)\n]{{1,500}}"""
    r"|(?i:\b(?:iwr|irm|invoke-webrequest|invoke-restmethod)\s[^|\n]{1,500}\|\s*(?:iex|invoke-expression)\b)"
)
_UNVERIFIED = (
    r"\bcurl\s(?:[^|;&\n]{0,500}\s)?(?:-[sSfLvO]{0,5}k[sSfLvO]{0,5}|--insecure)(?!\S)[^|;&\n]{0,500}"
    r"|\bwget\s[^|;&\n]{0,500}--no-check-certificate[^|;&\n]{0,500}"
    r"""|NODE_TLS_REJECT_UNAUTHORIZED["']?[=: ]{1,3}["']?0|GIT_SSL_NO_VERIFY[=: ]{1,3}["']?(?:1|true)"""
    r"|http\.ssl[vV]erify[= ]false"
)
_LOCAL = r"localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0"


def check(change: Change, files: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
    aside = (paths.is_test, paths.is_fixture, paths.is_example, paths.is_vendored)
    return new_faults(
        [file for file in files if _holds_commands(file) and not any(f(file.path) for f in aside)], _faults
    )


def download_severity(command: str) -> Severity | None:
    """Over HTTPS it trusts one server. Otherwise it trusts every network on the way."""
    if re.search(_LOCAL, command):
        return None
    is_open = re.search(r"http://[\w-]+\.", command) or re.search(_UNVERIFIED, command)
    return Severity.CRITICAL if is_open else Severity.MAJOR


def _holds_commands(file: FileChange) -> bool:
    """A file without a suffix may be prose, such as INSTALL."""
    return bool(paths.suffix_of(file.path)) or file.name.endswith("file") or (file.new_text or "").startswith("#!")


def _faults(file: FileChange, text: str) -> Iterator[Fault]:
    for number, command in _commands(text):
        if command.count("curl") + command.count("wget") > MAX_FETCHES:
            raise TooComplex(f"line {number} has more than {MAX_FETCHES} downloads")
        if match := re.search(DOWNLOAD, command):
            if _is_run(command[: match.start()]) and (severity := download_severity(match[0])):
                yield Fault(file, number, PIPE, severity, match[0], shown=command)
        elif (match := re.search(_UNVERIFIED, command)) and _is_run(command[: match.start()]):
            severity = Severity.MINOR if re.search(_LOCAL, match[0]) else Severity.MAJOR
            yield Fault(file, number, TLS, severity, match[0], shown=command)


def _commands(text: str) -> Iterator[tuple[int, str]]:
    """Continued lines are joined. Text that `cat` prints, such as a usage message, is left out."""
    pending: list[str] = []
    end_of_text = ""
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if end_of_text:
            end_of_text = "" if line == end_of_text else end_of_text
            continue
        pending.append("" if line.startswith("#") else line.removesuffix("\\"))
        if line.endswith("\\") or (line.endswith(" |") and not line.endswith((": |", "- |"))):
            continue
        yield number - len(pending) + 1, " ".join(pending)
        pending = []
        if heredoc := re.fullmatch(r"""cat (?:>&2 )?<<-? ?["']?(\w+)["']?(?: >&2)?""", line):
            end_of_text = heredoc[1]


def _is_run(before: str) -> bool:
    """Not in a comment, a message or a pattern. `before` is what precedes it on the line."""
    before = before[-1000:]
    if re.match(r"(?:- )?(?:name|description|summary|body|message|title|placeholder|text):", before):
        return False
    unquoted = re.sub(r""""(?:[^"\\]|\\.)*"|'[^']*'""", "S", before)
    if re.search(r"(?:^|\s)#|`", unquoted):
        return False
    if not (opening := re.search(r"""["']""", unquoted)):
        return not re.search(r"\b(?:echo|printf)\s[^;&|(]*$", unquoted)
    runs_string = re.search(r"(?:-\w*c|-Command|:|\bssh .*|\bcommand *=|\[|,|^-) *$", unquoted[: opening.start()])
    inside = unquoted[opening.end() :]
    return bool(runs_string and not re.search(r"\b(?:echo|printf)\s[^;&|(]*$", inside)) or inside.endswith("$(")
