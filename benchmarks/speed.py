"""Whole-process time and peak memory of each path, taking turns with the peers, with no cache."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import inputs
import psutil
import yaml

FORGET = "rm -rf .git/aria-audit/cache"
REWIND = f"git reset -q --hard start && {FORGET} .git/aria-audit/passed"
MERGE = "git merge --no-ff topic"
SHARE = "aria-audit init && git update-ref refs/remotes/origin/main topic"
COMMIT = "git commit --allow-empty -m x"


class Case(NamedTuple):
    name: str
    folder: Path
    command: str
    before: str = ""  # not timed
    statuses: tuple[int, ...] = (0, 1)


def main() -> None:
    groups = {"audit": audits, "scale": scale, "hooks": hooks, "runners": runners, "other": others}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(groups)}; default: all")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--range", nargs=3, action="append", default=[], metavar=("REPOSITORY", "BASE", "HEAD"))
    options = parser.parse_args()
    subprocess.run([sys.executable, inputs.__file__], check=True)  # apart, since a child's peak memory starts at ours
    print("| Path | Median ms | Fastest ms | Peak MB |\n|---|---|---|---|")
    for name in options.groups or ([] if options.range else groups):
        time_in_turns(list(groups[name]()), options.rounds)
    if "scale" in options.groups or not (options.groups or options.range):
        largest = audit("2,610 files, all processes", inputs.large(), "tenfold-5.1", "tenfold-5.2")
        print(f"| {largest.name} | | | {max(memory_in_all(largest) for _ in range(3)):.0f} |")
    for repository, base, head in options.range:
        time_in_turns(list(beside_peers(Path(repository), base, head)), options.rounds)


def time_in_turns(cases: list[Case], rounds: int) -> None:
    samples = [[measure(case) for case in cases] for _ in range(rounds + 1)][1:]  # the first round warms the disk
    for case, results in zip(cases, zip(*samples, strict=True), strict=True):
        times, peaks = zip(*results, strict=True)
        print(f"| {case.name} | {statistics.median(times):.0f} | {min(times):.0f} | {max(peaks):.0f} |", flush=True)


def measure(case: Case) -> tuple[float, float]:
    """Milliseconds, and the megabytes of the largest process."""
    if case.before:
        inputs.shell(case.folder, case.before)
    env, started = inputs.environment(), time.perf_counter()
    process = subprocess.Popen(
        shlex.split(case.command), cwd=case.folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in case.statuses:
        raise SystemExit(f"`{case.command}` exited {process.returncode} in {case.folder}")
    return 1000 * elapsed, usage.ru_maxrss / 1024


def memory_in_all(case: Case) -> float:
    """The most megabytes that the command's processes hold together, with shared pages counted once. Linux only."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(shlex.split(case.command), cwd=case.folder, env=inputs.environment(), **quiet)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return peak / 2**20


def audit(name: str, repository: Path, base: str, head: str, options: str = "") -> Case:
    return Case(name, repository, f"aria-audit run --no-cache --base {base} --head {head} {options}")


def beside_peers(repository: Path, base: str, head: str) -> Iterator[Case]:
    files = inputs.changed_files(repository, base, head)
    what = f"{base[:12]} to {head[:12]}, {sum(path.is_file() for path in files.rglob('*'))} files"
    kingfisher = shlex.quote(str(inputs.peers() / "kingfisher/bin/kingfisher"))  # the program, not its Python launcher
    yield audit(f"aria-audit: {what}", repository, base, head)
    yield Case(f"Kingfisher: {what}", files, f"{kingfisher} scan . --no-validate --no-update-check -q", "", (0, 200))
    yield Case(f"ruff S: {what}", files, "ruff check --isolated --no-cache --no-respect-gitignore --select S .")


def audits() -> Iterator[Case]:
    yield Case("python -c pass", inputs.django(), "python -c pass")
    yield Case('python -c "import git"', inputs.peers(), "python -c 'import git'")
    yield from beside_peers(inputs.django(), "5.1", "5.1.1")
    yield from beside_peers(inputs.django(), "5.1", "5.2")


