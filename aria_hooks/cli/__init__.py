"""The `aria-audit` command. Each subcommand is a module with `configure(parser)` and `run(options)`."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from aria_hooks import __version__
from aria_hooks.errors import AuditError
from aria_hooks.hooks.ordinary_commit import NOT_A_MERGE, has_nothing_to_do
from aria_hooks.render.terminal import say, warn

COMMANDS = {
    "init": "turn the audit on and install the hooks",
    "run": "audit now: staged work, a branch, a range or whole files",
    "accept": "waive a finding",
    "rules": "list the rules, or explain one",
    "agents": "list every agent, and say why it joins or not",
    "task": "delegate one task to one agent",
    "install": "install the hooks",
    "uninstall": "remove the hooks, and restore the ones they ran",
    "doctor": "say which merges are really gated, and try the model",
}
_CALLED_BY_HOOKS = ("hook", "runner")
COULD_NOT_AUDIT = 2


def run_and_exit() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # As for Ctrl-C: child programs are stopped and temporary files removed on the way out.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    gc.set_threshold(200_000)  # a short run makes little garbage, and looking for it costs a tenth of the time
    status = main(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)  # everything is closed by now; Python's own teardown would only add time


def main(arguments: Sequence[str]) -> int:
    """The one error boundary."""
    is_hook = bool(arguments) and arguments[0] in _CALLED_BY_HOOKS
    try:
        return _run_hook(*arguments) if is_hook else _run_command(arguments)
    except KeyboardInterrupt:
        warn("aria-audit: interrupted")
        return 130
    except (AuditError, OSError) as error:
        warn(f"aria-audit: error: {error}")
    except SystemExit:
        raise
    except BaseException as error:  # a panic in a library written in Rust is no Exception
        warn(f"aria-audit: error: a bug ({type(error).__name__}). Please report it, with {_saved_traceback()}")
    if is_hook:
        warn("Nothing was audited. To go on without the audit, put SKIP=aria-audit before the git command.")
    return COULD_NOT_AUDIT


def _run_hook(caller: str, name: str = "", *arguments: str) -> int:
    """No argparse here: the arguments are git's, or file names."""
    if (caller, name) == ("runner", "aria-audit") and has_nothing_to_do():
        say(NOT_A_MERGE)
        return 0
    from aria_hooks.hooks.events import handle, is_skipped
    from aria_hooks.repo.git import Git, decode_path

    if is_skipped(name if caller == "runner" else f"aria-audit-{name}"):
        return 0
    with Git() as git:
        if caller == "runner":
            from aria_hooks.hooks.runner import handle_runner_call

            return handle_runner_call(git, name, arguments[1:])
        stdin = decode_path(sys.stdin.buffer.read()) if name == "pre-push" else ""
        return handle(git, name, arguments[0] if arguments else "", stdin)


def _run_command(arguments: Sequence[str]) -> int:
    import argparse

    parser = argparse.ArgumentParser(
        prog="aria-audit",
        description="A merge gate for git: a team of agents audits each change.",
        epilog="Exit status: 0 go on, 1 blocked, 2 could not audit.",
    )
    parser.add_argument("--version", action="version", version=f"aria-audit {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name in arguments[:1]:  # only the chosen command pays for its imports
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
    options = parser.parse_args(arguments or ["--help"])
    return int(module.run(options))


def _saved_traceback() -> str:
    import tempfile
    import traceback

    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", errors="backslashreplace", prefix="aria-audit-", suffix=".log", delete=False
    ) as log:
        log.write(f"aria-audit {__version__}, Python {sys.version}\n{traceback.format_exc()}")
    return log.name
