"""Loads the settings and agents that judge a change."""

from collections.abc import Iterable
from typing import NamedTuple

from aria_hooks.agents.files import AgentFile, files_in_snapshot, files_on_disk
from aria_hooks.config import CONFIG_PATH, Settings
from aria_hooks.errors import ConfigError
from aria_hooks.policy.copies import COMMITTED, is_untracked, text_in, text_on_disk
from aria_hooks.policy.rules import BROKEN, REPAIRED
from aria_hooks.policy.settings import open_config, read_settings
from aria_hooks.policy.weakening import weakened_settings
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding


class Policy(NamedTuple):
    settings: Settings
    base: Snapshot | None  # whose agents govern; None for the work tree's
    head: Snapshot
    findings: tuple[Finding, ...] = ()  # what the change does to the config

    def agent_files(self, folder: str) -> Iterable[AgentFile]:
        work_tree = self.head.git.work_tree
        on_disk = files_on_disk(work_tree / folder, folder) if work_tree else []
        if work_tree and self.base is None and (on_disk or not self.head.git.is_sparse):
            return on_disk
        base = self.base or self.head
        untracked = [file for file in on_disk if is_untracked(file.path, base, self.head)]
        return [*files_in_snapshot(base, folder), *untracked]


def work_tree_policy(git: Git, head: Snapshot | None = None) -> Policy:
    """For the user's own work. A bare repository has only `head` to go by."""
    head = head or Snapshot.at(git, git.resolve("HEAD"))
    text = text_on_disk(git) if git.work_tree else text_in(head)
    return Policy(read_settings(open_config(text)), None, head)


def base_policy(base: Snapshot, head: Snapshot) -> Policy:
    """For work that comes in: a merge, a push or a range."""
    old_text, new_text = text_in(base), text_in(head)
    if old_text is None and new_text is None:
        untracked = text_on_disk(base.git) if is_untracked(CONFIG_PATH, base, head) else None
        return Policy(read_settings(open_config(untracked)), base, head)
    try:
        old = read_settings(open_config(old_text, COMMITTED))
    except ConfigError as error:
        if isinstance(_settings_or_error(new_text), ConfigError):
            raise
        return Policy(Settings(), base, head, (REPAIRED.finding(CONFIG_PATH, None, evidence=str(error)),))
    new = old if new_text == old_text else _settings_or_error(new_text)
    if isinstance(new, ConfigError):
        return Policy(old, base, head, (BROKEN.finding(CONFIG_PATH, new.line, evidence=str(new), key=new_text or ""),))
    return Policy(old, base, head, tuple(weakened_settings(old, new)))


def _settings_or_error(text: str | None) -> Settings | ConfigError:
    try:
        return read_settings(open_config(text))
    except ConfigError as error:
        return error
