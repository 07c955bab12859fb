"""What decided draws owe their tickets, for settlement and for replay."""

import asyncio
from collections.abc import Collection

from worker.core.draws.record import DECIDED, Draw, State
from worker.core.draws.result import Result, recompute
from worker.stores.ledger import draws as store
from worker.stores.postgres.database import Transaction

_MOST_KEPT = 250_000  # tickets, at about 300 bytes each
_TICKETS_PER_DRAW = 50  # a draw's own overhead in the cache, counted in tickets
_CARDS_PER_TICKET = 8  # so many take as much memory as a ticket


class Results:
    """Recomputes each draw's result from its seed, list and beacon, and caches recent ones.

    It raises a hold unless that gives the balls and prizes that were published.
    """

    def __init__(self) -> None:
        self._known: dict[str, Result] = {}
        self._size = 0
        self._loading = asyncio.Lock()

    async def of(self, tx: Transaction, draw_ids: Collection[str]) -> dict[str, Result]:
        """Returns the draws' results, leaving out any draw that is unknown or undecided."""
        async with self._loading:
            found = {name: self._known[name] for name in draw_ids if name in self._known}
            others = [name for name in draw_ids if name not in found]
            for name, draw in (await store.find(tx, others) if others else {}).items():
                if draw.step >= DECIDED:
                    found[name] = self._keep(await _load(tx, draw))
            return found

    def _keep(self, result: Result) -> Result:
        cards = 0 if result.cards is None else len(result.cards)
        size = result.draw.ticket_count + cards // _CARDS_PER_TICKET + _TICKETS_PER_DRAW
        if self._size + size > _MOST_KEPT:
            self._known, self._size = {}, 0
        self._known[result.draw.draw_id] = result
        self._size += size
        return result


async def _load(tx: Transaction, draw: Draw) -> Result:
    rules = await store.read_rules(tx, draw)
    if draw.state is State.CANCELLED:
        return Result(draw, rules, [])
    entries = await store.read_list(tx, draw.draw_id)
    result = await asyncio.to_thread(recompute, draw, rules, entries)
    if result and _called(result.draw) == _called(draw):
        return result
    raise store.draw_damaged(f"draw {draw.draw_id}")


def _called(draw: Draw) -> object:
    return draw.balls, draw.stages, draw.prizes_minor, draw.jackpot, draw.cut_minor
