"""Limits HTTP work to a share of the event loop's time, so that settlement has the rest."""

import asyncio
import time
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, TypeVar

T = TypeVar("T")

# Only our own code is timed. Reading and writing sockets takes about as long again.
SHARE = 0.25
_CREDIT_SECONDS = 0.01  # a shorter pause is deferred, so a lone request never waits


class Budget:
    """Times work on the event loop, and delays new work until the average is within `share`."""

    def __init__(
        self, clock: Callable[[], float] = time.perf_counter, share: float = SHARE
    ) -> None:
        self.share = share
        self._clock = clock
        self._repaid_at = clock()
        self._line = asyncio.Lock()

    @property
    def rest_seconds(self) -> float:
        return max(0, self._repaid_at - self._clock() - _CREDIT_SECONDS)

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Waits for the budget, and then spends it on `work`."""
        try:
            await self.wait()
            return await self.spend(work)
        finally:
            work.close()  # it never began, if the wait was cancelled

    async def wait(self) -> None:
        """Waits until the budget allows new work. Callers go on in the order that they arrived."""
        async with self._line:
            while seconds := self.rest_seconds:
                await asyncio.sleep(max(seconds, 0.001))  # the loop's timers are no finer

    @types.coroutine
    def spend(self, work: Awaitable[T]) -> Generator[Any, None, T]:
        """Awaits `work`, and charges for the time that it runs but not the time that it waits."""
        steps = work.__await__()
        error: BaseException | None = None
        while True:
            started = self._clock()
            try:
                awaited = steps.send(None) if error is None else steps.throw(error)
            except StopIteration as done:
                result: T = done.value
                return result
            finally:
                spent = self._clock() - started
                self._repaid_at = max(self._repaid_at, started) + spent / self.share
            try:
                error = yield awaited
            except BaseException as thrown:  # a cancellation, which `work` must handle
                error = thrown
