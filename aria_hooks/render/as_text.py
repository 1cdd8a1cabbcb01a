"""The report for a terminal, in the specification's layout."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aria_hooks.render.labels import SEVERITY_ICONS, agent_name, headline, labels_in
from aria_hooks.render.printable import printable
from aria_hooks.report import AgentResult, AgentStatus, Finding, Issue, Point, Report, Severity, Verdict

_WIDTH = 62
_BANNER = (f"╔{'═' * _WIDTH}╗", f"║{'AGENT TEAM AUDIT REPORT':^{_WIDTH}}║", f"╚{'═' * _WIDTH}╝")
_STATUS_ICONS = {AgentStatus.COMPLETED: "✅", AgentStatus.SKIPPED: "⏭️", AgentStatus.ERROR: "❗"}
_COLOURS = {Severity.CRITICAL: "1;31", Severity.MAJOR: "33", Severity.MINOR: "36"}
_VERDICT_COLOURS = {Verdict.FAIL: "1;31", Verdict.PASS_WITH_WARNINGS: "1;33", Verdict.PASS: "1;32"}
_DIM = "2"
_SHOWN = {Severity.CRITICAL: 50, Severity.MAJOR: 20, Severity.MINOR: 5}
_SHOWN_IN_A_LIST = 10


class Occasion(NamedTuple):
    """What a block means where the report is shown. Each text is the name of a label."""

    banner: str
    steps: tuple[tuple[str, str], ...] = ()  # a label, and the command that fills it
    consequence: str = ""


class _Line(NamedTuple):
    text: str
    colour: str = ""


def render(
    report: Report, *, colour: bool = False, occasion: Occasion | None = None, program: str = "aria-audit"
) -> str:
    by_hand = Occasion("merge_blocked" if report.point is Point.PRE_MERGE else "push_blocked")
    lines = ((printable(text), code) for text, code in _Layout(report, occasion or by_hand, program).lines())
    return "".join(f"\x1b[{code}m{text}\x1b[0m\n" if colour and code else f"{text}\n" for text, code in lines)


class _Layout:
    def __init__(self, report: Report, occasion: Occasion, program: str) -> None:
        self._program = program
        self._report = report
        self._occasion = occasion
        self._labels = labels_in(report.language)

    def lines(self) -> Iterator[_Line]:
        yield from map(_Line, _BANNER)
        for section in (self._head, self._issues, self._waived, self._unaudited, self._agents, self._notes, self._next):
            if lines := list(section()):
                yield from (_Line(""), *lines)

    def _head(self) -> Iterator[_Line]:
        report, labels = self._report, self._labels
        files = labels["one_file" if report.files == 1 else "files"].format(report.files)
        yield _Line(f"🎯 {labels['point']}: {report.point.value}")
        yield _Line(f"🔎 {labels['audited']}: {report.subject}, {files}")
        yield _Line(f"📊 Verdict: {headline(report, self._occasion.consequence)}", _VERDICT_COLOURS[report.verdict])

    def _issues(self) -> Iterator[_Line]:
        if self._report.issues:
            yield _Line(f"{self._labels['issues']}: {len(self._report.issues)}")
        for severity, most in _SHOWN.items():
            issues = [issue for issue in self._report.issues if issue.severity is severity]
            for issue in issues[:most]:
                yield from self._folded(issue) if severity is Severity.MINOR else self._issue(issue)
            yield from self._rest(issues, most, "  ")

    def _folded(self, issue: Issue) -> Iterator[_Line]:
        first, *others = issue.occurrences
        more = f" (+{len(others)})" if others else ""
        yield _Line(f"  {SEVERITY_ICONS[issue.severity]} [Minor] {first.place} — {first.message}{more}", _DIM)

    def _issue(self, issue: Issue) -> Iterator[_Line]:
        title = f"[{issue.severity.value}] {self._labels[issue.category.value]} — {issue.affected_file}"
        yield _Line(f"  {SEVERITY_ICONS[issue.severity]} {title}", _COLOURS[issue.severity])
        yield _Line(f"    {self._labels['found_by']}: {', '.join(self._report.finders(issue))}")
        for finding in issue.occurrences[:_SHOWN_IN_A_LIST]:
            yield from self._occurrence(finding, issue)
        yield from self._rest(issue.occurrences, _SHOWN_IN_A_LIST, "    ")

    def _occurrence(self, finding: Finding, issue: Issue) -> Iterator[_Line]:
        lesser = "" if finding.severity is issue.severity else f"[{finding.severity.value}] "
        yield _Line(f"    {finding.place}: {lesser}{finding.message}")
        yield from (_Line(f"      │ {line}", _DIM) for line in finding.evidence.split("\n") if line.strip())
        if finding.fix:
            yield _Line(f"      {self._labels['fix']}: {' '.join(finding.fix.split())}")
        yield _Line(f"      {finding.rule}{f', CWE-{finding.cwe}' if finding.cwe else ''}, id {finding.id}", _DIM)

    def _waived(self) -> Iterator[_Line]:
        entries = [
            f"[{each.finding.severity.value}] {each.finding.rule} — {each.finding.place}: {each.reason} ({each.source})"
            for each in self._report.waived
        ]
        return self._listed("waived", entries, _DIM)

    def _unaudited(self) -> Iterator[_Line]:
        entries = [f"{gap.subject}: {gap.reason}" for gap in self._report.unaudited]
        return self._listed("unaudited", entries, _COLOURS[Severity.MAJOR])

    def _listed(self, label: str, entries: list[str], colour: str) -> Iterator[_Line]:
        if entries:
            yield _Line(f"{self._labels[label]}: {len(entries)}")
        yield from (_Line(f"  {entry}", colour) for entry in entries[:_SHOWN_IN_A_LIST])
        yield from self._rest(entries, _SHOWN_IN_A_LIST, "  ")

    def _rest[T](self, items: Sequence[T], shown: int, indent: str) -> Iterator[_Line]:
        if len(items) > shown:
            yield _Line(indent + self._labels["more"].format(len(items) - shown), _DIM)

    def _agents(self) -> Iterator[_Line]:
        report, labels = self._report, self._labels
        yield _Line(f"{labels['agents']}: {report.agents_that(AgentStatus.COMPLETED)}/{len(report.agents)}")
        yield from map(self._agent, report.agents)
        if report.usage:
            yield _Line(labels["tokens"].format_map(vars(report.usage)))
        yield _Line(f"{labels['time']}: {report.total_ms / 1000:.2f}s" + (f" ({labels['cached']})" * report.cached))

    def _agent(self, agent: AgentResult) -> _Line:
        count = len(agent.findings)
        result = [f"{count} issue{'s' * (count != 1)}"] if count or agent.status is AgentStatus.COMPLETED else []
        if agent.status is not AgentStatus.COMPLETED:
            result.append(f"{agent.status.value} ({agent.note})")
        elif agent.note:
            result.append(agent.note)
        return _Line(f"  {_STATUS_ICONS[agent.status]} {agent_name(agent, self._labels)} — {'; '.join(result)}")

    def _notes(self) -> Iterator[_Line]:
        return (_Line(f"ℹ️ {note}") for note in self._report.notes)

    def _next(self) -> Iterator[_Line]:
        report = self._report
        if not report.blocked:
            return
        banner = self._occasion.banner if report.verdict is Verdict.FAIL else "strict_blocked"
        yield _Line(self._labels[banner], _COLOURS[Severity.CRITICAL])
        ids = list(dict.fromkeys(finding.id for finding in report.findings if finding.severity is Severity.CRITICAL))
        accept = (
            [("accept", f'{self._program} accept {" ".join(ids) if len(ids) <= 3 else "ID"} --reason "why"')]
            if ids
            else []
        )
        for label, command in sorted([*self._occasion.steps, *accept], key=lambda step: step[0] == "skip"):
            yield _Line("   " + self._labels[label].format(command))
