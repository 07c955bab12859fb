"""The tickets of unfinished draws.

A row is trusted only as far as it can be checked. Its columns must fit its event, and the event its
fingerprint. `accepted_cards` has the numbers of the cards that were acknowledged, so a missing row
shows too. Either stalls the draw until a replay restores the row from the accepted topic.

That check is slow, so a row that passes it as it is acknowledged gets a checksum of its columns.
While they fit the checksum, they are the ones that passed. Any other row is checked in full each
time that it is read, and a replay checks them all in full.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from asyncpg import Record

from worker.core.draws.decide import Sold, entry_of
from worker.core.draws.keys import entries_in
from worker.core.draws.record import Draw, Entry, State
from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import Acceptance, decode_acceptance, encode_event
from worker.core.events.bet import BetKey
from worker.core.events.identity import fingerprint
from worker.core.events.pay_orders import write_pay_order
from worker.stores.ledger import draws
from worker.stores.ledger.archived_bets import add_nonces, find_ids
from worker.stores.ledger.draws import draw_damaged
from worker.stores.postgres.copy_text import Row, format_rows
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_ROWS_PER_PAGE = 500
_ENTRIES_PER_PAGE = 5000
_REPLAY = "run `fairsettle replay`, then again with --apply"


class Unhonoured(NamedTuple):
    """The numbers of listed tickets whose answer is not the one that their draw gives."""

    unpayable: list[int]
    """They have no row, or their id has another verdict."""
    mispaid: list[int]


def _columns(t: Acceptance, content: str) -> Row:
    entry = entry_of(t)
    return (
        *(t.bet_id, t.wallet_id, t.player_id, t.draw_id, entry.number, entry.cards, t.stake_minor),
        *(t.source.partition, content, encode_event(entry).decode()),
    )


def _row(sold: Sold) -> Row:
    return *_columns(sold.ticket, sold.fingerprint), encode_event(sold.ticket).decode()


async def add_sold(tx: Transaction, sold: Sequence[Sold]) -> None:
    """Stores newly sold tickets.

    Call it before the marks move, so that its trigger takes the stronger lock first.
    """
    if sold:
        source: Any = memoryview(format_rows((*_row(each), "false", None) for each in sold))
        await tx.copy_to_table("tickets", source=source)


async def note_acknowledged(tx: Transaction, accepted: Iterable[Acceptance]) -> None:
    """Stores the accepted topic's tickets as acknowledged. Of two with one id, the later wins."""
    sold = {(t.wallet_id, t.bet_id): Sold(t, fingerprint(t)) for t in accepted}.values()
    if columns := list(zip(*map(_row, sold), strict=True)):
        await tx.execute(_SQL["put_back"], *columns, [each.is_intact for each in sold])
        await tx.execute(_SQL["add_cards"], *columns[3:6])


async def compare(tx: Transaction, accepted: Sequence[Acceptance]) -> list[bool | None]:
    """Says for each ticket whether its row matches it, or None if it has no row."""
    found = await tx.fetch(_SQL["rows"], [ticket.bet_id for ticket in accepted])
    stored = {(row[0], row[1]): tuple(row) for row in found}
    rows = [stored.get((t.bet_id, t.wallet_id)) for t in accepted]
    return [
        None if row is None else row == _row(Sold(t, fingerprint(t)))
        for t, row in zip(accepted, rows, strict=True)
    ]


async def find_tickets(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, Sold]:
    """Reads the stored tickets that have these ids. Some may have a verdict: see `taken`."""
    found = await _find_unchanged(tx, keys) if keys else {}
    others = [key for key in keys if key not in found]
    return found | await _find_and_check(tx, others) if others else found


async def _find_unchanged(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, Sold]:
    rows = await tx.fetch(_SQL["find_unchanged"], *zip(*keys, strict=True))
    try:
        found = [Sold(decode_acceptance(event), content, True) for event, content in rows]
    except msgspec.DecodeError:
        raise draw_damaged("a ticket") from None
    return {(each.ticket.wallet_id, each.ticket.bet_id): each for each in found}


