"""Plays one small bingo hall, and checks it as its players would."""

import asyncio
import time
from datetime import UTC, datetime

from msgspec import Struct

from worker.cli.wiring import open_vault
from worker.core.draws.public import PublicRecord, check_record
from worker.core.draws.refusals import DEFAULT_SALE
from worker.core.draws.schedules import Terms
from worker.core.errors import FairsettleError
from worker.core.events.answers import Payout
from worker.local.demo_wallet import CURRENCY, DemoWallet
from worker.services.caller.showing import public_record
from worker.services.caller.steps import Caller
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.outputs import read_events

_GAME, _PRICE_MINOR = "hall90.v1", 50
_CARDS = (1, 2, 1, 3, 1)
_POLL_SECONDS = 0.1
_STALL_SECONDS = 90


class DemoHall(Struct):
    record: PublicRecord
    payouts: list[Payout]
    verified: bool


async def play_hall(settings: Settings, cluster: Cluster, wallet: DemoWallet) -> DemoHall:
    topic = await cluster.topic(name := cluster.settings.topics.payouts)
    starts = await cluster.all_bounds(name, topic.partitions)
    deadline = time.time() + _STALL_SECONDS
    async with open_vault(settings) as (database, vault):
        caller = Caller(
            cluster, database, vault, settings.beacon(), settings.rules(), settings.transparency()
        )
        rules = caller.rules.halls[_GAME]
        terms = Terms(game=_GAME, currency=CURRENCY, price_minor=str(_PRICE_MINOR))
        draw = await caller.open(rules, terms, datetime.now(UTC) + DEFAULT_SALE)
        await wallet.buy_tickets(draw, _CARDS)
        while not (record := await public_record(database, draw.draw_id)).finished_at:
            if record.ticket_count == len(_CARDS):
                await caller.close(draw.draw_id)
            if time.time() > deadline:
                raise FairsettleError(f"the hall is still {record.state}; see the worker's log")
            await asyncio.sleep(_POLL_SECONDS)
    payouts = [
        event
        for partition, ends in (await cluster.all_bounds(name, topic.partitions)).items()
        async for event in read_events(cluster, name, partition, starts[partition].end, ends.end)
        if isinstance(event, Payout)
    ]
    paid = len(payouts), str(sum(int(payout.amount_minor) for payout in payouts))
    is_right = all(check.holds for check in check_record(record, caller.rules.catalog))
    return DemoHall(record, payouts, is_right and paid == (len(_CARDS), record.prizes_minor))
