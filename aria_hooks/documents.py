"""The one place that parses JSON, YAML and TOML."""

import json
import re
from typing import Any

MAX_NESTING = 200
MAX_YAML_NODES = 1_000_000  # counted with aliases expanded


class DocumentError(ValueError):
    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line


class DocumentTooComplex(DocumentError):
    """Past a stated limit, so nobody knows whether it is valid."""


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise DocumentError(error.msg, error.lineno) from error
    except RecursionError as error:
        raise DocumentTooComplex("nested too deeply") from error
    except ValueError as error:  # undecodable bytes, or a number too long to convert
        raise DocumentError(str(error)) from error


def parse_jsonc(text: str) -> Any:
    """JSON with comments and trailing commas, as in tsconfig.json. Line numbers are kept."""
    string = r'("(?:[^"\\\n]|\\.)*"?)'
    bare = re.sub(string + r"|//.*|/\*[\s\S]*?(?:\*/|\Z)", lambda m: m[1] or "\n" * m[0].count("\n"), text)
    return parse_json(re.sub(string + r"|,(?=\s*[\]}])", lambda m: m[1] or "", bare))


def parse_toml(text: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise DocumentError(error.msg, error.lineno) from error
    except RecursionError as error:
        raise DocumentTooComplex("nested too deeply") from error


def parse_yaml(text: str) -> list[Any]:
    """Every document in the text. Scalars stay strings (`1.10`, `on`), and unknown tags are accepted."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _refuse_complex_yaml(yaml.parse(text, loader))
        return list(yaml.load_all(text, loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise DocumentError(error.problem or "invalid", line) from error
    except yaml.YAMLError as error:
        raise DocumentError(str(error)) from error


def value_at(document: Any, *keys: str) -> Any:
    """None where a key is missing, or what should be a table is not one."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _refuse_complex_yaml(events: Any) -> None:
    """libyaml overflows the C stack on deep nesting, and aliases can make a few lines stand for billions of nodes."""
    import yaml

    nodes = 0
    anchored_size: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in events:
        nodes += anchored_size.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            anchored_size[anchor] = nodes - start
        if len(open_collections) > MAX_NESTING:
            raise DocumentTooComplex(f"nested more than {MAX_NESTING} deep")
        if nodes > MAX_YAML_NODES:
            raise DocumentTooComplex(f"more than {MAX_YAML_NODES:,} nodes with aliases expanded")
