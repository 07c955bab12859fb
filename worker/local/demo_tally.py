"""Reads the demo's payouts back from Kafka and compares each with the ledger."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction

from msgspec import Struct

from worker.core.events.answers import Payout
from worker.core.games.catalog import Game
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.outputs import read_events
from worker.stores.ledger.verdicts import verdicts_between
from worker.stores.postgres.database import Database

SIGMAS = 3.29  # 99.9% of a normal distribution


class GameReturn(Struct):
    game: str
    rounds: int
    stake_minor: str
    payout_minor: str
    observed_rtp: float
    theoretical_rtp: float
    chance_range: tuple[float, float]
    """Where honest RTP falls for these stakes, rounding included, about 999 times in 1,000."""


class DemoCounts:
    def __init__(self, cluster: Cluster, database: Database, games: Mapping[str, Game]) -> None:
        self.payouts = 0
        self.mismatches = 0
        self.best: Payout | None = None
        self._cluster = cluster
        self._database = database
        self._games = games
        self._paid_minor: Counter[str] = Counter()
        self._stakes: defaultdict[str, Counter[tuple[int | None, int]]] = defaultdict(Counter)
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

    def returns(self) -> list[GameReturn]:
        return [self._return(game) for game in sorted(self._paid_minor)]

    def _return(self, game: str) -> GameReturn:
        staked, fair, rounding, variance = 0, Fraction(0), Fraction(0), 0.0
        for (spots, stake), rounds in self._stakes[game].items():
            table = self._games[game].table(spots)
            staked += rounds * stake
            fair += rounds * stake * table.rtp
            rounding += rounds * table.rounding_loss(stake)
            variance += rounds * (stake * table.sd) ** 2
        paid, mean = self._paid_minor[game], float(fair - rounding)
        spread = SIGMAS * math.sqrt(variance)
        return GameReturn(
            *(game, self._stakes[game].total(), str(staked), str(paid)),
            *(paid / staked, float(fair / staked)),
            (max(0, mean - spread) / staked, (mean + spread) / staked),
        )

    async def _check(self, partition: int, payouts: list[Payout]) -> None:
        start = self._checked[partition]
        end = self._checked[partition] = payouts[-1].source.offset + 1
        async with self._database.transaction() as tx:
            rows = {row.source: row for row in await verdicts_between(tx, partition, 0, start, end)}
        for payout in payouts:
            if rows.pop(payout.source, None) != payout:
                self.mismatches += 1
            self._paid_minor[payout.game] += int(payout.amount_minor)
            self._stakes[payout.game][payout.spots, int(payout.stake_minor)] += 1
            if self.best is None or _rank(payout) > _rank(self.best):
                self.best = payout
        self.mismatches += sum(isinstance(row, Payout) for row in rows.values())
        self.payouts += len(payouts)


def _rank(payout: Payout) -> tuple[bool, int]:
    """Ranks rounds for display: bingo before keno, as a card looks better, then by multiplier."""
    return payout.outcome.card is not None, payout.pay100
