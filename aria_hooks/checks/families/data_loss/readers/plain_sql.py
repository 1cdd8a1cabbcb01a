"""SQL files: Prisma, Flyway, goose, dbmate, and tools that keep an up file and a down file."""

import re
from collections.abc import Iterator

from aria_hooks.checks.families.data_loss.steps import Action, Step
from aria_hooks.checks.migrations import flyway_version

_DOWN_FILE = (
    r"(?:^|/)U\d[\d._]*(?:__[^/]*)?\.\w+$"  # Flyway's undo
    r"|(?i:(?:^|[/._-])(?:down|downgrade|undo|rollback|revert)\.sql$|\.(?:down|undo|rollback)\.[^/]*$"
    r"|(?:^|/)(?:down|downgrades?|undo|rollbacks?|revert)/)"
)
_DIRECTION = (
    r"(?im)^[ \t]*(?:#[ \t]*)?--+[ \t]*"
    r"(?:(?:\+goose|\+migrate|migrate:)[ \t]*(up|down)\b.*|!?(up|down)s?(?: migration)?[ \t]*"
    r"|//[ \t]*@undo.*|create above / drop below.*)$"
)
# Prisma lists what a migration loses in a comment, also when it rebuilds the table to do so.
_PRISMA_WARNING = r"You are about to drop the column `([^`\n]+)` on the `([^`\n]+)` table"


def read(path: str, text: str) -> Iterator[Step]:
    if re.search(_DOWN_FILE, path) and not flyway_version(path) and not path.lower().endswith(".up.sql"):
        return
    for column, table in re.findall(_PRISMA_WARNING, text):
        yield Step(Action.KNOWN_COLUMN, table, (column,))
    start, line, is_forward = 0, 1, True
    for marker in [*re.finditer(_DIRECTION, text.replace("\r", "\n")), None]:
        section = text[start : marker.start() if marker else None]
        if is_forward:
            yield Step(Action.SQL, line=line, source=section)
        if marker:
            start, line = marker.end(), line + section.count("\n")
            is_forward = (marker[1] or marker[2] or "").lower() == "up"
