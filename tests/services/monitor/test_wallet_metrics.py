"""The series by wallet: their figures, their caps, and what is counted as left out."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.harness.verdicts import GAMES
from tests.harness.wallet import Wallet
from tests.services.monitor.conftest import KEYRING
from tests.services.monitor.test_sums import fill, scrape, values
from worker.core.settlement.rules import Rules
from worker.metrics.exposition import render_metrics
from worker.metrics.wallets import MAX_ALARM_SERIES
from worker.services.monitor.passes import Monitor
from worker.status import Status
from worker.stores.ledger.alarms import acknowledge, list_alarms
from worker.stores.ledger.figures import windows

RAISE = """
    INSERT INTO alarms (key, "check", game, wallet_id, evidence)
    SELECT 'k' || n, 'return', 'bingo75.v1', 'w' || n, '{{}}' FROM generate_series({}, {}) AS n
"""
ADD_BOOKS = """
    INSERT INTO rtp_buckets SELECT {when}, '{wallet}', 'bingo75.v1', 'C' || n, 9, 900, 800, 800, 1
    FROM generate_series(1, {currencies}) AS n
"""
EVER, THIS_HOUR = "'all', '-infinity'", "'hour', date_trunc('hour', now())"


async def refreshed(house, wallets=20):
    await house.script("UPDATE wallet_choice SET chosen_at = chosen_at - interval '11 seconds'")
    await Monitor(house.database, KEYRING, GAMES, metrics_wallets=wallets).make_pass()
    return await scrape(house)


def shown(samples, name="rtp_window_ratio"):
    return {s.labels["wallet"] for s in samples if s.name == f"fairsettle_wallet_{name}"}


async def test_a_wallets_windows_are_those_of_the_api(house):
    await house.script("""
        INSERT INTO rtp_buckets
        SELECT span, CASE span WHEN 'all' THEN '-infinity' ELSE date_trunc(span, time, 'UTC') END,
               wallet, 'bingo75.v1', 'EUR',
               count(*), sum(100), sum(n * length(wallet)), sum(98), sum(n)
        FROM generate_series(0, 1600) AS n, unnest(ARRAY['a', 'bb']) AS wallet,
             unnest(ARRAY['minute', 'hour', 'all']) AS span,
             LATERAL (SELECT now() - n * interval '1 minute') AS played (time)
        GROUP BY 1, 2, 3
    """)

    async def of_the_api():
        async with house.database.transaction() as tx:
            return (await windows(tx, "bb"))["bingo75.v1", "EUR"]

    while True:  # again, if the day's first minute ended meanwhile
        expected, samples = await of_the_api(), await refreshed(house)
        if expected == await of_the_api():
            break
    for window in ("day", "all"):
        found = [
            values(samples, f"wallet_rtp_window{part}_ratio", wallet="bb", window=window)[0]
            for part in ("", "_expected", "_tolerance")
        ]
        assert found == pytest.approx(expected[window][1:], rel=1e-12)


async def test_the_cap_keeps_wallets_with_an_alarm_and_then_the_busiest_of_the_day(house):
    await fill(house, 2000)
    await house.script(f"""
        UPDATE rtp_buckets SET rounds = 50 WHERE wallet_id = 'w700' AND span = 'hour';
        UPDATE rtp_buckets SET rounds = 99 WHERE wallet_id = 'w800' AND span = 'all';
        {RAISE.format(900, 900)}
    """)
    for cap, wallets in enumerate([{"w900"}, {"w900", "w700"}, {"w900", "w700", "w800"}], start=1):
        samples = await refreshed(house, cap)
        assert shown(samples) == shown(samples, "drift_evidence_ratio") == wallets
        assert values(samples, "wallets_omitted") == [2000 - cap]


async def test_a_wallet_with_many_currencies_crowds_out_no_other(house):
    await fill(house, 1)
    for when in (EVER, THIS_HOUR):
        await house.script(ADD_BOOKS.format(when=when, wallet="wide", currencies=30))
    samples = await refreshed(house, 2)
    assert shown(samples) == {"w1", "wide"}
    assert len(values(samples, "wallet_rtp_window_ratio", window="all")) == 10
    assert values(samples, "wallets_omitted") == [0]
    assert values(samples, "wallet_currencies_omitted") == [21]


async def test_an_alarm_is_named_at_once_or_counted_as_left_out(house):
    await fill(house, 600)
    await refreshed(house, 1)
    await house.script(RAISE.format(2, MAX_ALARM_SERIES + 8))
    samples = await scrape(house)
    assert shown(samples, "drift_alarm") == {f"w{n}" for n in range(2, MAX_ALARM_SERIES + 2)}
    assert values(samples, "wallet_alarms_omitted") == [7]


async def test_the_evidence_is_full_while_one_wallets_alarm_is_open(house):
    odd = 'a "b"\\ {c}/\né'
    await house.settle(house.wallet.bets(20))
    house.wallet = Wallet(wallet_id=odd)
    await house.seat(1)
    await house.settle([house.wallet.bet(stake_minor=100)])
    await house.script(f"""
        SET LOCAL session_replication_role = replica;
        UPDATE verdicts SET payout_minor = 1 WHERE wallet_id = '{odd}'
    """)
    alarms = await house.watch()
    async with house.database.transaction() as tx:
        await acknowledge(tx, [a.id for a in alarms if a.wallet_id is None], "me", "one wallet's")

    text = (await render_metrics(house.database, Rules(GAMES), Status())).decode()
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
    check = {"check": "outcomes", "game": "bingo75.v1"}
    assert values(samples, "drift_evidence_ratio", **check) == [1]
    assert values(samples, "wallet_drift_evidence_ratio", wallet=odd, **check) == [1]
    assert values(samples, "wallet_drift_evidence_ratio", wallet="main", **check)[0] < 1
    assert shown(samples, "drift_alarm") == {odd}

    async with house.database.transaction() as tx:
        await acknowledge(tx, [alarm.id for alarm in await list_alarms(tx)], "me", "mended")
    samples = await scrape(house)
    assert values(samples, "drift_evidence_ratio", **check) == [0]
    assert shown(samples, "drift_alarm") == set()


async def test_a_damaged_bucket_costs_only_its_own_wallets_figures(house):
    await fill(house, 3)
    await house.script("UPDATE rtp_buckets SET stake_minor = 'NaN' WHERE wallet_id = 'w2'")
    assert shown(await refreshed(house)) == {"w1", "w3"}
