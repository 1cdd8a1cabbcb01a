"""Requests through either official SDK, with our own retries, deadline and headers."""

import ipaddress
import re
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from aria_hooks.config import Timeouts
from aria_hooks.deadline import Deadline
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.errors import OutOfTime
from aria_hooks.review.failures import ModelError, TooLong, Unavailable
from aria_hooks.review.model import Model
from aria_hooks.review.question import Json

type Request = Callable[..., Generator[bytes]]  # takes the body's fields and `timeout`; yields the reply's bytes

# The connection must close, and the findings so far get back, before the scheduler gives the slot away.
_MARGIN_SECONDS = 0.1
_PAUSE_SECONDS = 0.5
_RATE_LIMIT_RETRIES = 2
_MOST_REPLY_BYTES = 8 * 1024 * 1024
# The SDKs add headers from their own variables (OPENAI_ORG_ID, *_CUSTOM_HEADERS), which are meant for other hosts.
_KEPT_HEADERS = r"host|accept(-encoding)?|connection|content-(type|length)|user-agent|anthropic-version|x-stainless-.*"
_TOO_LONG = r"context[ _](length|size|window)|prompt is too long|too many tokens|request too large|maximum context"
_SPENT = r"enforced_spend_limit_reached|insufficient_quota"


class Rejected(ModelError):
    """The server answered with an error status."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        super().__init__(f"HTTP {status}: {_server_message(body)}")
        self.status = status
        self.body = body
        self.headers = headers


class _Unreachable(ModelError):
    pass


class Transport:
    def __init__(self, sdk: Any, client_class: Any, model: Model, timeouts: Timeouts) -> None:
        if model.key_variable and not re.fullmatch(r"[!-~]+", model.key):
            problem = "holds characters that no key has" if model.key else "is not set"
            raise ModelError(f"{model.key_variable} {problem}; set it, or name another variable in aria.apiKeyEnv")
        self._sdk = sdk
        self._model = model
        self._overload_retry = timeouts.overload_retry
        http = sdk.DefaultHttpxClient(
            follow_redirects=False,  # a redirect would take the diff to a host that the user did not choose
            trust_env=not _is_loopback(model.base_url),  # and so would a proxy, for a model on this machine
            event_hooks={"request": [self._set_headers]},
        )
        # With a key and an address given, the SDKs look for neither in the environment.
        self.client = client_class(api_key=model.key or "-", base_url=model.base_url, max_retries=0, http_client=http)

    def send(self, request: Request, body: Json, deadline: Deadline) -> Json:
        failures: list[ModelError] = []
        while True:
            try:
                return self._send_once(request, body, deadline)
            except (Rejected, _Unreachable) as failure:
                failures.append(failure)
                pause = self._pause_after(failures)
                if pause is None or pause >= deadline.remaining():
                    raise self._explain(failure) from failure
            deadline.sleep(pause)

    def _set_headers(self, request: Any) -> None:
        for name in [name for name in request.headers if not re.fullmatch(_KEPT_HEADERS, name)]:
            del request.headers[name]
        if self._model.key:
            request.headers.update(self.client.auth_headers)

    def _send_once(self, request: Request, body: Json, deadline: Deadline) -> Json:
        content = bytearray()
        try:
            with closing(request(**body, timeout=_time_left(deadline))) as chunks:
                # Some servers send blank lines while they work, which would keep a read timeout from ever firing.
                for chunk in chunks:
                    content += chunk
                    _time_left(deadline)
                    if len(content) > _MOST_REPLY_BYTES:
                        break
        except self._sdk.APIStatusError as error:
            raise Rejected(error.status_code, error.response.text, error.response.headers) from error
        except Exception as error:  # while it reads a body, an SDK lets its HTTP library's own errors through
            _time_left(deadline)
            raise _Unreachable(str(error.__cause__ or error)) from error
        return _parse_reply(bytes(content))

    def _pause_after(self, failures: list[ModelError]) -> float | None:
        """Seconds to wait before the next try, or None to give up."""
        failure = failures[-1]
        kind = _kind(failure)
        tries = sum(_kind(earlier) == kind for earlier in failures)
        if kind == "rate limited" and isinstance(failure, Rejected) and tries <= _RATE_LIMIT_RETRIES:
            return _retry_after(failure.headers, default=2.0 * tries)
        return {"overloaded": self._overload_retry, "passing": _PAUSE_SECONDS}.get(kind) if tries == 1 else None

    def _explain(self, failure: ModelError) -> ModelError:
        model, kind = self._model, _kind(failure)
        if not isinstance(failure, Rejected):
            return ModelError(f"cannot reach {model.base_url} ({failure}); check the server and aria.baseUrl")
        said = str(failure).replace(model.key, "[key]") if model.key else str(failure)
        if kind == "too long":
            return TooLong(f"the prompt does not fit the model's context ({said})")
        if kind in ("overloaded", "rate limited"):
            return Unavailable(f"the model is {kind} ({said})")
        if failure.status in (401, 403):
            if model.key:
                return ModelError(f"the key in {model.key_variable} was refused ({said}); check it and aria.apiKeyEnv")
            return ModelError(f"the server wants a key ({said}); name its variable in aria.apiKeyEnv")
        if failure.status == 404 or failure.status < 400:
            return ModelError(f"{model.label} was not found ({said}); check aria.model and aria.baseUrl")
        failure.args = (said,)
        return failure


def streamed(method: Callable[..., Any]) -> Request:
    """From an SDK's `with_streaming_response` method."""

    def request(**arguments: Any) -> Generator[bytes]:
        with method(**arguments) as response:
            yield from response.iter_bytes()

    return request


def _kind(failure: ModelError) -> str:
    if not isinstance(failure, Rejected):
        return "passing"
    if failure.status in (503, 529):
        return "overloaded"
    if failure.status == 413 or (failure.status in (400, 422, 429, 500) and re.search(_TOO_LONG, failure.body, re.I)):
        return "too long"
    if failure.status == 429 and not re.search(_SPENT, failure.body):
        return "rate limited"
    return "passing" if failure.status in (408, 409) or failure.status >= 500 else "lasting"


def _time_left(deadline: Deadline) -> float:
    seconds = deadline.remaining() - _MARGIN_SECONDS
    if seconds <= 0.005:  # a socket's timer may fire a moment early
        raise OutOfTime("timed out")
    return seconds


def _retry_after(headers: Mapping[str, str], default: float) -> float:
    readers: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readers:
        with suppress(KeyError, ValueError):
            return max(0.0, read())
    return default


def _parse_reply(content: bytes) -> Json:
    try:
        reply = parse_json(content)
    except DocumentError:
        reply = None
    if not isinstance(reply, dict):
        raise ModelError("the server's reply is not a JSON object; check aria.baseUrl")
    if reply.get("error"):  # gateways report a late failure under status 200
        raise ModelError(f"the server reported an error: {_server_message(content.decode(errors='replace'))}")
    return reply


def _server_message(body: str) -> str:
    with suppress(DocumentError, KeyError, TypeError):
        error = parse_json(body)["error"]
        body = str(error["message"] if isinstance(error, dict) else error)
    return " ".join(body.split())


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
