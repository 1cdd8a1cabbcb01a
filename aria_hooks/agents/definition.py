"""One agent, as its file or the API defines it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from aria_hooks.agents.fields import Fields
from aria_hooks.agents.front_matter import read_header, split_document
from aria_hooks.agents.tool_lists import read_tools, tool_patterns
from aria_hooks.checks import FAMILIES
from aria_hooks.errors import ConfigError, suggestion
from aria_hooks.report import AgentSource, Category, Severity

if TYPE_CHECKING:
    from aria_hooks.agents.rule_spec import OwnRule

DEFAULT_STEPS = {"read_only": 20, "planner": 30, "implementer": 50, "verifier": 30, "reviewer": 25, "custom": 30}
_KIND_ALIASES = {
    "explore": "read_only",
    "plan": "planner",
    "implementation": "implementer",
    "general": "implementer",
    "verification": "verifier",
    "verify": "verifier",
    "review": "reviewer",
    "code-review": "reviewer",
}
# The ceiling is read-only for every kind, so only these two have limits of their own.
_KIND_TOOLS = {
    "read_only": ("Read", "Glob", "Grep", *(f"Bash({name} *)" for name in ("ls", "cat", "head", "tail", "find", "wc")))
}
_KIND_DENIALS = {"read_only": ("Task",), "planner": ("Bash", "Task")}
_MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class AgentDefinition:
    """Raises ConfigError if it is not valid. `from_mapping` takes the keys of an agent file or a worker spec."""

    name: str
    description: str = ""
    prompt: str = ""
    title: str = ""  # shown in reports; the name if empty
    source: AgentSource = AgentSource.API
    path: str = ""
    capabilities: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    tools: tuple[str, ...] | None = None  # None: everything that the read-only ceiling allows
    disallowed_tools: tuple[str, ...] = ()
    model: str | None = None
    max_steps: int = 25
    kind: str | None = None  # a key of DEFAULT_STEPS; its limits are folded into the two tool lists
    rules: tuple[OwnRule, ...] = ()
    command: tuple[str, ...] = ()  # a program that prints SARIF, and its arguments
    paths: tuple[str, ...] = ()  # the files that the command is for; none means all
    severity: Severity | None = None  # of the command's findings; None leaves it to the program
    category: Category | None = None
    hidden: bool = False  # auto-delegation never picks it

    def __post_init__(self) -> None:
        for field, value in self._normal_forms().items():
            object.__setattr__(self, field, value)
        if not self.name:
            raise ConfigError("the definition has no `name`")
        if len(self.name) > _MAX_NAME_LENGTH or not self.name.isprintable():
            raise ConfigError(f"`name` must be one line of at most {_MAX_NAME_LENGTH} characters")
        if self.kind is not None and self.kind not in DEFAULT_STEPS:
            raise ConfigError(f"unknown kind {self.kind!r}; {suggestion(self.kind, DEFAULT_STEPS)}")
        unknown = [family for family in self.checks if family not in FAMILIES]
        if unknown:
            raise ConfigError(f"unknown check {unknown[0]!r}; {suggestion(unknown[0], FAMILIES)}")

    def _normal_forms(self) -> dict[str, Any]:
        """Callers of the API pass lists and strings too, and a string must never count as its letters."""
        given = Fields(vars(self).items())
        kind = self.kind or ""
        checks = ",".join(given.texts("checks", or_one=True)).lower().replace("-", "_").replace(",", " ").split()
        denied = (*_patterns(self.disallowed_tools, "disallowed_tools"), *_KIND_DENIALS.get(kind, ()))
        return {
            "capabilities": tuple(word.strip().lower() for word in given.texts("capabilities")),
            "checks": tuple(dict.fromkeys(checks)),
            "tools": _KIND_TOOLS.get(kind) if self.tools is None else _patterns(self.tools, "tools"),
            "disallowed_tools": tuple(dict.fromkeys(denied)),
            "command": _command(given),
            "paths": given.texts("paths", or_one=True),
        }

    @property
    def shown_as(self) -> str:
        return self.title or self.name

    @classmethod
    def from_mapping(cls, spec: Mapping[str, Any]) -> AgentDefinition:
        """Keys may be in snake_case or camelCase. Unknown ones are ignored."""
        return cls._from_fields(Fields(spec.items()), "", AgentSource.API, "")

    @classmethod
    def from_text(cls, text: str, path: str, source: AgentSource) -> AgentDefinition:
        """From a `.md`, `.yaml` or `.yml` file, as `decode_text` gives it."""
        if "\0" in text:
            raise ConfigError("is not UTF-8 text; save it as UTF-8")
        header, body = split_document(path, text)
        return cls._from_fields(Fields(read_header(header)), body, source, path)

    @classmethod
    def _from_fields(cls, fields: Fields, body: str, source: AgentSource, path: str) -> AgentDefinition:
        kind = fields.choice("kind", (*DEFAULT_STEPS, *_KIND_ALIASES))
        kind = _KIND_ALIASES.get(kind, kind)
        tools, denied = read_tools(fields)
        return cls(
            name=fields.text("name"),
            description=fields.text("description"),
            prompt=fields.text("prompt") or body,
            title=" ".join(fields.text("title").split()),
            source=source,
            path=path,
            capabilities=fields.texts("capabilities"),
            checks=fields.texts("checks", or_one=True),
            tools=tools,
            disallowed_tools=denied,
            model=_model(fields),
            max_steps=fields.count("max_steps", "max_turns") or DEFAULT_STEPS.get(kind, cls.max_steps),
            kind=kind or None,
            hidden=fields.flag("hidden"),
            **_offline_work(fields),
        )


def _patterns(given: str | Iterable[str], key: str) -> tuple[str, ...]:
    return tool_patterns(given, key) if isinstance(given, str) else tuple(given)


def _model(fields: Fields) -> str | None:
    if isinstance(fields.one("model"), Mapping):
        model = fields.section("model")
        return "/".join(filter(None, (model.text("provider"), model.text("model")))) or None
    name = fields.text("model")
    return None if name.lower() in ("", "inherit", "null", "~") else name


def _offline_work(fields: Fields) -> dict[str, Any]:
    """Without rules or a command, `paths`, `severity` and `category` are some other tool's keys."""
    rules, command = fields.one("rules"), _command(fields)
    if not rules and not command:
        return {}
    from aria_hooks.agents.rule_spec import read_rules, read_scope

    scope = read_scope(fields)
    return {"rules": read_rules(rules or (), scope), "command": command, **scope._asdict()}


def _command(fields: Fields) -> tuple[str, ...]:
    line = fields.one("command")
    if not isinstance(line, str):
        return fields.texts("command")
    import shlex

    try:
        words = tuple(shlex.split(line))
    except ValueError as error:
        raise ConfigError(f"`command` cannot be split into words: {error}") from error
    if operators := {"|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1"}.intersection(words):
        raise ConfigError(f"`command` runs without a shell, so it cannot use {min(operators)}; put that in a script")
    return words
