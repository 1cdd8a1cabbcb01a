"""Runs the ruff that we depend on over a temporary export, away from the audited repository's settings."""

import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from aria_hooks.deadline import Deadline
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.errors import AuditError
from aria_hooks.programs import run_program
from aria_hooks.repo.git import encode_path
from aria_hooks.repo.snapshot import Snapshot, decode_text

_MAX_REPORT_BYTES = 64 * 1024 * 1024
_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--no-fix", "--exit-zero", "--no-respect-gitignore"),
    *("--config=exclude=[]", "--select=F821,F823,S110,S112,T100", "--output-format=json"),
    "--target-version=py315",  # the project's own is unknown, and the newest knows every builtin
)


class Diagnostic(NamedTuple):
    path: str
    line: int
    code: str
    message: str


class RuffRun:
    """Starts at once, in the background."""

    def __init__(self, snapshot: Snapshot, paths: list[str], seconds: float) -> None:
        self.paths = paths
        self._diagnostics: list[Diagnostic] = []
        self._problem = ""
        self._thread: threading.Thread | None = None
        if not paths:
            return
        try:
            from ruff import find_ruff_bin  # type: ignore[import-untyped]

            self._folder = Path(tempfile.mkdtemp(dir=snapshot.git.scratch())).resolve()
            # Ruff would count a lone CR as a line end; git does not.
            snapshot.export(self._folder / "tree", paths, rewrite=lambda text: text.replace("\r", " "))
            self._thread = threading.Thread(target=self._run, args=(find_ruff_bin(), Deadline(seconds)), daemon=True)
            self._thread.start()
        except (ImportError, OSError) as error:
            self._problem = str(error)

    def diagnostics(self) -> list[Diagnostic]:
        """Waits for ruff. Raises AuditError if it gave no answer."""
        if self._thread:
            self._thread.join()
        if self._problem:
            raise AuditError(self._problem)
        return self._diagnostics

    def _run(self, binary: str, deadline: Deadline) -> None:
        output = self._folder / "report.json"  # named, since RUFF_OUTPUT_FILE would send it elsewhere
        try:
            done = run_program([binary, *_OPTIONS, f"--output-file={output}", "tree"], self._folder, deadline)
            if done.returncode:
                raise AuditError(decode_text(done.stderr).strip() or f"exit status {done.returncode}")
            self._diagnostics = self._read(output)
        except (AuditError, OSError, DocumentError) as error:
            self._problem = str(error)
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _read(self, output: Path) -> list[Diagnostic]:
        if output.stat().st_size > _MAX_REPORT_BYTES:
            raise AuditError(f"its report is over {_MAX_REPORT_BYTES >> 20} MB")
        paths = {encode_path(path).decode(errors="replace"): path for path in self.paths}  # as ruff prints them
        found = []
        for item in parse_json(output.read_bytes()):
            printed = os.path.relpath(item["filename"], self._folder / "tree").replace(os.sep, "/")
            if printed not in paths:
                raise AuditError(f"it reported on an unknown file, {printed}")
            found.append(Diagnostic(paths[printed], item["location"]["row"], item["code"], item["message"]))
        return found
