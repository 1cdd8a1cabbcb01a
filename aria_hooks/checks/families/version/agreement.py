"""Finds the declarations that a change leaves behind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from aria_hooks.checks.families.version import MISMATCH
from aria_hooks.checks.families.version.discovery import bystanders
from aria_hooks.checks.families.version.mirrors import lagging_mirrors
from aria_hooks.checks.rule import Context
from aria_hooks.checks.versions import format_of
from aria_hooks.checks.versions.declaration import Declaration, Move
from aria_hooks.checks.versions.meaning import agree, is_development, is_prerelease, order_of, release_of
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity, Unaudited

if TYPE_CHECKING:
    from aria_hooks.checks.families.version.linking import Link

type Split = tuple[Declaration, Declaration, Link]  # the one ahead, the one left behind, and why they belong together
_INDEPENDENT_RELEASE_TOOLS = (".changeset", "lerna.json", "release-please-config.json", "release-plz.toml")


def disagreements(context: Context, moves: Sequence[Move]) -> Iterator[Finding | Unaudited]:
    change = context.change
    splits: list[Split] = []
    everything = _with_bystanders(change, moves) if moves else []
    grouped: set[str] = set()
    if context.settings.version_groups:
        from aria_hooks.checks.families.version.groups import Groups

        groups = Groups(change, context.settings.version_groups)
        splits += groups.splits()
        yield from groups.unreadable()
        grouped = groups.paths
    free = [move for move in everything if not (move.new and move.new.path in grouped)]
    if len(free) > 1:
        splits += _broken_apart(change, free)
        splits += _added_apart(free)
    reported = set()
    for ahead, behind, link in sorted(splits, key=lambda split: split[2].severity.rank):
        if change.covers(behind.path) and (behind.path, behind.field) not in reported:
            reported.add((behind.path, behind.field))
            yield _finding(ahead, behind, link)
    for finding in lagging_mirrors(change, everything):
        if change.covers(finding.path) and finding.path not in grouped:
            yield finding


def _with_bystanders(change: Change, moves: Sequence[Move]) -> list[Move]:
    unchanged, manifests = bystanders(change.head, moves)
    everything = [*moves, *(Move(one, one) for one in unchanged)]
    owners = [one for _, one in everything if one and one.role == "own" and (one.package or one.path in manifests)]
    is_single_package = len({path.rpartition("/")[0] for path in manifests}) == 1

    def adopted(one: Declaration | None) -> Declaration | None:
        """A VERSION file at the top is about the only package, wherever that lies."""
        if one and is_single_package and owners and one.home == "" and format_of(one.path) == "plain":
            return one._replace(home=owners[0].home)
        return one

    return _named([Move(adopted(move.old), adopted(move.new)) for move in everything])


def _named(moves: list[Move]) -> list[Move]:
    """A declaration without a name takes that of a published package in its folder that it agreed with."""
    names = {
        (one.home, release_of(one.version)): one.package
        for one in (move.old or move.new for move in moves)
        if one and one.role == "own" and one.package and not one.incidental
    }

    def named(move: Move) -> Move:
        one = move.old or move.new
        name = names.get((one.home, release_of(one.version))) if one and one.role == "own" else None
        if not name or (one and one.package):
            return move
        return Move(*(side and side._replace(package=name) for side in move))

    return list(map(named, moves))


def _broken_apart(change: Change, moves: Sequence[Move]) -> Iterator[Split]:
    """Pairs that agreed in the base and no longer do."""
    pairs = list(_parted_pairs(moves))
    if not pairs:
        return
    from aria_hooks.checks.families.version.history import History
    from aria_hooks.checks.families.version.linking import link_of, skips_prereleases

    history = History(change, (one.path for pair in pairs for one in pair[::2]))
    independent = any(map(change.head.exists, _INDEPENDENT_RELEASE_TOOLS))
    packages = _packages_by_step(moves)
    for was_ahead, ahead, was_behind, behind in pairs:
        if behind.version != was_behind.version and behind.role == "follower":
            continue
        link = link_of(was_ahead, was_behind, history, independent=independent)
        left, moved = packages[was_behind.version, behind.version], packages[was_ahead.version, ahead.version]
        # Even in lockstep, a patch or one package's release often goes out without the others.
        excuses = (left >= moved) + _is_patch(was_ahead.version, ahead.version)
        if link and link.joins_packages and excuses:
            link = link._replace(severity=Severity.MAJOR if excuses == 1 else Severity.MINOR)
        if link and not (is_prerelease(ahead.version) and skips_prereleases(was_ahead, was_behind, history)):
            yield ahead, behind, link


def _is_patch(old: str, new: str) -> bool:
    return (*release_of(old), 0)[:2] == (*release_of(new), 0)[:2]


def _packages_by_step(moves: Sequence[Move]) -> Counter[tuple[str, str]]:
    steps = {(new.home, old.version, new.version) for old, new in moves if old and new and new.role == "own"}
    return Counter(step[1:] for step in steps)


def _parted_pairs(moves: Sequence[Move]) -> Iterator[tuple[Declaration, Declaration, Declaration, Declaration]]:
    """The one ahead and the one behind, each before and after."""
    # Compared by step, so that a release of a thousand packages is not a million pairs.
    by_step: dict[tuple[str, str], list[tuple[Declaration, Declaration]]] = defaultdict(list)
    for old, new in moves:
        if old and new:
            by_step[old.version, new.version].append((old, new))
    for step, leaders in by_step.items():
        for (other_old, _), others in () if agree(*step) else by_step.items():
            if agree(step[0], other_old) and is_behind(Move(*others[0]), leaders[0][1]):
                yield from ((*leader, *other) for leader in leaders for other in others)


def is_behind(move: Move, ahead: Declaration) -> bool:
    """One that stayed is behind one that moved. Of two that moved, the lower is."""
    if move.new is None or agree(move.new.version, ahead.version):
        return False
    if not (move.is_bump or move.is_new):
        return True
    versions = (move.new.version, ahead.version)
    # Not every ecosystem marks work towards a release: 2.0.0.dev and 2.0.0 were set to go together.
    is_marked_once = is_development(versions[0]) != is_development(versions[1])
    if is_marked_once and release_of(versions[0]) == release_of(versions[1]):
        return False
    return order_of(versions[0]) < order_of(versions[1])


def _added_apart(moves: Sequence[Move]) -> Iterator[Split]:
    """Declarations that arrive already disagreeing. One that only moved to another file is old drift."""
    removed = {move.old.version for move in moves if move.old and not move.new}
    added = [move.new for move in moves if move.new and move.is_new and move.new.version not in removed]
    if not added:
        return
    from aria_hooks.checks.families.version.linking import Link, must_start_equal

    link = Link(Severity.CRITICAL, "they describe one package")
    related: dict[tuple[str, str | None], list[Move]] = defaultdict(list)
    for move in moves:
        for key in _relations(move.new) if move.new else ():
            related[key].append(move)
    for one in added:
        near = [(move, move.new) for key in _relations(one) for move in related[key] if move.new and move.new != one]
        peers = [(move, peer) for move, peer in near if must_start_equal(one, peer)]
        if any(move.old and agree(peer.version, one.version) for move, peer in peers):
            continue  # it joins one side of an older disagreement
        for move, peer in peers:
            is_after_release = is_development(peer.version) and one.role == "reference"
            if not is_after_release and is_behind(Move(None if move.is_new else one, one), peer):
                yield peer, one, link


def _relations(one: Declaration) -> list[tuple[str, str | None]]:
    return [("home", one.home), *([("package", one.package)] if one.package else [])]


def _finding(ahead: Declaration, behind: Declaration, link: Link) -> Finding:
    return MISMATCH.finding(
        behind.path,
        behind.line,
        f"Version mismatch: {_label(behind)} says {behind.version}, but {_label(ahead)} says {ahead.version}",
        f"{behind.path}:{behind.line} has {behind.version} and {ahead.path}:{ahead.line} has {ahead.version}; "
        + link.reason,
        fix=f"Set {ahead.version} in {behind.path}. If it has a version of its own, give it a group of its own "
        "in `version_groups`.",
        severity=link.severity,
        key=f"{behind.field} {behind.version} {ahead.version}",
    )


def _label(one: Declaration) -> str:
    return f"{one.path} ({one.field})" if one.field else one.path
