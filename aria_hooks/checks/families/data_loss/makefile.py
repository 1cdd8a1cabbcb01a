"""Rewrites a Makefile as a shell script with the same lines, as far as its variables and recipes go."""

import re

MAKE_FIX = "Give NAME a value in the Makefile, or stop with `$(error …)` under `ifndef NAME`."
_ASSIGNMENT = r"(?:(?:export|override) +)?(\w+)[ \t]*(?:[:?+!]|::)?=(.*)"


def as_shell(makefile: str) -> str:
    return "\n".join(map(_line, makefile.split("\n")))


def _line(line: str) -> str:
    if line.startswith("\t"):
        return _expanded(line.lstrip("\t @+-"))
    line = _expanded(line.partition("#")[0].strip())
    if assignment := re.fullmatch(_ASSIGNMENT, line):
        value = re.sub(r'["`\\]', "_", assignment[2].strip())
        return f'{assignment[1]}="{value}"'
    if line.startswith(("include ", "-include ")):
        return ". included"
    if line.startswith(("ifdef", "ifndef", "ifeq", "ifneq")):
        return "test " + " ".join(f"${name}" for name in re.findall(r"\w+", line))
    return ""


def _expanded(text: str) -> str:
    """`$(NAME)` stays a variable. A function or an automatic variable becomes a plain word."""

    def translate(match: re.Match[str]) -> str:
        return "$" if match[0] == "$$" else f"${{{match[1]}}}" if match[1] and match[1] != "CURDIR" else "word"

    text = text.replace("$(RM)", "rm -f")
    return re.sub(r"\$\$|\$[({](\w+)[)}]|\$\((?:[^()]|\([^()]{0,200}\)){0,200}\)|\$[@<^*]", translate, text)
