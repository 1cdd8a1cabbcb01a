"""Builds the repositories that `speed.py` times, once, under .tools/bench."""

import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1] / ".tools" / "bench"
BIN = Path(sys.executable).parent
RELEASES = ("5.1", "5.1.1", "5.2")
GIT_CONFIG = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"


def environment() -> dict[str, str]:
    """No setting of the user's, and so no model."""
    home = ROOT / "home"
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(GIT_CONFIG)
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return {"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true", "LANG": "C.UTF-8"}


def shell(folder: Path, script: str, stdin: bytes | None = None) -> bytes:
    env = environment() | {"SKIP": "aria-audit"}
    return subprocess.run(
        script, shell=True, cwd=folder, env=env, input=stdin, check=True, stdout=subprocess.PIPE
    ).stdout


def built_once(build: Callable[[Path], None]) -> Callable[[], Path]:
    def get() -> Path:
        folder = ROOT / build.__name__
        done = folder.with_suffix(".done")
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            build(folder)
            done.touch()
        return folder

    return get


@built_once
def peers(folder: Path) -> None:
    """Kingfisher, and GitPython, whose import is the yardstick for a hook that has nothing to audit."""
    install = ["pip", "install", "-q", "--compile-bytecode", "--python", sys.executable, "--target", folder]
    subprocess.run([BIN / "uv", *install, "kingfisher-bin", "GitPython==3.2.1"], check=True)


@built_once
def django(folder: Path) -> None:
    """One tagged commit for each release's wheel, without the translations."""
    shell(folder, "git init -q")
    for release in RELEASES:
        wheels = ROOT / "wheels" / release
        download = ["download", "-q", "--no-deps", "--dest", wheels, f"django=={release}"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        shutil.rmtree(folder / "django", ignore_errors=True)
        with zipfile.ZipFile(next(wheels.glob("*.whl"))) as wheel:
            wheel.extractall(folder, [n for n in wheel.namelist() if n.startswith("django/") and "/locale/" not in n])
        shell(folder, f"git add -A && git commit -qm {release} && git tag {release}")
    shell(folder, "git gc -q")


@built_once
def large(folder: Path) -> None:
    """Tags: `padded-*` add 50,000 files, `tenfold-*` hold ten copies, `commits-N` are N one-file commits on 5.1."""
    shell(folder, f"git clone -q --bare '{django()}' .")
    kinds = (b"py", b"py", b"js", b"md", b"json")
    stream = [_commit(b"padding")]
    stream += [
        _file(b"p%d/q%d/f%d.%s" % (n % 50, n % 1000, n, kinds[n % 5]), b"[%d]\n" % n * 40) for n in range(50_000)
    ]
    for count in (100, 1000):
        for n in range(count):
            stream += [_commit(b"commits-%d" % count), b"from 5.1^0\n" * (n == 0)]
            stream.append(_file(b"django/extra/m%d.py" % (n % 13), b"def f%d(x):\n    return x + %d\n" % (n, n)))
    shell(folder, "git fast-import --quiet", b"".join(stream))
    shell(folder, "git fast-import --quiet", b"".join([*_padded(folder), *_tenfold(folder)]))


def _padded(folder: Path) -> Iterator[bytes]:
    for release in ("5.1", "5.1.1"):
        yield _commit(f"padded-{release}".encode()) + b"from refs/tags/padded-5.1\n" * (release != "5.1")
        yield _tree(folder, "padding^{tree}", "padding") + _tree(folder, f"{release}:django", "django")


def _tenfold(folder: Path) -> Iterator[bytes]:
    """Each copy of a changed file differs, or it would be read only once."""
    for release, other in (("5.1", "5.2"), ("5.2", "5.1")):
        yield _commit(f"tenfold-{release}".encode()) + b"from refs/tags/tenfold-5.1\n" * (release != "5.1")
        paths = shell(folder, f"git diff --name-only --no-renames --diff-filter=d {other} {release}").decode().split()
        contents = {path: shell(folder, f"git show {release}:{path}") for path in paths}
        for n in range(10):
            yield _tree(folder, f"{release}:django", f"django{n}")
            for path, content in contents.items():
                yield _file(path.replace("django", f"django{n}", 1).encode(), content + b"\n" * (n + 1))


def work_tree(name: str, script: str) -> Path:
    """A fresh clone with main at 5.1 and `topic` at 5.1.1, whose origin has only 5.1."""
    folder = ROOT / "clones" / name
    shutil.rmtree(folder, ignore_errors=True)
    shell(ROOT, f"git clone -q '{django()}' '{folder}'")
    shell(folder, "git reset -q --hard 5.1 && git branch topic 5.1.1 && git update-ref refs/remotes/origin/main 5.1")
    shell(folder, f"({script}) >/dev/null 2>&1")
    return folder


def changed_files(repository: Path, base: str, head: str) -> Path:
    """What the peers scan: the changed files as they end up."""
    folder = ROOT / "changed" / f"{repository.name}-{base}-{head}".replace("/", "_")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    listed = f"git diff -z --name-only --diff-filter=d {base} {head}"
    shell(repository, f"{listed} | xargs -0 git --literal-pathspecs archive {head} | tar -xC '{folder}'")
    return folder


def _commit(tag: bytes) -> bytes:
    return b"commit refs/tags/%s\ncommitter Bench <bench@example.com> 0 +0000\ndata 1\nx\n" % tag


def _file(path: bytes, content: bytes) -> bytes:
    return b"M 100644 inline %s\ndata %d\n%s\n" % (path, len(content), content)


def _tree(folder: Path, revision: str, path: str) -> bytes:
    return b"M 040000 %s %s\n" % (shell(folder, f"git rev-parse '{revision}'").strip(), path.encode())


if __name__ == "__main__":
    peers()
    large()
