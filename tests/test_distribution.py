"""Installed outside the checkout. These tests download the dependencies, so they keep the machine's index settings."""

import os
import shutil
import sys

import pytest
import yaml

from tests.support.repo import BAD, PROJECT, Repo
from tests.support.setups import RUNNER_CONFIG, RUNNERS


@pytest.fixture
def index_access(machine_environment):
    kept = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    cache = {"UV_CACHE_DIR": str(PROJECT / ".tools/uv-cache"), "PIP_NO_COMPILE": "0"}  # pip reads "0" as "do not"
    return cache | {name: value for name, value in machine_environment.items() if name.upper().startswith(kept)}


@pytest.fixture
def source(tmp_path):
    source = Repo.create(tmp_path / "source", None)
    shutil.copytree(PROJECT / "aria_hooks", source.path / "aria_hooks", ignore=shutil.ignore_patterns("__pycache__"))
    source.git("add", "aria_hooks")
    source.commit(
        {name: (PROJECT / name).read_bytes() for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")}
    )
    return source


def test_from_a_wheel(source, repo, tmp_path, index_access):
    source.run("uv", "build", "--wheel", "--python", sys.executable, env=index_access)
    source.run("uv", "venv", "--python", sys.executable, tmp_path / "venv")
    source.run("uv", "pip", "install", "--python", tmp_path / "venv", *source.path.glob("dist/*.whl"), env=index_access)
    shutil.rmtree(source.path)
    repo.env["PATH"] = os.defpath
    repo.run(tmp_path / "venv/bin/aria-audit", "init")
    repo.branch("topic", BAD)
    repo.refuses("merge", "topic")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_newcomer_lists_the_git_url(source, repo, tmp_path, index_access, runner):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in (runner, "uv"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / f"python{(PROJECT / '.python-version').read_text().strip()}").symlink_to(
        os.path.realpath(sys.executable)
    )
    home = {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PREK_HOME": str(tmp_path / "cache")}
    repo.env |= index_access | home | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    listed = {"repo": source.path.as_uri(), "rev": source.rev(), "hooks": [{"id": "aria-audit"}]}
    repo.stage({RUNNER_CONFIG: yaml.safe_dump({"repos": [listed]})})
    repo.run(runner, "install")
    repo.git("commit", "--message", "Add the hook")
    repo.branch("topic", BAD)
    repo.refuses("merge", "topic")

    repo.run(runner, *(["clean"] if runner == "pre-commit" else ["cache", "clean"]))
    repo.git("switch", "--create", "git-is-usable")
    if runner == "prek":  # pre-commit takes the same way back, but needs long to build an environment
        repo.refuses("merge", "topic")
    repo.run(runner, "uninstall")
    repo.lands("merge", "topic", reports=0)


def test_the_demo():
    blocked, passed = Repo(PROJECT).run("sh", "examples/demo.sh").output.split("Verdict: ")[1:3]
    assert {blocked[:6], passed[:6]} == {"❌ FAIL", "✅ PASS"}
