"""What the engine needs to be told about a language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .tree import Definition, Node
from .values import Value

if TYPE_CHECKING:
    from aria_hooks.repo.snapshot import Snapshot

    from .lowering import Lowering
    from .machine import Call, Machine

type Effect = Callable[[Call], Value | None]  # None means that the row does not apply


class Names[T]:
    """Rows keyed by API names with spaces between them.

    A name is exact (`os.system`), has one star (`*.execute`, `ldap3*.search`, `base64.*`), or has alternatives at
    its end (`os.{remove,unlink}`). Exact names come first, then longer patterns.
    """

    def __init__(self, rows: Mapping[str, T]) -> None:
        self._exact: dict[str, T] = {}
        self._patterns: dict[str, list[tuple[str, str, T]]] = {}
        self.matching = lru_cache(maxsize=4096)(self._matching)
        for names, row in rows.items():
            for word in names.split():
                stem, _, endings = word.partition("{")
                for ending in endings.rstrip("}").split(","):
                    self._add(stem + ending, row)

    def _add(self, name: str, row: T) -> None:
        start, star, end = name.partition("*")
        if star:
            self._patterns.setdefault(end.rpartition(".")[2], []).append((start, end, row))
        else:
            self._exact[name] = row

    def __contains__(self, name: str) -> bool:
        return name in self._exact

    def _matching(self, name: str) -> list[T]:
        candidates = [*self._patterns.get(name.rpartition(".")[2], ()), *self._patterns.get("", ())]
        found = [pattern for pattern in candidates if name.startswith(pattern[0]) and name.endswith(pattern[1])]
        found.sort(key=lambda pattern: (not pattern[1], -len(pattern[0]) - len(pattern[1])))
        return ([self._exact[name]] if name in self._exact else []) + [row for _, _, row in found]


class Entry(NamedTuple):
    """How a framework calls a function."""

    arguments: Sequence[Value]  # one for each parameter, without the receiver
    returns_html: bool = False
    has_fixed_path: bool = False
    runs_after: Sequence[str] = ()  # methods of its class that the framework calls first


class Language(NamedTuple):
    lowering: Callable[[str], Lowering]
    calls: Names[Effect]
    reads: Names[Effect]  # of attributes, imports and declared types
    writes: Names[Effect]  # to attributes; the value is the call's one argument
    entry: Callable[[Machine, Definition, Node], Entry]
    # The files that may be the imported module, or with an empty module, that may define a bare name.
    locate: Callable[[Snapshot, str, str, str], Iterable[str]]
    constructor: str = ""
    assignment_declares: bool = False
    implicit_this: bool = False
    divides_integers: bool = False
