"""What HTTP requests and many wallets cost settlement: the median payout against a quiet one."""

import math
import secrets
import time
from contextlib import contextmanager
from statistics import median
from urllib.parse import quote

from benchmarks.bets import Bets
from benchmarks.drain import await_monitor
from benchmarks.http_load import BURST, PAGES, eager_readers, load, open_pages, seed_bursts
from benchmarks.latency import _PROMPT, _consumer, _offer, wait_row
from benchmarks.report import Row, at_most, require
from tests.harness.site import TOKENS

_RATE = 1000
_WALLETS = 2000
_PLAYERS = 4000
_BURSTING_WALLETS = 50
_SCRAPES = 15
_SCRAPE_PAUSE_SECONDS = 0.1


def measure(stack, sizes):
    seconds, operator, waits = sizes.seconds / 2, TOKENS["operator"], {}
    tokens = [secrets.token_hex(16) for _ in range(_BURSTING_WALLETS)]
    wallet_tokens = ",".join(f"burst-{n}={token}" for n, token in enumerate(tokens))

    with _serving(stack, 1, 2 * sizes.seconds, wallet_tokens) as (site, worker, offer):
        quiet = offer(seconds)
        with load(worker.url, seed_bursts, tokens) as seeds:
            waits[f"during bursts of {BURST:,} seed creations"] = offer(seconds)
        ((bet_id,),) = site.sql("SELECT bet_id FROM settlements LIMIT 1")
        with load(worker.url, eager_readers, operator, f"/v1/values/w-0/{quote(bet_id)}") as values:
            waits[f"with {PAGES} clients asking for values without pause"] = offer(seconds)
        quiet += offer(seconds)
        one_wallet = _scrape_seconds(worker)

    with _serving(stack, _WALLETS, sizes.seconds, wallet_tokens) as (site, worker, offer):
        waits[f"over {_WALLETS:,} wallets"] = offer(seconds)
        with load(worker.url, open_pages, operator) as pages:
            waits[f"with {PAGES} open pages over {_WALLETS:,} wallets"] = offer(2 * seconds)
        many_wallets = _scrape_seconds(worker)

    require(pages.keys() == {200}, f"the pages got the statuses {sorted(pages)}")
    require(seeds[201] and values[200], "no seed was created, or no value given")
    require({*seeds, *values} <= {200, 201, 429}, f"some requests failed: {seeds + values}")
    yield wait_row(f"{_RATE:,} bets/s, quiet", quiet)
    for manner, loaded in waits.items():
        yield wait_row(f"{_RATE:,} bets/s, {manner}", loaded)
        yield at_most(f"p50 {manner}, against quiet", median(loaded) / median(quiet), 3)
    yield Row("seeds created meanwhile", f"{seeds[201]:,.0f}/s, and {seeds[429]:,.0f}/s refused")
    yield Row("values given meanwhile", f"{values[200]:,.0f}/s, and {values[429]:,.0f}/s refused")
    yield Row("/metrics at one wallet", f"{one_wallet * 1000:.1f} ms")
    yield at_most(f"/metrics at {_WALLETS:,} wallets against one", many_wallets / one_wallet, 5)


@contextmanager
def _serving(stack, wallets, warm_up_seconds, wallet_tokens):
    """Yields a site, its worker in a steady state, and `offer(seconds)`."""
    bets = Bets(_PLAYERS, wallets=[f"w-{n}" for n in range(wallets)])
    with stack.site(bets.seeds) as site:
        worker = site.start_worker(wallet_tokens=wallet_tokens)
        producer = site.kafka.producer(**_PROMPT)
        with _consumer(site, site.topics.payouts) as consumer:

            def offer(seconds):
                records = list(bets.take(math.ceil(_RATE * seconds)))
                return _offer(producer, consumer, site.topics.bets, records, _RATE)

            offer(max(warm_up_seconds, _PLAYERS / _RATE))  # so every player has bet
            await_monitor(worker)
            yield site, worker, offer


def _scrape_seconds(worker):
    taken = []
    for _ in range(_SCRAPES):
        time.sleep(_SCRAPE_PAUSE_SECONDS)
        started = time.perf_counter()
        text = worker.scrape()
        taken.append(time.perf_counter() - started)
        require("fairsettle_rtp_window_ratio{" in text, "a scrape lost the ledger's series")
    return median(taken)
