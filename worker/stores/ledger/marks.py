"""How far each partition of the bets topic has been recorded and announced."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from worker.core.errors import UnavailableError
from worker.core.events.answers import Position, Source, position_of
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


@dataclass(frozen=True)
class Marks:
    partition: int
    topic_id: str
    """Kafka's id for the bets topic that the offsets refer to."""
    outputs_id: str
    """Kafka's ids for the two output topics that the positions refer to."""
    epoch: int = 0
    """Goes up when an operator acknowledges that the offsets have started again."""
    recorded: int = 0
    """Every message below this offset has its verdict in the ledger, or was a repeat."""
    announced: int = 0
    """Every verdict below this offset is on an output topic. Later ones may be."""
    outputs_original: bool = True
    """False once an output topic has been recreated, and so has lost events."""
    payouts_position: int = 0
    """Any payout at or above `announced` lies at or after this offset of the payouts topic."""
    rejected_position: int = 0
    mending: bool = False
    """True while a replay owns these marks."""
    incarnation: str = ""
    """The database's incarnation when these marks were read. See `read_incarnation`."""
    archived_epoch: int = 0
    archived_offset: int = 0

    @property
    def archived(self) -> Source:
        """Every verdict below this place has left the ledger for the archive."""
        return Source(self.partition, self.archived_offset, self.archived_epoch)

    @property
    def recorded_to(self) -> Position:
        return self.epoch, self.recorded

    @property
    def announced_to(self) -> Position:
        return self.epoch, self.announced

    def is_archived(self, source: Source) -> bool:
        return position_of(source) < (self.archived_epoch, self.archived_offset)

    def covers(self, source: Source) -> bool:
        return position_of(source) < self.recorded_to

    @property
    def note(self) -> str:
        return f"fairsettle epoch={self.epoch} outputs={self.outputs_id}"


class Note(NamedTuple):
    """What a worker commits with the group's offset. Tools that move an offset write none."""

    epoch: int
    outputs_id: str

    @classmethod
    def read(cls, text: str) -> "Note | None":
        match = re.match(r"fairsettle epoch=([0-9]+) outputs=(\S+)", text)
        return cls(int(match[1]), match[2]) if match else None


async def read_marks(tx: Transaction) -> dict[int, Marks]:
    return {row["partition"]: Marks(**row) for row in await tx.fetch(_SQL["all"])}


def is_announced(source: Source, marks: Mapping[int, Marks]) -> bool:
    """Whether the marks show that this message's answer is on Kafka."""
    own = marks.get(source.partition)
    return own is not None and position_of(source) < own.announced_to


def have_announced(marks: Mapping[int, Marks], earlier: Mapping[int, Marks]) -> bool:
    """Whether all that had been recorded by the `earlier` marks has been announced."""
    return all(p in marks and marks[p].announced_to >= m.recorded_to for p, m in earlier.items())


async def read_incarnation(tx: Transaction) -> str:
    """Returns the database's incarnation, which changes with a restart, failover or restore."""
    incarnation: str = await tx.fetchval(_SQL["incarnation"])
    return incarnation


async def require_incarnation(tx: Transaction, incarnation: str) -> None:
    if await read_incarnation(tx) != incarnation:
        raise UnavailableError("the database has been restarted or replaced; try again")


async def open_partitions(
    tx: Transaction, partitions: Collection[int], topic_id: str, outputs_id: str
) -> None:
    """Creates a row of marks for each partition that has none."""
    await tx.execute(_SQL["open"], list(partitions), topic_id, outputs_id)


class Advance(NamedTuple):
    marks: Marks
    recorded: int
    repeats: int = 0


async def advance_recorded(tx: Transaction, advances: Sequence[Advance]) -> None:
    """Saves the marks, and moves each `recorded` mark to its new value.

    It raises if the stored epoch or `recorded` is not what the caller last saw, so no offset is
    recorded twice. It also raises if a replay owns the partition, or the incarnation has changed.
    """
    rows = [
        (
            *(m.partition, m.epoch, m.recorded, m.incarnation, recorded, repeats),
            *(m.announced, m.outputs_id, m.payouts_position, m.rejected_position),
        )
        for m, recorded, repeats in advances
    ]
    saved = await tx.fetchval(_SQL["save"], *zip(*rows, strict=True))
    if changed := {advance.marks.partition for advance in advances}.difference(saved):
        raise UnavailableError(
            f"the ledger's marks for partition {min(changed)} changed under this worker"
        )
