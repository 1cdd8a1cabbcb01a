"""Runs each test on both versions of the changed specs, and keeps the faults that are new."""

import re
from collections import defaultdict
from collections.abc import Iterator

from aria_hooks.checks.families.spec import completeness, openspec, references, rules
from aria_hooks.checks.families.spec.document import Document, Fault
from aria_hooks.checks.families.spec.references import Repository
from aria_hooks.checks.markdown import is_markdown
from aria_hooks.checks.novelty import Spot, findings_at, introduced
from aria_hooks.checks.paths import is_doc, suffix_of
from aria_hooks.checks.rule import Context
from aria_hooks.globs import path_matcher
from aria_hooks.repo.change import FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Unaudited

MAX_SPEC_CHARACTERS = 1_000_000
# A template is meant to have blanks, and an archived change describes the past.
_NOT_A_LIVE_SPEC = r"(?i)(?:^|/)(?:archived?|_?templates)/|(?:^|/)(?:adr|rfc|spec)?[\d_.-]*template\.\w+$"


def audit_specs(context: Context) -> Iterator[Finding | Unaudited]:
    change, is_spec = context.change, path_matcher(context.settings.spec_paths)
    files = []
    for file in change.files:
        if not is_spec(file.path) or not (is_doc(file.path) or suffix_of(file.path) == "txt"):
            continue
        if max(len(file.new_text or ""), len(file.old_text or "")) > MAX_SPEC_CHARACTERS:
            yield Unaudited(file.path, f"the spec is longer than {MAX_SPEC_CHARACTERS:,} characters")
        elif not re.search(_NOT_A_LIVE_SPEC, file.path):
            files.append(file)
    now = _spots(change.head, {file.path: file for file in files if file.new})
    before = _spots(change.base, {file.old_path: file for file in files if file.old}) if now else {}
    for rule in rules.RULES:
        yield from findings_at(rule, introduced(now.get(rule.id, ()), before.get(rule.id, ())), "{}")


def _spots(snapshot: Snapshot, files: dict[str, FileChange]) -> dict[str, list[Spot]]:
    repository = Repository(snapshot)
    by_rule = defaultdict(list)
    for path, file in files.items():
        document = Document(snapshot, path)
        for rule, line, message in dict.fromkeys((f.rule.id, f.line, f.message) for f in _faults(document, repository)):
            by_rule[rule].append(Spot(file, line, message, document.markdown.lines[line - 1][:200]))
    return by_rule


def _faults(document: Document, repository: Repository) -> Iterator[Fault]:
    yield from completeness.placeholders(document)
    yield from references.missing_files(document, repository)
    yield from references.missing_decisions(document, repository)
    yield from references.missing_versions(document, repository)
    if is_markdown(document.path):  # other markups write headings in other ways
        yield from completeness.empty_sections(document)
        yield from completeness.unverifiable_requirements(document)
        yield from openspec.missing_targets(document)
