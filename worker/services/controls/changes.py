"""Changes the controls, and waits until every worker is applying the change."""

import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial

from worker.core.errors import FairsettleError, UnavailableError
from worker.core.events.log_entry import Author, Change
from worker.core.settlement.controls import Controls
from worker.polling import polling
from worker.services.controls.log import logged
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import operator_log as store
from worker.stores.postgres.database import Database, Transaction

_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 5


async def change_controls(
    cluster: Cluster, database: Database, author: Author, plan: Callable[[Controls], list[Change]]
) -> tuple[list[Change], Controls]:
    """Calls `plan` with the controls in force, and logs its changes.

    Returns those changes, and the new controls. With Kafka down the changes are still made, so
    that they bind the backlog.
    """
    begin = partial(_outlasting_open_batches, database)
    async with logged(cluster, database, begin, despite=(UnavailableError,)) as tx:
        await store.take_lock(tx)
        changes = plan(await store.read_controls(tx))
        for change in changes:
            await store.write_entry(tx, author, change)
        return changes, await store.read_controls(tx)


@contextlib.asynccontextmanager
async def _outlasting_open_batches(database: Database) -> AsyncIterator[Transaction]:
    """Opens a transaction and, after it, waits for the batches that were open when it committed.

    Later batches read the new controls. This takes no lock, so a frozen worker delays only this
    command, and no other worker.
    """
    async with database.transaction() as tx:
        yield tx
    earlier = await database.ask(store.open_batches)
    if await _have_ended(database, earlier):
        return
    async with database.transaction() as tx:
        await store.end_silent_batches(tx, earlier)
    if not await _have_ended(database, earlier):
        raise FairsettleError(
            "the change is made, but a batch that began before it is still open and may yet be "
            "paid; check the workers and Postgres, then run this again"
        )


async def _have_ended(database: Database, batches: set[str]) -> bool:
    async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
        if not batches & await database.ask(store.open_batches):
            return True
    return False
