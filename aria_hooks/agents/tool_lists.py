"""Reads which tools a definition allows and denies. Whatever is unclear narrows the list or is refused."""

from collections.abc import Iterator
from typing import Any

from aria_hooks.agents.fields import Fields
from aria_hooks.errors import ConfigError


def read_tools(fields: Fields) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """The allowed patterns (None for all) and the denied ones, from the tool keys and a worker's `permissions`."""
    permissions = fields.section("permissions")
    default = permissions.choice("default_decision", ("allow", "deny", "ask"))
    asking_allows = fields.text("confirmation_inheritance") == "auto_approve"  # nothing ever prompts
    asked = permissions.every("ask")
    allowed = [tool_patterns(value, "tools") for value in fields.every("tools", "allowed_tools")]
    denied = [*fields.every("disallowed_tools"), *permissions.every("deny")]
    if default == "allow" or (default == "ask" and asking_allows):
        denied += [] if asking_allows else asked
    elif default or asked or permissions.every("allow"):
        allowed.append(_joined([*permissions.every("allow"), *(asked if asking_allows else [])], "permissions"))
    lists = [patterns for patterns in allowed if "*" not in patterns]
    if any(set(patterns) != set(lists[0]) for patterns in lists):
        raise ConfigError("the allowed tools are given twice, with different values")
    tools = () if fields.flag("tool_free") else lists[0] if lists else None
    return tools, _joined(denied, "disallowedTools")


def tool_patterns(value: Any, key: str) -> tuple[str, ...]:
    """From a list, or from a string in which commas or spaces outside parentheses separate them."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ConfigError(f"`{key}` must be a list of tools, or one line of them with commas between")
    # YAML cuts `[Bash(a, b)]` at the comma; joining mends it.
    return tuple(dict.fromkeys(_split(", ".join(items), key)))


def _joined(values: list[Any], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(pattern for value in values for pattern in tool_patterns(value, key)))


def _split(text: str, key: str) -> Iterator[str]:
    depth = start = 0
    text = " ".join(text.split()) + ","
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if depth == 0 and character in ",，、; " and text[index : index + 2] != " (":
            if pattern := text[start:index].strip("\"'` "):
                yield _checked(pattern, key)
            start = index + 1
    if depth:
        raise ConfigError(f"`{key}` has unbalanced parentheses in {text[start:-1]!r}")


def _checked(pattern: str, key: str) -> str:
    """A denial that matched nothing for a stray bracket would leave the tool allowed."""
    name, opening, argument = pattern.partition("(")
    name = name.rstrip()
    if not name or not all(c.isalnum() or c in "_-*.:/@" for c in name) or (opening and not argument.endswith(")")):
        raise ConfigError(f"`{key}` has {pattern!r}, which is not a tool such as Read or Bash(rg *)")
    return name + opening + argument
