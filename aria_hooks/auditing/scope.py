"""Which files of a change are audited, and an honest account of those that cannot be."""

from collections.abc import Iterator
from itertools import islice

from aria_hooks.auditing.request import Request
from aria_hooks.checks.paths import is_doc, is_fixture, language_of, suffix_of
from aria_hooks.config import Settings
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import BINARY_PROBE_BYTES, MAX_FILE_BYTES
from aria_hooks.report import Finding, Unaudited

MAX_FILES = 100_000
MAX_FOLDER_DEPTH = 100
_TEXT_SUFFIXES = frozenset({"json", "yaml", "yml", "toml", "sql", "ini", "cfg", "env", "html", "xml", "ps1"})
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Scope:
    def __init__(self, request: Request, settings: Settings) -> None:
        self.notes: list[str] = []
        self.unaudited: list[Unaudited] = []
        change = request.change
        for parent in request.other_parents:
            change = change.limited_to(change.against(parent).by_path)
        self.change = self._within_limit(self._without_excluded(change, settings.exclude))
        self.against_others = tuple(map(self.change.against, request.other_parents))
        self.shared = request.shared and request.shared.narrowed(self.change.covers)
        self.change.load()
        self._account_for_unread()

    def is_on_a_new_line(self, finding: Finding) -> bool:
        """To the other parents too. For findings that are too costly to look for a second time."""
        files = (other.by_path.get(finding.path) for other in self.against_others)
        return all(file and finding.line in file.added_numbers for file in files)

    def _without_excluded(self, change: Change, patterns: tuple[str, ...]) -> Change:
        if not patterns:
            return change
        from aria_hooks.globs import path_matcher

        is_excluded = path_matcher(patterns)
        kept = change.narrowed(lambda path: not is_excluded(path))
        if count := len(change.files) - len(kept.files):
            self.notes.append(f"Changed files left out by the `exclude` setting: {count}.")
        return kept

    def _within_limit(self, change: Change) -> Change:
        beyond = {file.path for file in islice(change.files, MAX_FILES, None)}
        if beyond:
            self.unaudited.append(Unaudited(f"{len(beyond):,} files", f"past the limit of {MAX_FILES:,} changed files"))
        for file in change.files:
            if max(file.path.count("/"), file.old_path.count("/")) > MAX_FOLDER_DEPTH:
                self.unaudited.append(Unaudited(file.path, f"more than {MAX_FOLDER_DEPTH} folders deep"))
                beyond.add(file.path)
        return change.narrowed(lambda path: path not in beyond) if beyond else change

    def _account_for_unread(self) -> None:
        opaque = []
        for file in self.change.files:
            if file.new and file.new != file.old and not file.new.is_symlink and file.new_text is None:
                gaps = list(self._why_unread(file))
                self.unaudited += gaps
                opaque += [] if gaps else [file.path]
        if opaque:
            more = f" and {len(opaque) - 3} more" if len(opaque) > 3 else ""
            self.notes.append(f"Binary files and submodules are not read: {', '.join(opaque[:3])}{more}.")

    def _why_unread(self, file: FileChange) -> Iterator[Unaudited]:
        """Nothing for a file that was never meant to be text."""
        if not file.new or not file.new.is_file:
            return
        git, oid = self.change.git, file.new.oid
        start = git.read_start(oid, BINARY_PROBE_BYTES) if git.size(oid) > MAX_FILE_BYTES else git.read(oid)
        named_as_text = language_of(file.path) or is_doc(file.path) or suffix_of(file.path) in _TEXT_SUFFIXES
        if b"\0" not in start[:BINARY_PROBE_BYTES]:
            yield Unaudited(file.path, f"larger than the limit of {MAX_FILE_BYTES // 1024 // 1024} MiB")
        elif start.startswith(_UTF_16_MARKS):
            yield Unaudited(file.path, "UTF-16 text; only UTF-8 is read")
        elif named_as_text and not is_fixture(file.path):
            yield Unaudited(file.path, "holds NUL bytes, so it cannot be read as text")
