"""Reads a file's declarations, and works out which package each belongs to."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from aria_hooks.checks.paths import language_of, name_of
from aria_hooks.checks.versions import FORMAT_BY_NAME, format_of, is_aside, source
from aria_hooks.checks.versions.declaration import Declaration, Move, plain_name
from aria_hooks.checks.versions.meaning import is_version
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import Snapshot

# Folders whose manifests describe the project above them.
SATELLITES = frozenset({".claude-plugin", ".codex-plugin", ".cursor-plugin", "src-tauri"})
_SOURCE_FOLDERS = frozenset({"src", "lib", "bin", "cmd", "pkg", "internal", "version", "include", "public"})
_MARKERS = ("go.mod", "SKILL.md")  # of a package, though they hold no version
_VERSION_STEMS = frozenset({"version", "gemversion", "about"})
_ENTRY_STEMS = frozenset({"init", "index", "main", "app", "cli", "lib", "root", "constants", "const", "consts", "meta"})


def moves_in(change: Change, file: FileChange) -> Iterator[Move]:
    old = {found.field: found for found in declarations_of(change.base, file.old_path)} if file.old else {}
    for new in declarations_of(change.head, file.path):
        yield Move(old.pop(new.field, None), new)
    yield from (Move(removed, None) for removed in old.values())


def declarations_of(snapshot: Snapshot, path: str) -> list[Declaration]:
    return [_placed(snapshot, path, found) for found in read(path, snapshot.text(path) or "")]


def read(path: str, text: str) -> list[Declaration]:
    """Empty for a file that does not parse, which is another check's finding."""
    kind, language = format_of(path), language_of(path)
    if kind in ("plain", "named") or not (kind or language):
        found = list(source.plain(text))
    elif kind is None:
        found = list(source.constant(text, language))
        if not found and stem_of(path) in _VERSION_STEMS:
            found = list(source.in_parts(text))
    else:
        from aria_hooks.checks.versions.formats import READERS
        from aria_hooks.documents import DocumentError

        try:
            found = list(READERS[kind](text))
        except DocumentError:
            return []
    return [declaration for declaration in found if is_version(declaration.version)]


def stem_of(path: str) -> str:
    return plain_name(name_of(path).partition(".")[0])


def is_usual_place(path: str) -> bool:
    """For a package's version constant."""
    return stem_of(path) in _VERSION_STEMS or stem_of(path) in _ENTRY_STEMS


def named_like_declarations(paths: Sequence[str], packages: Iterable[str]) -> list[str]:
    """A quick first cut, for trees of any size. It keeps all that `format_of`, `marks_package` and the stems accept."""
    stems = {*_VERSION_STEMS, *_ENTRY_STEMS, *packages, *map(stem_of, (*FORMAT_BY_NAME, *_MARKERS))} - {""}
    endings = ("_version", *(name[1:] for name in FORMAT_BY_NAME if name[0] == "*"))
    lowered = "\0".join(paths).lower()
    plain = lowered.replace("_", "").replace("-", "").replace(" ", "")
    return [
        path
        for path, low, bare in zip(paths, lowered.split("\0"), plain.split("\0"), strict=False)
        if bare.rpartition("/")[2].partition(".")[0] in stems or low.endswith(endings)
    ]


def _placed(snapshot: Snapshot, path: str, found: Declaration) -> Declaration:
    folder, kind = posixpath.dirname(path), format_of(path)
    found = found._replace(path=path, package=plain_name(found.package))
    if name_of(folder) in SATELLITES and (found.role != "reference" or kind == "marketplace"):
        folder = posixpath.dirname(folder)
    if found.role == "reference":
        return found._replace(home=found.home and posixpath.normpath(f"/{folder}/{found.home}").lstrip("/"))
    if kind == "named":  # RAILS_VERSION may be the project's, or a tool's that it pins
        return found._replace(home=folder, package=stem_of(path).removesuffix("version"), role="loose")
    if kind == "chart":
        return found._replace(home=_package_folder(snapshot, posixpath.dirname(folder)))
    is_in_source = name_of(folder) in _SOURCE_FOLDERS or "__init__.py" in snapshot.listdir(folder)
    if kind is None or (kind in ("plain", "json") and is_in_source):
        return _placed_in_source(snapshot, found)
    return found._replace(home=folder)


def _placed_in_source(snapshot: Snapshot, found: Declaration) -> Declaration:
    folder = posixpath.dirname(found.path)
    home = _package_folder(snapshot, folder)
    inner = [part for part in folder.removeprefix(home).split("/") if part and part not in _SOURCE_FOLDERS]
    if format_of(found.path) is None and not is_usual_place(found.path):
        return found._replace(home=home, package=stem_of(found.path), role="loose")
    # Java and Ruby spell one package's name as nested folders.
    if len(inner) > 1 and language_of(found.path) in ("java", "kotlin") and stem_of(found.path) in _VERSION_STEMS:
        inner = inner[-1:]
    is_top = len(inner) <= 1 and (not inner or stem_of(found.path) in (*_VERSION_STEMS, "init", "main"))
    package = found.package or plain_name("".join(inner))
    incidental = not (is_top and _is_only_python_package(snapshot, home, folder))
    return found._replace(home=home, package=package, role="own" if is_top else "loose", incidental=incidental)


def _is_only_python_package(snapshot: Snapshot, home: str, folder: str) -> bool:
    """Then it is what the project ships, whatever name it is published under."""
    if not {"pyproject.toml", "setup.py", "setup.cfg"} & snapshot.listdir(home).keys():
        return False
    parent = posixpath.dirname(folder)
    inits = (posixpath.join(parent, name, "__init__.py") for name in snapshot.listdir(parent))
    return [posixpath.dirname(path) for path in inits if snapshot.exists(path) and not is_aside(path)] == [folder]


def _package_folder(snapshot: Snapshot, folder: str) -> str:
    """The nearest one with a manifest."""
    while folder and not any(map(marks_package, snapshot.listdir(folder))):
        folder = posixpath.dirname(folder)
    return posixpath.dirname(folder) if name_of(folder) in SATELLITES else folder


def marks_package(name: str) -> bool:
    unsure = format_of(name) in (None, "plain", "named", "citation") or name in ("manifest.json", "version.json")
    return not unsure or name in SATELLITES or name in _MARKERS
