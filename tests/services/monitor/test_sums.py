"""The figures of all wallets together: equal to the wallets' own, at a cost that ignores them."""

import asyncio

import pytest

from tests.harness.verdicts import GAMES
from tests.services.monitor.test_alarms import ringing
from worker.metrics.ledger import ledger_metrics
from worker.web.rtp import rtp_body

BOOK = {"game": "bingo75.v1", "currency": "EUR"}
# As release 0.1.0 writes them.
ADD_TOTALS = """
    INSERT INTO rtp_totals AS total
    SELECT {partition}, 'w' || n, 'bingo75.v1', 'EUR', 0, n % 2, 1, 100, 90, 0
    FROM generate_series(1, {wallets}) AS n
    ON CONFLICT (partition, wallet_id, game, currency, spots, outcome_count) DO UPDATE
    SET rounds = total.rounds + 1, stake_minor = total.stake_minor + 100
"""
ADD_BUCKETS = """
    INSERT INTO rtp_buckets AS bucket
    SELECT span, date_trunc('minute', now()), 'w' || n, 'bingo75.v1', 'EUR', 1, 100, 90, 0.1 * n, n
    FROM generate_series(1, {wallets}) AS n, unnest(ARRAY['minute', 'hour', 'all']) AS span
    ON CONFLICT (span, starts_at, wallet_id, game, currency) DO UPDATE
    SET rounds = bucket.rounds + 1, variance = bucket.variance + 1e30
"""


async def fill(house, wallets, partition=0):
    for statement in (ADD_TOTALS, ADD_BUCKETS):
        await house.script(statement.format(wallets=wallets, partition=partition))


async def scrape(house):
    families = await ledger_metrics(house.database, GAMES)
    return [sample for family in families for sample in family.samples]


def values(samples, name, **labels):
    named = (sample for sample in samples if sample.name == f"fairsettle_{name}")
    return [sample.value for sample in named if labels.items() <= sample.labels.items()]


async def test_the_sums_follow_every_kind_of_write(house):
    async def sums():
        async with house.database.transaction() as tx:
            return [
                set(map(tuple, await tx.fetch(f"SELECT * FROM {table} WHERE rounds <> 0")))
                for table in ("rtp_total_sums", "rtp_bucket_sums")
            ]

    for change in (
        "SELECT",
        "UPDATE {} SET currency = 'GBP' WHERE wallet_id = 'w2'",
        "UPDATE {} SET stake_minor = 'NaN' WHERE wallet_id = 'w3'",
        "DELETE FROM {} WHERE wallet_id < 'w4'",
        "SET LOCAL session_replication_role = replica; UPDATE {} SET payout_minor = 7",
        "TRUNCATE {}",
    ):
        await fill(house, 5)
        await fill(house, 9, partition=1)
        for table in ("rtp_totals", "rtp_buckets"):
            await house.script(change.format(table))
        kept = await sums()
        await house.script("DELETE FROM rtp_total_sums; SELECT rebuild_rtp_sums()")
        assert kept == await sums()
        assert all(kept) != change.startswith("TRUNCATE")


async def test_two_partitions_never_wait_for_one_row(house):
    await fill(house, 3)
    async with house.database.transaction() as tx:
        await tx.execute(ADD_TOTALS.format(wallets=3, partition=0))
        other = ADD_TOTALS.format(wallets=3, partition=1)
        await house.script(f"SET LOCAL lock_timeout = 1; {other}")
    assert values(await scrape(house), "settlements_total", **BOOK) == [9]


async def test_the_figures_of_all_wallets_read_no_wallets_row(house):
    await fill(house, 2000)
    async with house.database.transaction() as tx:
        await tx.execute("LOCK TABLE rtp_totals, rtp_buckets")
        async with asyncio.timeout(8):  # ends the test before a lock's timeout evicts `tx`
            samples, body = await scrape(house), await rtp_body(house.database, GAMES, None)
    assert values(samples, "stakes_minor_total", **BOOK) == [200_000]
    assert values(samples, "rtp_window_ratio", **BOOK) == [0.9] * 4
    (everyone,), (one,) = body["returns"], (await rtp_body(house.database, GAMES, "w7"))["returns"]
    assert (everyone["rounds"], everyone["windows"]["day"]["rounds"]) == (2000, 2000)
    assert (one["rounds"], one["windows"]["day"]["rounds"]) == (1, 1)


@pytest.mark.parametrize(
    ("table", "damage", "mend", "lost"),
    [
        ("rtp_buckets", "stake_minor = 'NaN'", "stake_minor = 100", "rtp_window_ratio"),
        ("rtp_buckets", "stake_minor = 0", "stake_minor = 100", "rtp_window_ratio"),
        ("rtp_buckets", "payout_minor = 1e400", "payout_minor = 90", "rtp_window_ratio"),
        ("rtp_buckets", "variance = -1e9", "variance = 1", "rtp_window_ratio"),
        ("rtp_buckets", "expected_minor = 'Infinity'", "expected_minor = 0.1", "rtp_window_ratio"),
        ("rtp_totals", "payout_minor = 'NaN'", "payout_minor = 90", "rtp_observed_ratio"),
    ],
)
async def test_a_damaged_row_costs_its_own_figures_until_it_is_mended(
    house, table, damage, mend, lost
):
    await fill(house, 3)
    await house.settle([house.wallet.bet(currency="JPY")])
    await house.watch()
    before = await scrape(house)
    await house.script(f"UPDATE {table} SET {damage} WHERE wallet_id = 'w1'")
    samples = await scrape(house)
    assert values(samples, lost, **BOOK) == []
    assert values(samples, lost, currency="JPY") == values(before, lost, currency="JPY") != []
    for wallet_id in (None, "w1"):
        entries = (await rtp_body(house.database, GAMES, wallet_id))["returns"]
        assert not any(entry["windows"] for entry in entries if entry["currency"] == "EUR")
    await house.watch()
    assert await ringing(house) == {"rederivation"}

    await house.script(f"UPDATE {table} SET {mend} WHERE wallet_id = 'w1'")
    assert values(await scrape(house), lost, **BOOK) == values(before, lost, **BOOK) != []


async def test_a_damaged_game_costs_no_other_game_its_figures(house):
    await fill(house, 3)
    await house.script("INSERT INTO games VALUES ('odd.v1', '', 'not [a game', now())")
    assert values(await scrape(house), "settlements_total", **BOOK) == [3]
    assert len((await rtp_body(house.database, GAMES, None))["returns"]) == 1
