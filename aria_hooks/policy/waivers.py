"""Waivers: a file under `.aria/waivers`, or a comment beside the finding."""

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from aria_hooks.documents import DocumentError, parse_toml
from aria_hooks.policy.copies import text_in, text_on_disk
from aria_hooks.repo.change import Change, split_lines
from aria_hooks.report import Category, Finding

if TYPE_CHECKING:
    from datetime import date

_INLINE = r"(?i)aria-audit:\s*allow\s+([\w.*/,-]+(?:(?<=,) [\w.*/,-]+)*)(?:\s+(?:--|—|–)(.*))?"
_COMMENT_STARTS = ("#", "//", "/*", "*", "--", "<!--", ";", "{#", "{/*", "<%#", "..")


class Waiver(NamedTuple):
    reason: str
    source: str
    by_the_change: bool


def waiver_path(finding_id: str) -> str:
    return f".aria/waivers/{finding_id}.toml"


def waiver_text(reason: str, expires: date | None, about: dict[str, str]) -> str:
    """`about` is for people who read the file; only its name identifies the finding."""
    pairs = {**about, "reason": reason}.items()
    # A JSON string is a TOML string, except that TOML also escapes DEL.
    lines = [f"{key} = {json.dumps(text, ensure_ascii=False)}".replace("\x7f", "\\u007f") for key, text in pairs]
    return "\n".join([*lines, *([f"expires = {expires}"] if expires else []), ""])


class Waivers:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._lines: dict[str, list[str]] = {}
        self.problems: list[str] = []  # waivers that were meant for a finding and do not count

    def covering(self, finding: Finding) -> Waiver | None:
        """One that the change did not bring itself, if there is a choice."""
        waivers = [*self._from_files(finding), *self._from_comments(finding)]
        return min(waivers, key=lambda waiver: waiver.by_the_change, default=None)

    def _from_files(self, finding: Finding) -> Iterator[Waiver]:
        change, path = self._change, waiver_path(finding.id)
        in_base, in_head = text_in(change.base, path), text_in(change.head, path)
        # A file that only the merge result has was added by the person merging.
        brought = text_in(change.sides.theirs, path) if change.sides else in_head
        for text in dict.fromkeys(filter(None, (in_base, text_on_disk(change.git, path), in_head))):
            if reason := self._reason_in(text, path):
                yield Waiver(reason, path, by_the_change=text == brought and text != in_base)

    def _reason_in(self, text: str, path: str) -> str | None:
        from datetime import date

        if "\0" in text:
            return self._refuse(path, "it is not UTF-8 text; save it as UTF-8")
        try:
            fields = {key.lower(): value for key, value in parse_toml(text).items()}
            expires = date.fromisoformat(str(fields.get("expires", date.max))[:10])
        except DocumentError as error:
            return self._refuse(f"{path}:{error.line or 1}", f"it is not valid TOML: {error.problem}")
        except ValueError:
            return self._refuse(path, "`expires` must be a date such as 2030-01-31")
        if unknown := fields.keys() - {"reason", "expires", "rule", "path", "message"}:
            return self._refuse(path, f"`{min(unknown)}` is not a key of a waiver")
        if expires < date.today():
            return self._refuse(path, f"it expired on {expires}")
        reason = fields.get("reason")
        return reason.strip() if isinstance(reason, str) and reason.strip() else self._refuse(path, "it has no reason")

    def _from_comments(self, finding: Finding) -> Iterator[Waiver]:
        if finding.marker:
            yield Waiver(f"marked {finding.marker}", f"{finding.path}:{finding.line or 1}", by_the_change=True)
        if finding.path not in self._lines:
            self._lines[finding.path] = split_lines(self._change.head.text(finding.path))
        lines = self._lines[finding.path]
        if not finding.line or finding.line > len(lines):
            return
        for number in range(max(1, finding.line - 1), finding.line + 1):
            text, is_above = lines[number - 1], number < finding.line
            if is_above and not text.lstrip().startswith(_COMMENT_STARTS):
                continue
            place = f"{finding.path}:{number}"
            if reason := self._own_comment(text, finding, place) or _foreign_marker(text, finding, is_above):
                file = self._change.by_path.get(finding.path)
                yield Waiver(reason, place, by_the_change=bool(file and number in file.added_numbers))

    def _own_comment(self, text: str, finding: Finding, place: str) -> str | None:
        comment = re.search(_INLINE, text)
        if not comment or not any(fnmatchcase(finding.rule.lower(), r.strip()) for r in comment[1].lower().split(",")):
            return None
        reason = (comment[2] or "").strip().removesuffix("-->").removesuffix("*/").strip()
        return reason or self._refuse(place, "it has no reason; write `aria-audit: allow RULE -- reason`")

    def _refuse(self, place: str, why: str) -> str | None:
        self.problems.append(f"The waiver at {place} does not count: {why}.")
        return None


def _foreign_marker(text: str, finding: Finding, is_above: bool) -> str | None:
    """The markers of other scanners, each for what that scanner would have found."""
    patterns = []
    if finding.rule.startswith("secrets."):
        patterns += (
            ["pragma: ?allowlist nextline secret"] if is_above else ["gitleaks:allow", "pragma: ?allowlist secret"]
        )
    if finding.category is Category.SECURITY and not is_above:
        patterns.append(r"(?:#|//) ?nosec\b")
    marker = re.search("(?i)" + "|".join(patterns), text) if patterns else None
    return f"marked {marker[0].lstrip('#/ ')}" if marker else None
