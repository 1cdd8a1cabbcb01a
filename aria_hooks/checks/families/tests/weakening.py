"""Assertions that a change takes away with nothing in their place."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from aria_hooks.checks.bare_code import block_at, is_comment
from aria_hooks.checks.families.tests.assertions import is_always_true
from aria_hooks.checks.families.tests.rules import ASSERTION_REMOVED
from aria_hooks.checks.families.tests.source import Source, Version
from aria_hooks.checks.novelty import added_text, has_any, removed_text
from aria_hooks.checks.paths import is_product_code
from aria_hooks.repo.change import Change
from aria_hooks.repo.patch import Hunk
from aria_hooks.report import Finding, Severity

_ASSERTION_WORDS = (
    "assert",
    "xpect",
    "should",
    "verify",
    "fail",
    "raises",
    "t.E",
    "t.F",
    "refute",
    "must_",
    "require.",
)
_ANNOUNCED = (
    r"(?i)^(?!.*\b(?:fail|flak|brok))(?:\w+: )?(?:remov|delet|drop)\w* (?:.{3,80}\b(?:test|spec|assert)|tests? for )"
)
_FEATURE_LINES = 5  # product code that shrinks by this much has lost a behaviour, and its checks go with it


def check_removed_assertions(change: Change, sources: list[Source]) -> Iterator[Finding]:
    """A removal that a commit's subject announces is no accident, and is hidden from nobody."""
    for finding in _removals(sources):
        is_announced = any(re.search(_ANNOUNCED, commit.subject) for commit in change.commits)
        yield replace(finding, severity=Severity.MINOR) if is_announced else finding


def _removals(sources: list[Source]) -> Iterator[Finding]:
    losing = [s for s in sources if s.old.changed_tests and has_any(removed_text(s.file), _ASSERTION_WORDS)]
    lost = sum(len(_assertions(source.old)) for source in losing)
    for source in sources:
        if lost <= 0:
            return
        lost -= len(_assertions(source.new))
    product = [source for source in sources if is_product_code(source.file.path)]
    shrinkage = sum(max(0, len(s.old.changed_product) - len(s.new.changed_product)) for s in product)
    is_deprecation = any("eprecat" in added_text(source.file) for source in product)
    if lost <= 0 or shrinkage >= _FEATURE_LINES or is_deprecation:
        return
    retired = {word for source in product for word in _retired_words(source)}
    moved = {line.strip() for source in sources for line in added_text(source.file).split("\n")}
    for source in losing:
        for test, indexes in _weakened_tests(source, moved).items():
            if retired.isdisjoint(_words(" ".join(source.old.raw[index] for index in indexes))):
                yield _finding(source, test, indexes)
    if not any(source.new.changed_tests and _adds_code(source.new) for source in sources):
        yield from (finding for source in losing for finding in _deleted_tests(source, retired))


def _adds_code(version: Version) -> bool:
    return any(map(version.code, version.changed_tests))


def _deleted_tests(source: Source, retired: set[str]) -> Iterator[Finding]:
    """Whole tests, deleted or commented out while what they test is still there."""
    old = source.old
    heads = [old.head_of(index) for index in old.matching(source.dialect.test, old.changed_tests)]
    if heads and retired.isdisjoint(_words(removed_text(source.file))):
        count = "A test was" if len(heads) == 1 else f"{len(heads)} tests were"
        message = f"{count} removed, but not the code under test"
        evidence = "\n".join(f"- {old.raw[head].strip()}" for head in heads)
        fix = "Restore them, or move their assertions to another test."
        yield ASSERTION_REMOVED.finding(source.file.path, _gap(source, heads[0]), message, evidence, fix=fix)


def _retired_words(source: Source) -> set[str]:
    """What the product no longer has: an assertion about it has rightly gone too."""
    removed = " ".join(source.old.raw[index] for index in source.old.changed_product)
    return _words(removed) - _words(source.file.new_text or "")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text))


def _assertions(version: Version) -> list[int]:
    asserts = re.compile(version.dialect.assertion).search
    lines = ((index, version.raw[index][:400].strip()) for index in version.changed_tests)
    return [index for index, line in lines if asserts(line) and not is_comment(line) and not is_always_true(line)]


def _weakened_tests(source: Source, moved: set[str]) -> dict[int, list[int]]:
    """For each test that lives on, the assertions that it lost."""
    old = source.old
    gone, assertions = set(old.changed), set(_assertions(old))
    weakened = defaultdict(list)
    for hunk in source.file.hunks:
        indexes = [n - 1 for n in hunk.old if n - 1 in assertions and old.raw[n - 1].strip() not in moved]
        if indexes and _only_drops_checks(source, hunk, indexes):
            for index in filter(old.code, indexes):
                if (test := old.test_around(index)) is not None and test not in gone:
                    weakened[test].append(index)
    return weakened


def _only_drops_checks(source: Source, hunk: Hunk, assertions: list[int]) -> bool:
    """If the steps before an assertion go too, or something new is written, the test was redesigned."""
    checking = {line for index in assertions for line in block_at(source.old.bare, index)}
    dropped = {source.old.code(n - 1) for n in hunk.old if n - 1 not in checking}
    written = {source.new.code(n - 1) for n in hunk.new}
    unguarded = {source.old.code(index) for index in checking}  # the body of a `with raises` that stays
    return all(code in ("", "}") or code.startswith("if ") for code in dropped) and all(
        code in ("", "pass") or is_always_true(code) or code in unguarded for code in written
    )


def _finding(source: Source, test: int, indexes: list[int]) -> Finding:
    old, file = source.old, source.file
    count = "an assertion" if len(indexes) == 1 else f"{len(indexes)} assertions"
    evidence = "\n".join([old.raw[test].strip(), *(f"- {old.raw[index].strip()}" for index in indexes)])
    message = f"A test lost {count}, and no other check took over"
    return ASSERTION_REMOVED.finding(file.path, _gap(source, indexes[0]), message, evidence)


def _gap(source: Source, old_index: int) -> int | None:
    """The line of the new version where this old line used to be."""
    hunks = source.file.hunks
    hunk = hunks[bisect_right(hunks, old_index + 1, key=lambda hunk: hunk.old.start) - 1]
    return min(hunk.new.start, len(source.file.new_lines)) or None
