"""Finds the head's flows, takes away those that the base had, and words the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module

from aria_hooks import second_core
from aria_hooks.checks.paths import is_bundle
from aria_hooks.checks.syntax import line_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Severity, Unaudited

from .affected import affected_test
from .engine.guards import ELEMENT, SLICE
from .engine.machine import Flow
from .engine.program import Program
from .engine.tree import Definition, Node
from .rules import BY_KIND
from .triage import WORDS, Edit, audited_language, entry_test, reads_request

type Likeness = Callable[[Flow], Hashable]

# Without proof, only a string built for one of these is worth a warning.
_WARNED = frozenset({"sql", "command", "code", "template"})
_MAX_FINDINGS = 200  # in a file
_FORK_FROM = 30_000  # characters that a second process could take over


def new_flows(
    change: Change, language: str, edits: Sequence[Edit], paths: list[str], may_fork: bool
) -> Iterator[Finding | Unaudited]:
    head, base = _program(change.head, language), _program(change.base, language)
    helpers = frozenset(name for edit in edits for name in edit.helpers)
    suspect = _with_affected_flows(change, head, base, list(dict.fromkeys(paths)), helpers, may_fork)
    exposed = [path for edit in edits for path in edit.exposed if path not in suspect and _flows(head, [path])]
    suspect, paths = suspect + exposed, paths + exposed
    if suspect:
        # Whole files on both sides, so that a copy of an old fault is not taken for the original.
        old_paths = [_old_path(change, path) for path in suspect]
        old_paths += [file.old_path for file in change.files if file.old and _may_have_lost_flow(file, language)]
        old = _flows(base, [path for path in dict.fromkeys(old_paths) if audited_language(path)])
        had_flows = {flow.entry_path for flow in old}
        suspect += [path for path in paths if path not in suspect and path in had_flows]
        yield from _findings(change, _introduced(_flows(head, suspect), old))
    yield from (Unaudited(path, reason) for path, reason in head.gaps.items() if path in paths)


def _with_affected_flows(
    change: Change, head: Program, base: Program, paths: list[str], helpers: frozenset[str], may_fork: bool
) -> list[str]:
    def screen(path: str) -> tuple[bool, dict[str, str]]:
        found = _flows(head, [path], affected_test(change, path, helpers), is_quick=True)
        is_new = bool(found) and (_old_path(change, path) != path or _differ(head, base, path, found))
        return is_new, head.gaps

    longest_first = sorted(paths, key=lambda path: -len(head.text(path)))
    if may_fork and sum(len(head.text(path)) for path in longest_first[1:]) > _FORK_FROM and second_core.is_available():
        results = second_core.on_both_cores(longest_first, screen, change.git.objects.leave_to_parent)
    else:
        results = {path: screen(path) for path in longest_first}
    for _, gaps in results.values():
        head.gaps |= gaps
    return [path for path in paths if results[path][0]]


def _differ(head: Program, base: Program, path: str, found: list[Flow]) -> bool:
    """False if the functions with these flows had just the same before, which spares a comparison of whole files."""
    names = {flow.function for flow in found}

    def is_concerned(definition: Definition) -> bool:
        return any(name in definition.text for name in names) or definition.name in names

    new, old = (_flows(program, [path], is_concerned) for program in (head, base))
    return not new or bool(_unmatched(new, old, _LIKENESSES[:1]))


def _old_path(change: Change, path: str) -> str:
    return change.by_path[path].old_path if path in change.by_path else path


def _program(snapshot: Snapshot, language: str) -> Program:
    table = import_module(f"{__package__}.languages.{language}.table")
    return Program(snapshot, table.LANGUAGE, cache(lambda text: reads_request(text, WORDS[language])))


def _may_have_lost_flow(file: FileChange, language: str) -> bool:
    text = (file.old_text or "") if audited_language(file.old_path) == language else ""
    return reads_request(text, WORDS[language]) and not is_bundle(file.old_path, text)


def _flows(
    program: Program, paths: Iterable[str], only: Callable[[Definition], bool] = lambda _: True, is_quick: bool = False
) -> list[Flow]:
    """One for each source and sink, and the proven one if there is one."""
    found: dict[Hashable, Flow] = {}
    for path in paths:
        can_enter = entry_test(program.text(path), WORDS[audited_language(path) or ""])

        def is_entry(definition: Definition, can_enter: Callable[[str], bool] = can_enter) -> bool:
            return only(definition) and can_enter(definition.text)

        for flow in program.flows(path, is_entry, is_quick=is_quick) if program.text(path) else ():
            whole = tuple(step for step in flow.taint.origin if step not in (SLICE, ELEMENT))
            key = flow.kind, flow.sink, flow.taint.trail[0], whole
            if key not in found or (flow.is_proven and not found[key].is_proven):
                found[key] = flow
    return [flow for flow in found.values() if flow.is_proven or (flow.kind in _WARNED and flow.taint.before)]


def _source(flow: Flow) -> tuple[str, ...]:
    return flow.taint.origin[:2]


def _squeezed(node: Node) -> str:
    return re.sub(r"[\s'\",]", "", node.text)


# From the strictest likeness to the loosest: code may have been reformatted, moved or renamed.
_LIKENESSES: tuple[Likeness, ...] = (
    lambda flow: (flow.entry_path, flow.function, _squeezed(flow.sink), flow.taint.origin),
    lambda flow: (flow.function, _squeezed(flow.sink), flow.taint.origin),
    lambda flow: (flow.function, flow.api, _source(flow)),
    lambda flow: (_squeezed(flow.sink), _source(flow)),
    lambda flow: (flow.api, _source(flow)),
    lambda flow: (flow.function, _source(flow)),
    lambda flow: (flow.api, flow.taint.before, flow.taint.origin[0]),
    lambda flow: (flow.function, flow.api),
)


def _unmatched(new: list[Flow], old: list[Flow], likenesses: Sequence[Likeness] = _LIKENESSES) -> list[Flow]:
    """Each old flow accounts for one new flow. An unproven one does not account for a proven one."""
    for likeness in likenesses:
        waiting = defaultdict(list)
        for flow in old:
            waiting[flow.kind, likeness(flow), flow.is_proven].append(flow)
        left = []
        for flow in new:
            key = flow.kind, likeness(flow)
            if twins := waiting[(*key, flow.is_proven)] or waiting[(*key, True)]:
                twins.pop()
            else:
                left.append(flow)
        new, old = left, [flow for flows in waiting.values() for flow in flows]
    return new


def _introduced(new: list[Flow], old: list[Flow]) -> list[Flow]:
    """A second way for the same data from an old flow's source to its sink is no new fault."""
    unmatched = _unmatched(new, old)
    is_unmatched = set(map(id, unmatched))
    known = defaultdict(list)
    for flow in new:
        if id(flow) not in is_unmatched:
            known[_ends(flow)].append(flow.taint.origin)

    def is_known(flow: Flow) -> bool:
        origin = flow.taint.origin
        return any(origin[: len(other)] == other[: len(origin)] for other in known[_ends(flow)])

    return [flow for flow in unmatched if not is_known(flow)]


