"""Reads SQL statements as steps."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from aria_hooks.checks.families.data_loss.sql_statements import Cursor, split_at_commas, statements
from aria_hooks.checks.families.data_loss.sql_tokens import STRING, Token, tokenize
from aria_hooks.checks.families.data_loss.steps import EVERY, Action, Step, Unreadable

_MAX_DEPTH = 4
_CONSTRAINTS = ("CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "INDEX", "KEY", "FULLTEXT", "SPATIAL", "EXCLUDE")
# What `ALTER TABLE … ADD` or `DROP` can name besides a column.
_NOT_COLUMNS = frozenset(
    {*_CONSTRAINTS, "PARTITION", "DEFAULT", "PROJECTION", "PERIOD", "SYSTEM", "STATISTICS", "DETACHED", "PART", "ROW"}
    | {"CLUSTERING", "SUPPLEMENTAL", "UNUSED", "TTL", "SEARCH"}
)
_TABLE_MODIFIERS = ("OR REPLACE", "GLOBAL", "LOCAL", "TEMPORARY", "TEMP", "UNLOGGED", "VIRTUAL", "MATERIALIZED")
_CONDITIONS = ("WHERE", "USING", "JOIN", "LIMIT", "TOP", "PARTITION")


def read_sql(raw: Step, depth: int = 0) -> Iterator[Step]:
    """The steps of an `Action.SQL` step, with their lines in its file."""
    if depth > _MAX_DEPTH:
        raise Unreadable(f"its SQL runs strings inside strings more than {_MAX_DEPTH} deep")
    line, counted = raw.line, 0
    for tokens in statements(tokenize(raw.source)):
        line += raw.source.count("\n", counted, tokens[0].start)
        counted = tokens[0].start
        source = raw.source[counted : tokens[-1].end]
        if body := _executed_string(tokens):
            body_line = line + raw.source.count("\n", counted, body.start)
            yield from read_sql(raw._replace(source=body.text, line=body_line), depth + 1)
        elif reader := _READERS.get(tokens[0].word):
            steps = (step for step in reader(Cursor(tokens[1:])) if step.table)
            yield from (step._replace(line=line, source=source, marker=raw.marker) for step in steps)


def _executed_string(tokens: list[Token]) -> Token | None:
    """The body of `DO`, or the literal that `EXECUTE` runs. One that is joined to more text is only a fragment."""
    if tokens[0].word not in ("DO", "EXEC", "EXECUTE", "PREPARE"):
        return None
    cursor = Cursor(tokens[3:] if tokens[0].word == "PREPARE" else tokens[1:])
    cursor.skip("LANGUAGE PLPGSQL", "IMMEDIATE", "SP_EXECUTESQL", "FORMAT", "(")
    return cursor.tokens[cursor.position - 1] if cursor.take(STRING) and cursor.word not in ("|", "+") else None


def _names(cursor: Cursor) -> list[str]:
    names: list[str] = []
    while not names or cursor.take(","):
        cursor.take("ONLY")
        names.append(cursor.name())
    return names


def _drop(cursor: Cursor) -> Iterator[Step]:
    if cursor.take("TABLE", "TABLES"):
        action = Action.DROP_IF_EXISTS if cursor.take("IF EXISTS") else Action.DROP
        yield from (Step(action, name) for name in _names(cursor))
    elif cursor.take("DATABASE", "KEYSPACE") or (cursor.take("SCHEMA") and cursor.tokens[-1].word == "CASCADE"):
        cursor.take("IF EXISTS")  # without CASCADE, only an empty schema can be dropped
        yield from (Step(Action.DROP_SCHEMA, name) for name in _names(cursor))


def _truncate(cursor: Cursor) -> Iterator[Step]:
    cursor.skip("TABLE", "IF EXISTS")
    names = _names(cursor)
    if not cursor.seek("PARTITION", "PARTITIONS", "WITH"):
        yield from (Step(Action.DELETE_ALL, name) for name in names)


def _delete(cursor: Cursor) -> Iterator[Step]:
    cursor.skip("LOW_PRIORITY", "QUICK", "IGNORE", "*", "FROM", "ONLY")
    table = "" if cursor.word == "TOP" else cursor.name()
    if cursor.take("FROM"):
        table = cursor.name()
    if _takes_every_row(cursor):
        yield Step(Action.DELETE_ALL, table)


def _takes_every_row(cursor: Cursor) -> bool:
    words = [token.word for token in cursor.rest]
    if words in (["WHERE", "TRUE"], ["WHERE", "1"], ["WHERE", "1", "=", "1"]):
        return True
    # A placeholder may well hold the condition.
    has_placeholder = any(token.text.startswith(("${", "{", "%")) for token in cursor.rest[:3])
    return not has_placeholder and not cursor.seek(*_CONDITIONS)


def _create(cursor: Cursor) -> Iterator[Step]:
    cursor.skip(*_TABLE_MODIFIERS)
    kind = cursor.word
    if not cursor.take("TABLE", "VIEW", "SCHEMA", "DATABASE"):
        return
    cursor.take("IF NOT EXISTS")
    table = cursor.name()
    if cursor.take("USING FTS5", "USING FTS4") and "CONTENT =" in " ".join(token.word for token in cursor.rest):
        kind = "VIEW"  # SQLite's search index over another table
    if kind != "TABLE":
        yield Step(Action.CREATE_VIEW if kind == "VIEW" else Action.CREATE_SCHEMA, table)
        return
    if cursor.tokens[0].word == "OR":
        yield Step(Action.DROP_IF_EXISTS, table)
    _skip_cluster(cursor)
    parts = [part for part in split_at_commas(cursor.group()) if not _is_constraint(part)]
    is_clone = any(part.word == "LIKE" for part in parts)
    yield Step(Action.CREATE, table, () if is_clone else tuple(part.name() for part in parts))
    yield from (Step(Action.ADD_DERIVED_COLUMN, table, (p.tokens[0].text,)) for p in parts if _is_generated(p))
    yield from _copy(cursor, table)


def _is_constraint(part: Cursor) -> bool:
    """`key text` and `index int` are columns; `KEY name (a)` is not."""
    if part.word in ("KEY", "INDEX", "PROJECTION"):
        words = [token.word for token in part.rest[:4]]
        return "(" in words[:3] and not words[-1].isdigit()
    return part.word in _CONSTRAINTS


def _is_generated(part: Cursor) -> bool:
    return part.seek("AS") and part.word == "("


def _skip_cluster(cursor: Cursor) -> None:
    if cursor.take("ON CLUSTER"):
        cursor.position += 1


def _insert(cursor: Cursor) -> Iterator[Step]:
    cursor.seek("INTO")
    yield from _copy(cursor, cursor.name())


def _copy(cursor: Cursor, target: str) -> Iterator[Step]:
    if cursor.take("AS TABLE", "TABLE"):
        yield Step(Action.COPY, cursor.name(), (EVERY,), target)
        return
    start = next((index for index, token in enumerate(cursor.rest) if token.word == "SELECT"), None)
    query = Cursor([] if start is None else cursor.rest[start:])
    if not query.seek("FROM"):
        return
    selected = query.tokens[: query.position - 1]
    # A list that code puts together may hold any column.
    columns = [EVERY if token.text.startswith("${") else token.text for token in selected[1:] if token.is_name]
    pairs = pairwise(selected)
    columns += [
        EVERY for before, token in pairs if token.word == "*" and before.word in ("SELECT", "DISTINCT", ",", ".")
    ]
    source = query.name()
    has_condition = query.seek("WHERE", "LIMIT") and not query.take("TRUE", "1 = 1")
    yield Step(Action.COPY_SOME if has_condition else Action.COPY, source, tuple(columns), target)


def _update(cursor: Cursor) -> Iterator[Step]:
    """Finds the columns whose values go into another one. A cast still counts as a plain copy."""
    table = cursor.name()
    if not cursor.seek("SET") or Cursor(cursor.rest).seek("FROM"):
        return
    condition = Cursor(cursor.rest)
    end = condition.position - 1 if condition.seek("WHERE") else None
    for part in split_at_commas(cursor.rest[:end]):
        target = part.name()
        part.take("= CAST (", "=")
        sources = [token.text for token in part.rest if token.is_name]
        if not all(_only_skips_blanks(token, sources[:1]) for token in condition.rest):
            continue
        if part.name() and part.word in ("", ":", "AS"):
            yield Step(Action.COPY_COLUMN, table, (sources[0],), target)
        else:
            yield from (Step(Action.CONVERT_COLUMN, table, (source,), target) for source in sources)


def _only_skips_blanks(token: Token, columns: list[str]) -> bool:
    """Whether it may stand in a condition such as `a IS NOT NULL AND a <> ''`."""
    is_empty_string = token.word == STRING and not token.text
    return token.text in columns or is_empty_string or token.word in ("IS", "NOT", "NULL", "AND", "!", "=", "<", ">")


def _rename(cursor: Cursor) -> Iterator[Step]:
    for part in split_at_commas(cursor.rest) if cursor.take("TABLE") else ():
        table = part.name()
        if part.take("TO"):
            yield Step(Action.RENAME, table, target=part.name())


def _alter(cursor: Cursor) -> Iterator[Step]:
    if not cursor.take("TABLE"):
        return
    cursor.skip("IF EXISTS", "ONLY")
    table = cursor.name()
    _skip_cluster(cursor)
    is_dropping = False
    for part in split_at_commas(cursor.rest):
        if is_dropping and len(part.tokens) == 1:  # T-SQL: DROP COLUMN a, b
            yield Step(Action.DROP_COLUMN, table, (part.name(),))
            continue
        is_dropping = [token.word for token in part.tokens[:2]] == ["DROP", "COLUMN"]
        yield from _alteration(table, part)


def _alteration(table: str, part: Cursor) -> Iterator[Step]:
    if part.take("DROP"):
        yield from (Step(Action.DROP_COLUMN, table, (name,)) for name in _columns_named(part))
    elif part.take("ADD"):
        names = _columns_named(part)
        action = Action.ADD_DERIVED_COLUMN if _is_generated(part) else Action.ADD_COLUMN
        yield from (Step(action, table, (name,)) for name in names)
    elif part.take("RENAME TO", "RENAME AS"):
        name, schema = part.name(), table.rpartition(".")[0]
        yield Step(Action.RENAME, table, target=f"{schema}.{name}" if schema and "." not in name else name)
    elif part.take("RENAME", "CHANGE") and (names := _columns_named(part)):
        part.take("TO")
        target = part.name()
        yield (
            Step(Action.RENAME_COLUMN, table, (names[0],), target)
            if target
            else Step(Action.RENAME, table, (), names[0])
        )
    elif part.take("DELETE") and _takes_every_row(part):
        yield Step(Action.DELETE_ALL, table)


def _columns_named(part: Cursor) -> list[str]:
    if not part.take("COLUMN", "COLUMNS") and part.word in _NOT_COLUMNS:
        return []
    part.take("IF EXISTS", "IF NOT EXISTS")
    columns = split_at_commas(part.group()) or [part]
    return [name for column in columns if (name := column.name())]


_READERS: dict[str, Callable[[Cursor], Iterable[Step]]] = {
    "ALTER": _alter,
    "CREATE": _create,
    "DELETE": _delete,
    "DROP": _drop,
    "INSERT": _insert,
    "RENAME": _rename,
    "TRUNCATE": _truncate,
    "UPDATE": _update,
}
