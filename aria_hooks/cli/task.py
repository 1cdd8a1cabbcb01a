from argparse import ArgumentParser, Namespace
from pathlib import Path

from aria_hooks.auditing.request import Options, Task
from aria_hooks.auditing.tasks import AUTO, run_tasks
from aria_hooks.errors import AuditError
from aria_hooks.render.labels import agent_name, labels_in
from aria_hooks.render.progress import LiveProgress
from aria_hooks.render.terminal import say, warn
from aria_hooks.repo.git import Git
from aria_hooks.report import AgentResult, AgentStatus


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "agent", metavar="AGENT", help=f"a name from `aria-audit agents`, or `{AUTO}` to match by description"
    )
    parser.add_argument("prompt", metavar="PROMPT")
    parser.add_argument(
        "--agent-dir", action="append", default=[], type=Path, metavar="DIR", help="load more agents from DIR"
    )


def run(options: Namespace) -> int:
    with Git() as git, LiveProgress() as progress:
        results = run_tasks(
            git, [Task(options.agent, "", options.prompt)], Options(agent_dirs=options.agent_dir, progress=progress)
        )
    if not results:
        raise AuditError("no agent matches this task well enough; name one from `aria-audit agents`")
    for result in results:
        _show(result)
    failures = [f"{each.name}: {each.note}" for each in results if each.status is not AgentStatus.COMPLETED]
    if failures:
        raise AuditError(
            "; ".join(failures).replace("needs a model", "needs a model; set one with `git config aria.model`")
        )
    return 0


def _show(result: AgentResult) -> None:
    labels = labels_in("en")
    warn(f"{agent_name(result, labels)}: {result.status.value} in {result.duration_ms / 1000:.1f}s")
    if result.usage:
        warn(labels["tokens"].format_map(vars(result.usage)))
    for finding in result.findings:
        say(f"[{finding.severity.value}] {finding.place}: {finding.message}")
    if result.answer:
        say(result.answer)
    elif result.status is AgentStatus.COMPLETED:
        warn("No model is set, so only the agent's checks ran. The prompt was not used.")
