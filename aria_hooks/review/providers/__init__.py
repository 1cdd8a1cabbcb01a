"""One module for each way to reach a model. Each has `connect(model, timeouts)` and loads its SDK only then."""

from importlib import import_module
from typing import Any, Protocol, cast

from aria_hooks.config import Timeouts
from aria_hooks.review.model import Model
from aria_hooks.review.question import Allowance, Question
from aria_hooks.review.tools import Toolbox


class Provider(Protocol):
    def ask(self, question: Question, toolbox: Toolbox, allowance: Allowance) -> Any:
        """The answer, as the question reads it. Makes one request at a time. Raises AuditError."""

    def close(self) -> None: ...


def connect(model: Model, timeouts: Timeouts) -> Provider:
    module = import_module(f"{__name__}.{model.provider.replace('-', '_')}")
    return cast(Provider, module.connect(model, timeouts))
