"""The tickets of unfinished draws."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec

from worker.core.draws.decide import Sold, entry_of
from worker.core.draws.keys import entries_in
from worker.core.draws.record import Entry
from worker.core.events.answers import Acceptance, decode_acceptance, encode_event
from worker.core.events.bet import BetKey
from worker.core.events.identity import fingerprint
from worker.core.events.pay_orders import write_pay_order
from worker.stores.ledger.archived_bets import without_entry
from worker.stores.ledger.draws import draw_damaged
from worker.stores.postgres.copy_text import Row, format_rows
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_TEMPLATES = load_queries(__name__)
_SQL = {name: text.format(**_TEMPLATES) for name, text in _TEMPLATES.items()}


def _row(t: Acceptance, content: str) -> Row:
    entry = entry_of(t)
    return (
        *(t.bet_id, t.wallet_id, t.player_id, t.draw_id, entry.number, entry.cards, t.stake_minor),
        *(t.source.partition, content, encode_event(entry).decode(), encode_event(t).decode()),
    )


async def add_sold(tx: Transaction, sold: Sequence[Sold]) -> None:
    """Stores newly sold tickets.

    Call it before the marks move, so that its trigger takes the stronger lock first.
    """
    if sold:
        source: Any = memoryview(format_rows((*_row(*each), "false") for each in sold))
        await tx.copy_to_table("tickets", source=source)


async def note_acknowledged(tx: Transaction, accepted: Iterable[Acceptance]) -> None:
    """Stores the accepted topic's tickets as acknowledged. Of two with one id, the later wins."""
    rows = {(t.wallet_id, t.bet_id): _row(t, fingerprint(t)) for t in accepted}
    if rows:
        await tx.execute(_SQL["put_back"], *zip(*rows.values(), strict=True))


async def compare(tx: Transaction, accepted: Sequence[Acceptance]) -> list[bool | None]:
    """Says for each ticket whether its row matches it, or None if it has no row."""
    found = await tx.fetch(_SQL["rows"], [ticket.bet_id for ticket in accepted])
    stored = {(row[0], row[1]): tuple(row) for row in found}
    rows = [stored.get((t.bet_id, t.wallet_id)) for t in accepted]
    return [
        None if row is None else row == _row(t, fingerprint(t))
        for t, row in zip(accepted, rows, strict=True)
    ]


async def find_tickets(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, Sold]:
    """Reads the stored tickets that have these ids. Some may have a verdict: see `taken`."""
    rows = await tx.fetch(_SQL["find"], *zip(*keys, strict=True)) if keys else []
    return {(wallet, bet): Sold(_read(event), content) for wallet, bet, content, event in rows}


async def count_cards(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, int]:
    rows = await tx.fetch(_SQL["count_cards"], *zip(*keys, strict=True))
    return {(wallet_id, bet_id): cards for wallet_id, bet_id, cards in rows}


async def cards_sold(tx: Transaction, draw_id: str) -> int:
    return int(await tx.fetchval(_SQL["cards_sold"], draw_id) or 0)


async def sales(tx: Transaction, draw_id: str) -> tuple[int, str]:
    """Counts the tickets so far, and adds up their stakes."""
    (row,) = await tx.fetch(_SQL["sales"], draw_id)
    return row[0], row[1]


async def entries(tx: Transaction, draw_id: str) -> list[Entry]:
    try:
        return entries_in([await tx.fetchval(_SQL["entries"], draw_id)])
    except msgspec.DecodeError:
        raise draw_damaged(f"a ticket of draw {draw_id}") from None


async def count_players(tx: Transaction, draw_id: str, most: int) -> int:
    return int(await tx.fetchval(_SQL["players"], draw_id, most))


async def unacknowledged(tx: Transaction, partitions: Collection[int]) -> list[Acceptance]:
    return [_read(row[0]) for row in await tx.fetch(_SQL["unacknowledged"], list(partitions))]


async def unacknowledged_partition(tx: Transaction, draw_id: str) -> int | None:
    """Names a partition with a ticket of this draw not yet seen on the accepted topic."""
    partition: int | None = await tx.fetchval(_SQL["any_unacknowledged"], draw_id)
    return partition


async def pay_orders(tx: Transaction, draw_id: str) -> dict[int, list[bytes]]:
    """Builds a pay order for each ticket with no verdict, grouped by the ticket's partition."""
    orders, rows = defaultdict(list), await tx.fetch(_SQL["unanswered"], draw_id)
    due = await without_entry(tx, [(row[1], row[2]) for row in rows])
    for partition, wallet_id, bet_id, content in rows:
        if (wallet_id, bet_id) in due:
            orders[partition].append(write_pay_order(wallet_id, bet_id, content))
    return orders


async def all_announced(tx: Transaction, draw_id: str) -> bool:
    """Whether every ticket has a verdict that is on an output topic, or had one that is lost."""
    rows = await tx.fetch(_SQL["unannounced"], draw_id)
    return not await without_entry(tx, [(wallet_id, bet_id) for wallet_id, bet_id in rows])


async def draw_of_player(tx: Transaction, wallet_id: str, player_id: str) -> str | None:
    """Names an unfinished draw in which the player has a ticket."""
    draw_id: str | None = await tx.fetchval(_SQL["draw_of_player"], wallet_id, player_id)
    return draw_id


def _read(event: str) -> Acceptance:
    try:
        return decode_acceptance(event)
    except msgspec.DecodeError:
        raise draw_damaged("a ticket") from None
