"""Installs the shims wherever git will run them, without writing into a folder that others share."""

import json
import os
import re
import shlex
from pathlib import Path

from aria_hooks.hooks import EVENTS, MERGE_EVENTS
from aria_hooks.hooks.hook_folder import HookFolder, put_out_of_the_way
from aria_hooks.hooks.shims import Launch, is_ours, is_runners, remove_shim, write_forwarder, write_shim
from aria_hooks.repo.git import Git
from aria_hooks.storage import forget, recall, write_atomically

# Hooks whose mere presence changes nothing, so that forwarding to a missing one is safe.
_OTHER_HOOKS = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "prepare-commit-msg", "commit-msg", "pre-rebase"),
    *("post-checkout", "post-rewrite", "pre-auto-gc", "sendemail-validate"),
)


class Installation:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._record = git.clone_state / "launch.json"
        self._private = git.clone_state / "hooks"
        self._opt_out = git.clone_state / "uninstalled"

    @property
    def launch(self) -> Launch | None:
        """As last installed."""
        try:
            return Launch(**json.loads(recall(self._record)))
        except ValueError, TypeError:
            return None

    @property
    def is_declined(self) -> bool:
        return self._opt_out.exists()

    @property
    def has_runner(self) -> bool:
        """Whether `pre-commit install` or `prek install` is in effect."""
        commands = (value for key, value in self._git.config.items() if re.fullmatch(r"hook\..*\.command", key))
        files = (self._git.common_dir / "hooks").glob("*")
        return any(map(is_runners, files)) or any("hook-impl" in command for command in commands)

    @property
    def parts(self) -> list[Path]:
        """The files and folders that decide whether git reaches the shims."""
        git = self._git
        return [git.hooks_dir, git.common_dir / "hooks", git.common_dir / "config", self._private, self._record]

    def is_reached(self, event: str) -> bool:
        if HookFolder(self._git.hooks_dir).is_reached(event):
            return True
        config, shim = self._git.config, self._private / event
        is_registered = config.get(f"hook.aria-audit-{event}.command") == _registered_command(shim) and is_ours(shim)
        return is_registered and config.get(f"hook.aria-audit-{event}.enabled") != "false" and self._has_config_hooks

    def install(self, launch: Launch) -> str:
        """Says where the shims went."""
        git = self._git
        forget(self._opt_out)
        write_atomically(self._record, json.dumps(launch._asdict()).encode())
        folder = git.hooks_dir.resolve()
        if self._has_taken_over:
            return self._redirect(launch, git.config.get("aria.forwardhooksto", ""))
        if folder.is_relative_to(git.common_dir.resolve()):
            return self._place_in_folder(launch)
        if self._has_config_hooks:
            return self._register(launch)
        if self._is_ignored(folder):  # husky's, say
            return self._place_in_folder(launch)
        return self._take_over(launch)

    def repair(self) -> None:
        """husky and lefthook overwrite the commit hooks whenever they install. They leave the early shim alone."""
        if not all(map(self.is_reached, MERGE_EVENTS)) and (launch := self.launch) and not self.is_declined:
            self.install(launch)

    def uninstall(self) -> None:
        git = self._git
        for event in EVENTS:
            git.attempt("config", "--local", "--remove-section", f"hook.aria-audit-{event}")
        if self._has_taken_over:
            previous = git.config.get("aria.previoushookspath")
            git.run("config", "--local", *(("core.hooksPath", previous) if previous else ("--unset", "core.hooksPath")))
        for key in ("aria.previousHooksPath", "aria.forwardHooksTo"):
            git.attempt("config", "--local", "--unset", key)
        for folder in {git.common_dir / "hooks", *(() if self._has_taken_over else [git.hooks_dir])}:
            HookFolder(folder).remove(EVENTS)
        for shim in filter(is_ours, list(self._private.glob("*"))):
            remove_shim(shim)
        forget(self._record)
        write_atomically(self._opt_out, b"")

    def _place_in_folder(self, launch: Launch) -> str:
        folder = HookFolder(self._git.hooks_dir)
        for event in EVENTS:
            folder.place(event, launch)
        return f"in {folder.path}"

    def _register(self, launch: Launch) -> str:
        for event in EVENTS:
            write_shim(self._private / event, event, launch)
            self._git.run(
                "config", "--local", f"hook.aria-audit-{event}.command", _registered_command(self._private / event)
            )
            self._git.run("config", "--local", "--replace-all", f"hook.aria-audit-{event}.event", event)
        return f"in git config, beside the hooks in {self._git.hooks_dir}"

    def _take_over(self, launch: Launch) -> str:
        """An older git runs hooks from one folder only, so ours becomes that folder and calls the shared one."""
        git = self._git
        shared = os.path.expanduser(git.config.get("core.hookspath") or git.hooks_dir)
        if previous := git.ask("config", "--local", "core.hooksPath"):
            git.run("config", "--local", "aria.previousHooksPath", previous)
        git.run("config", "--local", "aria.forwardHooksTo", shared)
        return self._redirect(launch, shared)

    def _redirect(self, launch: Launch, shared: str) -> str:
        present = (file.name for file in Path(self._git.work_tree or self._git.git_dir, shared).glob("*"))
        for name in {*EVENTS, *_OTHER_HOOKS, *present}:
            chained = shlex.quote(f"{shared}/{name}")
            file = self._private / name
            if name in EVENTS:
                if not is_ours(file):
                    put_out_of_the_way(file)
                write_shim(file, name, launch, chained)
            elif is_ours(file) or not file.exists():
                write_forwarder(file, chained)
        self._git.run("config", "--local", "core.hooksPath", str(self._private))
        return f"in {self._private}; core.hooksPath now points there, and your hooks in {shared} still run"

    def _is_ignored(self, folder: Path) -> bool:
        work_tree = self._git.work_tree
        if work_tree is None or not folder.is_relative_to(work_tree) or self._git.run("ls-files", "--", str(folder)):
            return False
        return self._git.ask("check-ignore", "--", str(folder / "pre-commit")) is not None

    @property
    def _has_taken_over(self) -> bool:
        """After a move or a copy, the folder may be gone or another clone's."""
        return self._git.hooks_dir.parts[-2:] == self._private.parts[-2:]

    @property
    def _has_config_hooks(self) -> bool:
        return self._git.version >= (2, 54)


def _registered_command(shim: Path) -> str:
    """A missing shim must not fail: this runs for every ref update."""
    return f"test -x {shlex.quote(str(shim))} || exit 0; {shlex.quote(str(shim))}"
