"""The ledger's copy of the draws topic, and the draws that it adds up to.

Readers see a draw as of its latest published step, so nothing is shown that a restore could undo.
"""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

import msgspec

from worker.core.draws import keys
from worker.core.draws.amounts import Published
from worker.core.draws.beacon import Chain
from worker.core.draws.caps import cut_amounts
from worker.core.draws.keys import Records
from worker.core.draws.record import DECIDED, FINISHED, Draw, Entry, State
from worker.core.errors import FairsettleError, HoldError, HoldReason
from worker.core.games.canonical import fingerprint_of
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.rtp.figures import book_name
from worker.stores.ledger import games
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PAGE = 100


class Unfinished(NamedTuple):
    draw_id: str
    step: int
    due_at: datetime
    """When its next step is due."""


class Outlook(NamedTuple):
    """All that the caller must know to tell whether it has work."""

    log_version: object
    any_unpublished: bool
    unfinished: list[Unfinished]


class DrawPosition(NamedTuple):
    opened_at: datetime
    draw_id: str


class DrawFilter(NamedTuple):
    only_unfinished: bool = False
    game: str | None = None
    state: str | None = None


class DrawTotal(NamedTuple):
    game: str
    currency: str
    draws: int
    tickets: int
    sales_minor: int
    prizes_minor: int
    expected_minor: float
    guarantees_minor: int
    jackpots_minor: int


def draw_damaged(what: str) -> HoldError:
    return HoldError(
        HoldReason.ROW_DAMAGED,
        f"the ledger's record of {what} has been altered; run `fairsettle replay`, then again with "
        "--apply",
    )


async def find(tx: Transaction, draw_ids: Collection[str]) -> dict[str, Draw]:
    found = [_read_draw(row[0]) for row in await tx.fetch(_SQL["find"], list(draw_ids))]
    return {draw.draw_id: draw for draw in found}


async def page(tx: Transaction, before: DrawPosition, limit: int, wanted: DrawFilter) -> list[Draw]:
    """Reads the draws that were opened before the position given, the newest first."""
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # to use the filter's index
    rows = await tx.fetch(_SQL["page"], *before, *wanted, limit)
    return [_read_draw(row[0]) for row in rows]


async def lock(tx: Transaction, draw_ids: Collection[str], last_step: int) -> set[str]:
    """Locks the draws that have not gone beyond `last_step`, and returns their ids."""
    return {row[0] for row in await tx.fetch(_SQL["lock"], list(draw_ids), last_step)}


async def unfinished(tx: Transaction) -> list[Unfinished]:
    """Lists the unfinished draws, the soonest due first."""
    return [Unfinished(*row) for row in await tx.fetch(_SQL["unfinished"])]


async def outlook(tx: Transaction) -> Outlook:
    rows = await tx.fetch(_SQL["outlook"])
    return Outlook(rows[0][0], rows[0][1], [Unfinished(*row[2:]) for row in rows if row[2]])


async def any_opened(tx: Transaction) -> bool:
    return bool(await tx.fetchval(_SQL["any"]))


async def has_proved(tx: Transaction, chain: Chain) -> bool:
    """Whether any draw has had a verified round of this chain. It may read every draw."""
    return bool(await tx.fetchval(_SQL["has_proved"], msgspec.json.encode(chain).decode()))


async def read_values(tx: Transaction, wanted: Collection[str]) -> dict[str, str]:
    """Reads records by their keys, whether or not they are published."""
    return {row[0]: row[1] for row in await tx.fetch(_SQL["values"], list(wanted))}


async def read_rules(tx: Transaction, draw: Draw) -> Game | Hall:
    definition = await games.read_definition(tx, draw.game)
    if fingerprint_of(definition) != draw.fingerprint:
        key = keys.game_key(draw.game)  # 0.2.0 let a hall and a solo game share an id
        definition = (await read_values(tx, [key])).get(key, "")
    if fingerprint_of(definition) != draw.fingerprint:
        raise HoldError(
            HoldReason.ROW_DAMAGED,
            f"the row of `games` for {draw.game} is not what draw {draw.draw_id} was opened on; "
            "run `fairsettle replay --apply`. If this remains, first delete the row as a superuser",
        )
    return games.recorded_game(definition)


