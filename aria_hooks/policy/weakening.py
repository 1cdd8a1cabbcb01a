"""Notices when a change loosens the rules that later changes will be judged by."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.config import CONFIG_PATH, Architecture, Settings
from aria_hooks.policy.rules import WEAKENED
from aria_hooks.policy.switch import RUNNER_CONFIGS, hook_ids
from aria_hooks.repo.change import Change
from aria_hooks.report import AgentSource, Finding, Point, Severity


def weakened_settings(old: Settings, new: Settings) -> Iterator[Finding]:
    for what in _losses(old, new):
        yield WEAKENED.finding(CONFIG_PATH, None, f"The change weakens the audit: it {what}", key=what)


def weakened_team(change: Change, team: Iterable[AgentDefinition]) -> Iterator[Finding]:
    members = list(team)
    governing = {agent.path for agent in members if agent.source is AgentSource.PROJECT}
    names = {agent.name for agent in members}
    for file in change.files:
        what = None
        if file.old_path in governing and (file.removed or not file.new):
            what = "rewrites an agent that audits it" if file.new else "removes an agent that audits it"
        elif not file.old and file.path.startswith(".aria/agents/") and _names_one_of(file.new_lines, names):
            what = "replaces an agent that audits it"
        elif file.old_path in RUNNER_CONFIGS:
            kept = hook_ids(file.new_text if file.path in RUNNER_CONFIGS else None)
            dropped = sorted(hook_ids(file.old_text) - kept)
            what = f"removes the hook {', '.join(dropped)}" if dropped else None
        if what:
            yield WEAKENED.finding(file.path, None, f"The change {what}", key=f"{what} {file.new and file.new.oid}")


def _names_one_of(lines: list[str], names: set[str]) -> bool:
    return any(line.removeprefix("name:").strip(" \"'") in names for line in lines if line.startswith("name:"))


def _losses(old: Settings, new: Settings) -> Iterator[str]:
    if old.enabled is not False and new.enabled is False:
        yield "turns the audit off"
    elif old.enabled and new.enabled is None:
        yield "removes experiments.agent_team_audit"
    if old.strict and not new.strict:
        yield "turns strict off"
    if old.auto_delegation.enabled and not new.auto_delegation.enabled:
        yield "turns auto_delegation off"
    if old.coverage_report and not new.coverage_report:
        yield "removes coverage_report"
    if new.timeouts.single_agent < old.timeouts.single_agent or new.timeouts.overall < old.timeouts.overall:
        yield "shortens the timeouts"
    yield from (f"drops the audit point {point.value}" for point in _points(old) if point not in _points(new))
    yield from (f"excludes {pattern}" for pattern in new.exclude if pattern not in old.exclude)
    yield from (f"drops the agent folder {folder}" for folder in old.agent_dirs if folder not in new.agent_dirs)
    yield from (f"drops the spec path {pattern}" for pattern in old.spec_paths if pattern not in new.spec_paths)
    if set(old.trunks) != set(new.trunks):
        yield "changes the trunks, which decide what is an unaudited sync"
    yield from (
        f"drops the contract {what}" for what in sorted(_contracts(old.architecture) - _contracts(new.architecture))
    )
    yield from _lowered_rules(old, new)
    for group in old.version_groups:
        if len(group) > 1 and not any(set(group) <= set(kept) for kept in new.version_groups):
            yield f"breaks up the version group {', '.join(group)}"
    for group in new.version_groups:
        if len(group) == 1 and group not in old.version_groups:
            yield f"sets the version in {group[0]} apart"


def _points(settings: Settings) -> tuple[Point, ...]:
    return (Point.PRE_MERGE,) if settings.points is None else settings.points


def _contracts(architecture: Architecture) -> set[str]:
    pairs = [(lower, upper) for stack in architecture.layers for upper, lower in combinations(stack, 2)]
    pairs += [(rule.source, target) for rule in architecture.forbidden for target in rule.targets]
    pairs += [(one, other) for group in architecture.independent for one in group for other in group if one != other]
    cycles = {f"that {folder} has no cycles" for folder in architecture.no_cycles}
    return {f"that {source} does not import {target}" for source, target in pairs} | cycles


def _lowered_rules(old: Settings, new: Settings) -> Iterator[str]:
    def rank(level: Severity | None) -> int:
        return level.rank if level else len(Severity)

    for pattern, level in new.rules.items():
        if rank(level) > rank(old.rules.get(pattern, Severity.CRITICAL)):
            yield f"sets the rule {pattern} to {level.value.lower() if level else 'off'}"
    for pattern, level in old.rules.items():
        if level is Severity.CRITICAL and pattern not in new.rules:
            yield f"stops raising the rule {pattern} to critical"
