"""Waiting out an outage or a hold."""

import asyncio
import contextlib
import random
from collections.abc import Awaitable, Callable

import structlog

from worker.errors import FairsettleError, HoldError
from worker.status import Activity, Status

_FIRST_WAIT_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 3.0

log = structlog.get_logger()


async def keep_trying(
    work: Callable[[], Awaitable[None]], activity: Activity, status: Status, stop: asyncio.Event
) -> None:
    """Runs `work` until it returns or `stop` is set. It calls `recovered` when all is well."""
    wait_seconds = _FIRST_WAIT_SECONDS
    while not stop.is_set():
        try:
            await work()
            return
        except Exception as error:
            if activity.problem is None:
                wait_seconds = _FIRST_WAIT_SECONDS
            failed(activity, error)
            status.retries += 1
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), wait_seconds * random.uniform(0.5, 1))
        wait_seconds = min(2 * wait_seconds, _LONGEST_WAIT_SECONDS)


def failed(activity: Activity, error: Exception) -> None:
    """Shows the problem in readiness, and logs it unless it is the same as last time."""
    is_bug = not isinstance(error, FairsettleError)
    # A copy, because the original's traceback would keep its whole batch in memory.
    problem = (
        HoldError(error.reason, str(error))
        if isinstance(error, HoldError)
        else FairsettleError(f"unexpected {type(error).__name__}" if is_bug else str(error))
    )
    if str(problem) != str(activity.problem):
        if isinstance(problem, HoldError):
            log.error("held", activity=activity.name, reason=problem.reason, detail=str(problem))
        elif is_bug:
            log.error("retrying", activity=activity.name, detail=str(problem), exc_info=error)
        else:
            log.warning("retrying", activity=activity.name, detail=str(problem))
    activity.problem = problem


def recovered(activity: Activity) -> None:
    if activity.problem:
        log.info("working", activity=activity.name)
    activity.problem = None
