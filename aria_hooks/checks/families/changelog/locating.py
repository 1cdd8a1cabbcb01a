"""Finds the changelog that covers a file."""

from collections.abc import Iterator

from aria_hooks.checks.paths import name_of, suffix_of
from aria_hooks.repo.snapshot import Snapshot

_STEMS = ("changelog", "changes", "history", "news", "releasenotes", "releases")  # the likeliest first
_SUFFIXES = ("", "md", "markdown", "mdx", "rst", "txt", "adoc", "rdoc")
_FRAGMENT_FOLDERS = frozenset(
    {"changelog.d", "changes.d", "news.d", "newsfragments", ".changeset", ".changes", ".changelog"}
)
# These are also names of source folders, so they count only when they hold nothing like source.
_PLAIN_FRAGMENT_FOLDERS = frozenset({"changelog", "changelogs", "changes", "news", "releasenotes", "release-notes"})


def is_changelog(path: str) -> bool:
    return _stem(path) in _STEMS and suffix_of(path) in _SUFFIXES


def is_entry(path: str) -> bool:
    """A changelog, or a fragment of one."""
    folders = path.lower().split("/")[:-1]
    if is_changelog(path) or _FRAGMENT_FOLDERS.intersection(folders):
        return True
    is_text = suffix_of(path) in (*_SUFFIXES, "yaml", "yml") or name_of(path)[0].isdigit()
    return is_text and "openspec" not in folders and bool(_PLAIN_FRAGMENT_FOLDERS.intersection(folders))


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0].lower().replace("-", "").replace("_", "")


class Changelogs:
    def __init__(self, base: Snapshot, head: Snapshot) -> None:
        self._base = base
        self._head = head
        self._found: dict[str, tuple[str, ...]] = {}

    def of(self, path: str) -> tuple[str, ...]:
        """The changelog files, then the fragment folders, of the nearest folder above `path` that has any."""
        folder = path.rpartition("/")[0]
        if folder not in self._found:
            # Deeper folders are rarely packages, and each one read costs time.
            found = tuple(filter(self._base.exists, self._within(folder))) if folder.count("/") < 2 else ()
            self._found[folder] = found or (self.of(folder) if folder else ())
        return self._found[folder]

    def _within(self, folder: str) -> Iterator[str]:
        places = [f"{folder}/"] if folder else ["", "docs/", "doc/"]
        entries = {place + name: entry for place in places for name, entry in self._head.listdir(place[:-1]).items()}
        files = [path for path, entry in entries.items() if entry.is_file and is_changelog(path)]
        yield from sorted(files, key=lambda path: (path.count("/"), _STEMS.index(_stem(path)), len(path)))
        yield from (path for path, entry in entries.items() if entry.is_dir and self._holds_fragments(path))

    def _holds_fragments(self, folder: str) -> bool:
        name = name_of(folder).lower()
        if name not in _PLAIN_FRAGMENT_FOLDERS or "/" in folder:
            return name in _FRAGMENT_FOLDERS
        return all(inner[0] == "." or is_entry(f"{folder}/{inner}") for inner in self._head.listdir(folder))
