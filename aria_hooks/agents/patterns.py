"""Compiles the two kinds of pattern that an agent's rule can have. One that could never match is refused."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

import re2

from aria_hooks.checks.syntax import parse
from aria_hooks.errors import ConfigError

if TYPE_CHECKING:
    from ast_grep_py import Pattern

# At the top of a file, these grammars read `f(x)` as a declaration or a conversion.
_FUNCTION_AROUND = {"go": "func f() {{ {} }}", "c": "void f() {{ {}; }}", "cpp": "void f() {{ {}; }}"}


@cache
def compile_regex(regex: str, multiline: bool = True) -> Any:
    """`^` and `$` match at each line. Without `multiline` a match stays within one, as in grep."""
    options = re2.Options()
    options.log_errors = False
    options.never_nl = not multiline
    try:
        compiled = re2.compile(f"(?m){regex}", options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        hint = " (RE2 has no look-around or back-references)" if re.search(r"\(\?<?[=!]|\\[1-9]", regex) else ""
        raise ConfigError(f"invalid regex: {problem}{hint}") from error
    except UnicodeError as error:
        raise ConfigError("invalid regex: it is not Unicode text") from error
    if "\b" in regex:
        raise ConfigError(r"invalid regex: in double quotes YAML reads \b as a backspace; use single quotes")
    if compiled.search(""):
        raise ConfigError("invalid regex: it matches even empty text")
    return compiled


@cache
def compile_pattern(pattern: str, language: str) -> Pattern | str:
    """What ast-grep's `find_all` takes."""
    # ast-grep mends an unclosed bracket into a pattern that silently matches nothing.
    bare = re2.sub(r"\\.|\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'", "", pattern)
    if any(bare.count(opening) > bare.count(closing) for opening, closing in ("()", "[]", "{}")):
        raise ConfigError("invalid pattern: a bracket is not closed")
    compiled = _as_call(pattern, language) or pattern
    try:
        parse("", language).find(pattern=compiled)
    except RuntimeError as error:
        causes = str(error).partition("Stack backtrace")[0]
        raise ConfigError(f"invalid pattern: {' '.join(re.split(r'  [0-9]: ', causes)[-1].split())}") from error
    return compiled


def _as_call(pattern: str, language: str) -> Pattern | None:
    if language not in _FUNCTION_AROUND:
        return None
    as_code = pattern.replace("$", "_")
    call = parse(_FUNCTION_AROUND[language].format(as_code), language).find(kind="call_expression")
    if call is None or call.text() != as_code:
        return None
    return {"context": _FUNCTION_AROUND[language].format(pattern), "selector": "call_expression", "strictness": "smart"}
