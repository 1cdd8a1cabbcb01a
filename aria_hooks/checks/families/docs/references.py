"""Passages that still name a function, flag, variable or file that the change removed."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from aria_hooks.checks.bare_code import block_at
from aria_hooks.checks.families.docs.pages import is_current, markdown, search_pages, vanished_paths
from aria_hooks.checks.families.docs.removals import flags_declared, removed_names, words_in
from aria_hooks.checks.families.docs.rules import STALE_REFERENCE
from aria_hooks.checks.markdown import is_markdown
from aria_hooks.checks.paths import is_doc, is_example, is_generated, is_test, is_vendored, language_of, name_of
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import Change, split_lines
from aria_hooks.repo.snapshot import Match, Snapshot
from aria_hooks.report import Finding, Unaudited

MAX_NAMES = 500  # that documents mention; each costs a pass over the repository
_SAYS_SO = (
    r"(?i)\b(?:removed|deprecated|renamed|replace[ds]|no longer|formerly|previously|used to|dropped|deleted|legacy"
    r"|instead of|obsolete)\b|移除|删除|废弃|弃用|取代|替代"
)
_PAST_TITLE = r"(?i)change ?log|history|upgrad|migrating|breaking|removed|deprecated|历史|变更"
_DECLARES = r"\b(?:def|class|function|func|fn|fun|struct|const|let|var|interface|type|void) (\w+)"

type Mentions = dict[str, list[Match]]


def check_references(context: Context, reported: set[tuple[str, int]]) -> Iterator[Finding | Unaudited]:
    """`reported` are the lines that already have a broken link."""
    change = context.change
    names = removed_names(change)
    gone = _gone_for_users(change)
    if not names and not gone:
        return
    matches = search_pages(change.head, {*names, *map(name_of, gone)})
    current = {path for path in {match.path for match in matches} if is_current(context, path)}
    matches = [m for m in matches if m.path in current and (m.path, m.line) not in reported]
    for path, match in _first_in_each_page(change.head, _path_mentions(change.head, matches, gone)):
        fate = f"moved to {gone[path]}" if gone[path] else "deleted"
        yield STALE_REFERENCE.finding(
            match.path, match.line, f"It names {path}, which was {fate}", match.text, key=path
        )
    mentions = _name_mentions(matches, names)
    if len(mentions) > MAX_NAMES:
        yield Unaudited("documents", f"they mention more than {MAX_NAMES} names that the change may have removed")
        return
    for name, match in _first_in_each_page(change.head, _stale(change.head, mentions)):
        message = f"It names `{name}`, which the change removed from {names[name]}"
        yield STALE_REFERENCE.finding(match.path, match.line, message, match.text, key=name)


def _gone_for_users(change: Change) -> dict[str, str | None]:
    """A file that became ignored, or a sample to copy, still exists where users work."""
    gone = vanished_paths(change)
    ignored = {line.strip().strip("/") for line in split_lines(change.head.text(".gitignore"))} if gone else set()
    return {
        path: new_path
        for path, new_path in gone.items()
        if ignored.isdisjoint((path, *path.split("/")))
        and not any(change.head.exists(f"{path}.{end}") for end in ("example", "sample", "dist", "template", "in"))
    }


def _path_mentions(head: Snapshot, matches: list[Match], gone: dict[str, str | None]) -> Mentions:
    mentions: Mentions = {}
    file_names = cache(lambda: Counter(map(name_of, head.paths)))
    for match in matches if gone else ():
        prose = re.sub(r"://\S*|\]\([^()]*\)", " ", match.text)  # links are judged as links
        for token in dict.fromkeys(token.rstrip(".") for token in re.findall(r"[\w./@-]+", prose)):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(match.path), token))
            path = next((path for path in (beside, posixpath.normpath(token)) if path in gone), None)
            if path is None or head.exists(beside):
                continue
            # A bare name may be an ordinary word, or a file of another folder.
            if "/" in token or ("." in token and not file_names()[token]):
                mentions.setdefault(path, []).append(match)
    return mentions


def _name_mentions(matches: list[Match], names: dict[str, str]) -> Mentions:
    mentions: Mentions = {}
    for match in matches:
        for name in sorted(_names_in(match.text) & names.keys()):
            mentions.setdefault(name, []).append(match)
    return mentions


def _stale(head: Snapshot, mentions: Mentions) -> Mentions:
    alive = _still_in_code(head, set(mentions))
    own_names = cache(lambda page: _defined_by_examples(head, page))
    gone = ((name, found) for name, found in mentions.items() if name not in alive)
    return {name: [match for match in found if name not in own_names(match.path)] for name, found in gone}


def _names_in(line: str) -> set[str]:
    """An ordinary word counts only where it is written as code."""
    line = re.sub(r"://\S*", " ", line)
    words = re.findall(r"(?<![\w-])--[\w-]+|\w+", line)
    as_code = re.findall(r"`(?:[\w.]{0,80}\.)?(\w+)[`(]|(?<![\w.])(\w+)[(=]|\$\{?(\w+)", line)
    return {word for word in words if re.search(r"_|^--|[a-z][A-Z]", word)} | set(map("".join, as_code))


def _defined_by_examples(head: Snapshot, page: str) -> set[str]:
    """A tutorial's own functions and flags. A bare signature documents a name, and does not define one."""
    text = head.text(page) or ""
    if is_markdown(page):
        lines = [code.text for code in markdown(text).code_lines]
    else:
        lines = [line for line in split_lines(text) if line.startswith(" ")]
    bodies = "\n".join(line for line in lines if " = " in line or line.rstrip().endswith((":", "{")))
    return set(re.findall(_DECLARES, bodies)) | flags_declared("\n".join(lines))


def _still_in_code(head: Snapshot, names: set[str]) -> set[str]:
    matches = head.grep(name.removeprefix("--") for name in names)
    code = set(filter(_is_code, {match.path for match in matches}))
    return names & words_in("\n".join(match.text for match in matches if match.path in code))


def _is_code(path: str) -> bool:
    if any(is_aside(path) for is_aside in (is_doc, is_test, is_example, is_vendored, is_generated)):
        return False
    return bool(language_of(path)) or not re.match(r"(?i)change|history|news|\.env\.", name_of(path))


def _first_in_each_page(head: Snapshot, mentions: Mentions) -> Iterator[tuple[str, Match]]:
    past = cache(lambda page: _lines_about_the_past(head, page))
    for subject, matches in mentions.items():
        done = set()
        for match in matches:
            if match.path not in done and match.line not in past(match.path):
                done.add(match.path)
                yield subject, match


def _lines_about_the_past(head: Snapshot, page: str) -> set[int]:
    """Those that say that something is gone, and those under a heading or a Sphinx directive about other versions."""
    text = head.text(page) or ""
    lines = split_lines(text)
    says_so = re.compile(_SAYS_SO).search
    past = {number for number, line in enumerate(lines, 1) if says_so(line)}
    if not is_markdown(page):
        past |= {number - 1 for number in past}  # these are wrapped, so the verb may be on the next line
        for index, line in enumerate(lines):
            if line.lstrip().startswith((".. version", ".. deprecated")):
                past.update(n + 1 for n in block_at(lines, index))
        return past
    headings = {heading.line: heading for heading in markdown(text).headings}
    level = 0  # of the open section about the past
    for number in range(1, len(lines) + 1):
        if (heading := headings.get(number)) and (not level or heading.level <= level):
            level = heading.level if re.search(_PAST_TITLE, heading.text) else 0
        if level:
            past.add(number)
    return past
