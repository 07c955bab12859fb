"""Waiting out an outage or a hold."""

import asyncio
import contextlib
import random
import time
from collections.abc import Awaitable, Callable, Sequence

import structlog

from worker.core.errors import FairsettleError, HoldError
from worker.status import Activity, Status

_FIRST_WAIT_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 3.0

log = structlog.get_logger()


class Backoff:
    """When to try again. The pause doubles with each attempt that fails."""

    def __init__(self) -> None:
        self._seconds = _FIRST_WAIT_SECONDS
        self._due_at: float | None = None
        self._scheduled = asyncio.Event()

    def schedule(self, *, afresh: bool) -> None:
        """Schedules the next attempt. `afresh` marks a first failure, and resets the pause."""
        if afresh or self._due_at is None:
            self._due_at = time.monotonic() + self.next_pause(afresh=afresh)
            self._scheduled.set()

    def next_pause(self, *, afresh: bool) -> float:
        seconds = _FIRST_WAIT_SECONDS if afresh else self._seconds
        self._seconds = min(2 * seconds, _LONGEST_WAIT_SECONDS)
        return seconds * random.uniform(0.5, 1)

    def is_over(self) -> bool:
        """Whether an attempt is allowed now. If so, the next failure starts a new pause."""
        if self._due_at is not None and time.monotonic() < self._due_at:
            return False
        self._due_at = None
        return True

    async def sleep(self, longest_seconds: float) -> None:
        """Sleeps until the pause is over or a new one has begun."""
        self._scheduled.clear()
        left = longest_seconds if self._due_at is None else self._due_at - time.monotonic()
        await wait_at_most(self._scheduled, min(left, longest_seconds))


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def keep_trying(
    work: Callable[[], Awaitable[object]],
    activities: Sequence[Activity],
    status: Status | None = None,
    stop: asyncio.Event | None = None,
) -> None:
    """Retries `work` with backoff until it returns or `stop` is set.

    Failures are shown on the activities, and counted in `status`. The caller or `work` itself must
    clear them, with `recovered`.
    """
    backoff, stop = Backoff(), stop or asyncio.Event()
    while not stop.is_set():
        started_at = time.monotonic()
        try:
            await work()
            return
        except Exception as error:
            failed(error, *activities)
            if status:
                status.retries += len(activities)
        ran_long = time.monotonic() - started_at > _LONGEST_WAIT_SECONDS
        await wait_at_most(stop, backoff.next_pause(afresh=ran_long))


def failed(error: Exception, *activities: Activity) -> None:
    """Shows the problem in readiness, and logs it unless it is the same as last time."""
    is_bug = not isinstance(error, FairsettleError)
    # A copy, because the original's traceback would keep its whole batch in memory.
    problem: FairsettleError
    if isinstance(error, HoldError):
        problem = HoldError(error.reason, str(error))
    elif is_bug:
        problem = FairsettleError(f"unexpected {type(error).__name__}")
    else:
        problem = FairsettleError(str(error))
    if names := ", ".join(a.name for a in activities if str(a.problem) != str(problem)):
        if isinstance(problem, HoldError):
            log.error("held", activity=names, reason=str(problem.reason), detail=str(problem))
        elif is_bug:
            log.error("retrying", activity=names, detail=str(problem), exc_info=error)
        else:
            log.warning("retrying", activity=names, detail=str(problem))
    for activity in activities:
        activity.problem = problem


def recovered(*activities: Activity) -> None:
    if names := ", ".join(activity.name for activity in activities if activity.problem):
        log.info("working", activity=names)
        for activity in activities:
            activity.problem = None
