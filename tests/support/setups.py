"""The ways a repository gets its hooks, on each git that is under test."""

import os

import pytest
import yaml

from tests.support.repo import AT_1_0, CONFIG, PROJECT, Repo

RUNNER_CONFIG = ".pre-commit-config.yaml"
RUNNERS = ("pre-commit", "prek")
MANIFEST = {hook["id"]: hook for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}


def runner_config(*hook_ids):
    """The published hooks, run from this environment so that no test has to build another."""
    hooks = [{**MANIFEST[hook_id], "language": "system", "language_version": "default"} for hook_id in hook_ids]
    return {RUNNER_CONFIG: yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})}


def tool(path):
    if not (found := PROJECT / ".tools" / path).exists():
        pytest.skip(f"`make tools` has not installed {path}")
    return found


def git_environment(which):
    return {} if which == "system" else {"PATH": f"{tool('git/bin')}{os.pathsep}{os.environ['PATH']}"}


def set_up(path, manager, which_git):
    """As the README tells a newcomer to."""
    repo = Repo.create(path, AT_1_0, env=git_environment(which_git))
    if manager == "native":
        repo.aria("init")
        repo.git("add", CONFIG)
    else:
        repo.stage(runner_config("aria-audit"))
        repo.run(manager, "install")
    repo.git("commit", "--message", "Turn the audit on")
    return repo
