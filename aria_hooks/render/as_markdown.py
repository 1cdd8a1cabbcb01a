"""The report for a pull request comment or a job summary."""

import re
from collections.abc import Iterator, Mapping

from aria_hooks.render.labels import SEVERITY_ICONS, agent_name, headline, labels_in
from aria_hooks.render.printable import printable
from aria_hooks.report import AgentStatus, Finding, Report


def render(report: Report) -> str:
    return "\n".join(_lines(report, labels_in(report.language))) + "\n"


def _lines(report: Report, labels: Mapping[str, str]) -> Iterator[str]:
    yield f"## Agent team audit: {headline(report)}\n"
    yield f"{labels['point']}: `{report.point.value}` · {labels['audited']}: {_plain(report.subject)}"
    if report.issues:
        yield f"\n### {labels['issues']}: {len(report.issues)}"
    for issue in report.issues:
        title = f"{SEVERITY_ICONS[issue.severity]} {issue.severity.value}: {labels[issue.category.value]}"
        yield f"\n#### {title} — {_code(issue.affected_file)}\n"
        yield f"{labels['found_by']}: {_plain(', '.join(report.finders(issue)))}\n"
        for finding in issue.occurrences:
            yield from _occurrence(finding, labels)
    waived = [f"{_code(w.finding.place)} {_code(w.finding.rule)}: {_plain(w.reason)}" for w in report.waived]
    unaudited = [f"{_code(gap.subject)}: {_plain(gap.reason)}" for gap in report.unaudited]
    for label, entries in (("waived", waived), ("unaudited", unaudited)):
        if entries:
            yield f"\n### {labels[label]}: {len(entries)}\n"
            yield from (f"- {entry}" for entry in entries)
    yield f"\n### {labels['agents']}: {report.agents_that(AgentStatus.COMPLETED)}/{len(report.agents)}\n"
    yield "| Agent | Status | Issues |\n|---|---|---|"
    for agent in report.agents:
        status = agent.status.value + (f" ({agent.note})" if agent.note else "")
        yield f"| {_plain(agent_name(agent, labels))} | {_plain(status)} | {len(agent.findings)} |"
    yield from (f"\nℹ️ {_plain(note)}" for note in report.notes)
    yield f"\n{labels['time']}: {report.total_ms / 1000:.2f}s"


def _occurrence(finding: Finding, labels: Mapping[str, str]) -> Iterator[str]:
    yield f"- {_code(finding.place)}: {_plain(finding.message)} ({_code(finding.rule)}, id `{finding.id}`)"
    if finding.evidence:
        fence = "`" * max(3, _longest_backtick_run(finding.evidence) + 1)
        yield from (f"  {printable(line)}" for line in (fence, *finding.evidence.split("\n"), fence))
    if finding.fix:
        yield f"  - {labels['fix']}: {_plain(finding.fix)}"


def _plain(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|~&#$!]", r"\\\g<0>", printable(text))
    # A backslash does not stop forges from linking addresses and @mentions; a zero-width space does.
    return re.sub(r"(?i)(@|://|\bwww\.)", lambda found: f"{found[0][0]}&#8203;{found[0][1:]}", escaped)


def _code(text: str) -> str:
    text = printable(text)
    ticks = "`" * (_longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
