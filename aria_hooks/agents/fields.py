"""Typed access to the keys of a definition, whether they come from a file (all strings) or from Python."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from aria_hooks.agents.front_matter import normal_key
from aria_hooks.errors import ConfigError, suggestion

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Fields:
    """A key matches in any letter case, with or without `-` and `_`. Where several are given, they are synonyms."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        self._pairs = [(normal_key(str(key)), str(key), value) for key, value in pairs if value is not None]

    def every(self, *keys: str) -> list[Any]:
        wanted = set(map(normal_key, keys))
        values = [value for key, _, value in self._pairs if key in wanted]
        for value in values:
            if isinstance(value, ConfigError):
                raise value
        return values

    def one(self, *keys: str) -> Any:
        first, *others = self.every(*keys) or [None]
        if any(other != first for other in others):
            raise ConfigError(f"`{keys[0]}` is given twice, with different values")
        return first

    def text(self, *keys: str) -> str:
        value = self.one(*keys)
        if isinstance(value, int) and not isinstance(value, bool):
            return str(value)
        if not isinstance(value, str | None):
            raise ConfigError(f"`{keys[0]}` must be text; put it in quotes")
        return (value or "").strip()

    def texts(self, key: str, *, or_one: bool = False) -> tuple[str, ...]:
        value = self.one(key)
        if value is None or value == "":
            return ()
        if or_one and isinstance(value, str):
            return (value,)
        if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
            raise ConfigError(f"`{key}` must be a list of words, such as [one, two]")
        return tuple(value)

    def flag(self, key: str) -> bool:
        word = str(self.one(key) or "false").lower()
        if word not in _FLAGS:
            raise ConfigError(f"`{key}` must be true or false")
        return _FLAGS[word]

    def count(self, *keys: str) -> int | None:
        digits = self.text(*keys)
        if digits and not (digits.isdecimal() and len(digits) < 10 and int(digits) > 0):
            raise ConfigError(f"`{keys[0]}` must be a whole number above 0")
        return int(digits) if digits else None

    def choice(self, key: str, choices: Collection[str]) -> str:
        """The choice as `choices` spells it; empty if the key is absent."""
        word = self.text(key)
        for choice in choices:
            if normal_key(choice) == normal_key(word):
                return choice
        if word:
            raise ConfigError(f"unknown {key} {word!r}; {suggestion(word, choices)}")
        return ""

    def section(self, key: str) -> Fields:
        value = self.one(key) or {}
        if not isinstance(value, Mapping):
            raise ConfigError(f"`{key}` must hold `key: value` lines")
        return Fields(value.items())

    def allow_only(self, keys: Collection[str]) -> None:
        known = set(map(normal_key, keys))
        for key, as_written, _ in self._pairs:
            if key not in known:
                raise ConfigError(f"unknown key {as_written!r}; {suggestion(as_written, keys)}")
