"""Finds the bets that were taken over HTTP, and that wait on the bets topic for their verdicts.

Two calls may reach the topic out of their nonces' order, or on two partitions once the topic has
grown. So a verdict on one nonce says nothing of a lower one. Such a bet names its seed and nonce in
a header, which spares a search from decoding the whole of a backlog.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from worker.core.events.bet import Bet
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.headers import header

NONCE_HEADER = "fairsettle-nonce"
_NAME = NONCE_HEADER.encode()
_MOST_DIGITS = 16


def nonce_header(bet: Bet) -> tuple[str, bytes]:
    return NONCE_HEADER, b"%d %s" % (bet.nonce, _seed(bet.wallet_id, bet.server_seed_hash))


def _seed(wallet_id: str, commitment: str) -> bytes:
    """It has the wallet, so that another wallet's bet on this seed cannot hold its reveal up."""
    return f"{commitment} {wallet_id}".encode()


@dataclass
class Searched:
    topic_id: str
    start: int
    end: int
    bets: defaultdict[bytes, list[tuple[int, int]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """Each bet's offset and nonce, by seed."""

    def forget_below(self, start: int) -> None:
        """It waits until half can go, so that forgetting costs no more than searching did."""
        if start - self.start > self.end - start:
            left = {seed: [b for b in bets if b[0] >= start] for seed, bets in self.bets.items()}
            self.start, self.bets = start, defaultdict(list, {s: b for s, b in left.items() if b})


class InFlight:
    """It remembers what it has searched, so that it reads a backlog only once."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._searching = asyncio.Lock()
        self._searched: dict[int, Searched] = {}

    async def lowest_nonce(
        self, wallet_id: str, commitment: str, recorded: Mapping[tuple[str, int], int]
    ) -> int | None:
        """`recorded` has the ledger's marks, by the bets topic's id and the partition."""
        topic, seed, nonces = self._cluster.settings.topics.bets, _seed(wallet_id, commitment), []
        info = await self._cluster.topic(topic)
        for partition, bounds in (await self._cluster.all_bounds(topic, info.partitions)).items():
            mark = recorded.get((info.id, partition), 0)
            start = max(bounds.start, mark if mark <= bounds.end else 0)  # a log can be cut short
            if start < bounds.end:
                async with self._searching:
                    # In a task, so that a long search does not use up the API's share of time.
                    searching = self._search(info.id, partition, start, bounds.end)
                    found = await asyncio.create_task(searching)
                    nonces += [n for offset, n in found.bets.get(seed, ()) if offset >= start]
        return min(nonces, default=None)

    async def _search(self, topic_id: str, partition: int, start: int, end: int) -> Searched:
        known = self._searched.get(partition)
        if not (known and known.topic_id == topic_id and known.start <= start < known.end):
            known = self._searched[partition] = Searched(topic_id, start, start)
        known.forget_below(start)
        # A wallet's open transaction must not hide the bets behind it.
        topic = self._cluster.settings.topics.bets
        async for batch in self._cluster.read(topic, partition, known.end, end, committed=False):
            for message in batch.messages:
                if _NAME in message.headers:
                    nonce, _, seed = (header(message.headers, NONCE_HEADER) or b"").partition(b" ")
                    if nonce.isdigit() and len(nonce) <= _MOST_DIGITS:
                        known.bets[seed].append((message.offset, int(nonce)))
            known.end = batch.end
        return known
