"""The values that tracing a migration's code gives: these types, lists and dicts."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from aria_hooks.checks.families.data_loss.steps import Action, Step
from aria_hooks.checks.syntax import line_of

if TYPE_CHECKING:
    from collections import ChainMap

    from ast_grep_py import SgNode


class Text(NamedTuple):
    """A string or symbol. A part that is not known reads `${name}`."""

    text: str
    line: int


class Name(NamedTuple):
    """A name with no known value, or a literal such as `true`."""

    name: str


class Function(NamedTuple):
    node: SgNode
    scope: ChainMap[str, Any]


class Call(NamedTuple):
    """A call or an attribute. It also stands for its result, and for the parameter of its block or callback."""

    name: str
    receiver: Any
    args: list[Any]
    keywords: dict[str, Any]
    node: SgNode
    within: tuple[Call, ...] = ()  # the calls whose blocks or callbacks enclose it

    def arg(self, position: int, keyword: str = "") -> Any:
        return self.args[position] if position < len(self.args) else self.keywords.get(keyword)

    def text(self, position: int, keyword: str = "") -> str:
        return text_of(self.arg(position, keyword))

    def chain(self) -> Iterator[Call]:
        """This call, and the ones that its receiver came from."""
        call: Any = self
        while isinstance(call, Call):
            yield call
            call = call.receiver

    @property
    def origin(self) -> Call:
        *_, first = self.chain()
        return first

    def locate(self, step: Step) -> Step:
        return step if step.line else step._replace(line=line_of(self.node), source=self.node.text())


def text_of(value: Any) -> str:
    if isinstance(value, Text):
        return value.text
    return "${" + (re.sub(r"\W", "_", value.name)[:100] if isinstance(value, Name | Call) else "unknown") + "}"


def name_of(value: Any) -> str:
    return value.name if isinstance(value, Name | Call) else ""


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def code_step(node: SgNode) -> Step:
    return Step(Action.RUN_CODE, columns=tuple(sorted(set(re.findall(r"\w+", node.text().lower())))))


def update_steps(call: Call) -> list[Step]:
    """An update through an ORM, or a read for one, with the block that it stands in."""
    is_update = call.name.startswith(("update", "bulkUpdate")) or call.name in ("values", "select", "pluck")
    return [code_step((*call.within, call)[0].node)] if is_update else []


def sql_steps(value: Any) -> list[Step]:
    return [Step(Action.SQL, line=item.line, source=item.text) for item in as_list(value) if isinstance(item, Text)]
