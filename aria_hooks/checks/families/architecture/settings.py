"""Checks the contracts under `architecture` in the settings."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from aria_hooks.checks.families.architecture import rules
from aria_hooks.checks.families.architecture.chains import Ban, findings, never, new_breaches
from aria_hooks.checks.families.architecture.cycles import new_cycles
from aria_hooks.checks.families.architecture.files import by_unit, file_delta
from aria_hooks.checks.families.architecture.graph import OUTSIDE, Delta, Site, display
from aria_hooks.checks.families.architecture.members import Member, ranker
from aria_hooks.checks.imports import language_name
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.checks.paths import is_fixture, is_generated, is_test, is_vendored
from aria_hooks.config import Architecture, Forbidden
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity, Unaudited


def check_settings(change: Change, architecture: Architecture) -> Iterator[Finding | Unaudited]:
    if not any(language_name(file.path) for file in change.files if file.new):
        return
    groups = (*architecture.layers, *architecture.independent, architecture.no_cycles)
    names = [name for group in groups for name in group] + [rule.source for rule in architecture.forbidden]
    members = [Member(name) for name in dict.fromkeys(names)]
    packages = [name for rule in architecture.forbidden for name in _package_names(rule)]
    new = Sources(change.head)
    delta = file_delta(change, Sources(change.base, sharing=new), new, _counter(members), packages)
    if delta.added:
        yield from _unknown(change, members)
        yield from _check_bans(change, delta, list(_bans(architecture, delta)))
    for folder in architecture.no_cycles:
        yield from _check_cycles(change, delta, Member(folder))
    yield from new.gaps


def _counter(members: Sequence[Member]) -> Callable[[str], bool]:
    """Tests and code that the project does not write may reach anywhere, unless a member points right at them."""

    def is_aside(path: str) -> bool:
        return is_test(path) or is_fixture(path) or is_vendored(path) or is_generated(path)

    @cache
    def counts(path: str) -> bool:
        if language_name(path) is None:
            return False
        places = (place for member in members if (place := member.match(path)))
        return not is_aside(path) or any(is_aside(f"{place}/") or path.rpartition(".")[0] == place for place in places)

    return counts


def _unknown(change: Change, members: Sequence[Member]) -> Iterator[Unaudited]:
    for member in members:
        if not member.exists_in(change.head):
            reason = "no such file or folder, so its contract was not checked; write a path from the repository's root"
            yield Unaudited(f"architecture: {member.written}", reason)


def _check_bans(change: Change, delta: Delta, bans: Sequence[Ban]) -> Iterator[Finding]:
    direct = list(findings(change, delta, new_breaches(delta, (ban._replace(may_relay=never) for ban in bans))))
    yield from direct
    # A chain often runs through an index file that re-exports far more than its importer uses: no certain fault.
    loaded = delta.only(_loads)
    indirect = (breach for breach in new_breaches(loaded, bans) if len(breach.chain) > 2)
    known = {(finding.path, finding.line) for finding in direct}
    yield from (f for f in findings(change, loaded, indirect, Severity.MAJOR) if (f.path, f.line) not in known)


def _loads(importer: str, imported: str, site: Site) -> bool:
    return not site.imported.type_only and not site.imported.deferred


def _check_cycles(change: Change, delta: Delta, folder: Member) -> Iterator[Finding]:
    inside = cache(lambda node: folder.match(node) is not None)
    units = by_unit(delta.only(lambda node, to, site: inside(node) and inside(to) and _loads(node, to, site)))
    for cycle in new_cycles(units):
        sites = units.new.links(cycle[0])[cycle[1]]
        if site := next((site for site in sites if change.covers(site.path)), None):
            message = f"This import closes a cycle between {display(cycle[0])} and {display(cycle[1])}"
            yield rules.CYCLE.finding(site.path, site.imported.line, message, units.new.describe(cycle), key=cycle[1])


def _bans(architecture: Architecture, delta: Delta) -> Iterator[Ban]:
    for stack in architecture.layers:
        rank = ranker(map(Member, stack))
        yield from (_layer_ban(stack, rank, level) for level in range(1, len(stack)))
    yield from map(_forbidden_ban, architecture.forbidden)
    for group in architecture.independent:
        owner = _owner([Member(name) for name in group])
        # Any member may be at the far end of a chain through a changed file that belongs to none.
        is_relayed = any(owner(node) is None for node, _ in delta.added)
        owners = set(map(owner, delta.new.nodes() if is_relayed else delta.touched))
        yield from (_independence_ban(owner, name) for name in sorted(filter(None, owners)))


def _layer_ban(stack: Sequence[str], rank: Callable[[str], int | None], level: int) -> Ban:
    return Ban(
        rules.LAYERS,
        is_source=lambda node: rank(node) == level,
        is_target=lambda node: rank(node) in range(level),
        may_relay=lambda node: rank(node) is None,
        explain=lambda _, target: f"{stack[level]} may not import {stack[rank(target) or 0]}, a higher layer",
    )


def _forbidden_ban(rule: Forbidden) -> Ban:
    rank = ranker(map(Member, (rule.source, *rule.targets)))
    packages = {OUTSIDE + name for name in _package_names(rule)}

    def explain(source: str, target: str) -> str:
        position = rank(target)
        return f"{rule.source} may not import {rule.targets[position - 1] if position else display(target)}"

    return Ban(
        rules.FORBIDDEN,
        is_source=lambda node: rank(node) == 0,
        is_target=lambda node: node in packages or bool(rank(node)),
        may_relay=never,  # going through something else is how such a rule is obeyed: views use services, not SQL
        explain=explain,
    )


def _package_names(rule: Forbidden) -> list[str]:
    return [name for target in rule.targets if (name := target.removeprefix("node:").rstrip("*/.:"))]


def _owner(members: Sequence[Member]) -> Callable[[str], str | None]:
    @cache
    def owner(node: str) -> str | None:
        return max(filter(None, (member.match_own(node) for member in members)), key=len, default=None)

    return owner


def _independence_ban(owner: Callable[[str], str | None], name: str) -> Ban:
    return Ban(
        rules.INDEPENDENT,
        is_source=lambda node: owner(node) == name,
        is_target=lambda node: owner(node) not in (name, None),
        may_relay=lambda node: True,
        explain=lambda _, target: f"{name} is independent of {owner(target)} and may not import it",
    )
