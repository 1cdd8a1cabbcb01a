"""Codex in `exec` mode, with the user's own login."""

from contextlib import suppress

from aria_hooks.config import Timeouts
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.review.model import Model
from aria_hooks.review.providers.program import Finished, Program
from aria_hooks.review.providers.usage import read_usage
from aria_hooks.review.question import Allowance, Question
from aria_hooks.review.tools import Toolbox

_OPTIONS = (
    "exec",
    "--json",
    "--sandbox=read-only",
    "--ephemeral",
    "--skip-git-repo-check",
    "--ignore-user-config",  # which is where MCP servers are set
    "--ignore-rules",
    '--config=web_search="disabled"',
    # Its read-only sandbox still reads the whole disk, an untracked .env included. So it gets the prompt alone.
    *(f"--config=features.{tool}=false" for tool in ("shell_tool", "unified_exec", "view_image", "apps", "plugins")),
)


def connect(model: Model, timeouts: Timeouts) -> Program:
    return Codex(model)


class Codex(Program):
    def options(self, question: Question, toolbox: Toolbox) -> list[str]:
        return [*_OPTIONS, *([f"--model={self.model.name}"] if self.model.name else []), "-"]

    def reads_files(self, toolbox: Toolbox) -> bool:
        return False

    def reply(self, done: Finished, allowance: Allowance) -> str:
        text, problem, completed = "", "", False
        for line in done.stdout.splitlines():
            with suppress(DocumentError):
                match parse_json(line):
                    case {"type": "item.completed", "item": {"type": "agent_message", "text": str(message)}}:
                        text = message
                    case {"type": "turn.failed", "error": {"message": str(message)}}:
                        problem = message
                    case {"type": "turn.completed", "usage": dict(used)}:
                        allowance.spend(read_usage(used, "input_tokens", "output_tokens", "cached_input_tokens"))
                        completed = True
        if done.returncode or not completed:
            raise self.failure(done, problem)
        return text