async def read_list(tx: Transaction, draw_id: str) -> list[Entry]:
    parts = await tx.fetch(_SQL["values_under"], keys.list_prefix(draw_id))
    try:
        return keys.entries_in(row[0] for row in parts)
    except msgspec.DecodeError:
        raise draw_damaged(f"draw {draw_id}") from None


async def read_published(tx: Transaction, draw: Draw) -> Published:
    rules, cut = await read_rules(tx, draw), {}
    if int(draw.cut_minor or 0) and not isinstance(rules, Hall):
        listed, cap_minor = await read_list(tx, draw.draw_id), int(draw.prize_cap_minor or 0)
        cut = cut_amounts(rules, listed, draw.balls or [], cap_minor)
    return Published(draw, rules, cut)


async def add(tx: Transaction, records: Records) -> None:
    """Queues new records for the topic. If a key exists, the transaction fails as a lost race."""
    await tx.execute(_SQL["add"], list(records), list(records.values()))


async def any_unpublished(tx: Transaction) -> bool:
    return bool(await tx.fetchval(_SQL["any_unpublished"]))


async def unpublished(tx: Transaction) -> dict[str, str]:
    """Reads a page of the publishing queue. Steps come after the lists they need."""
    rows = await tx.fetch(_SQL["unpublished_besides_steps"], _PAGE)
    if not rows:
        rows = await tx.fetch(_SQL["unpublished"], _PAGE)
    return {row[0]: row[1] for row in rows}


async def published_keys(tx: Transaction) -> set[str]:
    return {row[0] for row in await tx.fetch(_SQL["published_keys"])}


async def queue_all(tx: Transaction) -> None:
    await take_lock(tx)
    await tx.execute(_SQL["queue_all"])


async def take_lock(tx: Transaction) -> None:
    """Locks out others from copying the draws or accepted topic to the ledger, until `tx` ends."""
    await tx.execute(_SQL["take_lock"])


async def note_published(tx: Transaction, records: Records, *, overwrite: bool = False) -> None:
    """Stores records that the topic has, and advances their draws. Call `take_lock` first."""
    rows = await tx.fetch(_SQL["note_published"], list(records), list(records.values()), overwrite)
    for key in sorted(filter(keys.is_game, records)):
        if hall := _hall_in(records[key]):
            await games.fix(tx, hall, from_kafka=True)
    steps = [_read_draw(records[key]) for (key,) in rows if keys.is_step(key)]
    latest = {draw.draw_id: draw for draw in sorted(steps, key=lambda draw: draw.step)}
    await lock(tx, latest, FINISHED)
    was = {row[0]: row[1] for row in await tx.fetch(_SQL["steps"], list(latest))}
    moved = [draw for name, draw in latest.items() if draw.step >= was.get(name, 0)]
    if not moved:
        return
    index = [
        (
            d.draw_id,
            d.step,
            bytes.fromhex(d.commitment),
            d.opened_at,
            d.next_step_at,
            d.game,
            d.state,
        )
        for d in moved
    ]
    await tx.execute(_SQL["index"], *zip(*index, strict=True))
    await tx.execute(_SQL["delete_tickets"], [d.draw_id for d in moved if d.step == FINISHED])
    settled = [d for d in moved if d.state is State.SETTLED and was.get(d.draw_id, 0) < DECIDED]
    await tx.executemany(_SQL["add_to_totals"], list(map(_total_row, settled)))


def _hall_in(definition: str) -> Hall | None:
    try:
        rules = games.recorded_game(definition)
    except FairsettleError:
        return None
    return rules if isinstance(rules, Hall) else None


def _total_row(draw: Draw) -> tuple[object, ...]:
    amounts = int(draw.sales_minor), int(draw.prizes_minor or 0), draw.expected_minor
    extras = int(draw.guarantees_minor or 0), draw.jackpot_paid_minor
    book = book_name(draw.game, is_keno=not draw.stages), draw.currency
    return *book, draw.ticket_count, *amounts, *extras


async def read_totals(tx: Transaction) -> list[DrawTotal]:
    """Reads the totals by game and currency, the most played first.

    Rows with no sales, or with impossible amounts, are left out.
    """
    rows = await tx.fetch(_SQL["totals"])
    return [DrawTotal._make(int(x) if isinstance(x, Decimal) else x for x in row) for row in rows]


def _read_draw(value: str) -> Draw:
    try:
        return keys.decode_draw(value)
    except msgspec.DecodeError:
        raise draw_damaged("a draw") from None
