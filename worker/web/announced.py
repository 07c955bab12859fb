"""/v1/announced: a bet's events as Kafka has them, for comparison with the ledger's rows.

A row says where and when its event was sent, so only a short stretch of one partition is read. If
the row is wrong about either, the event is not found, and that is never reported as a match.
"""

import asyncio
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Literal, TypedDict

import msgspec
from aiohttp import web

from worker.core.errors import HoldError, UnavailableError
from worker.core.events.answers import Adjustment, Event, Payout, Verdict, decode_event
from worker.core.events.identity import adjustment_id, verdict_id
from worker.services.vault.erasing import KnownErasures
from worker.stores.archive.lookup import Lookup
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.verdicts import DamagedRowError
from worker.web.access import Access
from worker.web.bets import find_bet
from worker.web.budget import Budget
from worker.web.replies import RequestError, reply
from worker.web.shedding import Gate

_EARLIER_MS = 1000  # in case the broker stamps events, by a clock that is behind the worker's
_MOST_OFFSETS = 50_000  # five of the largest batches
_MOST_SECONDS = 4
_MOST_WAITING = 4  # for each caller


class Announced(TypedDict):
    """`events` are those that were found, of the bet's verdict and recorded adjustments.
    `not_found` proves nothing: an event may have expired, or a replay may have sent it later.
    """

    search: Literal["found", "not_found", "kafka_unavailable"]
    events: list[Event]


class Announcements:
    def __init__(
        self,
        lookup: Lookup,
        cluster: Cluster,
        erasures: KnownErasures,
        access: Access,
        budget: Budget,
    ) -> None:
        self._lookup = lookup
        self._erasures = erasures
        self._cluster = cluster
        self._access = access
        self._budget = budget
        self._gate = Gate(budget, at_once=1, most_waiting=_MOST_WAITING)

    async def get(self, request: web.Request) -> web.Response:
        wallet_id = self._access.wallet_in_path(request)
        rows = await self._rows(request, wallet_id)
        async with self._gate.turn(self._access.reader(request)):
            try:
                async with asyncio.timeout(_MOST_SECONDS):
                    found = [event for row in rows if (event := await self._event_of(row))]
            except (TimeoutError, UnavailableError, HoldError):
                return reply(Announced(search="kafka_unavailable", events=[]))
            # Kafka still names an erased player, and the row cannot be trusted to say who is one.
            events = list(map((await self._erasures.open()).scrub, found))
        is_whole = len(events) == len(rows)
        return reply(Announced(search="found" if is_whole else "not_found", events=events))

    async def _rows(self, request: web.Request, wallet_id: str) -> list[Verdict | Adjustment]:
        try:
            verdict, adjustments = await find_bet(self._lookup, request, wallet_id)
        except (DamagedRowError, ValueError, msgspec.DecodeError):
            raise RequestError(
                409, "this bet's row in the ledger is damaged; run `fairsettle replay`"
            ) from None
        return [verdict, *adjustments]

    async def _event_of(self, row: Event) -> Event | None:
        """Finds on Kafka the event that announced this row.

        The row may have been altered, so the event's id is derived and not read from it, and a
        verdict is looked for on both output topics.
        """
        topics, bet = self._cluster.settings.topics, (row.wallet_id or "", row.bet_id or "")
        if isinstance(row, Adjustment):
            event_id, sent_at = adjustment_id(*bet, row.sequence), row.adjusted_at
            places = [topics.payouts]
        elif isinstance(row, Payout):
            event_id, sent_at = verdict_id(*bet), row.settled_at
            places = [topics.payouts, topics.rejected]
        else:
            event_id, sent_at = verdict_id(*bet), row.rejected_at
            places = [topics.rejected, topics.payouts]
        for topic in places:
            if event := await self._search(topic, row.source.partition, sent_at, event_id):
                return event
        return None

    async def _search(
        self, topic: str, partition: int, sent_at: datetime, event_id: str
    ) -> Event | None:
        cluster, wanted = self._cluster, event_id.encode()
        if sent_at.tzinfo is None or partition not in (await cluster.topic(topic)).partitions:
            return None  # Postgres's infinity has no zone
        since_ms = max(0, int(sent_at.timestamp() * 1000) - _EARLIER_MS)
        if (start := await cluster.offset_at(topic, partition, since_ms)) is None:
            return None
        end = min(start + _MOST_OFFSETS, (await cluster.bounds(topic, partition)).stable)
        async with aclosing(cluster.read(topic, partition, start, end)) as batches:
            async for batch in batches:
                for value in (m.value for m in batch.messages if m.value and wanted in m.value):
                    with suppress(msgspec.DecodeError, UnicodeError):
                        if (event := decode_event(value)).event_id == event_id:
                            return event
                await self._budget.wait()
        return None
