"""Reads the demo's payouts back from Kafka and holds each against the ledger."""

import math
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from worker.broker.cluster import Cluster
from worker.broker.outputs import read_events
from worker.events.answers import Payout
from worker.games.catalog import Game
from worker.ledger.database import Database
from worker.ledger.verdicts import verdicts_between

_SIGMAS = 3.29  # 99.9% of a normal distribution


class Tally:
    def __init__(self, cluster: Cluster, database: Database, games: Mapping[str, Game]) -> None:
        self.payouts = 0
        self.mismatches = 0
        self.paid_minor = 0
        self.best: Payout | None = None
        self._cluster = cluster
        self._database = database
        self._games = games
        self._stakes: Counter[tuple[str, int | None, int]] = Counter()
        self._positions: Counter[int] = Counter()
        self._checked: Counter[int] = Counter()

    async def catch_up(self) -> None:
        topic = self._cluster.settings.topics.payouts
        for partition in (await self._cluster.topic(topic)).partitions:
            start = self._positions[partition]
            end = self._positions[partition] = (await self._cluster.bounds(topic, partition)).stable
            events = read_events(self._cluster, topic, partition, start, end)
            if payouts := [event async for event in events if isinstance(event, Payout)]:
                await self._check(partition, payouts)

    @property
    def staked_minor(self) -> int:
        return sum(stake * rounds for (*_, stake), rounds in self._stakes.items())

    def theoretical_rtp(self) -> float:
        fair = sum(
            rounds * stake * self._games[game].table(spots).rtp
            for (game, spots, stake), rounds in self._stakes.items()
        )
        return float(fair / self.staked_minor)

    def chance_range(self) -> tuple[float, float]:
        """Where honest RTP falls for these stakes, rounding included, about 999 times in 1,000."""
        mean, variance = Fraction(0), 0.0
        for (game, spots, stake), rounds in self._stakes.items():
            table = self._games[game].table(spots)
            mean += rounds * (stake * table.rtp - table.rounding_loss(stake))
            variance += rounds * (stake * table.sd) ** 2
        spread = _SIGMAS * math.sqrt(variance)
        return max(0, mean - spread) / self.staked_minor, (mean + spread) / self.staked_minor

    async def _check(self, partition: int, payouts: list[Payout]) -> None:
        start = self._checked[partition]
        end = self._checked[partition] = payouts[-1].source.offset + 1
        async with self._database.transaction() as tx:
            rows = {row.source: row for row in await verdicts_between(tx, partition, 0, start, end)}
        for payout in payouts:
            self.mismatches += rows.pop(payout.source, None) != payout
            self.paid_minor += int(payout.amount_minor)
            self._stakes[payout.game, payout.spots, int(payout.stake_minor)] += 1
            if self.best is None or payout.pay100 > self.best.pay100:
                self.best = payout
        self.mismatches += sum(isinstance(row, Payout) for row in rows.values())
        self.payouts += len(payouts)
