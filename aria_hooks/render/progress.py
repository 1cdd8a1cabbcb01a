"""Shows what each agent is doing, once a run has taken long enough for someone to wonder."""

import os
import sys
import threading
from typing import TYPE_CHECKING

from aria_hooks.render.printable import printable
from aria_hooks.render.terminal import warn

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

QUIET_SECONDS = 1.0


class LiveProgress:
    def __init__(self) -> None:
        self._states: dict[str, str] = {}
        self._lock = threading.Lock()
        self._timer = threading.Timer(QUIET_SECONDS, self._appear)
        self._timer.daemon = True
        self._is_shown = False
        self._live: Live | None = None

    def __enter__(self) -> LiveProgress:
        if hasattr(os, "register_at_fork"):  # a child must not inherit an import that is half done
            release = self._lock.release
            os.register_at_fork(before=self._lock.acquire, after_in_parent=release, after_in_child=release)
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._live:
            self._live.stop()

    def __call__(self, title: str, state: str) -> None:
        with self._lock:
            self._states[title] = state
            if self._is_shown:
                self._show([title])

    def _appear(self) -> None:
        with self._lock:
            if sys.stderr.isatty():
                from rich.console import Console
                from rich.live import Live

                self._live = Live(console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._live.start()
            self._is_shown = True
            self._show(list(self._states))

    def _show(self, changed: list[str]) -> None:
        if self._live:
            self._live.update(self._table())
            return
        for title in changed:
            if self._states[title] != "waiting":
                warn(f"aria-audit: {title}: {self._states[title]}")

    def _table(self) -> Table:
        from rich.spinner import Spinner
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 1))
        for title, state in self._states.items():
            table.add_row(Spinner("dots") if state == "running" else " ", Text(printable(title)), Text(state, "dim"))
        return table
