"""Changes to the product that have no entry, in a project that writes one with each such change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aria_hooks.checks.families.changelog import MISSING_ENTRY
from aria_hooks.checks.families.changelog.locating import Changelogs, is_entry
from aria_hooks.checks.history import edits_of
from aria_hooks.checks.paths import is_product_code, is_test, name_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.patch import Line
from aria_hooks.report import Finding

COMMITS_SEARCHED = 80
COMMITS_SAMPLED = 20
ENOUGH_SAMPLES = 5
USUAL_SHARE = 0.7  # of like changes that came with an entry

_TOOLING_FOLDERS = frozenset({"doc", "docs", "scripts", "tools", "ci", "benches", "benchmarks", "build", "website"})
_TOOLING_FILES = r"^(?:setup|noxfile|conf|fabfile|tasks|gulpfile|Gruntfile|build)\.\w+$|\.config\.\w+$|^\.|\.pyi$"
_GENERATORS = ("release-please-config.json", ".releaserc", "release.config.", "cliff.toml", ".versionrc", ".chglog")
_INTERNAL = (
    r"(?i)^(?:chore|refactor|docs?|tests?|ci|style|build|revert|bump|lint|format|reformat|clean ?up|tidy)\b"
    r"|\b(?:typos?|typing|type (?:hints?|annotations?)|mypy|pyright|docstrings?|pre-commit|flake8|refactor\w*)\b"
    r"|\blint(?:ing|er)\b"
    r"|^(?:update|upgrade) (?:\w+ )?(?:dependencies|requirements)\b"
)
_ANNOUNCING = (
    r"(?i)^(?:feat|fix|add|implement|support|introduce|deprecate|security)|^\w+(?:\([^()]*\))?!:|^(?:新增|添加|修复)"
)
_NO_ENTRY_WANTED = r"(?i)\b(?:skip|no)[ -](?:changelog|news)\b"


def missing_entries(change: Change, changelogs: Changelogs) -> Iterator[Finding]:
    if any(is_entry(file.path) and file.added for file in change.files):
        return
    by_changelog: dict[tuple[str, ...], list[FileChange]] = defaultdict(list)
    for file in change.files:
        if _is_shipped(file.path) and (places := changelogs.of(file.path)):
            by_changelog[places].append(file)
    visible = {places: files for places, files in by_changelog.items() if _changes_behaviour(files)}
    if not visible or any(name.startswith(_GENERATORS) for name in change.head.listdir()):
        return
    subjects = [commit.subject for commit in change.commits if len(commit.parents) < 2]
    if _is_internal(subjects):
        return
    tests = [file for file in change.files if is_test(file.path)]
    with_entry, sampled = _habit(change, has_tests=bool(tests))
    tests_grow = sum(len(file.added) - len(file.removed) for file in tests) > 0  # a rename only rewrites them
    is_announced = not subjects or any(re.search(_ANNOUNCING, s) and not re.search(_INTERNAL, s) for s in subjects)
    if sampled >= ENOUGH_SAMPLES and not (tests_grow or is_announced):
        return  # in a project of some age, most such changes are upkeep
    # A project with no past yet is taken at its word: it has a changelog, so it means to keep it.
    if (with_entry + 1) / (sampled + 1) >= USUAL_SHARE:
        habit = f"; {with_entry} of the last {sampled} such changes had an entry" if sampled else ""
        yield from (finding for places, files in visible.items() for finding in _report(change, places, files, habit))


def _report(change: Change, places: tuple[str, ...], files: list[FileChange], habit: str) -> Iterator[Finding]:
    folder = next((path for path in places if change.head.listdir(path)), None)
    text = change.head.text(places[0]) or ""
    if not folder and "http" in text and len(text) < 500 and not re.search(r"(?i)\d\.\d|unreleased", text):
        return  # it only points to notes kept elsewhere
    paths = sorted(file.path for file in files)
    changed = paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    yield MISSING_ENTRY.finding(
        places[0],
        1 if text else None,
        f"{places[0]} has no entry for this change",
        f"{changed} changed{habit}",
        fix=f"Add a fragment to {folder}/." if folder else f"Describe the change in {places[0]}.",
        key=" ".join(paths),
    )


def _is_shipped(path: str) -> bool:
    is_tooling = path.startswith(".") or path.partition("/")[0] in _TOOLING_FOLDERS
    return not is_tooling and is_product_code(path) and not re.search(_TOOLING_FILES, name_of(path))


def _changes_behaviour(files: list[FileChange]) -> bool:
    """Not if only comments, layout, or the place of the code changed."""
    added = _tokens(line for file in files for line in _code(file, file.added, file.new_lines))
    return added != _tokens(line for file in files for line in _code(file, file.removed, file.old_lines))


def _code(file: FileChange, changed: Iterable[Line], lines: list[str]) -> Iterator[str]:
    quotes = counted = 0
    for number, text in changed:
        if file.path.endswith(".py"):
            quotes += "".join(lines[counted : number - 1]).count('"""')
            counted = number - 1
        is_comment = text.lstrip().startswith(("#", "//", "/*", "* ", "*/", '"""')) or text.strip() == "*"
        is_bump = re.search(r"""(?i)version\w{0,9} ?= ?["'(]v?\d""", text)
        if not (is_comment or is_bump or quotes % 2 or text.startswith(("import ", "from ", "lazy "))):
            yield text


def _tokens(lines: Iterable[str]) -> Counter[str]:
    return Counter(re.findall(r"""\w+|[^\w\s,;()'"]""", "\n".join(lines)))


def _is_internal(subjects: list[str]) -> bool:
    if any(re.search(_NO_ENTRY_WANTED, subject) for subject in subjects):
        return True
    return bool(subjects) and all(re.search(_INTERNAL, subject) for subject in subjects)


def _habit(change: Change, *, has_tests: bool) -> tuple[int, int]:
    """Of recent changes like this one, how many came with an entry, and how many there were.

    A change with tests is far more often a feature or a fix than one without, so each kind is counted apart.
    """
    commits: dict[int, list[str]] = defaultdict(list)
    began = COMMITS_SEARCHED
    for edit in edits_of(change, COMMITS_SEARCHED):
        commits[edit.age].append(edit.path)
        if edit.old is None and "/" not in edit.path and is_entry(edit.path):
            began = edit.age
    like = [paths for age, paths in commits.items() if age < began and any(map(_is_shipped, paths))]
    same_kind = [paths for paths in like if any(map(is_test, paths)) == has_tests]
    sample = (same_kind if len(same_kind) >= ENOUGH_SAMPLES else like)[:COMMITS_SAMPLED]
    return sum(any(map(is_entry, paths)) for paths in sample), len(sample)
