"""An agent's place in a team."""

from typing import NamedTuple

from aria_hooks.agents.definition import AgentDefinition


class Member(NamedTuple):
    agent: AgentDefinition
    score: float | None  # set when auto-delegation picked it
    reason: str