def scale() -> Iterator[Case]:
    large = inputs.large()
    yield audit("13 files", large, "5.1", "5.1.1")
    yield audit("13 files among 50,000", large, "padded-5.1", "padded-5.1.1")
    yield audit("261 files", large, "5.1", "5.2")
    yield audit("2,610 files", large, "tenfold-5.1", "tenfold-5.2")
    yield audit("100 commits", large, "5.1", "commits-100")
    yield audit("1,000 commits", large, "5.1", "commits-1000")


def hooks() -> Iterator[Case]:
    bare = inputs.work_tree("no-hooks", "git tag start")
    on = inputs.work_tree("on", "git tag start && aria-audit init")
    off = inputs.work_tree("off", "git tag start && aria-audit install")
    sync = inputs.work_tree("sync", f"git tag start && {SHARE}")
    yield Case('python -c "import git"', inputs.peers(), "python -c 'import git'")
    yield audit("aria-audit run", on, "start", "topic")
    for name, folder in (("no hooks", bare), ("all layers", on), ("audit off", off), ("a sync", sync)):
        yield Case(f"git merge --no-ff, {name}", folder, MERGE, REWIND, (0,))
    diverge = "echo ours >ours.txt && git add . && git commit -m ours && git tag start"
    yield Case("a true merge, no hooks", inputs.work_tree("diverged", diverge), MERGE, REWIND, (0,))
    diverged = inputs.work_tree("diverged-sync", f"{diverge} && {SHARE}")
    yield Case("a true merge, a sync", diverged, MERGE, REWIND, (0,))
    yield Case("git merge, fast-forward", on, "git merge topic", REWIND, (0,))
    yield Case("git commit, no hooks", bare, COMMIT, "", (0,))
    yield Case("git commit, with hooks", on, COMMIT, "", (0,))


def runners() -> Iterator[Case]:
    published = yaml.safe_load((Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_text())[0]
    installed = published | {"language": "system", "language_version": "default"}
    listed = shlex.quote(yaml.safe_dump({"repos": [{"repo": "local", "hooks": [installed]}]}))
    for runner in ("pre-commit", "prek"):
        set_up = f"echo {listed} >.pre-commit-config.yaml && git add . && git commit -m x && git tag start"
        folder = inputs.work_tree(runner, f"{set_up} && {runner} install && SKIP= {runner} run aria-audit")
        yield Case(f"git merge --no-ff, set up by {runner}", folder, MERGE, REWIND, (0,))
        yield Case(f"git commit under {runner}", folder, COMMIT, "", (0,))
        yield Case(
            f"{runner} run aria-audit", folder, f"{runner} run aria-audit --from-ref start --to-ref topic", FORGET
        )


def others() -> Iterator[Case]:
    django = inputs.django()
    for format in ("text", "json", "sarif", "markdown"):
        yield audit(f"13 files as {format}", django, "5.1", "5.1.1", f"--format {format}")
    call = "from aria_hooks import audit; audit(base='5.1', head='5.1.1', use_cache=False)"
    yield Case("13 files through the Python API", django, f'python -c "{call}"')
    agent = r"printf -- '---\nname: a%s\ndescription: Use for topic %s\ntools: Read, Grep\n---\nReview.\n' $n $n"
    crowd = f"mkdir -p .claude/agents && for n in $(seq 500); do {agent} >.claude/agents/$n.md; done"
    crowded = inputs.work_tree("agents", f"{crowd} && git add . && git commit -m agents")
    yield audit("13 files with 500 agent files", crowded, "main", "topic")
    yield Case("aria-audit agents, 500 files", crowded, "aria-audit agents")
    points = shlex.quote('{"experiments": {"agent_team_audit_points": ["post_implementation"]}}')
    remote = "git init --bare .git/far && git remote set-url origin .git/far && git push origin main"
    pushing = inputs.work_tree(
        "push", f"{remote} && mkdir .aria && echo {points} >.aria/config.json && aria-audit init"
    )
    yield Case("git push, 13 files", pushing, "git push --dry-run origin topic", FORGET, (0,))
    fresh = inputs.work_tree("init", "true")
    yield Case("aria-audit init", fresh, "aria-audit init", "rm -rf .aria .git/aria-audit .git/hooks", (0,))
    yield Case("aria-audit run --all, all of Django", django, "aria-audit run --all --no-cache")


if __name__ == "__main__":
    main()
