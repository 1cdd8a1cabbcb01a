"""The settings that govern an audit. `policy.settings` reads them from `.aria/config.json`.

Named tuples, since every hook call needs them and `dataclasses` is slow to import.
"""

from collections.abc import Mapping
from typing import NamedTuple

from aria_hooks.levels import Point, Severity

CONFIG_PATH = ".aria/config.json"
HARD_CAP = 3


class Timeouts(NamedTuple):
    """Seconds."""

    single_agent: float = 120
    overall: float = 300
    overload_retry: float = 30


class Forbidden(NamedTuple):
    source: str  # "from" in the file
    targets: tuple[str, ...]  # "to": folders, files or outside packages


class Architecture(NamedTuple):
    layers: tuple[tuple[str, ...], ...] = ()  # each stack runs from top to bottom; imports point down
    forbidden: tuple[Forbidden, ...] = ()
    independent: tuple[tuple[str, ...], ...] = ()  # members of a group do not import each other
    no_cycles: tuple[str, ...] = ()  # folders that may gain no import cycle


class AutoDelegation(NamedTuple):
    enabled: bool = False
    min_confidence: float = 0.72
    max_tasks: int = 4


class Settings(NamedTuple):
    enabled: bool | None = None  # None: the file does not say
    points: tuple[Point, ...] | None = None
    max_parallel_agents: int = 2
    timeouts: Timeouts = Timeouts()
    strict: bool = False
    language: str = "en"
    exclude: tuple[str, ...] = ()
    rules: Mapping[str, Severity | None] = {}  # rule or glob; None is "off"
    architecture: Architecture = Architecture()
    auto_delegation: AutoDelegation = AutoDelegation()
    trunks: tuple[str, ...] = ("main", "master", "trunk", "develop")
    spec_paths: tuple[str, ...] = ("openspec/changes/**", "specs/**", "docs/{specs,adr,rfcs,decisions}/**")
    agent_dirs: tuple[str, ...] = ()
    # Files of one group must agree. A listed file belongs to no other group, so a group of one sets it apart.
    version_groups: tuple[tuple[str, ...], ...] = ()
    coverage_report: str | None = None

    @property
    def cap(self) -> int:
        return min(self.max_parallel_agents, HARD_CAP)
