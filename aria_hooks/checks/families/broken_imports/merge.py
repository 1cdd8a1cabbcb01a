"""Looks for imports that one side brings and that the other side's removals break, in both directions."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

from aria_hooks.checks.families.broken_imports import rules
from aria_hooks.checks.families.broken_imports.catalog import Answer, Catalog, has_conflict, is_machine_made
from aria_hooks.checks.imports import language_name
from aria_hooks.checks.imports.interface import Import
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.checks.paths import is_fixture, is_vendored
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Severity, Unaudited


class Side:
    def __init__(self, title: str, catalog: Catalog, to_merge: Change) -> None:
        self.title = title
        self.catalog = catalog
        self.to_merge = to_merge  # what the merge does to this side, which is the other side's work

    def own_path(self, merged_path: str) -> str:
        if self.catalog.snapshot.exists(merged_path):
            return merged_path
        file = self.to_merge.by_path.get(merged_path)
        return file.old_path if file else merged_path

    def merged_path(self, own_path: str) -> str | None:
        """Where the merge moves a file, if it does."""
        return next((file.path for file in self.to_merge.files if file.old_path == own_path != file.path), None)


class Break(NamedTuple):
    path: str
    imported: Import
    answer: Answer
    source: str  # the file that the import led to on its own side
    is_disputed: bool  # the other side deleted the importer, a conflict that is often settled by deleting it


class Merge:
    def __init__(self, change: Change, our_work: Change, ancestor: Snapshot, language: str) -> None:
        self._ancestor = ancestor
        self._change = change
        self._language = language
        catalog: type[Catalog] = import_module(f"{__package__}.{language}").catalog
        self._merged = catalog(Sources(change.head))
        shared = self._merged.sources
        self._ours = Side("the target branch", catalog(Sources(change.base, sharing=shared)), change)
        self._theirs = Side("the incoming branch", catalog(Sources(our_work.base, sharing=shared)), our_work)

    def check(self, ours: Sequence[FileChange], theirs: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
        """Given the files in which each side may have new imports."""
        yield from self._findings(theirs, self._theirs, self._ours)
        yield from self._findings(ours, self._ours, self._theirs)
        yield from self._merged.sources.gaps

    def _findings(self, files: Sequence[FileChange], importing: Side, removing: Side) -> Iterator[Finding]:
        for file in filter(self._may_break, files):
            reported = set()
            for fault in self._breaks(file, importing, removing):
                finding = self._finding(fault, importing, removing)
                if finding.key not in reported:
                    reported.add(finding.key)
                    yield finding

    def _may_break(self, file: FileChange) -> bool:
        path, text = file.path, file.new_text or ""
        is_aside = is_fixture(path) or is_vendored(path) or is_machine_made(path, text) or has_conflict(text)
        return language_name(path) == self._language and self._change.covers(path) and not is_aside

    def _breaks(self, file: FileChange, importing: Side, removing: Side) -> Iterator[Break]:
        """`file` runs from the removing side to the merge."""
        known = {(old.module, old.name) for old in removing.catalog.uses(file.old_path)}
        statements = set(self._merged.sources.imports(file.path))
        for imported in self._merged.uses(file.path):
            if imported.guarded or (imported.module, imported.name) in known:
                continue
            own_path = importing.own_path(file.path)
            sources = importing.catalog.files(own_path, imported.module)
            # A folder without `__init__.py` may only share its name with an installed package.
            if not sources or (sources[0].endswith("/") and not imported.name):
                continue
            if self._is_untouched(sources, importing, file.path, imported):
                continue
            answer = self._merged.answer(file.path, imported)
            is_missing = answer is Answer.NO_NAME or (answer is Answer.NO_MODULE and imported in statements)
            if is_missing and self._worked(importing, own_path, imported, answer):
                is_disputed = file.old is None and self._ancestor.exists(own_path)
                yield Break(file.path, imported, answer, sources[0], is_disputed)

    def _is_untouched(self, sources: list[str], importing: Side, path: str, imported: Import) -> bool:
        """Spares reading the exports of a module that is the same in the merge, and passes on nothing."""
        before, after = importing.catalog.snapshot, self._merged.snapshot
        if sources != self._merged.files(path, imported.module) or sources[0].endswith(("/", "__init__.py")):
            return False
        is_same = all(before.entry(source) == after.entry(source) for source in sources)
        return is_same and not any(re.search(r"(?:import|export|type)\s*\*", after.text(s) or "") for s in sources)

    def _worked(self, importing: Side, path: str, imported: Import, now: Answer) -> bool:
        """Whether the importing side has this import, and it was sound there."""
        if not any(imported[:2] == own[:2] for own in importing.catalog.uses(path)):
            return False
        then = importing.catalog.answer(path, imported)
        return then is Answer.FOUND or (then is Answer.UNKNOWN and now is Answer.NO_MODULE)

    def _finding(self, fault: Break, importing: Side, removing: Side) -> Finding:
        path, imported, answer = fault.path, fault.imported, fault.answer
        is_module = answer is Answer.NO_MODULE
        rule = rules.MISSING_MODULE if is_module else rules.MISSING_NAME
        what = imported.module if is_module else f"`{imported.name}` from {imported.module}"
        message = f"{importing.title.capitalize()} imports {what}, but {removing.title} {self._cause(fault, importing)}"
        is_certain = not (imported.conditional or fault.is_disputed or self._is_relied_on(fault, importing, removing))
        severity = Severity.CRITICAL if is_certain else Severity.MAJOR
        return rule.finding(path, imported.line, message, self._merged.spell(imported), severity=severity, key=what)

    def _cause(self, fault: Break, importing: Side) -> str:
        source = fault.source.rstrip("/")
        if fault.answer is Answer.NO_NAME:
            return f"removed or renamed it, and {self._merged.files(fault.path, fault.imported.module)[0]} lacks it"
        if self._merged.snapshot.exists(source):
            return f"changed the way from {fault.path} to {source}"
        moved = importing.merged_path(source)
        return f"moved {source} to {moved}" if moved else f"removed {source}"

    def _is_relied_on(self, fault: Break, importing: Side, removing: Side) -> bool:
        """Whether the removing side itself still imports the thing. Then it may supply it in a way not seen here."""
        imported, catalog = fault.imported, removing.catalog
        word = imported.name if fault.answer is Answer.NO_NAME else re.split(r"[./]", imported.module.rstrip("/"))[-1]
        paths = [path for path in catalog.snapshot.paths_with([word]) if language_name(path) == self._language]
        return any(
            not other.guarded
            and (fault.answer is Answer.NO_MODULE or other.name == imported.name)
            and fault.source in importing.catalog.files(path, other.module)
            and catalog.answer(path, other) is fault.answer
            for path in paths
            for other in catalog.uses(path)
        )
