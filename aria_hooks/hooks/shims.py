"""The text of the sh shims, and how to tell whose hook a file is."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import aria_hooks
from aria_hooks.policy.switch import RUNNER_CONFIGS
from aria_hooks.storage import recall, write_atomically

_OUR_MARK = "# aria-audit-shim."
_END = "# End of the shim. Lines that are added below run after it, and are kept.\n"
_RUNNER_MARK = "hook-impl"  # the command that both pre-commit and prek put in their hooks


class Launch(NamedTuple):
    """How a shim reaches aria-audit."""

    python: str = sys.executable
    package: str = str(Path(aria_hooks.__file__).parent)
    runner: str = ""  # empty when the user installed the hooks
    runner_arguments: str = ""
    needs_runner: bool = False

    @property
    def works(self) -> bool:
        return Path(self.python).exists() and Path(self.package).is_dir()


def own_command() -> str:
    """As the user has to type it. A runner keeps it in an environment that is on the PATH only while a hook runs."""
    beside_python = shutil.which("aria-audit", path=str(Path(sys.executable).parent))
    is_on_path = shutil.which("aria-audit") and "PRE_COMMIT" not in os.environ
    return "aria-audit" if is_on_path or not beside_python else shlex.quote(beside_python)


def write_shim(file: Path, event: str, launch: Launch, chained: str = "''") -> None:
    """`chained` is a shell word for the hook that runs first."""
    values = {**launch._asdict(), "event": event, "runner_configs": " ".join(RUNNER_CONFIGS)}
    settings = [f"{name}={shlex.quote(str(value or ''))}" for name, value in values.items()] + [f"chained={chained}"]
    template = Path(__file__).with_name("shim.sh").read_text(encoding="utf-8")
    _write(file, template.replace("#SETTINGS", "\n".join(settings)))


def write_forwarder(file: Path, chained: str) -> None:
    _write(file, f'#!/bin/sh\n{_OUR_MARK}\n[ ! -x {chained} ] || {chained} "$@" || exit\n{_END}')


def is_ours(file: Path) -> bool:
    return _OUR_MARK in recall(file)


def remove_shim(file: Path) -> None:
    """What another tool appended to it stays behind as a hook of its own."""
    if added := _appended_to(file):
        write_atomically(file, b"#!/bin/sh\n" + added, 0o755)
    else:
        file.unlink()


def is_runners(file: Path) -> bool:
    return _RUNNER_MARK in recall(file) and not is_ours(file)


def _write(file: Path, text: str) -> None:
    write_atomically(file, text.encode(errors="surrogateescape") + _appended_to(file), 0o755)


def _appended_to(file: Path) -> bytes:
    added = file.read_bytes().partition(_END.encode())[2] if is_ours(file) else b""
    return added if added.strip() else b""
