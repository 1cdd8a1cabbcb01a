"""Writes to the user's terminal: reports to stdout, progress and errors to stderr."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from aria_hooks.render.printable import printable


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(text: str) -> None:
    write(printable(text, keep="\t\n") + "\n", sys.stdout)


def warn(text: str) -> None:
    write(printable(text, keep="\t\n") + "\n", sys.stderr)


def write(text: str, stream: TextIO) -> None:
    """A reader that has gone, as `head` does, must not change the verdict."""
    with suppress(BrokenPipeError):
        stream.write(text)
        stream.flush()
