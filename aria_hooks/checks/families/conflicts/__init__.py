"""What a badly resolved merge leaves behind."""

from collections.abc import Iterator

from aria_hooks.checks.novelty import added_text, has_any
from aria_hooks.checks.paths import suffix_of
from aria_hooks.checks.rule import Context, Example, Rule
from aria_hooks.repo.change import FileChange
from aria_hooks.report import Category, Finding, Severity, Unaudited

MARKER = Rule(
    "merge.conflict-marker",
    Severity.CRITICAL,
    Category.MERGE,
    "A conflict marker was left in the file",
    "Keep the lines that belong, and delete the markers.",
    bad=Example({"notes.txt": "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n"}),
    good=Example({"notes.md": "Heading\n=======\n"}),
)
UNPARSABLE = Rule(
    "merge.unparsable",
    Severity.CRITICAL,
    Category.MERGE,
    "A JSON, YAML, TOML or Python file that parsed before no longer does",
    "Repair the syntax.",
    bad=Example({"a.json": '{"a": 1 "b": 2}\n'}, {"a.json": '{"a": 1}\n'}),
    good=Example({"a.json": '{"a": 1, "b": 2}\n'}, {"a.json": '{"a": 1}\n'}),
)
RULES = (MARKER, UNPARSABLE)

_MARKERS = ("\n<<<<<<<", "\n|||||||", "\n=======", "\n>>>>>>>")
_SYNTAX_BY_SUFFIX = {
    "json": "JSON",
    "jsonc": "JSON",
    "ipynb": "JSON",
    "yaml": "YAML",
    "yml": "YAML",
    "toml": "TOML",
    "py": "Python",
    "pyi": "Python",
}
_SYNTAX_BY_NAME = {
    "composer.lock": "JSON",
    "Pipfile.lock": "JSON",
    "CITATION.cff": "YAML",
    "Pipfile": "TOML",
    "Cargo.lock": "TOML",
    "poetry.lock": "TOML",
    "uv.lock": "TOML",
}
# Other checks read these, and say nothing about one that does not parse.
_MANIFESTS = ("package.json", "composer.json", "plugin.json", "marketplace.json", "pyproject.toml", "Cargo.toml")


def check(context: Context) -> Iterator[Finding | Unaudited]:
    change = context.change
    for file in change.files:
        if file.new_text is None:
            continue
        if has_any(added_text(file), _MARKERS):
            from aria_hooks.checks.families.conflicts.markers import leftover_markers

            findings = list(leftover_markers(change, file))
            yield from findings
            if any(finding.severity is Severity.CRITICAL for finding in findings):
                continue  # the markers are why it does not parse
        syntax = _syntax_of(file)
        if syntax and file.old_text is not None and file.hunks:
            from aria_hooks.checks.families.conflicts.parsing import newly_unparsable

            yield from newly_unparsable(change, file, syntax)
        elif syntax and file.old is None and file.name in _MANIFESTS:
            from aria_hooks.checks.families.conflicts.parsing import added_unparsable

            yield from added_unparsable(file, syntax)


def _syntax_of(file: FileChange) -> str | None:
    return _SYNTAX_BY_NAME.get(file.name) or _SYNTAX_BY_SUFFIX.get(suffix_of(file.path))
