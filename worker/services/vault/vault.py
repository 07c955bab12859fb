"""Creating, importing and revealing seeds.

Each change goes to Postgres first, queued there for the sealed-seeds topic. A commitment or a
secret is handed out only once both have it, so no restore can forget what a player has seen.

Someone without the key may be able to write to Postgres, so a row is checked before it is believed.
A secret is disclosed only for a proved reveal, and only an intact row is published.
"""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from datetime import UTC, datetime

import structlog
from msgspec.structs import replace

from worker.core.errors import FairsettleError, HoldError, HoldReason, UnavailableError
from worker.core.events.seeds import SealedSeed, Seed, SeedView
from worker.services.vault.admission import refuse_chained, refuse_unfit
from worker.services.vault.keyring import Keyring, seed_damaged
from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.in_flight import InFlight
from worker.stores.kafka.publisher import Publisher
from worker.stores.kafka.records import Batch
from worker.stores.kafka.seed_topic import seed_record, seeds_in
from worker.stores.ledger import seeds as store
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.verdicts import highest_nonces, nonce_is_answered
from worker.stores.mirror import REVEAL_PROOFS, SEEDS, Mirror
from worker.stores.postgres.database import Database, Transaction

CHUNK = 2000
MOST_OPENED = 100_000  # about 40 MB

