"""Waiting for something that has to be asked about."""

import asyncio
import math
from collections.abc import AsyncIterator


async def polling(pause_seconds: float, patience_seconds: float = math.inf) -> AsyncIterator[None]:
    """Paces a loop's attempts: one at once, then one after each pause.

    It ends when the pauses add up to `patience_seconds`. The attempts' own time does not count, so
    a slow server is still asked as often.
    """
    yield
    while patience_seconds > 0:
        await asyncio.sleep(pause_seconds)
        patience_seconds -= pause_seconds
        yield
