"""Decides from text alone which changed files are worth parsing."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from aria_hooks.checks.novelty import added_text, removed_text
from aria_hooks.checks.paths import (
    is_bundle,
    is_fixture,
    is_generated,
    is_test,
    is_vendored,
    language_family,
)
from aria_hooks.repo.change import Change, FileChange


class Words(NamedTuple):
    """Lists of words have `|` between them."""

    suffixes: str
    frameworks: str  # any change to a file with one of these is analysed
    reads: str  # a pattern for reading a request in other files
    header: str  # a pattern for the start of a function, with its name
    remarks: str  # a pattern for comments that are plainly no part of a formatted string
    sinks: str  # a changed helper with one of these may endanger its callers
    defences: str  # and so may one that loses one of these


_DEFENCES = (
    "escape|Escape|saniti|Saniti|quote|asename|secure_|safe_|Safe|'..|\"..|startswith(|startsWith(|HasPrefix(|"
    "raise |throw |abort(| not in |.includes("
)
_BRACED_HEADER = (
    r"\n(?: {0,4}|\t)(?!(?:if|for|switch|return) )(?:func \([^)\n]{0,80}\) |(?:[\w<>\[\]]{1,60} ){0,5})"
    r"(?!(?:if|for|while|switch|catch|func)\b)(\w{1,80})(?: = (?:async|function|\()|(?=\([^\n;]{0,200}[{(]\n))"
)
# It looks back from `def`, since a search that starts with a word is several times as fast.
_BEFORE_DEF = [f"(?<=\\n{indent}{word}def)" for indent in ("", "  ", "    ", "\t") for word in ("", "async ")]
_PYTHON_HEADER = rf"def(?:{'|'.join(_BEFORE_DEF)}) (\w+)"
_BRACED_REMARKS = r"\n[ \t]*(?://[^\n{%`]*|/\*\*(?:[^`{%*]|\*(?!/)){0,4000}\*/)(?=\n)"
_BUILDS = r"""f["']|["'] [%+]|\+ ["']|[fF]ormat\(|\$\{|Sprintf|shell"""
_BUILDS_QUERY = r"SELECT|WHERE|ORDER BY|INSERT|UPDATE|DELETE|select |where |shell"
VIEW_HOOKS = ("setup", "dispatch", "initial", "prepare")  # run before a Python view's verb, and may store request data
_URL_VARIABLES = r"self\.kwargs"
_SMALL_FILE = 4000
_CALLER_LEVELS = 2
_MAX_FUNCTIONS = 300
WORDS = {
    "python": Words(
        "py",
        "flask|fastapi|from bottle|import bottle|from quart|from ninja|.route(|"
        "tornado.web|BaseHTTPRequestHandler|FieldStorage|QUERY_STRING",
        r"req(?:uest)?\.(?:GET|POST|COOKIES|FILES|META|args|form|values|files|cookies|headers|json|get_(?:json|data|param)"
        r"|query|param|path_params|match|media|data|body|text|post|read|rel_url)",
        _PYTHON_HEADER,
        r'\n(?: *#[^\n{%"\']*|(?<=\):\n) +"""(?:[^{%"]|"(?!"")){0,4000}""")(?=\n)',
        "execute|.raw(|read_sql|system(|popen(|subprocess.|eval(|exec(|open(|send_file|read_text|read_bytes|loads(|"
        "yaml.|xpath|ldap|requests.|httpx.|redirect(|Template(|from_string|template_string(|Markup(|mark_safe(|shutil.|os.remove",
        f"{_DEFENCES}|fullmatch(|re.match(|re.sub(|isalnum(|isdigit(| int(|.replace(|netloc|hostname|ALLOWED|"
        "IntegerField(|ChoiceField(|SlugField(|UUIDField(",
    ),
    "javascript": Words(
        "js jsx mjs cjs ts mts cts tsx",
        "req, res|req: |request: |request, re|GET(req|POST(req|koa|hono|@nestjs|location.hash|location.search",
        r"req(?:uest)?\.(?:query|body|params|cookies|headers|file|json|url|get\(|nextUrl)",
        _BRACED_HEADER,
        _BRACED_REMARKS,
        "query(|execute(|Unsafe(|.raw(|Raw(|exec(|execSync(|spawn|eval(|Function(|File(|FileSync(|Stream(|fetch(|axios|"
        "redirect(|.send(|innerHTML|compile(|unserialize",
        f"{_DEFENCES}|.test(|parseInt(|Number(|encodeURI|hostname|ALLOWED",
    ),
    "go": Words(
        "go",
        "http.Request|gin.Context|echo.Context|fiber.Ctx",
        r"req\.(?:Form|URL)",
        _BRACED_HEADER,
        _BRACED_REMARKS,
        "Query|Exec|.Raw(|Where(|exec.Command|os.Open|ReadFile|WriteFile|os.Remove|http.Get|NewRequest|template.",
        f"{_DEFENCES}|filepath.Base|Atoi|MatchString",
    ),
    "java": Words(
        "java",
        "ServletRequest|@Request|@PathVariable|@CookieValue|Param(|Mapping",
        r"req(?:uest)?\.getParameter",
        _BRACED_HEADER,
        _BRACED_REMARKS,
        "execute|Query(|query|prepareStatement|exec(|ProcessBuilder|File|readObject|openConnection|evaluate(|search(",
        f"{_DEFENCES}|parseInt|matches(|encode",
    ),
}


class Edit(NamedTuple):
    file: FileChange
    has_entries: bool  # its changed code may read a request
    helpers: frozenset[str]  # changed functions that may endanger callers in other files
    exposed: tuple[str, ...] = ()  # other files, any of whose functions it may endanger


def reads_request(text: str, words: Words) -> bool:
    return _any_of(words.frameworks, words.reads, _URL_VARIABLES).search(text.encode()) is not None


def _matches_read(code: str, words: Words) -> bool:
    return re.search(words.reads, code) is not None or re.search(_URL_VARIABLES, code) is not None


def has_any(text: str, words: str) -> bool:
    return _any_of(words).search(text.encode()) is not None


@cache
def _any_of(words: str, *patterns: str) -> Any:
    import re2  # one pass over the text, where `in` takes one for each word

    return re2.compile("|".join([*map(re.escape, words.split("|")), *patterns]).encode())


def audited_language(path: str) -> str | None:
    language = language_family(path)
    if language not in WORDS or path.endswith((".pyi", ".d.ts")):
        return None
    return None if is_test(path) or is_fixture(path) or is_vendored(path) or is_generated(path) else language


def suspects(change: Change) -> dict[str, list[Edit]]:
    found: dict[str, list[Edit]] = {}
    for file in change.files:
        language = audited_language(file.path) if file.new else None
        if language and (edit := _edit(file, WORDS[language])):
            found.setdefault(language, []).append(edit)
        if language and file.name == "urls.py" and (views := _views_of_loosened_rules(change, file)):
            found.setdefault(language, []).append(Edit(file, False, frozenset(), views))
    return found


def _views_of_loosened_rules(change: Change, table: FileChange) -> tuple[str, ...]:
    """A converter in a Django URL table is a guard of a view in another file."""
    if not re.search(r"<\w+:\w+>|\(\?P<", removed_text(table)):
        return ()
    package = table.path.removesuffix("urls.py") + "views"
    paths = [f"{package}.py", *(f"{package}/{name}" for name in change.head.listdir(package))]
    return tuple(path for path in paths if audited_language(path) and change.covers(path) and change.head.text(path))


def _edit(file: FileChange, words: Words) -> Edit | None:
    text, old = file.new_text or "", (file.old_text or "") if audited_language(file.old_path) else ""
    if text == old or is_bundle(file.path, text):
        return None
    if not old:
        return Edit(file, True, frozenset()) if may_read_request(text, words) else None
    added, removed = added_text(file), removed_text(file)
    may_weaken = has_any(removed, words.defences) or has_any(added, words.sinks) or _matches_read(added, words)
    may_weaken = may_weaken or re.search(_BUILDS_QUERY, added) is not None
    may_enter = may_read_request(text, words)
    if not (may_weaken or may_enter):
        return None
    before, after = _functions(old, words), _functions(text, words)
    changed = {name for name, body in after.items() if _differs(before.get(name), body, words)}
    if not changed and not _differs(old, text, words):
        return None
    names = changed.union(re.findall(r"(?m)^(\w+) =", added), _classes_in(changed, after))
    has_entries = may_enter and (
        has_any(text, words.frameworks) or may_read_request(_neighbourhood(after, names), words)
    )
    weakened = {
        name for name in changed & before.keys() if may_weaken and _is_weakened(before[name], after[name], words)
    }
    helpers = _ways_to(weakened, text, after)
    return Edit(file, has_entries, helpers) if has_entries or helpers else None


def _ways_to(weakened: set[str], text: str, functions: dict[str, str]) -> frozenset[str]:
    """The names by which other files reach these functions: their own, their callers', and a decorator's around one."""
    if not weakened:
        return frozenset()
    blocks = (block for block in re.split(r"\n(?=\w)", text) if any(f" def {name}(" in block for name in weakened))
    names = weakened | {around[1] for block in blocks if (around := re.match(r"(?:async )?def (\w+)", block))}
    forms = _classes_in({name for name in weakened if "Field(" in functions[name]}, functions)
    return frozenset(name for name in _with_callers(functions, names) | forms if name[:1].isalpha())


def _classes_in(names: set[str], functions: dict[str, str]) -> set[str]:
    """A class's fields, such as a form's, stand in the text of whatever function comes before them."""
    return {found for name in names for found in re.findall(r"\nclass (\w+)", functions[name])}


def _differs(old: str | None, new: str, words: Words) -> bool:
    return old is None or (old != new and re.sub(words.remarks, "", old) != re.sub(words.remarks, "", new))


def may_read_request(code: str, words: Words) -> bool:
    """Whether it reads a request, or hands one to a helper and has a sink for the answer."""
    if reads_request(code, words):
        return True
    return re.search(r"\(request[,)]", code) is not None and has_any(code, words.sinks)


def entry_test(text: str, words: Words) -> Callable[[str], bool]:
    """Tells from a function's text whether request data can arise in it."""
    if has_any(text, words.frameworks) or len(text) < _SMALL_FILE:
        return lambda _: True
    readers = [f"{name}(" for name, body in _functions(text, words).items() if name and reads_request(body, words)]
    readers += ["self."] if any(f"{hook}(" in readers for hook in VIEW_HOOKS) else []
    return lambda code: may_read_request(code, words) or any(call in code for call in readers[:_MAX_FUNCTIONS])


def _neighbourhood(functions: dict[str, str], names: set[str]) -> str:
    """The text of the named functions, of their callers, and of what those call."""
    if len(functions) > _MAX_FUNCTIONS or not names.isdisjoint(VIEW_HOOKS):
        return "".join(functions.values())
    found = _with_callers(functions, names)
    code = "".join(functions[name] for name in found)
    called = set(re.findall(r"\b(\w{1,80})\(", code)) - found
    return code + "".join(functions[name] for name in sorted(called & functions.keys()))


def _with_callers(functions: dict[str, str], names: set[str]) -> set[str]:
    found = names & functions.keys()
    for _ in range(_CALLER_LEVELS if len(functions) <= _MAX_FUNCTIONS else 0):
        spellings = [name if name not in functions and name.isupper() else f"{name}(" for name in names if name]
        names = {name for name, body in functions.items() if any(map(body.__contains__, spellings))} - found
        found |= names
    return found


def _is_weakened(old: str, new: str, words: Words) -> bool:
    """It lost a defence, gained a source or a sink, or builds the text for its sink another way."""
    if "return" in new and _matches_read(new, words) and not _matches_read(old, words):
        return True
    if has_any(old, words.defences) and _has_more(old, new, words.defences):
        return True
    return has_any(new, words.sinks) and (
        _has_more(new, old, words.sinks) or len(re.findall(_BUILDS, new)) > len(re.findall(_BUILDS, old))
    )


def _has_more(text: str, other: str, words: str) -> bool:
    return any(word in text and text.count(word) > other.count(word) for word in words.split("|"))


def _functions(text: str, words: Words) -> dict[str, str]:
    """Roughly: each name with the text up to the next line that looks like the start of a function."""
    start, *pieces = re.split(words.header, f"\n{text}")
    found: dict[str, list[str]] = {"": [start]}
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        found.setdefault(name, []).append(body)
    return {name: "".join(bodies) for name, bodies in found.items()}
