"""New logic in a change that touches no test."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from aria_hooks.checks.bare_code import block_at, is_comment
from aria_hooks.checks.families.tests.dialect import Dialect, dialect_of
from aria_hooks.checks.families.tests.rules import MISSING
from aria_hooks.checks.families.tests.source import Source, Version, needs_tests
from aria_hooks.checks.novelty import added_text
from aria_hooks.checks.paths import is_fixture, is_test, is_vendored, name_of, suffix_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Severity

MIN_BRANCHES_IN_NEW_FUNCTIONS = 2
MIN_BRANCHES = 3
MAX_SOURCES_PER_TEST_FILE = 10
SMALL_PROJECT = 30  # source files; one test file is then enough to show the habit
_COMMON_NAMES = ("index", "main", "utils", "util", "helpers", "__init__", "mod", "lib")
_SAMPLE = 2000  # paths
_TELLING_LINE = 12  # characters; shorter lines recur by chance
_FEWEST_MOVED = 10
_MOVED_SHARE = 0.7
_COMPONENTS = ("jsx", "tsx")


def check_missing(change: Change, sources: list[Source], measured: frozenset[str]) -> Iterator[Finding]:
    """`measured` are the paths for which a coverage report gives the real answer."""
    if change.base.is_empty or any(map(_is_test_change, change.files)) or any(s.new.changed_tests for s in sources):
        return
    product = [source for source in sources if needs_tests(source.file.path)]
    if not any(_may_add_logic(source.new) for source in product):
        return
    gains = {source: _branches(source.new, source.new.changed_product) for source in product}
    gained: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for source in product:
        gained.update(gains[source])
        lost.update(_branches(source.old, source.old.changed_product))
    gained, lost = gained - lost, lost - gained  # moved lines cancel out
    if gained.total() <= 2 * lost.total():
        return  # mostly a rewrite, which the tests that exist still cover
    old_names = {source.old.function_name(index) for source in product for index in source.old.changed_product}
    found = []
    habits = cache(lambda: _Habits(change.base))
    for source in product:
        growth = min((gains[source] & gained).total(), gained.total() - lost.total())
        if source.file.path not in measured and (finding := _new_logic(source, growth, old_names, habits)):
            found.append((source, finding))
    # The audit may have been narrowed to some paths; a test outside them is still a test.
    if found and not any(map(_is_test_change, Change(change.base, change.head).files)):
        known = {line.strip() for file in change.files for line in file.old_lines}
        for source, finding in found:
            if not _is_moved(source.new, known) and habits().covers_code_like(source):
                yield finding


def _is_moved(new: Version, known: set[str]) -> bool:
    """Moved or copied from anywhere in the change, such as a script, and adapted a little on the way."""
    lines = [line for index in new.changed_product if len(line := new.raw[index].strip()) >= _TELLING_LINE]
    return len(lines) >= _FEWEST_MOVED and sum(line in known for line in lines) >= _MOVED_SHARE * len(lines)


def _is_test_change(file: FileChange) -> bool:
    if file.new is None or file.new == file.old:
        return False
    if is_test(file.path) or is_fixture(file.path) or suffix_of(file.path) in ("snap", "feature", "bats"):
        return True
    doctest = {"py": ">>> ", "rs": "/// assert"}.get(suffix_of(file.path))
    return doctest is not None and doctest in added_text(file)


def _may_add_logic(new: Version) -> bool:
    """Judged on raw lines, which can only count too much."""
    lines = [new.raw[index][:400].strip() for index in new.changed_product]
    branches = sum(len(re.findall(new.dialect.branch, line)) for line in lines if not is_comment(line))
    return branches >= MIN_BRANCHES or (branches > 0 and any(re.match(new.dialect.function, line) for line in lines))


def _branches(version: Version, indexes: Iterable[int]) -> Counter[str]:
    """How many branches each line of code has."""
    branch = re.compile(version.dialect.branch)
    # Blanking costs a pass over the file, so it waits for a line that looks the part.
    lines = (version.code(index) for index in indexes if branch.search(version.raw[index][:400].strip()))
    return Counter(code for code in lines for _ in branch.finditer(code))


def _new_logic(
    source: Source, growth: int, old_names: set[str | None], habits: Callable[[], _Habits]
) -> Finding | None:
    if not growth:
        return None
    new = source.new
    functions = {
        index: name for index in new.changed_product if (name := new.function_name(index)) and name not in old_names
    }
    inside = {line for index in functions for line in block_at(new.bare, index)}.intersection(new.changed_product)
    branches = min(growth, _branches(new, inside).total())
    is_extension = len(new.changed_product) > 2 * len(source.old.changed_product)  # rather than a rewrite
    if is_extension and growth >= MIN_BRANCHES and branches < MIN_BRANCHES_IN_NEW_FUNCTIONS:
        first = next(index for index in new.changed_product if _branches(new, [index]))
        return MISSING.finding(
            source.file.path, first + 1, f"{growth} new branches, and no test changed", new.raw[first]
        )
    if not branches:
        return None
    names = list(dict.fromkeys(functions.values()))
    listed = ", ".join(f"`{name}`" for name in names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
    message = f"New logic in {listed} ({branches} branch{'es' * (branches > 1)}), and no test changed"
    is_helper = all(name.startswith("_") or (name[0].islower() and source.file.path.endswith(".go")) for name in names)
    # In a large project, one new branch is mostly glue that the existing tests already pass through.
    is_slight = branches < MIN_BRANCHES_IN_NEW_FUNCTIONS and (is_helper or not habits().is_small)
    severity = Severity.MINOR if is_slight else Severity.MAJOR
    return MISSING.finding(source.file.path, min(functions) + 1, message, new.raw[min(functions)], severity=severity)


class _Habits:
    """Which kinds of code a project tests. A tested back end says nothing about its untested front end."""

    def __init__(self, base: Snapshot) -> None:
        self._base = base
        self._tests: Counter[object] = Counter()
        self._sources: Counter[object] = Counter()
        self._tested_names: set[tuple[object, str]] = set()
        for path in base.paths[:: len(base.paths) // _SAMPLE + 1]:
            if dialect_of(path) is None or is_vendored(path):
                continue
            if is_test(path):
                self._tests[_kind(path)] += 1
                self._tested_names.add((_kind(path), _subject(path)))
            elif needs_tests(path):
                self._sources[_kind(path)] += 1

    @property
    def is_small(self) -> bool:
        return self._sources.total() <= SMALL_PROJECT

    def covers_code_like(self, source: Source) -> bool:
        path = source.file.old_path
        tests, sources = self._tests[_kind(path)], self._sources[_kind(path)]
        if tests and sources <= max(SMALL_PROJECT, tests * MAX_SOURCES_PER_TEST_FILE):
            return True
        if (_kind(path), _subject(path)) in self._tested_names and _subject(path) not in _COMMON_NAMES:
            return True
        return suffix_of(path) == "rs" and bool(self._base.paths_with(["#[cfg(test)]", "#[test]"], ["*.rs"]))


def _kind(path: str) -> tuple[Dialect | None, bool]:
    return dialect_of(path), suffix_of(path) in _COMPONENTS


def _subject(path: str) -> str:
    """`cart` for both cart.py and test_cart.py."""
    return re.sub(r"^test_|_?(?:tests?|spec)$", "", name_of(path).partition(".")[0].lower())
