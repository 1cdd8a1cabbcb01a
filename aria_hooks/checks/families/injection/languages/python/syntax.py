"""Lowers Python."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from ...engine.lowering import Lowering, assignment, binary, children, each, group, text_of, unescape
from ...engine.tree import NOTHING, OPAQUE, Definition, Node, Parameter, attribute, const, last_name, name

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_BINDS = {"staticmethod": "", "classmethod": "class", "property": "property", "cached_property": "property"}
_GATHERS = {"list_splat_pattern": "list", "dictionary_splat_pattern": "dict"}


class Python(Lowering):
    CONSTANTS: ClassVar[dict[str, object]] = {"true": True, "false": False, "none": None}
    NUMBERS = frozenset({"integer", "float"})
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "await", "type", "decorator", "as_pattern_target"}
        | {"with_item", "if_clause"}
    )
    LISTS = frozenset({"pattern_list", "tuple_pattern", "list_pattern"})
    BLOCKS = frozenset({"module", "block", "with_clause", "with_statement", "else_clause", "ERROR"})

    on_binary_operator = on_boolean_operator = Lowering.on_binary_expression
    on_unary_operator = Lowering.on_unary_expression
    on_augmented_assignment = Lowering.on_assignment_expression

    def on_string(self, syntax: SgNode) -> Node:
        start, *inside = syntax.named_children()
        prefix = start.text().lower()
        if "t" in prefix:  # a template keeps its values apart from its text
            return group([*map(self.first, children(syntax, "interpolation")), OPAQUE])
        pieces = []
        for piece in inside:
            if piece.kind() == "interpolation":
                is_number = text_of(piece, "format_specifier")[-1:] in tuple("dfxeg%")
                value = OPAQUE if is_number else self.first(piece)
                pieces.append(Node("call", name("repr"), value) if text_of(piece, "type_conversion") == "!r" else value)
            elif piece.kind() == "string_content":
                text = piece.text() if "r" in prefix else unescape(piece.text())
                pieces.append(const(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text))
        return pieces[0] if len(pieces) == 1 and pieces[0].kind == "const" else Node("concat", *pieces)

    def on_list(self, syntax: SgNode) -> Node:
        return Node("list", *map(_with_star_outside, self.all(syntax)))

    on_set = on_list

    def on_tuple(self, syntax: SgNode) -> Node:
        return Node("list", *map(_with_star_outside, self.all(syntax)), name="tuple")

    on_expression_list = on_tuple

    def on_concatenated_string(self, syntax: SgNode) -> Node:
        return Node("concat", *self.all(syntax))

    def on_attribute(self, syntax: SgNode) -> Node:
        return attribute(self.field(syntax, "object"), text_of(syntax, "attribute"))

    def on_subscript(self, syntax: SgNode) -> Node:
        owner, keys = self.field(syntax, "value"), syntax.field_children("subscript")
        if len(keys) != 1:
            return Node("index", owner, Node("list", *self.fields(syntax, "subscript")))
        if keys[0].kind() != "slice":
            return Node("index", owner, self.lower(keys[0]))
        bounds, position = [NOTHING] * 3, 0
        for child in keys[0].children():
            if child.kind() == ":":
                position += 1
            elif position < len(bounds):
                bounds[position] = self.lower(child)
        return Node("slice", owner, *bounds)

    def on_generic_type(self, syntax: SgNode) -> Node:
        return Node("index", self.first(syntax), Node("list", *self.all(children(syntax)[-1])))

    def on_call(self, syntax: SgNode) -> Node:
        given = syntax.field("arguments")
        arguments = [self.lower(given)] if given and given.kind() == "generator_expression" else self.all(given)
        return Node("call", self.field(syntax, "function"), *arguments)

    def on_keyword_argument(self, syntax: SgNode) -> Node:
        return Node("keyword", self.field(syntax, "value"), name=text_of(syntax, "name"))

    def on_list_splat(self, syntax: SgNode) -> Node:
        return Node("spread", self.first(syntax))

    on_list_splat_pattern = on_list_splat

    def on_dictionary_splat(self, syntax: SgNode) -> Node:
        return Node("keyword", self.first(syntax), name="**")

    def on_dictionary(self, syntax: SgNode) -> Node:
        return Node("dict", *self.all(syntax))

    def on_pair(self, syntax: SgNode) -> Node:
        return Node("pair", self.field(syntax, "key"), self.field(syntax, "value"))

    def on_list_comprehension(self, syntax: SgNode) -> Node:
        item = _with_star_outside(self.field(syntax, "body"))
        body = Node("yield", Node("list", *item.kids) if item.kind == "pair" else item)
        if item.kind == "spread":
            body = each(name("<item>"), item.kids[0], Node("yield", name("<item>")))
        for clause in reversed(children(syntax, "for_in_clause", "if_clause")):
            if clause.kind() == "if_clause":
                body = Node("choose", self.first(clause), body, NOTHING)
            else:
                body = each(self.field(clause, "left"), self.field(clause, "right"), body)
        collected = Node("collect", body)
        return Node("dict", Node("spread", collected)) if item.kind == "pair" else collected

    on_set_comprehension = on_generator_expression = on_dictionary_comprehension = on_list_comprehension

    def on_not_operator(self, syntax: SgNode) -> Node:
        return Node("not", self.first(syntax))

    def on_comparison_operator(self, syntax: SgNode) -> Node:
        operands = self.all(syntax)
        symbols = [child.kind() for child in syntax.children() if not child.is_named()]
        comparisons = list(map(binary, symbols, operands, operands[1:], strict=False))
        return Node("and", *comparisons) if comparisons else OPAQUE

    def on_conditional_expression(self, syntax: SgNode) -> Node:
        chosen, test, otherwise = [*self.all(syntax), OPAQUE, OPAQUE, OPAQUE][:3]
        return Node("choose", test, chosen, otherwise)

    def on_assignment(self, syntax: SgNode) -> Node:
        value = self.optional(syntax, "right")
        return assignment(self.field(syntax, "left"), "=", value) if value else NOTHING

    def on_named_expression(self, syntax: SgNode) -> Node:
        return assignment(self.field(syntax, "name"), "=", self.field(syntax, "value"))

    def on_as_pattern(self, syntax: SgNode) -> Node:
        return assignment(self.field(syntax, "alias"), "=", self.first(syntax))

    def clause(self, syntax: SgNode) -> Node:
        body = super().clause(syntax)
        for named in children(syntax, "as_pattern"):
            error = Node("call", name("<caught>"), name("<raised>"), self.first(named))
            return group([assignment(self.field(named, "alias"), "=", error), body])
        return body

    def on_delete_statement(self, syntax: SgNode) -> Node:
        target = self.first(syntax)
        return (
            Node("call", attribute(target.kids[0], "__delitem__"), target.kids[1]) if target.kind == "index" else OPAQUE
        )

    def on_assert_statement(self, syntax: SgNode) -> Node:
        return Node("choose", self.first(syntax), NOTHING, Node("exit", NOTHING, name="raise"))

    def on_global_statement(self, syntax: SgNode) -> Node:
        return group(Node("outer", name=child.text()) for child in children(syntax))

    on_nonlocal_statement = on_global_statement

    def on_yield(self, syntax: SgNode) -> Node:
        return Node("yield", self.first(syntax))

    def on_if_statement(self, syntax: SgNode) -> Node:
        arms = [
            self.field(arm, part)
            for arm in [syntax, *children(syntax, "elif_clause")]
            for part in ("condition", "consequence")
        ]
        return Node("choose", *arms, self.lower(next(iter(children(syntax, "else_clause")), None)), name="statement")

    def on_for_statement(self, syntax: SgNode) -> Node:
        return each(*(self.field(syntax, part) for part in ("left", "right", "body", "alternative")))

    def on_match_statement(self, syntax: SgNode) -> Node:
        subject = name("<subject>")
        arms = []
        for case in children(syntax.field("body"), "case_clause"):
            patterns = children(case, "case_pattern")
            test = self._pattern(patterns[0] if len(patterns) == 1 else case, subject)
            arms += [Node("and", test, self.optional(case, "guard") or const(True)), self.field(case, "consequence")]
        subjects = self.fields(syntax, "subject")
        value = subjects[0] if len(subjects) == 1 else Node("list", *subjects)
        return group([assignment(subject, "=", value), Node("choose", *arms, NOTHING)])

    def _pattern(self, syntax: SgNode, subject: Node) -> Node:
        """A test that also binds the pattern's names."""
        kind, inner = syntax.kind(), children(syntax)
        if kind == "case_pattern":
            if syntax.text().startswith("-"):
                return binary("==", subject, binary("-", const(0), self.first(syntax)))
            return self._pattern(inner[0], subject) if inner else const(True)
        if kind == "union_pattern" and inner:
            return Node("or", *(self._pattern(child, subject) for child in inner))
        if kind in ("dotted_name", "identifier") and len(inner) <= 1:
            return Node("block", assignment(name(syntax.text()), "=", subject), const(True))
        if kind == "as_pattern":
            return Node("and", const(True), *(self._pattern(child, subject) for child in inner))
        if kind in ("list_pattern", "tuple_pattern", "case_clause", "dict_pattern"):
            values = children(syntax, "case_pattern")
            keys = self.fields(syntax, "key") or [const(position) for position in range(len(values))]
            tests = [
                self._pattern(value, Node("index", subject, key)) for key, value in zip(keys, values, strict=False)
            ]
            return Node("and", *tests, OPAQUE)
        return OPAQUE if kind.endswith("_pattern") else binary("==", subject, self.lower(syntax))

    def on_import_statement(self, syntax: SgNode) -> Node:
        statements = []
        for module, alias in _imported(syntax):
            root = module.partition(".")[0]
            statements.append(assignment(name(alias or root), "=", Node("import", name=module if alias else root)))
        return group(statements)

    def on_import_from_statement(self, syntax: SgNode) -> Node:
        module = text_of(syntax, "module_name")
        if children(syntax, "wildcard_import"):
            return Node("import", NOTHING, name=module)
        return group(
            assignment(name(alias or member), "=", self.placed(attribute(Node("import", name=module), member), syntax))
            for member, alias in _imported(syntax)
        )

    def on_decorated_definition(self, syntax: SgNode) -> Node:
        node = self.field(syntax, "definition")
        if node.kind == "declare":
            definition: Definition = node.kids[1].value
            definition.decorators = [self.lower(child) for child in children(syntax, "decorator")]
            for decorator in definition.decorators:
                definition.binds = _BINDS.get(last_name(decorator), definition.binds)
        return node

    def on_function_definition(self, syntax: SgNode) -> Node:
        title = text_of(syntax, "name")
        definition = Definition(
            title, syntax, lambda: self._parameters(syntax), lambda: self.field(syntax, "body"), "instance"
        )
        definition.yields = "yield " in definition.text and not definition.text.count("def ") > 1
        return Node("declare", name(title), self.placed(Node("function", value=definition), syntax))

    def on_lambda(self, syntax: SgNode) -> Node:
        def body() -> Node:
            return self.placed(Node("exit", self.field(syntax, "body"), name="return"), syntax)

        return Node("function", value=Definition("", syntax, lambda: self._parameters(syntax), body))

    def _parameters(self, function: SgNode) -> Iterator[Parameter]:
        for syntax in children(function.field("parameters")):
            if not syntax.kind().endswith("separator"):
                inner = children(syntax)[0] if syntax.kind() == "typed_parameter" else syntax
                title = text_of(inner, "name") or inner.text().lstrip("*")
                type_, default = self.optional(syntax, "type"), self.optional(syntax, "value")
                yield Parameter(self.placed(name(title), syntax), type_, default, _GATHERS.get(inner.kind(), ""))

    def on_class_definition(self, syntax: SgNode) -> Node:
        def fields() -> Iterator[Parameter]:
            for statement in children(syntax.field("body"), "expression_statement"):
                for field in children(statement, "assignment"):
                    if field.field("type"):
                        yield Parameter(name(text_of(field, "left")), self.field(field, "type"))

        definition = Definition(text_of(syntax, "name"), syntax, fields, lambda: self.field(syntax, "body"))
        definition.bases = [base for base in self.all(syntax.field("superclasses")) if base.kind != "keyword"]
        return Node("declare", name(definition.name), Node("class", value=definition))


def _with_star_outside(item: Node) -> Node:
    """The grammar reads `[*a.b()]` as `[(*a).b()]`."""
    inner = item
    while inner.kind in ("call", "attribute", "index", "slice"):
        first, *others = inner.kids
        if first.kind == "spread":
            inner.kids = (first.kids[0], *others)
            return Node("spread", item)
        inner = first
    return item


def _imported(statement: SgNode) -> Iterator[tuple[str, str]]:
    for item in statement.field_children("name"):
        yield text_of(item, "name") or item.text(), text_of(item, "alias")
