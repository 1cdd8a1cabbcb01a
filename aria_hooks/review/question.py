"""What is put to a model, whichever provider carries it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from aria_hooks.deadline import Deadline
from aria_hooks.report import Usage
from aria_hooks.review.failures import BadAnswer

type Json = dict[str, Any]
_SEARCHED_CHARACTERS = 200_000


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json


class Form(NamedTuple):
    """A structured answer. Models give it as a call of `tool`, or as JSON text."""

    tool: Tool
    key: str  # the field that tells the answer from other JSON
    read: Callable[[Json], Any]  # raises BadAnswer


class Question(NamedTuple):
    """In the order of the providers' cached prefix: agents differ only from `request` on."""

    system: str
    shared: str
    request: str
    form: Form | None  # None asks for prose
    max_steps: int

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.shared}\n\n{self.request}"

    def read(self, text: str) -> Any:
        if not text.strip():
            raise BadAnswer("the model's reply was empty")
        return self.form.read(_final_object(text, self.form.key)) if self.form else text.strip()


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False


class Tools(Protocol):
    @property
    def offered(self) -> tuple[Tool, ...]: ...

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolResult: ...


@dataclass
class Allowance:
    """One agent's time, and the tokens it has used so far. Its children and verifications share it."""

    deadline: Deadline
    usage: Usage | None = None

    def spend(self, usage: Usage) -> None:
        self.usage = usage + (self.usage or Usage())


def object_schema(required: Json, optional: Json | None = None) -> Json:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def estimate_tokens(text: str) -> int:
    """On the high side: code runs at 3 to 4 bytes a token, and a Chinese character is 3 bytes."""
    return len(text.encode(errors="replace")) // 3 + 1


def encodable(text: str) -> str:
    """A path that is not UTF-8 holds surrogates, which no request can carry."""
    return text.encode(errors="replace").decode()


def _final_object(text: str, key: str) -> Json:
    """The JSON object that ends the reply. An earlier one may be a draft, or an echo of the diff."""
    text = text[-_SEARCHED_CHARACTERS:]
    decoder = json.JSONDecoder(strict=False)  # models put raw line breaks inside strings
    last: Json = {}
    end = 0
    for start in re.finditer(r'\{\s*"', text):
        if start.start() >= end:
            try:
                last, end = decoder.raw_decode(text, start.start())
            except RecursionError:
                break
            except ValueError:
                last = {}
    if key not in last or "{" in text[end:]:
        raise BadAnswer(f"the model's reply did not end with a JSON object that has `{key}`")
    return last
