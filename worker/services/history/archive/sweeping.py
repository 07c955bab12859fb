"""Judges the files that no manifest lists. One is deleted only if no bet would be lost with it."""

import asyncio
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from worker.core.events.answers import Event, Rejection
from worker.core.events.erasure import Erasures
from worker.core.events.identity import verdict_id
from worker.services.history.archive.catalogue import Survey
from worker.stores.archive.access import DamagedFileError
from worker.stores.ledger.archived_bets import NO_SEGMENT, find_used
from worker.stores.ledger.verdicts import first_verdicts
from worker.stores.postgres.database import Database

if TYPE_CHECKING:
    from worker.stores.archive.store import Store


class Leftover(NamedTuple):
    path: str
    is_spare: bool = True
    """Every bet in it has a verdict in the ledger or in a listed file."""
    names_erased: bool = False


async def find_leftovers(
    store: "Store", database: Database, found: Survey, erasures: Erasures, revised: Collection[str]
) -> list[Leftover]:
    """Judges the unlisted files, except those that a segment's missing files may be made from.

    The earlier files of the segments just `revised` are known to be spare.
    """
    needed = tuple(segment.name for segment in found.segments if found.missing(segment))
    spare = {path for name, paths in found.replaced().items() if name in revised for path in paths}
    return [
        await _judge(store, database, path, erasures)
        if path.endswith(".parquet") and path not in spare
        else Leftover(path)
        for path in found.unlisted()
        if not path.rpartition("/")[2].startswith(needed)
    ]


async def _judge(store: "Store", database: Database, path: str, erasures: Erasures) -> Leftover:
    is_spare, names_erased = True, False
    pages = store.pages_of(path)
    try:
        while page := await asyncio.to_thread(next, pages, None):
            is_spare = is_spare and await _are_answered(database, page)
            names_erased = names_erased or any(erasures.scrub(event) != event for event in page)
    except DamagedFileError:  # it is gone, or nothing can read it
        return Leftover(path)
    return Leftover(path, is_spare, names_erased)


async def _are_answered(database: Database, events: list[Event]) -> bool:
    # A conflict names a bet too, but is no copy of its verdict, which may be yet to come.
    moving_money = (e for e in events if not isinstance(e, Rejection) or e.refund)
    keys = {(e.wallet_id, e.bet_id) for e in moving_money if e.wallet_id and e.bet_id}
    ids = {verdict_id(*key) for key in keys}
    async with database.transaction() as tx:
        ids -= {verdict.event_id for verdict in await first_verdicts(tx, keys)}
        used = await find_used(tx, list(ids))
    return ids == {each.event_id for each in used.values() if each.segment_id != NO_SEGMENT}
