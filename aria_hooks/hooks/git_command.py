"""The git command that started this hook. Its flags are not in the environment, only in the process table."""

import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

_TAKE_A_VALUE = (
    "-m",
    "--message",
    "-F",
    "--file",
    "--into-name",
    "--cleanup",
    "-X",
    "--strategy-option",
    "-s",
    "--strategy",
)
_GLOBALS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")


class GitCommand(NamedTuple):
    """All empty where the process table cannot be read. Then nothing is skipped and nothing is put off."""

    identity: str = ""
    name: str = ""
    options: tuple[str, ...] = ()  # an option's value is joined to it with "="

    def after(self, defaults: str) -> GitCommand:
        """With the options of `branch.NAME.mergeOptions`, which come first."""
        try:
            return self._replace(options=(*_options(iter(shlex.split(defaults))), *self.options)) if self.name else self
        except ValueError:
            return self

    def last_of(self, *flags: str) -> str | None:
        return next((option for option in reversed(self.options) if option in flags), None)

    @property
    def skips_hooks(self) -> bool:
        return self.last_of("--verify", "--no-verify") == "--no-verify"

    @property
    def merges(self) -> bool:
        """False for a command that only inherited GITHEAD_* from a merge, such as one run by another hook."""
        return self.name not in ("reset", "stash", "rebase", "am", "update-ref")

    @property
    def only_fast_forwards(self) -> bool:
        return self.last_of("--ff", "--no-ff", "--ff-only") == "--ff-only"

    def leaves_result_open(self, can_fast_forward: bool) -> bool:
        """Whether a commit hook is sure to follow, for a result that a plain trial merge would not predict."""
        if self.last_of("--squash", "--no-squash") == "--squash":
            return True
        if self.last_of("-s=ours", "--strategy=ours", "-s=subtree", "--strategy=subtree"):
            return True
        if can_fast_forward and self.last_of("--ff", "--no-ff", "--ff-only") != "--no-ff":
            return False
        has_strategy = any(option.startswith(("-s=", "-X=", "--strategy")) for option in self.options)
        return has_strategy or self.last_of("--commit", "--no-commit") == "--no-commit"


@cache
def git_command() -> GitCommand:
    import psutil

    try:
        process = psutil.Process().parent()
        while process and PurePath(process.name()).stem not in ("git", "git-merge"):
            process = process.parent()
        if process is None:
            return GitCommand()
        return parse_command(f"{process.pid}@{process.create_time():.1f}", process.cmdline())
    except psutil.Error, OSError:
        return GitCommand()


def parse_command(identity: str, argv: Sequence[str]) -> GitCommand:
    words = iter(argv[1:])
    name = "merge" if argv and PurePath(argv[0]).stem == "git-merge" else ""
    while not name and (word := next(words, None)) is not None:
        if word in _GLOBALS_WITH_A_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            name = word
    return GitCommand(identity, name, tuple(_options(words)))


def _options(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        if word == "--":
            return
        if word in _TAKE_A_VALUE:
            yield f"{word}={next(words, '')}"
        elif word[:2] in _TAKE_A_VALUE:
            yield f"{word[:2]}={word[2:]}"
        elif word.startswith("-"):
            yield word
            if not word.startswith("--") and word[-1] in "mF":  # as in `-qm TEXT`
                next(words, None)
