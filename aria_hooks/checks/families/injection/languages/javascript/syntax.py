"""Lowers JavaScript and TypeScript."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from ...engine.lowering import Case, Lowering, children, declaration, each, group, loop, switch, text_of, unescape
from ...engine.tree import NOTHING, OPAQUE, Definition, Node, Parameter, attribute, const, dotted, name

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _import(module: str) -> Node:
    # In the table, `request` is the incoming request and not the HTTP client of that name.
    title = "request-client" if module == "request" else module.removeprefix("node:").replace("/", ".")
    return Node("import", name=module, value=title)


class JavaScript(Lowering):
    CONSTANTS: ClassVar[dict[str, object]] = {"true": True, "false": False, "null": None, "undefined": None}
    NAMES = frozenset({"identifier", "this", "type_identifier", "predefined_type"})
    NUMBERS = frozenset({"number"})
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "await_expression", "as_expression", "decorator"}
        | {"non_null_expression", "satisfies_expression", "type_annotation", "computed_property_name", "generic_type"}
        | {"template_substitution", "jsx_expression", "class_heritage", "extends_clause"}
    )
    LISTS = frozenset({"array", "array_pattern"})
    BLOCKS = frozenset({"statement_block", "sequence_expression", "labeled_statement", "ERROR"})
    IGNORED = frozenset({"interface_declaration", "type_alias_declaration", "enum_declaration", "ambient_declaration"})

    on_augmented_assignment_expression = Lowering.on_assignment_expression

    def on_program(self, syntax: SgNode) -> Node:
        return group(self._hoisted(syntax))

    def on_statement_block(self, syntax: SgNode) -> Node:
        return self.block(self._hoisted(syntax))

    def _hoisted(self, syntax: SgNode) -> list[Node]:
        return sorted(self.all(syntax), key=lambda node: node.name != "hoisted")

    def on_string(self, syntax: SgNode) -> Node:
        return const(unescape(syntax.text()[1:-1]))

    def on_template_string(self, syntax: SgNode) -> Node:
        pieces = (
            self.lower(piece) if piece.kind() == "template_substitution" else const(unescape(piece.text()))
            for piece in children(syntax)
        )
        return Node("concat", *pieces)

    def on_unary_expression(self, syntax: SgNode) -> Node:
        if text_of(syntax, "operator") == "+":
            return Node("call", name("Number"), self.first(syntax))
        return super().on_unary_expression(syntax)

    def on_binary_expression(self, syntax: SgNode) -> Node:
        left = syntax.field("left")
        if left and text_of(left, "operator") == "typeof" and text_of(syntax, "right")[1:-1] in ("number", "boolean"):
            test = Node("call", name("isFinite"), self.first(left))
            return Node("not", test) if "!" in text_of(syntax, "operator") else test
        return super().on_binary_expression(syntax)

    def on_regex(self, syntax: SgNode) -> Node:
        return Node("call", name("RegExp"), const(text_of(syntax, "pattern")), const(text_of(syntax, "flags")))

    def on_property_identifier(self, syntax: SgNode) -> Node:
        return const(syntax.text())

    def on_member_expression(self, syntax: SgNode) -> Node:
        return attribute(self.field(syntax, "object"), text_of(syntax, "property"))

    def on_subscript_expression(self, syntax: SgNode) -> Node:
        return Node("index", self.field(syntax, "object"), self.field(syntax, "index"))

    def on_call_expression(self, syntax: SgNode) -> Node:
        callee, given = self.lower(syntax.field("function") or syntax.field("constructor")), syntax.field("arguments")
        if given and given.kind() == "template_string":
            # A tag receives the values apart from the text.
            return group([*map(self.lower, children(given, "template_substitution")), OPAQUE])
        arguments = self.all(given)
        if dotted(callee) == "require" and arguments and isinstance(arguments[0].value, str):
            return _import(arguments[0].value)
        return Node("call", callee, *arguments)

    on_new_expression = on_call_expression

    def on_spread_element(self, syntax: SgNode) -> Node:
        return Node("spread", self.first(syntax))

    on_rest_pattern = on_spread_element

    def on_object(self, syntax: SgNode) -> Node:
        entries = self.all(syntax)
        return Node(
            "dict", *(Node("pair", const(e.kids[0].name), e.kids[1]) if e.kind == "declare" else e for e in entries)
        )

    on_object_pattern = on_object

    def on_pair(self, syntax: SgNode) -> Node:
        return Node("pair", self.field(syntax, "key"), self.field(syntax, "value"))

    on_pair_pattern = on_pair

    def on_shorthand_property_identifier(self, syntax: SgNode) -> Node:
        return Node("pair", const(syntax.text()), name(syntax.text()))

    on_shorthand_property_identifier_pattern = on_shorthand_property_identifier

    def on_assignment_pattern(self, syntax: SgNode) -> Node:
        return Node("default", self.field(syntax, "left"), self.field(syntax, "right"))

    def on_object_assignment_pattern(self, syntax: SgNode) -> Node:
        key = text_of(syntax, "left")
        return Node("pair", const(key), Node("default", name(key), self.field(syntax, "right")))

    def on_jsx_attribute(self, syntax: SgNode) -> Node:
        title, *value = self.all(syntax)
        is_html = title.value == "dangerouslySetInnerHTML"
        return Node("call", name(title.value), *value) if is_html else Node("opaque", *value)

    def on_lexical_declaration(self, syntax: SgNode) -> Node:
        return group(self.all(syntax))

    on_variable_declaration = on_lexical_declaration

    def on_variable_declarator(self, syntax: SgNode) -> Node:
        target, value = self.field(syntax, "name"), self.field(syntax, "value")
        if value.kind == "function":
            value.value.name = value.value.name or target.name
        return declaration(target, value)

    def on_assignment_expression(self, syntax: SgNode) -> Node:
        target, value = self.field(syntax, "left"), self.field(syntax, "right")
        spelling = dotted(target).removeprefix("module.")
        if spelling == "exports" or (spelling.startswith("exports.") and target.kind == "attribute"):
            return Node("declare", name("default" if spelling == "exports" else target.name), value)
        return Node("assign", target, value)

    def on_for_statement(self, syntax: SgNode) -> Node:
        test = next((node for node in self.fields(syntax, "condition") if node.kind != "opaque"), None)
        return loop(
            self.fields(syntax, "initializer"), test, self.fields(syntax, "increment"), self.field(syntax, "body")
        )

    def on_for_in_statement(self, syntax: SgNode) -> Node:
        return each(self.field(syntax, "left"), self.field(syntax, "right"), self.field(syntax, "body"))

    def on_switch_statement(self, syntax: SgNode) -> Node:
        cases = [Case(self.fields(c, "value"), self.fields(c, "body"), True) for c in children(syntax.field("body"))]
        return switch(self.field(syntax, "value"), cases)

    def on_import_statement(self, syntax: SgNode) -> Node:
        module = text_of(syntax, "source")[1:-1]
        statements: list[Node] = []
        for item in (item for clause in children(syntax, "import_clause") for item in children(clause)):
            if item.kind() == "named_imports":
                statements += self._specifiers(item, module)
            else:
                statements.append(Node("declare", name(item.text().split()[-1]), _import(module)))
        return group(statements)

    def _specifiers(self, syntax: SgNode, module: str) -> Iterator[Node]:
        for item in children(syntax):
            member = text_of(item, "name")
            value = self.placed(attribute(_import(module), member), item) if module else name(member)
            yield Node("declare", name(text_of(item, "alias") or member), value)

    def on_export_statement(self, syntax: SgNode) -> Node:
        module = text_of(syntax, "source")[1:-1]
        if clauses := children(syntax, "export_clause"):
            return group(self._specifiers(clauses[0], module))
        if module:
            return Node("import", NOTHING, name=module)
        node = self.lower(syntax.field("declaration") or syntax.field("value"))
        return Node("declare", name("default"), node) if any(c.kind() == "default" for c in syntax.children()) else node

    def on_arrow_function(self, syntax: SgNode) -> Node:
        is_method = syntax.kind() == "method_definition"

        def parameters() -> Iterator[Parameter]:
            yield from [Parameter(name("this"))] * bool(definition.binds)
            single = syntax.field("parameter")
            yield from map(self._parameter, [single] if single else children(syntax.field("parameters")))

        def body() -> Node:
            node = self.field(syntax, "body")
            return node if node.kind == "block" else Node("exit", node, name="return")

        is_in_class = is_method and (parent := syntax.parent()) is not None and parent.kind() == "class_body"
        definition = Definition(text_of(syntax, "name"), syntax, parameters, body, "instance" * is_in_class)
        return Node("function", value=definition)

    on_function_expression = on_generator_function = on_arrow_function

    def on_function_declaration(self, syntax: SgNode) -> Node:
        function = self.placed(self.on_arrow_function(syntax), syntax)
        return Node("declare", name(function.value.name), function, name="hoisted")

    on_method_definition = on_generator_function_declaration = on_function_declaration

    def _parameter(self, syntax: SgNode) -> Parameter:
        target = self.lower(syntax.field("pattern") or syntax)
        default = self.optional(syntax, "value")
        if target.kind == "spread":
            return Parameter(target.kids[0], gathers="list")
        if target.kind == "default":
            target, default = target.kids
        decorators = [self.lower(child) for child in children(syntax, "decorator")]
        return Parameter(target, self.optional(syntax, "type"), default, decorators=decorators)

    def on_class_declaration(self, syntax: SgNode) -> Node:
        body = syntax.field("body")

        def fields() -> Iterator[Parameter]:
            for field in children(body, "public_field_definition"):
                decorators = [self.lower(child) for child in children(field, "decorator")]
                yield Parameter(name(text_of(field, "name")), self.optional(field, "type"), decorators=decorators)

        def members() -> Node:
            # TypeScript's `constructor(private users: Users)` declares a field.
            injected = [
                declaration(name(text_of(parameter, "pattern")), OPAQUE, self.field(parameter, "type"))
                for method in children(body, "method_definition")
                for parameter in children(method.field("parameters"))
                if children(parameter, "accessibility_modifier")
            ]
            return group([*injected, *self.all(body)])

        definition = Definition(text_of(syntax, "name"), syntax, fields, members)
        definition.bases = [self.lower(child) for child in children(syntax, "class_heritage")]
        return Node("declare", name(definition.name), Node("class", value=definition))

    on_class = on_class_declaration

    def on_field_definition(self, syntax: SgNode) -> Node:
        title = text_of(syntax, "name") or text_of(syntax, "property")
        return Node("declare", name(title), self.optional(syntax, "value") or OPAQUE)

    on_public_field_definition = on_field_definition
