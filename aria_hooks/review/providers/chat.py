"""The tool loop that every HTTP provider shares. A subclass only translates messages."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from aria_hooks.report import Usage
from aria_hooks.review.failures import BadAnswer, ModelError, TooLong
from aria_hooks.review.model import Model
from aria_hooks.review.providers.transport import Rejected, Request, Transport
from aria_hooks.review.question import Allowance, Json, Question, Tool, ToolResult, Tools, estimate_tokens

_MOST_CALLS_AT_ONCE = 8
_SMALLEST_CUT = 512  # tokens; no context is smaller, so a lower count is a placeholder
_STOPS = {
    "max_tokens": "the model's reply was cut off at its output limit",
    "length": "the model's reply was cut off at its output limit",
    "refusal": "the model refused to answer",
    "content_filter": "the server's content filter stopped the reply",
}


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any


class Reply(NamedTuple):
    message: Json  # sent back whole: thinking blocks and `reasoning_content` must not be dropped
    text: str
    calls: tuple[Call, ...]
    stop: str
    usage: Usage  # `input` includes `cached`


class Turn(NamedTuple):
    question: Question
    messages: list[Json]  # those after the question
    tools: tuple[Tool, ...]
    is_last: bool  # the model must answer now
    earlier_tokens: int  # what the server read in the turn before


class Chat(ABC):
    # What not every server supports, each with a pattern for the 400 that says so.
    OPTIONAL: ClassVar[Mapping[str, str]] = {}

    def __init__(self, model: Model, transport: Transport, request: Request) -> None:
        self.model = model
        self.unsupported: frozenset[str] = frozenset()
        self._transport = transport
        self._request = request

    @abstractmethod
    def body(self, turn: Turn) -> Json: ...

    @abstractmethod
    def reply(self, raw: Json) -> Reply: ...

    @abstractmethod
    def results(self, results: list[tuple[Call, ToolResult]]) -> list[Json]: ...

    def close(self) -> None:
        self._transport.client.close()

    def ask(self, question: Question, toolbox: Tools, allowance: Allowance) -> Any:
        form = question.form
        tools = (*toolbox.offered, *([form.tool] if form else []))
        messages: list[Json] = []
        made: list[tuple[str, Any]] = []
        read = 0
        for _ in range(question.max_steps):
            reply = self._exchange(Turn(question, messages, tools, False, read), allowance)
            read = reply.usage.input
            if not reply.calls or (form and any(call.name == form.tool.name for call in reply.calls)):
                try:
                    return _answer(question, reply)
                except BadAnswer as problem:
                    messages += self._replay(reply, [ToolResult(str(problem), is_error=True)] * len(reply.calls))
                    break
            messages += self._replay(reply, _call_tools(reply.calls, toolbox))
            going_in_circles = all(call[1:] in made for call in reply.calls)
            made += (call[1:] for call in reply.calls)
            if going_in_circles or self._is_nearly_full(question, messages):
                break
        messages.append({"role": "user", "content": _last_call(question)})
        return _answer(question, self._exchange(Turn(question, messages, tools, True, read), allowance))

    def was_truncated(self, turn: Turn, tokens: int) -> bool:
        """Ollama drops what does not fit and answers 200. The only sign is the count of tokens that it read."""
        if self.model.is_default_host or tokens < _SMALLEST_CUT:
            return False
        text = turn.question.text
        fills_a_context = tokens.bit_count() == 1 and tokens < len(text) // 4
        fewer_than_words = tokens < 0.75 * len(re.findall(r"[A-Za-z]+|[0-9]+", text))
        withdrawn = estimate_tokens(json.dumps(turn.tools)) if turn.is_last else 0
        return fills_a_context or fewer_than_words or tokens < turn.earlier_tokens - withdrawn

    def _exchange(self, turn: Turn, allowance: Allowance) -> Reply:
        raw = self._send(turn, allowance)
        try:
            reply = self.reply(raw)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError("the server's reply is not a chat message; check aria.model and aria.baseUrl") from error
        allowance.spend(reply.usage)
        if reply.stop == "model_context_window_exceeded" or self.was_truncated(turn, reply.usage.input):
            raise TooLong(f"the server cut the prompt or reply short at {reply.usage.input} tokens of context")
        if reply.stop in _STOPS:
            raise ModelError(_STOPS[reply.stop])
        return reply

    def _send(self, turn: Turn, allowance: Allowance) -> Json:
        while True:
            avoided = self.unsupported
            try:
                return self._transport.send(self._request, self.body(turn), allowance.deadline)
            except Rejected as error:
                named = {feature for feature, sign in self.OPTIONAL.items() if re.search(sign, error.body, re.I)}
                if error.status not in (400, 422, 500) or named <= avoided:
                    raise
                self.unsupported |= named

    def _replay(self, reply: Reply, results: list[ToolResult]) -> list[Json]:
        if reply.calls:
            return [reply.message, *self.results(list(zip(reply.calls, results, strict=True)))]
        return [reply.message] if reply.text.strip() else []  # an empty message is itself a 400

    def _is_nearly_full(self, question: Question, messages: list[Json]) -> bool:
        used = estimate_tokens(question.text + json.dumps(messages, ensure_ascii=False))
        return used > (self.model.context_tokens - self.model.output_tokens) * 0.8


def request_text(question: Question) -> str:
    """The agent's request, with the way to answer."""
    if question.form is None:
        return question.request
    return f"{question.request}\n\nFinish by calling {question.form.tool.name}."


def _last_call(question: Question) -> str:
    if question.form is None:
        return "Give your answer now, without using more tools."
    schema = json.dumps(question.form.tool.schema)
    return f"Give your final answer now, without reading more, as one JSON object in this schema:\n{schema}"


def _call_tools(calls: tuple[Call, ...], toolbox: Tools) -> list[ToolResult]:
    def result(index: int, call: Call) -> ToolResult:
        if index >= _MOST_CALLS_AT_ONCE:
            return ToolResult(f"Refused: at most {_MOST_CALLS_AT_ONCE} calls at once", is_error=True)
        if not isinstance(call.arguments, dict):
            return ToolResult("Refused: the arguments are not a JSON object", is_error=True)
        return toolbox.call(call.name, call.arguments)

    return [result(index, call) for index, call in enumerate(calls)]


def _answer(question: Question, reply: Reply) -> Any:
    form = question.form
    submitted = [call.arguments for call in reply.calls if form and call.name == form.tool.name]
    if form and submitted:
        if len(submitted) > 1 or not isinstance(submitted[0], dict):
            raise BadAnswer(f"the model did not call {form.tool.name} once, with one JSON object")
        return form.read(submitted[0])
    if reply.calls:
        raise BadAnswer("the model kept calling tools and gave no answer within its steps")
    return question.read(reply.text)
