"""Claude Code in print mode, with the user's own login."""

import json

from aria_hooks.config import Timeouts
from aria_hooks.documents import DocumentError, parse_json
from aria_hooks.review.model import Model
from aria_hooks.review.providers.program import Finished, Program
from aria_hooks.review.providers.usage import anthropic_usage
from aria_hooks.review.question import Allowance, Question
from aria_hooks.review.tools import Toolbox

_OPTIONS = (
    "--print",
    "--output-format=json",
    "--safe-mode",  # no hooks, MCP servers, plugins or CLAUDE.md; unlike --bare, it keeps a subscription login
    "--setting-sources=user",
    "--strict-mcp-config",
    "--disallowedTools=mcp__*",
    "--permission-mode=dontAsk",  # reading outside the working folder would need approval, so it is denied
    "--no-session-persistence",
)


def connect(model: Model, timeouts: Timeouts) -> Program:
    return ClaudeCode(model)


class ClaudeCode(Program):
    def options(self, question: Question, toolbox: Toolbox) -> list[str]:
        # Handing in the answer takes a turn of its own.
        options = [*_OPTIONS, "--tools", ",".join(_tools(toolbox)), f"--max-turns={question.max_steps + 2}"]
        if question.form:
            options += ["--json-schema", json.dumps(question.form.tool.schema)]
        return [*options, f"--model={self.model.name}"] if self.model.name else options

    def reads_files(self, toolbox: Toolbox) -> bool:
        return bool(_tools(toolbox))

    def reply(self, done: Finished, allowance: Allowance) -> str:
        try:
            printed = parse_json(done.stdout)
            result = printed[-1] if isinstance(printed, list) else printed  # the `verbose` setting prints every event
            allowance.spend(anthropic_usage(result))
        except (DocumentError, AttributeError, IndexError) as error:
            raise self.failure(done) from error
        if done.returncode or result.get("is_error") or result.get("subtype", "success") != "success":
            raise self.failure(done, str(result.get("result") or result.get("subtype") or ""))
        answer = result.get("structured_output")
        return json.dumps(answer) if answer else str(result.get("result") or "")


def _tools(toolbox: Toolbox) -> list[str]:
    """Only tools that the agent has without a scope, since the CLI reads patterns by other rules. Never Bash."""
    return [tool for tool in ("Read", "Glob", "Grep") if toolbox.permissions.allows_all(tool)]
