"""The imports of one snapshot, in every language, read on demand."""

from aria_hooks.checks.imports import language_name, load_language
from aria_hooks.checks.imports.interface import Import, Resolver, TooComplex
from aria_hooks.repo.snapshot import MAX_FILE_BYTES, Entry, Snapshot
from aria_hooks.report import Unaudited


class Sources:
    def __init__(self, snapshot: Snapshot, *, sharing: Sources | None = None) -> None:
        """A file that `sharing` has already scanned is not scanned again."""
        self.snapshot = snapshot
        self._scans: dict[tuple[str, str], list[Import]] = sharing._scans if sharing else {}
        self._resolvers: dict[str, Resolver] = {}
        self._gaps: list[Unaudited] = []

    def imports(self, path: str) -> list[Import]:
        entry, language = self.snapshot.entry(path), language_name(path)
        if entry is None or language is None or not entry.is_file:
            return []
        if (path, entry.oid) not in self._scans:
            try:
                self._scans[path, entry.oid] = load_language(language).scan(path, self._text(entry))
            except TooComplex as error:
                self._gaps.append(Unaudited(path, f"its imports were not read: {error}"))
                return []
        return self._scans[path, entry.oid]

    def _text(self, entry: Entry) -> str:
        text = self.snapshot.text_of(entry)
        if text is None and self.snapshot.git.size(entry.oid) > MAX_FILE_BYTES:
            raise TooComplex("it is too large")
        return text or ""

    def resolver(self, language: str) -> Resolver:
        if language not in self._resolvers:
            self._resolvers[language] = load_language(language).resolver(self.snapshot)
        return self._resolvers[language]

    @property
    def gaps(self) -> list[Unaudited]:
        """What could not be read so far."""
        return self._gaps + [gap for resolver in self._resolvers.values() for gap in resolver.gaps]
