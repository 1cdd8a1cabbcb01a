"""Remembers what the team found for exactly this change and policy. Any of it may be deleted at any time."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import aria_hooks
from aria_hooks.repo.git import Git
from aria_hooks.report import AgentResult, AgentSource, AgentStatus, Category, Finding, Severity
from aria_hooks.storage import forget, recall, remember

MAX_ENTRIES = 200


class Cache:
    def __init__(self, git: Git, *inputs: object) -> None:
        # Two installs of one version can differ, as when pre-commit follows a branch.
        build = (aria_hooks.__version__, aria_hooks.__file__, Path(aria_hooks.__file__).stat().st_mtime_ns)
        self._file = git.clone_state / "cache" / _digest(ascii((build, inputs)))

    def load(self) -> tuple[AgentResult, ...] | None:
        seal, _, body = recall(self._file).partition("\n")
        return tuple(map(_agent, json.loads(body))) if seal == self._seal(body) else None

    def store(self, agents: tuple[AgentResult, ...]) -> None:
        body = json.dumps([replace(agent, usage=None, duration_ms=0) for agent in agents], default=vars)
        remember(self._file, f"{self._seal(body)}\n{body}")
        with suppress(OSError):
            entries = list(self._file.parent.iterdir())
            if len(entries) > MAX_ENTRIES:
                for stale in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: -MAX_ENTRIES // 2]:
                    forget(stale)

    def _seal(self, body: str) -> str:
        """A damaged entry, or one under the wrong name, must be a miss and not a verdict."""
        return _digest(self._file.name + body)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _agent(saved: dict[str, Any]) -> AgentResult:
    saved.update(source=AgentSource(saved["source"]), status=AgentStatus(saved["status"]))
    saved.update(findings=tuple(map(_finding, saved["findings"])))
    return AgentResult(**saved)


def _finding(saved: dict[str, Any]) -> Finding:
    saved.update(severity=Severity(saved["severity"]), category=Category(saved["category"]))
    return Finding(**saved)