log = structlog.get_logger()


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
        self._in_flight = InFlight(cluster)
        self._checking = asyncio.Lock()
        self._proving = asyncio.Lock()
        self._opened: dict[str, Seed] = {}
        self._withheld: set[str] = set()

    @classmethod
    @contextlib.asynccontextmanager
    async def open(
        cls, database: Database, kafka: KafkaSettings, keyring: Keyring
    ) -> AsyncIterator["Vault"]:
        publisher = Publisher(kafka, kafka.topics.seeds)
        async with contextlib.aclosing(publisher), Cluster(kafka) as cluster:
            yield cls(database, cluster, publisher, keyring)

    async def create(self, wallet_id: str, player_id: str) -> SealedSeed:
        """Makes and stores a random seed, which nobody outside the vault knows."""
        (stored,) = await self.create_many([(wallet_id, player_id)])
        return stored

    async def create_many(self, owners: Sequence[tuple[str, str]]) -> list[SealedSeed]:
        """Makes a seed for each (wallet, player), in as few round trips as a single seed takes."""
        stored, _ = await self._add([new_seed(*owner) for owner in owners], imported=False)
        return stored

    async def add(self, seeds: Sequence[Seed]) -> tuple[list[SealedSeed], int]:
        """Imports seeds. Returns them as stored, and how many were new.

        Adding one again changes nothing. Call `check` first: an older database would take a
        revealed seed for a new one.
        """
        refuse_unfit(seeds)
        return await self._add(seeds, imported=True)

    async def _add(self, seeds: Sequence[Seed], *, imported: bool) -> tuple[list[SealedSeed], int]:
        if not seeds:
            return [], 0
        now = datetime.now(UTC)
        async with self._database.transaction() as tx:
            keyring = self.keyring.as_used(await store.keys_for_sealing(tx, self.keyring.key_id))
            sealed = [keyring.seal(seed, now, imported) for seed in seeds]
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
            if imported:
                await refuse_chained(tx, seeds, added)
            await store.queue_for_publishing(tx, added)
        await self._publish(stored.values())
        return [stored[commitment] for commitment in commitments], len(added)

    async def find(self, commitment: str, wallet_id: str | None) -> SealedSeed:
        """Finds a seed. With a `wallet_id`, another wallet's seed is reported as missing."""
        async with self._database.transaction() as tx:
            seed = (await store.find(tx, [commitment])).get(commitment)
        if seed is None or seed.is_kept_secret or wallet_id not in (None, seed.wallet_id):
            raise NoSuchSeedError
        return seed

    async def reveal(
        self, commitment: str, wallet_id: str | None, after_nonce: int | None = None
    ) -> SealedSeed:
        """Closes the seed to play permanently. `disclose` then gives its secret."""
        seed = await self.find_for_reveal(commitment, wallet_id, after_nonce)
        if self.keyring.is_revealed(seed):
            return seed
        async with self._database.transaction() as tx:
            return await self.close(tx, seed, after_nonce)

    async def find_for_reveal(
        self, commitment: str, wallet_id: str | None, after_nonce: int | None = None
    ) -> SealedSeed:
        """Finds a seed to reveal.

        For an open one, it raises if the row is damaged, or if a bet that was taken over HTTP with
        a nonce up to `after_nonce` still waits on the bets topic.
        """
        seed = await self._with_proof(await self.find(commitment, wallet_id))
        if not self.keyring.is_revealed(seed):
            self.keyring.open(seed)  # with the wrong key, fail before the seed is closed
            if not self.keyring.is_intact(seed):
                raise seed_damaged(commitment)
            if after_nonce is not None:
                await self._require_none_in_flight(seed, after_nonce)
        return seed

    async def _require_none_in_flight(self, seed: SealedSeed, after_nonce: int) -> None:
        marks = (await self._database.ask(read_marks)).values()
        recorded = {(each.topic_id, each.partition): each.recorded for each in marks}
        nonce = await self._in_flight.lowest_nonce(seed.wallet_id, seed.commitment, recorded)
        if nonce is not None and nonce <= after_nonce:
            raise _no_verdict_yet(nonce)

    async def close(self, tx: Transaction, seed: SealedSeed, after_nonce: int | None) -> SealedSeed:
        """Stores the reveal of a seed that `find_for_reveal` gave, and queues it for the topic."""
        commitment = seed.commitment
        if after_nonce is not None and not await nonce_is_answered(
            tx, seed.wallet_id, commitment, after_nonce
        ):
            raise _no_verdict_yet(after_nonce)
        await store.lock_for_reveal(tx, commitment)  # so the time is after every settlement's
        await store.reveal(tx, [self.keyring.reveal(seed, datetime.now(UTC))])
        await store.queue_for_publishing(tx, [commitment])
        return (await store.find(tx, [commitment]))[commitment]

    async def disclose(self, seed: SealedSeed) -> str | None:
        """The secret of a revealed seed, and None for any other."""
        return (await self.disclose_many([seed])).get(seed.commitment)

    async def view(self, seed: SealedSeed) -> SeedView:
        """The seed as its wallet sees it, with its secret and last nonce if it is revealed."""
        if (secret := await self.disclose(seed)) is None:
            return SeedView.of(replace(seed, revealed_at=None))
        async with self._database.transaction() as tx:
            last_nonces = await highest_nonces(tx, [seed.commitment])
        return SeedView.of(seed, secret, last_nonces.get(seed.commitment))

    async def disclose_many(self, seeds: Iterable[SealedSeed]) -> dict[str, str]:
        """Returns the revealed seeds' secrets, by commitment, once the topic has their reveals.

        This is the only way that a secret leaves the process.
        """
        closed = [seed for seed in seeds if seed.revealed_at]
        opened = {seed.commitment: self.keyring.open(seed).secret for seed in closed}
        proved = [await self._with_proof(seed) for seed in closed]
        revealed = list(filter(self.keyring.is_revealed, proved))
        if revealed:
            await self._publish(revealed)
        return {seed.commitment: opened[seed.commitment] for seed in revealed}

    async def offer(self, seeds: Iterable[SealedSeed]) -> list[SealedSeed]:
        """Returns the seeds that can still be played, once the topic has them.

        A wallet may then show their commitments at once.
        """
        playable = [seed for seed in seeds if not self.keyring.open(seed).revealed]
        if playable:
            await self._publish(playable)
        return playable

    async def seeds_for_play(self, tx: Transaction, commitments: set[str]) -> dict[str, Seed]:
        """Opens the seeds for a batch, and locks them so that none is revealed until `tx` ends.

        Secrets are cached, but whether a seed is still open is always read from Postgres.
        """
        opened = self._opened
        seeds = {name: opened[name] for name in commitments if name in opened}
        if seeds:
            for name in await store.lock_known(tx, seeds):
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
        """Publishes the queued seeds, such as those left by a process that died."""
        await self._prove_published_reveals()
        after = ""
        while True:
            async with self._database.transaction() as tx:
                queued = await store.lock_next_queued(tx, after, CHUNK)
                await self._send(tx, queued)
            if len(queued) < CHUNK:
                return
            after = queued[-1]

    async def flush(self) -> None:
        """Returns once all that is queued now is on the topic, whoever is sending it."""
        await self.publish_queued()
        async with self._database.transaction() as tx:
            withheld = await self._send(tx, await store.lock_all_queued(tx))
        if withheld:
            raise withheld[0]

    async def check(self) -> None:
        """Raises a hold if we lack a key, or Postgres lacks a seed or reveal that the topic has."""
        async with self._checking:  # concurrent callers need not read the same records twice
            await self._read_on(SEEDS, _compare)

    async def _read_on(
        self, mirror: Mirror, take: Callable[[Transaction, Batch], Awaitable[None]]
    ) -> None:
        self.keyring.require(await self._database.ask(store.key_ids))
        await (await mirror.follow(self._cluster, self._database)).copy(take)

    async def _publish(self, seeds: Iterable[SealedSeed]) -> None:
        """Publishes any of these seeds that are queued, and returns once the topic has them all."""
        wanted = {seed.commitment: seed for seed in seeds}
        async with self._database.transaction() as tx:
            withheld = await self._send(tx, await store.lock_queued(tx, wanted))
            # An empty queue proves nothing if a failover has lost the change along with its entry.
            stored = await store.find(tx, wanted)
        if withheld:
            raise withheld[0]
        if any(lacks(stored.get(name), seed) for name, seed in wanted.items()):
            raise UnavailableError("Postgres lost a change that it had confirmed; ask again")

    async def _send(self, tx: Transaction, commitments: list[str]) -> list[HoldError]:
        """Publishes the intact rows. The others stay queued, and it returns an error for each.

        Compaction keeps only a seed's last record, so a bad one would destroy the good copy.
        """
        if not commitments:
            return []
        seeds = await store.find(tx, commitments)
        faults = {name: fault for name, seed in seeds.items() if (fault := self._fault(seed))}
        if sound := [seed for name, seed in seeds.items() if name not in faults]:
            await self._publisher.publish(map(seed_record, sound))
        await store.unqueue(tx, set(commitments) - faults.keys())
        for name in faults.keys() - self._withheld:
            log.warning("seed not published", detail=str(faults[name]))
        self._withheld = self._withheld.difference(commitments) | faults.keys()
        return list(faults.values())

    def _fault(self, seed: SealedSeed) -> HoldError | None:
        if not self.keyring.is_intact(seed):
            return seed_damaged(seed.commitment)
        if seed.revealed_at and not self.keyring.is_revealed(seed):
            return HoldError(HoldReason.SEED_DAMAGED, unproved_reveal(seed.commitment))
        return None

    async def _with_proof(self, seed: SealedSeed) -> SealedSeed:
        """Returns the seed, adding a missing reveal proof if the topic confirms the reveal."""
        if seed.revealed_at is None or self.keyring.is_revealed(seed):
            return seed
        await self._prove_published_reveals()
        return await self.find(seed.commitment, None)

    async def _prove_published_reveals(self) -> None:
        """Adds the proof to reveals made by release 0.1.0, which wrote none.

        Their records on the topic are the evidence. This has a mark of its own, because that
        release moved the one that `check` uses.
        """
        async with self._proving:
            await self._read_on(REVEAL_PROOFS, self._prove)

    async def _prove(self, tx: Transaction, batch: Batch) -> None:
        times = {s.commitment: s.revealed_at for s in seeds_in(batch) if s.revealed_at}
        # A row that is missing, open or damaged gets its proof from the replay that repairs it.
        unproved = [
            self.keyring.reveal(seed, times[name])
            for name, seed in sorted((await store.find(tx, times)).items())
            if seed.revealed_at and not seed.reveal_proof and self.keyring.find_secret(seed)
        ]
        await store.reveal(tx, unproved)


