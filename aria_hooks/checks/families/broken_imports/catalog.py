"""What the modules of one snapshot offer to importers. A language fills in `Catalog`."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from aria_hooks.checks.imports.interface import Import, folder_of, folders_above, join
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.checks.paths import is_generated, name_of

# After a module's name: a source or stub, a build for one platform, a template, or a compiled extension.
_OTHER_FORM = (
    r"\.(?:py[icx]|c|cc|cpp|rs|ui|qrc|coffee|res|wasm|mdx|astro|graphql|proto|json5|ya?ml"
    r"|(?:ios|android|native|web|browser|node|d)\.\w+|(?:.*\.)?(?:in|tmpl|tpl|template|j2|example|sample|dist|so|pyd))"
)


class Answer(Enum):
    FOUND = "found"
    NO_MODULE = "no module"
    NO_NAME = "no name"
    UNKNOWN = "unknown"


class Exports(NamedTuple):
    names: frozenset[str] = frozenset()
    stars: tuple[Import, ...] = ()  # modules whose names it passes on
    is_open: bool = False  # it may offer names that its source does not show
    public: frozenset[str] | None = None  # what a star import takes, if the module limits that


class Catalog:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.snapshot = sources.snapshot
        self._exports: dict[str, Exports] = {}
        self._uses: dict[str, list[Import]] = {}

    def locations(self, importer: str, module: str) -> list[str]:
        raise NotImplementedError

    def files_at(self, location: str) -> list[str]:
        raise NotImplementedError

    def read_exports(self, path: str, text: str) -> Exports:
        raise NotImplementedError

    def may_come_from_elsewhere(self, importer: str, module: str) -> bool:
        """Whether something other than a file at its locations could supply the module."""
        raise NotImplementedError

    def spell(self, imported: Import) -> str:
        """As a statement."""
        raise NotImplementedError

    def read_members(self, path: str, text: str) -> Iterator[Import]:
        """Names that a file takes from a module that it imports whole, as `money.total` does."""
        raise NotImplementedError

    def uses(self, path: str) -> list[Import]:
        """The file's imports, then the members that it takes from them."""
        if path not in self._uses:
            imports = self.sources.imports(path)
            members = self.read_members(path, self.snapshot.text(path) or "") if imports else ()
            self._uses[path] = [*imports, *members]
        return self._uses[path]

    def files(self, importer: str, module: str) -> list[str]:
        return [file for location in self.locations(importer, module) for file in self.files_at(location)]

    def exports(self, path: str) -> Exports:
        if path not in self._exports:
            text = self.snapshot.text(path)
            is_plain = text is not None and not has_conflict(text) and not is_machine_made(path, text)
            self._exports[path] = self.read_exports(path, text or "") if is_plain else Exports(is_open=True)
        return self._exports[path]

    def answer(self, importer: str, imported: Import) -> Answer:
        if files := self.files(importer, imported.module):
            return Answer.FOUND if imported.name in ("", "*") else self.offers(files, imported.name)
        return Answer.UNKNOWN if self.may_come_from_elsewhere(importer, imported.module) else Answer.NO_MODULE

    def offers(self, files: Sequence[str], name: str) -> Answer:
        """Whether any of the files has the name, itself or through star imports."""
        answer = Answer.NO_NAME
        pending, seen = [(file, False) for file in files], set(files)
        while pending:
            path, by_star = pending.pop()
            exports = self.exports(path)
            if by_star and exports.public is not None:
                if name in exports.public:
                    return Answer.FOUND
                continue
            if name in exports.names:
                return Answer.FOUND
            passed_on = [self.files(path, star.module) for star in exports.stars if self.travels_by_star(name)]
            if exports.is_open or not all(passed_on):
                answer = Answer.UNKNOWN
            unseen = {file for files in passed_on for file in files} - seen
            seen |= unseen
            pending += ((file, True) for file in unseen)
        return answer

    def travels_by_star(self, name: str) -> bool:
        return True

    def may_appear_at(self, location: str, suffixes: Sequence[str]) -> bool:
        """Whether a build, a submodule or a link could put a module there."""
        entries = map(self.snapshot.entry, (location, *folders_above(location)))
        if any(entry and not entry.is_dir and not entry.is_file for entry in entries):
            return True
        paths = [location + suffix for suffix in suffixes]
        return self._has_other_form(location) or any(is_generated(path) or self._is_ignored(path) for path in paths)

    def _has_other_form(self, location: str) -> bool:
        """`fast.pyx`, `version.py.in`, `Button.ios.js`."""
        stem = name_of(location).removesuffix(".js")
        siblings = (name for name in self.snapshot.listdir(folder_of(location)) if name.startswith(stem))
        return any(re.fullmatch(_OTHER_FORM, name[len(stem) :]) for name in siblings)

    def _is_ignored(self, path: str) -> bool:
        """As in git: for the file and for each folder above it, the last line that names it decides."""
        from aria_hooks.globs import path_matcher

        ignored: dict[str, bool] = {}
        for folder in reversed(list(folders_above(path))):
            start = len(folder) + bool(folder)
            places = [place for place in (path, *folders_above(path)) if len(place) > start]
            for line in map(str.strip, (self.snapshot.text(join(folder, ".gitignore")) or "").split("\n")):
                if line.strip("!/") and line[0] != "#":
                    matches = path_matcher((line.removeprefix("!"),))
                    # A pattern also matches all beneath what it names.
                    if named := next((place for place in reversed(places) if matches(place[start:])), None):
                        ignored[named] = line[0] != "!"
        return any(ignored.values())


def has_conflict(text: str) -> bool:
    return text.startswith("<<<<<<< ") or "\n<<<<<<< " in text


def is_machine_made(path: str, text: str) -> bool:
    """Such a file may be out of date, and is often written again before anything imports it."""
    start = text[:400].lower()
    marks = ("@generated", "do not edit", "auto-generated", "autogenerated", "automatically generated", "generated by")
    return is_generated(path) or any(mark in start for mark in marks)
