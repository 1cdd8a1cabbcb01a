"""Documents that a change leaves out of date."""

from collections.abc import Iterator

from aria_hooks.checks.families.docs import rules
from aria_hooks.checks.paths import is_doc, language_of
from aria_hooks.checks.rule import Context
from aria_hooks.report import Finding, Unaudited

RULES = (rules.STALE_REFERENCE, rules.BROKEN_LINK)


def check(context: Context) -> Iterator[Finding | Unaudited]:
    files = context.change.files
    loses_files = any(file.old and (file.new is None or file.path != file.old_path) for file in files)
    linked: set[tuple[str, int]] = set()
    if loses_files or any(is_doc(file.path) for file in files):
        from aria_hooks.checks.families.docs.links import check_links

        for finding in check_links(context):
            linked.add((finding.path, finding.line or 0))
            yield finding
    if loses_files or any(file.old and language_of(file.old_path) for file in files):
        from aria_hooks.checks.families.docs.references import check_references

        yield from check_references(context, linked)
