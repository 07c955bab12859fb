"""Makes the monitor rest after each step that computes, since settlement shares its event loop.

A settlement batch returns to the loop a dozen times. If the monitor merely yielded, the batch would
wait for one of its steps each time.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_REST_PER_WORK = 3
_LONGEST_REST_SECONDS = 0.03
_SLICE_SECONDS = 0.0005

in_a_hurry = ContextVar("in_a_hurry", default=False)
"""Whether this task must not rest, since the monitor would then fall ever further behind."""


@contextlib.asynccontextmanager
async def step() -> AsyncIterator[None]:
    started = time.perf_counter()
    yield
    if not in_a_hurry.get():
        spent = time.perf_counter() - started
        await asyncio.sleep(min(spent * _REST_PER_WORK, _LONGEST_REST_SECONDS))


async def aside(compute: Callable[[], T]) -> T:
    """Runs a step in a thread, for work that grows with the wallets and cannot be split."""
    async with step():
        return await asyncio.to_thread(compute)


class PausingState(dict[str, bytes]):
    """The checks' state, which makes the thread that writes it pause between one key and the next.

    NumPy drops the GIL and takes it back so quickly that the loop would neither get it nor time
    out and demand it, for as long as the checks ran.
    """

    _pause_at = 0.0

    def __setitem__(self, key: str, value: bytes) -> None:
        super().__setitem__(key, value)
        if time.perf_counter() >= self._pause_at and not in_a_hurry.get():
            time.sleep(_SLICE_SECONDS)
            self._pause_at = time.perf_counter() + _SLICE_SECONDS
