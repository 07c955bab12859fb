"""The journal: the Kafka topic that fixes the order of the public log's entries.

Anyone may try to append. Of the records that would go on from one tree, the first on the topic is
the one that counts, so every reader builds the same tree, and no writer needs a lock.
"""

import hmac
import secrets
from collections.abc import AsyncGenerator

from msgspec import Struct, msgpack

from worker.core.errors import UnavailableError
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fitness import OUTPUT_BATCH_BYTES
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger.public_log import Cursor, Progress

MOST_BYTES = OUTPUT_BATCH_BYTES - 2048
_MAC_BYTES = 32
_RECORDS_A_FETCH = 256

BetName = tuple[str | None, str | None]
"""A wallet's id and a bet's."""


class Append(Struct, frozen=True):
    size: int
    root: bytes
    """With `size`, the tree that the entries go on from."""
    signed_size: int
    """That of the writer's last checkpoint."""
    progress: Progress
    """How far the sources were logged before these entries."""
    entries: list[bytes]
    bets: list[BetName]
    """For each entry. They are never published, and let a check name a bet that is gone."""


_decode = msgpack.Decoder(Append).decode


class Journal:
    def __init__(self, cluster: Cluster, key: bytes) -> None:
        self._cluster = cluster
        self._topic = cluster.settings.topics.transparency
        self._key = key
        self.cursor = Cursor("", 0)
        """Where the next read begins."""

    async def seek(self, cursor: Cursor | None = None) -> None:
        """Goes to the cursor, or to the topic's start if there is none or it does not fit."""
        topic = await self._cluster.topic(self._topic)
        bounds = await self._cluster.bounds(self._topic, 0)
        fits = cursor and cursor.topic_id == topic.id and cursor.offset <= bounds.end
        self.cursor = Cursor(topic.id, max(bounds.start, cursor.offset if cursor and fits else 0))

    async def seek_time(self, second: int) -> None:
        await self.seek()
        offset = await self._cluster.offset_at(self._topic, 0, 1000 * max(0, second))
        await self.seek(Cursor(self.cursor.topic_id, offset or 0))

    async def read(self) -> AsyncGenerator[Append]:
        """Yields this log's records from the cursor to the topic's end."""
        topic_id, start = self.cursor
        end = (await self._cluster.bounds(self._topic, 0)).end
        if (await self._cluster.topic(self._topic)).id != topic_id or end < start:
            raise UnavailableError(f"the topic {self._topic} has been replaced or truncated")
        async for batch in self._cluster.read(self._topic, 0, start, end, _RECORDS_A_FETCH):
            for message in batch.messages:
                value = message.value or b""
                if hmac.compare_digest(value[:_MAC_BYTES], self._mac(value[_MAC_BYTES:])):
                    yield _decode(value[_MAC_BYTES:])
            self.cursor = Cursor(topic_id, batch.end)

    async def write(self, publisher: Publisher, append: Append) -> None:
        body = msgpack.encode(append)
        # Each key is new, so that compaction never puts a later record in an earlier one's place.
        key = f"{append.size}/{secrets.token_hex(8)}"
        await publisher.publish([(key, self._mac(body) + body)])

    def seal(self, checkpoint: str, cursor: Cursor, progress: Progress) -> bytes:
        """Vouches for a note, kept elsewhere, of where the journal stood at a checkpoint."""
        return self._mac(msgpack.encode((checkpoint, cursor, progress)))

    def _mac(self, body: bytes) -> bytes:
        return hmac.digest(self._key, body, "sha256")


def fits(append: Append) -> bool:
    return len(msgpack.encode(append)) <= MOST_BYTES
