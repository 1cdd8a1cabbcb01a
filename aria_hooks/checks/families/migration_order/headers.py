"""Reads the order of the Django or Alembic migrations in one folder."""

import re
from collections import Counter
from typing import Any, NamedTuple

from aria_hooks.checks.migrations import (
    Computed,
    alembic_revision,
    find_assignment,
    folder_of,
    header_value,
    is_django_migration,
)
from aria_hooks.checks.paths import name_of
from aria_hooks.repo.snapshot import Snapshot

_DJANGO_LINKS = ("dependencies", "run_before", "replaces")


class Node(NamedTuple):
    id: str
    path: str
    parents: tuple[str, ...]
    labels: tuple[str, ...] = ()


class History(NamedTuple):
    is_django: bool
    nodes: list[Node]
    computed: list[str]  # paths of migrations whose place only running them would tell


def read_history(snapshot: Snapshot, folder: str) -> History:
    paths = [f"{folder}/{name}" for name in snapshot.listdir(folder) if name.endswith(".py") and name != "__init__.py"]
    texts = {path: snapshot.text(path) or "" for path in paths}
    if any(map(is_django_migration, texts.values())):
        # Django takes every module in the folder for a migration, except these.
        texts = {path: text for path, text in texts.items() if name_of(path)[0] not in "_~"}
        return _django_history(snapshot, folder, texts)
    revisions = {path: alembic_revision(text) for path, text in texts.items() if _has_revision(text)}
    nodes = [Node(found.id, path, found.parents, found.labels) for path, found in revisions.items() if found]
    return History(False, nodes, [path for path, found in revisions.items() if not found])


def _has_revision(text: str) -> bool:
    return find_assignment(text, "down_revision", indented=False) is not None


def _django_history(snapshot: Snapshot, folder: str, texts: dict[str, str]) -> History:
    paths = {name_of(path).removesuffix(".py"): path for path in texts}
    headers = {name: _django_header(texts[path]) for name, path in paths.items()}
    known = {name: header for name, header in headers.items() if header is not None}
    label = _app_label(snapshot, folder, known)

    def own(name: str, kind: str) -> list[str]:
        return [target for app, target in known[name][kind] if app == label and not target.startswith("__")]

    parents = {name: own(name, "dependencies") if name in known else [] for name in paths}
    for name in known:
        for later in own(name, "run_before"):
            parents.get(later, []).append(name)
    squashed = {old: name for name in known for old in own(name, "replaces") if old != name}
    nodes = [Node(name, paths[name], linked) for name, linked in _squash(parents, squashed).items()]
    return History(True, nodes, [paths[name] for name in headers if name not in known])


def _squash(parents: dict[str, list[str]], squashed: dict[str, str]) -> dict[str, tuple[str, ...]]:
    """A squashed migration takes the place, and the links, of those that it replaces."""

    def standing_for(name: str) -> str:
        seen = set()
        while name in squashed and name not in seen:
            seen.add(name)
            name = squashed[name]
        return name

    linked: dict[str, list[str]] = {}
    for name, earlier in parents.items():
        linked.setdefault(standing_for(name), []).extend(map(standing_for, earlier))
    return {name: tuple(sorted(set(earlier) - {name})) for name, earlier in linked.items() if name in parents}


def _django_header(text: str) -> dict[str, list[tuple[str, str]]] | None:
    """None if the migration computes its links, or may inherit them."""
    _, found, body = text.partition("class Migration(")
    values = {kind: header_value(body, kind, indented=True) for kind in _DJANGO_LINKS}
    is_inherited = values["dependencies"] is None and not body.startswith(("migrations.Migration)", "Migration)"))
    if not found or is_inherited or re.search(r"\bdependencies(?:\.(?:append|extend|insert)|[ \t]*\+=)", body):
        return None
    header: dict[str, list[tuple[str, str]]] = {}
    for kind, value in values.items():
        links = [link for link in (value if isinstance(value, list) else [value]) if not _is_elsewhere(link)]
        if not all(isinstance(link, list) and list(map(type, link)) == [str, str] for link in links):
            return None
        header[kind] = [(link[0], link[1]) for link in links]
    return header


def _is_elsewhere(link: Any) -> bool:
    return link is None or (isinstance(link, Computed) and "swappable_dependency(" in link.source[:50])


def _app_label(snapshot: Snapshot, folder: str, headers: dict[str, dict[str, list[tuple[str, str]]]]) -> str:
    """The label in `apps.py`, or the app's folder name; failing those, the one that links the migrations up best."""
    links = [(name, *link) for name, header in headers.items() for kind in _DJANGO_LINKS for link in header[kind]]
    used = {app for _, app, _ in links}
    app_folder = folder_of(folder)
    declared = header_value(snapshot.text(f"{app_folder}/apps.py".lstrip("/")) or "", "label", indented=True)
    for label in (declared, name_of(app_folder), name_of(folder)):
        if isinstance(label, str) and label in used:
            return label
    # Every app has a `0001_initial`, but no migration depends on itself.
    others = {app for name, app, target in links if target == name}
    votes = Counter(app for app, target in {link[1:] for link in links} if target in headers and app not in others)
    return max(sorted(votes), key=votes.__getitem__, default="")
