"""Decides whether two declarations are of one package, from the layout first and from history second."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from aria_hooks.checks.families.version.history import History, Value
from aria_hooks.checks.paths import name_of
from aria_hooks.checks.versions import format_of
from aria_hooks.checks.versions.declaration import Declaration
from aria_hooks.checks.versions.meaning import agree, is_prerelease, is_scaffold
from aria_hooks.report import Severity

# Releases made in step, after which separate packages are taken to share a version.
LIKELY_LOCKSTEP = 2
CERTAIN_LOCKSTEP = 4


class Link(NamedTuple):
    severity: Severity
    reason: str
    joins_packages: bool = False


def link_of(leader: Declaration, other: Declaration, history: History, *, independent: bool) -> Link | None:
    """For two that agreed in the base. `independent`: a tool releases this repository's packages one by one."""
    if _refers(leader, other) or _refers(other, leader):
        return Link(Severity.CRITICAL, "one repeats the other's version")
    if "reference" in (leader.role, other.role) or leader.role == "follower":
        return None
    if _side_by_side(leader, other):
        return _link_within_package(leader, other, history.values(leader), history.values(other))
    if independent:
        return None
    return _link_across_packages(leader, other, history.values(leader), history.values(other))


def must_start_equal(added: Declaration, other: Declaration) -> bool:
    """With no shared past to go by, only the layout can say that they are one package."""
    if _refers(added, other) or _refers(other, added):
        return True
    if not _side_by_side(added, other) or _named_apart(added, other):
        return False
    return all(_stands_for_package(one, peer) for one, peer in ((added, other), (other, added)))


def skips_prereleases(leader: Declaration, other: Declaration, history: History) -> bool:
    if other.released_only:
        return True
    had_some = any(is_prerelease(value.version) for value in history.values(leader))
    values = history.values(other)
    return had_some and len(values) > 1 and not any(is_prerelease(value.version) for value in values)


def _stands_for_package(one: Declaration, peer: Declaration) -> bool:
    if format_of(one.path) is None:  # a constant
        return _same_name(one, peer) or (one.role == "own" and not one.package and "version" in one.path.lower())
    is_tauri_shell = "src-tauri/" in one.path and is_scaffold(one.version)
    return one.role == "own" and not (one.incidental or one.released_only or is_tauri_shell)


def _refers(reference: Declaration, target: Declaration) -> bool:
    if reference.role != "reference" or target.role != "own":
        return False
    if format_of(reference.path) != "marketplace":
        manifest = posixpath.join(reference.home or "", name_of(reference.path))
        return _same_name(reference, target) and target.path == manifest
    is_plugin = name_of(target.path) == "plugin.json" or format_of(target.path) == "plain"
    return is_plugin and (_same_name(reference, target) if reference.home is None else reference.home == target.home)


def _side_by_side(one: Declaration, other: Declaration) -> bool:
    is_twin = format_of(one.path) in ("chart", "msbuild", "gemspec") and format_of(one.path) == format_of(other.path)
    return one.home is not None and one.home == other.home and not (is_twin and one.path != other.path)


def _same_name(one: Declaration, other: Declaration) -> bool:
    return bool(one.package) and one.package == other.package


def _named_apart(one: Declaration, other: Declaration) -> bool:
    return bool(one.package and other.package) and one.package != other.package


def _link_within_package(
    leader: Declaration, other: Declaration, led: Sequence[Value], followed: Sequence[Value]
) -> Link | None:
    if "loose" in (leader.role, other.role) and not _same_name(leader, other):
        return _by_lockstep(_releases_in_step(led, followed), likely=1, certain=LIKELY_LOCKSTEP)
    shared = next((old.version for old in followed[1:] if any(agree(old.version, v.version) for v in led[1:])), None)
    if shared:
        return Link(Severity.CRITICAL, f"they also shared {shared}")
    last, first = sorted((led, followed), key=lambda values: values[0].age)
    if len(last) > 1 and last[0].age != first[0].age:
        # They differed until one reached the other's number: by chance, unless a namesake caught up.
        is_catching_up = last is followed and _same_name(leader, other)
        return Link(Severity.CRITICAL, "they were aligned before") if is_catching_up else None
    is_untended = (leader.incidental or other.incidental) and is_scaffold(other.version) and len(followed) == 1
    if is_untended and _named_apart(leader, other):
        return None
    return Link(Severity.CRITICAL, "they describe one package")


def _link_across_packages(
    leader: Declaration, other: Declaration, led: Sequence[Value], followed: Sequence[Value]
) -> Link | None:
    releases = _releases_in_step(led, followed)
    if _same_name(leader, other) or any(format_of(one.path) == "plain" and not one.home for one in (leader, other)):
        return _by_lockstep(releases, likely=1, certain=LIKELY_LOCKSTEP)
    if name_of(leader.path) == name_of(other.path) == "plugin.json":
        return None  # a marketplace's plugins are installed, and so versioned, one by one
    link = _by_lockstep(releases, likely=LIKELY_LOCKSTEP, certain=CERTAIN_LOCKSTEP)
    return link and link._replace(joins_packages=True)


def _by_lockstep(releases: int, *, likely: int, certain: int) -> Link | None:
    if releases < likely:
        return None
    reason = f"they moved together in the last {releases} releases" if releases > 1 else "they last moved together"
    return Link(Severity.CRITICAL if releases >= certain else Severity.MAJOR, reason)


def _releases_in_step(one: Sequence[Value], other: Sequence[Value]) -> int:
    """How many times in a row one commit took both from one shared version to the next; 0 if either went alone."""
    if not all(agree(a.version, b.version) for a, b in zip(one, other, strict=False)):
        return 0
    steps = [a.age == b.age for a, b in zip(one[:-1], other[:-1], strict=False)]
    return [*steps, False].index(False)
