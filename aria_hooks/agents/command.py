"""Runs an agent's `command:` in a temporary export, and keeps the results that the change introduces."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.sarif import Log, Result, read_sarif
from aria_hooks.agents.sightings import Sighting, findings_of, introduced, is_about_secrets
from aria_hooks.checks.masking import masker
from aria_hooks.checks.paths import suffix_of
from aria_hooks.deadline import Deadline
from aria_hooks.errors import AuditError, GitError, OutOfTime
from aria_hooks.globs import path_matcher
from aria_hooks.programs import run_program
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot, decode_text
from aria_hooks.report import AgentStatus, Category, Finding, Outcome, Severity, Unaudited

FILES = "{files}"
BASE = "{base}"
NOT_ALLOWED = "its command is not allowed; allow it with `git config aria.allowCommand true`"
_MAX_ARGUMENT_CHARACTERS = 24_000  # Windows takes 32,767 in all


def commands_allowed(git: Git) -> bool:
    return git.config.get("aria.allowcommand", "").lower() in ("true", "yes", "on", "1")


def run_command(agent: AgentDefinition, change: Change, deadline: Deadline) -> Outcome:
    """A finding's rule is `AGENT.RULE`. Whatever keeps the program from finishing gives an `Unaudited`."""
    files = [file for file in change.files if not agent.paths or path_matcher(agent.paths)(file.path)]
    if not any(file.new_text for file in files):
        return Outcome()
    if not commands_allowed(change.git):
        return _not_done(agent, AgentStatus.SKIPPED, NOT_ALLOWED)
    try:
        with tempfile.TemporaryDirectory(prefix="aria-audit-", ignore_cleanup_errors=True) as folder:
            return _Scan(agent, change, deadline, Path(folder).resolve()).audit(files)
    except OutOfTime:
        return _not_done(agent, AgentStatus.SKIPPED, f"{agent.command[0]} timed out")
    except GitError:
        raise
    except (AuditError, OSError) as error:
        return _not_done(agent, AgentStatus.ERROR, str(error))


def _not_done(agent: AgentDefinition, status: AgentStatus, reason: str) -> Outcome:
    return Outcome(unaudited=(Unaudited(agent.name, reason),), status=status, note=reason)


