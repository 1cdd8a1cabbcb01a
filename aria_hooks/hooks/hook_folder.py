"""Puts shims in a folder of hooks, beside whatever is already there, and takes them out again."""

import os
import shlex
from contextlib import suppress
from itertools import count
from pathlib import Path

from aria_hooks.hooks import EVENTS
from aria_hooks.hooks.shims import Launch, is_ours, is_runners, remove_shim, write_shim


class HookFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Hooks dispatch on their own name and reach for files near them. Here they keep their name and depth.
        self._aside = path.with_name(f"{path.name}.before-aria")

    def slot(self, event: str) -> Path:
        """pre-commit and prek own their hook files, and run `<event>.legacy` first."""
        return self.path / (f"{event}.legacy" if is_runners(self.path / event) else event)

    def is_reached(self, event: str) -> bool:
        slot = self.slot(event)
        return is_ours(slot) and os.access(slot, os.X_OK) and os.access(self.path / event, os.X_OK)

    def place(self, event: str, launch: Launch) -> None:
        slot, saved = self.slot(event), self._aside / event
        self._remove_displaced(event)
        if not is_ours(slot):
            self._retire(saved, in_favour_of=slot)
            if os.path.lexists(slot):
                self._set_aside(slot, saved)
        write_shim(slot, event, launch, '"${0%/*}"/' + shlex.quote(f"../{self._aside.name}/{event}"))

    def remove(self, events: tuple[str, ...]) -> None:
        for event in events:
            slot, saved = self.slot(event), self._aside / event
            self._remove_displaced(event)
            if is_ours(slot):
                remove_shim(slot)
                if os.path.lexists(saved):
                    put_out_of_the_way(slot)
            if os.path.lexists(saved) and not os.path.lexists(slot):
                saved.rename(slot)
            self._retire(saved, in_favour_of=slot)
        if self._aside.is_dir():
            for entry in self._aside.iterdir():
                if entry.name == ".gitignore" or self._is_mirror(entry):
                    entry.unlink()
            with suppress(OSError):  # a retired hook stays where the user can find it
                self._aside.rmdir()

    def _set_aside(self, hook: Path, saved: Path) -> None:
        self._aside.mkdir(exist_ok=True)
        (self._aside / ".gitignore").write_text("*\n")
        hook.rename(saved)
        for neighbour in self.path.iterdir():
            if neighbour.name.removesuffix(".legacy") not in EVENTS and neighbour.suffix != ".sample":
                with suppress(OSError):  # already there, or no symlinks on this system
                    (self._aside / neighbour.name).symlink_to(Path("..", self.path.name, neighbour.name))

    def _is_mirror(self, entry: Path) -> bool:
        return entry.is_symlink() and entry.readlink() == Path("..", self.path.name, entry.name)

    def _remove_displaced(self, event: str) -> None:
        """lefthook renames our shim to `.old`, and fails next time if that name is taken."""
        if is_ours(displaced := self.path / f"{event}.old"):
            displaced.unlink()

    def _retire(self, saved: Path, in_favour_of: Path) -> None:
        """Another tool has since replaced or deleted our shim, and with it the hook that the shim ran."""
        if saved.is_file() and in_favour_of.is_file() and saved.read_bytes() == in_favour_of.read_bytes():
            saved.unlink()
        else:
            put_out_of_the_way(saved)


def put_out_of_the_way(file: Path) -> None:
    """Someone else's hook is never deleted."""
    if os.path.lexists(file):
        free_names = (file.with_name(f"{file.name}.replaced-{number}") for number in count(1))
        file.rename(next(name for name in free_names if not os.path.lexists(name)))
