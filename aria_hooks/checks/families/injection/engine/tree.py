"""The small language that every syntax tree is lowered to.

    const       value                       name        name
    attribute   owner; name                 index       owner, key
    slice       owner, start, stop, step    call        callee, *arguments (plain, `keyword` or `spread`)
    concat      *pieces                     binary      *operands; name is the operator
    not         operand                     and, or     left, right
    list        *items                      dict        *(`pair` or `spread`)
    collect     a loop that yields          cast        operand, type
    function    value is a Definition       class       value is a Definition
    import      name is the module          opaque      *operands of something that is not modelled
    assign      target, value               declare     the same, always in the current scope
    block       *statements                 choose      test, body, test, body, ..., otherwise
    loop        test, body                  each        target, iterable, body, otherwise
    breakable   body; name is the exit      try         body, otherwise, finally, *handlers
    exit        value; name is the exit     yield       value
    outer       name lives in an outer scope

A target is a name, attribute, index, list or dict, a `default` (target, value), or Go's `result` (*targets).

A `choose` whose name is `statement` has no value. Exits are `return`, `raise`, `break`, `continue` and `result`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Node:
    __slots__ = ("at", "kids", "kind", "name", "path", "value")

    def __init__(self, kind: str, *kids: Node, name: str = "", value: Any = None) -> None:
        self.kind = kind
        self.kids = kids
        self.name = name
        self.value = value
        # Asking ast-grep for a position costs the length of the line, so only a finding does.
        self.at: SgNode | None = None
        self.path = ""

    @property
    def text(self) -> str:
        return self.at.text() if self.at else self.name


def const(value: object) -> Node:
    return Node("const", value=value)


def name(identifier: str) -> Node:
    return Node("name", name=identifier)


def attribute(owner: Node, member: str) -> Node:
    return Node("attribute", owner, name=member)


NOTHING = const(None)
OPAQUE = Node("opaque")


class Parameter(NamedTuple):
    target: Node
    type: Node | None = None
    default: Node | None = None
    gathers: str = ""  # "list" or "dict" for one that takes the remaining arguments
    decorators: Sequence[Node] = ()


class Definition:
    """A function or a class. Its inside is lowered when it first runs."""

    def __init__(
        self,
        title: str,
        at: SgNode,
        parameters: Callable[[], Iterable[Parameter]],
        body: Callable[[], Node],
        binds: str = "",
    ) -> None:
        self.name = title
        self.at = at
        self._parameters = parameters
        self._body = body
        self.binds = binds  # what a method's first parameter receives: "instance", "class" or "property"
        self.decorators: Sequence[Node] = ()
        self.bases: Sequence[Node] = ()
        self.yields = False

    @cached_property
    def parameters(self) -> list[Parameter]:
        """For a class, its declared fields."""
        return list(self._parameters())

    @cached_property
    def body(self) -> Node:
        return self._body()

    @cached_property
    def text(self) -> str:
        return self.at.text()


def dotted(node: Node | None) -> str:
    """How a name, a type or a decorator is spelled, without arguments."""
    if node is None:
        return ""
    if node.kind == "attribute":
        return f"{dotted(node.kids[0])}.{node.name}"
    if node.kind in ("call", "index"):
        return dotted(node.kids[0])
    return node.name if node.kind == "name" else ""


def last_name(node: Node | None) -> str:
    return dotted(node).rpartition(".")[2]


def literals(node: Node) -> list[str]:
    """The strings written anywhere in an expression."""
    own = [node.value] if node.kind == "const" and isinstance(node.value, str) else []
    return own + [text for kid in node.kids for text in literals(kid)]
