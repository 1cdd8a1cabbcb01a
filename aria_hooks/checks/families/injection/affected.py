"""Which functions of a file a change can have given a new flow."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

from aria_hooks.checks.syntax import line_of, lines_of
from aria_hooks.repo.change import Change, FileChange

from .engine.tree import Definition

_LONG_LINE = 5000
_MAX_CALLER_DEPTH = 3
_PUNCTUATION_TO_SPACE = {code: " " for code in range(128) if not f"a{chr(code)}".isidentifier()}


def affected_test(change: Change, path: str, helpers: frozenset[str]) -> Callable[[Definition], bool]:
    """A function is affected if the change touches it, or something that it names."""
    file = change.by_path.get(path)
    if file is None:
        return lambda definition: any(f"{helper}(" in definition.text for helper in helpers)
    if not file.old_text or file.old_path != path or max(map(len, file.new_lines), default=0) > _LONG_LINE:
        return lambda _: True
    touched = sorted({line for hunk in file.hunks for line in hunk.new or (hunk.new.start - 1, hunk.new.start)})
    names = _changed_names(file, touched) | helpers

    def is_affected(definition: Definition) -> bool:
        lines = lines_of(definition.at)
        first = min([lines.start, *(line_of(node.at) - 1 for node in definition.decorators if node.at)])
        position = bisect_left(touched, first - 1)
        is_touched = position < len(touched) and touched[position] < lines.stop
        # Its own name, which many classes may give to a method, is no use of that name.
        return is_touched or not names.isdisjoint(_words(definition.text.replace(f" {definition.name}(", "(", 1)))

    return is_affected


def _changed_names(file: FileChange, touched: Sequence[int]) -> set[str]:
    """What the changed lines define or belong to, and then whatever uses that, judged by indentation."""
    changed, bodies = set(touched), defaultdict(list)
    names: set[str] = set()
    enclosing: list[tuple[int, list[str]]] = []
    defines = (
        r"\b(?:def|class|function|func|const|let|var|import|as) (\w+)|\b(\w+)(?: ?=[^=]|\([^()]*\)[\w ,:]{0,80}\{$)"
    )
    for number, line in enumerate(file.new_lines, 1):
        code = line.lstrip()
        indent = len(line) - len(code)
        if code[:1].isalpha():
            while enclosing and enclosing[-1][0] >= indent:
                enclosing.pop()
            is_import = code.startswith(("import ", "from "))
            is_definition = not enclosing or code.startswith(("def ", "async ")) or (indent <= 4 and code.endswith("{"))
            if is_definition or (len(enclosing) == 1 and code.partition(" ")[0].isupper()):
                found = [first or second for first, second in re.findall(defines, code[:300])[:1]]
                enclosing.append((indent, re.findall(r"\w+", code.partition("import")[2]) if is_import else found))
        if number in changed:
            names.update(name for _, defined in enclosing[-2:] for name in defined if name != "__init__")
        if enclosing and enclosing[-1][1]:
            bodies[enclosing[-1][1][0]].append(code)
    words = {user: _words("\n".join(body)) for user, body in bodies.items()}
    for _ in range(_MAX_CALLER_DEPTH):
        names |= {user for user, used in words.items() if not names.isdisjoint(used)}
    return names


def _words(code: str) -> list[str]:
    return code.translate(_PUNCTUATION_TO_SPACE).split()  # several times as fast as a regex
