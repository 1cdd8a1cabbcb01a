"""What the lowering of every grammar shares. A method `on_KIND` lowers nodes of that kind."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from .tree import NOTHING, OPAQUE, Node, const, name

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_COMMENTS = frozenset({"comment", "line_comment", "block_comment", "line_continuation"})
_OPERATORS = {"===": "==", "!==": "!=", "is": "==", "is not": "!=", "&&": "and", "||": "or", "??": "or"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_MAX_FALL_THROUGH = 32


class Case(NamedTuple):
    labels: Sequence[Node]  # none for the default
    body: Sequence[Node]
    falls: bool = False


class Lowering:
    _methods: ClassVar[dict[str, Callable[[Lowering, SgNode], Node]]]
    CONSTANTS: ClassVar[dict[str, object]] = {}
    NAMES = frozenset({"identifier"})
    WRAPPERS: frozenset[str] = frozenset()  # kinds that stand for their first child
    LISTS: frozenset[str] = frozenset()
    BLOCKS: frozenset[str] = frozenset()
    NUMBERS: frozenset[str] = frozenset()
    IGNORED: frozenset[str] = frozenset()
    EXITS: ClassVar[dict[str, str]] = {
        "return_statement": "return",
        "raise_statement": "raise",
        "throw_statement": "raise",
        "break_statement": "break",
        "continue_statement": "continue",
        "yield_statement": "result",
    }

    def __init__(self, path: str) -> None:
        self.path = path

    def __init_subclass__(cls) -> None:
        cls._methods = {title[3:]: getattr(cls, title) for title in dir(cls) if title.startswith("on_")}

    def lower(self, syntax: SgNode | None) -> Node:
        return NOTHING if syntax is None else self._lower(syntax, syntax.kind())

    def _lower(self, syntax: SgNode, kind: str) -> Node:
        method = self._methods.get(kind)
        return self.placed(method(self, syntax) if method else self._plain(kind, syntax), syntax)

    def placed(self, node: Node, syntax: SgNode) -> Node:
        if node.at is None and node is not NOTHING and node is not OPAQUE:
            node.at, node.path = syntax, self.path
        return node

    def _plain(self, kind: str, syntax: SgNode) -> Node:
        if kind in self.NAMES:
            return Node("name", name=syntax.text())
        if kind in self.CONSTANTS:
            return const(self.CONSTANTS[kind])
        if kind in self.NUMBERS:
            return _number(syntax.text())
        if kind in self.WRAPPERS:
            return self.first(syntax)
        if kind in self.EXITS:
            return Node("exit", self.first(syntax), name=self.EXITS[kind])
        if kind in self.BLOCKS:
            return self.block(self.all(syntax))
        if kind in self.IGNORED:
            return OPAQUE
        return Node("list" if kind in self.LISTS else "opaque", *self.all(syntax))

    def block(self, statements: Sequence[Node]) -> Node:
        """Its value lists the names that it may shadow."""
        flat = [kid for node in statements for kid in (node.kids if node.name == "group" else [node])]
        return Node("block", *statements, value=[node.kids[0].name for node in flat if node.name == "scoped"])

    def field(self, syntax: SgNode, field: str) -> Node:
        return self.lower(syntax.field(field))

    def optional(self, syntax: SgNode, field: str) -> Node | None:
        child = syntax.field(field)
        return self.lower(child) if child else None

    def fields(self, syntax: SgNode, field: str) -> list[Node]:
        return [self.lower(child) for child in syntax.field_children(field) if child.is_named()]

    def all(self, syntax: SgNode | None) -> list[Node]:
        named = syntax.named_children() if syntax else ()
        return [self._lower(child, kind) for child in named if (kind := child.kind()) not in _COMMENTS]

    def first(self, syntax: SgNode) -> Node:
        for child in syntax.named_children():
            if (kind := child.kind()) not in _COMMENTS:
                return self._lower(child, kind)
        return NOTHING

    def on_binary_expression(self, syntax: SgNode) -> Node:
        # A long `a + b + c` is a deep tree: walk down it without recursion.
        operator, kind = text_of(syntax, "operator"), syntax.kind()
        operands: list[SgNode | None] = []
        left: SgNode | None = syntax
        while left and left.kind() == kind and text_of(left, "operator") == operator:
            operands.append(left.field("right"))
            left = left.field("left")
        return binary(operator, *(self.lower(operand) for operand in reversed([*operands, left])))

    def on_unary_expression(self, syntax: SgNode) -> Node:
        operator, operand = text_of(syntax, "operator"), self.first(syntax)
        if operator == "!":
            return Node("not", operand)
        if operator in ("&", "*"):
            return operand
        return binary(operator if operator in ("+", "-") else "^", const(0), operand)

    def on_assignment_expression(self, syntax: SgNode) -> Node:
        return assignment(self.field(syntax, "left"), text_of(syntax, "operator"), self.field(syntax, "right"))

    def on_update_expression(self, syntax: SgNode) -> Node:
        return assignment(self.first(syntax), "+=" if "++" in syntax.text() else "-=", const(1))

    def on_if_statement(self, syntax: SgNode) -> Node:
        arms: list[Node] = []
        link: SgNode | None = syntax
        while link and link.kind() == "if_statement":
            test = Node("block", self.field(link, "initializer"), self.field(link, "condition"))
            arms += [test, self.field(link, "consequence")]
            link = link.field("alternative")
            if link and link.kind() == "else_clause":
                link = next(iter(children(link)), None)
        return Node("choose", *arms, self.lower(link), name="statement")

    def on_ternary_expression(self, syntax: SgNode) -> Node:
        return Node("choose", *(self.field(syntax, part) for part in ("condition", "consequence", "alternative")))

    def on_while_statement(self, syntax: SgNode) -> Node:
        return loop([], self.field(syntax, "condition"), [], self.field(syntax, "body"))

    def on_do_statement(self, syntax: SgNode) -> Node:
        leave = Node("choose", self.field(syntax, "condition"), NOTHING, Node("exit", NOTHING, name="break"))
        return loop([], None, [leave], self.field(syntax, "body"))

    def clause(self, syntax: SgNode) -> Node:
        return self.lower(children(syntax)[-1])

    def on_try_statement(self, syntax: SgNode) -> Node:
        clauses: dict[str, list[Node]] = {}
        for clause in children(syntax):
            if clause.kind().endswith("_clause"):
                clauses.setdefault(clause.kind(), []).append(self.clause(clause))
        otherwise, final = (clauses.pop(kind, [NOTHING])[0] for kind in ("else_clause", "finally_clause"))
        handlers = [handler for group in clauses.values() for handler in group]
        return Node("try", self.field(syntax, "body"), otherwise, final, *handlers)


def children(syntax: SgNode | None, *kinds: str) -> list[SgNode]:
    named = syntax.named_children() if syntax else []
    return [child for child in named if (child.kind() in kinds if kinds else child.kind() not in _COMMENTS)]


def text_of(syntax: SgNode, field: str) -> str:
    child = syntax.field(field)
    return child.text() if child else ""


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        return _ESCAPES.get(code, code if code in "\\'\"`$/" else match[0])

    return re.sub(r"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", character, text) if "\\" in text else text


def binary(operator: str, *operands: Node) -> Node:
    operator = _OPERATORS.get(operator, operator)
    if operator in ("!=", "not in"):
        return Node("not", Node("binary", *operands, name="==" if operator == "!=" else "in"))
    return Node(operator, *operands) if operator in ("and", "or") else Node("binary", *operands, name=operator)


def assignment(target: Node, operator: str, value: Node) -> Node:
    return Node("assign", target, binary(operator[:-1], target, value) if len(operator) > 1 else value)


def declaration(target: Node, value: Node, type_: Node | None = None) -> Node:
    """Of a variable that lives until the end of its block."""
    return Node("declare", target, Node("cast", value, type_) if type_ else value, name="scoped")


def group(statements: Iterable[Node]) -> Node:
    """Statements that are no scope of their own."""
    return Node("block", *statements, name="group")


def loop(start: Sequence[Node], test: Node | None, step: Sequence[Node], body: Node) -> Node:
    turn = Node("block", Node("breakable", body, name="continue"), *step)
    return Node("block", *start, Node("breakable", Node("loop", test or const(True), turn), name="break"))


def each(target: Node, iterable: Node, body: Node, otherwise: Node = NOTHING) -> Node:
    turn = Node("breakable", body, name="continue")
    return Node("breakable", Node("each", target, iterable, turn, otherwise), name="break")


def switch(subject: Node, cases: Sequence[Case]) -> Node:
    held = name("<subject>")
    arms: list[Node] = []
    default = NOTHING
    for position, case in enumerate(cases):
        body: list[Node] = []
        for following in cases[position : position + _MAX_FALL_THROUGH]:
            body += following.body
            if not following.falls:
                break
        if case.labels:
            arms += [Node("or", *(binary("==", held, label) for label in case.labels)), Node("block", *body)]
        else:
            default = Node("block", *body)
    return Node(
        "breakable", Node("block", Node("declare", held, subject), Node("choose", *arms, default)), name="break"
    )


def _number(text: str) -> Node:
    digits = text.rstrip("lLn")
    try:
        return const(float(digits) if "." in digits else int(digits, 0)) if len(digits) < 40 else OPAQUE
    except ValueError:
        return OPAQUE
