"""Has a team do its work: built-in checks first, then commands and model review under the cap."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.discovery import Roster
from aria_hooks.auditing.offline import Timed, new_to_every_parent, run_checks
from aria_hooks.auditing.request import Options, Task
from aria_hooks.auditing.scope import Scope
from aria_hooks.config import Settings
from aria_hooks.deadline import Deadline
from aria_hooks.policy.rules import at_configured_level
from aria_hooks.report import AgentResult, AgentStatus, Finding, Outcome, Point, Unaudited, Usage

if TYPE_CHECKING:
    from aria_hooks.review.model import Model
    from aria_hooks.review.reviewer import Reviewer

MAX_TEXT = 600
NEEDS_A_MODEL = Outcome(status=AgentStatus.SKIPPED, note="needs a model")


class Assignment(NamedTuple):
    agent: AgentDefinition
    score: float | None = None
    task: Task | None = None  # None: review the change


class TeamRun:
    def __init__(
        self, scope: Scope, settings: Settings, point: Point, mask: Callable[[str], str], options: Options
    ) -> None:
        self._scope = scope
        self._settings = settings
        self._point = point
        self._mask = mask
        self._progress = options.progress
        self._may_fork = options.may_fork
        self._deadline = Deadline(settings.timeouts.overall)
        self._families: dict[str, Timed] = {}
        self.unaudited: list[Unaudited] = []

    def run(
        self, team: Sequence[Assignment], model: Model | None, roster: Roster, on_policy: Sequence[Finding] = ()
    ) -> tuple[AgentResult, ...]:
        """The first agent reports `on_policy` as its own."""
        for each in team:
            self._progress(each.agent.shown_as, "running" if each.agent.checks else "waiting")
        names = {name for each in team for name in each.agent.checks}
        ran = run_checks(names, self._scope, self._settings, self._point, may_fork=self._may_fork)
        self._families = {name: (self._finished(outcome), seconds) for name, (outcome, seconds) in ran.items()}
        work = [self._offline(each.agent) for each in team]
        if on_policy:
            work[0].append((self._finished(Outcome(tuple(on_policy))), 0.0))
        slow = {index: each for index, each in enumerate(team) if each.agent.command or (model and _asks(each))}
        for index, parts in enumerate(work):
            if index not in slow:
                parts += [] if parts else [(NEEDS_A_MODEL, 0.0)]
                self._progress(team[index].agent.shown_as, parts[0][0].status.value)
        if slow:
            known = list(dict.fromkeys(f for parts in work for outcome, _ in parts for f in outcome.findings))
            for index, timed in zip(slow, self._scheduled(list(slow.values()), model, roster, known), strict=True):
                work[index].append(timed)
        return tuple(map(self._result, team, work, strict=True))

    def _offline(self, agent: AgentDefinition) -> list[Timed]:
        parts = [self._families[name] for name in agent.checks]
        if agent.rules:
            from aria_hooks.agents.own_rules import run_rules

            outcome, seconds = new_to_every_parent(self._scope, partial(run_rules, agent))
            parts.append((self._finished(outcome), seconds))
        self._progress(agent.shown_as, "waiting")
        return parts

    def _scheduled(
        self, team: Sequence[Assignment], model: Model | None, roster: Roster, known: Sequence[Finding]
    ) -> list[Timed]:
        from aria_hooks.auditing.scheduler import Job, run_jobs

        settings = self._settings
        with ExitStack() as stack:
            reviewer = None
            if model:
                from aria_hooks.review.reviewer import Reviewer

                reviewer = stack.enter_context(
                    Reviewer(model, self._scope.change, settings, self._point, roster.agents, known)
                )
            jobs = [Job(each.agent.shown_as, partial(self._outside_work, each, reviewer)) for each in team]
            done = run_jobs(jobs, settings.cap, settings.timeouts.single_agent, self._deadline, self._progress)
        return [(self._finished(outcome), seconds) for outcome, seconds in done]

    def _outside_work(self, assignment: Assignment, reviewer: Reviewer | None, deadline: Deadline) -> Outcome:
        agent, _, task = assignment
        outcomes = []
        if agent.command:
            from aria_hooks.agents.command import run_command

            outcomes.append(run_command(agent, self._scope.change, deadline))
        if reviewer and task:
            outcomes.append(reviewer.task(agent, task.description, task.prompt, deadline))
        elif reviewer and _asks(assignment):
            outcomes.append(reviewer.review(agent, deadline))
        outcome = _combined(outcomes)
        return replace(outcome, findings=tuple(filter(self._scope.is_on_a_new_line, outcome.findings)))

    def _finished(self, outcome: Outcome) -> Outcome:
        """At the configured severity, and safe to show or store."""
        levelled = (at_configured_level(finding, self._settings.rules) for finding in outcome.findings)
        self.unaudited += [Unaudited(gap.subject, self._safe(gap.reason)) for gap in outcome.unaudited]
        findings = tuple(map(self._presentable, filter(None, levelled)))
        return replace(outcome, findings=findings, note=self._safe(outcome.note))

    def _presentable(self, finding: Finding) -> Finding:
        message, evidence, fix = map(self._safe, (finding.message, finding.evidence, finding.fix))
        return replace(finding, message=message, evidence=evidence, fix=fix, key="", settled_id=finding.id)

    def _safe(self, text: str) -> str:
        masked = self._mask(text) if text else text  # first, since half a secret is no longer recognised
        return masked if len(masked) <= MAX_TEXT else masked[:MAX_TEXT] + "…"

    def _result(self, assignment: Assignment, parts: list[Timed]) -> AgentResult:
        agent, outcome = assignment.agent, _combined([outcome for outcome, _ in parts])
        milliseconds = round(1000 * sum(seconds for _, seconds in parts))
        return AgentResult(
            *(agent.name, agent.shown_as, agent.source, outcome.status, outcome.findings, milliseconds),
            note=outcome.note,
            usage=outcome.usage,
            score=assignment.score,
            answer=outcome.answer and self._mask(outcome.answer),
        )


def _asks(assignment: Assignment) -> bool:
    """Whether there is anything to put to a model. An agent with no work of its own goes by its description."""
    agent = assignment.agent
    return bool(assignment.task or agent.prompt or not (agent.checks or agent.rules or agent.command))


def _combined(outcomes: Sequence[Outcome]) -> Outcome:
    usages = [outcome.usage for outcome in outcomes if outcome.usage]
    return Outcome(
        findings=tuple(dict.fromkeys(finding for outcome in outcomes for finding in outcome.findings)),
        unaudited=tuple(gap for outcome in outcomes for gap in outcome.unaudited),
        status=max((outcome.status for outcome in outcomes), key=list(AgentStatus).index),
        note="; ".join(outcome.note for outcome in outcomes if outcome.note),
        usage=sum(usages, Usage()) if usages else None,
        answer="".join(outcome.answer for outcome in outcomes),
    )
