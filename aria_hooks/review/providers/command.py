"""Any program that reads a prompt on stdin and prints its reply."""

from aria_hooks.config import Timeouts
from aria_hooks.repo.snapshot import decode_text
from aria_hooks.review.model import Model
from aria_hooks.review.providers.program import Finished, Program
from aria_hooks.review.question import Allowance, Question
from aria_hooks.review.tools import Toolbox


def connect(model: Model, timeouts: Timeouts) -> Program:
    return Command(model)


class Command(Program):
    def options(self, question: Question, toolbox: Toolbox) -> list[str]:
        return []

    def reads_files(self, toolbox: Toolbox) -> bool:
        return toolbox.permissions.allows_all("Read")

    def reply(self, done: Finished, allowance: Allowance) -> str:
        if done.returncode:
            raise self.failure(done)
        return decode_text(done.stdout)
