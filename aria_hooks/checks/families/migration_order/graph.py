"""Finds the faults that a change adds to the graph of one folder of Django or Alembic migrations."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from aria_hooks.checks.families.migration_order import rules
from aria_hooks.checks.families.migration_order.headers import History, Node, read_history
from aria_hooks.checks.migrations import find_assignment
from aria_hooks.checks.paths import name_of
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity, Unaudited

_DJANGO_FIX = "Run `python manage.py makemigrations --merge`, or make this migration depend on the other head."
_ALEMBIC_FIX = "Run `alembic merge heads`, or set this migration's `down_revision` to the other head."


def check_folder(change: Change, folder: str) -> Iterator[Finding | Unaudited]:
    head = read_history(change.head, folder)
    if not (_forks(head) or _duplicates(head) or _dangling(head)):
        return
    base = read_history(change.base, folder)
    if not base.nodes:
        base = _history_before_move(change, folder) or base
    yield from _new_duplicates(change, base, head)
    lost = list(_lost_parents(change, folder, base, head))
    yield from lost
    if not lost:  # a missing link also leaves two heads, but that is one fault
        yield from _new_forks(change, base, head)


def _history_before_move(change: Change, folder: str) -> History | None:
    moved = (
        file.old_path for file in change.files if file.path.startswith(f"{folder}/") and file.old_path != file.path
    )
    old_folder = next(moved, "").rpartition("/")[0]
    return read_history(change.base, old_folder) if old_folder else None


def _new_forks(change: Change, base: History, head: History) -> Iterator[Finding | Unaudited]:
    forks, old_forks = _forks(head), _forks(base)
    if sum(len(heads) - 1 for heads in forks) <= sum(len(heads) - 1 for heads in old_forks):
        return
    if head.computed:
        yield Unaudited(head.computed[0], "its place among the migrations is computed, so their heads are unknown")
        return
    old_heads = [{node.id for node in heads} for heads in old_forks]
    for heads in forks:
        ids = sorted(node.id for node in heads)
        if set(ids) in old_heads:
            continue
        blamed = _incoming(change, heads)
        cause = "Each side added a migration" if _is_from_both_sides(change, heads) else "The migrations fork"
        yield rules.HEADS.finding(
            blamed.path,
            _header_line(change, head, blamed),
            f"{cause}, so {'Django' if head.is_django else 'Alembic'} finds {len(heads)} heads and refuses to migrate",
            "heads: " + ", ".join(name_of(node.path) for node in heads),
            fix=_DJANGO_FIX if head.is_django else _ALEMBIC_FIX,
            severity=Severity.MAJOR if old_forks else None,
            key=" ".join(ids),
        )


def _new_duplicates(change: Change, base: History, head: History) -> Iterator[Finding]:
    old = _duplicates(base)
    for revision, nodes in _duplicates(head).items():
        if len(nodes) > len(old.get(revision, ())):
            blamed = _incoming(change, nodes)
            message = f"Revision {revision} is used by {len(nodes)} migrations"
            evidence = ", ".join(name_of(node.path) for node in nodes)
            yield rules.NUMBER.finding(blamed.path, _header_line(change, head, blamed), message, evidence, key=revision)


def _lost_parents(change: Change, folder: str, base: History, head: History) -> Iterator[Finding]:
    """Only a parent that one side had counts: any other may be in another of Alembic's version folders."""
    dangling = _dangling(head)
    if not dangling or head.computed:
        return
    sides = [base, read_history(change.sides.theirs, folder)] if change.sides else [base]
    paths = {node.id: node.path for side in sides for node in side.nodes}
    moved = {file.old_path for file in change.files if file.new and not file.path.startswith(f"{folder}/")}
    old = {(node.id, parent) for node, parent in _dangling(base)}
    for node, parent in dangling:
        if parent in paths and (node.id, parent) not in old and (head.is_django or paths[parent] not in moved):
            message = f"Follows migration {parent}, which is no longer there"
            evidence = f"{name_of(node.path)} follows {name_of(paths[parent])}"
            yield rules.PARENT.finding(node.path, _header_line(change, head, node), message, evidence, key=parent)


def _forks(history: History) -> list[list[Node]]:
    """Each group of two or more heads that should have been one."""
    nodes = {node.id: node for node in history.nodes}
    followed = {parent for node in history.nodes for parent in node.parents}
    branches = {} if history.is_django else _branches(nodes)
    groups: dict[object, list[Node]] = defaultdict(list)
    for node in nodes.values():
        if node.id not in followed:
            groups[branches.get(node.id)].append(node)
    return [heads for heads in groups.values() if len(heads) > 1]


def _branches(nodes: dict[str, Node]) -> dict[str, frozenset[str]]:
    """What sets an Alembic revision's line apart on purpose: its nearest labels, or a start in another folder."""
    branches: dict[str, frozenset[str]] = {}
    with suppress(CycleError):
        for name in TopologicalSorter({name: node.parents for name, node in nodes.items()}).static_order():
            node = nodes.get(name) or Node(name, "", (), labels=(name,))
            branches[name] = frozenset(node.labels) or frozenset().union(*(branches[p] for p in node.parents))
    return branches


def _duplicates(history: History) -> dict[str, list[Node]]:
    by_id: dict[str, list[Node]] = defaultdict(list)
    for node in history.nodes:
        by_id[node.id].append(node)
    return {name: nodes for name, nodes in by_id.items() if len(nodes) > 1}


def _dangling(history: History) -> list[tuple[Node, str]]:
    ids = {node.id for node in history.nodes}
    return [(node, parent) for node in history.nodes for parent in node.parents if parent not in ids]


def _incoming(change: Change, nodes: list[Node]) -> Node:
    """The one to fix: the base's migration may already have been applied."""
    return max(nodes, key=lambda node: (not change.base.exists(node.path), node.path in change.by_path, node.path))


def _is_from_both_sides(change: Change, heads: list[Node]) -> bool:
    sides = [change.base, change.sides.theirs] if change.sides else []
    return bool(sides) and not any(all(side.exists(node.path) for node in heads) for side in sides)


def _header_line(change: Change, history: History, node: Node) -> int:
    text = change.head.text(node.path) or ""
    found = find_assignment(text, "dependencies" if history.is_django else "down_revision", indented=history.is_django)
    return text.count("\n", 0, found.start()) + 1 if found else 1
