"""Finds faults in both versions of each file, and reports those that are new."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

from aria_hooks.checks.novelty import Spot, introduced
from aria_hooks.checks.rule import Rule
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Finding, Severity, Unaudited


class TooComplex(Exception):
    """A file is past a limit, or cannot be parsed. The message says which."""


class Fault(Spot):
    def __init__(
        self, file: FileChange, line: int, rule: Rule, severity: Severity, code: str, message: str = "", shown: str = ""
    ) -> None:
        """`code` identifies it; `shown` is the evidence, if that is not the line."""
        super().__init__(file, line, rule.id, code.replace("'", '"').replace(",", ""))
        self.rule = rule
        self.severity = severity
        self.message = message
        self.shown = shown


type Finder = Callable[[FileChange, str], Iterable[Fault]]


def new_faults(
    files: Sequence[FileChange], find: Finder, sources: Iterable[FileChange] = ()
) -> Iterator[Finding | Unaudited]:
    """`sources` are further files that a fault may have moved from."""
    now: list[Fault] = []
    for file in files:
        try:
            now += list(find(file, file.new_text or ""))
        except TooComplex as limit:
            yield Unaudited(file.path, f"not checked for security faults: {limit}")
    before = [fault for file in files for fault in _old_faults(file, find)] if now else []
    for file in sources if now else ():
        before += [] if file in files else _removed_faults(file, find)
    twins: Counter[tuple[str, str, str]] = Counter()
    for fault in cast("list[Fault]", introduced(now, before)):
        identity = fault.file.path, fault.what, fault.context
        twins[identity] += 1
        evidence = fault.shown or fault.file.new_lines[fault.line - 1]
        key = _digest(f"{fault.context} {twins[identity]}")
        yield fault.rule.finding(fault.file.path, fault.line, fault.message, evidence, severity=fault.severity, key=key)


def _old_faults(file: FileChange, find: Finder) -> list[Fault]:
    try:
        return list(find(file, file.old_text or ""))
    except TooComplex:
        return []


def _removed_faults(file: FileChange, find: Finder) -> list[Fault]:
    removed = {line.number for line in file.removed}
    return [fault for fault in _old_faults(file, find) if fault.line in removed] if removed else []


def _digest(code: str) -> str:
    """The code may hold a secret, and keys are stored."""
    import hashlib

    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:16]
