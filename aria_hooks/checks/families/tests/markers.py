"""Tests that a change switches off: by skipping them, or by focusing on others."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from aria_hooks.checks.bare_code import enclosing
from aria_hooks.checks.families.tests.rules import FOCUSED, SKIPPED
from aria_hooks.checks.families.tests.source import Source, Version
from aria_hooks.checks.novelty import Spot, added_text, findings_at, has_any, introduced, removed_text
from aria_hooks.report import Finding

MAX_PER_FILE = 500


def check_markers(sources: list[Source]) -> Iterator[Finding]:
    gaining = [s.new for s in sources if s.new.changed_tests and has_any(added_text(s.file), s.dialect.marker_words)]
    losing = (s.old for s in sources if has_any(removed_text(s.file), s.dialect.marker_words))
    if gaining:
        old = list(losing)
        yield from findings_at(SKIPPED, _new(_skips, gaining, old))
        yield from findings_at(FOCUSED, _new(_focuses, gaining, old))


def _new(find: Callable[[Version], Iterable[int]], new: list[Version], old: list[Version]) -> list[Spot]:
    def spots(versions: list[Version]) -> list[Spot]:
        return [_spot(version, index) for version in versions for index in islice(find(version), MAX_PER_FILE)]

    now = spots(new)
    return introduced(now, spots(old)) if now else []


def _spot(version: Version, index: int) -> Spot:
    """A marker may pass to a renamed test, but not from one test to another."""
    file = version.file
    test = version.test_around(index)
    head = version.raw[version.head_of(index) if test is None else test].strip()
    name = head[title.start() :] if (title := re.search(r"""["'`]""", head)) else head
    other_version = file.old_text if version.is_new else file.new_text
    return Spot(file, index + 1, name if name in (other_version or "") else "renamed", name)


def _focuses(version: Version) -> Iterator[int]:
    return version.matching(version.dialect.focus, version.changed_tests)


def _skips(version: Version) -> Iterator[int]:
    dialect = version.dialect
    for index in version.matching(dialect.skip, version.changed_tests):
        if dialect.is_run(version.bare, index) and not _is_conditional(version, index):
            yield index
    for index in version.matching(dialect.skip_statement, version.changed_tests):
        test = version.test_around(index)
        is_reached = test is not None and test == next(enclosing(version.bare, index))
        if is_reached and not any("return" in line for line in version.bare[test:index]):
            yield index


def _is_conditional(version: Version, index: int) -> bool:
    openers = ("if ", "if(", "else", "elif ", "} else", "unless ", "except")
    return any(version.code(outer).startswith(openers) for outer in enclosing(version.bare, index))
