"""How far each mirror has read its topic. `worker.stores.mirror` says what the marks mean."""

from typing import NamedTuple

from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class TopicMark(NamedTuple):
    topic_id: str
    start: int
    """The partition's first offset when it was read."""
    position: int


async def read_topic_marks(tx: Transaction, mirror: str, topic_id: str) -> dict[int, TopicMark]:
    """Reads a mirror's marks by partition, leaving out any that refer to another topic."""
    return {row[0]: TopicMark(*row[1:]) for row in await tx.fetch(_SQL["read"], mirror, topic_id)}


async def save_topic_mark(tx: Transaction, mirror: str, partition: int, mark: TopicMark) -> None:
    await tx.execute(_SQL["save"], mirror, partition, *mark)
