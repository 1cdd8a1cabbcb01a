"""One credential found in a text."""

from typing import NamedTuple

from aria_hooks.report import Severity

MASK = "[masked]"
type Span = tuple[int, int]


class Secret(NamedTuple):
    kind: str  # the rule's id without `secrets.`
    severity: Severity | None  # in an ordinary file; None is hidden but not reported
    span: Span  # all of it, with a prefix or header
    hidden: tuple[Span, ...]
    parts: tuple[str, ...]  # the value; a private key has one part for each line
    shown: str  # stands for it in a report
    proven: bool | None = None  # whether its checksum holds, if it has one
    is_settled: bool = True  # otherwise another reading of the same text may still report it
