"""Puts the two routes together with the Kafka clients that they share."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Self

from aiohttp import web

from worker.services.vault.erasing import KnownErasures
from worker.settings import KafkaSettings
from worker.status import BettingHealth
from worker.stores.archive.lookup import Lookup
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.betting.feed import Feed
from worker.web.betting.placing import Placing
from worker.web.betting.tail import Tail
from worker.web.budget import Budget
from worker.web.freshness import Freshness


@dataclass(frozen=True)
class Betting:
    cluster: Cluster
    publisher: Publisher
    tail: Tail
    budget: Budget
    health: BettingHealth

    @classmethod
    @contextlib.asynccontextmanager
    async def open(
        cls, kafka: KafkaSettings, budget: Budget, health: BettingHealth
    ) -> AsyncIterator[Self]:
        """No client connects before a wallet uses one of the routes."""
        publisher, tail = Publisher(kafka, kafka.topics.bets), Tail(kafka, budget, health)
        async with Cluster(kafka) as cluster, contextlib.aclosing(publisher), tail.running():
            yield cls(cluster, publisher, tail, budget, health)

    def add_to(
        self,
        app: web.Application,
        database: Database,
        lookup: Lookup,
        freshness: Freshness,
        erasures: KnownErasures,
        access: Access,
    ) -> None:
        tail, budget = self.tail, self.budget
        placing = Placing(
            database, lookup, freshness, self.publisher, tail, access, budget, self.health
        )
        app.add_routes(
            [placing.route(), Feed(self.cluster, tail, erasures, access, budget).route()]
        )
        app.on_shutdown.append(tail.send_home)
