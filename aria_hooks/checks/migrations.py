"""Which files are database migrations, and what their headers say about their order."""

import re
from typing import Any, NamedTuple

from aria_hooks.checks.paths import is_example, is_fixture, is_test, is_vendored, name_of

_MAX_HEADER = 100_000  # characters in one value


class Revision(NamedTuple):
    """The header of an Alembic migration."""

    id: str
    parents: tuple[str, ...]
    labels: tuple[str, ...]


class Computed:
    """Stands for a value that only running the migration would give."""

    def __init__(self, source: str) -> None:
        self.source = source


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def is_aside(path: str) -> bool:
    """Only the folders tell: `0007_drop_ab_test.py` is a real migration."""
    folder = folder_of(path) + "/"
    is_retired = re.search(
        r"(?i)(?:^|/)(?:(?:old|archived?)[_-]migrations|migrat\w{1,4}[/_-](?:old|archived?))/", folder
    )
    return bool(is_retired) or is_test(folder) or is_fixture(folder) or is_example(folder) or is_vendored(folder)


def may_be_python_migration(path: str) -> bool:
    folder = folder_of(path).lower()
    is_placed = "migrat" in folder or "alembic" in folder or folder.endswith(("versions", "revisions"))
    return is_placed and path.endswith(".py") and name_of(path) != "__init__.py"


def is_django_migration(text: str) -> bool:
    is_defined = "class Migration(" in text and re.search(r"(?m)^[ \t]*class Migration\(", text)
    return bool(is_defined) and ("django" in text or "operations" in text)


def flyway_version(path: str) -> tuple[str, ...] | None:
    """As Flyway compares it: `V1_2`, `V01.2` and `V1.2.0` are one version."""
    name = name_of(path)
    match = name.startswith("V") and re.fullmatch(r"V(\d+(?:[._]\d+)*)(?:__.*)?\.(?i:sql|java|kt)", name)
    if not match or ("__" not in name and "migrat" not in path.lower()):
        return None
    parts = [part.lstrip("0") or "0" for part in re.split(r"[._]", match[1])]
    while len(parts) > 1 and parts[-1] == "0":
        parts.pop()
    return tuple(parts)


def alembic_revision(text: str) -> Revision | None:
    """None unless the header is there and is made of literals."""
    values = [header_value(text, name, indented=False) for name in ("revision", "down_revision", "branch_labels")]
    ids, parents, labels = (tuple(v) if isinstance(v, list) else () if v is None else (v,) for v in values)
    if len(ids) != 1 or not all(isinstance(value, str) for value in (*ids, *parents, *labels)):
        return None
    return Revision(ids[0], parents, labels)


def find_assignment(text: str, name: str, *, indented: bool) -> re.Match[str] | None:
    indent = r"(?: {1,4}|\t)" if indented else ""
    return re.search(rf"(?m)^{indent}{name}[ \t]*(?::[^=\n]*)?=[ \t]*", text) if name in text else None


def header_value(text: str, name: str, *, indented: bool) -> Any:
    """A module's or, if `indented`, a class's attribute: None, a string, a list, or `Computed`.

    Only this one value is parsed, since a check reads every migration in the folder.
    """
    assignment = find_assignment(text, name, indented=indented)
    if assignment is None:
        return None
    source = _expression_at(text[assignment.end() : assignment.end() + _MAX_HEADER])
    import ast

    def convert(node: ast.expr) -> Any:
        if isinstance(node, ast.List | ast.Tuple):
            return [convert(element) for element in node.elts]
        return node.value if isinstance(node, ast.Constant) else Computed(ast.unparse(node))

    try:
        return convert(ast.parse(source, mode="eval").body)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return Computed(source)


def _expression_at(text: str) -> str:
    """Up to the first line end outside brackets."""
    depth = 0
    for token in re.finditer(r"""#.*|"[^"\n]*"?|'[^'\n]*'?|[][()\n]""", text):
        depth += (token[0] in "[(") - (token[0] in "])")
        if token[0] == "\n" and depth <= 0:
            return text[: token.start()]
    return text
