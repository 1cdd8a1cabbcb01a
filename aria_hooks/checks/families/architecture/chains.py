"""Finds the chains of imports that a change opens between modules that must stay apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from aria_hooks.checks.families.architecture.graph import Delta, Edge, search, trace
from aria_hooks.checks.rule import Rule
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity


class Ban(NamedTuple):
    """No source may import a target. Every kind of contract comes down to some of these."""

    rule: Rule
    is_source: Callable[[str], bool]
    is_target: Callable[[str], bool]
    may_relay: Callable[[str], bool]  # for the other nodes: whether a chain through it counts
    explain: Callable[[str, str], str]  # from a source and a target, the sentence that they break


class Breach(NamedTuple):
    ban: Ban
    chain: list[str]
    edge: Edge  # the new one


def never(node: str) -> bool:
    return False


def new_breaches(delta: Delta, bans: Iterable[Ban]) -> list[Breach]:
    """Shortest first."""
    found = (breach for ban in bans for breach in _Search(delta, ban).breaches())
    return sorted(found, key=lambda breach: len(breach.chain))


def findings(
    change: Change, delta: Delta, breaches: Iterable[Breach], severity: Severity | None = None, fix: str = ""
) -> Iterator[Finding]:
    """One for each import statement, however many bans or chains it is part of."""
    reported = set()
    for ban, chain, (importer, imported) in breaches:
        path, statement = delta.new.links(importer)[imported][0]
        if change.covers(path) and (ban.rule.id, path, statement.line) not in reported:
            reported.add((ban.rule.id, path, statement.line))
            message = ban.explain(chain[0], chain[-1]) + (", even indirectly" if len(chain) > 2 else "")
            evidence = delta.new.describe(chain)
            yield ban.rule.finding(path, statement.line, message, evidence, severity=severity, fix=fix, key=imported)


class _Search:
    """Starts at the new edges, so that most changes read few files, and none when the edges are plainly allowed."""

    def __init__(self, delta: Delta, ban: Ban) -> None:
        self._delta = delta
        self._ban = ban
        self._old_reach: dict[str, list[str]] = {}

    def breaches(self) -> Iterator[Breach]:
        ban = self._ban
        edges = [(node, to) for node, to in self._delta.added if ban.is_source(node) or self._relays(node)]
        onward = self._toward_targets([to for _, to in edges])
        seen = set()
        for node, to in sorted(edges, key=lambda edge: not ban.is_source(edge[0])):
            if to not in onward or not (ban.is_source(node) or node in self._from_sources):
                continue
            start = [node] if ban.is_source(node) else trace(self._from_sources, node)[::-1]
            chain = start + trace(onward, to)
            ends = (chain[0], chain[-1], len(chain) == 2)
            if ends not in seen and len(set(chain)) == len(chain) and not self._is_old(chain):
                seen.add(ends)
                yield Breach(ban, chain, (node, to))

    def _relays(self, node: str) -> bool:
        return self._ban.may_relay(node) and not self._ban.is_source(node) and not self._ban.is_target(node)

    def _toward_targets(self, starts: list[str]) -> dict[str, str | None]:
        """The nodes beyond `starts` that lead to a target, each with its next step."""
        links = self._delta.new.links
        reached = search(starts, lambda node: links(node) if self._relays(node) else ())
        importers = defaultdict(list)
        for node in filter(self._relays, reached):
            for to in links(node):
                importers[to].append(node)
        return search(filter(self._ban.is_target, reached), importers.__getitem__)

    @cached_property
    def _from_sources(self) -> dict[str, str | None]:
        graph = self._delta.new
        return search(filter(self._ban.is_source, graph.nodes()), lambda node: filter(self._relays, graph.links(node)))

    def _is_old(self, chain: list[str]) -> bool:
        """Whether the base had the same fault, under other names, by another route or in another file."""
        source, first, target = (self._delta.was(chain[index]) for index in (0, 1, -1))
        if not self._ban.is_target(target):
            return False
        if self._ban.is_source(source):
            reached = self._delta.old.links(source) if len(chain) == 2 else self._old_targets(source)
            if any(_same(target, other) for other in reached if self._ban.is_target(other)):
                return True
        names = {site.imported.name for site in self._delta.new.links(chain[0])[chain[1]]}
        moved = self._dropped.get(first, set())
        if len(chain) == 2:
            moved = moved | (self._dropped_by.get(source, set()) - {"", "*", "default"})
        return names <= moved

    def _old_targets(self, start: str) -> list[str]:
        if start not in self._old_reach:
            links = self._delta.old.links
            reached = search([start], lambda node: links(node) if node == start or self._relays(node) else ())
            self._old_reach[start] = list(filter(self._ban.is_target, reached))
        return self._old_reach[start]

    @cached_property
    def _dropped(self) -> dict[str, set[str]]:
        """The names that sources no longer import against the ban, by where they came from."""
        return self._dropped_names(lambda edge: edge[1])

    @cached_property
    def _dropped_by(self) -> dict[str, set[str]]:
        return self._dropped_names(lambda edge: edge[0])

    def _dropped_names(self, key: Callable[[Edge], str]) -> dict[str, set[str]]:
        names: dict[str, set[str]] = defaultdict(set)
        for node, to in self._delta.removed:
            if self._ban.is_source(node) and (self._ban.is_target(to) or (self._relays(to) and self._old_targets(to))):
                names[key((node, to))].update(site.imported.name for site in self._delta.old.links(node)[to])
        return names


def _same(one: str, other: str) -> bool:
    """`import a.*` and `import a.B` are two spellings of one dependency."""
    short, long = sorted((one, other), key=len)
    return short == long or (short.endswith("/") and long.rpartition("/")[0] == short[:-1])
