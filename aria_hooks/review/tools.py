"""The tools that a model may call. Every call is checked here, whatever the model was offered."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import re2

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.permissions import Permissions
from aria_hooks.deadline import Deadline
from aria_hooks.globs import path_matcher
from aria_hooks.repo.change import split_lines
from aria_hooks.review import shell
from aria_hooks.review.diff import shown_path
from aria_hooks.review.question import Tool, ToolResult, encodable, object_schema
from aria_hooks.review.view import Refused, View

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_LINES_READ = 400
_MATCHES_SHOWN = 100
_AGENTS_LISTED = 20
_LONGEST_ARGUMENT = 2000
_TOOLS = (
    Tool(
        "Read",
        "Reads a file as it is after the change. `offset` is the first line.",
        object_schema({"path": _TEXT}, {"offset": _NUMBER, "limit": _NUMBER}),
    ),
    Tool("Glob", "Lists the files that match a pattern such as src/**/*.py.", object_schema({"pattern": _TEXT})),
    Tool(
        "Grep",
        "Searches files for an RE2 pattern, under `path` and matching `glob` if given.",
        object_schema({"pattern": _TEXT}, {"path": _TEXT, "glob": _TEXT}),
    ),
    Tool("Bash", f"Runs one reading command, without a shell: {shell.SUMMARY}.", object_schema({"command": _TEXT})),
)


class Delegation(NamedTuple):
    agents: Mapping[str, AgentDefinition]
    run: Callable[[AgentDefinition, str, str], str]  # (agent, description, prompt) to its answer; may raise Refused


class Toolbox:
    def __init__(
        self, view: View, permissions: Permissions, deadline: Deadline, tokens: int, delegation: Delegation | None
    ) -> None:
        """`tokens` limits each result."""
        self.view = view
        self.permissions = permissions
        self._deadline = deadline
        self._characters = tokens * 3
        self._delegation = delegation

    @property
    def offered(self) -> tuple[Tool, ...]:
        return tuple(tool for tool in (*_TOOLS, *self._task_tool()) if tool.name in self.permissions.tools)

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        handlers = {"Read": self._read, "Glob": self._glob, "Grep": self._grep, "Bash": self._bash, "Task": self._task}
        try:
            if name not in self.permissions.tools:
                raise Refused(f"you have no tool named {name}")
            return ToolResult(self._fit(handlers[name](_Arguments(arguments)) or "(nothing)"))
        except Refused as refusal:
            return ToolResult(self._fit(f"Refused: {refusal}"), is_error=True)

    def _fit(self, text: str) -> str:
        text = encodable(self.view.mask(text))  # contents are masked already, but paths and commit subjects are not
        return text if len(text) <= self._characters else text[: self._characters] + "\n(cut short; ask for less)"

    def _require(self, tool: str, subject: str) -> None:
        if not self.permissions.allows(tool, subject):
            raise Refused(f"{tool}({subject}) is not among your tools: {', '.join(self.permissions.effective_tools)}")

    def _read(self, arguments: _Arguments) -> str:
        path = self.view.resolve(arguments.text("path"))
        self._require("Read", path)
        lines = split_lines(self.view.text(path))
        first = arguments.number("offset", 1)
        last = min(len(lines), first + arguments.number("limit", _LINES_READ) - 1)
        rest = f"\n(the file has {len(lines)} lines)" if last < len(lines) else ""
        return "\n".join(f"{number} |{lines[number - 1]}" for number in range(first, last + 1)) + rest

    def _glob(self, arguments: _Arguments) -> str:
        return "\n".join(map(shown_path, self._files("Glob", "", arguments.text("pattern"))))

    def _grep(self, arguments: _Arguments) -> str:
        options = re2.Options()
        options.log_errors = False
        try:
            pattern = re2.compile("(?m)" + arguments.text("pattern"), options)
        except re2.error as error:
            raise Refused("the pattern is not valid RE2, which has no look-around or back-references") from error
        files = self._files("Grep", arguments.text("path", "."), arguments.text("glob", "**"))
        matches = list(islice(self._matches(pattern, files), _MATCHES_SHOWN + 1))
        return "\n".join(matches[:_MATCHES_SHOWN] + ["(and more; narrow the search)"] * (len(matches) > _MATCHES_SHOWN))

    def _matches(self, pattern: Any, files: list[str]) -> Iterator[str]:
        for path in files:
            self._deadline.check()
            unmasked = self.view.change.head.text(path)
            if unmasked and pattern.search(unmasked):
                # Lines match in masked text only, or a pattern could spell out a secret one guess at a time.
                lines = enumerate(split_lines(self.view.text(path)), 1)
                yield from (f"{shown_path(path)}:{n}:{line[:300]}" for n, line in lines if pattern.search(line))

    def _files(self, tool: str, folder: str, glob: str) -> list[str]:
        wanted = path_matcher((self.view.resolve(glob) or "**",))
        return [path for path in self.view.files_under(folder) if wanted(path) and self.permissions.allows(tool, path)]

    def _bash(self, arguments: _Arguments) -> str:
        words = shell.split(arguments.text("command"))
        self._require("Bash", " ".join(words))
        return shell.run(words, self.view, self._deadline)

    def _task(self, arguments: _Arguments) -> str:
        name = arguments.text("agent")
        self._require("Task", name)
        if not self._delegation or name not in self._delegation.agents:
            raise Refused(f"there is no agent named {name}")
        agent = self._delegation.agents[name]
        return self._delegation.run(agent, arguments.text("description", ""), arguments.text("prompt"))

    def _task_tool(self) -> Iterator[Tool]:
        agents = self._delegation.agents.values() if self._delegation else ()
        allowed = [agent for agent in agents if agent.prompt and self.permissions.allows("Task", agent.name)]
        if allowed:
            listed = "\n".join(self._introduce(agent) for agent in allowed[:_AGENTS_LISTED])
            schema = object_schema({"agent": _TEXT, "prompt": _TEXT}, {"description": _TEXT})
            yield Tool("Task", f"Puts one narrow question to a specialist. It is slow. Agents:\n{listed}", schema)

    def _introduce(self, agent: AgentDefinition) -> str:
        return encodable(" ".join(self.view.mask(f"{agent.name}: {agent.description}").split())[:120])


class _Arguments:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given

    def text(self, name: str, default: str | None = None) -> str:
        value = self._given.get(name) or default
        if not isinstance(value, str) or "\0" in value:
            raise Refused(f"`{name}` must be given as text")
        if len(value) > _LONGEST_ARGUMENT and name != "prompt":
            raise Refused(f"`{name}` is too long")
        return encodable(value)

    def number(self, name: str, default: int) -> int:
        value = self._given.get(name) or default
        if not isinstance(value, int) or value < 1:
            raise Refused(f"`{name}` must be a whole number from 1")
        return value
