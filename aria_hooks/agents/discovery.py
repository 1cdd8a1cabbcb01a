"""Finds agent definitions. A folder is read, and a file parsed, only when a question needs it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.files import AgentFile, files_on_disk
from aria_hooks.agents.front_matter import split_document
from aria_hooks.errors import ConfigError, suggestion
from aria_hooks.repo.snapshot import decode_text
from aria_hooks.report import AgentSource

PROJECT_FOLDER = ".aria/agents"
SHARED_FOLDERS = (".claude/agents", ".a3s/agents")  # of other tools, both at home and in a project


class Skipped(NamedTuple):
    path: str
    reason: str


class _Candidate:
    """A file that may define an agent."""

    def __init__(self, file: AgentFile, source: AgentSource) -> None:
        self.file = file
        self.source = source

    @cached_property
    def header(self) -> str:
        """In lower case, for telling without parsing what the file cannot be. All of it, if it has no header."""
        text = decode_text(self.file.content or b"")
        try:
            return split_document(self.file.path, text)[0].lower()
        except ConfigError:
            return text.lower().replace("\0", "") if "name" in text.replace("\0", "")[:200] else ""

    @cached_property
    def result(self) -> AgentDefinition | Skipped:
        if self.file.content is None:
            return Skipped(self.file.path, self.file.problem)
        try:
            return AgentDefinition.from_text(decode_text(self.file.content), self.file.path, self.source)
        except ConfigError as error:
            return Skipped(self.file.path, str(error))

    def seems_named(self, name: str) -> bool:
        """For a file that does not load."""
        lines = (line.partition(":") for line in self.header.split("\n"))
        named = [value.split(" #")[0].strip("\"' \t\r") for key, _, value in lines if key.strip() == "name"]
        return name.lower() in (named or [Path(self.file.path).stem.lower()])


class _Folder:
    def __init__(self, source: AgentSource, list_files: Callable[[], Iterable[AgentFile]]) -> None:
        self.source = source
        self._list_files = list_files

    @cached_property
    def candidates(self) -> list[_Candidate]:
        return [_Candidate(file, self.source) for file in self._list_files()]

    def mentioning(self, words: Collection[str]) -> Iterator[AgentDefinition | Skipped]:
        return (each.result for each in self.candidates if any(word.lower() in each.header for word in words))

    def named(self, name: str) -> AgentDefinition | None:
        loaded = (found for found in self.mentioning([name]) if isinstance(found, AgentDefinition))
        return {agent.name: agent for agent in loaded}.get(name)


class Roster:
    """`agents` and `skipped` parse every file. The other questions parse only the files that can answer them."""

    def __init__(
        self, earlier: list[_Folder], builtin: _Folder, later: list[_Folder], registered: Sequence[AgentDefinition]
    ) -> None:
        self._folders = [*earlier, builtin, *later]
        self._builtin = builtin
        self._later = later
        self._registered = tuple(registered)

    @cached_property
    def agents(self) -> Mapping[str, AgentDefinition]:
        winners = {found.name: found for found in self._everything if isinstance(found, AgentDefinition)}
        return {name: self._over_builtin(agent) for name, agent in winners.items()}

    @cached_property
    def skipped(self) -> tuple[Skipped, ...]:
        """Files that do not load, and definitions that a later one replaces."""
        winners = {found.name: found for found in self._everything if isinstance(found, AgentDefinition)}
        return tuple(
            found if isinstance(found, Skipped) else _replaced(found, winners[found.name])
            for found in self._everything
            if isinstance(found, Skipped) or found is not winners[found.name]
        )

    def get(self, name: str) -> AgentDefinition | None:
        agent = {agent.name: agent for agent in self._registered}.get(name)
        agent = agent or next(filter(None, (folder.named(name) for folder in reversed(self._folders))), None)
        return agent and self._over_builtin(agent)

    def require(self, name: str) -> AgentDefinition:
        """Raises ConfigError, with the reason that its file was skipped or else the nearest name."""
        if agent := self.get(name):
            return agent
        for path, reason in _broken(self._folders, name):
            raise ConfigError(f"agent {name!r} cannot be loaded: {path}: {reason}")
        raise ConfigError(f"unknown agent {name!r}; {suggestion(name, sorted(self.agents))}")

    def project_agents(self, capabilities: Collection[str]) -> list[AgentDefinition]:
        """The project-level agents that have one of the capabilities, by name."""
        names = {found.name for found in self._mentioning(capabilities) if isinstance(found, AgentDefinition)}
        agents = map(self.require, sorted(names))
        return [a for a in agents if a.source is AgentSource.PROJECT and set(a.capabilities) & set(capabilities)]

    def failed(self, baseline: Collection[str], capabilities: Collection[str]) -> tuple[Skipped, ...]:
        """Files that do not load, but seem meant to replace a baseline agent or to offer one of the capabilities."""
        failed = [found for found in self._mentioning(capabilities) if isinstance(found, Skipped)]
        failed += [skipped for name in baseline for skipped in _broken(self._later, name)]
        # What an unread file holds is unknown, and this folder has no other use.
        unread = (each.file for each in self._later[0].candidates if capabilities and each.file.content is None)
        return tuple(dict.fromkeys([*failed, *(Skipped(file.path, file.problem) for file in unread)]))

    @cached_property
    def _everything(self) -> list[AgentDefinition | Skipped]:
        return [*(each.result for folder in self._folders for each in folder.candidates), *self._registered]

    def _mentioning(self, capabilities: Collection[str]) -> Iterator[AgentDefinition | Skipped]:
        for folder in self._folders:
            if capabilities and folder.source is AgentSource.PROJECT:
                for each in folder.candidates:
                    after_key = each.header.partition("capabilities")[2]
                    if any(word in after_key for word in capabilities):
                        yield each.result

    def _over_builtin(self, agent: AgentDefinition) -> AgentDefinition:
        """A replacement changes a baseline agent's prompt and tools, and may add checks, but never drops one."""
        builtin = None if agent.source is AgentSource.BUILTIN else self._builtin.named(agent.name)
        if builtin is None:
            return agent
        merged = replace(
            agent,
            title=agent.title or builtin.title,
            description=agent.description or builtin.description,
            prompt=agent.prompt or builtin.prompt,
        )
        object.__setattr__(merged, "checks", tuple(dict.fromkeys((*builtin.checks, *agent.checks))))
        return merged


