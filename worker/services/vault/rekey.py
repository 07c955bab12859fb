"""Moving the vault to a new key while it is in use.

Postgres lists the keys in use, and every process must have them all. The new key joins the list
before it seals anything, and the old ones leave it only once neither Postgres nor the latest
records of the sealed-seeds topic need them. So a run may stop at any point.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from msgspec import Struct

from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Action, Author, Change
from worker.services.controls.log import logged
from worker.services.vault.keyring import Keyring
from worker.services.vault.vault import Vault
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import seeds as store
from worker.stores.ledger import topic_indexes
from worker.stores.ledger.operator_log import write_entry
from worker.stores.postgres.database import Database, Transaction, retry_races

_CHUNK = 500  # seeds per transaction; a batch may have to wait for one such transaction
_RETRY_SECONDS = 0.05
_NOBODY = Author("not given", "not given")


class Rekeyed(Struct):
    key_id: str
    resealed: int
    retired: list[str]


async def rekey(
    cluster: Cluster,
    database: Database,
    vault: Vault,
    reseal_others: Callable[[Transaction, Keyring], Awaitable[None]],
    show_progress: Callable[[int, int], None],
    author: Author = _NOBODY,
) -> Rekeyed:
    """Reseals every seed with the keyring's first key, and retires the other keys.

    `reseal_others` does the same for whatever else the vault's keys encrypt.
    """
    keyring, resealed = vault.keyring, 0
    await vault.check()
    await retry_races(partial(_switch, cluster, database, keyring, author))
    while left := await _count_left(database, keyring):
        total = resealed + left
        async for count in _sweep(database, keyring):
            await vault.publish_queued()
            show_progress(resealed := resealed + count, total)
        await asyncio.sleep(_RETRY_SECONDS)  # for the seeds that were being played
    await vault.check()  # queues any seed whose older record landed after its newer
    await retry_races(vault.flush)
    async with database.transaction() as tx:
        await reseal_others(tx, keyring)
    retired = await retry_races(partial(_retire, cluster, database, keyring, author))
    return Rekeyed(keyring.key_id, resealed, sorted(retired))


async def _count_left(database: Database, keyring: Keyring) -> int:
    """Counts the seeds under other keys. It scans them all, so it has no deadline or lock."""
    async with database.transaction(deadline=False) as tx:
        return await store.count_under_others(tx, keyring.key_id)


async def _switch(cluster: Cluster, database: Database, keyring: Keyring, author: Author) -> None:
    async with logged(cluster, database) as tx:
        await store.lock_keys(tx)
        keyring.require(before := await store.key_ids(tx))
        await store.drop_keys(tx, [keyring.key_id])  # if it is listed, it moves to the end
        await store.add_key(tx, keyring.key_id)
        await write_entry(tx, author, _change(Action.REKEY, keyring, before, before))


async def _sweep(database: Database, keyring: Keyring) -> AsyncIterator[int]:
    after = ""
    while True:
        async with database.transaction(deadline=False) as tx:
            await _require_turn(tx, keyring)
            if not (seeds := await store.lock_for_rekey(tx, keyring.key_id, after, _CHUNK)):
                return
            await store.reseal(tx, list(map(keyring.reseal, seeds)))
            await store.queue_for_publishing(tx, [seed.commitment for seed in seeds])
        after = seeds[-1].commitment
        yield len(seeds)


async def _retire(
    cluster: Cluster, database: Database, keyring: Keyring, author: Author
) -> set[str]:
    async with logged(cluster, database) as tx:
        await store.lock_keys(tx)
        await _require_turn(tx, keyring)
        before = await store.key_ids(tx)
        others = before - {keyring.key_id}
        await store.drop_keys(tx, others)
        if others:  # they may open it, and it can be made again
            await topic_indexes.drop_all(tx)
        await write_entry(tx, author, _change(Action.REKEY_FINISHED, keyring, before, set()))
        return others


def _change(action: Action, keyring: Keyring, before: set[str], kept: set[str]) -> Change:
    """Builds the entry for the operators' log, which names keys only by their ids."""
    after = sorted({*kept, keyring.key_id})
    return Change(action, {"key_id": keyring.key_id}, {"keys": sorted(before)}, {"keys": after})


async def _require_turn(tx: Transaction, keyring: Keyring) -> None:
    if (current := (await store.keys_for_sealing(tx, keyring.key_id))[-1]) != keyring.key_id:
        raise FairsettleError(
            f"another `seeds rekey` or a replay has moved the vault to key {current}; "
            "let it finish, then run this again"
        )
