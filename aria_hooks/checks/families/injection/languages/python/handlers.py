"""How Python's web frameworks call a view, and where an import leads."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from aria_hooks.repo.snapshot import Snapshot

from ...engine import guards
from ...engine.access import element_of
from ...engine.expressions import SCALAR_TYPES, request_model
from ...engine.language import Entry
from ...engine.machine import Call, Machine
from ...engine.marks import DOUBT
from ...engine.tree import Definition, Node, Parameter, last_name, literals
from ...engine.values import UNKNOWN, Box, Class, Data, Function, Link, Value
from ...triage import VIEW_HOOKS

FRAMEWORKS = "flask quart django rest_framework fastapi starlette aiohttp tornado bottle sanic falcon pyramid werkzeug"
_VERBS = frozenset({"get", "post", "put", "patch", "delete"})
_ROUTES = _VERBS | {"route", "api_route", "websocket", "expose"}
_MAX_DEPENDENCIES = 3
_TEXT_TYPES = frozenset(
    {"str", "bytes", "Optional", "Annotated", "Union", "None", "list", "List", "dict", "Dict", "Any"}
)
_FASTAPI_INPUTS = frozenset({"Query", "Path", "Header", "Cookie", "Form", "Body", "File"})
# Their own repositories use them under the names that the table knows.
_LIBRARIES = frozenset(f"{FRAMEWORKS} os re sys html json base64 urllib subprocess pathlib yaml requests xml".split())


def locate(snapshot: Snapshot, importer: str, module: str, member: str) -> Iterator[str]:
    relative = module.lstrip(".")
    dots = len(module) - len(relative)
    if not module or (not dots and module.partition(".")[0] in _LIBRARIES):
        return
    folders = importer.split("/")[:-1]
    roots = ["/".join(folders[:count]) for count in range(len(folders), -1, -1)]
    top = relative.partition(".")[0]
    for root in roots[dots - 1 : dots] if dots else [*roots, "src"]:
        if top and top not in snapshot.listdir(root) and f"{top}.py" not in snapshot.listdir(root):
            continue
        stem = posixpath.join(root, *relative.split(".")).rstrip("/")
        # A package may have no __init__.py, so the folder itself counts.
        yield from (f"{stem}.py", posixpath.join(stem, "__init__.py"), stem or importer)


def entry(machine: Machine, definition: Definition, node: Node) -> Entry:
    is_method = machine.scope.is_class and bool(definition.binds)
    parameters = definition.parameters[is_method:]
    routes = [one for one in definition.decorators if one.kind == "call" and last_name(one) in _ROUTES]
    rules = [text for route in routes for text in literals(route)[:1]]
    if routes and machine.mentions(["fastapi", "ninja"]):
        is_html = any(last_name(kid.kids[0]) == "HTMLResponse" for route in routes for kid in route.kids if kid.kids)
        return Entry([_fastapi_argument(machine, parameter) for parameter in parameters], is_html)
    is_flask = machine.mentions(["flask", "quart", "bottle"])
    is_resource = is_method and definition.name in _VERBS and machine.mentions(["MethodView"])
    if is_flask and not routes and definition.name and machine.mentions(["add_url_rule"]):
        view = re.escape(_view_name(machine, definition))
        registered = rf"add_url_rule\(\s*r?['\"]([^'\"\n]*)['\"][^()]{{0,200}}\b{view}\b"
        rules = re.findall(registered, machine.program.text(machine.scope.path))
    is_view = bool(rules or routes or is_resource)
    returns_html = is_view and (is_flask or any(last_name(route) == "route" for route in routes))
    if not is_view and len(parameters) > 1 and parameters[0].target.name == "request":
        rules, is_view = _django_rules(machine, definition), machine.mentions(["django"])
    arguments = [_argument(machine, parameter, rules, is_view) for parameter in parameters]
    # An undecorated helper is also run from its callers, which know their routes.
    has_open_path = any(re.search("[<{]", rule) for rule in rules) if rules else is_view or bool(definition.decorators)
    runs_after = VIEW_HOOKS if is_method and definition.name in _VERBS else ()
    return Entry(arguments, returns_html, not has_open_path, runs_after)


def _argument(machine: Machine, parameter: Parameter, rules: list[str], is_view: bool) -> Value:
    title = parameter.target.name
    if title in ("request", "req"):
        return Data(name="request" if machine.mentions(FRAMEWORKS.split()) else "?request")
    if title == "environ":
        return Data(name="environ")
    for rule in rules:
        if group := re.search(rf"\(\?P<{re.escape(title)}>([^)]*)\)", rule):
            return machine.source(parameter.target, "route", title, marks=guards.alphabet_marks(group[1]))
        if variable := re.search(rf"<(?:(\w+)[^<>:]*:)?{re.escape(title)}(?::(\w+))?>", rule):
            is_text = (variable[1] or variable[2]) in (None, "string", "str", "path")
            return machine.source(parameter.target, "route", title) if is_text else UNKNOWN
    is_unlisted = is_view and not rules and not parameter.gathers and not title.endswith(("id", "pk"))
    return machine.source(parameter.target, "route", title, marks=[DOUBT]) if is_unlisted else UNKNOWN


def url_variables(call: Call) -> Value:
    """`self.kwargs` of a Django view. Without its line in the URL table, a converter may have checked them."""
    machine, box = call.machine, call.state.box(call.receiver)
    rules = _django_rules(machine, box.cls.definition) if box and box.cls else []
    variables: dict[str, Value] = {}
    for title in re.findall(r"(\w+)>", " ".join(rules)):
        target = Node("name", name=title)
        target.at, target.path = call.node.at, call.node.path
        variables[title] = _argument(machine, Parameter(target), rules, is_view=True)
    unlisted = machine.source(call.node, call.name, marks=[DOUBT])
    return call.state.new(Box("dict", variables, unlisted)) if variables else unlisted


def _view_name(machine: Machine, definition: Definition) -> str:
    """What a URL map calls it: a verb's method goes by its class."""
    cls = machine.state.get((machine.scope, "<class>"))
    return cls.definition.name if isinstance(cls, Class) and definition.name in _VERBS else definition.name


