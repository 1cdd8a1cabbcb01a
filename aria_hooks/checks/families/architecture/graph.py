"""An import graph that reads files only as it is walked, and what a change does to one."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from aria_hooks.checks.imports.interface import Import

type Edge = tuple[str, str]
type Links = Mapping[str, Sequence[Site]]


class Site(NamedTuple):
    """One import that makes an edge."""

    path: str
    imported: Import


class Graph:
    def __init__(self, nodes: Callable[[], Iterable[str]], links: Callable[[str], Iterable[tuple[str, Site]]]) -> None:
        self.nodes = nodes
        self._read = links
        self._links: dict[str, Links] = {}

    def links(self, node: str) -> Links:
        """What the node imports, and where."""
        if node not in self._links:
            links: dict[str, list[Site]] = {}
            for target, site in self._read(node):
                if target != node:
                    links.setdefault(target, []).append(site)
            self._links[node] = links
        return self._links[node]

    def only(self, keep: Callable[[str, str, Site], bool]) -> Graph:
        def links(node: str) -> Iterable[tuple[str, Site]]:
            return ((to, site) for to, sites in self.links(node).items() for site in sites if keep(node, to, site))

        return Graph(self.nodes, links)

    def describe(self, chain: Sequence[str]) -> str:
        """The chain, with the file and line of each import."""
        sites = (self.links(importer)[imported][0] for importer, imported in pairwise(chain))
        return " -> ".join([*(f"{site.path}:{site.imported.line}" for site in sites), display(chain[-1])])


class Delta:
    """The graph before and after a change. Only the nodes in `touched` can have gained or lost an edge."""

    def __init__(self, old: Graph, new: Graph, touched: Iterable[str], former_names: Mapping[str, str]) -> None:
        self.old = old
        self.new = new
        self.touched = sorted(set(touched))
        self.former_names = former_names

    def was(self, node: str) -> str:
        return self.former_names.get(node, node)

    def only(self, keep: Callable[[str, str, Site], bool]) -> Delta:
        return Delta(self.old.only(keep), self.new.only(keep), self.touched, self.former_names)

    @cached_property
    def added(self) -> list[Edge]:
        """A renamed node's edges count: it may have moved to where they are not allowed."""
        return [(node, to) for node in self.touched for to in self.new.links(node) if to not in self.old.links(node)]

    @cached_property
    def removed(self) -> list[Edge]:
        return [(node, to) for node in self.touched for to in self.old.links(node) if to not in self.new.links(node)]


OUTSIDE = "//"  # starts the node of an outside package; no path does


def display(node: str) -> str:
    return node.removeprefix(OUTSIDE).rstrip("/") or "."


def search(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> dict[str, str | None]:
    """Breadth first: every node reached, with the node that it was reached from."""
    reached: dict[str, str | None] = dict.fromkeys(starts)
    queue = deque(reached)
    while queue:
        node = queue.popleft()
        for neighbour in following(node):
            if neighbour not in reached:
                reached[neighbour] = node
                queue.append(neighbour)
    return reached


def trace(reached: Mapping[str, str | None], node: str) -> list[str]:
    """From the node back to where the search started."""
    path = [node]
    while (previous := reached[path[-1]]) is not None:
        path.append(previous)
    return path
