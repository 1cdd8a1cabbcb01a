"""The functions, classes, flags and variables whose definitions a change takes out."""

import re

from aria_hooks.checks.bare_code import is_comment, is_written_here
from aria_hooks.checks.novelty import added_text, has_any, removed_text
from aria_hooks.checks.paths import is_product_code, language_of
from aria_hooks.repo.change import Change

_CONSTANT = r"([A-Z][A-Z0-9]*_[A-Z0-9_]+)"
_JS = (
    r"(?:export (?:default )?)?(?:async )?(?:function\*? |class )(\w+)"
    r"|export (?:const|let|interface|type|enum) (\w+)"
    r"|(?:\w+\.){1,2}(\w+) = (?:async )?function"
    r"|[ \t]{1,4}(?:static |async |public ){0,3}(\w+)\([^()\n]*\)(?::[^{\n]*)? \{"
)
_JVM = r"[ \t]*(?:public|protected) (?:[\w<>\[\],.?]+ ){1,8}?(\w+)(?:\(| \{| extends| implements| =)"
# At the start of a line. Each captures a name that users can call or set.
DEFINITIONS = {
    "python": rf"(?:    )?(?:(?:async )?def|class) (\w+)|{_CONSTANT}(?::[^=\n]*)? =",
    "javascript": _JS,
    "typescript": _JS,
    "tsx": _JS,
    "go": r"(?:func (?:\([^()\n]*\) )?|type |var |const )([A-Z]\w*)",
    "java": _JVM,
    "csharp": _JVM,
    "kotlin": r"[ \t]*(?:(?!private)\w+ ){0,3}(?:fun|class|interface|object) (\w+)",
    "ruby": rf"[ \t]*(?:(?:def (?:self\.)?|class |module )(\w+)|{_CONSTANT} =)",
    "rust": r"[ \t]*(?:pub (?:\w+ ){0,2}(?:fn|struct|enum|trait|type|const|static)|macro_rules!) (\w+)",
    "php": r"[ \t]*(?:public |static |final |abstract ){0,3}(?:function|class|interface) (\w+)",
    "bash": rf"(?:function )?(\w+) ?\(\)|.*\$\{{{_CONSTANT}:?[-=]",
}
_ENVIRONMENT = r"""(?:[eE]nv|ENV|environ|config)(?:\.get|\.fetch|::var)?[(\[.] ?["']?([A-Z][A-Z0-9_]{3,})"""
_FLAG = r"""["'](?:-\w, ?)?(--[a-z][a-z0-9-]+)"""
_CASE_FLAG = r"(?m)^[ \t]*(?:-\w ?\| ?)?(--[a-z][a-z0-9-]+)(?:=\*)? ?[)|]"
_FLAG_OWNERS = ("add_argument", "option", "Option", "parser", "opts.on", "argv", "getopt")
# Libraries that spell a flag without its dashes: Go's flag and pflag, and clap.
_BARE_FLAG = r"""(?:[fF]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\.long\(|\blong = )"([a-z][a-z0-9-]+)\""""


def removed_names(change: Change) -> dict[str, str]:
    """Each name with the file that held it. Other files may yet define it."""
    names: dict[str, str] = {}
    files = [file for file in change.files if is_product_code(file.old_path) and is_written_here(file)]
    for file in files:
        if removed := removed_text(file).strip("\n"):
            code = "\n".join(line[:300] for line in removed.split("\n") if not is_comment(line))
            defined = _defined(code, language_of(file.old_path) or "", file.old_text or "")
            names |= dict.fromkeys(defined - words_in(added_text(file)) if defined else (), file.old_path)
    return {name: path for name, path in names.items() if len(name) > 2 and not name.startswith("_")}


def _defined(code: str, language: str, whole: str) -> set[str]:
    matches = list(re.finditer(f"(?m)^(?:{DEFINITIONS[language]})", code)) if language in DEFINITIONS else []
    if has_any(code, ("env", "Env", "ENV", "config")):
        matches += re.finditer(_ENVIRONMENT, code)
    names = {match[match.lastindex or 0] for match in matches}
    if language in ("go", "rust") or ("--" in code and has_any(whole, _FLAG_OWNERS)):
        names |= flags_declared(code)
    if language == "bash" and "--" in code:
        names |= set(re.findall(_CASE_FLAG, code))
    return names


def flags_declared(code: str) -> set[str]:
    return {*re.findall(_FLAG, code), *(f"--{flag}" for flag in re.findall(_BARE_FLAG, code))}


def words_in(code: str) -> set[str]:
    """The names that these lines of code keep alive. A flag's name counts also when only quoted."""
    code = "\n".join(line for line in code.split("\n") if not is_comment(line))
    flags = re.findall(r"""(?:--|["'])([a-z][a-z0-9-]+)""", code)
    return {*re.findall(r"\w+", code), *(f"--{flag}" for flag in flags)}
