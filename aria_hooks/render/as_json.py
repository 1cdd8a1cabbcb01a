"""The report for programs. Keys are only ever added."""

import json

from aria_hooks.report import AgentResult, AgentStatus, Finding, Issue, Report, Severity, Waived


def render(report: Report) -> str:
    agents = {
        "total": len(report.agents),
        "completed": report.agents_that(AgentStatus.COMPLETED),
        "skipped": report.agents_that(AgentStatus.SKIPPED),
        "details": list(map(_agent, report.agents)),
    }
    issues = {
        "total_raw": sum(len(agent.findings) for agent in report.agents),
        "total_deduped": len(report.issues),
        **{severity.value.lower(): report.count(severity) for severity in Severity},
        "items": list(map(_issue, report.issues)),
    }
    per_agent = [{"name": agent.name, "duration_ms": agent.duration_ms} for agent in report.agents]
    body = {
        "trigger_point": report.point,
        "subject": report.subject,
        "files": report.files,
        "verdict": report.verdict,
        "blocking": report.point.blocks,
        "blocked": report.blocked,
        "complete": report.complete,
        "cached": report.cached,
        "agents": agents,
        "issues": issues,
        "waived": list(map(_waived, report.waived)),
        "unaudited": report.unaudited,
        "notes": report.notes,
        "tokens": report.usage,
        "timing": {"total_ms": report.total_ms, "per_agent": per_agent},
    }
    return json.dumps({"audit_report": body}, indent=2, default=vars) + "\n"


def _agent(agent: AgentResult) -> dict[str, object]:
    return {
        "name": agent.name,
        "source": agent.source,
        "status": agent.status,
        "issues_found": len(agent.findings),
        "duration_ms": agent.duration_ms,
        "note": agent.note,
        "score": agent.score,
        "tokens": agent.usage,
    }


def _issue(issue: Issue) -> dict[str, object]:
    return {**vars(issue), "occurrences": list(map(_occurrence, issue.occurrences))}


def _occurrence(finding: Finding) -> dict[str, object]:
    names = ("id", "rule", "severity", "line", "message", "evidence", "fix", "cwe")
    return {name: getattr(finding, name) for name in names}


def _waived(waived: Waived) -> dict[str, object]:
    finding = waived.finding
    place = {"category": finding.category, "affected_file": finding.path}
    return {**_occurrence(finding), **place, "reason": waived.reason, "source": waived.source}
