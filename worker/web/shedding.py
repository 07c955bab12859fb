"""Makes API requests wait their turn, and refuses those that would wait too long."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable
from contextvars import ContextVar
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from worker.web.access import Access
from worker.web.budget import Budget
from worker.web.replies import RequestError
from worker.web.requests import is_for_api, received

_READS_AT_ONCE = 32
_WRITES_AT_ONCE = 64  # and so the most seeds in one batch
_MOST_WAITING = 2500  # for each caller: a whole burst at the default rate
_PATIENCE_SECONDS = 5


class Gate:
    """Limits how many requests run at once.

    Each caller has its own queue, and the queues take turns, so one caller's burst does not delay
    the others for long.
    """

    def __init__(
        self,
        budget: Budget,
        at_once: int,
        most_waiting: int = _MOST_WAITING,
        patience_seconds: float = _PATIENCE_SECONDS,
    ) -> None:
        self._budget = budget
        self._places = asyncio.Semaphore(at_once)
        self._most_waiting = most_waiting
        self._patience_seconds = patience_seconds
        self._lines: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: defaultdict[Hashable, int] = defaultdict(int)

    @contextlib.asynccontextmanager
    async def turn(self, caller: Hashable) -> AsyncIterator[None]:
        """Waits for a free slot, and keeps it for the block.

        Raises 429, before any work is done, if the caller's queue is full or the wait is too long.
        """
        if self._waiting[caller] >= self._most_waiting:
            raise _busy()
        self._waiting[caller] += 1
        try:
            async with asyncio.timeout(self._patience_seconds), self._lines[caller]:
                await self._budget.wait()
                await self._places.acquire()
        except TimeoutError:
            raise _busy() from None
        finally:
            self._waiting[caller] -= 1
        try:
            yield
        finally:
            self._places.release()


class _Admission(NamedTuple):
    caller: Hashable
    slot: contextlib.AsyncExitStack
    archive_gate: Gate


_admission: ContextVar[_Admission] = ContextVar("admission")  # of the request being handled


def shed_load(access: Access, budget: Budget) -> Middleware:
    """Builds the middleware that queues API requests and charges them to the budget.

    Reads and writes have a gate each, so that writes stuck on Kafka do not block reads. The
    archive has a third: see `archive_turn`.
    """
    reads, writes = Gate(budget, _READS_AT_ONCE), Gate(budget, _WRITES_AT_ONCE)
    archive_gate = Gate(budget, at_once=1)  # reading files takes CPU that settlement needs

    @web.middleware
    async def shed(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not is_for_api(request):
            return await handler(request)
        caller = access.reader(request)  # first, so that an unknown token costs no slot or query
        if is_write := request.method == "POST":
            request = await received(request)  # a slow sender must not occupy a slot
        async with contextlib.AsyncExitStack() as slot:
            await slot.enter_async_context((writes if is_write else reads).turn(caller))
            _admission.set(_Admission(caller, slot, archive_gate))
            return await budget.spend(handler(request))

    return shed


async def leave_slot() -> None:
    """Gives up the request's slot for good, so that its wait delays no other request."""
    await _admission.get().slot.aclose()


@contextlib.asynccontextmanager
async def archive_turn() -> AsyncIterator[None]:
    """Waits for a turn to read the archive, and keeps it for the block.

    The request first leaves its slot, so that an archive that hangs delays only those who need it.
    """
    await leave_slot()
    admission = _admission.get()
    async with contextlib.AsyncExitStack() as turn:
        try:
            await turn.enter_async_context(admission.archive_gate.turn(admission.caller))
        except RequestError:
            raise RequestError(
                503, "the archive is busy or does not answer; try again shortly"
            ) from None
        yield


def _busy() -> RequestError:
    return RequestError(429, "this worker has too many requests waiting; try again shortly")
