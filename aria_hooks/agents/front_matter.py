"""Reads the header of an agent file: YAML where it is valid, and what its author meant where it is not."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from aria_hooks.documents import DocumentError, DocumentTooComplex, parse_yaml
from aria_hooks.errors import ConfigError

# An `<example>` in a description often has these at the start of a line.
_DIALOGUE = frozenset({"user", "assistant", "context", "commentary", "example", "examples"})
_PROSE_KEYS = frozenset({"description", "prompt", "title"})
_LIMITING_KEYS = frozenset({"tools", "allowedtools", "disallowedtools", "permissions", "kind", "toolfree"})
_YAML_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"


class _Entry(NamedTuple):
    key: str
    line: int
    lines: list[str]  # the first is what follows the colon


def normal_key(key: str) -> str:
    """One spelling for `allowedTools`, `allowed_tools` and `allowed-tools`."""
    return key.lower().replace("-", "").replace("_", "")


def split_document(path: str, text: str) -> tuple[str, str]:
    """The header, with its lines where the file has them, and the body. A YAML file may be all header."""
    text = text.replace("\r", "\n")  # CRLF is gone by now; a lone CR ends a line in YAML too
    is_markdown = path.lower().endswith(".md")
    opening = len(text) - len(text.lstrip())
    first_line, newline, _ = text[opening : opening + 80].partition("\n")
    if first_line.rstrip() != "---" or not newline:
        if is_markdown:
            raise ConfigError("has no front matter (a block between two --- lines, at the top)")
        return text, ""
    rest = "\n" * text.count("\n", 0, opening) + text[opening + len(first_line) :]
    closing = rest.find("\n---")
    while closing >= 0:
        end = rest.find("\n", closing + 1) % (len(rest) + 1)
        if not rest[closing:end].strip("\n\t -"):
            return rest[: closing + 1], rest[end:].strip()
        closing = rest.find("\n---", end)
    if is_markdown:
        raise ConfigError("has no --- line to close its front matter")
    return rest, ""


def read_header(header: str) -> list[tuple[str, Any]]:
    """Keys and values in order, repeats included. A value that cannot be read is a ConfigError, not yet raised."""
    entries = _split_entries(header)
    values = [_plain_value(entry) for entry in entries]
    if None not in values:  # most files, which so never import yaml
        return [(entry.key, value) for entry, value in zip(entries, values, strict=True)]
    keys = [entry.key for entry in entries]
    if len(set(keys)) == len(keys):  # YAML would let the last of a repeated key win
        with suppress(DocumentError):
            mapping = _mapping(header)
            # Two stray quotes make valid YAML of everything between them.
            if all(key in mapping for key in keys if normal_key(key) in _LIMITING_KEYS):
                return list(mapping.items())
    return list(_read_separately(entries))


def _split_entries(header: str) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in enumerate(header.split("\n"), 1):
        key, value = _key_of(line)
        in_prose = bool(entries) and normal_key(entries[-1].key) in _PROSE_KEYS
        if key and not (in_prose and key.lower() in _DIALOGUE):
            entries.append(_Entry(key, number, [value]))
        elif entries:
            entries[-1].lines.append(line)
        elif not _is_blank(line):
            entries.append(_Entry("", number, [line]))
    return entries


def _key_of(line: str) -> tuple[str, str]:
    key, colon, value = line.partition(":")
    if "：" in key:
        key, colon, value = line.partition("：")
    key = key.rstrip().strip("\"'")
    is_key = colon and key[:1].isalpha() and key.isascii() and normal_key(key).isalnum()
    return (key, value) if is_key and not value.startswith("//") else ("", "")


def _is_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _plain_value(entry: _Entry) -> str | list[str] | None:
    """A one-line word, sentence or `[a, b]` list, in which YAML would find nothing special. Otherwise None."""
    if not entry.key or not all(map(_is_blank, entry.lines[1:])):
        return None
    value = entry.lines[0].strip(" ")
    if not (value.startswith("[") and value.endswith("]")):
        return value if _is_plain(value) else None
    items = [item.strip(" ") for item in value[1:-1].split(",")] if value != "[]" else []
    return items if all(_is_plain(item) and set(item).isdisjoint("[]{}:?") for item in items) else None


def _is_plain(text: str) -> bool:
    return text[:1] not in _YAML_INDICATORS and " #" not in text and text.isprintable()


def _mapping(text: str) -> dict[str, Any]:
    documents = parse_yaml(text)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise DocumentError("expected `key: value` lines")
    return documents[0]


def _read_separately(entries: list[_Entry]) -> Iterator[tuple[str, Any]]:
    """One bad value then costs only itself."""
    for entry in entries:
        if not entry.key:
            raise ConfigError(f"line {entry.line}: the header is not YAML, nor a list of `key: value` lines")
        value = _plain_value(entry)
        try:
            parsed = _mapping(f"key: {chr(10).join(entry.lines)}") if value is None else {"key": value}
            if len(parsed) > 1:
                raise DocumentError("this line is not a `key: value` line")
            yield entry.key, parsed["key"]
        except DocumentError as error:
            yield entry.key, _salvage(entry, error)


def _salvage(entry: _Entry, error: DocumentError) -> str | list[str] | ConfigError:
    """Prose is taken as written. So is a list of tools or globs, which YAML refuses for its `*` or its colons."""
    for number, line in enumerate(entry.lines[1:], entry.line + 1):
        key = _key_of(line.lstrip())[0]
        if normal_key(key) in _LIMITING_KEYS:  # passing over it would give the agent more tools than it was meant
            raise ConfigError(f"line {number}: `{key}` must start at the beginning of the line")
    lines = [line.strip() for line in entry.lines]
    if normal_key(entry.key) in _PROSE_KEYS and not isinstance(error, DocumentTooComplex):
        return "\n".join(lines[1:] if lines[0].rstrip("+-") in ("|", ">") else lines).strip()
    is_unquoted_glob = normal_key(entry.key) == "paths" and set("'\"").isdisjoint("".join(lines))
    if normal_key(entry.key).endswith("tools") or is_unquoted_glob:
        listed = ",".join(re.split(r"(?:^|\s)#", line)[0].removeprefix("- ").strip() for line in lines).strip(",")
        return listed[1:-1] if listed.startswith("[") and listed.endswith("]") else listed
    line_number = entry.line + min((error.line or 1) - 1, "\n".join(lines).rstrip().count("\n"))
    problem = error.problem.partition("\n")[0]
    hint = "; put quotes around a value that starts with *" if "alphabetic" in problem or "alias" in problem else ""
    return ConfigError(f"line {line_number}: `{entry.key}` is not valid YAML: {problem}{hint}")
