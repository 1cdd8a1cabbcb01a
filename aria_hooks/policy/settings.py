"""Reads `.aria/config.json`. Other tools share the file, so only our own keys are checked."""

import json
import math
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, NoReturn

from aria_hooks.config import CONFIG_PATH, Architecture, AutoDelegation, Forbidden, Settings, Timeouts
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.errors import ConfigError, suggestion
from aria_hooks.levels import Point, Severity
from aria_hooks.policy.json_text import line_of_key

SECTION = "agent_team_audit"
SWITCH = ("experiments", "agent_team_audit")
MAX_CONFIG_BYTES = 1024 * 1024


class Value:
    """One place in the file. Each reader returns a typed value, or fails naming the line and the key."""

    def __init__(self, text: str | None, origin: str, raw: Any, keys: tuple[str | int, ...] = ()) -> None:
        """`text` is None for a value given through the API."""
        self._text, self._origin, self.raw, self._keys = text, origin, raw, keys

    def fail(self, problem: str) -> NoReturn:
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self._keys)[1:]
        if self._text is None:
            raise ConfigError(f"{name} {problem}")
        line = line_of_key(self._text, self._keys)
        raise ConfigError(f"{CONFIG_PATH}:{line}{self._origin}: {name or 'the file'} {problem}", line)

    def expect(self, holds: bool, wanted: str) -> Any:
        if not holds:
            self.fail(f"must be {wanted}, not {json.dumps(self.raw, ensure_ascii=False, default=repr)[:60]}")
        return self.raw

    def members(self) -> dict[str, Value]:
        pairs = self.expect(isinstance(self.raw, dict), "an object").items()
        return {key: Value(self._text, self._origin, raw, (*self._keys, key)) for key, raw in pairs}

    def items[T](self, read: Callable[[Value], T]) -> tuple[T, ...]:
        listed = enumerate(self.expect(isinstance(self.raw, list), "a list"))
        return tuple(read(Value(self._text, self._origin, raw, (*self._keys, index))) for index, raw in listed)

    def fields(self, readers: Mapping[str, Callable[[Value], Any]]) -> dict[str, Any]:
        members = {key: value for key, value in self.members().items() if not key.startswith(("_", "$"))}
        for key, value in members.items():
            if key not in readers:
                value.fail(f"is not a setting; {suggestion(key, readers)}")
        return {key: readers[key](value) for key, value in members.items()}

    def flag(self) -> bool:
        return bool(self.expect(isinstance(self.raw, bool), "true or false"))

    def whole_number(self, least: int) -> int:
        return int(self.expect(type(self.raw) is int and self.raw >= least, f"a whole number, {least} or more"))

    def number(self, wanted: str, holds: Callable[[float], bool]) -> float:
        return float(self.expect(type(self.raw) in (int, float) and holds(self.raw), wanted))

    def word(self) -> str:
        return str(self.expect(isinstance(self.raw, str) and bool(self.raw.strip()), "text")).strip()

    def words(self) -> tuple[str, ...]:
        return self.items(Value.word)

    def choice[T](self, options: Mapping[str, T]) -> T:
        word = self.word().lower()
        if word not in options:
            self.fail(f"cannot be {self.raw[:60]!r}; {suggestion(word, options)}")
        return options[word]

    def path(self) -> str:
        """A tracked file must not send us outside the repository."""
        path = PureWindowsPath(self.word())
        self.expect(not path.anchor and ".." not in path.parts and path.parts[:1] != ("~",), "inside the repository")
        return str(PurePosixPath(*path.parts))

    def paths(self) -> tuple[str, ...]:
        return self.items(Value.path)

    def path_groups(self) -> tuple[tuple[str, ...], ...]:
        return self.items(Value.paths)


