"""One audit's use of a model. The scheduler's threads share a Reviewer; each call makes one request at a time."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.permissions import Permissions
from aria_hooks.checks.masking import masker
from aria_hooks.config import Settings
from aria_hooks.deadline import Deadline
from aria_hooks.errors import OutOfTime
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Outcome, Point
from aria_hooks.review import providers
from aria_hooks.review.assignment import Assignment
from aria_hooks.review.model import Model
from aria_hooks.review.question import Allowance
from aria_hooks.review.view import View


class Reviewer:
    def __init__(
        self,
        model: Model,
        change: Change,
        settings: Settings,
        point: Point,
        agents: Mapping[str, AgentDefinition],
        known: Sequence[Finding],
    ) -> None:
        self.model = model
        self.settings = settings
        self.point = point
        self.agents = agents
        self.known = known
        self._change = change
        self._mask: Callable[[str], str] | None = None
        self._views: dict[tuple[str, ...], View] = {}
        self._providers: dict[Model, providers.Provider] = {}
        self._folders: list[Path] = []
        self._deadlines: list[Deadline] = []
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Reviewer:
        return self

    def __exit__(self, *_: object) -> None:
        """Takes no lock and waits for nothing: an abandoned thread may still be at work."""
        self._closed = True
        for deadline in list(self._deadlines):
            deadline.cancel()
        for provider in list(self._providers.values()):
            provider.close()
        for folder in list(self._folders):
            shutil.rmtree(folder, ignore_errors=True)

    def review(self, agent: AgentDefinition, deadline: Deadline) -> Outcome:
        """Never raises for the model's sake: trouble is a status, a note and an `Unaudited`."""
        return self._assign(agent, deadline).review()

    def task(self, agent: AgentDefinition, description: str, prompt: str, deadline: Deadline) -> Outcome:
        return self._assign(agent, deadline).task(description, prompt)

    def view(self, permissions: Permissions) -> View:
        hidden = (*self.settings.exclude, *permissions.hidden_paths)
        with self._lock:
            if self._mask is None:
                self._mask = lru_cache(maxsize=1024)(masker(self._change))
            if hidden not in self._views:
                self._views[hidden] = View(self._change, self._mask, hidden, self._new_folder)
            return self._views[hidden]

    def provider(self, agent: AgentDefinition) -> providers.Provider:
        model = self.model.for_agent(agent.model)
        with self._lock:
            if model not in self._providers:
                self._providers[model] = providers.connect(model, self.settings.timeouts)
            return self._providers[model]

    def _assign(self, agent: AgentDefinition, deadline: Deadline) -> Assignment:
        self._deadlines.append(deadline)
        return Assignment(self, agent, Permissions.of(agent), Allowance(deadline))

    def _new_folder(self) -> Path:
        if self._closed:
            raise OutOfTime("the audit has ended")
        folder = Path(tempfile.mkdtemp(prefix="aria-audit-"))
        self._folders.append(folder)
        return folder
