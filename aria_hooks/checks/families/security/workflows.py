"""GitHub Actions workflows that hand control to an outsider."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from aria_hooks.checks.families.security.faults import Fault, TooComplex, new_faults
from aria_hooks.checks.families.security.rules import CHECKOUT, EXPRESSION
from aria_hooks.checks.novelty import has_any
from aria_hooks.documents import DocumentError, parse_yaml
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Severity, Unaudited

MAX_FAULTS = 200

_FREE_TEXT = (
    r"github\.event\.(?:(?:issue|pull_request|discussion)\.(?:title|body)|(?:comment|review|review_comment|answer)\.body"
    r"|pages\.[^.]+\.page_name|changes\.(?:title|body)\.from"
    r"|workflow_run\.(?:display_title|head_commit\.(?:message|author\.\w+)))"
    r"|tojson\(github(?:\.event(?:\.(?:issue|pull_request|comment|review|discussion))?)?\)"
)
_BRANCH = (
    r"github\.head_ref|github\.event\.(?:pull_request\.head\.(?:ref|label|repo\.(?:default_branch|description|homepage))"
    r"|workflow_run\.(?:head_branch|pull_requests\.[^.]+\.head\.ref))"
)
_COMMIT = r"github\.event\.(?:head_commit|commits\.[^.]+)\.(?:message|(?:author|committer)\.(?:name|email))"
# These run with the repository's secrets, at an outsider's prompting.
_PRIVILEGED = {"pull_request_target", "issues", "issue_comment", "discussion", "discussion_comment", "workflow_run"}
_HEAD = r"pull_request\.(?:head\.(?:sha|ref)|merge_commit_sha)|github\.head_ref|refs/pull/"
_FETCHES_HEAD = r"\bgh pr checkout\b|\bgit (?:checkout|switch|merge|reset)\b.{0,200}(?:pull_request\.head\.|head_ref)"
_RUNS_PROJECT = (
    r"(?m)(?:^|[\s;&|(])(?:npm|npx|yarn|pnpm|bun|make|pip3? install +(?:-[er]|\.)|pytest|tox|nox|poetry|uv"
    r"|mvn|gradle|cargo|bundle|rake|composer|dotnet|pre-commit|go (?:test|run|generate)|docker (?:build|compose)"
    r"|terraform|\./[\w./-]+|(?:python3?|node|bash|sh|ruby) +[\w./-]+\.\w+)(?![\w-])"
)


def check(change: Change, files: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
    return new_faults(files, _faults)


def _faults(file: FileChange, text: str) -> Iterator[Fault]:
    if not has_any(text.lower(), ("github.event", "head_ref", "tojson", "pull_request_target")):
        return
    workflow = _parse(text)
    on = workflow.get("on")
    triggers = {on} if isinstance(on, str) else {name for name in on or () if isinstance(name, str)}
    lines = _Lines(text)
    for job in (*map(_mapping, _mapping(workflow.get("jobs")).values()), _mapping(workflow.get("runs"))):
        steps = [_mapping(step) for step in job["steps"]] if isinstance(job.get("steps"), list) else []
        for index, step in enumerate(steps):
            env = {**_mapping(workflow.get("env")), **_mapping(job.get("env")), **_mapping(step.get("env"))}
            gate = f"{job.get('if', '')} {step.get('if', '')}"
            for line, source, severity in _injections(step, env, triggers):
                severity = Severity.MAJOR if _is_for_insiders(gate) else severity
                message = f"`{source}`, which an outsider can write, is pasted into a script before it runs"
                yield Fault(file, lines.find(line, source), EXPRESSION, severity, line, message)
            ref = _checked_out_head(step, env) if "pull_request_target" in triggers else ""
            if ref and (grade := _checkout_severity(job, step, steps[index + 1 : index + 100], gate)):
                yield Fault(file, lines.find(ref, ref), CHECKOUT, grade, ref)


def _parse(text: str) -> Mapping[str, Any]:
    try:
        return _mapping(next(iter(parse_yaml(text)), None))
    except DocumentError as error:
        raise TooComplex(f"its YAML cannot be read: {error.problem}") from error


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


class _Lines:
    """Finds where a piece of a YAML value stands; twins get one line after another."""

    def __init__(self, text: str) -> None:
        self._lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
        self._used: set[int] = set()
        self._count = 0

    def find(self, *pieces: str) -> int:
        self._count += 1
        if self._count > MAX_FAULTS:
            raise TooComplex(f"more than {MAX_FAULTS} unsafe expressions")
        numbers = [n for piece in pieces for n, line in enumerate(self._lines, 1) if piece.strip() in line]
        number = next((n for n in numbers if n not in self._used), numbers[0] if numbers else 1)
        self._used.add(number)
        return number


def _injections(
    step: Mapping[str, Any], env: Mapping[str, Any], triggers: set[str]
) -> Iterator[tuple[str, str, Severity]]:
    is_script = str(step.get("uses", "")).startswith("actions/github-script")
    script = _mapping(step.get("with")).get("script") if is_script else step.get("run")
    for line, expression in _expressions(script):
        value = _value_of(_with_env(expression, env))
        if re.search(_FREE_TEXT, value):
            is_quoted = "tojson(" in value and (is_script or "<<" in str(script))
            if not is_quoted:
                yield line, expression, Severity.MAJOR if "tojson(" in value else Severity.CRITICAL
        elif re.search(_BRANCH, value):
            yield line, expression, Severity.CRITICAL if triggers & _PRIVILEGED else Severity.MAJOR
        elif re.search(_COMMIT, value):
            yield line, expression, Severity.MAJOR


def _expressions(script: Any) -> Iterator[tuple[str, str]]:
    for line in script.split("\n") if isinstance(script, str) else ():
        for piece in line.split("${{")[1:]:
            yield line, piece.partition("}}")[0].strip()[:2000]


def _with_env(expression: str, env: Mapping[str, Any]) -> str:
    """`${{ env.TITLE }}` is pasted in just as the expression that set it would be."""

    def expand(name: re.Match[str]) -> str:
        value = env.get(name[1])
        return (_sources_of(value) if isinstance(value, str) else "") or name[0]

    return re.sub(r"\benv\.([\w-]+)", expand, expression)


@lru_cache(maxsize=256)  # one long value may be named many times
def _sources_of(value: str) -> str:
    return " || ".join(inner for _, inner in _expressions(value))[:2000]


def _value_of(expression: str) -> str:
    """The parts that can end up in the result: not literals, nor what only decides between true and false."""
    dotted = re.sub(r"\[\s*'?([\w*-]+)'?\s*\]", r".\1", expression[:4000].lower())
    bare = re.sub(r"'[^']*'|\s", "", dotted)
    operand = r"[\w.*-]*"
    tests = r"(?:contains|startswith|endswith)\((?:[^()]|\([^()]*\))*\)"
    tests += rf"|(?<![\w.*-]){operand}(?:[=!]={operand}|&&)|!{operand}"
    return re.sub(tests, "", bare)


def _is_for_insiders(gate: str) -> bool:
    return bool(re.search(r"author_association|(?:actor|\.login) *==", gate)) or _is_same_repository(gate)


def _is_same_repository(gate: str) -> bool:
    return bool(
        re.search(r"head\.repo\.full_name *==|== *[\w.]*head\.repo\.full_name|![\w.]*\.fork|fork *== *false", gate)
    )


def _checked_out_head(step: Mapping[str, Any], env: Mapping[str, Any]) -> str:
    """The text that names the pull request's code, if this step checks it out."""
    if str(step.get("uses", "")).startswith("actions/checkout"):
        ref = str(_mapping(step.get("with")).get("ref", ""))
        return ref if re.search(_HEAD, _with_env(ref[:2000], env)) else ""
    match = re.search(_FETCHES_HEAD, str(step.get("run", "")))
    return match[0] if match else ""


def _checkout_severity(
    job: Mapping[str, Any], step: Mapping[str, Any], later: Sequence[Mapping[str, Any]], gate: str
) -> Severity | None:
    """It blocks when a later step runs the code and nobody has to approve first."""
    if _is_same_repository(gate) and "||" not in gate:
        return None
    folder = str(_mapping(step.get("with")).get("path", ""))
    runs = any(
        (re.search(_RUNS_PROJECT, str(other.get("run", ""))) or str(other.get("uses", "")).startswith("./"))
        and folder in str(other)
        for other in (step, *later)
    )
    is_approved = "environment" in job or "needs" in job or "label" in gate or _is_for_insiders(gate)
    return Severity.CRITICAL if runs and not is_approved else Severity.MAJOR
