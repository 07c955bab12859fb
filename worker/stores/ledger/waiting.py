"""Tickets that have been accepted and have no verdict yet, as the API and `void` show them."""

from collections.abc import AsyncIterator, Sequence

import msgspec
from msgspec.structs import replace

from worker.core.events.answers import Acceptance, decode_acceptance
from worker.stores.ledger.draws import draw_damaged
from worker.stores.ledger.marks import is_announced, read_marks
from worker.stores.ledger.players import Player
from worker.stores.ledger.taken import Where, find_taken
from worker.stores.postgres.database import Database, Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PAGE = 1000
MOST_OF_A_PLAYER = 1000


async def announced_ticket(tx: Transaction, wallet_id: str, bet_id: str) -> Acceptance | None:
    """Finds a ticket of an unfinished draw. It may have its verdict, so look for that next."""
    return next(iter(await _announced(tx, "of_id", wallet_id, bet_id)), None)


async def tickets_of_player(tx: Transaction, player: Player) -> list[Acceptance]:
    """Reads the player's announced tickets that wait for a verdict, the newest first."""
    tickets = await _announced(tx, "of_player", *player, MOST_OF_A_PLAYER)
    waiting = await _unanswered(tx, tickets)
    return sorted(waiting, key=lambda ticket: (ticket.accepted_at, ticket.nonce), reverse=True)


async def all_waiting(database: Database) -> AsyncIterator[Acceptance]:
    after = "", ""
    while True:
        async with database.transaction("REPEATABLE READ") as tx:
            page = [_read(row[0]) for row in await tx.fetch(_SQL["after"], *after, _PAGE)]
            waiting = await _unanswered(tx, page)
        for ticket in waiting:
            yield ticket
        if len(page) < _PAGE:
            return
        after = page[-1].wallet_id, page[-1].bet_id


async def _announced(tx: Transaction, query: str, *arguments: object) -> list[Acceptance]:
    """Reads tickets, and keeps those that are on the accepted topic: a restore can undo the rest.

    The `announced` mark shows that sooner than the row does.
    """
    rows = [(_read(row[0]), row[1]) for row in await tx.fetch(_SQL[query], *arguments)]
    marks = await read_marks(tx) if rows else {}
    return [t for t, is_acknowledged in rows if is_acknowledged or is_announced(t.source, marks)]


async def _unanswered(tx: Transaction, tickets: Sequence[Acceptance]) -> list[Acceptance]:
    taken = await find_taken(tx, [(ticket.wallet_id, ticket.bet_id) for ticket in tickets])
    left = {key for key, each in taken.items() if each.where is Where.WAITING}
    return [ticket for ticket in tickets if (ticket.wallet_id, ticket.bet_id) in left]


def _read(event: str) -> Acceptance:
    try:
        return replace(decode_acceptance(event), traceparent=None)  # on Kafka it is a header
    except msgspec.DecodeError:
        raise draw_damaged("a ticket") from None
