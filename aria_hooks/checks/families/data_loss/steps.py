"""What a migration does, in terms that every framework shares."""

from enum import Enum, auto
from typing import NamedTuple

EVERY = "*"  # as a table or a column


class Action(Enum):
    SQL = auto()  # `source` is raw SQL, not yet read
    CREATE = auto()  # with `columns`, if they are known
    CREATE_VIEW = auto()  # or anything else that holds no rows of its own, such as a proxy model
    CREATE_SCHEMA = auto()
    ADD_COLUMN = auto()
    ADD_DERIVED_COLUMN = auto()  # holds no data of its own
    KNOWN_TABLE = auto()  # the migration says that it exists and is no view
    KNOWN_COLUMN = auto()  # the migration says that the table has it
    RENAME = auto()  # to `target`
    RENAME_COLUMN = auto()  # to `target`
    COPY = auto()  # `columns` of all rows, into table `target`
    COPY_SOME = auto()  # the same, under a condition
    COPY_COLUMN = auto()  # into column `target`
    CONVERT_COLUMN = auto()  # the same, through an expression that may lose detail
    RUN_CODE = auto()  # that cannot be followed; `columns` are the words in it
    DROP = auto()
    DROP_IF_EXISTS = auto()
    DROP_SCHEMA = auto()
    DROP_COLUMN = auto()
    DELETE_ALL = auto()
    CASCADING_DELETE = auto()


DROPS = frozenset({Action.DROP, Action.DROP_IF_EXISTS})
DESTRUCTIVE = DROPS | {Action.DROP_SCHEMA, Action.DROP_COLUMN, Action.DELETE_ALL, Action.CASCADING_DELETE}


class Step(NamedTuple):
    action: Action
    table: str = ""
    columns: tuple[str, ...] = ()
    target: str = ""
    line: int = 0
    source: str = ""  # the statement as written
    marker: str = ""


class Unreadable(Exception):
    """The text of the exception says why."""


def column_steps(action: Action, table: str, columns: list[str]) -> list[Step]:
    return [Step(action, table, (column,)) for column in columns]
