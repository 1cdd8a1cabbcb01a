"""The Python API. It prints nothing, and audits whether or not the hooks are switched on."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.auditing.pipeline import run_audit
from aria_hooks.auditing.request import Options, Progress, Task
from aria_hooks.auditing.targets import choose_target, repository_paths
from aria_hooks.auditing.tasks import AUTO, run_tasks
from aria_hooks.config import AutoDelegation
from aria_hooks.errors import AuditError, ConfigError
from aria_hooks.policy.settings import Value, read_auto_delegation
from aria_hooks.render import render_report
from aria_hooks.repo.git import Git
from aria_hooks.report import (
    AgentResult,
    AgentSource,
    AgentStatus,
    Category,
    Finding,
    Issue,
    Point,
    Report,
    Severity,
    Verdict,
)

__all__ = [
    "AgentDefinition",
    "AgentResult",
    "AgentSource",
    "AgentStatus",
    "AuditError",
    "Auditor",
    "AutoDelegation",
    "Category",
    "ConfigError",
    "Finding",
    "Issue",
    "Point",
    "Report",
    "Severity",
    "Task",
    "Verdict",
    "audit",
    "render_report",
]

type StrPath = str | os.PathLike[str]


class Auditor:
    """One repository and a set of agents. Calls run one at a time, so the cap holds across threads too."""

    def __init__(
        self,
        repo: StrPath = ".",
        *,
        agent_dirs: Iterable[StrPath] = (),
        worker_agents: Iterable[AgentDefinition | Mapping[str, Any]] = (),
        max_parallel_agents: int | None = None,
        auto_delegation: AutoDelegation | Mapping[str, Any] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Relative `agent_dirs` start at `repo`. What is None comes from the repository's settings."""
        if max_parallel_agents is not None and max_parallel_agents < 1:
            raise ConfigError("max_parallel_agents must be 1 or more")
        self._repo = Path(repo).absolute()
        self._lock = threading.Lock()
        self._options = Options(
            agent_dirs=[self._repo / folder for folder in _several(agent_dirs)],
            max_parallel_agents=max_parallel_agents,
            auto_delegation=_auto_delegation(auto_delegation),
            progress=progress or Options().progress,
        )
        for agent in worker_agents:
            self.register_worker_agent(agent)

    def register_worker_agent(self, agent: AgentDefinition | Mapping[str, Any]) -> AgentDefinition:
        """Adds an agent that has no file. It replaces any other of the same name."""
        worker = agent if isinstance(agent, AgentDefinition) else AgentDefinition.from_mapping(agent)
        self._options = self._options._replace(workers=(*self._options.workers, worker))
        return worker

    def audit(
        self,
        *,
        base: str | None = None,
        head: str | None = None,
        staged: bool = False,
        all_files: bool = False,
        paths: Iterable[StrPath] = (),
        point: Point | str = Point.PRE_MERGE,
        agents: Iterable[str] = (),
        strict: bool = False,
        use_cache: bool = True,
    ) -> Report:
        """The arguments are those of `aria-audit run`. Raises AuditError where that command exits 2."""
        if point not in list(Point):
            raise ConfigError(f"point must be one of {', '.join(point.value for point in Point)}")
        options = self._options._replace(agents=_several(agents), strict=strict, use_cache=use_cache)
        with self._lock, Git(self._repo) as git:
            inside = repository_paths(git, _several(paths), self._repo)
            request = choose_target(
                git, Point(point), base=base, head=head, staged=staged, everything=all_files, paths=inside
            )
            return run_audit(request, options)

    def task(self, agent: str, description: str, prompt: str) -> AgentResult:
        """Gives one task to one agent."""
        results = self.tasks([Task(agent, description, prompt)])
        if not results:
            raise AuditError("no agent matches this task well enough; name one")
        return results[0]

    def tasks(self, tasks: Iterable[Task | Mapping[str, str]]) -> tuple[AgentResult, ...]:
        """Runs tasks side by side under the cap. Results come in the same order."""
        listed = list(map(_task, tasks))
        with self._lock, Git(self._repo) as git:
            return run_tasks(git, listed, self._options)

    def delegate(self, prompt: str) -> tuple[AgentResult, ...]:
        """Gives a task to the agents whose descriptions match it: at most `max_tasks`, best first."""
        return self.tasks([Task(AUTO, "", prompt)])


def audit(
    repo: StrPath = ".",
    *,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    all_files: bool = False,
    paths: Iterable[StrPath] = (),
    point: Point | str = Point.PRE_MERGE,
    agents: Iterable[str] = (),
    strict: bool = False,
    use_cache: bool = True,
) -> Report:
    """One audit with the repository's own settings and agents. See `Auditor.audit`."""
    return Auditor(repo).audit(
        base=base, head=head, staged=staged, all_files=all_files, paths=paths,
        point=point, agents=agents, strict=strict, use_cache=use_cache,
    )  # fmt: skip


def _several(items: Any) -> Sequence[Any]:
    """A lone string would otherwise be taken apart into letters."""
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def _task(task: Task | Mapping[str, str]) -> Task:
    if not isinstance(task, Mapping):
        return Task(*task)
    if "agent" not in task or "prompt" not in task:
        raise ConfigError("a task needs `agent` and `prompt`")
    return Task(task["agent"], task.get("description", ""), task["prompt"])


def _auto_delegation(given: AutoDelegation | Mapping[str, Any] | None) -> AutoDelegation | None:
    if given is None:
        return None
    fields = dict(given) if isinstance(given, Mapping) else given._asdict()
    return read_auto_delegation(Value(None, "", fields, ("auto_delegation",)))
