"""Which model reviews. Only git config and the environment decide: a repository's files never do."""

import hashlib
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from aria_hooks.errors import ConfigError

_VARIABLES = {
    "aria.model": "ARIA_AUDIT_MODEL",
    "aria.baseUrl": "ARIA_AUDIT_BASE_URL",
    "aria.apiKeyEnv": "ARIA_AUDIT_API_KEY_ENV",
    "aria.command": "ARIA_AUDIT_COMMAND",
    "aria.contextTokens": "ARIA_AUDIT_CONTEXT_TOKENS",
}
_FORMS = "anthropic:NAME, openai:NAME, ollama:NAME, claude-code, codex, command or none"
_PROGRAMS = {"claude-code": ("claude",), "codex": ("codex",), "command": ()}
_PROGRAM_CONTEXT = 128_000
_UNKNOWN_SERVER_CONTEXT = 32_768
_SMALLEST_CONTEXT = 4096


class _Api(NamedTuple):
    url: str
    key_variable: str
    context_tokens: int


_APIS = {
    "anthropic": _Api("https://api.anthropic.com", "ANTHROPIC_API_KEY", 200_000),
    "openai": _Api("https://api.openai.com/v1", "OPENAI_API_KEY", 128_000),
    "ollama": _Api("http://127.0.0.1:11434", "", 16_384),
}
# The names that an agent file may ask for. On a gateway or Ollama a name can pick another company's servers.
_FAMILIES = {
    "anthropic": r"claude-[\w.-]+",
    "openai": r"(?:gpt-|o\d)[\w.-]*",
    "claude-code": r"claude-[\w.-]+|opus|sonnet|haiku",
}


class _Setting(NamedTuple):
    name: str  # as the user wrote it
    value: str

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"{self.name} {problem}")


@dataclass(frozen=True)
class Model:
    provider: str
    name: str = ""
    base_url: str = ""
    key_variable: str = ""
    key: str = field(default="", repr=False)
    command: tuple[str, ...] = field(default=(), repr=False)
    context_tokens: int = _PROGRAM_CONTEXT

    @property
    def label(self) -> str:
        named = f"{self.provider}:{self.name}" if self.name else self.provider
        if self.provider == "command":
            return f"command {self.command[0]}"
        return named if self.is_default_host else f"{named} at {self.base_url}"

    @property
    def fingerprint(self) -> str:
        identity = (self.provider, self.name, self.base_url, self.command, self.context_tokens)
        return hashlib.sha256(ascii(identity).encode()).hexdigest()

    @property
    def is_default_host(self) -> bool:
        return self.provider not in _APIS or _same_host(self.base_url, _APIS[self.provider].url)

    @property
    def output_tokens(self) -> int:
        """Thinking counts as output, so this is far more than a report needs."""
        return min(16_000, self.context_tokens // 4)

    def for_agent(self, wanted: str | None) -> Model:
        """An agent's `model:` picks another of the same vendor's models. Anything else is ignored."""
        name = re.sub(rf"^{self.provider}[:/]", "", wanted or "")
        is_sibling = self.provider in _FAMILIES and re.fullmatch(_FAMILIES[self.provider], name)
        return replace(self, name=name) if is_sibling and self.is_default_host else self


def configured_model(git_config: Mapping[str, str], environ: Mapping[str, str]) -> Model | None:
    """None unless the user chose one: a key or a coding CLI that happens to be present turns nothing on."""

    def setting(name: str) -> _Setting:
        given = environ.get(_VARIABLES[name], "").strip()
        return _Setting(_VARIABLES[name], given) if given else _Setting(name, git_config.get(name.lower(), "").strip())

    choice = setting("aria.model")
    provider, _, name = (part.strip() for part in choice.value.partition(":"))
    provider = provider.lower()
    if choice.value.lower() in ("", "none", "off"):
        return None
    if provider in _APIS and name:
        model = _api_model(provider, name, setting("aria.baseUrl"), setting("aria.apiKeyEnv"), environ)
    elif provider in _PROGRAMS and not (provider == "command" and name):
        model = Model(provider, name, command=_PROGRAMS[provider] or _command(setting("aria.command")))
    else:
        raise choice.error(f"is {choice.value!r}; use {_FORMS}")
    return replace(model, context_tokens=_context_tokens(setting("aria.contextTokens")) or model.context_tokens)


def _api_model(provider: str, name: str, url: _Setting, key_env: _Setting, environ: Mapping[str, str]) -> Model:
    api = _APIS[provider]
    base_url = _base_url(url) or api.url
    at_vendor = _same_host(base_url, api.url)
    if key_env.value and not re.fullmatch(r"[A-Za-z_]\w*", key_env.value, re.ASCII):
        raise key_env.error("must be the name of an environment variable, not the key itself")
    variable = key_env.value or (api.key_variable if at_vendor else "")
    context = api.context_tokens if at_vendor or provider == "ollama" else _UNKNOWN_SERVER_CONTEXT
    if provider != "openai":  # these clients add the version themselves
        base_url = base_url.removesuffix("/v1")
    return Model(provider, name, base_url, variable, environ.get(variable, "").strip(), context_tokens=context)


def _base_url(url: _Setting) -> str:
    """Errors leave the value out, since it may hold a password."""
    if not url.value:
        return ""
    try:
        parts = urlsplit(url.value)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s\\]", url.value):
        raise url.error("must be an http:// or https:// address")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise url.error("must hold no user, password or query; name the key's variable in aria.apiKeyEnv")
    return url.value.rstrip("/")


def _same_host(url: str, other: str) -> bool:
    return urlsplit(url.lower())[:2] == urlsplit(other)[:2]


def _command(command: _Setting) -> tuple[str, ...]:
    try:
        words = [os.path.expanduser(word) for word in shlex.split(command.value)]
    except ValueError as error:
        raise command.error(f"cannot be split into words: {error}") from error
    if not words:
        raise command.error("must be set when the model is `command`")
    if os.path.dirname(words[0]) and not os.path.isabs(words[0]):
        raise command.error("must start with an absolute path or a program on PATH: a merge can replace tracked files")
    return tuple(words)


def _context_tokens(size: _Setting) -> int | None:
    if not size.value:
        return None
    if not re.fullmatch(r"[0-9]{1,9}", size.value) or int(size.value) < _SMALLEST_CONTEXT:
        raise size.error(f"is {size.value!r}; use a whole number, {_SMALLEST_CONTEXT} or more")
    return int(size.value)
