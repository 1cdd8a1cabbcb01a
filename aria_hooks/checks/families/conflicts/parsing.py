"""Finds files that parsed before the change and do not after it."""

import re
from collections.abc import Callable, Iterator

from aria_hooks.checks.families.conflicts import UNPARSABLE
from aria_hooks.checks.families.conflicts.excerpts import edits_parse
from aria_hooks.checks.families.conflicts.python import known_to_parse, may_be_python_2, parse_python
from aria_hooks.checks.paths import folders_of, is_fixture, is_lock_file, is_test, suffix_of
from aria_hooks.documents import DocumentError, DocumentTooComplex, parse_json, parse_jsonc, parse_toml, parse_yaml
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Severity, Unaudited

type Parser = Callable[[str], object]

# Their readers allow comments and trailing commas.
_JSONC = (
    r"(?i)\.jsonc$|(?:^|/)(?:\.vscode|\.zed|\.devcontainer)/|(?:^|/)(?:[tj]sconfig[\w.-]*|\.[\w.-]+|appsettings[\w.]*"
    r"|devcontainer|launchsettings|deno|biome|turbo|nx|rush|tslint|typedoc|renovate|wrangler|cspell|angular"
    r"|api-extractor|language-configuration|pyrightconfig|global|opencode)\.json$"
)
_STRICT_JSON = frozenset({"package.json", "composer.json", "plugin.json", "marketplace.json", "package-lock.json"})
_TEMPLATE_TAG = r"(?<!\$)\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|\{#.{0,300}?#\}|<%.{0,300}?%>|\$\{\w{1,80}\}|@\w{1,80}@"
# PyYAML refuses these, though the syntax is valid.
_VALID_YAML = ("found unhashable key", "second occurrence", "found unconstructable recursive node")


def newly_unparsable(change: Change, file: FileChange, syntax: str) -> Iterator[Finding | Unaudited]:
    if syntax == "Python" and (file.path in known_to_parse(change) or edits_parse(file)):
        return
    if _may_be_broken_on_purpose(file, syntax):
        return
    if syntax != "JSON" and is_lock_file(file.path) and not _was_merged_by_git(change, file):
        return  # a tool wrote it whole, and it is slow to parse
    old, new = file.old_text or "", file.new_text or ""
    parser = _parser_for(file, syntax)
    try:
        error = _error_in(new, parser)
        if error and syntax == "JSON" and _error_in(old, parser):
            error = _error_in(new, parser := parse_jsonc)
        if not error or _error_in(old, parser) or _is_template(file, parser) or _changed_format(file):
            return
        severity = _severity(change, file, syntax, error)
    except DocumentTooComplex as limit:
        yield Unaudited(file.path, f"its syntax was not checked: {limit.problem}")
        return
    yield _finding(file, syntax, error, "No longer valid", severity)


def added_unparsable(file: FileChange, syntax: str) -> Iterator[Finding | Unaudited]:
    """Only a Major: with no earlier version, nothing shows that the file is meant to parse."""
    if is_fixture(file.path) or is_test(file.path):
        return
    parser = _parser_for(file, syntax)
    try:
        if (error := _error_in(file.new_text or "", parser)) and not _is_template(file, parser):
            yield _finding(file, syntax, error, "Not valid", Severity.MAJOR)
    except DocumentTooComplex as limit:
        yield Unaudited(file.path, f"its syntax was not checked: {limit.problem}")


def _finding(file: FileChange, syntax: str, error: DocumentError, lead: str, severity: Severity) -> Finding:
    line = min(error.line, len(file.new_lines)) or None if error.line else None
    source = file.new_lines[line - 1] if line else ""
    message = f"{lead} {syntax}: {error.problem}"
    return UNPARSABLE.finding(file.path, line, message, source or error.problem, severity=severity, key=syntax)


def _parser_for(file: FileChange, syntax: str) -> Parser:
    if syntax == "Python":
        return parse_python
    if syntax == "JSON":
        return _parse_jsonc_file if re.search(_JSONC, file.path) else parse_json
    return parse_toml if syntax == "TOML" else parse_yaml


def _parse_jsonc_file(text: str) -> None:
    if re.sub(r"//.*", "", text).strip():  # editors accept settings that are all comments
        parse_jsonc(text)


def _error_in(text: str, parser: Parser) -> DocumentError | None:
    try:
        parser(text)
    except DocumentTooComplex:
        raise
    except DocumentError as error:
        return None if error.problem.startswith(_VALID_YAML) else error
    return None


def _may_be_broken_on_purpose(file: FileChange, syntax: str) -> bool:
    if is_fixture(file.path):
        return True
    if not is_test(file.path):
        return False
    if folders_of(file.path) & {"data", "cases", "resources", "samples", "inputs"}:
        return True
    return syntax != "Python" and bool(re.search(r"(?i)invalid|malformed|broken|bad|corrupt|error|fail", file.path))


def _was_merged_by_git(change: Change, file: FileChange) -> bool:
    return change.sides is not None and change.sides.theirs.entry(file.path) != file.new


def _changed_format(file: FileChange) -> bool:
    return suffix_of(file.old_path) != suffix_of(file.path)


def _is_template(file: FileChange, parser: Parser) -> bool:
    text = file.new_text or ""
    if file.name in _STRICT_JSON and not folders_of(file.path):
        return False
    if not any(opening in text for opening in ("{{", "{%", "{#", "<%", "${", "@")):
        return False
    if re.search(r"(?i)templates?/|\{\{", file.path) and re.search(r"\{\{|\{%|<%", text):
        return True
    tag = re.compile(_TEMPLATE_TAG)
    filled = [_filled(line, tag) if len(line) < 2000 else line for line in file.new_lines]
    return filled != file.new_lines and _error_in("\n".join(filled), parser) is None


def _filled(line: str, tag: re.Pattern[str]) -> str:
    """As a template engine might leave it: a value for an expression, and nothing for a statement."""
    if line.strip() and not tag.sub("", line).strip():
        return ""
    return tag.sub(lambda match: "" if match[0].startswith(("{%", "{#", "<% ", "<%-")) else "1", line)


def _severity(change: Change, file: FileChange, syntax: str, error: DocumentError) -> Severity:
    """Major where another dialect, which the project may well use, accepts the file."""
    text = file.new_text or ""
    if syntax == "Python":
        is_doubtful = may_be_python_2(change.head, file, error.line)
    elif syntax == "JSON" and file.name not in _STRICT_JSON:
        has_comment = error.line and re.search(r"(?:^|\s)/[/*]", text.split("\n")[error.line - 1])
        is_json_lines = len(file.new_lines) > 1 and not any(_error_in(line, parse_json) for line in file.new_lines)
        is_doubtful = is_json_lines or bool(has_comment and not _error_in(text, parse_jsonc))
    else:
        is_doubtful = False
    return Severity.MAJOR if is_doubtful else Severity.CRITICAL
