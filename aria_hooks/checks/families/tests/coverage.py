"""Added lines that the project's own coverage report shows were never run."""

import posixpath
from collections import defaultdict
from collections.abc import Generator, Iterator
from itertools import groupby
from xml.parsers import expat

from aria_hooks.checks.bare_code import is_comment
from aria_hooks.checks.families.tests.rules import UNCOVERED
from aria_hooks.checks.families.tests.source import needs_tests
from aria_hooks.checks.paths import is_product_code, language_of, name_of
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.repo.snapshot import decode_text
from aria_hooks.report import Finding, Unaudited

MAX_REPORT_BYTES = 256 * 1024 * 1024

type Hits = dict[int, bool]  # whether each measured line ran


class ReportError(ValueError):
    pass


def check_coverage(
    change: Change, files: list[FileChange], path: str
) -> Generator[Finding | Unaudited, None, frozenset[str]]:
    """Returns the paths on which the report gave an answer."""
    product = [file for file in files if is_product_code(file.path) and any(_is_code(line.text) for line in file.added)]
    if not product:
        return frozenset()
    try:
        report = CoverageReport(change, path)
    except ReportError as error:
        yield Unaudited(path, f"the coverage report cannot be read: {error}")
        return frozenset()
    measured = set()
    for file in product:
        hits = report.hits(file.path)
        if hits is None:
            if needs_tests(file.path) and language_of(file.path) in report.languages:
                yield Unaudited(file.path, f"{path} does not list it; run the tests with coverage again")
        elif _is_stale(hits, file):
            yield Unaudited(file.path, f"{path} describes another version of it; run the tests with coverage again")
        else:
            measured.add(file.path)
            yield from _uncovered(file, hits, path)
    return frozenset(measured)


def _uncovered(file: FileChange, hits: Hits, report_path: str) -> Iterator[Finding]:
    if missed := [line for line in file.added if hits.get(line.number) is False and _is_code(line.text)]:
        message = f"{report_path} shows that no test runs added {_listing([line.number for line in missed])}"
        yield UNCOVERED.finding(file.path, missed[0].number, message, missed[0].text)


def _is_stale(hits: Hits, file: FileChange) -> bool:
    """Whether the measured lines run past the file's end, or fit its old version better than the new."""

    def off_code(lines: list[str]) -> int:
        return sum(number > len(lines) or not _is_code(lines[number - 1]) for number in hits)

    if max(hits, default=0) > len(file.new_lines) + 1:  # some tools count the end of the file as a line
        return True
    if not file.old_lines or off_code(file.old_lines):
        return False
    # Whatever the tests ran, a report of this version would list some line of a new block.
    has_new_block = any(_is_statement(line.text) for line in file.added)
    return off_code(file.new_lines) > 0 or (has_new_block and file.added_numbers.isdisjoint(hits))


def _is_statement(line: str) -> bool:
    return line.lstrip().startswith(("if ", "return ", "for ")) and line.rstrip().endswith((":", "{", ";"))


class CoverageReport:
    def __init__(self, change: Change, path: str) -> None:
        self._change = change
        self._roots: list[str] = []
        self._files: dict[str, Hits] = defaultdict(dict)
        content = _read(change, path)
        try:
            if decode_text(content[:1000]).lstrip().startswith("<"):
                self._read_cobertura(content)
            else:
                self._read_lcov(decode_text(content))
        except (ValueError, LookupError, expat.ExpatError) as error:
            raise ReportError(f"it is not valid Cobertura XML or lcov ({error})") from error
        if not self._files:
            raise ReportError("it lists no file; Cobertura XML or lcov is needed")
        self.languages = set(map(language_of, self._files))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for listed in self._files:
            self._by_name[name_of(listed)].append(listed)

    def hits(self, path: str) -> Hits | None:
        """None if the report does not list the file."""
        records = [self._files[name] for name in self._by_name.get(name_of(path), ()) if self._stands_for(name, path)]
        numbers = {number for record in records for number in record}
        return {number: any(record.get(number) for record in records) for number in numbers} if records else None

    def _stands_for(self, listed: str, path: str) -> bool:
        """Reports name files from a source root, by import path, or by an absolute path on another machine."""
        spellings = [posixpath.normpath(posixpath.join(root, listed)) for root in self._roots] or [listed]
        tails = (
            "/".join(parts[n:]) for parts in (name.split("/")[-50:] for name in spellings) for n in range(len(parts))
        )
        if known := [tail for tail in tails if tail and self._change.head.exists(tail)]:
            return max(known, key=len) == path
        # Relative to a folder that the report does not name: trust it only if no other file could be meant.
        ending = f"/{listed}"
        return path.endswith(ending) and sum(f"/{p}".endswith(ending) for p in self._change.head.paths) == 1

    def _record(self, listed: str, number: str, count: str) -> None:
        if int(number) > 0:
            hits = self._files[listed]
            hits[int(number)] = hits.get(int(number), False) or float(count) != 0

    def _listed(self, name: str) -> str:
        listed = posixpath.normpath(name.strip().replace("\\", "/"))
        self._files.setdefault(listed, {})
        return listed

    def _read_lcov(self, text: str) -> None:
        listed = None
        for line in text.split("\n"):
            tag, _, value = line.strip().partition(":")
            if tag == "SF":
                listed = self._listed(value)
            elif tag == "DA" and listed:
                number, count = value.split(",")[:2]
                self._record(listed, number, count)
            elif tag == "end_of_record":
                listed = None
        if listed:
            raise ValueError("it is cut short")

    def _read_cobertura(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        listed = None

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal listed
            parser.CharacterDataHandler = add_root if tag == "source" else None
            if tag == "class" and "filename" in attributes:
                listed = self._listed(attributes["filename"])
            elif tag == "line" and listed:
                self._record(listed, attributes["number"], attributes["hits"])

        def add_root(text: str) -> None:
            if text.strip():
                self._roots.append(text.strip().replace("\\", "/"))

        def refuse_entities(*_: object) -> None:
            raise ValueError("it declares entities")

        parser.StartElementHandler = start
        parser.EntityDeclHandler = refuse_entities
        parser.Parse(content, True)


def _read(change: Change, path: str) -> bytes:
    work_tree = change.git.work_tree
    # A report that the change itself commits is not on disk yet when a merge is audited.
    if (work_tree is None or path in change.by_path) and (tracked := change.head.read(path)) is not None:
        return tracked
    if work_tree is None:
        raise ReportError("a bare repository has no work tree to hold it")
    try:
        target = (work_tree / path).resolve()
        if not target.is_relative_to(work_tree.resolve()):
            raise ReportError("it is outside the repository")
        if not target.is_file():
            raise ReportError("there is no such file; run the tests with coverage first")
        if target.stat().st_size > MAX_REPORT_BYTES:
            raise ReportError(f"it is larger than {MAX_REPORT_BYTES >> 20} MB")
        return target.read_bytes()
    except (OSError, RuntimeError, ValueError) as error:  # also a symlink loop, or a NUL in the name
        raise ReportError(getattr(error, "strerror", None) or str(error)) from error


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not is_comment(line)


def _listing(numbers: list[int]) -> str:
    """`lines 3-5, 9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ("lines " if numbers[1:] else "line ") + ", ".join(spans[:8]) + (" and more" if spans[8:] else "")
