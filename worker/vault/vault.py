"""Creating, importing and revealing seeds.

Each change goes to Postgres first, queued there for the sealed-seeds topic. A commitment or a
secret is handed out only once both have it, so no restore can forget what a player has seen.
"""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import UTC, datetime

from worker.broker.cluster import Cluster
from worker.broker.publisher import Publisher
from worker.broker.seed_topic import read_seeds, seed_record
from worker.errors import FairsettleError, HoldError, UnavailableError
from worker.events.seeds import SealedSeed, Seed
from worker.ledger import seeds as store
from worker.ledger.database import Database, Transaction
from worker.ledger.verdicts import nonce_is_answered
from worker.settings import KafkaSettings
from worker.vault.keyring import Keyring

CHUNK = 2000
MOST_OPENED = 100_000  # about 40 MB


class NoSuchSeedError(FairsettleError):
    def __init__(self) -> None:
        super().__init__("no seed has this commitment")


class SeedConflictError(FairsettleError):
    """The request is well formed, but the seed's state does not allow it."""


def new_seed(wallet_id: str, player_id: str) -> Seed:
    return Seed(wallet_id, player_id, secrets.token_hex(32))


class Vault:
    def __init__(
        self, database: Database, cluster: Cluster, publisher: Publisher, keyring: Keyring
    ) -> None:
        self.keyring = keyring
        self._database = database
        self._cluster = cluster
        self._publisher = publisher
        self._checking = asyncio.Lock()
        self._opened: dict[str, Seed] = {}

    @classmethod
    @contextlib.asynccontextmanager
    async def open(
        cls, database: Database, kafka: KafkaSettings, keyring: Keyring
    ) -> AsyncIterator["Vault"]:
        publisher = Publisher(kafka, kafka.topics.seeds)
        async with contextlib.aclosing(publisher), Cluster(kafka) as cluster:
            yield cls(database, cluster, publisher, keyring)

    async def add(self, seeds: Sequence[Seed]) -> tuple[list[SealedSeed], int]:
        """The seeds as stored, and how many were new. Adding one again changes nothing.

        Before adding seeds that were not made just now, call `check`: an older database would
        take a revealed seed for a new one.
        """
        if not seeds:
            return [], 0
        now = datetime.now(UTC)
        async with self._database.transaction() as tx:
            keyring = self.keyring.as_used(await store.keys_for_sealing(tx, self.keyring.key_id))
            sealed = [keyring.seal(seed, now) for seed in seeds]
            commitments = [seed.commitment for seed in sealed]
            added = await store.insert(tx, sealed)
            stored = await store.find(tx, commitments)
            for seed in sealed:
                owner = stored[seed.commitment]
                if (owner.wallet_id, owner.player_id) != (seed.wallet_id, seed.player_id):
                    raise SeedConflictError(
                        f"seed {seed.commitment} already belongs to another wallet or player; "
                        "give each player a seed of their own"
                    )
            await store.queue_for_publishing(tx, added)
        await self._publish(stored.values())
        return [stored[commitment] for commitment in commitments], len(added)

    async def find(self, commitment: str, wallet_id: str | None) -> SealedSeed:
        """To a wallet, another wallet's seed does not exist. None may see them all."""
        async with self._database.transaction() as tx:
            seed = (await store.find(tx, [commitment])).get(commitment)
        if seed is None or wallet_id not in (None, seed.wallet_id):
            raise NoSuchSeedError
        return seed

    async def reveal(
        self, commitment: str, wallet_id: str | None, after_nonce: int | None = None
    ) -> SealedSeed:
        """Closes the seed to play, for good. `disclose` then gives its secret."""
        seed = await self.find(commitment, wallet_id)
        if seed.revealed_at:
            return seed
        self.keyring.open(seed)  # with the wrong key, fail before the seed is closed
        async with self._database.transaction() as tx:
            if after_nonce is not None and not await nonce_is_answered(
                tx, seed.wallet_id, commitment, after_nonce
            ):
                raise SeedConflictError(
                    f"the bet with nonce {after_nonce} has no verdict yet; ask again shortly"
                )
            await store.lock_for_reveal(tx, commitment)  # so the time is after every settlement's
            await store.reveal(tx, commitment, datetime.now(UTC))
            await store.queue_for_publishing(tx, [commitment])
            return (await store.find(tx, [commitment]))[commitment]

    async def disclose(self, seed: SealedSeed) -> str | None:
        """The secret of a revealed seed. This is the only way that one leaves the process."""
        if seed.revealed_at is None:
            return None
        await self._publish([seed])
        return self.keyring.open(seed).secret

    async def seeds_for_play(self, tx: Transaction, commitments: set[str]) -> dict[str, Seed]:
        """None of them can be revealed until `tx` ends. Postgres alone says which are open."""
        opened = self._opened
        seeds = {name: opened[name] for name in commitments if name in opened}
        for name in await store.lock_known(tx, seeds) if seeds else ():
            del seeds[name]
        if others := commitments - seeds.keys():
            locked = await store.lock_for_play(tx, others)
            fresh = {name: self.keyring.open(seed) for name, seed in locked.items()}
            if len(opened) > MOST_OPENED:
                opened.clear()
            opened |= {name: seed for name, seed in fresh.items() if not seed.revealed}
            seeds |= fresh
        return seeds

    async def publish_queued(self) -> None:
        """Finishes what a process that died between Postgres and Kafka began."""
        while True:
            async with self._database.transaction() as tx:
                queued = await store.take_any_queued(tx, CHUNK)
                await self._send(tx, queued)
            if len(queued) < CHUNK:
                return

    async def flush(self) -> None:
        """Returns once all that is queued now is on the topic, whoever is sending it."""
        await self.publish_queued()
        async with self._database.transaction() as tx:
            await self._send(tx, await store.take_all_queued(tx))

    async def check(self) -> None:
        """Holds unless we have the key, and Postgres knows all that the topic knows."""
        async with self._checking:  # every lane asks at once, and one reading serves them all
            await self._check()

    async def _check(self) -> None:
        topic = await self._cluster.topic(self._cluster.settings.topics.seeds)
        async with self._database.transaction() as tx:
            self.keyring.require(await store.key_ids(tx))
            if not (marks := await store.read_marks(tx, topic.id)):
                await store.leave_old_topic(tx, topic.id)
        for partition in topic.partitions:
            start = marks.get(partition, 0)
            async for published, end in read_seeds(self._cluster, partition, start):
                async with self._database.transaction() as tx:
                    await _compare(tx, published)
                    await store.set_mark(tx, partition, topic.id, end)

    async def _publish(self, seeds: Iterable[SealedSeed]) -> None:
        """Returns once the topic has all that these say."""
        wanted = {seed.commitment: seed for seed in seeds}
        async with self._database.transaction() as tx:
            await self._send(tx, await store.take_queued(tx, wanted))
            # An empty queue proves nothing if a failover has lost the change along with its entry.
            stored = await store.find(tx, wanted)
        if any(_lacks(stored.get(name), seed) for name, seed in wanted.items()):
            raise UnavailableError("Postgres lost a change that it had confirmed; ask again")

    async def _send(self, tx: Transaction, commitments: list[str]) -> None:
        if commitments:
            seeds = await store.find(tx, commitments)
            await self._publisher.publish(map(seed_record, seeds.values()))


def _lacks(stored: SealedSeed | None, seed: SealedSeed) -> bool:
    return stored is None or bool(seed.revealed_at and not stored.revealed_at)


async def _compare(tx: Transaction, published: list[SealedSeed]) -> None:
    stored = await store.find(tx, {seed.commitment for seed in published})
    latest: dict[str, SealedSeed] = {}
    for seed in published:
        known = stored.get(seed.commitment)
        if _lacks(known, seed):
            raise HoldError(
                "vault_behind",
                f"the database lacks {'the reveal of ' if known else ''}seed {seed.commitment}, "
                "so it is older than the sealed-seeds topic; run `fairsettle replay --apply`",
            )
        latest[seed.commitment] = seed
    # A delayed send can land after a newer one, and compaction would then keep the stale record.
    if stale := [name for name, seed in latest.items() if seed != stored[name]]:
        await store.queue_for_publishing(tx, stale)
