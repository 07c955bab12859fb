"""Waits for messages on many partitions at once, with one fetch to each broker."""

import asyncio
from collections.abc import Mapping
from typing import Self

from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.records import Fetched

_Fetch = tuple[dict[int, int], asyncio.Task[dict[int, Fetched]]]


class Fetcher:
    """Keeps one fetch open per broker, so that an idle broker does not delay the others' bets."""

    def __init__(self, settings: KafkaSettings, topic: str) -> None:
        self._cluster = Cluster(settings)
        self._topic = topic
        self._open: dict[int, _Fetch] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for _, task in self._open.values():
            task.cancel()
        await asyncio.gather(*(task for _, task in self._open.values()), return_exceptions=True)
        await self._cluster.__aexit__()

    async def fetch(
        self, starts: Mapping[int, int], wait_ms: int, topic_id: str
    ) -> tuple[dict[int, Fetched], list[tuple[list[int], Exception]]]:
        """Waits until any broker answers. Returns the data by partition, and the failures.

        Partitions that come first in `starts` are served first when not all fit in one fetch.
        """
        for leader, partitions in self._cluster.by_leader(self._topic, starts).items():
            if leader not in self._open:
                wanted = {partition: starts[partition] for partition in partitions}
                fetching = self._cluster.fetch(self._topic, wanted, wait_ms, topic_id)
                self._open[leader] = wanted, asyncio.create_task(fetching)
        tasks = [task for _, task in self._open.values()]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)

        found: dict[int, Fetched] = {}
        errors = []
        for leader, (wanted, task) in list(self._open.items()):
            if task.done():
                del self._open[leader]
                # An answer for an offset that the caller has since left is of no use.
                current = [p for p, start in wanted.items() if starts.get(p) == start]
                try:
                    found |= {partition: task.result()[partition] for partition in current}
                except Exception as error:
                    errors.append((current, error))
        return found, errors
