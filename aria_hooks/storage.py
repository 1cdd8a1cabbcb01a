"""Writes files so that a reader, or a crash, never sees half of one."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes, mode: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remember(path: Path, text: str) -> None:
    """For state that only saves work: a full or read-only disk must not stop an audit."""
    with suppress(OSError):
        write_atomically(path, text.encode())


def recall(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def forget(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
