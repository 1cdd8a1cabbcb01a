"""Reads objects through one long-lived `git cat-file`."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from aria_hooks.errors import GitError

_BATCH = 48  # requests that fit any system's pipe, so that writing them never waits for us to read


class ObjectReader:
    def __init__(self, start: Callable[[], Any]) -> None:
        self._start = start
        self._process: Any = None
        self._lock = threading.RLock()
        self._sizes: dict[str, int] = {}

    def resolve(self, revision: bytes) -> str | None:
        with self._lock:
            [header] = self._headers(b"info", [revision])
        return header[0].decode() if len(header) == 3 and header[2].isdigit() else None

    def sizes(self, oids: Sequence[str]) -> list[int]:
        with self._lock:
            unknown = [oid for oid in oids if oid not in self._sizes]
            for header in self._headers(b"info", [oid.encode() for oid in unknown]):
                self._sizes[header[0].decode()] = self._size_in(header)
            return [self._sizes[oid] for oid in oids]

    def contents(self, oids: Iterable[str]) -> list[bytes]:
        with self._lock:
            return list(map(self._content, self._headers(b"contents", [oid.encode() for oid in oids])))

    def stop(self) -> None:
        """The next request starts git again."""
        with self._lock:
            if self._process is not None:
                with suppress(OSError), self._process as process:
                    process.kill()
                self._process = None

    def leave_to_parent(self) -> None:
        """In a forked child, which starts a git of its own."""
        self._process = None

    def _headers(self, command: bytes, names: Sequence[bytes]) -> Iterator[list[bytes]]:
        for first in range(0, len(names), _BATCH):
            batch = names[first : first + _BATCH]
            process = self._process = self._process or self._start()
            with suppress(BrokenPipeError):
                process.stdin.write(b"".join(b"%s %s\n" % (command, name) for name in batch))
                process.stdin.flush()
            for _ in batch:
                if not (header := process.stdout.readline()):
                    raise self._failure(
                        f"git cat-file failed: {process.stderr.read().decode(errors='replace').strip()}"
                    )
                yield header.split()

    def _size_in(self, header: list[bytes]) -> int:
        if len(header) != 3:
            oid = header[0].decode()
            raise self._failure(f"object {oid} cannot be read; run `git fsck`, or fetch it if this is a partial clone")
        return int(header[2])

    def _content(self, header: list[bytes]) -> bytes:
        size = self._size_in(header)
        content: bytes = self._process.stdout.read(size)
        if len(content) != size or self._process.stdout.read(1) != b"\n":
            raise self._failure(f"object {header[0].decode()} is damaged; run `git fsck`")
        return content

    def _failure(self, problem: str) -> GitError:
        self.stop()  # answers that nobody will read must not reach the next caller
        return GitError(problem)
