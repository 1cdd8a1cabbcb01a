"""Looks for each language's signs in source code."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from aria_hooks.checks.bare_code import is_written_here
from aria_hooks.checks.families.security.faults import Fault, TooComplex, new_faults
from aria_hooks.checks.families.security.gates import is_judged_code
from aria_hooks.checks.families.security.languages import language_for
from aria_hooks.checks.families.security.sites import Sign, Site
from aria_hooks.checks.novelty import has_any
from aria_hooks.checks.paths import language_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Unaudited

MAX_SITES = 200  # of one sign in one file


def check(change: Change, files: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
    sources = (file for file in change.files if is_judged_code(file))
    return new_faults([file for file in files if is_written_here(file)], _faults, sources)


def _faults(file: FileChange, text: str) -> Iterator[Fault]:
    language = language_of(file.path) or ""
    reported = set()
    for sign in language_for(language).SIGNS:
        for match in _matches(sign, text):
            site = Site(file.path, language, text, *match.span())
            if not site.is_code or site.is_in_test or not (severity := sign.judge(site)):
                continue
            line = text.count("\n", 0, match.start()) + 1
            if (sign.rule.id, site.statement_start) not in reported:
                reported.add((sign.rule.id, site.statement_start))
                yield Fault(file, line, sign.rule, severity, site.statement)


def _matches(sign: Sign, text: str) -> list[re.Match[str]]:
    if not has_any(text, sign.words.split()) or (sign.needs and not re.search(sign.needs, text)):
        return []
    matches = list(islice(re.finditer(sign.pattern, text), MAX_SITES + 1))
    if len(matches) > MAX_SITES:
        raise TooComplex(f"more than {MAX_SITES} places to judge for {sign.rule.id}")
    return matches
