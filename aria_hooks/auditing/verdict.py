"""From each agent's findings to issues and a verdict, as the specification defines them."""

from collections.abc import Iterable

from aria_hooks.report import AgentResult, Category, Finding, Issue, Severity, Verdict


def deduplicate(agents: Iterable[AgentResult]) -> tuple[Issue, ...]:
    """Findings with the same category and file are one issue. The most severe issues come first."""
    groups: dict[tuple[Category, str], list[tuple[str, Finding]]] = {}
    for agent in agents:
        for finding in agent.findings:
            groups.setdefault((finding.category, finding.path), []).append((agent.name, finding))
    issues = map(_issue, groups.values())
    return tuple(sorted(issues, key=lambda issue: (issue.severity.rank, issue.affected_file, issue.category.value)))


def verdict_of(issues: Iterable[Issue | Finding]) -> Verdict:
    severities = {issue.severity for issue in issues}
    if Severity.CRITICAL in severities:
        return Verdict.FAIL
    return Verdict.PASS_WITH_WARNINGS if Severity.MAJOR in severities else Verdict.PASS


def _issue(found: list[tuple[str, Finding]]) -> Issue:
    distinct = {finding for _, finding in found}
    occurrences = sorted(distinct, key=lambda f: (f.severity.rank, f.line or 0, f.rule, f.message, f.evidence, f.key))
    worst = occurrences[0]
    return Issue(
        severity=worst.severity,
        category=worst.category,
        affected_file=worst.path,
        description=max((finding.message for finding in occurrences if finding.severity is worst.severity), key=len),
        found_by=tuple(dict.fromkeys(name for name, _ in found)),
        occurrences=tuple(occurrences),
    )
