"""Whether hooks audit at all, and at which points. The incoming side can turn the audit on, never off."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aria_hooks.config import CONFIG_PATH, Settings
from aria_hooks.errors import ConfigError
from aria_hooks.levels import Point
from aria_hooks.policy.copies import COMMITTED, spellings_of, text_in, text_on_disk
from aria_hooks.policy.settings import Value, open_config, read_enabled, read_points, read_trunks
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot

RUNNER_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")


def opt_in_flag(git: Git) -> Path:
    return git.clone_state / "opted-in"


def hook_ids(runner_config: str | None) -> set[str]:
    """Read as text: the YAML library takes longer to import than this takes to run."""
    uncommented = re.sub(r"(?m)(?:^|\s)#.*", "", runner_config or "")
    return set(re.findall(r"""\bid["']?\s*[:=]\s*["']?(aria-audit[\w-]*)""", uncommented))


class Switch:
    def __init__(self, base: Snapshot, incoming: Iterable[Snapshot] = ()) -> None:
        self._git = base.git
        self._base = base
        self._base_text = text_in(base)
        self._incoming_texts = [
            text_in(side, path) for side in incoming for path in {CONFIG_PATH, *spellings_of(side, CONFIG_PATH)}
        ]

    def is_on(self, point: Point, enabling_ids: Iterable[str] = ()) -> bool:
        """Where the config lists no points, any of `enabling_ids` in the runner's config turns this one on."""
        if not self.is_enabled:
            return False
        own, base, incoming = self._read(read_points)
        if own is not None:
            return point in own
        if any(point in points for points in incoming):
            return True
        if base is not None:
            return point in base
        return point is Point.PRE_MERGE or not self.listed_ids.isdisjoint(enabling_ids)

    @cached_property
    def is_enabled(self) -> bool:
        own, base, incoming = self._read(read_enabled)
        if own is not None:
            return own
        if any(incoming):
            return True
        return base if base is not None else opt_in_flag(self._git).exists() or bool(self.listed_ids)

    @cached_property
    def listed_ids(self) -> set[str]:
        """The trunks count too, so that checking out a branch from before the hook does not turn it off."""
        texts = [text_on_disk(self._git, name) for name in RUNNER_CONFIGS]
        trees = filter(None, (self._git.resolve(f"refs/heads/{trunk}^{{tree}}") for trunk in self.trunks))
        for snapshot in (self._base, *(Snapshot(self._git, tree) for tree in trees)):
            texts += [text_in(snapshot, name) for name in RUNNER_CONFIGS]
        return set().union(*map(hook_ids, texts))

    @cached_property
    def trunks(self) -> tuple[str, ...]:
        """A broken config must not stop the sync that brings its repair."""
        is_tracked = self._base_text is not None or any(self._incoming_texts)
        with suppress(ConfigError):
            trunks = read_trunks(open_config(self._base_text if is_tracked else text_on_disk(self._git)))
            if trunks is not None:
                return trunks
        return Settings().trunks

    def _read[T](self, read: Callable[[Value], T | None]) -> tuple[T | None, T | None, list[T]]:
        """The user's own uncommitted value, the base's, and the incoming ones."""
        incoming: list[T | None] = []
        for text in self._incoming_texts:
            with suppress(ConfigError):
                incoming.append(read(open_config(text)))
        try:
            base = read(open_config(self._base_text, COMMITTED))
        except ConfigError:
            base = None  # the audit itself reports a broken base, unless the change repairs it
            if not incoming and self._own_text is None:
                raise
        own = None if self._own_text is None else read(open_config(self._own_text))
        # Mid-merge the file on disk holds what came in. That is not the user's word.
        return (None if own in (base, *incoming) else own), base, [value for value in incoming if value is not None]

    @cached_property
    def _own_text(self) -> str | None:
        text = text_on_disk(self._git)
        if text in (self._base_text, *self._incoming_texts):
            return None
        return None if text == text_in(Snapshot.at(self._git, self._git.resolve("HEAD"))) else text
