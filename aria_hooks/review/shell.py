"""The Bash tool, which has no shell: listed programs with listed options, run in the masked export."""

import getopt
import os
import re
import shlex
import shutil
from typing import NamedTuple

from aria_hooks.deadline import Deadline
from aria_hooks.programs import run_program
from aria_hooks.repo.snapshot import decode_text
from aria_hooks.review import git_commands
from aria_hooks.review.view import Refused, View


class _Program(NamedTuple):
    """Options in getopt's notation. None of them names a file, writes, waits or starts another program."""

    short: str
    long: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    searches: bool = False  # its first operand is a pattern


_SEARCH = ("ignore-case", "line-number", "fixed-strings", "word-regexp", "count", "files-with-matches")
_PROGRAMS = {
    "cat": _Program("n"),
    "head": _Program("n:c:"),
    "tail": _Program("n:c:"),
    "wc": _Program("lwcm"),
    "ls": _Program("1aAdFlhpR"),
    "grep": _Program(
        "rRnilLcvwxoEFHhIe:A:B:C:m:", (*_SEARCH, "recursive", "include=", "exclude=", "exclude-dir="), searches=True
    ),
    "rg": _Program(
        "nNilcvwxoFSsUe:A:B:C:m:g:t:T:",
        (*_SEARCH, "hidden", "no-heading", "glob=", "type=", "context="),
        always=("--no-config", "--no-ignore", "--hidden"),
        searches=True,
    ),
}
_FIND_WORDS = ("!", "(", ")", "-not", "-a", "-and", "-o", "-or", "-print", "-prune", "-empty")
_FIND_TESTS = ("-name", "-iname", "-path", "-ipath", "-type", "-size", "-maxdepth", "-mindepth")  # each takes a value
SUMMARY = ", ".join((*_PROGRAMS, "find", git_commands.SUMMARY))


def split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Refused(f"the command cannot be split into words: {error}") from error
    for token in re.findall(r"""(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"|.""", command.strip()):
        substitutes = token[0] == '"' and re.search(r"(?<!\\)(?:\$[({]|`)", token)
        if substitutes or token in tuple(";|&<>()`$\n"):
            raise Refused("there is no shell: give one command, without pipes, redirects or substitutions")
    if not words:
        raise Refused("the command is empty")
    return words


def run(words: list[str], view: View, deadline: Deadline) -> str:
    name, *arguments = words
    if name == "git":
        return git_commands.run(arguments, view, deadline)
    if name == "find":
        before, paths, after = _parse_find(arguments)
    elif name in _PROGRAMS:
        before, paths, after = _parse(name, arguments)
    else:
        raise Refused(f"{name} is not allowed; the commands are {SUMMARY}")
    files = [file for path in paths for file in view.files_under(path)]
    program = shutil.which(name)
    if program is None:
        raise Refused(f"{name} is not installed; use Read, Glob or Grep")
    # With `./` in front, a file named `-delete` cannot pass for an option.
    operands = [path if path[:1].isalnum() else f"./{path}" for path in map(view.resolve, paths)]
    done = run_program([os.path.abspath(program), *before, *operands, *after], view.export(files, deadline), deadline)
    return decode_text(done.stdout + done.stderr)


def _parse(name: str, arguments: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The command is rebuilt from what was understood, so the program cannot read it another way."""
    program = _PROGRAMS[name]
    if name in ("head", "tail"):
        arguments = [re.sub(r"^-(\d+)$", r"-n\1", word) for word in arguments[:1]] + arguments[1:]
    try:
        options, operands = getopt.gnu_getopt(arguments, program.short, list(program.long))
    except getopt.GetoptError as error:
        raise Refused(f"{name}: {error.msg}") from error
    if program.searches and "-e" not in dict(options):
        if not operands:
            raise Refused(f"{name} needs a pattern")
        options.append(("-e", operands.pop(0)))
    words = list(program.always)
    for option, value in options:
        if option != "-e" and re.match(r"-\D", value):  # versions of a program differ on whether this is a value
            raise Refused(f"{name}: {option} needs a value")
        takes_value = f"{option[2:]}=" in program.long or f"{option[1:]}:" in program.short
        words += [option, value] if takes_value else [option]
    return [*words, "--"], operands or ["."], []


def _parse_find(arguments: list[str]) -> tuple[list[str], list[str], list[str]]:
    start = next((i for i, word in enumerate(arguments) if word.startswith(("-", "!", "("))), len(arguments))
    expression = iter(arguments[start:])
    for word in expression:
        if word in _FIND_TESTS:
            next(expression, None)
        elif word not in _FIND_WORDS:
            raise Refused(f"find: {word} is not allowed")
    return [], arguments[:start] or ["."], arguments[start:]
