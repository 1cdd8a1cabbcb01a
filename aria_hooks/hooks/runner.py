"""A call from pre-commit or prek. Neither says which stage it is in, so the environment has to."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aria_hooks.config import CONFIG_PATH
from aria_hooks.errors import ConfigError
from aria_hooks.hooks import EVENTS, merge_gate
from aria_hooks.hooks.events import handle
from aria_hooks.hooks.installation import Installation
from aria_hooks.hooks.ordinary_commit import note_whole_gate
from aria_hooks.hooks.shims import Launch, own_command
from aria_hooks.levels import Point
from aria_hooks.policy.switch import RUNNER_CONFIGS, Switch
from aria_hooks.render.terminal import say, warn
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot

HOOK_IDS = ("aria-audit", "aria-audit-post-commit", "aria-audit-pre-push", "aria-audit-commit")


def handle_runner_call(git: Git, hook_id: str, files: Sequence[str]) -> int:
    env = os.environ
    try:
        _complete_the_gate(git)
    except OSError as error:
        warn(f"aria-audit: fast-forward merges are not gated, because the hooks cannot be written: {error}")
    if event := env.get("ARIA_AUDIT_EVENT"):  # from a shim whose interpreter is gone
        return handle(git, event, env.get("ARIA_AUDIT_ARGUMENT", ""), env.get("ARIA_AUDIT_INPUT", ""))
    if hook_id == "aria-audit-post-commit":
        return handle(git, "post-commit")
    if hook_id == "aria-audit-pre-push":
        # A runner passes on one ref only. The shim, which runs first, has seen them all.
        tip = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        update = f"- {tip} {env.get('PRE_COMMIT_REMOTE_BRANCH') or 'HEAD'} {env.get('PRE_COMMIT_FROM_REF') or '-'}"
        return handle(git, "pre-push", env.get("PRE_COMMIT_REMOTE_NAME", ""), update)
    if hook_id == "aria-audit-commit":
        from aria_hooks.hooks.commits import before_commit

        return before_commit(git)
    if squash := env.get("PRE_COMMIT_IS_SQUASH_MERGE"):
        return handle(git, "post-merge", squash)
    if "GIT_INDEX_FILE" in env and "PRE_COMMIT_FROM_REF" not in env:
        installation, is_enabled = Installation(git), _is_enabled(git)
        if is_enabled and all(map(installation.is_reached, EVENTS)):
            note_whole_gate(git.git_dir, [*installation.parts, *map(Path, (CONFIG_PATH, *RUNNER_CONFIGS))])
        return merge_gate.at_commit(git, explain=is_enabled)
    return _by_hand(git, files)


def _by_hand(git: Git, files: Sequence[str]) -> int:
    from aria_hooks.auditing.request import Options
    from aria_hooks.auditing.targets import choose_target, repository_paths
    from aria_hooks.hooks.reporting import audit_with_progress, show, show_notice_once

    if not _is_enabled(git):
        say("aria-audit: nothing was audited, because the audit is off (experiments.agent_team_audit).")
        return 0
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    paths = [] if base else repository_paths(git, files, Path.cwd())
    if set(paths) <= set(git.text("diff", "--cached", "--name-only", "-z").split("\0")):
        paths = []  # a plain run lists the staged files
    request = choose_target(git, Point.PRE_MERGE, base=base, head=head if base else None, paths=paths)
    if not request.change.files and not request.change.commits:
        say(f"aria-audit: nothing to audit: {request.subject}.")
        return 0
    report = audit_with_progress(request, Options())
    show_notice_once(git, report.language)
    show(report)
    return int(report.blocked)


def _is_enabled(git: Git) -> bool:
    with suppress(ConfigError):
        return Switch(Snapshot.at(git, git.resolve("HEAD"))).is_enabled
    return True  # an audit, if there is one, reports the broken config


def _complete_the_gate(git: Git) -> None:
    """No runner can install the early hook, and a plain `install` adds no merge hook at all."""
    installation = Installation(git)
    if installation.is_declined:
        return
    before = installation.launch
    if before is None and not _is_enabled(git) and not Switch(Snapshot.at(git, git.resolve("HEAD"))).listed_ids:
        return  # as under `pre-commit try-repo`
    if before and before.works and not before.runner:
        wanted = before  # the user installed these
    else:
        needs_runner = installation.has_runner or bool(before and before.needs_runner)
        wanted = _through_this_runner()._replace(needs_runner=needs_runner)
    if wanted != before or not all(map(installation.is_reached, EVENTS)):
        where = installation.install(wanted)
        if before is None:
            say(f"aria-audit: put hooks for every kind of merge {where}. `{own_command()} uninstall` removes them.")


def _through_this_runner() -> Launch:
    import psutil

    is_prek = "PREK_HOOK_STAGE" in os.environ
    with suppress(psutil.Error):
        if parent := psutil.Process().parent():
            program = parent.exe() if is_prek else parent.cmdline()[0]
            if Path(program).name.lower().startswith("prek" if is_prek else "python"):
                return Launch(runner=program, runner_arguments="" if is_prek else "-m pre_commit")
    return Launch(runner="prek" if is_prek else "pre-commit")
