"""Version declarations that belong to one package must agree."""

from collections.abc import Iterator

from aria_hooks.checks.rule import Context, Example, Rule
from aria_hooks.checks.versions import moves_of
from aria_hooks.report import Category, Finding, Severity, Unaudited

_BEFORE = {"VERSION": "1.2.0\n", "plugin.json": '{"name": "demo", "version": "1.2.0"}\n'}
_BUMPED = {"VERSION": "1.3.0\n", "plugin.json": '{"name": "demo", "version": "1.3.0"}\n'}
MISMATCH = Rule(
    "version.mismatch",
    Severity.CRITICAL,
    Category.VERSION,
    "Files that declare one package's version disagree",
    "Set the same version in every file, or set the files apart with `version_groups`.",
    bad=Example({"VERSION": "1.3.0\n"}, _BEFORE),
    good=Example(_BUMPED, _BEFORE),
)
LAGGING = Rule(
    "version.lagging",
    Severity.MAJOR,
    Category.VERSION,
    "A lock file or README still gives the previous version",
    "Update the version there too.",
    bad=Example(_BUMPED, {**_BEFORE, "README.md": "**Version**: 1.2.0\n"}),
    good=Example({**_BUMPED, "README.md": "**Version**: 1.3.0\n"}, {**_BEFORE, "README.md": "**Version**: 1.2.0\n"}),
)
RULES = (MISMATCH, LAGGING)


def check(context: Context) -> Iterator[Finding | Unaudited]:
    moves = moves_of(context.change)
    if moves or context.settings.version_groups:
        from aria_hooks.checks.families.version.agreement import disagreements

        yield from disagreements(context, moves)
