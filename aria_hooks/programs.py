"""Runs outside programs: no shell, no git hook variables, and nothing left running afterwards."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from aria_hooks.deadline import Deadline
from aria_hooks.errors import AuditError

INSIDE_AUDIT = "ARIA_AUDIT_ACTIVE"
_POLL_SECONDS = 0.05
_running: set[subprocess.Popen[bytes]] = set()


def run_program(
    argv: Sequence[str], cwd: Path, deadline: Deadline, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Raises OutOfTime at the deadline, and AuditError if the program cannot start. `env` adds variables."""
    deadline.check()
    # An inherited GIT_DIR or GIT_INDEX_FILE would point the program's own git calls at the user's repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHEAD_"))}
    with tempfile.TemporaryFile() as given:  # a file, since a program that never reads would stall a pipe
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**inherited, **(env or {}), INSIDE_AUDIT: "1"},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise AuditError(f"cannot run {argv[0]}: {error.strerror}") from error
    _running.add(process)
    with process:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    stdout, stderr = process.communicate(timeout=_POLL_SECONDS)
                    return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)
                deadline.check()
        finally:
            _kill(process)
            _running.discard(process)


def stop_programs() -> None:
    """For Ctrl-C and the overall deadline, when the threads that started them are abandoned."""
    for process in list(_running):
        _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
