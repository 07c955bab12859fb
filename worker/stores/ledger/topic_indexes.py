"""The stored parts of the topics' indexes. `worker.services.history.scan.index` explains them."""

from typing import NamedTuple

from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class Part(NamedTuple):
    """A range of offsets in one kind of index."""

    topic: str
    partition: int
    kind: str
    start: int
    end: int


async def parts_in(tx: Transaction, wanted: Part) -> list[Part]:
    """Lists the stored parts that overlap this one, in order."""
    rows = await tx.fetch(_SQL["between"], *wanted)
    return [wanted._replace(start=start, end=end) for start, end in rows]


async def read_part(tx: Transaction, part: Part) -> bytes | None:
    sealed: bytes | None = await tx.fetchval(_SQL["read"], *part)
    return sealed


async def save_part(tx: Transaction, part: Part, sealed: bytes, log: range) -> None:
    """Stores a part in place of any that it overlaps, and drops those that reach outside `log`."""
    await tx.execute("SET LOCAL synchronous_commit = off")  # a lost part is simply made again
    await tx.execute(_SQL["drop_expired"], part.topic, part.partition, log.start, log.stop)
    await tx.execute(_SQL["drop_overlapping"], *part)
    await tx.execute(_SQL["save"], *part, sealed)


async def drop_all(tx: Transaction) -> None:
    await tx.execute(_SQL["drop_all"])
