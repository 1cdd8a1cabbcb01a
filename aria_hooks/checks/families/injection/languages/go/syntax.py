"""Lowers Go."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from ...engine.lowering import (
    Case,
    Lowering,
    assignment,
    children,
    declaration,
    each,
    group,
    loop,
    switch,
    text_of,
    unescape,
)
from ...engine.tree import NOTHING, OPAQUE, Definition, Node, Parameter, attribute, const, last_name, name

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Go(Lowering):
    CONSTANTS: ClassVar[dict[str, object]] = {"true": True, "false": False, "nil": None}
    NAMES = frozenset({"identifier", "type_identifier", "field_identifier"})
    NUMBERS = frozenset({"int_literal", "float_literal"})
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "pointer_type", "literal_element", "go_statement"}
        | {"defer_statement", "type_assertion_expression", "block", "generic_type"}
    )
    BLOCKS = frozenset({"statement_list", "labeled_statement", "ERROR"})
    IGNORED = frozenset({"package_clause", "slice_type", "map_type", "interface_type", "function_type"})

    on_inc_statement = on_dec_statement = Lowering.on_update_expression

    def on_source_file(self, syntax: SgNode) -> Node:
        """Gathers each type's methods into a class, and puts definitions before the variables that use them."""
        methods: dict[str, list[SgNode]] = {}
        for method in children(syntax, "method_declaration"):
            receiver = next(self._parameters(method.field("receiver")), Parameter(OPAQUE))
            methods.setdefault(last_name(receiver.type), []).append(method)
        specs = {text_of(s, "name"): s for d in children(syntax, "type_declaration") for s in children(d, "type_spec")}
        classes = [
            self._class(title, specs.get(title, syntax), methods.get(title, [])) for title in {**specs, **methods}
        ]
        kinds = ("import_declaration", "function_declaration", "const_declaration", "var_declaration")
        imports, *others = ([self.lower(child) for child in children(syntax, kind)] for kind in kinds)
        return group([*imports, *classes, *(node for nodes in others for node in nodes)])

    def _class(self, title: str, syntax: SgNode, methods: list[SgNode]) -> Node:
        def fields() -> Iterator[Parameter]:
            for declared in children(syntax.field("type"), "field_declaration_list"):
                yield from self._parameters(declared)

        def members() -> Node:
            typed = [declaration(field.target, OPAQUE, field.type) for field in fields()]
            return group([*typed, *(self.on_function_declaration(method) for method in methods)])

        return Node("declare", name(title), Node("class", value=Definition(title, syntax, fields, members)))

    def on_import_declaration(self, syntax: SgNode) -> Node:
        return group(self.all(syntax))

    on_import_spec_list = on_const_declaration = on_var_declaration = on_var_spec_list = on_import_declaration

    def on_import_spec(self, syntax: SgNode) -> Node:
        module = text_of(syntax, "path")[1:-1]
        package = re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2]
        return Node("declare", name(text_of(syntax, "name") or package), Node("import", name=module, value=package))

    def on_var_spec(self, syntax: SgNode) -> Node:
        targets, values = self.fields(syntax, "name"), self.all(syntax.field("value"))
        type_ = self.optional(syntax, "type")
        return group(
            self.placed(declaration(target, value, type_), syntax)
            for target, value in zip(targets, values + [OPAQUE] * len(targets), strict=False)
        )

    on_const_spec = on_var_spec

    def on_expression_list(self, syntax: SgNode) -> Node:
        items = self.all(syntax)
        return items[0] if len(items) == 1 else Node("list", *items)

    def _target(self, syntax: SgNode) -> Node:
        target = self.field(syntax, "left")
        values = children(syntax.field("right"))
        is_lookup = len(values) == 1 and values[0].kind() == "index_expression"
        return Node("result", *target.kids, name="found" * is_lookup) if target.kind == "list" else target

    def on_short_var_declaration(self, syntax: SgNode) -> Node:
        return declaration(self._target(syntax), self.field(syntax, "right"))

    def on_assignment_statement(self, syntax: SgNode) -> Node:
        return assignment(self._target(syntax), text_of(syntax, "operator"), self.field(syntax, "right"))

    def on_interpreted_string_literal(self, syntax: SgNode) -> Node:
        return const(unescape(syntax.text()[1:-1]))

    on_rune_literal = on_interpreted_string_literal

    def on_raw_string_literal(self, syntax: SgNode) -> Node:
        return const(syntax.text()[1:-1])

    def on_selector_expression(self, syntax: SgNode) -> Node:
        return attribute(self.field(syntax, "operand"), text_of(syntax, "field"))

    def on_qualified_type(self, syntax: SgNode) -> Node:
        return attribute(name(text_of(syntax, "package")), text_of(syntax, "name"))

    def on_index_expression(self, syntax: SgNode) -> Node:
        return Node("index", self.field(syntax, "operand"), self.field(syntax, "index"))

    def on_slice_expression(self, syntax: SgNode) -> Node:
        return Node("slice", *(self.field(syntax, part) for part in ("operand", "start", "end")))

    def on_type_conversion_expression(self, syntax: SgNode) -> Node:
        return self.field(syntax, "operand")

    def on_call_expression(self, syntax: SgNode) -> Node:
        return Node("call", self.field(syntax, "function"), *self.all(syntax.field("arguments")))

    def on_variadic_argument(self, syntax: SgNode) -> Node:
        return Node("spread", self.first(syntax))

    def on_composite_literal(self, syntax: SgNode) -> Node:
        return Node("cast", self.field(syntax, "body"), self.field(syntax, "type"))

    def on_literal_value(self, syntax: SgNode) -> Node:
        items = self.all(syntax)
        return Node("dict" if all(item.kind == "pair" for item in items) else "list", *items)

    def on_keyed_element(self, syntax: SgNode) -> Node:
        key = self.field(syntax, "key")
        return Node("pair", const(key.name) if key.kind == "name" else key, self.field(syntax, "value"))

    def on_for_statement(self, syntax: SgNode) -> Node:
        body, header = self.field(syntax, "body"), children(syntax)[0]
        if header.kind() == "range_clause":
            return each((self.all(header.field("left")) or [OPAQUE])[-1], self.field(header, "right"), body)
        if header.kind() == "for_clause":
            test = self.optional(header, "condition")
            return loop(self.fields(header, "initializer"), test, self.fields(header, "update"), body)
        return loop([], None if header.kind() == "block" else self.lower(header), [], body)

    def on_expression_switch_statement(self, syntax: SgNode) -> Node:
        cases = []
        for case in children(syntax, "expression_case", "default_case", "type_case", "communication_case"):
            labels = self.all(case.field("value")) or [OPAQUE] * (case.kind() != "default_case")
            body = [self.lower(child) for child in children(case, "statement_list")]
            cases.append(Case(labels, body, case.text().rstrip().endswith("fallthrough")))
        return group([self.field(syntax, "initializer"), switch(self.optional(syntax, "value") or const(True), cases)])

    on_type_switch_statement = on_select_statement = on_expression_switch_statement

    def on_func_literal(self, syntax: SgNode) -> Node:
        receiver = syntax.field("receiver")
        definition = Definition(
            text_of(syntax, "name"),
            syntax,
            lambda: [*self._parameters(receiver), *self._parameters(syntax.field("parameters"))],
            lambda: self.field(syntax, "body"),
            "instance" if receiver else "",
        )
        return self.placed(Node("function", value=definition), syntax)

    def on_function_declaration(self, syntax: SgNode) -> Node:
        return Node("declare", name(text_of(syntax, "name")), self.on_func_literal(syntax))

    def _parameters(self, syntax: SgNode | None) -> Iterator[Parameter]:
        for declared in children(syntax):
            gathers = "list" if declared.kind().startswith("variadic") else ""
            for target in self.fields(declared, "name") or [NOTHING]:
                yield Parameter(target, self.field(declared, "type"), gathers=gathers)
