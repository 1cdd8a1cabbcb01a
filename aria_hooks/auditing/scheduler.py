"""Runs jobs in a sliding window, each under its own deadline and all under the overall one."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from aria_hooks.config import HARD_CAP
from aria_hooks.deadline import Deadline
from aria_hooks.errors import OutOfTime
from aria_hooks.programs import stop_programs
from aria_hooks.report import AgentStatus, Outcome, Unaudited

_GRACE_SECONDS = 0.5  # lets a job that keeps its deadline hand in what it has found so far


class Job(NamedTuple):
    title: str
    work: Callable[[Deadline], Outcome]


class Finished(NamedTuple):
    outcome: Outcome
    seconds: float


class _Running(NamedTuple):
    deadline: Deadline
    started: float
    abandon_at: float
    why_late: str
    thread: Thread


def run_jobs(
    jobs: Sequence[Job], cap: int, single_agent: float, overall: Deadline, progress: Callable[[str, str], None]
) -> list[Finished]:
    """Results come in the order of `jobs`. A job that raises anything but OutOfTime is a bug, and ends the run."""
    waiting = deque(range(len(jobs)))
    running: dict[int, _Running] = {}
    finished: dict[int, Finished] = {}
    replies: SimpleQueue[tuple[int, Outcome | Exception]] = SimpleQueue()

    def start(index: int) -> None:
        seconds, now = min(single_agent, overall.remaining()), time.monotonic()
        why_late = f"timed out after {single_agent:g} s" if seconds == single_agent else "the audit ran out of time"
        deadline = Deadline(seconds)
        # A daemon, so that a call that hangs for good cannot keep the process alive.
        thread = Thread(target=_attempt, args=(index, jobs[index], deadline, replies), daemon=True)
        running[index] = _Running(deadline, now, now + seconds + _GRACE_SECONDS, why_late, thread)
        progress(jobs[index].title, "running")
        thread.start()

    def finish(index: int, reply: Outcome | Exception) -> None:
        job = running.pop(index)
        if isinstance(reply, OutOfTime):
            reply = Outcome((), (Unaudited(jobs[index].title, job.why_late),), AgentStatus.SKIPPED, job.why_late)
        elif isinstance(reply, Exception):
            raise reply
        finished[index] = Finished(reply, time.monotonic() - job.started)
        progress(jobs[index].title, reply.status.value)

    try:
        while waiting or running:
            while waiting and len(running) < min(cap, HARD_CAP):
                start(waiting.popleft())
            most_urgent = min(running, key=lambda index: running[index].abandon_at)
            try:
                index, reply = replies.get(timeout=max(0, running[most_urgent].abandon_at - time.monotonic()))
            except Empty:
                index, reply = most_urgent, OutOfTime()
            if index in running:
                finish(index, reply)
    except BaseException:
        for job in running.values():
            job.deadline.cancel()
        stop_programs()
        grace = Deadline(_GRACE_SECONDS)  # to remove their temporary files
        for job in running.values():
            if job.thread.is_alive():
                job.thread.join(grace.remaining())
        raise
    return [finished[index] for index in range(len(jobs))]


def _attempt(index: int, job: Job, deadline: Deadline, replies: SimpleQueue[tuple[int, Outcome | Exception]]) -> None:
    try:
        deadline.check()
        replies.put((index, job.work(deadline)))
    except Exception as error:
        replies.put((index, error))