async def _find_and_check(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, Sold]:
    rows = await tx.fetch(_SQL["find"], *zip(*keys, strict=True))
    found = {(row["wallet_id"], row["bet_id"]): sold for row in rows if (sold := _sold(row))}
    if len(found) < len(rows):
        raise draw_damaged("a ticket")
    return found


async def most_cards(tx: Transaction) -> int:
    """The number of cards on the largest ticket of any unfinished draw."""
    return int(await tx.fetchval(_SQL["most_cards"]))


async def count_cards(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, int]:
    rows = await tx.fetch(_SQL["count_cards"], *zip(*keys, strict=True))
    return {(wallet_id, bet_id): cards for wallet_id, bet_id, cards in rows}


async def cards_sold(tx: Transaction, draw_id: str) -> int:
    """The next card's number. It is beyond the cards of any ticket whose row is missing, too."""
    return int(await tx.fetchval(_SQL["cards_sold"], draw_id) or 0)


async def sales(tx: Transaction, draw_id: str) -> tuple[int, str]:
    """Counts the tickets so far, and adds up their stakes."""
    (row,) = await tx.fetch(_SQL["sales"], draw_id)
    return row[0], row[1]


async def entries(tx: Transaction, draw_id: str) -> list[Entry]:
    """Makes the draw's list. Raises a hold if a row is missing or has been altered."""
    await require_whole(tx, draw_id)
    unchanged = await tx.fetchval(_SQL["unchanged_entries"], draw_id)
    parts = [unchanged] if unchanged else await _checked_entries(tx, draw_id)
    return sorted(entries_in(parts), key=attrgetter("number"))


async def _checked_entries(tx: Transaction, draw_id: str) -> list[str]:
    parts = []
    async for page in _pages(tx, draw_id):
        if not all(map(_is_sound, page)):
            raise draw_damaged(f"a ticket of draw {draw_id}")
        parts += [f"[{row['entry']}]" for row in page]
    return parts


async def count_players(tx: Transaction, draw_id: str, most: int) -> int:
    return int(await tx.fetchval(_SQL["players"], draw_id, most))


async def unacknowledged(tx: Transaction, partitions: Collection[int]) -> list[BetKey]:
    """The ids of these partitions' tickets that are not known to be on the accepted topic."""
    return [(row[0], row[1]) for row in await tx.fetch(_SQL["unacknowledged"], list(partitions))]


async def to_acknowledge(tx: Transaction, keys: Sequence[BetKey]) -> list[Acceptance]:
    """Reads tickets in the order given. Raises a hold rather than let an altered one be sent."""
    found = await find_tickets(tx, keys)
    if not all(sold.is_intact or not sold.ticket.client_seed for sold in found.values()):
        raise draw_damaged("a ticket")
    return [found[key].ticket for key in keys if key in found]


async def unacknowledged_partition(tx: Transaction, draw_id: str) -> int | None:
    """Names a partition with a ticket of this draw not yet seen on the accepted topic."""
    partition: int | None = await tx.fetchval(_SQL["any_unacknowledged"], draw_id)
    return partition


async def pay_orders(tx: Transaction, draw_id: str) -> dict[int, list[bytes]]:
    """Builds a pay order for each ticket with no verdict, grouped by the ticket's partition."""
    orders = defaultdict(list)
    for wallet_id, bet_id, partition, content, is_recorded in await _unannounced(tx, draw_id):
        if not is_recorded:
            orders[partition].append(write_pay_order(wallet_id, bet_id, content))
    return orders


async def all_announced(tx: Transaction, draw_id: str) -> bool:
    """Whether every ticket has a verdict that is on an output topic, or had one that is lost.

    Raises a hold if a row is missing, or a listed ticket did not get what the draw's record gives.
    """
    if await _unannounced(tx, draw_id):
        return False
    unpayable, mispaid = await unhonoured(tx, (await draws.find(tx, [draw_id]))[draw_id])
    if unpayable:
        raise _tickets_missing(draw_id)
    if mispaid:
        raise HoldError(
            HoldReason.WRONG_AMOUNT,
            f"ticket {mispaid[0]} of draw {draw_id} was not paid what the draw's record gives; "
            f"{_REPLAY}, and with --claw-back if it was overpaid",
        )
    return True


