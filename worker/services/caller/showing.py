"""Draws as the API and the commands show them."""

import asyncio
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TypeVar

from msgspec.structs import asdict, replace

from worker.core.draws.public import PublicRecord, warning_of
from worker.core.draws.record import CLOSED, DECIDED, OPEN, WAITING_FOR, Draw, State
from worker.core.draws.refusals import DrawConflictError, NoSuchDrawError
from worker.core.draws.schedules import Schedule
from worker.core.draws.values import MOST_CARDS_VALUED, card_values
from worker.core.games.hall import Hall
from worker.services.caller.pots import with_pot
from worker.stores.ledger import draws as store
from worker.stores.ledger import tickets
from worker.stores.postgres.database import Database, Transaction

T = TypeVar("T", Draw, PublicRecord, Schedule)

_OVERDUE = timedelta(minutes=2)
_WAYS_OUT = {
    OPEN: "start a worker, or lift the hold on any partition",
    CLOSED: "check FAIRSETTLE_BEACON_URL on the workers, or `draws cancel` it if its key is wrong",
    DECIDED: "lift the hold on any partition, and see the log of the worker that has partition 0",
}


async def public_record(database: Database, draw_id: str, *, values: bool = False) -> PublicRecord:
    async with database.transaction("REPEATABLE READ") as tx:
        if (draw := (await store.find(tx, [draw_id])).get(draw_id)) is None:
            raise NoSuchDrawError
        draw, rules = await _as_it_stands(tx, draw), await store.read_rules(tx, draw)
        listed = await store.read_list(tx, draw_id) if draw.tickets_digest else None
    record = PublicRecord(
        **asdict(draw), rules=rules.definition, tickets=listed, warning=warning_of(draw)
    )
    if not values:
        return record
    is_small = listed and sum(entry.cards for entry in listed) <= MOST_CARDS_VALUED
    if not (listed and is_small and isinstance(rules, Hall) and draw.state is State.SETTLED):
        raise DrawConflictError(f"values are for settled halls of up to {MOST_CARDS_VALUED} cards")
    return replace(record, values=await asyncio.to_thread(card_values, draw, rules, listed))


async def decided_record(database: Database, draw_id: str) -> PublicRecord:
    """The record that anyone may have. Until a draw is settled or cancelled, it does not exist."""
    found = await database.ask(lambda tx: store.find(tx, [draw_id]))
    if draw_id not in found or not found[draw_id].decided_at:
        raise NoSuchDrawError
    return replace(await public_record(database, draw_id), wallets=None)


def seen_by(wallet_id: str | None, terms: T) -> T | None:
    """A draw or a schedule as a wallet sees it: with no other's name, and only if it may buy."""
    if wallet_id is None or not terms.wallets:
        return terms
    return replace(terms, wallets=[wallet_id]) if wallet_id in terms.wallets else None


async def _as_it_stands(tx: Transaction, draw: Draw) -> Draw:
    """Fills in an open draw's sales so far, and the pot of one that has yet to play for it."""
    if draw.jackpot and not draw.decided_at:
        draw = await with_pot(tx, draw, await store.read_rules(tx, draw))
    if draw.state is not State.OPEN:
        return draw
    count, sales_minor = await tickets.sales(tx, draw.draw_id)
    return replace(draw, ticket_count=count, sales_minor=sales_minor)


async def list_draws(
    database: Database, before: store.DrawPosition, limit: int, wanted: store.DrawFilter
) -> list[Draw]:
    async with database.transaction("REPEATABLE READ") as tx:
        page = await store.page(tx, before, limit, wanted)
        return [await _as_it_stands(tx, draw) for draw in page]


def overdue_draws(unfinished: Iterable[store.Unfinished], now: datetime) -> list[str]:
    """Says of each draw whose next step is overdue what it waits for, and what to do."""
    return [
        f"draw {draw.draw_id} has waited for its {WAITING_FOR[draw.step]} "
        f"since {draw.due_at:%Y-%m-%d %H:%M} UTC; {_WAYS_OUT[draw.step]}"
        for draw in unfinished
        if now - draw.due_at > _OVERDUE
    ]
