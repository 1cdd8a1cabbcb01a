"""What an agent's model may call. Lists only narrow the read-only ceiling, and a denial beats any grant."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from aria_hooks.agents.definition import AgentDefinition

CEILING = ("Read", "Glob", "Grep", "Bash", "Task")
_MEANINGS = {
    **{tool.lower(): (tool,) for tool in CEILING},
    "search": ("Glob", "Grep"),
    "ls": ("Glob",),
    "agent": ("Task",),
    "*": CEILING,
}
_MATCH_ALL = ("*", "**")


class ToolRule(NamedTuple):
    """`Read`, or `Bash(rg *)`. The scope is a command for Bash, an agent's name for Task, and otherwise a path."""

    tool: str
    scope: str | None = None

    def __str__(self) -> str:
        return self.tool if self.scope is None else f"{self.tool}({self.scope})"

    def matches(self, tool: str, subject: str) -> bool:
        if tool != self.tool or self.scope is None:
            return tool == self.tool
        if tool == "Bash":
            return _matches_command(self.scope, subject)
        if tool == "Task":
            return any(fnmatchcase(subject, name.strip()) for name in self.scope.split(","))
        from aria_hooks.globs import path_matcher

        return path_matcher((self.scope,))(subject)


class Permissions(NamedTuple):
    grants: tuple[tuple[ToolRule, ...], ...] = ()  # one list for the agent and one for its caller; each must agree
    denials: tuple[ToolRule, ...] = ()

    @classmethod
    def of(cls, agent: AgentDefinition) -> Permissions:
        grants = () if agent.tools is None else (_parse(agent.tools, denying=False),)
        return cls(grants, _parse(agent.disallowed_tools, denying=True))

    def for_child(self, child: AgentDefinition) -> Permissions:
        """Only what both may do, and no further delegation."""
        own = Permissions.of(child)
        return Permissions(self.grants + own.grants, self.denials + own.denials).without("Task")

    def without(self, *tools: str) -> Permissions:
        return Permissions(self.grants, (*self.denials, *map(ToolRule, tools)))

    def allows(self, tool: str, subject: str) -> bool:
        granted = all(any(rule.matches(tool, subject) for rule in rules) for rules in self.grants)
        return tool in CEILING and granted and not any(rule.matches(tool, subject) for rule in self.denials)

    def allows_all(self, tool: str) -> bool:
        """True if no scope limits the tool, apart from `hidden_paths`."""
        limited = tool != "Read" and any(rule.tool == tool for rule in self.denials)
        return tool in self.tools and not limited and all(ToolRule(tool) in rules for rules in self.grants)

    @property
    def tools(self) -> tuple[str, ...]:
        """The tools that the model is offered."""
        usable = (tool for tool in CEILING if ToolRule(tool) not in self.denials)
        return tuple(tool for tool in usable if all(any(r.tool == tool for r in rules) for rules in self.grants))

    @property
    def hidden_paths(self) -> tuple[str, ...]:
        """`Read(private/**)` as a denial would mean little if Grep, `cat` or the diff still showed those files."""
        return tuple(rule.scope for rule in self.denials if rule.tool == "Read" and rule.scope)

    @property
    def effective_tools(self) -> tuple[str, ...]:
        """For people: `Read`, `Bash(rg *)`, then each denial that limits one of them, as `not Bash(git log *)`."""
        shown: list[str] = []
        for tool in self.tools:
            scopes = [rules for rules in self.grants if ToolRule(tool) not in rules]
            listed = [str(rule) for rules in scopes for rule in rules if rule.tool == tool]
            shown += listed or [tool]
        shown += [f"not {rule}" for rule in self.denials if rule.scope and rule.tool in self.tools]
        return tuple(dict.fromkeys(shown))


def _parse(patterns: Iterable[str], denying: bool) -> tuple[ToolRule, ...]:
    """A name outside the ceiling means nothing. A malformed pattern grants nothing, and denies its whole tool."""
    rules: list[ToolRule] = []
    for pattern in patterns:
        name, opened, rest = pattern.strip().partition("(")
        scope = rest[:-1].strip() if rest.endswith(")") else ""
        if opened and not scope and not denying:
            continue
        limit = scope if scope and scope not in _MATCH_ALL else None
        rules += (ToolRule(tool, limit) for tool in _MEANINGS.get(name.strip().lower(), ()))
    return tuple(rules)


def _matches_command(scope: str, command: str) -> bool:
    """`*` matches any text, slashes too. `rg *` and `rg:*` also match a bare `rg`, but not `rgx`."""
    scope = " ".join(re.sub(r":\*$", " *", scope).replace('"', "").replace("'", "").split())
    pattern = re.sub(r"[\[?]", r"[\g<0>]", scope)
    command = " ".join(command.split())
    return fnmatchcase(command, pattern) or fnmatchcase(command, pattern.removesuffix(" *"))
