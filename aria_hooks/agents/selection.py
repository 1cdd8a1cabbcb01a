"""Chooses the team for an audit point."""

from collections.abc import Callable, Iterable, Sequence

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.discovery import Roster, Skipped
from aria_hooks.agents.member import Member
from aria_hooks.config import AutoDelegation
from aria_hooks.report import AgentSource, Point

__all__ = ["BASELINE", "WHITELIST", "Member", "missing_from_team", "select_team", "why", "why_not"]

BASELINE = {
    Point.PRE_MERGE: ("tech-lead", "code-reviewer", "knowledge-manager"),
    Point.POST_IMPLEMENTATION: ("qa-engineer", "code-reviewer"),
    Point.POST_SPEC: ("tech-lead", "knowledge-manager"),
}
WHITELIST: dict[Point, tuple[str, ...]] = {
    Point.PRE_MERGE: ("security-audit", "performance-optimization"),
    Point.POST_IMPLEMENTATION: ("security-audit", "performance-optimization"),
    Point.POST_SPEC: (),
}


def select_team(
    roster: Roster, point: Point, *, named: Sequence[str] = (), request: Callable[[], str], auto: AutoDelegation
) -> tuple[Member, ...]:
    """In running order, each agent once. `request` is called only if auto-delegation is on."""
    team: dict[str, Member] = {}

    def join(members: Iterable[Member]) -> None:
        for member in members:
            team.setdefault(member.agent.name, member)

    unasked = (*map(roster.require, BASELINE[point]), *roster.project_agents(WHITELIST[point]))
    join(Member(agent, None, why(agent, point)) for agent in unasked)
    join(Member(roster.require(name), None, "asked for by name") for name in named)
    if auto.enabled:
        from aria_hooks.agents.delegation import pick

        join(pick((agent for name, agent in roster.agents.items() if name not in team), request(), auto))
    return tuple(team.values())


def missing_from_team(roster: Roster, point: Point) -> tuple[Skipped, ...]:
    """Files that do not load and would have joined, or replaced a baseline agent. As cheap as `select_team`."""
    return roster.failed(BASELINE[point], WHITELIST[point])


def why(agent: AgentDefinition, point: Point) -> str:
    """Why the agent joins at this point unasked; empty if it does not."""
    if agent.name in BASELINE[point]:
        return "baseline"
    offered = [capability for capability in WHITELIST[point] if capability in agent.capabilities]
    return f"capability {', '.join(offered)}" if offered and agent.source is AgentSource.PROJECT else ""


def why_not(agent: AgentDefinition, point: Point) -> str:
    """Why the agent does not join at this point unasked; empty if it does."""
    if why(agent, point):
        return ""
    if agent.source is AgentSource.BUILTIN:
        return f"not in the baseline of {point.value}"
    if agent.source is not AgentSource.PROJECT:
        return "only the repository's own agents join by capability"
    if not WHITELIST[point]:
        return f"no agent joins {point.value} by capability"
    needed = " or ".join(WHITELIST[point])
    return f"its capabilities lack {needed}" if agent.capabilities else f"has no capabilities; it needs {needed}"
