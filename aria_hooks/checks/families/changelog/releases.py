"""New versions that the changelog does not list."""

import re
from collections.abc import Iterator

from aria_hooks.checks.families.changelog import MISSING_VERSION
from aria_hooks.checks.families.changelog.locating import Changelogs
from aria_hooks.checks.history import edits_of
from aria_hooks.checks.versions import moves_of
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity

_COMMITS_SEARCHED = 200
UNRELEASED = r"(?im)^[#=\[* ]{0,8}(?:unreleased|upcoming|next\b|in development|未发布)|\bunreleased[\])]|-dev\b"


def missing_versions(change: Change, changelogs: Changelogs) -> Iterator[Finding]:
    reported = set()
    for move in moves_of(change):
        if not (move.old and move.new and move.is_bump and move.new.role == "own"):
            continue
        places = changelogs.of(move.new.path)
        texts = {path: text for path in places if (text := change.head.text(path)) is not None}
        if texts and (path := next(iter(texts))) not in reported:
            is_its_own = (move.new.home or "") == path.rpartition("/")[0]
            if _lacks(change, texts, move.old.version, move.new.version, is_its_own=is_its_own):
                reported.add(path)
                message = f"{path} has no entry for version {move.new.version}"
                evidence = f"{move.new.path}:{move.new.line} went from {move.old.version} to {move.new.version}"
                severity = Severity.MINOR if _was_written_later(change, move.new.path, path, move.old.version) else None
                yield MISSING_VERSION.finding(path, 1, message, evidence, severity=severity, key=move.new.version)


def _was_written_later(change: Change, manifest: str, changelog: str, version: str) -> bool:
    """Whether the previous version got its entry only after its release, as where a tool drafts the notes."""
    arrived: dict[str, int] = {}
    for edit in edits_of(change, _COMMITS_SEARCHED, [manifest, changelog]):
        if edit.path not in arrived and edit.old and edit.new:
            was_there, is_there = (version in (change.base.text_of(entry) or "") for entry in (edit.old, edit.new))
            if is_there and not was_there:
                arrived[edit.path] = edit.age
    return len(arrived) == 2 and arrived[changelog] < arrived[manifest]


def _lacks(change: Change, texts: dict[str, str], old: str, new: str, *, is_its_own: bool) -> bool:
    from aria_hooks.checks.versions.meaning import VERSION, is_prerelease, order_of, release_of

    if is_prerelease(new) or order_of(new) < order_of(old):
        return False
    text = "\n".join(texts.values())
    listed = {release_of(version) for version in set(re.findall(rf"(?<![\d.]){VERSION}", text))}
    is_written = any(change.base.entry(path) != change.head.entry(path) for path in texts)
    if release_of(new) in listed or (is_written and re.search(UNRELEASED, text[:2000])):
        return False
    if not listed:  # just begun, unless it only points to notes kept elsewhere
        return is_its_own and not is_written and "http" not in text
    # One that lacks the previous version too is abandoned, or is about another package.
    return release_of(old) in listed or (is_its_own and is_prerelease(old))
