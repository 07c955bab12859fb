"""Finds the draws that a closed game cancels. `worker.core.draws.closures` has the rule."""

from worker.core.draws.closures import CLOSURE_ACTIONS, Closures
from worker.core.draws.record import OPEN
from worker.stores.ledger import draws as store
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Transaction


async def read_closures(tx: Transaction) -> Closures:
    return Closures(await read_entries(tx, CLOSURE_ACTIONS))


async def due_for_cancel(tx: Transaction, closures: Closures) -> set[str]:
    """Names the draws that are not cancelled yet, though their game was closed during the sale."""
    if not closures:
        return set()
    ends = {draw.draw_id: draw.due_at for draw in await store.unfinished(tx) if draw.step == OPEN}
    draws = await store.find(tx, ends)
    return {name for name, draw in draws.items() if closures.cancel(draw, ends[name])}
