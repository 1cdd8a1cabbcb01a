"""Lock files and READMEs, which repeat a package's version."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from aria_hooks.checks.families.version import LAGGING
from aria_hooks.checks.paths import name_of
from aria_hooks.checks.versions import format_of
from aria_hooks.checks.versions.declaration import Declaration, Move, line_at, plain_name
from aria_hooks.checks.versions.meaning import agree, is_prerelease
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding

_NPM_ROOT = r'\A\{\s*"name": ?"(?P<name>[^"\n]*)",\s*"version": ?"(?P<version>[^"\n]*)"'
_TOML_PACKAGE = r'(?m)^name = "(?P<name>[^"\n]*)"\nversion = "(?P<version>[^"\n]*)"\n'
# The format of the declaration, to each lock file, how it lists the project's own packages, and what refreshes it.
_LOCKS = {
    "npm": (("package-lock.json", _NPM_ROOT, "npm install"), ("npm-shrinkwrap.json", _NPM_ROOT, "npm install")),
    "cargo": (("Cargo.lock", _TOML_PACKAGE + "(?!source)", "cargo check"),),
    "pyproject": (("uv.lock", _TOML_PACKAGE + r"source = \{ (?:editable|virtual)", "uv lock"),),
    "gemspec": (("Gemfile.lock", r"(?m)^ {4}(?P<name>[\w.-]+) \((?P<version>[^)\n]*)\)$", "bundle install"),),
}
_READMES = r"(?i)readme(?:[._-][a-z-]{2,7})?(?:\.(?:md|markdown|rst|adoc|txt))?"


def lagging_mirrors(change: Change, moves: Sequence[Move]) -> Iterator[Finding]:
    bumps = [(move.old, move.new) for move in moves if move.old and move.new and move.is_bump]
    found: dict[tuple[str, int | None], Finding] = {}
    for old, new in bumps:
        if new.role == "own":
            for finding in (*_locks(change.head, old, new), *_documents(change.head, old, new)):
                found.setdefault((finding.path, finding.line), finding)
    yield from found.values()


def _locks(head: Snapshot, old: Declaration, new: Declaration) -> Iterator[Finding]:
    kind = "gemspec" if new.path.endswith(".rb") else format_of(new.path)
    for name, pattern, command in _LOCKS.get(kind or "", ()):
        folder = posixpath.dirname(new.path)
        while folder and kind != "npm" and name not in head.listdir(folder):
            folder = posixpath.dirname(folder)
        path = posixpath.join(folder, name)
        text = head.text(path) or ""
        for match in re.finditer(pattern, text):
            is_ours = kind == "npm" or new.field == "workspace" or plain_name(match["name"]) == new.package
            if is_ours and match["version"] == old.version:
                line = line_at(text, match.start("version"))
                yield _finding(path, line, f"{match['name']} {old.version}", old, new, f"Run `{command}`.")
                break


def _documents(head: Snapshot, old: Declaration, new: Declaration) -> Iterator[Finding]:
    if is_prerelease(new.version) and not is_prerelease(old.version):
        return  # readers should go on installing the last release
    home = new.home or ""
    stale, fresh = old.version.lstrip("v"), new.version.lstrip("v")
    for name in head.listdir(home):
        if name.lower().startswith("readme") and stale in (text := head.text(path := posixpath.join(home, name)) or ""):
            mentions = [(n, line) for n, line in enumerate(text.split("\n"), 1) if stale in line and len(line) < 2000]
            if re.fullmatch(_READMES, name) and not re.search(_whole(fresh), text):
                current = [(n, line) for n, line in mentions if _gives_as_current(line, stale, new.package)]
                yield from (_finding(path, n, line, old, new) for n, line in current[:1])
    if format_of(new.path) == "plain":
        text = head.text(new.path) or ""
        block = re.search(r"```\w{0,10}\n(v?\d[\d.]{2,20})\n```", text)
        if block and agree(block[1], old.version):
            yield _finding(new.path, line_at(text, block.start(1)), block[1], old, new)


def _whole(version: str) -> str:
    return rf"(?<![\d.])v?{re.escape(version)}(?!\.?\d|\+)"


def _gives_as_current(line: str, version: str, package: str) -> bool:
    """A badge, a label or a way to install it; not a note on what some release brought."""
    for match in re.finditer(_whole(version), line):
        before = line[: match.start()].lower()
        is_label = re.search(
            r"(?:badge/(?:version|release)-|<version>|(?:version|版本)[*_ ]{0,3}[:：][*_` ]{0,4})$", before
        )
        is_current = re.search(r"(?:current|latest)(?: stable)? (?:version|release)(?: is)?[*_`: ]{1,5}$", before)
        is_title = package and before.startswith("# ") and plain_name(before) in (package, f"{package}version")
        is_requirement = (
            re.search(r"""(?:==|@|:| = ["'])$""", before)
            and package
            and plain_name(before.rstrip("=@:\"' ")).endswith(package)
        )
        if is_label or is_current or is_title or is_requirement:
            return True
    return False


def _finding(path: str, line: int, evidence: str, old: Declaration, new: Declaration, fix: str = "") -> Finding:
    message = f"{name_of(path)} still says {old.version}, but {new.path} moved to {new.version}"
    return LAGGING.finding(path, line, message, evidence, fix=fix, key=f"{new.package} {old.version}")
