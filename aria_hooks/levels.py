"""Audit points and severities. Apart from `report`, whose types a hook that audits nothing need not build."""

from enum import StrEnum


class Point(StrEnum):
    PRE_MERGE = "pre_merge"
    POST_IMPLEMENTATION = "post_implementation"
    POST_SPEC = "post_spec"

    @property
    def blocks(self) -> bool:
        return self is not Point.POST_SPEC


class Severity(StrEnum):
    CRITICAL = "Critical"
    MAJOR = "Major"
    MINOR = "Minor"

    @property
    def rank(self) -> int:
        """0 is the most severe."""
        return list(Severity).index(self)
