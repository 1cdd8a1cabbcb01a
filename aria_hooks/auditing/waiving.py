"""Applies waivers to what the team found."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from aria_hooks.config import Settings
from aria_hooks.policy.rules import SELF_WAIVED, at_configured_level
from aria_hooks.policy.waivers import Waivers
from aria_hooks.repo.change import Change
from aria_hooks.report import AgentResult, Finding, Severity, Waived


class AfterWaivers(NamedTuple):
    agents: tuple[AgentResult, ...]
    waived: tuple[Waived, ...]
    notes: tuple[str, ...]


def apply_waivers(
    agents: tuple[AgentResult, ...], change: Change, settings: Settings, mask: Callable[[str], str], is_own_work: bool
) -> AfterWaivers:
    waivers = Waivers(change)
    waived: list[Waived] = []

    def what_remains(finding: Finding) -> Finding | None:
        waiver = waivers.covering(finding)
        if waiver is None:
            return finding
        is_suspect = waiver.by_the_change and finding.severity is Severity.CRITICAL and not is_own_work
        if is_suspect and settings.strict:
            waivers.problems.append(
                f"The waiver at {waiver.source} came with the change; under strict it does not count."
            )
            return finding
        reason = mask(waiver.reason)
        waived.append(Waived(finding, reason, waiver.source))
        if not is_suspect:
            return None
        message = f"The change waives its own Critical ({finding.rule}): {reason}"
        reminder = SELF_WAIVED.finding(finding.path, finding.line, message, finding.evidence, key=finding.id)
        return at_configured_level(replace(reminder, category=finding.category), settings.rules)

    distinct = dict.fromkeys(finding for agent in agents for finding in agent.findings)
    remains = {finding: what_remains(finding) for finding in distinct}
    kept = tuple(replace(agent, findings=tuple(filter(None, map(remains.get, agent.findings)))) for agent in agents)
    return AfterWaivers(kept, tuple(waived), tuple(dict.fromkeys(waivers.problems)))
