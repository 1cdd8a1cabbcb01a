"""Tries the model as a review would use it. A server can answer a greeting and still never call a tool."""

import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from aria_hooks.agents.permissions import Permissions, ToolRule
from aria_hooks.config import Timeouts
from aria_hooks.deadline import Deadline
from aria_hooks.errors import OutOfTime
from aria_hooks.programs import run_program
from aria_hooks.repo.change import Change
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.review import providers
from aria_hooks.review.failures import ModelError
from aria_hooks.review.model import Model
from aria_hooks.review.question import Allowance, Form, Question, Tool, object_schema
from aria_hooks.review.tools import Toolbox
from aria_hooks.review.view import View

_FILE = "word.txt"
_SCHEMA = object_schema({"word": {"type": "string"}})
_FORM = Form(Tool("submit_word", "Hands in the word.", _SCHEMA), "word", lambda answer: str(answer.get("word")))
_WITHOUT_TOOLS = ("codex", "command")


def probe(model: Model, deadline: Deadline) -> str:
    """What worked, in a line. Raises AuditError with the cause. Nothing of the user's repository is sent."""
    word = secrets.token_hex(3)
    has_tools = model.provider not in _WITHOUT_TOOLS
    request = f"Read the file {_FILE} and give the word in it." if has_tools else f"Give the word {word}."
    question = Question("You help to test a connection.", "This is a test.", request, _FORM, max_steps=3)
    with closing(providers.connect(model, Timeouts(overload_retry=1))) as provider, _view_of(word, deadline) as view:
        toolbox = Toolbox(view, Permissions(grants=((ToolRule("Read"),),)), deadline, tokens=100, delegation=None)
        start = time.monotonic()
        try:
            answer = provider.ask(question, toolbox, Allowance(deadline))
        except OutOfTime as error:
            raise OutOfTime(f"{model.label} gave no answer in {time.monotonic() - start:.0f} s") from error
    if word not in answer:
        problem = "did not read a file with its tools, so it sees only the diff" if has_tools else "got it wrong"
        raise ModelError(f"{model.label} answered a test question but {problem}")
    return f"{model.label} {'called a tool and ' * has_tools}answered in {time.monotonic() - start:.1f} s"


@contextmanager
def _view_of(word: str, deadline: Deadline) -> Iterator[View]:
    with tempfile.TemporaryDirectory(prefix="aria-audit-") as scratch:
        run_program(["git", "init", "--bare", "--template=", "objects.git"], Path(scratch), deadline)
        with Git(Path(scratch, "objects.git")) as git:
            blob = git.text("hash-object", "-w", "--stdin", stdin=f"{word}\n".encode())
            tree = Snapshot(git, git.text("mktree", stdin=f"100644 blob {blob}\t{_FILE}\n".encode()))
            yield View(Change(tree, tree), lambda text: text, (), lambda: Path(tempfile.mkdtemp(dir=scratch)))
