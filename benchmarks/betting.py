"""Betting over HTTP: a call against the Kafka round trip, waiting callers, and the feed.

The HTTP client is bare sockets that are kept open. Like librdkafka in the round trip, it then takes
little of the CPU that the servers share.
"""

import asyncio
import json
import random
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from itertools import accumulate, chain
from statistics import median

import uvloop

from benchmarks.bets import PARTITIONS, Bets
from benchmarks.drain import await_monitor, drain, peak_mb, working
from benchmarks.latency import Contender, percentile, serving, spread, wait_row
from benchmarks.report import Row, at_most, require
from benchmarks.turns import in_turns
from tests.harness.site import TOKENS
from worker.cli.wiring import allow_many_connections

_RATE = 500
_WAITING = 2000
_PAGED_BETS = 5000
_HEAD = b"%s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
_KAFKA, _WORKER, _SERVER = "the Kafka round trip", "a call to the worker", "a call to `serve`"


class _Client:
    def __init__(self, process):
        self._address, self._idle = process.address.split(":"), []

    async def ask(self, line, body=b""):
        pair = self._idle.pop() if self._idle else await asyncio.open_connection(*self._address)
        reader, writer = pair
        writer.write(_HEAD % (line.encode(), TOKENS["main"].encode(), len(body)) + body)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(head.split(b"Content-Length: ")[1].split()[0]))
        self._idle.append(pair)
        return int(head.split()[1]), reply

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for _, writer in self._idle:
            writer.close()


def measure(stack, sizes):
    allow_many_connections()
    bets = Bets(sizes.players, all_paid=True)
    with stack.site(bets.seeds) as site:
        yield from _latency(site, bets, sizes)
        yield _waiting(site, bets)
    yield from _feed(stack, sizes)


def _latency(site, bets, sizes):
    turns = defaultdict(list)
    with serving(Contender("warming up", site, bets)) as offer:
        offer(10 * _RATE, sizes.seconds)
    for way in in_turns([_KAFKA, _WORKER, _SERVER], sizes.turns):
        with (
            serving(Contender(way, site, bets))
            if way == _KAFKA
            else _calling(site, bets, way) as offer
        ):
            turns[way].append(offer(_RATE, sizes.seconds / 2))
    p50 = {way: percentile(list(chain(*each)), 50) for way, each in turns.items()}
    for way, each in turns.items():
        yield wait_row(f"{_RATE} bets/s, {way}", list(chain(*each)))
        yield spread(each)
    for way in (_WORKER, _SERVER):
        yield at_most(f"p50 of {way} against {_KAFKA}", p50[way] / p50[_KAFKA], 1.5)


@contextmanager
def _calling(site, bets, way):
    """As `serving`: brings the processes to their steady state, and yields `offer`."""
    with working(site) as worker:
        door = site.start_worker(role="serve") if way == _SERVER else worker
        site.send(bets.one_each())
        site.drain()
        await_monitor(worker)

        def offer(rate, seconds):
            return uvloop.run(_call(door, bets, rate, seconds))

        offer(_RATE, 1)
        yield offer
        door.stop()


async def _call(process, bets, rate, seconds):
    """Open loop, with the arrivals of the Kafka round trip. Returns each call's wait."""
    bodies, gaps = [body for _, body, _ in bets.take(int(rate * seconds))], random.Random(rate)

    async def call(body):
        started = time.perf_counter()
        status, reply = await client.ask("POST /v1/bets", body)
        require(status == 200 and b'"type":"payout"' in reply, f"a call got {status} {reply}")
        return time.perf_counter() - started

    async with _Client(process) as client:
        started, calls = time.perf_counter(), []
        for body, due in zip(
            bodies, accumulate(gaps.expovariate(rate) for _ in bodies), strict=True
        ):
            await asyncio.sleep(started + due - time.perf_counter())
            calls.append(asyncio.create_task(call(body)))
        return await asyncio.gather(*calls)


def _waiting(site, bets):
    """An open transaction keeps every bet from being read, until all the callers wait."""
    blocker = site.kafka.producer(transactional_id=site.name)
    blocker.init_transactions()

    async def wait(worker):
        async with _Client(worker) as client:
            calls = asyncio.gather(
                *(client.ask("POST /v1/bets?wait=30", body) for _, body, _ in bets.take(_WAITING))
            )
            while await asyncio.to_thread(worker.metric, "http_waiting") != {(): _WAITING}:
                require(not calls.done(), "the callers did not all wait at once")
                await asyncio.sleep(0.2)
            await asyncio.to_thread(blocker.abort_transaction)
            require({status for status, _ in await calls} == {200}, "a caller got no verdict")

    with working(site) as worker:
        await_monitor(worker)
        blocker.begin_transaction()
        site.send([(None, b"{}", partition) for partition in range(PARTITIONS)], blocker)
        uvloop.run(wait(worker))
        label = f"a worker's peak memory with {_WAITING:,} callers waiting"
        return at_most(label, peak_mb(worker.pid), 400, "{:.0f} MB")


def _feed(stack, sizes):
    """Pages through the same number of recent events, after a history and after ten times it."""
    with ExitStack() as cleanup:
        readers, seconds = {}, defaultdict(list)
        for history in (sizes.growth_bets // 10, sizes.growth_bets):
            bets = Bets(sizes.players, all_paid=True)
            site = cleanup.enter_context(stack.site(bets.seeds))
            drain(site, bets.take(history))
            server = site.start_worker(role="serve")
            count, cursor, whole_seconds = uvloop.run(_read(server, "", limit=1000))
            require(count == history, "the feed lacks events")
            yield Row(
                f"the feed of {history:,} bets, whole", f"{count / whole_seconds:,.0f} a second"
            )
            drain(site, bets.take(_PAGED_BETS))
            readers[history] = server, cursor
        for history in in_turns(list(readers), 3 * sizes.turns):
            count, _, took = uvloop.run(_read(*readers[history], limit=200))
            require(count == _PAGED_BETS, "the feed lacks events")
            seconds[history].append(took)
    short, long = (median(seconds[history]) for history in readers)
    yield Row(f"the last {_PAGED_BETS:,} events", f"{short * 1000:.0f} and {long * 1000:.0f} ms")
    yield at_most("the feed at ten times the ledger", long / short, 1.2)


async def _read(server, cursor, limit):
    count, started, page = 0, time.perf_counter(), {"more": True, "cursor": cursor}
    async with _Client(server) as client:
        while page["more"]:
            query = f"limit={limit}&cursor={page['cursor']}"
            page = json.loads((await client.ask(f"GET /v1/answers/main?{query}"))[1])
            count += len(page["events"])
    return count, page["cursor"], time.perf_counter() - started
