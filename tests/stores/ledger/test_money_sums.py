"""Totals are the same from the stored sums as from the rows, and do not read those rows."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import Payout, Source
from worker.stores.ledger import money_sums, replay_runs
from worker.stores.ledger.marks import open_partitions
from worker.stores.ledger.reconciliation import Selection, money_groups
from worker.stores.ledger.verdicts import record

START = datetime(2026, 1, 31, 17, 0, tzinfo=UTC)
DAY = timedelta(days=1)
ALWAYS = Selection(START - DAY, START + DAY)
UNGUARDED = "SET LOCAL session_replication_role = replica; "
ROWS_READ = """
SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'verdicts'
"""


def moment(verdict):
    return verdict.settled_at if isinstance(verdict, Payout) else verdict.rejected_at


async def within(database, work):
    async with database.transaction() as tx:
        return await work(tx)


@pytest.fixture
async def verdicts(database):
    """Two partitions, the second with two epochs, and twelve answers every seven minutes."""
    made = []
    for wallet_id, partition, epoch in [("main", 0, 0), ("main", 1, 0), ("other", 1, 1)]:
        wallet = Wallet(seed=partition + epoch, wallet_id=wallet_id)
        wallet.seat(3)
        for batch in range(30):
            tag = f"{partition}-{batch}"
            bets = [bet | {"bet_id": f"{tag}-{n}"} for n, bet in enumerate(wallet.bets(11))]
            bets[0] |= {"game": "roulette"}
            now = START + timedelta(minutes=7 * batch, seconds=partition)
            answers = verdicts_for(wallet, [*bets, tag.encode()], partition, now, 12 * batch)
            made += [replace(v, source=replace(v.source, epoch=epoch)) for v in answers]
    async with database.transaction() as tx:
        await record(tx, made, GAMES)
        await open_partitions(tx, [0, 1], "bets", "outputs")
        await tx.execute("UPDATE partitions SET epoch = partition, recorded = 360")
    return [v for v in made if isinstance(v, Payout) or v.refund]


async def sum_all(database):
    while await within(database, partial(money_sums.sum_next, least=30, most=50)):
        pass


async def require_exact(database, verdicts, selection=ALWAYS, zone="UTC"):
    due, found = Counter(), Counter()
    for v in verdicts:
        is_in_span = selection.since <= moment(v) < selection.until
        if is_in_span and selection.wallet_id in (None, v.wallet_id):
            day = moment(v).astimezone(ZoneInfo(zone)).date()
            due[day, v.wallet_id, v.currency, "answers"] += 1
            due[day, v.wallet_id, v.currency, "amount"] += int(
                v.amount_minor if isinstance(v, Payout) else v.stake_minor
            )
    for group in await within(database, lambda tx: money_groups(tx, selection, "day", zone)):
        key = group.period.date(), group.wallet_id, group.currency
        found[*key, "answers"] += group.answers
        found[*key, "amount"] += group.amount_minor
    assert found == due


async def test_any_span_in_any_zone_adds_up_to_its_rows(database, verdicts):
    await require_exact(database, verdicts)
    await sum_all(database)
    chance = random.Random(1)
    for _ in range(40):
        since, until = sorted(map(moment, chance.sample(verdicts, 2)))
        selection = Selection(since, until, chance.choice([None, "main", "other"]))
        zone = chance.choice(["UTC", "Asia/Kathmandu", "Asia/Kolkata"])
        await require_exact(database, verdicts, selection, zone)


async def test_rows_that_have_been_added_up_are_not_read(database, verdicts):
    async def rows_read():
        async with database.transaction() as tx:
            before = await tx.fetchval(ROWS_READ)
            await money_groups(tx, ALWAYS, "day", "UTC")
            return await tx.fetchval(ROWS_READ) - before

    assert await rows_read() >= len(verdicts)
    await sum_all(database)
    assert await rows_read() < 100


async def test_a_stretch_whose_rows_changed_is_found_and_added_up_again(database, verdicts):
    await sum_all(database)
    wrong = partial(money_sums.wrong_stretches, partition=0)
    assert await within(database, wrong) == []
    lost = verdicts.pop(60).source
    where = f"source_partition = 0 AND source_offset = {lost.offset}"
    await within(database, lambda tx: tx.execute(f"{UNGUARDED} DELETE FROM verdicts WHERE {where}"))
    assert await within(database, wrong) == [Source(0, 99)]

    await within(database, lambda tx: money_sums.outdate(tx, [lost]))
    await require_exact(database, verdicts)
    await sum_all(database)
    await require_exact(database, verdicts)
    assert await within(database, wrong) == []


@pytest.mark.parametrize("epoch", [0, 1])
async def test_a_stray_row_does_not_hide_those_that_are_recorded_below_it(
    database, verdicts, epoch
):
    *_, later, _stray = [v for v in verdicts if (v.source.partition, v.source.epoch) == (1, epoch)]
    where = f"(source_partition, source_epoch, source_offset) = (1, {epoch}, {later.source.offset})"
    recorded = 360 if epoch else later.source.offset  # or the stray is in an epoch yet to begin
    async with database.transaction() as tx:
        await tx.execute(f"""
            {UNGUARDED} DELETE FROM verdicts WHERE {where};
            DELETE FROM settlement_lines WHERE {where};
            UPDATE partitions SET epoch = 0, recorded = {recorded} WHERE partition = 1;
        """)
    while await within(database, partial(money_sums.sum_next, least=1)):
        pass
    await within(database, lambda tx: record(tx, [later], GAMES))
    await require_exact(database, verdicts)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM money_stretches WHERE partition = 0 AND last_offset = 49",
        "DELETE FROM money_stretches WHERE partition = 0 AND last_offset = 99",
        "UPDATE money_stretches SET after_offset = 20 WHERE partition = 0 AND last_offset = 99",
    ],
)
async def test_stretches_that_do_not_meet_are_found_and_mended(database, verdicts, damage):
    await sum_all(database)
    async with database.transaction() as tx:
        await tx.execute(damage)
        await money_sums.outdate(tx, await money_sums.wrong_stretches(tx, 0))
    await require_exact(database, verdicts)
    await sum_all(database)
    await require_exact(database, verdicts)
    assert await within(database, partial(money_sums.wrong_stretches, partition=0)) == []


async def test_rows_that_leave_for_the_archive_leave_the_sums(database, verdicts):
    await sum_all(database)
    where = "source_partition = 1 AND (source_epoch, source_offset) < (1, 70)"
    async with database.transaction() as tx:
        await money_sums.drop_before(tx, Source(1, 70, 1))
        await tx.execute(f"{UNGUARDED} DELETE FROM verdicts WHERE {where}")
    left = [
        v
        for v in verdicts
        if v.source.partition == 0 or (v.source.epoch, v.source.offset) >= (1, 70)
    ]
    await require_exact(database, left)
    await sum_all(database)
    await require_exact(database, left)
    assert await within(database, partial(money_sums.wrong_stretches, partition=1)) == []


async def test_nothing_is_added_up_while_a_run_is_writing(database, verdicts):
    async with database.transaction() as tx:
        await replay_runs.take_lock(tx)
        assert not await within(database, partial(money_sums.sum_next, least=30))
    assert await within(database, partial(money_sums.sum_next, least=30))
