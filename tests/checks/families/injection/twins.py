"""Reads the files in `cases/`. Each case is written once and gives a vulnerable program and its safe twin.

@@@ path            starts the frame that the following cases go into, at `...`
### kind title      starts a case
--- path            starts another file of the case
«vulnerable¦safe»   is where the twins differ
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "cases"


class Case(NamedTuple):
    folder: str
    title: str
    kind: str
    is_vulnerable: bool
    files: dict


def read_cases(batch):
    cases = []
    for section in re.split(r"(?m)^@@@ ", (FOLDER / f"{batch}.txt").read_text(encoding="utf-8"))[1:]:
        header, *entries = re.split(r"(?m)^### ", section)
        path, frame = header.split("\n", 1)
        before, indent, after = re.split(r"(?m)^([ \t]*)\.\.\.\n", frame)
        for entry in entries:
            title, text = entry.split("\n", 1)
            for side in (1, 2):
                body, *others = re.split(r"(?m)^--- (.*)\n", re.sub(r"(?s)«(.*?)¦(.*?)»", rf"\{side}", text))
                files = {path: before + textwrap.indent(body, indent) + after}
                files.update(zip(others[::2], others[1::2], strict=True))
                folder = f"{batch}_{len(cases)}"
                placed = {f"{folder}/{name}": content for name, content in files.items()}
                cases.append(Case(folder, title, title.split()[0], side == 1, placed))
    return cases


def all_files(cases):
    return {path: text for case in cases for path, text in case.files.items()}


def lengthened(case):
    def padded(path, text):
        return text + ("#" if path.endswith(".py") else "//") + " and so on" * 450 + "\n"

    return case._replace(files={path: padded(path, text) for path, text in case.files.items()})


def in_place_of(case, twin):
    return twin._replace(
        folder=case.folder, files={case.folder + path.removeprefix(twin.folder): t for path, t in twin.files.items()}
    )


def criticals(changes, cases, before=()):
    """The rules that block each case's folder."""
    outcome = changes.check("injection", all_files(before), all_files(cases))
    found = {case.folder: set() for case in cases}
    for finding in outcome.findings:
        if finding.severity.value == "Critical":
            found[finding.path.partition("/")[0]].add(finding.rule)
    return found