def _django_rules(machine: Machine, definition: Definition) -> list[str]:
    path = machine.scope.path
    folder = posixpath.dirname(path)
    files = [path, *(posixpath.join(parent, "urls.py") for parent in (folder, posixpath.dirname(folder)))]
    view = _view_name(machine, definition)
    tables = (_url_table(machine.program.text(file)) for file in dict.fromkeys(files))
    return [rule for table in tables for rule, names in table if view in names]


@lru_cache(maxsize=16)
def _url_table(text: str) -> list[tuple[str, list[str]]]:
    """Each rule, with the names in the expression that follows it."""
    rows = re.findall(r"""(?:path|url)\(\s*r?['"]([^'"\n]*)['"],\s*((?:\w+[.(]){0,4}\w*)""", text)
    return [(rule, re.split("[.(]", view)) for rule, view in rows]


def _depends(node: Node) -> Iterator[Node]:
    if node.kind == "call" and last_name(node) == "Depends":
        yield node
    for kid in node.kids:
        yield from _depends(kid)


def _dependency(machine: Machine, parameter: Parameter, depth: int) -> Value:
    """FastAPI fills a dependency's parameters as it does a route's, and hands over the result."""
    marker = next((found for node in (parameter.default, parameter.type) if node for found in _depends(node)), None)
    given = (marker.kids[1] if marker.kids[1:] else parameter.type) if marker else None
    if not (marker and given) or depth >= _MAX_DEPENDENCIES:
        return UNKNOWN
    callee = machine.run(given)
    callee = machine.program.follow(machine, marker, callee) if isinstance(callee, Link) else callee
    function = machine.state.get((callee.scope, "__init__")) if isinstance(callee, Class) else callee
    if not isinstance(function, Function):
        return UNKNOWN
    outer, machine.scope = machine.scope, function.scope
    parameters = function.definition.parameters[function is not callee :]
    arguments = [_fastapi_argument(machine, one, depth + 1) for one in parameters]
    machine.scope = outer
    if not any(value.name == "request" or machine.state.taints(value) for value in arguments):
        return UNKNOWN
    result = machine.program.apply(Call(machine, marker, "", arguments=arguments), callee)
    return element_of(machine.state, result) if function.definition.yields else result


def _fastapi_argument(machine: Machine, parameter: Parameter, depth: int = 0) -> Value:
    spelling = " ".join(node.text for node in (parameter.type, parameter.default) if node)
    words = set(re.findall(r"\w+", spelling))
    types = set(re.findall(r"\w+", re.sub(r"(?s)\(.*", "", parameter.type.text))) if parameter.type else set()
    if types & {"Request", "WebSocket"}:
        return Data(name="request")
    if "Depends" in words and not types & SCALAR_TYPES:
        return _dependency(machine, parameter, depth)
    if words & {"Depends", "Security"} or types & SCALAR_TYPES:
        return UNKNOWN
    data = machine.source(
        parameter.target, "route", parameter.target.name, marks=[DOUBT] * bool(words & {"pattern", "regex"})
    )
    if parameter.type is None or types <= _TEXT_TYPES | _FASTAPI_INPUTS | {"UploadFile", "typing"}:
        return data
    model = request_model(machine, parameter.target, data, machine.run(parameter.type))
    return UNKNOWN if model.taints else model
