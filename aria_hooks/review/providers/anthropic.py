"""The Anthropic Messages API."""

from collections.abc import Mapping
from typing import ClassVar

import anthropic

from aria_hooks.config import Timeouts
from aria_hooks.review.model import Model
from aria_hooks.review.providers.chat import Call, Chat, Reply, Turn, request_text
from aria_hooks.review.providers.transport import Transport, streamed
from aria_hooks.review.providers.usage import anthropic_usage
from aria_hooks.review.question import Json, ToolResult

_CACHED = {"cache_control": {"type": "ephemeral"}}


def connect(model: Model, timeouts: Timeouts) -> Chat:
    transport = Transport(anthropic, anthropic.Anthropic, model, timeouts)
    return Messages(model, transport, streamed(transport.client.messages.with_streaming_response.create))


class Messages(Chat):
    OPTIONAL: ClassVar[Mapping[str, str]] = {"tool_choice": r"tool_choice"}

    def body(self, turn: Turn) -> Json:
        question = turn.question
        opening = [
            {"type": "text", "text": question.shared, **_CACHED},
            {"type": "text", "text": request_text(question)},
        ]
        body: Json = {
            "model": self.model.name,
            "max_tokens": self.model.output_tokens,
            "system": question.system,
            "messages": [{"role": "user", "content": opening}, *_cache_latest(turn.messages)],
        }
        if turn.tools:
            body["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.schema} for t in turn.tools
            ]
            if turn.is_last and "tool_choice" not in self.unsupported:
                form = question.form
                body["tool_choice"] = {"type": "tool", "name": form.tool.name} if form else {"type": "none"}
        return body

    def reply(self, raw: Json) -> Reply:
        blocks = raw["content"] or []
        return Reply(
            message={"role": "assistant", "content": blocks},
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=tuple(Call(b["id"], str(b["name"]), b["input"]) for b in blocks if b["type"] == "tool_use"),
            stop=str(raw.get("stop_reason")),
            usage=anthropic_usage(raw),
        )

    def results(self, results: list[tuple[Call, ToolResult]]) -> list[Json]:
        blocks = [
            {"type": "tool_result", "tool_use_id": call.id, "content": result.text, "is_error": result.is_error}
            for call, result in results
        ]
        return [{"role": "user", "content": blocks}]


def _cache_latest(messages: list[Json]) -> list[Json]:
    """Without this, each step of a tool loop pays again for all the results before it."""
    if not messages or isinstance(messages[-1]["content"], str):
        return messages
    *earlier, last = messages[-1]["content"]
    return [*messages[:-1], {"role": "user", "content": [*earlier, last | _CACHED]}]
