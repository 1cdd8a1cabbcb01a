"""Runs git plumbing, in bytes."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from aria_hooks.errors import GitError
from aria_hooks.repo.objects import ObjectReader

_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class Git:
    """One repository. With no path it is the one that git would use here, a hook's temporary index included."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._cwd = Path(path) if path is not None else Path.cwd()
        self._env = dict(os.environ, LC_ALL="C", LANGUAGE="C", GIT_OPTIONAL_LOCKS="0", GIT_DIFF_OPTS="")
        self._program = _find_git()
        self._scratch: Path | None = None
        self.objects = ObjectReader(lambda: self._start(("cat-file", "--batch-command")))
        self._merge_bases: dict[tuple[str, str], str | None] = {}
        self._lock = threading.RLock()
        if not self._cwd.is_dir():
            raise GitError(f"{self._cwd} is not a folder")
        if path is not None:  # an inherited GIT_DIR would beat the folder that the caller named
            self._env = {name: value for name, value in self._env.items() if name not in _LOCATION_VARIABLES}
        found = self.attempt(
            *("rev-parse", "--path-format=absolute", "--show-object-format", "--git-dir", "--git-common-dir"),
            *("--git-path", "hooks", "--git-path", "index", "--git-path", "objects", "--show-toplevel"),
        )
        lines = os.fsdecode(found.stdout).split("\n")[:-1]  # a bare repository fails only at --show-toplevel
        if len(lines) < 6:
            raise GitError(found.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
        self.object_format = lines[0]
        self.git_dir, self.common_dir, self.hooks_dir, self.index_file, self._object_dir = map(Path, lines[1:6])
        self.work_tree = Path(lines[6]) if len(lines) > 6 else None
        self._cwd = self.work_tree or self.git_dir
        locations = (self.git_dir, self._cwd, self.common_dir, self.index_file, self._object_dir)
        self._env.update(zip(_LOCATION_VARIABLES, map(str, locations), strict=True))

    def __enter__(self) -> Git:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.objects.stop()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def attempt(
        self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        with self._start(args, env) as process:
            try:
                stdout, stderr = process.communicate(stdin)
            finally:
                process.terminate()  # on an interruption; unlike a kill, it lets git remove its lock files
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            raise GitError(_failure(args, done.stderr))
        return done.stdout

    def text(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> str:
        return decode_path(self.run(*args, stdin=stdin, env=env)).rstrip("\n")

    def ask(self, *args: str) -> str | None:
        """For commands whose exit status 1 means "no" or "not found"."""
        done = self.attempt(*args)
        if done.returncode not in (0, 1):
            raise GitError(_failure(args, done.stderr))
        return None if done.returncode else decode_path(done.stdout).rstrip("\n")

    @cached_property
    def config(self) -> Mapping[str, str]:
        """git's own settings, by the lower-case names that `git config --list` gives. The last value wins."""
        entries = (entry.partition("\n") for entry in self.text("config", "--list", "-z").split("\0") if entry)
        return {name: value if has_value else "true" for name, has_value, value in entries}

    @property
    def clone_state(self) -> Path:
        """Our folder for what all worktrees share."""
        return self.common_dir / "aria-audit"

    @property
    def worktree_state(self) -> Path:
        return self.git_dir / "aria-audit"

    @cached_property
    def version(self) -> tuple[int, ...]:
        return tuple(map(int, self.text("version").split()[2].split(".")[:2]))

    @cached_property
    def branch(self) -> str | None:
        """None when HEAD is detached."""
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @property
    def is_rebasing(self) -> bool:
        return any((self.git_dir / name).is_dir() for name in ("rebase-merge", "rebase-apply")) and not self.branch

    @property
    def is_sparse(self) -> bool:
        return (self.git_dir / "info" / "sparse-checkout").exists()

    def work_file(self, path: str) -> bytes | None:
        """A file as it is on disk, or would be but for a sparse checkout."""
        if self.work_tree and (self.work_tree / path).is_file():
            return (self.work_tree / path).read_bytes()
        if self.is_sparse and self.run("ls-files", "-t", "--", f":(literal){path}").startswith(b"S "):
            return self.run("cat-file", "blob", f":0:{path}")
        return None

    @cached_property
    def empty_tree(self) -> str:
        return hashlib.new(self.object_format, b"tree 0\0").hexdigest()

    def resolve(self, revision: str) -> str | None:
        """The object id of a revision such as `HEAD^{tree}`, or None."""
        return None if "\n" in revision else self.objects.resolve(encode_path(revision))

    def commit(self, revision: str) -> str:
        if oid := self.resolve(f"{revision}^{{commit}}"):
            return oid
        raise GitError(f"{revision} is not a commit in this repository")

    def merge_base(self, one: str, other: str) -> str | None:
        """Takes object ids, since the answer is remembered."""
        if (one, other) not in self._merge_bases:
            self._merge_bases[one, other] = self.ask("merge-base", one, other)
        return self._merge_bases[one, other]

    def size(self, oid: str) -> int:
        return self.objects.sizes([oid])[0]

    def read(self, oid: str) -> bytes:
        return self.objects.contents([oid])[0]

    def read_start(self, oid: str, size: int) -> bytes:
        """The first bytes of a blob that is too large to read whole."""
        with self._start(("cat-file", "blob", oid)) as process:
            assert process.stdout
            start = process.stdout.read(size)
            process.kill()
        return start

    def scratch(self) -> Path:
        """A temporary folder. From now on new objects go there too, so the repository is never written to."""
        with self._lock:
            if self._scratch is None:
                self._scratch = Path(tempfile.mkdtemp(prefix="aria-audit-"))
                info = self._scratch / "objects" / "info"
                info.mkdir(parents=True)
                (info / "alternates").write_bytes(os.fsencode(self._object_dir) + b"\n")
                self._env["GIT_OBJECT_DIRECTORY"] = str(info.parent)
                self.objects.stop()
            return self._scratch

    def _start(self, args: tuple[str, ...], env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        pipe, variables = subprocess.PIPE, {**self._env, **(env or {})}
        return subprocess.Popen(
            [self._program, *args], cwd=self._cwd, env=variables, stdin=pipe, stdout=pipe, stderr=pipe
        )


def decode_path(raw: bytes) -> str:
    """Whatever the locale; bytes that are not UTF-8 survive the way back through `encode_path`."""
    return raw.decode("utf-8", "surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def _failure(args: tuple[str, ...], stderr: bytes) -> str:
    command = next(arg for arg in args if arg != "-c" and "=" not in arg)
    return f"git {command} failed: {stderr.decode(errors='replace').strip().removeprefix('fatal: ')}"


def _find_git() -> str:
    """Never one that the repository brings: a relative PATH entry would find that, and so would Windows unasked."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, name)):
            return found
    raise GitError("git is not on the PATH")