def _no_verdict_yet(nonce: int) -> SeedConflictError:
    return SeedConflictError(f"the bet with nonce {nonce} has no verdict yet; ask again shortly")


def unproved_reveal(commitment: str) -> str:
    return (
        f"seed {commitment} is marked as revealed, but not by the vault; it stays closed, "
        f"and `fairsettle seeds reveal {commitment}` makes the reveal real"
    )


def lacks(stored: SealedSeed | None, seed: SealedSeed) -> bool:
    return stored is None or bool(seed.revealed_at and not stored.revealed_at)


def _is_stale(published: SealedSeed, stored: SealedSeed) -> bool:
    """Whether the topic's record is out of date, so that the row should be published again.

    A row with another origin does not count, since no later state of a seed changes its origin.
    """
    if changes_origin(published, stored):
        return False
    return replace(published, reveal_proof=stored.reveal_proof) != stored


def changes_origin(published: SealedSeed, stored: SealedSeed) -> bool:
    """Whether the row and the topic's record disagree on when or how the seed was made.

    A record with no `imported` field says nothing on that point: release 0.1.0 drops the field.
    """
    if published.created_at != stored.created_at:
        return True
    return published.imported not in (None, stored.imported)


async def _compare(tx: Transaction, batch: Batch) -> None:
    published = seeds_in(batch)
    stored = await store.find(tx, {seed.commitment for seed in published})
    latest: dict[str, SealedSeed] = {}
    for seed in published:
        known = stored.get(seed.commitment)
        if lacks(known, seed):
            raise HoldError(
                HoldReason.VAULT_BEHIND,
                f"the database lacks {'the reveal of ' if known else ''}seed {seed.commitment}, "
                "so it is older than the sealed-seeds topic; "
                "run `fairsettle replay --since-backup --apply`",
            )
        latest[seed.commitment] = seed
    # A delayed send can land after a newer one, and compaction would then keep the stale record.
    if stale := [name for name, seed in latest.items() if _is_stale(seed, stored[name])]:
        await store.queue_for_publishing(tx, stale)
