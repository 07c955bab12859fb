"""Secrets that the vault makes for its own use, and that never leave it.

Each is stored as a seed whose owner is the secret's name. So it is mirrored, checked, rekeyed and
restored as seeds are. It is no wallet's, so no bet can play on it, and `SealedSeed` gives it no
revealed state.
"""

import hmac
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from worker.core.events.seeds import SealedSeed, secret_owner
from worker.services.vault.keyring import Keyring, seed_damaged
from worker.services.vault.vault import Vault, new_seed
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.seed_topic import seeds_in
from worker.stores.ledger import seeds as store
from worker.stores.mirror import SEEDS
from worker.stores.postgres.database import Database


@dataclass(frozen=True)
class Secret:
    commitment: str
    """Names the secret, and gives nothing away."""
    key: bytes = field(repr=False)
    """32 bytes."""


@dataclass(frozen=True)
class KeptSecrets:
    database: Database
    cluster: Cluster
    vault: Vault

    async def current(self, name: str) -> Secret | None:
        """The secret of this name, if the database has one."""
        async with self.database.transaction(deadline=False) as tx:
            self.vault.keyring.require(await store.key_ids(tx))
            seed = await store.first_of_owner(tx, *secret_owner(name))
        return self._require(seed) if seed else None

    async def obtain(self, name: str) -> Secret:
        """Makes the secret if there is none, and returns it once the sealed-seeds topic has it."""
        await self.vault.check()  # an older database would make a second one
        owner, keyring = secret_owner(name), self.vault.keyring
        async with self.database.transaction(deadline=False) as tx:
            keyring = keyring.as_used(await store.keys_for_sealing(tx, keyring.key_id))
            await store.lock_secrets(tx)
            if (seed := await store.first_of_owner(tx, *owner)) is None:
                seed = keyring.seal(new_seed(*owner), datetime.now(UTC), False)
                await store.queue_for_publishing(tx, await store.insert(tx, [seed]))
        await self.vault.offer([seed])
        return self._require(seed)

    async def find(self, commitments: Collection[str]) -> dict[str, bytes | None]:
        """Finds the keys of these secrets, on the topic if a restore has lost their rows.

        The key is None if neither place has the secret intact.
        """
        if not commitments:
            return {}
        keyring = self.vault.keyring
        async with self.database.transaction() as tx:
            keyring.require(await store.key_ids(tx))
            stored = await store.find(tx, commitments)
        keys = {name: _key(keyring, stored.get(name)) for name in commitments}
        if lacking := {name for name, key in keys.items() if key is None}:
            published = await self._published(lacking)
            keys |= {seed.commitment: key for seed in published if (key := _key(keyring, seed))}
            keyring.require(seed.key_id for seed in published if not keys[seed.commitment])
        return keys

    async def _published(self, commitments: set[str]) -> list[SealedSeed]:
        unread = await SEEDS.look(self.cluster, self.database, whole=True)
        return [
            seed
            async for _, batch in unread.batches()
            for seed in seeds_in(batch)
            if seed.commitment in commitments
        ]

    def _require(self, seed: SealedSeed) -> Secret:
        if (key := _key(self.vault.keyring, seed)) is None:
            raise seed_damaged(seed.commitment)
        return Secret(seed.commitment, key)


def _key(keyring: Keyring, seed: SealedSeed | None) -> bytes | None:
    """Derives the key from the seed's text, so that no round drawn on that text says anything."""
    text = keyring.find_secret(seed) if seed and seed.is_kept_secret else None
    return None if text is None else hmac.digest(b"fairsettle secret", text.encode(), "sha256")
