"""Reads the SARIF 2.1.0 that an agent's command prints."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.errors import AuditError


class Result(NamedTuple):
    tool: str
    rule: str
    level: str  # error, warning, note or none
    message: str
    path: str | None  # relative to the folder that the program ran in; None if it names no file there
    lines: range
    columns: tuple[int, int | None]  # slice bounds within the text of those lines
    snippet: str
    fix: str
    tags: str
    cwe: int | None


class Log(NamedTuple):
    results: list[Result]
    problems: list[str]  # where the program says that it did not finish


def read_sarif(output: bytes, root: Path) -> Log:
    try:
        runs = _items(parse_json(output), "runs")
    except DocumentError as error:
        raise AuditError("printed no SARIF") from error
    # SARIF tells "found nothing" (an empty list) from "did not run" (no list).
    if not runs or not all(isinstance(_at(run, "results"), list) for run in runs):
        raise AuditError("printed no SARIF results")
    results = [result for run in runs for result in _results(run, root)]
    return Log(results, [problem for run in runs for problem in _problems(run)])


def _results(run: Any, root: Path) -> Iterator[Result]:
    rules = _items(run, "tool", "driver", "rules")
    by_id = {_text(rule, "id"): rule for rule in rules}
    for result in filter(_is_open, run["results"]):
        rule_id = _text(result, "ruleId") or _text(result, "rule", "id")
        rule = by_id.get(rule_id) or _at(rules, _number(result, "ruleIndex", default=-1))
        place = _at(result, "locations", 0, "physicalLocation")
        start = max(1, _number(place, "region", "startLine", default=1))
        end = max(start, _number(place, "region", "endLine", default=start))
        last = _number(place, "region", "endColumn", default=0) if start == end else 0
        tags = " ".join(map(str, _items(rule, "properties", "tags")))
        cwe = re.search(r"(?i)\bcwe[-/](\d{1,5})\b", tags)
        yield Result(
            tool=_text(run, "tool", "driver", "name"),
            rule=rule_id or _text(rule, "id") or "result",
            level=_text(result, "level") or _text(rule, "defaultConfiguration", "level") or "warning",
            message=_text(result, "message", "text") or _text(rule, "shortDescription", "text") or rule_id,
            path=_path(run, _at(place, "artifactLocation"), root),
            lines=range(start, end + 1),
            columns=(max(0, _number(place, "region", "startColumn", default=1) - 1), last - 1 if last > 1 else None),
            snippet=_text(place, "region", "snippet", "text"),
            fix=_text(result, "fixes", 0, "description", "text") or _text(rule, "helpUri"),
            tags=tags,
            cwe=int(cwe[1]) if cwe else None,
        )


def _is_open(result: Any) -> bool:
    suppressed = any(_text(each, "status") in ("", "accepted") for each in _items(result, "suppressions"))
    is_fault = _text(result, "kind") not in ("pass", "notApplicable", "informational")
    return is_fault and not suppressed and _text(result, "baselineState") != "absent"


def _problems(run: Any) -> Iterator[str]:
    for invocation in _items(run, "invocations"):
        notices = [
            *_items(invocation, "toolExecutionNotifications"),
            *_items(invocation, "toolConfigurationNotifications"),
        ]
        errors = [_text(each, "message", "text") or "an error" for each in notices if _text(each, "level") == "error"]
        yield from errors or (["it did not finish"] if _at(invocation, "executionSuccessful") is False else [])


def _path(run: Any, location: Any, root: Path) -> str | None:
    if not _text(location, "uri"):
        location = _at(run, "artifacts", _number(location, "index", default=-1), "location")
    uri = _text(location, "uri")
    base = _text(run, "originalUriBaseIds", _text(location, "uriBaseId"), "uri")
    # Some programs write a plain path, in which `%`, `#` and `?` stand for themselves.
    spellings = [uri, uri.removeprefix("file://")]
    try:
        decoded = unquote(urlsplit(urljoin(base, uri)).path)
        spellings.insert(0 if base else 1, re.sub(r"^/(?=[A-Za-z]:)", "", decoded))
        files = (Path(os.path.realpath(root / spelling)) for spelling in spellings)
        return next(
            (f.relative_to(root).as_posix() for f in files if f.is_relative_to(root) and os.path.isfile(f)), None
        )
    except ValueError:
        return None


def _at(node: Any, *steps: str | int) -> Any:
    """None where the document has another shape."""
    for step in steps:
        if isinstance(node, list) and isinstance(step, int):
            node = node[step] if 0 <= step < len(node) else None
        else:
            node = node.get(step) if isinstance(node, dict) else None
    return node


def _text(node: Any, *steps: str | int) -> str:
    value = _at(node, *steps)
    return value if isinstance(value, str) else ""


def _items(node: Any, *steps: str | int) -> list[Any]:
    value = _at(node, *steps)
    return value if isinstance(value, list) else []


def _number(node: Any, *steps: str | int, default: int) -> int:
    value = _at(node, *steps)
    return value if isinstance(value, int) else default
