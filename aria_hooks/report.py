"""What an audit produces. Every layer shares these types."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from aria_hooks.levels import Point as Point
from aria_hooks.levels import Severity as Severity


class Category(StrEnum):
    VERSION = "version"
    SECURITY = "security"
    DATA_LOSS = "data_loss"
    ARCHITECTURE = "architecture"
    MERGE = "merge"
    DEPENDENCIES = "dependencies"
    CORRECTNESS = "correctness"
    TESTS = "tests"
    DOCS = "docs"
    CHANGELOG = "changelog"
    CONVENTIONS = "conventions"
    PERFORMANCE = "performance"
    STYLE = "style"


class Verdict(StrEnum):
    PASS = "PASS"
    PASS_WITH_WARNINGS = "PASS_WITH_WARNINGS"
    FAIL = "FAIL"


class AgentStatus(StrEnum):
    COMPLETED = "completed"
    SKIPPED = "skipped"
    ERROR = "error"


class AgentSource(StrEnum):
    BUILTIN = "builtin"
    PROJECT = "project"  # from the audited repository's folders
    USER = "user"  # from the home folder or --agent-dir
    API = "api"


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    category: Category
    path: str  # the one file to fix
    line: int | None
    message: str
    evidence: str = ""
    fix: str = ""
    cwe: int | None = None
    # What makes this finding the same one next time; the evidence if empty. Waivers store the id,
    # so a key holds no line number or commit, and the way a rule builds it never changes.
    key: str = ""
    marker: str = ""  # a waiver that only the check can see, such as an enclosing `safety_assured` block
    settled_id: str = ""  # the id as it was before the text was masked and shortened

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def id(self) -> str:
        if self.settled_id:
            return self.settled_id
        identity = " ".join((self.key or self.evidence or self.message).split())
        return hashlib.sha256(f"{self.rule}\0{self.path}\0{identity}".encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True)
class Unaudited:
    """Something the audit did not look at. One of these makes the report incomplete."""

    subject: str  # a path, an agent or a contract
    reason: str


@dataclass(frozen=True)
class Usage:
    """Model tokens."""

    input: int = 0
    output: int = 0
    cached: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(self.input + other.input, self.output + other.output, self.cached + other.cached)


@dataclass(frozen=True)
class Outcome:
    """What one piece of an agent's work (a check, its rules, its command, its review) came to."""

    findings: tuple[Finding, ...] = ()
    unaudited: tuple[Unaudited, ...] = ()
    status: AgentStatus = AgentStatus.COMPLETED
    note: str = ""  # why it was skipped or failed
    usage: Usage | None = None
    answer: str = ""  # the reply to a delegated task


@dataclass(frozen=True)
class AgentResult:
    name: str
    title: str
    source: AgentSource
    status: AgentStatus
    findings: tuple[Finding, ...]
    duration_ms: int
    note: str = ""
    usage: Usage | None = None
    score: float | None = None  # set when auto-delegation picked the agent
    answer: str = ""  # the reply to a delegated task


@dataclass(frozen=True)
class Issue:
    """All findings of one category in one file."""

    severity: Severity
    category: Category
    affected_file: str
    description: str
    found_by: tuple[str, ...]
    occurrences: tuple[Finding, ...]


@dataclass(frozen=True)
class Waived:
    finding: Finding
    reason: str
    source: str  # the waiver file, or the file and line of the comment


@dataclass(frozen=True)
class Report:
    point: Point
    subject: str  # what was audited, in words
    verdict: Verdict
    agents: tuple[AgentResult, ...]
    issues: tuple[Issue, ...]
    waived: tuple[Waived, ...] = ()
    unaudited: tuple[Unaudited, ...] = ()
    notes: tuple[str, ...] = ()
    strict: bool = False
    language: str = "en"
    cached: bool = False
    total_ms: int = 0
    files: int = 0  # how many were audited

    def count(self, severity: Severity) -> int:
        return sum(issue.severity is severity for issue in self.issues)

    def agents_that(self, status: AgentStatus) -> int:
        return sum(agent.status is status for agent in self.agents)

    def finders(self, issue: Issue) -> list[str]:
        return [agent.title for agent in self.agents if agent.name in issue.found_by]

    @property
    def usage(self) -> Usage | None:
        usages = [agent.usage for agent in self.agents if agent.usage]
        return sum(usages, Usage()) if usages else None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for issue in self.issues for finding in issue.occurrences)

    @property
    def complete(self) -> bool:
        return not self.unaudited

    @property
    def blocked(self) -> bool:
        return self.point.blocks and (self.verdict is Verdict.FAIL or (self.strict and not self.complete))
