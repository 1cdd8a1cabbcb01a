"""Finds the other files that a weakened helper may endanger."""

import re
from collections.abc import Iterator, Sequence

from aria_hooks.checks.paths import is_bundle, name_of
from aria_hooks.repo.change import Change

from .triage import WORDS, Edit, audited_language, reads_request

# Half of many repositories, which git would otherwise read only for us to drop.
_NEVER_AUDITED = [f":(exclude,glob)**/{folder}/**" for folder in ("test", "tests", "vendor", "node_modules")]


def find_callers(change: Change, language: str, edits: Sequence[Edit]) -> Iterator[str]:
    """Files that read requests and name both a weakened helper and its module."""
    weakened, words = [edit for edit in edits if edit.helpers], WORDS[language]
    helpers = sorted({name for edit in weakened for name in edit.helpers})
    naming = change.head.paths_with(helpers, [*(f"*.{suffix}" for suffix in words.suffixes.split()), *_NEVER_AUDITED])
    paths = [path for path in naming if audited_language(path) and change.covers(path)]
    change.head.load_texts(filter(None, map(change.head.entry, paths)))
    for path in paths:
        text = change.head.text(path) or ""
        if reads_request(text, words) and not is_bundle(path, text):
            imported = _imported_names(text)
            if any(_can_see(path, imported, edit.file.path) and _uses(text, edit) for edit in weakened):
                yield path


def _imported_names(text: str) -> set[str]:
    """The words of import statements, and the last steps of quoted paths."""
    statements = " ".join(re.findall(r"\n(?:from|import|lazy) (.{0,200})", f"\n{text}"))
    quoted = re.findall(r"""/([^/"'\s]{1,200}?)(?:\.js)?["']""", text)
    return {*re.findall(r"\w+", statements), *quoted}


def _can_see(path: str, imported: set[str], helper_path: str) -> bool:
    """Whether the file imports the helper's module, or in Go and Java, shares its package."""
    folder, _, name = helper_path.rpartition("/")
    stem, _, suffix = name.partition(".")
    module = name_of(folder) if stem in ("__init__", "index") or suffix == "go" else stem
    is_near = suffix in ("go", "java") and path.rpartition("/")[0] == folder
    return path != helper_path and (is_near or module in imported or name.rpartition(".")[0] in imported)


def _uses(text: str, edit: Edit) -> bool:
    """In a call, or as a decorator."""
    return any(f"{name}(" in text or f"{name}\n" in text for name in edit.helpers)
