"""The files and folders that `architecture` settings name."""

from collections.abc import Callable, Iterable
from functools import cache

from aria_hooks.checks.families.architecture.graph import OUTSIDE
from aria_hooks.checks.imports import language_name
from aria_hooks.checks.imports.interface import folder_of, folders_above, join
from aria_hooks.checks.paths import name_of
from aria_hooks.repo.snapshot import Snapshot

_SOURCE_ROOTS = ("/", "**/src/", "**/src/*/java/", "**/src/*/kotlin/")


class Member:
    """A folder, a file (its suffix is optional), or a glob for either, from the root; or a dotted package."""

    def __init__(self, written: str) -> None:
        self.written = written
        self._path = join(written.replace("\\", "/").strip("/")).removesuffix("/**")
        self._glob: Callable[[str], bool] | None = None
        self._is_pattern = any(mark in self._path for mark in "*?[{")
        parts = self._path.split(".")
        is_dotted = len(parts) > 1 and all(map(str.isidentifier, parts)) and not language_name(self._path)
        if self._is_pattern or is_dotted:
            from aria_hooks.globs import path_matcher

            roots = _SOURCE_ROOTS if is_dotted else ()
            self._glob = path_matcher((f"/{self._path}", *(root + "/".join(parts) for root in roots)))

    def match(self, node: str) -> str | None:
        """The file or folder that holds the node and that this member names."""
        if node.startswith(OUTSIDE):
            return None
        if self._glob is None:
            is_inside = not self._path or node == self._path or node.startswith(f"{self._path}/")
            return self._path if is_inside or _stem(node) == self._path else None
        places = [*reversed(list(folders_above(node))), node, _stem(node)]
        return next((place for place in places if place and self._glob(place)), None)

    def match_own(self, node: str) -> str | None:
        """As `match`, but a file that ties a folder together, such as `index.ts`, is not one of the `folder/*`."""
        place = self.match(node)
        is_index = place == node and name_of(_stem(node)) in ("__init__", "index", "mod", "lib", "main")
        return None if self._is_pattern and is_index else place and _stem(place)

    def exists_in(self, snapshot: Snapshot) -> bool:
        if self._glob:
            return any(self.match(path) is not None for path in snapshot.paths)
        nearby = (join(folder_of(self._path), name) for name in snapshot.listdir(folder_of(self._path)))
        return not self._path or any(self.match(path) is not None for path in nearby)


def ranker(members: Iterable[Member]) -> Callable[[str], int | None]:
    """For a node, the position of the member that names it most closely."""
    numbered = list(enumerate(members))

    @cache
    def rank(node: str) -> int | None:
        places = [(len(place), -index) for index, member in numbered if (place := member.match(node)) is not None]
        return -max(places)[1] if places else None

    return rank


def _stem(node: str) -> str:
    return node.rpartition(".")[0] if language_name(node) else node
