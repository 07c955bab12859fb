"""Keeps each partition to one producer, though one producer serves many partitions.

The danger: worker A records a batch and freezes. Worker B takes the partition over, finds those
verdicts unannounced, and announces them. A wakes and announces them too, so the wallet gets each
answer twice. To prevent that, B must fence every earlier owner's producer before it reads the
output topics. Kafka fences by transactional id, so B has to know which ids to fence.

A worker's producer is named for its lowest partition, such as `from-4`. So only `from-0` to
`from-N` can ever have announced partition N. Fencing them all is always safe, but it interrupts
healthy workers. It is better to fence only the last owner, which the partition's row in the ledger
names. But that row may be out of date, as after a restore.

Kafka can prove that the row is current, because it counts the times that a transactional id is
taken. Each partition has an id for that purpose alone, and the count that a claimant gets by taking
it is its *stamp*. If the row has the stamp just before ours,
nobody has claimed the partition in between.

A new owner starts its own producer, and then:

1. reads the row's producer name and stamp, and replaces them with its own name and no stamp;
2. takes a stamp;
3. fences the producer that the row named if the row's stamp was the one just before its own, and
   otherwise every producer that could have announced the partition;
4. stores its stamp in the row.

So a row with a stamp promises: *everyone who took this stamp or an earlier one is fenced, unless
their producer has the name stored here.* Step 3 keeps that promise. Every earlier claimant started
its producer before taking its stamp, so our fence comes later and stops it. Every later claimant
fences ours in the same way before it reads the output topics. Our own name needs no fence: of two
producers with one name, the one that starts later fences the other.

The special cases:

- A claim that dies before its fence leaves no stamp, so the next owner fences all.
- A restored, empty or second database lacks the stamp just before ours, so we fence all.
- Two claims at once are put in order by their stamps, and the later fences the earlier.
- A replay sets `mending` and then fences all. Later owners see the flag, and hold.
- When a held partition is retried, its row has our own name and stamp. So nobody is fenced, and
  its neighbours are not disturbed.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fencing import fence
from worker.stores.ledger import claims as store
from worker.stores.postgres.database import Database


def producer_role(partitions: Collection[int]) -> str:
    return f"from-{min(partitions)}"


@dataclass(frozen=True)
class Claims:
    """The claims of one group assignment. Its partitions must already have rows in the ledger."""

    database: Database
    role: str
    id: UUID = field(default_factory=uuid4)

    async def take(self, cluster: Cluster, partitions: Collection[int]) -> None:
        """Claims the partitions. On return, no earlier claimant's producer can announce."""
        async with self.database.transaction() as tx:
            found = await store.begin_claims(tx, partitions, self.id, self.role)
        stamps = {partition: await fence(cluster, partition) for partition in partitions}

        unsure = [p for p, stamp in stamps.items() if found[p].stamp != str(stamp.previous)]
        rivals = _possible_roles(unsure) | {
            row.announcer for row in found.values() if row.announcer
        }
        for role in sorted(rivals - {self.role}):
            await fence(cluster, role)

        async with self.database.transaction() as tx:
            await store.finish_claims(tx, {p: str(t) for p, t in stamps.items()}, self.id)

    async def release(self, cluster: Cluster) -> None:
        """Fences our own producer and gives up the claims.

        Otherwise the next owner would fence our name, which this worker's next producer may have.
        """
        await fence(cluster, self.role)
        async with self.database.transaction() as tx:
            await store.release_claims(tx, self.id)


async def fence_every_owner(cluster: Cluster, partitions: Collection[int]) -> None:
    """Fences whoever may be announcing these partitions, whatever the ledger says."""
    for partition in partitions:
        await fence(cluster, partition)
    for role in sorted(_possible_roles(partitions)):
        await fence(cluster, role)


def _possible_roles(partitions: Collection[int]) -> set[str]:
    return {producer_role([lowest]) for lowest in range(max(partitions, default=-1) + 1)}
