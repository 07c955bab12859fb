"""Changes the controls, and waits until every worker is applying the change."""

from collections.abc import Callable

from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Author, Change
from worker.core.settlement.controls import Controls
from worker.polling import polling
from worker.stores.ledger import operator_log as store
from worker.stores.postgres.database import Database

_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 5


async def change_controls(
    database: Database, author: Author, plan: Callable[[Controls], list[Change]]
) -> tuple[list[Change], Controls]:
    """Calls `plan` with the controls in force, and logs its changes.

    Returns those changes, and the new controls.
    """
    async with database.transaction() as tx:
        await store.take_lock(tx)
        changes = plan(await store.read_controls(tx))
        for change in changes:
            await store.write_entry(tx, author, change)
        controls = await store.read_controls(tx)
    await _outlast_open_batches(database)
    return changes, controls


async def _outlast_open_batches(database: Database) -> None:
    """Waits for the batches that were open when the controls changed.

    Later batches read the new controls. This takes no lock, so a frozen worker delays only this
    command, and no other worker.
    """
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
