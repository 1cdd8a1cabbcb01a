"""What to audit, and how the caller wants it done."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aria_hooks.config import AutoDelegation, Settings
from aria_hooks.levels import Point
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Snapshot

if TYPE_CHECKING:
    from aria_hooks.agents.definition import AgentDefinition

type Progress = Callable[[str, str], None]  # an agent's title, and "waiting", "running" or its final status


class Request(NamedTuple):
    point: Point
    change: Change
    subject: str
    is_own_work: bool = False  # governed by the work tree, not by the base
    # A finding counts only if it is new to these as well. That leaves what was typed in a merge, or added on top.
    other_parents: tuple[Snapshot, ...] = ()
    shared: Change | None = None  # a part of the change that is a sync: what it brings by itself does not count
    notes: tuple[str, ...] = ()


class Task(NamedTuple):
    agent: str
    description: str
    prompt: str


class Options(NamedTuple):
    agents: Sequence[str] = ()
    agent_dirs: Sequence[Path] = ()
    workers: Sequence[AgentDefinition] = ()
    max_parallel_agents: int | None = None
    auto_delegation: AutoDelegation | None = None
    strict: bool = False
    use_cache: bool = True
    may_fork: bool = False  # only our own command may: a host program's threads would not survive it
    progress: Progress = lambda title, state: None

    def applied_to(self, settings: Settings) -> Settings:
        return settings._replace(
            strict=settings.strict or self.strict,
            max_parallel_agents=self.max_parallel_agents or settings.max_parallel_agents,
            auto_delegation=self.auto_delegation or settings.auto_delegation,
        )
