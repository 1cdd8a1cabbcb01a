"""Finds the import cycles that a change closes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aria_hooks.checks.families.architecture.graph import Delta, Graph, search, trace

MAX_CYCLES_PER_TANGLE = 20  # each costs a search of the tangle, and they must be undone together anyway


def new_cycles(delta: Delta) -> Iterator[list[str]]:
    """Each starts with a new edge, and ends where it starts. Modules that were in a cycle together stay old news."""
    tangle = _tangles(delta.new, (to for _, to in delta.added))
    closing = [(node, to) for node, to in delta.added if tangle.get(node) == tangle[to]]
    members = {node for node, _ in closing} | {to for _, to in closing}
    old_tangle = _tangles(delta.old, map(delta.was, members))
    existed = set(delta.old.nodes()) if closing else set()

    def is_old(nodes: Iterable[str]) -> bool:
        before = {delta.was(node) for node in nodes} & existed
        return len(before) > 1 and len({old_tangle.get(node, node) for node in before}) == 1

    shown: set[str] = set()
    counts: Counter[str] = Counter()
    for node, to in closing:
        if {node, to} <= shown or is_old((node, to)) or counts[tangle[to]] >= MAX_CYCLES_PER_TANGLE:
            continue
        cycle = [node, *trace(search([to], delta.new.links), node)[::-1]]
        if not is_old(cycle):
            shown.update(cycle)
            counts[tangle[to]] += 1
            yield cycle


def _tangles(graph: Graph, starts: Iterable[str]) -> dict[str, str]:
    """For each node reached, a name for its strongly connected component (Kosaraju's algorithm)."""
    order = _finishing_order(graph, starts)
    importers = defaultdict(list)
    for node in order:
        for to in graph.links(node):
            importers[to].append(node)
    tangle: dict[str, str] = {}
    for root in reversed(order):
        if root not in tangle:
            members = search([root], lambda node: (other for other in importers[node] if other not in tangle))
            tangle.update(dict.fromkeys(members, root))
    return tangle


def _finishing_order(graph: Graph, starts: Iterable[str]) -> list[str]:
    """Depth first, without recursion: a chain of imports can be longer than the stack."""
    order, seen = [], set()
    stack = [("", iter(starts))]
    while stack:
        remaining = stack[-1][1]
        if (following := next((to for to in remaining if to not in seen), None)) is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(graph.links(following))))
    return order[:-1]
