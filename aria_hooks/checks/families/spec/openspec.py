"""OpenSpec's delta files, `openspec/changes/<change>/specs/<capability>/spec.md`."""

import re
from collections.abc import Iterator

from aria_hooks.checks.families.spec import rules
from aria_hooks.checks.families.spec.document import Document, Fault, Section

_RENAME = r"[-\s]{0,8}(FROM|TO):\s{0,8}`?###\s{0,8}Requirement:([^`]+)"


def requirement_name(section: Section) -> str:
    match = re.match(r"(?i)(?:requirement|需求) ?[:：](.+)", section.title)
    return match[1].strip() if match else ""


def delta_of(section: Section) -> str:
    """ADDED, MODIFIED, REMOVED or RENAMED, for a section at or under such a heading."""
    titles = (
        re.fullmatch(r"(ADDED|MODIFIED|REMOVED|RENAMED) REQUIREMENTS", s.title.upper()) for s in section.lineage()
    )
    return next((match[1] for match in titles if match), "")


def missing_targets(document: Document) -> Iterator[Fault]:
    """A delta can only change a requirement that the main spec has, or that another open change adds."""
    place = re.fullmatch(r"((?:.*/)?openspec)/changes/[^/]+/(specs/.+/spec\.md)", document.path)
    targets = list(_targets(document))
    if not place or not targets:
        return
    snapshot, main = document.snapshot, f"{place[1]}/{place[2]}"
    deltas = [f"{place[1]}/changes/{change}/{place[2]}" for change in snapshot.listdir(f"{place[1]}/changes")]
    known = {name for path in (main, *deltas) for name in _provided(Document(snapshot, path))}
    for line, name in targets:
        if name not in known:
            problem = f"{main} has no such requirement" if snapshot.exists(main) else f"there is no {main}"
            yield Fault(rules.MISSING_SPEC, line, f'Changes requirement "{name}", but {problem}')


def _targets(document: Document) -> Iterator[tuple[int, str]]:
    for section in document.sections:
        if delta_of(section) in ("MODIFIED", "REMOVED") and requirement_name(section):
            yield section.line, requirement_name(section)
    yield from _renames(document, "FROM")


def _provided(document: Document) -> Iterator[str]:
    yield from (requirement_name(section) for section in document.sections if delta_of(section) in ("", "ADDED"))
    yield from (name for _, name in _renames(document, "TO"))


def _renames(document: Document, end: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(document.markdown.lines, 1):
        match = re.match(_RENAME, line)
        if match and match[1] == end and document.markdown.prose[number - 1]:
            yield number, " ".join(match[2].split())
