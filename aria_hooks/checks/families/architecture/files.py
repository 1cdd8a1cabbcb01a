"""The graph that the settings are checked on. A node is a file, a package as "folder/", or an outside name."""

from collections.abc import Callable, Iterable, Iterator

from aria_hooks.checks.families.architecture.graph import OUTSIDE, Delta, Graph, Site
from aria_hooks.checks.imports import language_name, load_language
from aria_hooks.checks.imports.interface import folder_of
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.repo.change import Change


def file_delta(
    change: Change, old: Sources, new: Sources, counts: Callable[[str], bool], packages: Iterable[str]
) -> Delta:
    """Of the files that count. `packages` are matched by name even when their source is in the repository."""
    names = tuple(packages)
    touched = [path for file in change.files for path in (file.path, file.old_path) if counts(path)]
    renamed = {file.path: file.old_path for file in change.files if file.path != file.old_path}
    moved_folders = {
        _package(path): _package(old_path)
        for path, old_path in renamed.items()
        if not change.head.exists(folder_of(old_path)) or not change.base.exists(folder_of(path))
    }
    return Delta(_graph(old, counts, names), _graph(new, counts, names), touched, renamed | moved_folders)


def by_unit(delta: Delta) -> Delta:
    """With the files of each Go, Java and Kotlin package as one node."""
    former_names = {node: former for node, former in delta.former_names.items() if node == _unit(node)}
    return Delta(_merged(delta.old), _merged(delta.new), map(_unit, delta.touched), former_names)


def _graph(sources: Sources, counts: Callable[[str], bool], packages: tuple[str, ...]) -> Graph:
    def links(node: str) -> Iterator[tuple[str, Site]]:
        if node.startswith(OUTSIDE):
            return
        if node.endswith("/"):
            files = (node.lstrip("/") + name for name in sources.snapshot.listdir(node[:-1]))
            for file in files:
                if _unit(file) == node:
                    yield from ((to, site) for to, sites in graph.links(file).items() for site in sites)
        elif counts(node):
            yield from _file_links(sources, node, packages)

    graph = Graph(lambda: filter(counts, sources.snapshot.paths), links)
    return graph


def _file_links(sources: Sources, path: str, packages: tuple[str, ...]) -> Iterator[tuple[str, Site]]:
    resolver = sources.resolver(language_name(path) or "")
    for imported in sources.imports(path):
        site = Site(path, imported)
        if (target := resolver.resolve(path, imported)) is not None:
            yield target, Site(path, imported._replace(deferred=True)) if resolver.is_enclosed(path, target) else site
        yield from ((OUTSIDE + package, site) for package in packages if resolver.is_from(imported, package))


def _merged(graph: Graph) -> Graph:
    def links(node: str) -> Iterator[tuple[str, Site]]:
        return ((_unit(to), site) for to, sites in graph.links(node).items() for site in sites)

    return Graph(lambda: map(_unit, graph.nodes()), links)


def _unit(node: str) -> str:
    language = None if node.startswith(OUTSIDE) else language_name(node)
    return _package(node) if language and load_language(language).PACKAGE_IS_FOLDER else node


def _package(path: str) -> str:
    return f"{folder_of(path)}/"
