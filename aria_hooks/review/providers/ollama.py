"""Ollama's own chat API. Its OpenAI-style one cannot set the context size, and cuts a long prompt without a word."""

from collections.abc import Generator
from typing import Any

import openai

from aria_hooks.config import Timeouts
from aria_hooks.review.model import Model
from aria_hooks.review.providers.chat import Call, Chat, Reply, Turn
from aria_hooks.review.providers.openai import Completions, read_message
from aria_hooks.review.providers.transport import Transport
from aria_hooks.review.providers.usage import read_usage
from aria_hooks.review.question import Json, ToolResult


def connect(model: Model, timeouts: Timeouts) -> Chat:
    transport = Transport(openai, openai.OpenAI, model, timeouts)

    def request(timeout: float, **body: Any) -> Generator[bytes]:
        yield transport.client.post("/api/chat", body=body, cast_to=bytes, options={"timeout": timeout})

    return OllamaChat(model, transport, request)


class OllamaChat(Completions):
    def body(self, turn: Turn) -> Json:
        options = {"num_ctx": self.model.context_tokens, "num_predict": self.model.output_tokens}
        body = self.conversation(turn) | {"stream": False, "truncate": False, "shift": False, "options": options}
        if schema := self.enforced_schema(turn):
            body["format"] = schema
        return body

    def reply(self, raw: Json) -> Reply:
        usage = read_usage(raw, "prompt_eval_count", "eval_count")
        return read_message(raw["message"], raw.get("done_reason"), usage)

    def results(self, results: list[tuple[Call, ToolResult]]) -> list[Json]:
        return [{"role": "tool", "tool_name": call.name, "content": result.text} for call, result in results]

    def was_truncated(self, turn: Turn, tokens: int) -> bool:
        """For versions that ignore `truncate`. A low count proves nothing here: some leave cached tokens out."""
        return tokens >= self.model.context_tokens
