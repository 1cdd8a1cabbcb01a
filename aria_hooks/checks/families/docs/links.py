"""Relative links that the change breaks, or that it adds already broken."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import quote, unquote

from aria_hooks.checks.families.docs.pages import is_current, is_page, markdown, search_pages, vanished_paths
from aria_hooks.checks.families.docs.rules import BROKEN_LINK
from aria_hooks.checks.markdown import Link, is_markdown, resolve_link
from aria_hooks.checks.novelty import added_text, has_any, removed_text
from aria_hooks.checks.paths import name_of, suffix_of
from aria_hooks.checks.rule import Context
from aria_hooks.repo.change import Change, FileChange, split_lines
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Point

MAX_PER_PAGE = 50
_LINK_SIGNS = ("](", "]:", "href=", "src=", ">`_", "image::", "figure::", "include::")
_RST_LINK = r"^\.\. (?:image|figure|include|literalinclude):: +(\S+)|<([^<>\s]+[^<>\s_])>`_"


def check_links(context: Context) -> Iterator[Finding]:
    change = context.change
    gone = vanished_paths(change)
    changed = [file for file in change.files if file.new and is_page(file.path)]
    pages = {file.path for file in changed if file.path != file.old_path or _adds_relative_link(file)}
    retitled = [file.path for file in changed if _loses_heading(file)]
    words = {spelling for path in gone for spelling in (name_of(path), quote(name_of(path), errors="replace"))}
    words |= {f"{name_of(path)}#" for path in retitled}
    pages.update(retitled)
    if words:
        pages |= {match.path for match in search_pages(change.head, words) if is_current(context, match.path)}
    if context.point is Point.POST_SPEC:  # the spec check reads those links
        from aria_hooks.globs import path_matcher

        pages = {page for page in pages if not path_matcher(context.settings.spec_paths)(page)}
    for page in sorted(pages):
        yield from islice(_check_page(change, page, gone), MAX_PER_PAGE)


def _adds_relative_link(file: FileChange) -> bool:
    return has_any(added_text(file).replace("](http", "").replace("]: http", "").replace('="http', ""), _LINK_SIGNS)


def _loses_heading(file: FileChange) -> bool:
    if not is_markdown(file.path) or not has_any(removed_text(file), ("\n#", "\n--", "\n==", "id=", "name=")):
        return False
    return bool(markdown(file.old_text or "").anchors - markdown(file.new_text or "").anchors)


def _check_page(change: Change, page: str, gone: dict[str, str | None]) -> Iterator[Finding]:
    old_page = change.by_path[page].old_path if page in change.by_path else page
    old_targets = None
    reported = set()
    lines = split_lines(change.head.text(page))
    for line, target in _links(change.head, page):
        problem = None if target in reported else _problem(change.head, page, target)
        if not problem:
            continue
        if old_targets is None:
            old_targets = {link.target for link in _links(change.base, old_page)}
        path = resolve_link(page, target) or ""
        if target in old_targets:
            is_new = resolve_link(old_page, target) is not None and not _problem(change.base, old_page, target)
        else:
            is_new = path in gone or (_is_meant_as_file(change.head, page, path) and not _was_moved(change, target))
        if is_new:
            reported.add(target)
            fix = f"Point the link at {gone[path]}." if gone.get(path) else ""
            message = f"The link to {target} is broken: {problem}"
            yield BROKEN_LINK.finding(page, line, message, lines[line - 1], fix=fix, key=target)


def _links(snapshot: Snapshot, page: str) -> list[Link]:
    text = snapshot.text(page) or ""
    if is_markdown(page):
        return markdown(text).links
    # Indented lines are left out: they may be a literal block that only shows the syntax.
    lines = ((number, line) for number, line in enumerate(split_lines(text), 1) if not line.startswith("   "))
    return [Link(number, a or b) for number, line in lines for a, b in re.findall(_RST_LINK, line)]


def _problem(snapshot: Snapshot, page: str, target: str) -> str | None:
    path = resolve_link(page, target)
    if not path:
        return None
    if not _may_exist(snapshot, path):
        return f"there is no {path}"
    anchor = _letters(unquote(target.partition("#")[2]).removeprefix("user-content-"))
    text = snapshot.text(path) if anchor and is_markdown(path) else None
    if (
        text is None
        or re.fullmatch(r"top|readme|l\d+(?:l\d+)?", anchor)
        or has_any(text, ("\n:::", "--8<--", "{%", "\nimport "))
    ):
        return None  # the last: a site generator brings in headings from elsewhere
    return None if anchor in _anchors(text) else f"{path} has no such heading"


@lru_cache(maxsize=32)
def _anchors(text: str) -> set[str]:
    return set(map(_letters, markdown(text).anchors))


def _letters(anchor: str) -> str:
    """Renderers differ in what they do with spaces and punctuation."""
    return re.sub(r"[\W_]", "", anchor.lower())


def _may_exist(snapshot: Snapshot, path: str) -> bool:
    folder = ""
    for name in path.split("/")[:-1]:
        entry = snapshot.listdir(folder).get(name)
        if entry is None or not entry.is_dir:
            return entry is not None and not entry.is_file  # a symlink or a submodule hides what is inside
        folder = f"{folder}/{name}".lstrip("/")
    stem = path.removesuffix(".html")  # a site's address for a page
    return snapshot.exists(path) or any(snapshot.exists(f"{stem}.{suffix}") for suffix in ("md", "mdx", "rst"))


def _is_meant_as_file(snapshot: Snapshot, page: str, path: str) -> bool:
    """A new link may also be a route of the built site, or a blank in a template."""
    if "template" in page.lower() or re.search(r"(?:^|/)(?:path/to|url|link|\.\.\.|xxx)(?:$|[/.])", path.lower()):
        return False
    is_read_in_place = "/" not in page or name_of(page).lower().startswith("readme.")
    return (
        snapshot.exists(path)
        or suffix_of(path) not in ("", "html", "htm")
        or (is_read_in_place and not suffix_of(path))
    )


def _was_moved(change: Change, target: str) -> bool:
    """Whether the link came, already broken, from another page."""
    return any(
        target in removed_text(file) and _problem(change.base, file.old_path, target)
        for file in change.files
        if file.old and is_page(file.old_path)
    )
