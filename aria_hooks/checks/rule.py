"""What a check is given, and how it describes the things it finds."""

from collections.abc import Mapping
from typing import NamedTuple

from aria_hooks.config import Settings
from aria_hooks.repo.change import Change
from aria_hooks.report import Category, Finding, Point, Severity

type Files = Mapping[str, str | None]  # path to content; None deletes the file
_NO_FILES: Files = {}


class Context(NamedTuple):
    change: Change
    settings: Settings
    point: Point
    may_fork: bool = False  # only in a process that has no other thread


class Example(NamedTuple):
    """A change that `aria-audit rules` shows and the tests run on real git."""

    after: Files  # written over `before`
    before: Files = _NO_FILES
    ours: Files = _NO_FILES  # if given, committed on `before` while a branch commits `after`; then the two merge
    settings: Settings = Settings()
    point: Point = Point.PRE_MERGE


class Rule(NamedTuple):
    id: str  # stored in users' settings and waivers: never renamed
    severity: Severity  # the highest it gives
    category: Category
    summary: str
    fix: str
    bad: Example
    good: Example
    cwe: int | None = None

    def finding(
        self,
        path: str,
        line: int | None,
        message: str = "",
        evidence: str = "",
        *,
        fix: str = "",
        severity: Severity | None = None,
        key: str = "",
        marker: str = "",
    ) -> Finding:
        """Pass evidence whole: the pipeline masks secrets in it first, and only then shortens it."""
        return Finding(
            self.id,
            severity or self.severity,
            self.category,
            path,
            line,
            message or self.summary,
            evidence.strip(),
            fix or self.fix,
            self.cwe,
            key,
            marker,
        )
