"""What the coding CLIs share: one run for each question, with the prompt on stdin."""

import json
import os
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from aria_hooks.programs import run_program
from aria_hooks.repo.snapshot import decode_text
from aria_hooks.review.failures import ModelError
from aria_hooks.review.model import Model
from aria_hooks.review.question import Allowance, Question
from aria_hooks.review.tools import Toolbox
from aria_hooks.review.view import EXPORT_FOLDER

Finished = subprocess.CompletedProcess[bytes]


class Program(ABC):
    def __init__(self, model: Model) -> None:
        self.model = model
        found = shutil.which(model.command[0])
        if found is None:
            raise ModelError(f"{model.command[0]} is not installed or not on PATH; check aria.model and aria.command")
        self._argv = [os.path.abspath(found), *model.command[1:]]

    @abstractmethod
    def options(self, question: Question, toolbox: Toolbox) -> list[str]: ...

    @abstractmethod
    def reads_files(self, toolbox: Toolbox) -> bool: ...

    @abstractmethod
    def reply(self, done: Finished, allowance: Allowance) -> str: ...

    def close(self) -> None:
        """Nothing stays open between runs."""
        return

    def ask(self, question: Question, toolbox: Toolbox, allowance: Allowance) -> Any:
        argv = self._argv + self.options(question, toolbox)
        if not self.reads_files(toolbox):
            with tempfile.TemporaryDirectory(prefix="aria-audit-") as empty:
                return self._run(argv, Path(empty), question, "", allowance)
        # It starts one folder above the files, so it finds none of the repository's hooks, MCP servers or modules.
        folder = toolbox.view.export(toolbox.view.paths, allowance.deadline).parent
        where = f"The files, as they are after the change, are in the folder {EXPORT_FOLDER}/."
        return self._run(argv, folder, question, where, allowance)

    def failure(self, done: Finished, said: str = "") -> ModelError:
        said = said or decode_text(done.stderr or done.stdout).strip().rpartition("\n")[2]
        return ModelError(f"{self.model.label} failed with status {done.returncode}: {said or 'it printed nothing'}")

    def _run(self, argv: list[str], folder: Path, question: Question, where: str, allowance: Allowance) -> Any:
        form = question.form
        ending = f"End your reply with one JSON object in this schema:\n{json.dumps(form.tool.schema)}" if form else ""
        prompt = "\n\n".join(filter(None, (question.text, where, ending)))
        here = {"PWD": str(folder), "OLDPWD": str(folder)}
        done = run_program(argv, folder, allowance.deadline, prompt.encode(), here)
        allowance.deadline.check()  # the scheduler may have killed it
        return question.read(self.reply(done, allowance))
