"""Which functions of a file a change can have given a new flow."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from aria_hooks.checks.novelty import added_text, removed_text
from aria_hooks.checks.syntax import line_of, lines_of
from aria_hooks.repo.change import Change, split_lines

from .engine.tree import Definition
from .triage import VIEW_HOOKS

_LONG_LINE = 5000
_MAX_CALLER_DEPTH = 3
_DEFINES = (
    r"\b(?:def|class|function|func(?: \([^()]*\))?|const|let|var|import|as) (\w+)"
    r"|\b(?!func\(|function\()(\w+)(?: ?=[^=]|\([^()]*\)[\w ,:]{0,80}\{$)"
)
_CONTROL = r"(?:if|else|for|while|do|switch|select|case|try|catch|go|defer|return)\b"
_FROM_IMPORT = r"from ([\w.]+) import (\w.*)"
_OPENS_NAMES = r"(?:var|const) \($|(?:lazy )?from [\w.]+ import \("  # each line inside defines some
_PUNCTUATION_TO_SPACE = {code: " " for code in range(128) if not f"a{chr(code)}".isidentifier()}

type Block = tuple[int, list[str]]  # a definition's indentation, and the names that it defines


def affected_test(change: Change, path: str, helpers: frozenset[str]) -> Callable[[Definition], bool]:
    """A function is affected if the change touches it, or something that it names."""
    file = change.by_path.get(path)
    source = split_lines(change.head.text(path))
    if (file and (not file.old_text or file.old_path != path)) or max(map(len, source), default=0) > _LONG_LINE:
        return lambda _: True
    hunks = file.hunks if file else ()
    touched = sorted({line for hunk in hunks for line in hunk.new or (hunk.new.start - 1, hunk.new.start)})
    rebound = _imports(added_text(file)) ^ _imports(removed_text(file)) if file else set()
    names = _changed_names(source, touched, helpers.union(*(_words(item) for _, item in rebound)))

    def is_affected(definition: Definition) -> bool:
        lines = lines_of(definition.at)
        first = min([lines.start, *(line_of(node.at) - 1 for node in definition.decorators if node.at)])
        position = bisect_left(touched, first - 1)
        is_touched = position < len(touched) and touched[position] < lines.stop
        # Its own name, which many classes may give to a method, is no use of that name.
        code = [definition.text.replace(f"def {definition.name}(", "(", 1), *(n.text for n in definition.decorators)]
        return is_touched or not names.isdisjoint(_words(" ".join(code)))

    return is_affected


def _imports(text: str) -> set[tuple[str, str]]:
    """Each module and item. A name that is added to a line leaves the others on it as they were."""
    found = re.findall(rf"(?m)^{_FROM_IMPORT}", text)
    return {(module, item.strip()) for module, items in found for item in items.split(",")}


def _changed_names(lines: Sequence[str], touched: Sequence[int], known: frozenset[str]) -> set[str]:
    """What the changed lines define or belong to, and then whatever uses that or a name known to have changed."""
    changed, bodies = set(touched), defaultdict(list)
    names = set(known)
    for number, code, enclosing in _outline(lines):
        if code.startswith("from ") and re.match(_FROM_IMPORT, lines[number - 1]):
            continue
        if number in changed:
            names.update(name for _, defined in enclosing[-2:] for name in defined if name != "__init__")
        if enclosing and enclosing[-1][1]:
            bodies[enclosing[-1][1][0]].append(code)
    # What one method stores, another may use without calling it.
    stores = (code for name in names for code in bodies.get(name, ()) if code.startswith(("self.", "this.")))
    names |= {stored[1] for code in stores if (stored := re.match(r"\w+\.(\w+) = ", code))}
    words = {user: _words("\n".join(body)) for user, body in bodies.items()}
    for _ in range(_MAX_CALLER_DEPTH):
        names |= {user for user, used in words.items() if not names.isdisjoint(used)}
    return names if names.isdisjoint(VIEW_HOOKS) else names | {"self"}  # a hook runs before methods that never name it


def _outline(lines: Sequence[str]) -> Iterator[tuple[int, str, list[Block]]]:
    """Each line's number, code and enclosing definitions, judged by indentation. Decorators go with what follows."""
    enclosing: list[Block] = []
    decorators: list[tuple[int, str]] = []
    decorated_at, lists_names = 0, False
    for number, line in enumerate(lines, 1):
        code = line.lstrip()
        indent = len(line) - len(code)
        is_decorator = code[:1] == "@" and not code.endswith(") {")  # unlike `@Override void run() {`
        starts_word = not is_decorator and (code[:1].isidentifier() or code[:1] == "@")
        if is_decorator or (decorators and (indent > decorated_at or not starts_word)):
            decorated_at = decorated_at if decorators else indent
            decorators.append((number, code))
            continue
        if starts_word:
            while enclosing and enclosing[-1][0] >= indent:
                enclosing.pop()
            if not enclosing:
                lists_names = re.match(_OPENS_NAMES, code) is not None
                enclosing.append((indent, _defined_by(code)))
            elif lists_names and len(enclosing) == 1:
                enclosing.append((indent, _words(code.partition("=")[0])))
            elif _is_member(code, indent, len(enclosing)) and (defined := _defined_by(code)):
                enclosing.append((indent, defined))
        while decorators:
            yield *decorators.pop(), enclosing
        yield number, code, enclosing


def _is_member(code: str, indent: int, depth: int) -> bool:
    if code.startswith(("def ", "async ")) or (depth == 1 and code.partition(" ")[0].isupper()):
        return True
    return indent <= 4 and code.endswith("{") and not re.match(_CONTROL, code)


def _defined_by(code: str) -> list[str]:
    if code.removeprefix("lazy ").startswith(("import ", "from ")):
        return re.findall(r"\w+", code.partition("import")[2])
    defined = [first or second for first, second in re.findall(_DEFINES, code[:300])[:1]]
    return defined + re.findall(r"^(\w+)[.\[]", code)  # as in `ALLOWED.add("a")`


def _words(code: str) -> list[str]:
    return code.translate(_PUNCTUATION_TO_SPACE).split()  # several times as fast as a regex
