"""Chat completions, from OpenAI or any server that speaks its API. Few parameters are sent, since servers differ."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

import openai

from aria_hooks.config import Timeouts
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.report import Usage
from aria_hooks.review.model import Model
from aria_hooks.review.providers.chat import Call, Chat, Reply, Turn, request_text
from aria_hooks.review.providers.transport import Transport, streamed
from aria_hooks.review.providers.usage import read_usage
from aria_hooks.review.question import Json, ToolResult

_TOKENS_PER_ITEM = 250


def connect(model: Model, timeouts: Timeouts) -> Chat:
    transport = Transport(openai, openai.OpenAI, model, timeouts)
    return Completions(model, transport, streamed(transport.client.chat.completions.with_streaming_response.create))


class Completions(Chat):
    OPTIONAL: ClassVar[Mapping[str, str]] = {
        "max_tokens": r"max_completion_tokens",
        "schema": r"response_format|json_schema",
        "tools": r"not support (tool|function)|tool.choice|--jinja",
    }

    def body(self, turn: Turn) -> Json:
        # OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
        is_new = self.model.is_default_host or "max_tokens" in self.unsupported
        body = self.conversation(turn) | {"max_completion_tokens" if is_new else "max_tokens": self.model.output_tokens}
        if schema := self.enforced_schema(turn):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema, "strict": True},
            }
        return body

    def conversation(self, turn: Turn) -> Json:
        question = turn.question
        request = request_text(question)
        if question.form and not self._uses_tools(turn):
            request = f"{question.request}\n\nAnswer with JSON in this schema:\n{json.dumps(question.form.tool.schema)}"
        opening = [
            {"role": "system", "content": question.system},
            {"role": "user", "content": f"{question.shared}\n\n{request}"},
        ]
        body: Json = {"model": self.model.name, "messages": opening + turn.messages}
        if self._offers_tools(turn):
            functions = ({"name": t.name, "description": t.description, "parameters": t.schema} for t in turn.tools)
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        return body

    def enforced_schema(self, turn: Turn) -> Json | None:
        """Never together with tools: local servers then answer at once and call none."""
        form = turn.question.form
        if form is None or self._offers_tools(turn) or "schema" in self.unsupported:
            return None
        # Held to a schema, a small model repeats itself until it is cut off, unless the list has an end.
        fields = form.tool.schema["properties"]
        limit = {"maxItems": self.model.output_tokens // _TOKENS_PER_ITEM} if "items" in fields[form.key] else {}
        return form.tool.schema | {"properties": fields | {form.key: fields[form.key] | limit}}

    def reply(self, raw: Json) -> Reply:
        choice, used = raw["choices"][0], raw.get("usage") or {}
        counts = used | (used.get("prompt_tokens_details") or {})
        usage = read_usage(counts, "prompt_tokens", "completion_tokens", "cached_tokens")
        return read_message(choice["message"], choice.get("finish_reason"), usage)

    def results(self, results: list[tuple[Call, ToolResult]]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": call.id, "content": result.text} for call, result in results]

    def _offers_tools(self, turn: Turn) -> bool:
        # Local servers ignore `tool_choice`, so the last turn withdraws the tools instead.
        return self._uses_tools(turn) and not turn.is_last

    def _uses_tools(self, turn: Turn) -> bool:
        """With no tool but the one for the answer, an enforced schema is the surer way."""
        return len(turn.tools) > bool(turn.question.form) and "tools" not in self.unsupported


def read_message(message: Json, stop: Any, usage: Usage) -> Reply:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    calls = tuple(
        Call(call.get("id", ""), str(call["function"]["name"]), _arguments(call["function"].get("arguments")))
        for call in message.get("tool_calls") or ()
    )
    return Reply(
        message | {"role": "assistant"}, text, calls, "refusal" if message.get("refusal") else str(stop), usage
    )


def _arguments(given: Any) -> Any:
    try:
        return parse_json(given) if isinstance(given, str) else given
    except DocumentError:
        return None