def open_config(text: str | None, origin: str = "") -> Value:
    """`origin` tells the user which copy of the file is meant."""
    text = text if text and text.strip() else "{}"
    if len(text) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{CONFIG_PATH}{origin} is larger than {MAX_CONFIG_BYTES // 1024 // 1024} MiB")
    if "\0" in text:
        raise ConfigError(f"{CONFIG_PATH}:1{origin}: not UTF-8 text (UTF-16?); save it as UTF-8", 1)
    try:
        return Value(text, origin, parse_json(text))
    except DocumentError as error:
        line = error.line or 1
        raise ConfigError(f"{CONFIG_PATH}:{line}{origin}: not valid JSON: {error.problem}", line) from error


def read_enabled(config: Value) -> bool | None:
    value = _experiments(config).get(SECTION)
    return value.flag() if value else None


def read_points(config: Value) -> tuple[Point, ...] | None:
    value = _experiments(config).get("agent_team_audit_points")
    return value.items(lambda item: item.choice({point.value: point for point in Point})) if value else None


def read_trunks(config: Value) -> tuple[str, ...] | None:
    section = config.members().get(SECTION)
    value = section.members().get("trunks") if section else None
    return value.words() if value else None


def read_settings(config: Value) -> Settings:
    top = config.members()
    fields = top[SECTION].fields(SETTINGS) if SECTION in top else {}
    for outer in (_experiments(config), top):
        if "max_parallel_agents" in outer:
            fields.setdefault("max_parallel_agents", outer["max_parallel_agents"].whole_number(1))
    return Settings(enabled=read_enabled(config), points=read_points(config), **fields)


def read_auto_delegation(value: Value) -> AutoDelegation:
    return AutoDelegation(**value.fields(_AUTO_DELEGATION))


def _experiments(config: Value) -> dict[str, Value]:
    experiments = config.members().get("experiments")
    return experiments.members() if experiments else {}


def _seconds(value: Value) -> float:
    return value.number("seconds, more than 0 and at most 86400", lambda seconds: 0 < seconds <= 86400)


def _forbidden(value: Value) -> Forbidden:
    fields = value.fields(
        {"from": Value.path, "to": lambda to: to.paths() if isinstance(to.raw, list) else (to.path(),)}
    )
    value.expect(len(fields) == 2, 'an object with "from" and "to"')
    return Forbidden(fields["from"], fields["to"])


def _rule_levels(value: Value) -> dict[str, Severity | None]:
    from aria_hooks.policy.rules import every_rule, is_misspelt

    levels = {severity.value.lower(): severity for severity in Severity} | {"off": None}
    chosen = {rule.lower(): level.choice(levels) for rule, level in value.members().items()}
    for rule, level in value.members().items():
        if is_misspelt(rule.lower()):
            level.fail(f"names no rule; {suggestion(rule, every_rule())}")
    return chosen


def _no_cycles(value: Value) -> tuple[str, ...]:
    return (".",) * value.raw if isinstance(value.raw, bool) else value.paths()


_TIMEOUTS = {
    "single_agent": _seconds,
    "overall": _seconds,
    "overload_retry": lambda value: value.number("seconds, 0 or more", lambda seconds: 0 <= seconds < math.inf),
}
_ARCHITECTURE: dict[str, Callable[[Value], Any]] = {
    "layers": Value.path_groups,
    "forbidden": lambda value: value.items(_forbidden),
    "independent": Value.path_groups,
    "no_cycles": _no_cycles,
}
_AUTO_DELEGATION: dict[str, Callable[[Value], Any]] = {
    "enabled": Value.flag,
    "min_confidence": lambda value: value.number("a number from 0 to 1", lambda score: 0 <= score <= 1),
    "max_tasks": lambda value: value.whole_number(0),
}
SETTINGS: dict[str, Callable[[Value], Any]] = {
    "max_parallel_agents": lambda value: value.whole_number(1),
    "timeouts": lambda value: Timeouts(**value.fields(_TIMEOUTS)),
    "strict": Value.flag,
    "language": lambda value: value.choice({"en": "en", "zh": "zh"}),
    "exclude": Value.words,
    "rules": _rule_levels,
    "architecture": lambda value: Architecture(**value.fields(_ARCHITECTURE)),
    "auto_delegation": read_auto_delegation,
    "trunks": Value.words,
    "spec_paths": Value.words,
    "agent_dirs": Value.paths,
    "version_groups": Value.path_groups,
    "coverage_report": Value.path,
}
