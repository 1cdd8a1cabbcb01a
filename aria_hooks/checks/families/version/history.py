"""The values that declarations had before the change."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from aria_hooks.checks.history import edits_of
from aria_hooks.checks.versions.declaration import Declaration
from aria_hooks.checks.versions.meaning import agree
from aria_hooks.checks.versions.reading import read
from aria_hooks.errors import GitError
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Entry

MAX_COMMITS = 5000
MAX_VALUES = 8


class Value(NamedTuple):
    version: str
    age: int  # how many commits before the base it was set


class History:
    """Starts git only when asked, and then once for all `paths`."""

    def __init__(self, change: Change, paths: Iterable[str]) -> None:
        self._change = change
        self._paths = sorted(set(paths))
        self._values: dict[Declaration, list[Value]] = {}

    def values(self, declaration: Declaration) -> list[Value]:
        """Newest first, starting with the one in the base."""
        if declaration not in self._values:
            values = self._values[declaration] = [Value(declaration.version, MAX_COMMITS)]
            with suppress(GitError):  # a partial clone lacks old files; what was read so far still counts
                self._trace(declaration, values)
        return self._values[declaration]

    def _trace(self, declaration: Declaration, values: list[Value]) -> None:
        newer = self._change.base.text(declaration.path) or ""
        for age, entry in self._edits[declaration.path]:
            older, current = self._change.base.text_of(entry) or "" if entry else "", values[-1].version
            is_untouched = 0 < newer.count(current) == older.count(current)  # spares most of the parsing
            newer = older
            if is_untouched:
                continue
            was = next((old.version for old in read(declaration.path, older) if old.field == declaration.field), None)
            if was is None or not agree(was, current):
                values[-1] = Value(current, age)
                if was is None or len(values) == MAX_VALUES:
                    return
                values.append(Value(was, MAX_COMMITS))

    @cached_property
    def _edits(self) -> dict[str, list[tuple[int, Entry | None]]]:
        edits = defaultdict(list)
        for edit in edits_of(self._change, MAX_COMMITS, self._paths):
            edits[edit.path].append((edit.age, edit.old))
        return edits
