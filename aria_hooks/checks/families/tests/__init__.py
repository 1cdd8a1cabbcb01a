"""Whether a change is tested, and whether it weakens the tests that there are."""

from collections.abc import Iterator

from aria_hooks.checks.families.tests import rules
from aria_hooks.checks.paths import is_example, language_of
from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Unaudited

RULES = (rules.MISSING, rules.SKIPPED, rules.FOCUSED, rules.ASSERTION_REMOVED, rules.NO_ASSERTION, rules.UNCOVERED)
MAX_CHANGED_LINES = 50_000


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    if not any(language_of(file.path) for file in change.files):
        return
    from aria_hooks.checks.bare_code import is_written_here
    from aria_hooks.checks.families.tests import assertions, markers, missing, weakening
    from aria_hooks.checks.families.tests.dialect import dialect_of
    from aria_hooks.checks.families.tests.source import Source

    files = [file for file in change.files if is_written_here(file) and not is_example(file.path)]
    sources = []
    for file in files:
        if dialect := dialect_of(file.path):
            if sum(len(hunk.old) + len(hunk.new) for hunk in file.hunks) > MAX_CHANGED_LINES:
                yield Unaudited(
                    file.path, f"the test checks read at most {MAX_CHANGED_LINES:,} changed lines of a file"
                )
            else:
                sources.append(Source(file, dialect))
    yield from markers.check_markers(sources)
    yield from assertions.check_empty_tests(change.head, sources)
    yield from weakening.check_removed_assertions(change, sources)
    measured: frozenset[str] = frozenset()
    if context.settings.coverage_report:
        from aria_hooks.checks.families.tests.coverage import check_coverage

        measured = yield from check_coverage(change, files, context.settings.coverage_report)
    yield from missing.check_missing(change, sources, measured)
