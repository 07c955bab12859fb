"""Keeps each partition to one producer, though one producer serves many partitions.

The danger is a worker that records a batch, freezes, and announces it after the next owner has.
So before a new owner looks at the output topics, every earlier owner's producer must be fenced.
The hard part is knowing which producers those are.

A worker's producer is named for its lowest partition: `from-4`. So only `from-0` to `from-N` can
ever have announced partition N. Fencing all of those is always safe, but it interrupts healthy
workers. To fence only the last owner, we must be sure that the ledger knows who that was. Kafka
supplies the proof: it counts the times that a transactional id is taken. Each partition has an id
for that purpose alone, and the count that one gets by taking it is a *ticket*.

With its own producer already started, a new owner:

1. writes its producer's name into the partition's row, clears the row's ticket, and notes what
   the row held;
2. takes a ticket;
3. fences the producer that the row named, if the row's ticket was the one just before its own,
   and otherwise every producer that could have announced the partition;
4. stores its ticket.

A row with a ticket therefore says: *everyone who took this ticket or an earlier one is fenced,
unless their producer has the name stored here.* Step 3 keeps that true. Every earlier claimant
started its producer before taking its ticket, and so before our fence. Every later claimant fences
ours in the same way before it looks. A producer that shares our name was fenced when ours started,
or else has fenced ours.

- A claim that dies before its fence leaves no ticket, so the next owner fences all.
- A restored, empty or second database lacks the ticket before ours, with the same result.
- Two claims at once are put in order by their tickets, and the later fences the earlier.
- A replay sets `mending` and then fences all. Later owners see the flag, and hold.
- A held partition's retries find our own name and ticket, so its neighbours are not disturbed.
- A worker of release 9ac318a announces under the partition's own id, so step 2 fences it. One that
  comes later is refused by a trigger on the row, from step 1 until `release`.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from worker.broker.cluster import Cluster
from worker.broker.fencing import fence
from worker.ledger import claims as store
from worker.ledger.database import Database


def producer_role(partitions: Collection[int]) -> str:
    return f"from-{min(partitions)}"


@dataclass(frozen=True)
class Claims:
    """One assignment's claims. Its partitions must have their rows in the ledger."""

    database: Database
    role: str
    id: UUID = field(default_factory=uuid4)

    async def take(self, cluster: Cluster, partitions: Collection[int]) -> None:
        """On return, no producer that claimed these partitions earlier can announce anything."""
        async with self.database.transaction() as tx:
            found = await store.begin_claims(tx, partitions, self.id, self.role)
        tickets = {partition: await fence(cluster, partition) for partition in partitions}

        unsure = [p for p, ticket in tickets.items() if found[p].ticket != str(ticket.previous)]
        rivals = _possible_roles(unsure) | {
            row.announcer for row in found.values() if row.announcer
        }
        for role in sorted(rivals - {self.role}):
            await fence(cluster, role)

        async with self.database.transaction() as tx:
            await store.finish_claims(tx, {p: str(t) for p, t in tickets.items()}, self.id)

    async def release(self, cluster: Cluster) -> None:
        """Spares the next owner a fence, which would hit this worker's next producer."""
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
