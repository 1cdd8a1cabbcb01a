"""A place in source code, and the questions that the rules ask about its surroundings."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from aria_hooks.checks.families.security.faults import TooComplex
from aria_hooks.checks.rule import Rule
from aria_hooks.checks.syntax import parse
from aria_hooks.report import Severity

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_DEPTH = 200
MAX_PARSED = 2_000_000  # characters
_REACH = 3000  # characters either side of a site that count as its surroundings

_FUNCTIONS = frozenset(
    {"function_definition", "function_declaration", "function_expression", "arrow_function", "method_definition"}
    | {"method_declaration", "constructor_declaration", "func_literal", "method", "singleton_method", "function_item"}
)
_BLOCKS = frozenset(
    {"module", "program", "source_file", "block", "statement_block", "statement_list", "body_statement", "then", "else"}
    | {"class_body", "constructor_body", "declaration_list", "block_body"}
)
_TEXTS = ("comment", "string", "heredoc", "regex", "jsx_text")
_INTERPOLATIONS = ("interpolation", "template_substitution")
_TARGET_FIELDS = ("left", "name", "key", "pattern", "field", "property")
_BINDINGS = ("assignment", "declarator", "var_declaration", "_spec", "pair", "keyword_argument", "let_", "field_")


class Sign(NamedTuple):
    """Code that may be a fault. The judge looks around, and gives a severity if it is one."""

    rule: Rule
    words: str  # one of these, between spaces, is in the text of any file that matches
    pattern: str  # starts outside any string or comment, or at a string's opening quote
    judge: Callable[[Site], Severity | None]
    needs: str = ""  # a pattern that the file must match too, such as an import


def root_of(text: str, language: str) -> SgNode:
    if len(text) > MAX_PARSED:
        raise TooComplex(f"longer than {MAX_PARSED:,} characters")
    return parse(text, language)


def words_of(code: str) -> str:
    """`resetToken` and `RESET_TOKEN` both give "reset token"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", code)).lower()


def field_text(node: SgNode, name: str) -> str:
    child = node.field(name)
    return child.text() if child else ""


class Site:
    def __init__(self, path: str, language: str, text: str, start: int, end: int) -> None:
        self.path = path
        self.text = text
        self.start = start
        self.end = end
        self.code = text[start:end]
        self.nodes = _nodes_at(root_of(text, language), start)  # innermost first

    @property
    def is_code(self) -> bool:
        for node in self.nodes:
            kind = node.kind()
            if kind in _INTERPOLATIONS:
                return True
            if any(word in kind for word in _TEXTS) and ("comment" in kind or _start_of(node) < self.start):
                return False
        return True

    @property
    def is_in_test(self) -> bool:
        """Rust keeps its tests in the file that they test."""
        return any(node.kind() == "mod_item" and "test" in field_text(node, "name") for node in self.nodes)

    @cached_property
    def statement(self) -> str:
        return self._text_of(self._statement)

    @property
    def statement_start(self) -> int:
        return _start_of(self._statement)

    @cached_property
    def _statement(self) -> SgNode:
        return next((node for node, parent in pairwise(self.nodes) if parent.kind() in _BLOCKS), self.nodes[0])

    @cached_property
    def function(self) -> str:
        """The outermost one, since callbacks are part of it. At the top level, the code around."""
        return self._text_of(next((n for n in reversed(self.nodes) if n.kind() in _FUNCTIONS), self.nodes[-1]))

    @cached_property
    def function_name(self) -> str:
        for node, parent in pairwise(self.nodes):
            if node.kind() in _FUNCTIONS and (name := field_text(node, "name") or _target_of(parent)):
                return name
        return ""

    @cached_property
    def target(self) -> str:
        """The name that the value is given: a variable, a field, a key or an argument."""
        for node in self.nodes:
            if node.kind() in _FUNCTIONS and field_text(node, "name"):
                break
            if (target := _target_of(node)) and _start_of(node) + len(target) <= self.start:
                return target
        return ""

    def conditions(self) -> Iterator[str]:
        """Of every `if` around it, the `else` branch included."""
        for node in self.nodes:
            if node.kind() == "conditional_expression" and not node.field("condition"):
                yield "".join(child.text()[:_REACH] for child in node.children()[2:3])  # Python's has no field
            elif condition := field_text(node, "condition"):
                yield condition[:_REACH]
            elif node.kind() in ("case_clause", "switch_case", "expression_case", "when", "match_arm"):
                yield node.text()[:100].partition("\n")[0]

    def _text_of(self, node: SgNode) -> str:
        span = node.range()
        return self.text[max(span.start.index, self.start - _REACH) : min(span.end.index, self.end + _REACH)]


def _nodes_at(node: SgNode, offset: int) -> list[SgNode]:
    nodes = [node]
    while children := nodes[-1].children():
        index = bisect_right(children, offset, key=_start_of)
        if not index or children[index - 1].range().end.index <= offset:
            break
        nodes.append(children[index - 1])
        if len(nodes) > MAX_DEPTH:
            raise TooComplex(f"nested more than {MAX_DEPTH} deep")
    return nodes[::-1]


def _start_of(node: SgNode) -> int:
    return node.range().start.index


def _target_of(node: SgNode) -> str:
    kind = node.kind()
    if kind == "keyed_element":
        return node.children()[0].text()
    if kind in ("field_expression", "field_access") or not any(word in kind for word in _BINDINGS):
        return ""
    return next((text for name in _TARGET_FIELDS if (text := field_text(node, name))), "")
