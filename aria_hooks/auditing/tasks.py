"""Delegates tasks to single agents, under the same cap and deadlines as an audit."""

import os
from collections.abc import Iterator, Sequence

from aria_hooks.agents.discovery import Roster
from aria_hooks.auditing.pipeline import lazy_masker, load_roster
from aria_hooks.auditing.request import Options, Request, Task
from aria_hooks.auditing.scope import Scope
from aria_hooks.auditing.targets import default_target
from aria_hooks.auditing.team import Assignment, TeamRun
from aria_hooks.config import AutoDelegation
from aria_hooks.errors import ConfigError
from aria_hooks.policy.governing import work_tree_policy
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.report import AgentResult, Point
from aria_hooks.review.model import configured_model

AUTO = "auto"


def run_tasks(git: Git, tasks: Sequence[Task], options: Options) -> tuple[AgentResult, ...]:
    """Agents see what `aria-audit run` would audit. A task for AUTO goes to each agent that matches it."""
    policy = work_tree_policy(git)
    settings, roster = options.applied_to(policy.settings), load_roster(policy, options)
    team = [assignment for task in tasks for assignment in _assignments(task, roster, settings.auto_delegation)]
    no_change = Request(Point.PRE_MERGE, Change(policy.head, policy.head), "")
    scope = Scope(default_target(git, Point.PRE_MERGE) if git.work_tree else no_change, settings)
    team_run = TeamRun(scope, settings, Point.PRE_MERGE, lazy_masker(scope.change), options)
    return team_run.run(team, configured_model(git.config, os.environ), roster)


def _assignments(task: Task, roster: Roster, auto: AutoDelegation) -> Iterator[Assignment]:
    if not task.prompt.strip():
        raise ConfigError("a task needs a prompt")
    if task.agent != AUTO or roster.get(AUTO):
        yield Assignment(roster.require(task.agent), task=task)
        return
    from aria_hooks.agents.delegation import pick

    for member in pick(roster.agents.values(), f"{task.description}\n{task.prompt}", auto._replace(enabled=True)):
        yield Assignment(member.agent, member.score, task)
