"""HTTP clients in a process of their own, so that they do not delay the clock on the payouts."""

import asyncio
import itertools
import multiprocessing
import time
from collections import Counter
from contextlib import contextmanager

import aiohttp

BURST = 2000
PAGES = 20
_CONNECTIONS = 500
_PAGE_REFRESH_SECONDS = 3
_LONGEST_SECONDS = 60


@contextmanager
def load(url, clients, *arguments):
    """Runs `clients` throughout the block. Then the Counter has the replies a second, by status."""
    spawner = multiprocessing.get_context("spawn")
    ours, theirs = spawner.Pipe()
    process = spawner.Process(target=_main, args=(theirs, url, clients, arguments), daemon=True)
    process.start()
    theirs.close()
    rates = Counter()
    try:
        ours.recv()
        yield rates
        ours.send("stop")
        rates.update(ours.recv())
    finally:
        process.kill()
        process.join()


async def seed_bursts(ask, going, tokens):
    """One burst after another, each from the next wallet, so that all are within the rate."""
    for token in itertools.takewhile(lambda _: going(), tokens):
        bodies = ({"player_id": f"new-{n}"} for n in range(BURST))
        await asyncio.gather(*(ask("POST", "/v1/seeds", token, body) for body in bodies))


async def open_pages(ask, going, token):
    async def page():
        while going():
            await asyncio.gather(ask("GET", "/v1/rtp", token), ask("GET", "/v1/games", token))
            await asyncio.sleep(_PAGE_REFRESH_SECONDS)

    await asyncio.gather(*(page() for _ in range(PAGES)))


async def eager_readers(ask, going, token, path):
    async def reader():
        while going():
            await ask("GET", path, token)

    await asyncio.gather(*(reader() for _ in range(PAGES)))


def _main(pipe, url, clients, arguments):
    statuses, started = Counter(), time.monotonic()

    def going():
        return not pipe.poll() and time.monotonic() < started + _LONGEST_SECONDS

    async def run():
        connector = aiohttp.TCPConnector(limit=_CONNECTIONS)
        async with aiohttp.ClientSession(url, connector=connector) as session:

            async def ask(method, path, token, body=None):
                headers = {"Authorization": f"Bearer {token}"}
                async with session.request(method, path, headers=headers, json=body) as reply:
                    await reply.read()
                    statuses[reply.status] += 1

            pipe.send("started")
            await clients(ask, going, *arguments)

    asyncio.run(run())
    seconds = time.monotonic() - started
    pipe.send({status: count / seconds for status, count in statuses.items()})
