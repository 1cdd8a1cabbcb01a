"""New tests that cannot fail."""

import re
from collections.abc import Iterator
from functools import cache

from aria_hooks.checks.bare_code import MAX_BLOCK_LINES, block_at, indent_of, is_comment
from aria_hooks.checks.families.tests.helpers import Helpers
from aria_hooks.checks.families.tests.rules import NO_ASSERTION
from aria_hooks.checks.families.tests.source import Source, Version
from aria_hooks.checks.novelty import Spot, added_text, findings_at, has_any, introduced
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding

_CHECKING_WORDS = "assert|expect|should|verif|\\.validate|check|fail|must|ensure|require|assume|snapshot"
_PLAIN_CHECKS = ("assert ", ".assert", "assertEq", "assert_", "expect(", ".raises(", "t.Error", "t.Fatal")
_ALWAYS_TRUE = (
    r"(?i)(?:self\.|assert\.)?assert(?:true|!|\.ok)?[ (](?:true|1)\)?;?$|expect\((true|1)\)\.to(?:be|equal)\(\1\);?$"
)
# The author's way to say that running without an error is the whole test.
_SMOKE = (
    r"(?i)(?:no|n'?t|never|without)[\w ]{0,20}?(?:rais|throw|crash|panic|error|fail|exception|warn|hang|blow|leak)"
    r"|smoke|compile|import|loads|race\b|deadlock|noop|no-op|no_op|do(?:es)?[_ ]?nothing"
)
_ACCEPTS = r"(?i)accept|allow|ignore|tolerat|handles|passes|parses|runs|succeeds"


def check_empty_tests(head: Snapshot, sources: list[Source]) -> Iterator[Finding]:
    helpers = cache(lambda dialect: Helpers(head, dialect))
    now = [
        spot
        for source in sources
        if source.new.changed_tests and has_any(added_text(source.file), source.dialect.test_words)
        for spot in _empty_tests(source.new)
        if not helpers(source.dialect).any_checks(_calls(source.new, spot.line - 1))
    ]
    if now:
        before = (spot for source in sources for spot in _empty_tests(source.old))
        yield from findings_at(NO_ASSERTION, introduced(now, before))


def _calls(version: Version, head: int) -> set[str]:
    body = " ".join(map(version.code, block_at(version.bare, head)[1:]))
    return set(re.findall(r"\b(\w+)[( ]", body + " "))


def _empty_tests(version: Version) -> Iterator[Spot]:
    if not version.dialect.collects(version.file.name):
        return
    starts = re.compile(version.dialect.test).match
    raw = version.raw
    for first in version.changed_tests:
        if not starts(raw[first][:400].strip()):
            continue
        head = version.head_of(first)
        if _plainly_checks(raw, head) or not version.code(first) or not version.dialect.is_run(version.bare, first):
            continue
        if not _is_excused(version, first, head) and not _can_fail(version, head):
            yield Spot(version.file, head + 1, "test", raw[head])


def _plainly_checks(raw: list[str], head: int) -> bool:
    """Clears nearly every test without a pass over its file."""
    indent = indent_of(raw[head])
    for line in raw[head + 1 : head + MAX_BLOCK_LINES]:
        bare = line.lstrip()
        if bare and len(line) - len(bare) <= indent and bare[0] != ")":
            return False
        if has_any(bare, _PLAIN_CHECKS) and not is_comment(bare) and not is_always_true(bare):
            return True
    return False


def is_always_true(code: str) -> bool:
    is_constant = len(code) < 40 and has_any(code, ("(True)", "(true)", "t True", "t true", "(1)", "t 1"))
    return is_constant and re.match(_ALWAYS_TRUE, code.rstrip()) is not None


def _is_excused(version: Version, first: int, head: int) -> bool:
    """Marked as a smoke test, skipped, expected to throw, too long to read, or without a body."""
    block = block_at(version.bare, head)
    notes = [line for line in version.raw[block.start : block.stop] if is_comment(line) or '"""' in line]
    decorations = " ".join(map(version.code, {*version.annotations_of(head), *range(first, head)}))
    last = next((code for code in map(version.code, reversed(block[1:])) if any(map(str.isalpha, code))), "")
    ends_in_call = has_any(last, "(.") and not re.search(r" :?= |print|log|assert|expect", last)
    code = " ".join(map(version.code, block))
    has_no_body = re.match(r"[\w.]+\(", code) and not re.search(r"\{|=>|\bdo\b", code)  # as in `it("adds", helper)`
    return bool(
        len(block) >= MAX_BLOCK_LINES
        or has_no_body
        or re.search(_SMOKE, " ".join([version.raw[head], *notes]))
        or (ends_in_call and re.search(_ACCEPTS, version.raw[head]))
        or re.search(r"(?i)skip|ignore|disabled|expect|should|fail|raises|timeout|abstract|warn", decorations)
        or list(version.matching(version.dialect.skip_statement, block))
    )


def _can_fail(version: Version, head: int) -> bool:
    """By a check of its own, or through a helper that holds one or that is out of sight."""
    functions = version.functions
    pending, seen = [head], {head}
    while pending:
        start = pending.pop()
        lines = [version.code(index) for index in block_at(version.bare, start)]
        lines[0] = re.split(r"[:{]|=>|\bdo\b", lines[0] + ":", maxsplit=1)[1]  # without the name
        lines = [line for line in lines if not is_always_true(line)]
        dialect = version.dialect
        if any(re.search(f"{dialect.assertion}|{dialect.may_fail}", line) for line in lines):
            return True
        body = "\n".join(lines)
        if re.search(rf"{_CHECKING_WORDS}|\bsuper\b|\b_?(?:run_?|do_?)?test\w{{0,60}}\(", body.lower()):
            return True
        if any(name not in functions for name in re.findall(r"\b(?:self|this)\.(\w+)\(", body)):
            return True
        called = {index for name in re.findall(r"\w+", body) for index in functions.get(name, ())} - seen
        seen |= called
        pending += called
        if len(seen) > 20:
            return True
    return False