def _ends(flow: Flow) -> Hashable:
    return flow.kind, flow.taint.trail[0], flow.sink, flow.is_proven


def _findings(change: Change, flows: list[Flow]) -> Iterator[Finding | Unaudited]:
    places: dict[tuple[str, Node], Flow] = {}
    for flow in sorted(flows, key=lambda flow: not flow.is_proven):
        steps = [flow.sink, *reversed(flow.calls), *reversed(flow.taint.trail)]
        place = next((step for step in steps if step.at and step.path in change.by_path), flow.sink)
        places.setdefault((flow.kind, place), flow)
    counts: Counter[str] = Counter()
    for (kind, place), flow in places.items():
        counts[place.path] += 1
        if counts[place.path] > _MAX_FINDINGS:
            yield Unaudited(place.path, f"only its first {_MAX_FINDINGS} injection findings are listed")
            continue
        key = f"{flow.function} {flow.api} {'.'.join(_source(flow))} {_squeezed(place)}"
        counts[key] += 1
        summary = BY_KIND[kind].summary
        yield BY_KIND[kind].finding(
            place.path,
            line_of(place.at) if place.at else None,
            summary if flow.is_proven else f"{summary}, unless code that cannot be followed makes it safe",
            _evidence(flow, place.path),
            severity=Severity.CRITICAL if flow.is_proven else Severity.MAJOR,
            key=f"{key} {counts[key]}",
        )


def _evidence(flow: Flow, path: str) -> str:
    """The way from the source to the sink, one step for each line."""
    steps: dict[str, str] = {}
    for node in (*flow.taint.trail, flow.sink):
        if node.at:
            where = f"line {line_of(node.at)}" if node.path == path else f"{node.path}:{line_of(node.at)}"
            text = " ".join((node.text.partition("\n")[0] if node.kind == "function" else node.text).split())
            steps[where] = max(steps.get(where, ""), text, key=len)
    return " → ".join(f"{where}: {text}" for where, text in steps.items())
