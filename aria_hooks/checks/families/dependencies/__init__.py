"""Lock files that fall behind their manifest, and dependencies that can change under the project."""

from collections.abc import Iterator

from aria_hooks.checks.paths import folders_of, is_fixture, is_vendored, name_of, suffix_of
from aria_hooks.checks.rule import Context, Example, Rule
from aria_hooks.report import Category, Finding, Severity

_BEFORE = {"Gemfile": 'gem "rack"\n', "Gemfile.lock": "DEPENDENCIES\n  rack\n"}
_ADDED = {"Gemfile": 'gem "puma"\ngem "rack"\n'}
STALE_LOCK = Rule(
    "dependencies.stale-lock",
    Severity.MAJOR,
    Category.DEPENDENCIES,
    "A manifest's dependencies changed and its lock file did not",
    "Refresh the lock file and commit it.",
    bad=Example(_ADDED, _BEFORE),
    good=Example({**_ADDED, "Gemfile.lock": "DEPENDENCIES\n  puma\n  rack\n"}, _BEFORE),
)
MOVING_REF = Rule(
    "dependencies.moving-ref",
    Severity.MAJOR,
    Category.DEPENDENCIES,
    "A new dependency follows a git branch",
    "Pin it to a commit, a tag or a published release.",
    bad=Example({"requirements.txt": "tool @ git+https://example.com/tool.git@main\n"}),
    good=Example({"requirements.txt": "tool @ git+https://example.com/tool.git@v1.4.0\n"}),
    cwe=829,
)
RULES = (STALE_LOCK, MOVING_REF)

_MANIFESTS = frozenset(
    {"package.json", "composer.json", "pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "Cargo.toml", "go.mod"}
    | {"Gemfile", "Podfile", "mix.exs", "pubspec.yaml"}
)


def check(context: Context) -> Iterator[Finding]:
    change = context.change
    manifests = [file for file in change.files if kind_of(file.path)]
    if manifests := [file for file in manifests if not (is_fixture(file.path) or is_vendored(file.path))]:
        from aria_hooks.checks.families.dependencies.findings import findings_in

        yield from findings_in(change, manifests)


def kind_of(path: str) -> str | None:
    name = name_of(path)
    if name in _MANIFESTS:
        return name
    is_list = suffix_of(name) in ("txt", "in") and ("requirements" in name or "requirements" in folders_of(path))
    return "requirements" if is_list else None
