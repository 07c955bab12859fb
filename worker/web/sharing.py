"""Lets requests that arrive together share one piece of work."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Runs `work` on one batch of items at a time. Items that arrive meanwhile form the next batch.

    A lone item starts at once. No item joins a batch that has begun, so a result is never older
    than its request.
    """

    def __init__(self, work: Callable[[list[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._work = work
        self._turn = asyncio.Lock()
        self._forming: tuple[list[Item], asyncio.Task[Sequence[Result]]] | None = None

    async def submit(self, item: Item) -> Result:
        """Returns the item's result, or raises its batch's error."""
        if self._forming is None:
            items: list[Item] = []
            self._forming = items, asyncio.create_task(self._run(items))
        items, task = self._forming
        place = len(items)
        items.append(item)
        # Shielded, so that one cancelled caller does not cancel the whole batch.
        return (await asyncio.shield(task))[place]

    async def _run(self, items: list[Item]) -> Sequence[Result]:
        async with self._turn:
            self._forming = None
            return await self._work(items)


def shared(read: Callable[[], Awaitable[Result]]) -> Callable[[], Awaitable[Result]]:
    """Wraps `read`, so that callers share the first call of it that begins after they ask."""

    async def read_for_all(callers: list[None]) -> list[Result]:
        return [await read()] * len(callers)

    batcher = Batcher(read_for_all)
    return lambda: batcher.submit(None)