class _Scan:
    def __init__(self, agent: AgentDefinition, change: Change, deadline: Deadline, folder: Path) -> None:
        self._agent = agent
        self._change = change
        self._deadline = deadline
        self._tree = folder / "tree"
        self._base = folder / "base"
        self._mask = masker(change)
        self._secret_rules: set[str] = set()
        self._export(change.head, self._tree)
        self._exported = {file.relative_to(self._tree).as_posix() for file in self._tree.rglob("*") if file.is_file()}
        self._argv = self._with_base(agent.command)

    def audit(self, files: Sequence[FileChange]) -> Outcome:
        present = {file.path: file for file in files if file.new_text}
        log = self._run(present)
        new = self._sightings(log, present, is_new=True)
        fresh = self._introduced(new, files) if new else []
        findings = tuple(findings_of(fresh, lambda finding: finding.rule in self._secret_rules))
        program = self._agent.command[0]
        problems = [f"{program} failed: {self._relative(problem)}" for problem in log.problems]
        problems += [f"{program} gave {each.rule} for no file of the tree" for each in log.results if not each.path]
        unaudited = tuple(Unaudited(self._agent.name, problem) for problem in dict.fromkeys(problems))
        if log.problems:
            return Outcome(findings, unaudited, AgentStatus.ERROR, problems[0])
        return Outcome(findings, unaudited)

    def _introduced(self, new: list[Sighting], files: Sequence[FileChange]) -> list[Sighting]:
        """Runs again with the old text of the sources. The program's own settings stay, so both runs use the same."""
        suffixes = {suffix_of(each.file.path) for each in new}
        sources = [file for file in files if suffix_of(file.path) in suffixes]
        before = {file.old_path: file for file in sources if file.old_text}
        if not before:
            return new
        try:
            for path in {file.path for file in sources} & self._exported:
                (self._tree / path).unlink(missing_ok=True)
            self._export(self._change.base, self._tree, before)
            log = self._run(before)
        except OutOfTime, GitError:
            raise
        except AuditError, OSError:
            log = None
        if log is None or log.problems:  # perhaps the very fault that this change repairs
            return [each for each in new if any(line in each.lines for line in each.file.added_numbers)]
        return introduced(self._sightings(log, before, is_new=False), new)

    def _export(self, snapshot: Snapshot, folder: Path, paths: Iterable[str] | None = None) -> None:
        folder.mkdir(exist_ok=True)
        for path in snapshot.paths if paths is None else paths:
            self._deadline.check()
            snapshot.export(folder, [path], self._mask)

    def _with_base(self, command: Sequence[str]) -> list[str]:
        """A script of the repository runs as the base has it, so that a change cannot replace its own auditor."""
        program, *arguments = command
        if "/" in program and BASE not in program and not Path(program).is_absolute():
            program = f"{BASE}/{program.removeprefix('./')}"
        named = [word.partition(BASE)[2].strip("/") for word in (program, *arguments) if BASE in word]
        if named:
            is_first_use = not any(not path or self._change.base.exists(path) for path in named)
            self._export(self._change.head if is_first_use else self._change.base, self._base)
        return [word.replace(BASE, str(self._base)) for word in (program, *arguments)]

    def _run(self, paths: Iterable[str]) -> Log:
        logs = [
            self._run_once([part for word in self._argv for part in (batch if word == FILES else [word])])
            for batch in (_batches(paths) if FILES in self._argv else [[]])
        ]
        return Log([each for log in logs for each in log.results], [each for log in logs for each in log.problems])

    def _run_once(self, argv: list[str]) -> Log:
        done = run_program(argv, self._tree, self._deadline)
        try:
            log = read_sarif(done.stdout, self._tree)
            # Scanners also exit with an error status when they find something.
            if done.returncode < 0 or (done.returncode and not log.results and not log.problems):
                raise AuditError("failed")
        except AuditError as error:
            said = " ".join(" ".join(decode_text(done.stderr).strip().split("\n")[-3:]).split())
            reason = f"{self._agent.command[0]} {error} (exit status {done.returncode}): {said}"
            raise AuditError(self._relative(reason.removesuffix(": "))) from error
        return log

    def _sightings(self, log: Log, files: Mapping[str, FileChange], *, is_new: bool) -> list[Sighting]:
        sightings = []
        for result in dict.fromkeys(log.results):
            if file := files.get(result.path or ""):
                finding = self._finding(result)
                # A message may hold the file's name or a line number, and both change while the fault stays.
                detail = re.sub(r"\d+", "", finding.message.replace(finding.path, ""))
                if finding.rule in self._secret_rules:  # another secret in the same place is a new one
                    lines = file.new_lines if is_new else file.old_lines
                    detail += "".join(lines[result.lines.start - 1 : result.lines.stop - 1])[slice(*result.columns)]
                sightings.append(Sighting(finding, file, result.lines, detail))
        return sightings

    def _finding(self, result: Result) -> Finding:
        rule = f"{self._agent.name}.{result.rule}"
        message = " ".join(self._relative(result.message).split())
        labels = f"{rule} {result.tool} {result.tags}"
        if is_about_secrets(f"{labels} {re.sub('`[^`]*`', '', message)}", result.cwe):  # `secrets` is a module
            self._secret_rules.add(rule)
            message = _without_values(message, result.snippet)
        is_security = is_about_secrets(labels, None) or result.cwe or "security" in result.tags.lower()
        return Finding(
            rule,
            self._agent.severity or (Severity.MAJOR if result.level in ("error", "warning") else Severity.MINOR),
            self._agent.category or (Category.SECURITY if is_security else Category.CONVENTIONS),
            result.path or "",
            result.lines.start,
            message,
            fix=result.fix,
            cwe=result.cwe,
        )

    def _relative(self, text: str) -> str:
        text = text.replace(str(self._base), BASE)
        return text.replace(f"{self._tree}{os.sep}", "").replace(str(self._tree), ".")


def _without_values(message: str, snippet: str) -> str:
    """Some scanners repeat the secret in their message."""
    quoted = re.findall(r"[\"']([^\"'\n]{4,})[\"']", snippet)
    for value in (snippet.strip(), *quoted, *re.findall(r"[^\s\"'=:]{16,}", snippet)):
        message = message.replace(value, "…") if len(value) >= 4 else message
    return message


def _batches(paths: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path in paths:
        if size > _MAX_ARGUMENT_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(f"./{path}")  # so that no file name reads as an option
        size += len(path) + 5
    yield batch
