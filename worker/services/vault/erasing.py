"""The vault's part in an erasure: the secret behind pseudonyms, and the player's sealed seeds."""

from collections.abc import Collection, Iterable

from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import Action, LogEntry
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import seeds as store
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Transaction

PSEUDONYM_SECRET = "pseudonyms"


async def open_erasures(secrets: KeptSecrets, log: Iterable[LogEntry]) -> Erasures:
    """Reads the log's erasures, with the keys that it takes to recognise their players."""
    erasures = Erasures.from_log(log).all
    return Erasures(erasures, await secrets.find({e.keyed_by for e in erasures if e.keyed_by}))


async def read_erasures(secrets: KeptSecrets) -> Erasures:
    """Opens the erasures in the ledger's copy of the log."""
    async with secrets.database.transaction() as tx:
        log = await read_entries(tx, [Action.ERASE])
    return await open_erasures(secrets, log)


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
