"""Changes and releases that the project's changelog does not record."""

from collections.abc import Iterator

from aria_hooks.checks.families.changelog.locating import Changelogs
from aria_hooks.checks.rule import Context, Example, Rule
from aria_hooks.report import Category, Finding, Severity

_LOG = "# Changelog\n\n## Unreleased\n\n## 1.0.0\n\n- First release.\n"
_BEFORE = {"CHANGELOG.md": _LOG, "VERSION": "1.0.0\n", "shop.py": "def total(prices):\n    return sum(prices)\n"}
_FEATURE = {"shop.py": "def total(prices, tax=0):\n    return sum(prices) * (1 + tax)\n"}
MISSING_ENTRY = Rule(
    "changelog.missing-entry",
    Severity.MAJOR,
    Category.CHANGELOG,
    "A change that users will see has no changelog entry",
    "Describe the change in the changelog.",
    bad=Example(_FEATURE, _BEFORE),
    good=Example({**_FEATURE, "CHANGELOG.md": _LOG.replace("## 1", "- `total` can add tax.\n\n## 1")}, _BEFORE),
)
MISSING_VERSION = Rule(
    "changelog.missing-version",
    Severity.MAJOR,
    Category.CHANGELOG,
    "A new version has no changelog entry",
    "Add a section for the version.",
    bad=Example({"VERSION": "1.1.0\n"}, _BEFORE),
    good=Example({"VERSION": "1.1.0\n", "CHANGELOG.md": _LOG.replace("Unreleased", "1.1.0")}, _BEFORE),
)
RULES = (MISSING_ENTRY, MISSING_VERSION)


def check(context: Context) -> Iterator[Finding]:
    change = context.change
    changelogs = Changelogs(change.base, change.head)
    if change.base.is_empty or not any(changelogs.of(file.path) for file in change.files):
        return
    from aria_hooks.checks.families.changelog.entries import missing_entries
    from aria_hooks.checks.families.changelog.releases import missing_versions

    releases = list(missing_versions(change, changelogs))
    findings = releases or missing_entries(change, changelogs)
    yield from (finding for finding in findings if change.covers(finding.path))