async def _unannounced(tx: Transaction, draw_id: str) -> list[Record]:
    """Reads the draw's tickets whose ids have no verdict that is announced, archived or lost."""
    await require_whole(tx, draw_id)
    rows = {(row[0], row[1]): row for row in await tx.fetch(_SQL["unannounced"], draw_id)}
    used = await find_ids(tx, rows)
    return [row for key, row in rows.items() if key not in used]


async def unhonoured(tx: Transaction, draw: Draw) -> Unhonoured:
    """Compares the draw's list with the verdicts so far, and with their adjustments."""
    found = Unhonoured([], [])
    if draw.state not in (State.CLOSED, State.SETTLED):
        return found
    record = await draws.read_published(tx, draw)
    listed = await draws.read_list(tx, draw.draw_id)
    for start in range(0, len(listed), _ENTRIES_PER_PAGE):
        page = [
            (
                e.number,
                encode_event(e).decode(),
                record.owed(e.number, e.cards, e.stake_minor, e.picks),
            )
            for e in listed[start : start + _ENTRIES_PER_PAGE]
        ]
        terms = draw.draw_id, bytes.fromhex(draw.commitment), *zip(*page, strict=True)
        for number, is_paid in await tx.fetch(_SQL["unhonoured"], *terms):
            (found.mispaid if is_paid else found.unpayable).append(number)
    return found


async def lacks_rows(tx: Transaction, draw_id: str) -> bool:
    """Whether a card was acknowledged that no row has."""
    return bool(await tx.fetchval(_SQL["lacks_rows"], draw_id))


async def altered(tx: Transaction, draw_id: str) -> list[BetKey]:
    """The ids of the draw's rows that fail their own check."""
    return [
        (row["wallet_id"], row["bet_id"])
        async for page in _pages(tx, draw_id)
        for row in page
        if not _is_sound(row)
    ]


async def remove(tx: Transaction, keys: Collection[BetKey]) -> None:
    await tx.executemany(_SQL["remove"], list(keys))


async def give_up(tx: Transaction, draw: Draw, unpayable: Sequence[int]) -> None:
    """Lets the draw go on without its missing rows, and without paying these listed tickets."""
    await tx.execute(_SQL["give_up"], draw.draw_id)
    await add_nonces(tx, [(draw.commitment, number, number) for number in unpayable])


async def without_payout(tx: Transaction, draw: Draw, numbers: Sequence[int]) -> list[int]:
    rows = await tx.fetch(_SQL["without_payout"], bytes.fromhex(draw.commitment), numbers)
    return [row[0] for row in rows]


async def draw_of_player(tx: Transaction, wallet_id: str, player_id: str) -> str | None:
    """Names an unfinished draw in which the player has a ticket."""
    draw_id: str | None = await tx.fetchval(_SQL["draw_of_player"], wallet_id, player_id)
    return draw_id


async def require_whole(tx: Transaction, draw_id: str) -> None:
    """Raises a hold if the draw lacks a row."""
    if await lacks_rows(tx, draw_id):
        raise _tickets_missing(draw_id)


def _tickets_missing(draw_id: str) -> HoldError:
    return HoldError(
        HoldReason.ROW_DAMAGED, f"the ledger lacks tickets of draw {draw_id}; {_REPLAY}"
    )


async def _pages(tx: Transaction, draw_id: str) -> AsyncIterator[list[Record]]:
    after = -(2**63), "", ""
    while page := await tx.fetch(_SQL["page"], draw_id, *after, _ROWS_PER_PAGE):
        yield page
        after = page[-1]["number"], page[-1]["bet_id"], page[-1]["wallet_id"]


def _sold(row: Record) -> Sold | None:
    """Reads a row, unless its columns do not fit its event. An erased one has no client seed."""
    try:
        ticket = decode_acceptance(row["event"])
        if not ticket.client_seed:
            entries_in([f"[{row['entry']}]"])
        elif row[:-1] != _columns(ticket, row["fingerprint"]):
            return None
    except msgspec.DecodeError:
        return None
    return Sold(ticket, row["fingerprint"])


def _is_sound(row: Record) -> bool:
    sold = _sold(row)
    return sold is not None and (sold.is_intact or not sold.ticket.client_seed)
