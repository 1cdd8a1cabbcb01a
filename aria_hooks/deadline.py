"""Time limits for an agent's work."""

import threading
import time

from aria_hooks.errors import OutOfTime


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._cancelled = threading.Event()

    def remaining(self) -> float:
        return 0.0 if self._cancelled.is_set() else max(0.0, self._end - time.monotonic())

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if not self.remaining():
            raise OutOfTime("timed out")

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(min(seconds, self.remaining()))
        self.check()
