"""The vault's part in an erasure: the secret behind pseudonyms, and the player's sealed seeds."""

import asyncio
from collections.abc import Collection, Iterable

from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import Action, LogEntry
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import seeds as store
from worker.stores.ledger.operator_log import pages, read_latest
from worker.stores.postgres.database import Transaction

PSEUDONYM_SECRET = "pseudonyms"


async def open_erasures(secrets: KeptSecrets, log: Iterable[LogEntry]) -> Erasures:
    """Reads the log's erasures, with the keys that it takes to recognise their players."""
    erasures = Erasures.from_log(log)
    return erasures.with_keys(await secrets.find(erasures.secrets))


class KnownErasures:
    """The erasures in the ledger's copy of the log. It reads them again only after a new one."""

    def __init__(self, secrets: KeptSecrets) -> None:
        self._secrets = secrets
        self._known: tuple[object, Erasures] = None, Erasures()
        self._reading = asyncio.Lock()

    async def open(self) -> Erasures:
        async with self._reading, self._secrets.database.transaction() as tx:
            if (latest := await read_latest(tx, Action.ERASE)) != self._known[0]:
                found = [each async for page in pages(tx) for each in Erasures.from_log(page).all]
                self._known = latest, Erasures(found)
        erasures = self._known[1]
        return erasures.with_keys(await self._secrets.find(erasures.secrets))


async def disown(
    tx: Transaction, keyring: Keyring, commitments: Collection[str], pseudonym: str
) -> None:
    """Seals the seeds again for the pseudonym, and queues them for the topic.

    The seeds must already be revealed. A worker caches an open seed's owner, and would go on
    settling that player's bets on it.
    """
    if not commitments:
        return
    keyring = keyring.as_used(await store.keys_for_sealing(tx, keyring.key_id))
    seeds = (await store.find(tx, commitments)).values()
    await store.put_back(tx, [keyring.reseal(seed, pseudonym) for seed in seeds])
    await store.queue_for_publishing(tx, commitments)
