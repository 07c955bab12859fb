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


async def read_topic_marks(
    tx: Transaction, mirror: str, topic_id: str
) -> tuple[str, dict[int, TopicMark]]:
    """Reads the database's incarnation, and a mirror's marks on this topic by partition."""
    rows = await tx.fetch(_SQL["read"], mirror, topic_id)
    return rows[0][0], {row[1]: TopicMark(*row[2:]) for row in rows if row[1] is not None}


async def save_topic_mark(tx: Transaction, mirror: str, partition: int, mark: TopicMark) -> None:
    await tx.execute(_SQL["save"], mirror, partition, *mark)
