"""Which documents describe today's product, and which paths a change takes away from under them."""

import re
from collections.abc import Collection
from functools import lru_cache

from aria_hooks.checks.markdown import Markdown
from aria_hooks.checks.paths import is_doc, is_fixture, is_generated, is_vendored
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import Change, split_lines
from aria_hooks.repo.snapshot import Match, Snapshot

_PATHSPECS = tuple(f":(icase)*.{suffix}" for suffix in ("md", "mdx", "markdown", "rst", "adoc", "txt"))
_MAX_GREP_WORDS = 100  # git tries each word in turn; past this, reading the documents once is faster
# Records of the past, and plans, rightly name what is gone.
_RECORD = (
    r"(?:^|[/_. -])(?:change-?logs?|changes|changesets?|history|news|newsfragments|releases?|release-?notes?|whats-?new"
    r"|upgrad(?:e|es|ing)|migrat(?:e|ion|ing)|deprecations?|breaking|blog|posts|archived?|adrs?|rfcs?|decisions"
    r"|proposals?|plans?|reports?|handoffs?|postmortems?|versioned|v?\d+\.\d+|\d{4}-\d\d-\d\d)(?:$|[/_. \d-])"
)


def is_page(path: str) -> bool:
    return is_doc(path) and not (is_vendored(path) or is_fixture(path) or is_generated(path))


def is_current(context: Context, path: str) -> bool:
    """A page that should describe the product as it is."""
    if not is_page(path) or not context.change.covers(path) or re.search(_RECORD, path.lower()):
        return False
    from aria_hooks.globs import path_matcher

    return not path_matcher(context.settings.spec_paths)(path)


@lru_cache(maxsize=32)
def markdown(text: str) -> Markdown:
    return Markdown(text)


def search_pages(snapshot: Snapshot, words: Collection[str]) -> list[Match]:
    """Lines of documents that may hold one of the words."""
    if len(words) <= _MAX_GREP_WORDS:
        return [match for match in snapshot.grep(words, _PATHSPECS) if is_page(match.path)]
    tokens = {max(re.findall(r"\w+", word), key=len, default="") for word in words}
    return [
        Match(path, number, line)
        for path in filter(is_page, snapshot.paths)
        for number, line in enumerate(split_lines(snapshot.text(path)), 1)
        if not tokens.isdisjoint(re.findall(r"\w+", line))
    ]


def vanished_paths(change: Change) -> dict[str, str | None]:
    """Each file or folder that is gone, with the new path of a renamed file."""
    gone: dict[str, str | None] = {}
    for file in change.files:
        path = file.old_path
        if file.old and (file.new is None or file.path != path) and not change.head.exists(path):
            gone[path] = file.path if file.new else None
            while (path := path.rpartition("/")[0]) and path not in gone and not change.head.exists(path):
                gone[path] = None
    return gone
