"""The groups that `version_groups` pins."""

from collections.abc import Iterator, Sequence

from aria_hooks.checks.families.version.agreement import Split, is_behind
from aria_hooks.checks.families.version.linking import Link
from aria_hooks.checks.versions.declaration import Declaration, Move
from aria_hooks.checks.versions.meaning import agree
from aria_hooks.checks.versions.reading import declarations_of, moves_in
from aria_hooks.globs import path_matcher
from aria_hooks.repo.change import Change
from aria_hooks.report import Severity, Unaudited

_PINNED = Link(Severity.CRITICAL, "`version_groups` puts them in one group")


class Groups:
    def __init__(self, change: Change, groups: Sequence[Sequence[str]]) -> None:
        self._change = change
        members = [(group, self._members(group)) for group in groups]
        self.paths = {path for _, paths in members for path in paths}
        self._moving: list[tuple[Sequence[str], list[Move]]] = []
        for group, paths in members:
            if len(paths) > 1 and any(path in change.by_path for path in paths):
                moves = [move for path in paths for move in self._moves(path)]
                if any(move.is_bump or move.is_new for move in moves):
                    self._moving.append((group, moves))

    def splits(self) -> Iterator[Split]:
        for _, moves in self._moving:
            leaders = [move.new for move in moves if move.new and (move.is_bump or move.is_new)]
            for ahead in leaders:
                yield from ((ahead, move.new, _PINNED) for move in moves if move.new and is_behind(move, ahead))

    def unreadable(self) -> Iterator[Unaudited]:
        for group, moves in self._moving:
            read = {move.new.path for move in moves if move.new}
            for path in group:
                if not _is_pattern(path) and _plain_path(path) not in read:
                    yield Unaudited(path, "`version_groups` lists it, but no version was found in it")

    def _members(self, group: Sequence[str]) -> list[str]:
        """A plain path names that one file; as a pattern, `package.json` would match at any depth."""
        paths = [_plain_path(path) for path in group if not _is_pattern(path)]
        if patterns := tuple(filter(_is_pattern, group)):
            paths += filter(path_matcher(patterns), self._change.head.paths)
        return list(dict.fromkeys(paths))

    def _moves(self, path: str) -> list[Move]:
        if file := self._change.by_path.get(path):
            moves = list(moves_in(self._change, file))
        else:
            moves = [Move(one, one) for one in declarations_of(self._change.head, path)]
        return _about_the_group([move for move in moves if move.new])


def _about_the_group(moves: list[Move]) -> list[Move]:
    """Of a file's several declarations, such as a chart's two, those that speak for the file's own package."""
    if len(moves) < 2:
        return moves
    own = [move for move in moves if move.new and move.new.role == "own"]
    entries = [move for move in moves if move.new and move.new.role == "reference"]
    main = own or (entries if len(entries) == 1 else moves[:1])
    return [move for move in moves if move in main or (move not in entries and _agreed(move.old, main[0].old))]


def _agreed(one: Declaration | None, other: Declaration | None) -> bool:
    return one is not None and other is not None and agree(one.version, other.version)


def _is_pattern(path: str) -> bool:
    return any(character in path for character in "*?{")


def _plain_path(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").removeprefix("/")
