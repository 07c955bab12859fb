"""Takes a player's id out of their sealed seeds."""

from collections.abc import Sequence

from worker.ledger import seeds as store
from worker.ledger.database import Transaction
from worker.vault.keyring import Keyring


async def disown(
    tx: Transaction, keyring: Keyring, commitments: Sequence[str], pseudonym: str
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
