"""The credentials on the lines that a change adds, at its tip and in the commits that it brings."""

import threading
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from aria_hooks.checks.credentials import find_secrets
from aria_hooks.checks.credentials.keys import may_hold_key
from aria_hooks.checks.credentials.secret import Secret
from aria_hooks.checks.paths import language_of, suffix_of
from aria_hooks.repo.change import DIFF_OPTIONS, Change, Commit, split_lines
from aria_hooks.repo.git import decode_path
from aria_hooks.repo.snapshot import BINARY_PROBE_BYTES, MAX_FILE_BYTES, Entry, decode_text
from aria_hooks.report import Unaudited

_MARKUP = frozenset({"html", "vue", "svelte", "erb", "md", "mdx", "rst", "ipynb", "tf", "sql", "lua", "dart", "gradle"})


class Sighting(NamedTuple):
    secret: Secret
    path: str
    line: int
    nearby: tuple[str, ...]  # the line above and the line itself
    commit: str = ""  # set when it was seen in history rather than at the tip


class Version(NamedTuple):
    """A file as one commit left it."""

    commit: str
    path: str
    entry: Entry
    earlier: tuple[Entry, ...]  # in each parent


_added: WeakKeyDictionary[Change, tuple[Sighting | Unaudited, ...]] = WeakKeyDictionary()
_lock = threading.Lock()


def added_secrets(change: Change) -> tuple[Sighting | Unaudited, ...]:
    """The tip first, then history from oldest to newest. The check and the masker share one scan."""
    with _lock:
        if change not in _added:
            _added[change] = (*_at_tip(change), *_in_history(change))
        return _added[change]


def removed_secrets(change: Change) -> Iterator[Sighting]:
    for file in change.files:
        if numbers := [number for hunk in file.hunks for number in hunk.old]:
            yield from _scan(file.old_path, file.old_text or "", file.old_lines, set(numbers))


def _at_tip(change: Change) -> Iterator[Sighting]:
    for file in change.files:
        if file.new and file.added_numbers:
            lines = split_lines(file.new_text)  # not `new_lines`, which would keep those of every file
            yield from _scan(file.path, file.new_text or "", lines, file.added_numbers)


def _scan(path: str, text: str, lines: Sequence[str], numbers: Collection[int]) -> Iterator[Sighting]:
    """Reads the line above each too, which may hold the name, and all of a file with a key, whose header may be old."""
    is_whole = len(numbers) == len(lines) or may_hold_key(text)
    read = range(1, len(lines) + 1) if is_whole else sorted({*numbers, *(n - 1 for n in numbers)} - {0})
    excerpt = lines if is_whole else [lines[number - 1] for number in read]
    bare_values = language_of(path) in (None, "bash") and suffix_of(path) not in _MARKUP
    secrets = list(find_secrets("\n".join(excerpt), bare_values=bare_values))
    ends = list(accumulate(len(line) + 1 for line in excerpt)) if secrets else []
    for secret in secrets:
        first, last = (bisect_right(ends, offset) for offset in secret.span)
        if number := next((n for n in read[first : last + 1] if n in numbers), 0):
            yield Sighting(secret, path, number, tuple(lines[max(0, number - 2) : number]))


def _in_history(change: Change) -> Iterator[Sighting | Unaudited]:
    known: dict[str, set[str]] = {}  # by path: lines that were scanned, or that this change did not bring
    read: set[tuple[str, str]] = set()
    for commit, path, entry, earlier in _versions(change):
        if (
            not entry.is_file
            or not change.includes(path)
            or (path, entry.oid) in read
            or _is_final(change, path, entry)
        ):
            continue
        content = change.head.content(entry)
        if content is None or b"\0" in content[:BINARY_PROBE_BYTES]:
            yield from _unreadable(change, Version(commit, path, entry, earlier), content)
            continue
        seen = known.setdefault(path, set())
        for old in earlier:
            if (path, old.oid) not in read:
                seen.update(split_lines(decode_text(change.base.content(old) or b"")))
        read.update((path, version.oid) for version in (entry, *earlier))
        lines = split_lines(text := decode_text(content))
        if numbers := {number for number, line in enumerate(lines, 1) if line not in seen}:
            seen.update(lines[number - 1] for number in numbers)
            yield from (sighting._replace(commit=commit) for sighting in _scan(path, text, lines, numbers))


def _is_final(change: Change, path: str, entry: Entry) -> bool:
    file = change.by_path.get(path)
    return entry == (file.new if file else change.head.entry(path))


def _unreadable(change: Change, version: Version, content: bytes | None) -> Iterator[Unaudited]:
    start = change.git.read_start(version.entry.oid, BINARY_PROBE_BYTES) if content is None else content
    subject = f"{version.path} in commit {version.commit[:12]}"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        yield Unaudited(subject, "not searched for secrets: it is UTF-16, not UTF-8")
    elif b"\0" not in start[:BINARY_PROBE_BYTES]:
        yield Unaudited(subject, f"not searched for secrets: larger than {MAX_FILE_BYTES >> 20} MiB")


def _versions(change: Change) -> Iterable[Version]:
    """One process for all commits. For a merge, `-c` lists the files that differ from every parent."""
    commits = change.commits
    if not commits or _equals_change(change, commits):
        return ()
    listed = "".join(f"{commit.oid}\n" for commit in commits).encode()
    raw = change.git.run("diff-tree", "--stdin", "--root", "-c", "--raw", "-z", *DIFF_OPTIONS, stdin=listed)
    return _parse_versions(iter(decode_path(raw).split("\0")[:-1]))


def _equals_change(change: Change, commits: Sequence[Commit]) -> bool:
    if len(commits) > 1:
        return False
    return change.git.resolve(f"{commits[0].oid}^{{tree}}") == change.head.tree


def _parse_versions(fields: Iterator[str]) -> Iterator[Version]:
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *columns, status = field.lstrip(":").split()
        count = len(columns) // 2
        *earlier, entry = (Entry(int(mode, 8), oid) for mode, oid in zip(columns[:count], columns[count:], strict=True))
        path = next(fields)
        if status[0] == "R" and len(earlier) == 1:
            path = next(fields)
        yield Version(commit, path, entry, tuple(earlier))