def discover(
    project_files: Callable[[str], Iterable[AgentFile]],
    *,
    agent_dirs: Sequence[str] = (),
    extra_dirs: Sequence[Path] = (),
    registered: Sequence[AgentDefinition] = (),
    home: Path | None = None,
) -> Roster:
    """Reads nothing yet, so `project_files` must work for as long as the roster is used. `home` defaults to `~`."""
    for folder in extra_dirs:
        if not os.path.isdir(folder):
            raise ConfigError(f"the agent folder {folder} does not exist")
    home = home or Path(os.path.expanduser("~"))

    def in_project(folder: str) -> _Folder:
        return _Folder(AgentSource.PROJECT, partial(project_files, folder))

    def on_disk(source: AgentSource, folder: Path, shown_as: str) -> _Folder:
        return _Folder(source, partial(files_on_disk, folder, shown_as))

    # A folder that is also a standard one loads once, in its standard place.
    configured = [
        f for f in dict.fromkeys(map(_in_repository, agent_dirs)) if f not in (*SHARED_FOLDERS, PROJECT_FOLDER)
    ]
    earlier = [
        *map(in_project, configured),
        *(on_disk(AgentSource.USER, home / folder, f"~/{folder}") for folder in SHARED_FOLDERS),
        *map(in_project, SHARED_FOLDERS),
    ]
    builtin = on_disk(AgentSource.BUILTIN, Path(__file__).with_name("builtin"), "builtin")
    later = [in_project(PROJECT_FOLDER), *(on_disk(AgentSource.USER, f, f.as_posix()) for f in extra_dirs)]
    return Roster(earlier, builtin, later, registered)


def _in_repository(folder: str) -> str:
    relative = os.path.normpath(folder.replace("\\", "/")).replace(os.sep, "/")
    if relative.split("/")[0] in ("", "..", "~") or relative[1:2] == ":":
        raise ConfigError(f"agent_dirs: {folder!r} is outside the repository; give such a folder with --agent-dir")
    return relative


def _broken(folders: Iterable[_Folder], name: str) -> Iterator[Skipped]:
    for folder in folders:
        for each in folder.candidates:
            might_be = name.lower() in each.header or name.lower() in each.file.path.lower()
            if might_be and each.seems_named(name) and isinstance(each.result, Skipped):
                yield each.result


def _replaced(agent: AgentDefinition, winner: AgentDefinition) -> Skipped:
    return Skipped(agent.path or agent.name, f"{agent.name} is replaced by {winner.path or 'a registered agent'}")
