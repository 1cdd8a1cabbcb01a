"""Tells a database's `query`, `run` or `get` from the many other methods of those names."""

import re

from .effects import Place, when
from .language import Effect
from .machine import Call
from .sinks import sink, text_taints

_STATEMENT = r"(?i)\b(?:select|insert|update|delete|where|from|order by|drop|create|alter|call|exec|pragma)\s"
_DATABASE = (
    r"(?i)\b(?:db|con|cur|c|tx|pg|pool|knex)\b|(?:conn|connect|connection|cursor|database|session)\d?\b"
    r"|sql|jdbc|psycopg|asyncpg|sequelize|\b(?:db_?)?engine\.execute"
)
_DRIVER = r"(?i)(?:sqlite3?|asyncpg|jdbc\w*)(?:\.verbose)?(?:\.(?:Database\w*|connect))?$"
_PREPARED = r"\.(?:[pP]repare(?:x|Named|[xX]?Context)?|(?:Named)?Stmt(?:x|Context)?|query)\."
_EVERYDAY_VERBS = frozenset({"get", "all", "run", "any", "one", "many", "none", "each", "fetch", "update"})


def sql_text(*places: Place) -> Effect:
    """The text must look like SQL, or the receiver like a database. A prepared statement takes only values."""

    def applies(call: Call) -> bool:
        taints = text_taints(call, call.get(*places))
        if not taints or re.search(_PREPARED, call.name):
            return False
        if re.search(_STATEMENT, " ".join(taint.before for taint in taints)):
            return True
        if call.method in _EVERYDAY_VERBS and not any(taint.origin[-1] in ("sql", "query") for taint in taints):
            return re.search(_DRIVER, call.receiver.name) is not None
        return is_on_database(call)

    return when(applies, sink("sql", *places))


def is_on_database(call: Call) -> bool:
    found = re.search(_DATABASE, call.name)
    return found is not None and found.start() < call.name.rfind(".")
