"""Lists the calls that a Python, Ruby or JavaScript function would make, without running it.

It follows variables, the file's own helpers, and loops over literal lists, and it takes every branch.
The three grammars differ little in what migrations use, so one table of node kinds serves them all.
"""

import re
from collections import ChainMap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aria_hooks.checks.families.data_loss.steps import Unreadable
from aria_hooks.checks.families.data_loss.values import Call, Function, Name, Text, as_list, name_of, text_of
from aria_hooks.checks.syntax import line_of, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_WORK = 300_000  # nodes visited and characters built, so that loops in loops end
_SELF = ("self", "this", "cls")
_KEEP_RECEIVER = frozenset({"squish", "strip", "strip_heredoc", "trim", "freeze", "chomp", "to_s", "to_sym"})
_KEEP_ARGUMENT = frozenset({"text", "dedent", "SQL", "DDL", "list", "tuple"})
_QUOTE_NAME = frozenset({"quoteIdentifier", "quoteTable", "quote_table_name", "quote_column_name", "quote_name"})
_LOOPS = frozenset({"each", "each_with_index", "forEach", "map"})
_LITERAL_PARTS = ("string_content", "string_fragment", "heredoc_content", "escape_sequence")
# An escaped line end becomes CR: it ends an SQL comment, but is no line of the file.
_ESCAPES = {"n": "\r", "r": "\r", "t": " "}


