"""Shares work with one forked process. Checks are pure Python, so a thread would gain nothing."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

from aria_hooks.programs import stop_programs

MAX_SHARED = 256  # a byte in a pipe stands for each


def is_available() -> bool:
    """Windows cannot fork, and macOS's system libraries do not survive it."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


@contextmanager
def sharing[T](
    names: Sequence[str], work: Callable[[str], T], in_child: Callable[[], None]
) -> Iterator[tuple[Iterator[str], Callable[[], dict[str, T]]]]:
    """Gives the names that fall to this process as it asks, and a function that waits for the child's results.

    What the child fails to deliver is missing from those, so the caller redoes it and meets the error itself.
    """
    queue, filler = os.pipe()
    os.write(filler, bytes(range(len(names))))
    os.close(filler)
    taken = (names[byte[0]] for byte in iter(lambda: os.read(queue, 1), b""))
    replies, reply_end = os.pipe()
    child = None
    with suppress(OSError):  # out of processes or memory: we do it all
        child = os.fork()
    if child == 0:
        gc.freeze()  # or a collection would write to, and so copy, every page that we share
        os.close(replies)
        _serve(taken, work, in_child, reply_end)
    os.close(reply_end)

    def results() -> dict[str, T]:
        nonlocal child
        with suppress(EOFError, pickle.UnpicklingError), open(replies, "rb", closefd=False) as stream:
            delivered, child = dict(pickle.load(stream)), None  # it is on its way out
            return delivered
        return {}

    try:
        yield taken, results
    finally:
        os.close(queue)
        os.close(replies)
        if child:
            with suppress(OSError):
                os.kill(child, signal.SIGTERM)


def on_both_cores[T](names: Sequence[str], work: Callable[[str], T], in_child: Callable[[], None]) -> dict[str, T]:
    """`{name: work(name)}`, sooner."""
    batches = {name: names[first::MAX_SHARED] for first, name in enumerate(names[:MAX_SHARED])}

    def run(batch: str) -> dict[str, T]:
        return {name: work(name) for name in batches[batch]}

    with sharing(list(batches), run, in_child) as (mine, theirs):
        done = {name: result for batch in (*map(run, mine), *theirs().values()) for name, result in batch.items()}
    return {name: done[name] if name in done else work(name) for name in names}


def _serve[T](taken: Iterator[str], work: Callable[[str], T], in_child: Callable[[], None], reply_end: int) -> NoReturn:
    try:
        in_child()
        with open(reply_end, "wb") as stream:
            pickle.dump({name: work(name) for name in taken}, stream)
    finally:
        try:
            stop_programs()
        finally:  # a signal raises here too
            os._exit(0)  # never back into the parent's stack, whose clean-up is the parent's
