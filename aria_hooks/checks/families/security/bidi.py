"""Unicode controls that change the order in which a line is shown."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from aria_hooks.checks import paths
from aria_hooks.checks.bare_code import is_written_here
from aria_hooks.checks.families.security.faults import Fault, new_faults
from aria_hooks.checks.families.security.rules import BIDI
from aria_hooks.repo.change import Change, FileChange, split_lines
from aria_hooks.report import Finding, Severity, Unaudited

_CONTROL = "[\u202a-\u202e\u2066-\u2069]"
_OVERRIDE, _RIGHT_TO_LEFT = "\u202e", "\u202b\u202e\u2067"
_END_OF_TEXT = r"""["'`][^"'`A-Za-z]{0,200}[A-Za-z]|\*/|//|#"""
_CLOSERS = "\u202c\u2069"


def check(change: Change, files: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
    return new_faults(list(filter(_is_read_by_people, files)), _faults)


def _is_read_by_people(file: FileChange) -> bool:
    if paths.language_of(file.path) in paths.JS_LANGUAGES:
        return is_written_here(file)  # bundles hold Unicode tables
    return not paths.is_generated(file.path)


def _faults(file: FileChange, text: str) -> Iterator[Fault]:
    for number, line in enumerate(split_lines(text), 1):
        if not line.isascii() and re.search(_CONTROL, line) and (severity := _severity(file.path, line)):
            shown = re.sub(_CONTROL, lambda control: f"<U+{ord(control[0]):04X}>", line)
            yield Fault(file, number, BIDI, severity, line, shown=shown)


def _severity(path: str, line: str) -> Severity | None:
    has_script = any(unicodedata.bidirectional(character) in ("R", "AL") for character in set(line))
    if not _reorders_code(line, has_script):
        # Around Arabic or Hebrew they do their job. Elsewhere they are stray, or the subject of the code.
        return None if has_script or not paths.is_product_code(path) else Severity.MINOR
    is_script = paths.suffix_of(path) in ("yml", "yaml", "sql", "ps1", "tf", "lua") or path.endswith("file")
    if has_script:
        return Severity.MAJOR if paths.is_product_code(path) and _OVERRIDE in line else None
    if paths.is_test(path) or paths.is_fixture(path):
        return Severity.MINOR
    return Severity.CRITICAL if paths.language_of(path) or is_script else Severity.MAJOR


def _reorders_code(line: str, has_script: bool) -> bool:
    """Whether ASCII text is shown backwards, or the end of a string or comment is shown out of place."""
    alone = rf"""(["'`])(?:{_CONTROL}|-){{1,20}}\1|\[[^\[\] ]{{0,80}}\]"""  # one character's literal, or a class
    open_controls: list[str] = []
    for piece in re.split(f"({_CONTROL})", re.sub(alone, "", line))[1:]:
        if re.fullmatch(_CONTROL, piece):
            open_controls = open_controls[-125:-1] if piece in _CLOSERS else [*open_controls[-125:], piece]
        elif (open_controls[-1:] == [_OVERRIDE] and re.search(r"[0-9A-Za-z]{2}|[{}()]", piece) and not has_script) or (
            set(open_controls) & set(_RIGHT_TO_LEFT) and re.search(_END_OF_TEXT, piece)
        ):
            return True
    return False