class Tracer:
    def __init__(self, text: str, language: str) -> None:
        root = parse(text, language)
        errors = (node for node in root.find_all(kind="ERROR") if node.text() != "lazy")  # the grammar lacks it
        if error := next(errors, None):
            raise Unreadable(f"it has a syntax error near line {line_of(error)}")
        self._language = language
        self._heredocs = _heredocs(root) if language == "ruby" and "<<" in text else {}
        self._work = 0
        self._calls: list[Call] = []
        self._within: tuple[Call, ...] = ()
        self._running: set[int] = set()
        self._scope: ChainMap[str, Any] = ChainMap()
        self.names = self._scope.maps[0]  # of the module and its classes and objects, all together
        self._evaluate(root)

    def calls_of(self, function: Any) -> list[Call]:
        """In the order that they would run; none unless it is a `Function`."""
        self._calls = []
        if isinstance(function, Function):
            self._run(function, [], {})
        return self._calls

    def _evaluate(self, node: SgNode | None) -> Any:
        if node is None:
            return None
        self._spend(1)
        return _HANDLERS.get(node.kind(), Tracer._sequence)(self, node)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise Unreadable("its code is too long or loops too much to follow")

    def _sequence(self, node: SgNode) -> Any:
        values = [self._evaluate(child) for child in _parts(node)]
        return values[-1] if values else Name(node.text())

    def _branches(self, node: SgNode) -> Any:
        self._sequence(node)
        return Name("condition")

    def _name(self, node: SgNode) -> Any:
        value = self._scope.get(node.text(), Name(node.text()))
        is_bare_call = self._language == "ruby" and isinstance(value, Function)
        return self._run(value, [], {}) if is_bare_call else value

    def _string(self, node: SgNode) -> Text:
        start = node.range().start
        self._spend(start.column // 1000)  # ast-grep walks the line to find a column
        body = self._heredocs.get(start.index, node)
        parts = []
        for part in body.named_children():
            if part.kind() in _LITERAL_PARTS:
                parts.append(re.sub(r"(?s)\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), part.text()))
            elif part.kind() in ("interpolation", "template_substitution"):
                parts.append(text_of(self._evaluate(next(iter(_parts(part)), None))))
        return self._text("".join(parts), line_of(body))

    def _text(self, text: str, line: int) -> Text:
        self._spend(len(text) // 20)
        return Text(text, line)

    def _symbol(self, node: SgNode) -> Text:
        return Text(node.text().lstrip(":"), line_of(node))

    def _adjacent_strings(self, node: SgNode) -> Text:
        return self._text("".join(text_of(self._evaluate(part)) for part in _parts(node)), line_of(node))

    def _list(self, node: SgNode) -> list[Any]:
        items: list[Any] = []
        for part in _parts(node):
            is_spread = part.kind() in ("list_splat", "splat_argument", "spread_element")
            items += as_list(self._evaluate(part)) if is_spread else [self._evaluate(part)]
        self._spend(len(items))
        return items

    def _mapping(self, node: SgNode) -> dict[str, Any]:
        return dict(self._pair(part) for part in _parts(node))

    def _pair(self, node: SgNode) -> tuple[str, Any]:
        key = _field(node, "key", "name")
        name = key.text().strip("'\":") if key else node.text()
        value = self._evaluate(node.field("value") or node)
        if isinstance(value, Function):
            self.names.setdefault(name, value)
        return name, value

    def _operator(self, node: SgNode) -> Any:
        left, right = self._evaluate(node.field("left")), self._evaluate(node.field("right"))
        operator = _text_of_field(node, "operator").rstrip("=")
        if operator == "%" and isinstance(left, Text):
            return self._format(left, r"%(?:\((\w+)\))?s", as_list(right), right if isinstance(right, dict) else {})
        if operator == "+" and (isinstance(left, list) or isinstance(right, list)):
            self._spend(len(as_list(left)) + len(as_list(right)))
            return as_list(left) + as_list(right)
        if operator in ("+", "<<") and isinstance(left, Text):
            return self._text(left.text + text_of(right), left.line)
        return Name("expression")

    def _format(self, template: Text, slot: str, args: list[Any], keywords: dict[str, Any]) -> Text:
        remaining = iter(args)

        def fill(match: re.Match[str]) -> str:
            value = keywords.get(match[1]) if match[1] in keywords else next(remaining, None)
            return self._text(text_of(value), 0).text

        return self._text(re.sub(slot, fill, template.text), template.line)

    def _assign(self, node: SgNode) -> Any:
        is_plain = node.field("operator") is None
        value = self._evaluate(_field(node, "right", "value")) if is_plain else self._operator(node)
        self._bind(_field(node, "left", "name", "property"), value)
        return value

    def _bind(self, target: SgNode | None, value: Any) -> None:
        if target is None:
            return
        if target.kind() in ("pattern_list", "tuple_pattern", "array_pattern", "left_assignment_list"):
            for part, item in zip(_parts(target), as_list(value), strict=False):
                self._bind(part, item)
        else:
            self._scope[target.text().rpartition(".")[2]] = value  # `exports.up` is `up`

    def _function(self, node: SgNode) -> Function:
        function = Function(node, self._scope)
        if name := node.field("name"):
            self._scope[name.text()] = function
        return function

    def _run(self, function: Function, args: list[Any], keywords: dict[str, Any]) -> Any:
        start = function.node.range().start.index
        if start in self._running:
            return None
        names = _parameter_names(function.node)
        given = {name: Name(name) for name in names} | dict(zip(names, args, strict=False)) | keywords
        outer, self._scope = self._scope, function.scope.new_child(given)
        self._running.add(start)
        result = self._evaluate(function.node.field("body"))
        self._running.remove(start)
        self._scope = outer
        return result

    def _loop(self, node: SgNode) -> list[Any]:
        """A `for` statement, or a comprehension."""
        clause = next((part for part in _parts(node) if part.kind() == "for_in_clause"), node)
        results = []
        for item in _elements(self._evaluate(_field(clause, "right", "value")), node):
            self._bind(_field(clause, "left", "pattern"), item)
            results.append(self._evaluate(node.field("body")))
        return results

    def _as_pattern(self, node: SgNode) -> None:
        self._bind(node.field("alias"), self._evaluate(node.child(0)))

    def _attribute(self, node: SgNode) -> Any:
        receiver, name = self._evaluate(node.field("object")), _text_of_field(node, "attribute", "property")
        if name_of(receiver) in _SELF and name in self._scope:
            return self._scope[name]
        return Call(name, receiver, [], {}, node)

    def _subscript(self, node: SgNode) -> Call:
        return Call("element", self._evaluate(_field(node, "value", "object")), [], {}, node)

    def _call(self, node: SgNode) -> Any:
        callee = _field(node, "function", "constructor", "method")
        owner = node.field("receiver") or (callee.field("object") if callee else None)
        name = (_text_of_field(callee, "attribute", "property") or callee.text()) if callee else ""
        call = Call(name, self._evaluate(owner), *self._arguments(node.field("arguments")), node, self._within)
        helper = self._scope.get(name) if owner is None or name_of(call.receiver) in _SELF else None
        if isinstance(helper, Call) and helper.name == "bind" and isinstance(method := helper.receiver, Call):
            call = call._replace(name=method.name, receiver=method.receiver)
        result = self._run(helper, call.args, call.keywords) if isinstance(helper, Function) else self._result(call)
        if result is call:
            self._calls.append(call)
        callbacks = [] if node.kind() == "call" else [arg for arg in call.args if isinstance(arg, Function)]
        for callback in [Function(block, self._scope)] if (block := node.field("block")) else callbacks:
            self._within += (call,)
            for item in _elements(call.receiver, node) if name in _LOOPS else [call]:
                self._run(callback, as_list(item), {})
            self._within = self._within[:-1]
        return result

    def _arguments(self, node: SgNode | None) -> tuple[list[Any], dict[str, Any]]:
        if node is None or node.kind() not in ("argument_list", "arguments"):  # a tagged template, or a generator
            return as_list(self._evaluate(node)), {}
        args: list[Any] = []
        keywords: dict[str, Any] = {}
        for part in _parts(node):
            if part.kind() in ("keyword_argument", "pair"):
                keywords.update([self._pair(part)])
            else:
                value = self._evaluate(part)
                args += as_list(value) if "splat" in part.kind() or "spread" in part.kind() else [value]
        return args, keywords

    def _result(self, call: Call) -> Any:
        """Of the few built-in functions that migrations use to put SQL and lists together."""
        receiver, first = call.receiver, call.arg(0)
        if call.name in _KEEP_RECEIVER and isinstance(receiver, Text | list):
            return receiver
        if self._language == "python" and call.name in _KEEP_ARGUMENT and isinstance(first, Text | list):
            return first
        if call.name in _QUOTE_NAME and isinstance(first, Text):
            return first
        if call.name == "format" and isinstance(receiver, Text):
            return self._format(receiver, r"(?<!\$)\{(\w*)\}", call.args, call.keywords)
        if call.name in ("append", "extend", "push") and isinstance(receiver, list):
            self._spend(len(as_list(first)))
            receiver += as_list(first)
        return call


def _elements(collection: Any, loop: SgNode) -> list[Any]:
    """What a loop's variable holds in turn: each item of a literal list, or else one unknown element."""
    is_known = isinstance(collection, list) and collection
    return list(collection) if is_known else [Call("element", collection, [], {}, loop)]


def _parts(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() not in ("comment", "heredoc_body")]


def _field(node: SgNode, *names: str) -> SgNode | None:
    return next(filter(None, map(node.field, names)), None)


def _text_of_field(node: SgNode, *names: str) -> str:
    field = _field(node, *names)
    return field.text() if field else ""


def _parameter_names(function: SgNode) -> list[str]:
    listed = function.field("parameters")
    texts = [part.text() for part in _parts(listed)] if listed else [_text_of_field(function, "parameter")]
    names = [re.split(r"\W", text, maxsplit=1)[0] for text in texts]
    return [name for name in names if name not in _SELF]


def _heredocs(root: SgNode) -> dict[int, SgNode]:
    """Ruby's grammar puts a heredoc's body after the statement that opens it."""
    pairs = zip(root.find_all(kind="heredoc_beginning"), root.find_all(kind="heredoc_body"), strict=False)
    return {opening.range().start.index: body for opening, body in pairs}


_KINDS: dict[Callable[[Tracer, SgNode], Any], str] = {
    Tracer._name: "identifier constant instance_variable shorthand_property_identifier",
    Tracer._string: "string template_string heredoc_beginning delimited_symbol bare_string bare_symbol",
    Tracer._symbol: "simple_symbol",
    Tracer._adjacent_strings: "concatenated_string chained_string",
    Tracer._list: "list tuple set array string_array symbol_array expression_list",
    Tracer._mapping: "dictionary hash object",
    Tracer._operator: "binary_operator binary binary_expression",
    Tracer._branches: "conditional_expression conditional ternary_expression",
    Tracer._assign: "assignment augmented_assignment operator_assignment variable_declarator assignment_expression "
    "augmented_assignment_expression public_field_definition field_definition",
    Tracer._function: "function_definition lambda method singleton_method function_declaration function_expression "
    "arrow_function method_definition",
    Tracer._loop: "for_statement for_in_statement for list_comprehension generator_expression",
    Tracer._as_pattern: "as_pattern",
    Tracer._attribute: "attribute member_expression",
    Tracer._subscript: "subscript subscript_expression element_reference",
    Tracer._call: "call call_expression new_expression",
}
_HANDLERS = {kind: handler for handler, kinds in _KINDS.items() for kind in kinds.split()}
