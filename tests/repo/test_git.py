import os

import pytest

from aria_hooks.errors import GitError
from aria_hooks.repo.git import Git


def test_a_git_program_in_the_repository_is_never_run(repo, monkeypatch):
    repo.write({"git": "#!/bin/sh\nexit 1\n"})
    (repo.path / "git").chmod(0o755)
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    with Git() as git:
        assert git.branch == "main"

    monkeypatch.setenv("PATH", ".")
    with pytest.raises(GitError, match="git is not on the PATH"):
        Git()
