"""Lowers Java."""

from typing import TYPE_CHECKING, ClassVar

from ...engine.lowering import Case, Lowering, children, declaration, each, group, loop, switch, text_of, unescape
from ...engine.tree import OPAQUE, Definition, Node, Parameter, attribute, const, dotted, name

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Java(Lowering):
    CONSTANTS: ClassVar[dict[str, object]] = {"true": True, "false": False, "null_literal": None}
    NAMES = frozenset({"identifier", "type_identifier", "this", "integral_type", "floating_point_type", "boolean_type"})
    NUMBERS = frozenset({"decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"})
    WRAPPERS = frozenset({"expression_statement", "parenthesized_expression", "generic_type", "superclass"})
    LISTS = frozenset({"array_initializer"})
    BLOCKS = frozenset(
        {"program", "block", "constructor_body", "resource_specification", "synchronized_statement", "ERROR"}
    )
    IGNORED = frozenset({"package_declaration", "import_declaration", "array_type", "interface_declaration"})

    def on_string_literal(self, syntax: SgNode) -> Node:
        text = syntax.text()
        return const(unescape(text[3:-3] if text.startswith('"""') else text[1:-1]))

    on_character_literal = on_string_literal

    def on_scoped_type_identifier(self, syntax: SgNode) -> Node:
        return name(syntax.text().rpartition(".")[2])

    def on_field_access(self, syntax: SgNode) -> Node:
        owner, member = self.field(syntax, "object"), text_of(syntax, "field")
        is_qualified = member[:1].isupper() and dotted(owner).startswith(
            ("java.", "javax.", "jakarta.", "org.", "com.")
        )
        return name(member) if is_qualified else attribute(owner, member)

    def on_array_access(self, syntax: SgNode) -> Node:
        return Node("index", self.field(syntax, "array"), self.field(syntax, "index"))

    def on_array_creation_expression(self, syntax: SgNode) -> Node:
        return self.optional(syntax, "value") or Node("list")

    def on_cast_expression(self, syntax: SgNode) -> Node:
        return Node("cast", self.field(syntax, "value"), self.field(syntax, "type"))

    def on_method_invocation(self, syntax: SgNode) -> Node:
        owner, method = self.optional(syntax, "object"), text_of(syntax, "name")
        return Node("call", attribute(owner, method) if owner else name(method), *self.all(syntax.field("arguments")))

    def on_object_creation_expression(self, syntax: SgNode) -> Node:
        return Node("call", self.field(syntax, "type"), *self.all(syntax.field("arguments")))

    def on_annotation(self, syntax: SgNode) -> Node:
        return Node("call", name(text_of(syntax, "name")), *self.all(syntax.field("arguments")))

    on_marker_annotation = on_annotation

    def on_local_variable_declaration(self, syntax: SgNode) -> Node:
        return group(self.on_resource(one, syntax) for one in children(syntax, "variable_declarator"))

    on_field_declaration = on_local_variable_declaration

    def on_resource(self, syntax: SgNode, typed: SgNode | None = None) -> Node:
        value, type_ = self.optional(syntax, "value") or OPAQUE, self.field(typed or syntax, "type")
        return self.placed(declaration(self.field(syntax, "name"), value, type_), syntax)

    def on_try_with_resources_statement(self, syntax: SgNode) -> Node:
        return group([self.field(syntax, "resources"), self.on_try_statement(syntax)])

    def on_for_statement(self, syntax: SgNode) -> Node:
        test = self.optional(syntax, "condition")
        return loop(self.fields(syntax, "init"), test, self.fields(syntax, "update"), self.field(syntax, "body"))

    def on_enhanced_for_statement(self, syntax: SgNode) -> Node:
        return each(self.field(syntax, "name"), self.field(syntax, "value"), self.field(syntax, "body"))

    def on_switch_expression(self, syntax: SgNode) -> Node:
        cases = []
        for case in children(syntax.field("body")):
            labels = [node for label in children(case, "switch_label") for node in self.all(label)]
            body = [self.lower(child) for child in children(case) if child.kind() != "switch_label"]
            cases.append(Case(labels, body, case.kind() != "switch_rule"))
        return Node("breakable", switch(self.field(syntax, "condition"), cases), name="result")

    def on_lambda_expression(self, syntax: SgNode) -> Node:
        def parameters() -> list[Parameter]:
            given = syntax.field("parameters")
            return [
                self._parameter(one) for one in ([given] if given and given.kind() == "identifier" else children(given))
            ]

        def body() -> Node:
            node = self.field(syntax, "body")
            return node if node.kind == "block" else Node("exit", node, name="return")

        return Node("function", value=Definition("", syntax, parameters, body))

    def on_method_declaration(self, syntax: SgNode) -> Node:
        title = "<init>" if syntax.kind() == "constructor_declaration" else text_of(syntax, "name")
        is_static = any("static" in modifiers.text() for modifiers in children(syntax, "modifiers"))
        definition = Definition(
            title,
            syntax,
            lambda: [Parameter(name("this")), *map(self._parameter, children(syntax.field("parameters")))],
            lambda: self.field(syntax, "body"),
            "class" if is_static else "instance",
        )
        definition.decorators = self._annotations(syntax)
        return Node("declare", name(title), self.placed(Node("function", value=definition), syntax))

    on_constructor_declaration = on_method_declaration

    def _annotations(self, syntax: SgNode) -> list[Node]:
        return [node for modifiers in children(syntax, "modifiers") for node in self.all(modifiers)]

    def _parameter(self, syntax: SgNode) -> Parameter:
        declared = next(iter(children(syntax, "variable_declarator")), syntax)
        target = self.placed(name(text_of(declared, "name") or syntax.text()), syntax)
        gathers = "list" if syntax.kind() == "spread_parameter" else ""
        return Parameter(target, self.optional(syntax, "type"), None, gathers, self._annotations(syntax))

    def on_class_declaration(self, syntax: SgNode) -> Node:
        body = syntax.field("body")

        def fields() -> list[Parameter]:
            declared = [*children(syntax.field("parameters")), *children(body, "field_declaration")]
            return [self._parameter(field) for field in declared]

        def members() -> Node:
            return group(sorted(self.all(body), key=lambda node: node.kind != "declare"))

        definition = Definition(text_of(syntax, "name"), syntax, fields, members)
        definition.bases = self.fields(syntax, "superclass")
        return Node("declare", name(definition.name), Node("class", value=definition))

    on_record_declaration = on_class_declaration
