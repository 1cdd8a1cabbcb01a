"""Tells the faults that a change brings from those that it only moves, renames or reformats."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache

from aria_hooks.checks.rule import Rule
from aria_hooks.repo.change import FileChange
from aria_hooks.repo.patch import Line
from aria_hooks.report import Finding


class Spot:
    """A fault in the old or the new version of a file."""

    def __init__(self, file: FileChange, line: int, what: str, context: str = "") -> None:
        self.file = file
        self.line = line
        self.what = what  # the same for faults of one kind
        self.context = "".join(context.split())  # nearby code, which moves with the fault


def introduced(now: Iterable[Spot], before: Iterable[Spot]) -> list[Spot]:
    """Each old fault excuses one new one: in the same place, else moved with its context, else in the same file."""
    likenesses: tuple[Callable[[Spot], Hashable], ...] = (
        lambda spot: (spot.what, spot.context, spot.file.path),
        lambda spot: (spot.what, spot.context),
        lambda spot: (spot.what, spot.file.path),
    )
    new = sorted(now, key=lambda spot: spot.line in spot.file.added_numbers)
    old = list(before)
    for likeness in likenesses:
        new, old = _unmatched(new, old, likeness), _unmatched(old, new, likeness)
    return sorted(new, key=lambda spot: (spot.file.path, spot.line))


def _unmatched(spots: list[Spot], others: list[Spot], likeness: Callable[[Spot], Hashable]) -> list[Spot]:
    spare = Counter(map(likeness, others))
    left = []
    for spot in spots:
        spare[likeness(spot)] -= 1
        if spare[likeness(spot)] < 0:
            left.append(spot)
    return left


def findings_at(rule: Rule, spots: Iterable[Spot], message: str = "") -> Iterator[Finding]:
    """The line is the evidence. A message names `what`, as `{}`. Twins in one file get distinct ids."""
    seen: Counter[tuple[str, str]] = Counter()
    for spot in spots:
        key = spot.what if message else spot.context
        seen[spot.file.path, key] += 1
        evidence = spot.file.new_lines[spot.line - 1]
        key += f" {seen[spot.file.path, key]}"
        yield rule.finding(spot.file.path, spot.line, message.format(spot.what), evidence, key=key)


@lru_cache(maxsize=1024)
def added_text(file: FileChange) -> str:
    """For cheap substring tests. Each line comes after a line end."""
    return _joined(file.added)


@lru_cache(maxsize=1024)
def removed_text(file: FileChange) -> str:
    return _joined(file.removed)


def _joined(lines: Iterable[Line]) -> str:
    return "\n" + "\n".join([line.text for line in lines])


def has_any(text: str, words: Iterable[str]) -> bool:
    return any(map(text.__contains__, words))


def line_above(lines: list[str], index: int) -> str:
    """The nearest line with a word in it: a context for a fault whose own line always looks the same."""
    return next((line for line in reversed(lines[max(0, index - 10) : index]) if any(map(str.isalnum, line))), "")
