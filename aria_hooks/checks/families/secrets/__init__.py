"""Credentials that a change adds, at its tip or anywhere in the history that it brings."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from aria_hooks.checks.credentials.sightings import Sighting, added_secrets, removed_secrets
from aria_hooks.checks.families.secrets.places import severity_at
from aria_hooks.checks.rule import Context, Rule
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Severity, Unaudited

MAX_SECRETS = 300  # each costs a search of the base
_CHECKSUM_NOTES = {None: "", True: ", with a valid checksum", False: ", with a wrong checksum"}
_ALLOW = r"aria-audit:[ \t]*allow[ \t]+(?P<rules>[\w.*, -]{1,200}?)[ \t]+(?:--|—|–)[ \t]*\S.{0,200}"
_ABOVE = rf"(?i){_ALLOW}|pragma: ?allowlist nextline secret"
_BESIDE = rf"(?i){_ALLOW}|gitleaks:allow|pragma: ?allowlist secret|(?:#|//) ?nosec\b"


class _Rules:
    """Built on demand, since each rule's examples need a fake token."""

    def __iter__(self) -> Iterator[Rule]:
        from aria_hooks.checks.families.secrets.rules import all_rules

        return all_rules()


RULES: Iterable[Rule] = _Rules()


def check(context: Context) -> Iterator[Finding | Unaudited]:
    results = added_secrets(context.change)
    yield from (result for result in results if isinstance(result, Unaudited))
    graded = _graded(result for result in results if isinstance(result, Sighting))
    if not graded:
        return
    moved = {sighting.secret.parts for sighting in removed_secrets(context.change)}
    suspects = [(severity, sighting) for severity, sighting in graded if sighting.secret.parts not in moved]
    if rest := suspects[MAX_SECRETS:]:
        yield Unaudited(
            "secrets", f"{len(rest):,} more possible secrets, past the first {MAX_SECRETS}, were not judged"
        )
    held = _held_by_base(context.change, [sighting for _, sighting in suspects[:MAX_SECRETS]])
    for severity, sighting in suspects[:MAX_SECRETS]:
        if sighting.secret.parts not in held:
            yield _finding(context.change, severity, sighting)


def _graded(sightings: Iterable[Sighting]) -> list[tuple[Severity, Sighting]]:
    """The worst first. History adds only what the tip does not already show."""
    graded: dict[tuple[tuple[str, ...], str], tuple[Severity, Sighting]] = {}
    at_tip: dict[tuple[str, ...], int] = {}
    for sighting in sightings:
        if not (severity := severity_at(sighting)):
            continue
        value = sighting.secret.parts
        if not sighting.commit:
            at_tip[value] = min(severity.rank, at_tip.get(value, severity.rank))
        elif at_tip.get(value, len(Severity)) <= severity.rank or severity is Severity.MINOR:
            continue
        first = graded.setdefault((value, sighting.path), (severity, sighting))[1]
        if first.nearby == sighting.nearby and first.commit == sighting.commit:
            continue
        # At the tip, an allowed use must not hide one that is not. In history, a later commit may add the comment.
        if _marker(sighting) if first.commit else not sighting.commit and _marker(first):
            graded[value, sighting.path] = severity, sighting
    return sorted(graded.values(), key=lambda pair: pair[0].rank)


def _held_by_base(change: Change, sightings: Sequence[Sighting]) -> set[tuple[str, ...]]:
    if change.base.is_empty:
        return set()
    needles = {sighting.secret.parts: _needles(sighting) for sighting in sightings}
    lines = "\n".join({match.text for match in change.base.grep({n for group in needles.values() for n in group})})
    return {parts for parts, group in needles.items() if all(needle in lines for needle in group)}


def _needles(sighting: Sighting) -> Sequence[str]:
    parts = sighting.secret.parts
    if sighting.secret.kind == "url-password" and len(parts[0]) < 16:
        return [f":{parts[0]}@"]  # a short one may be a word elsewhere
    return [part[:2000] for part in parts[:: max(1, len(parts) // 3)]]


def _finding(change: Change, severity: Severity, sighting: Sighting) -> Finding:
    from aria_hooks.checks.families.secrets.rules import fix_in_history, rule_of

    secret = sighting.secret
    rule = rule_of(secret.kind)
    key = hashlib.sha256("".join(secret.parts).encode(errors="replace")).hexdigest()[:16]
    evidence = secret.shown + _CHECKSUM_NOTES[secret.proven]
    if not sighting.commit:
        fix = rule.fix + (" A later commit that deletes it leaves it in history." if change.commits else "")
        return rule.finding(sighting.path, sighting.line, evidence=evidence, fix=fix, severity=severity, key=key)
    commit = sighting.commit[:12]
    return rule.finding(
        sighting.path,
        None,
        f"{rule.summary}: commit {commit} added it, and though it is gone from the file, it stays in history",
        f"line {sighting.line} at {commit}: {evidence}",
        fix=fix_in_history(next(c for c in change.commits if c.oid == sighting.commit)),
        severity=severity,
        key=key,
        marker=_marker(sighting),
    )


def _marker(sighting: Sighting) -> str:
    """The pipeline reads allow comments at the tip; one on a line that is gone, it cannot see."""
    *above, line = sighting.nearby
    comment = "".join(text for text in above if not text.lstrip()[:1].isalnum())
    for pattern, text in ((_BESIDE, line), (_ABOVE, comment)):
        if match := re.search(pattern, text[-2000:]):
            rules = re.split(r"[, ]+", (match["rules"] or "*").lower())
            if any(fnmatchcase(f"secrets.{sighting.secret.kind}", rule) for rule in rules):
                return match[0]
    return ""
