import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

from aria_hooks.agents.command import NOT_ALLOWED, commands_allowed
from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.discovery import Roster
from aria_hooks.agents.permissions import Permissions
from aria_hooks.agents.selection import why, why_not
from aria_hooks.auditing.pipeline import load_roster
from aria_hooks.auditing.request import Options
from aria_hooks.policy.governing import work_tree_policy
from aria_hooks.render.printable import printable
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git
from aria_hooks.report import AgentSource, Point


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "This reads the work tree. A merge or push takes tracked agent files from its base commit."
    add = parser.add_argument
    add("--agent-dir", action="append", default=[], type=Path, metavar="DIR", help="load more agents from DIR")
    add("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with Git() as git:
        roster = load_roster(work_tree_policy(git), Options(agent_dirs=options.agent_dir))
        if options.format == "json":
            agents = [_record(agent) for agent in _in_order(roster)]
            skipped = [each._asdict() for each in roster.skipped]
            say(json.dumps({"agents": agents, "skipped": skipped}, indent=2))
        else:
            say("\n".join(map(printable, _listing(roster, commands_allowed(git)))).rstrip())
    return 0


def _in_order(roster: Roster) -> list[AgentDefinition]:
    return sorted(roster.agents.values(), key=lambda agent: (list(AgentSource).index(agent.source), agent.name))


def _record(agent: AgentDefinition) -> Mapping[str, object]:
    as_defined = ("name", "source", "path", "description", "kind", "capabilities", "checks", "command", "model")
    return {
        **{field: getattr(agent, field) for field in as_defined},
        "rules": [f"{agent.name}.{rule.id}" for rule in agent.rules],
        "tools": Permissions.of(agent).effective_tools,
        "disallowed_tools": agent.disallowed_tools,
        "max_steps": agent.max_steps,
        "joins": [point for point in Point if why(agent, point)],
        "reasons": {point.value: why(agent, point) or why_not(agent, point) for point in Point},
    }


def _listing(roster: Roster, may_run_commands: bool) -> Iterator[str]:
    for agent in _in_order(roster):
        yield f"{agent.name} ({agent.source.value}: {agent.path})"
        yield from (f"  {label:9}{value}" for label, value in _rows(agent, may_run_commands) if value)
        yield ""
    if roster.skipped:
        yield "Skipped:"
        yield from (f"  {path}: {reason}" for path, reason in roster.skipped)


def _rows(agent: AgentDefinition, may_run_commands: bool) -> Iterator[tuple[str, str]]:
    points = [point for point in Point if why(agent, point)]
    reasons = "; ".join(dict.fromkeys(why(agent, point) for point in points))
    if points:
        yield "joins", f"{', '.join(point.value for point in points)} ({reasons})"
    else:
        yield "joins", f"only on request ({why_not(agent, Point.PRE_MERGE)})"
    yield "tools", ", ".join(Permissions.of(agent).effective_tools) or "none"
    yield "checks", ", ".join(agent.checks)
    yield "rules", ", ".join(rule.id for rule in agent.rules)
    yield "command", shlex.join(agent.command)
    if agent.command and not may_run_commands:
        yield "note", NOT_ALLOWED
    if not (agent.checks or agent.rules or agent.command):
        yield "note", "works only with a model"
