"""Lets a runner's call at an ordinary commit end without loading git, while nothing about the hooks has changed."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aria_hooks import __version__
from aria_hooks.storage import recall, remember

NOT_A_MERGE = "aria-audit: not a merge, so nothing was audited."
_NOTE = "aria-audit/gate-is-whole"
_SIGNS_OF_A_MERGE = ("MERGE_HEAD", "SQUASH_MSG", "aria-audit/unfinished")  # as in shim.sh
_OTHER_EVENTS = ("ARIA_AUDIT_EVENT", "PRE_COMMIT_FROM_REF", "PRE_COMMIT_IS_SQUASH_MERGE", "GITHEAD_")


def has_nothing_to_do() -> bool:
    index = os.environ.get("GIT_INDEX_FILE")
    if not index or any(name.startswith(_OTHER_EVENTS) for name in os.environ):
        return False
    git_dir = Path(index).parent  # anywhere else, there is no note
    state, *watched = recall(git_dir / _NOTE).split("\0")
    return state == _state_of(watched) and not any((git_dir / sign).exists() for sign in _SIGNS_OF_A_MERGE)


def note_whole_gate(git_dir: Path, watched: Sequence[Path]) -> None:
    """`watched` are the files and folders whose change could open the gate or turn the audit off."""
    paths = list(map(str, watched))
    with suppress(UnicodeError):
        remember(git_dir / _NOTE, "\0".join([_state_of(paths), *paths]))


def _state_of(paths: Sequence[str]) -> str:
    return repr([sys.executable, __version__, [list(_stamps(Path(path))) for path in paths]])


def _stamps(path: Path) -> Iterator[object]:
    for file in sorted(path.glob("*")) if path.is_dir() else [path]:
        with suppress(OSError):
            status = file.stat()
            yield file.name, status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size
