from contextlib import nullcontext
from dataclasses import replace

import asyncpg
import pytest

from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.errors import UnavailableError
from worker.metrics.ledger import MAX_CURRENCY_SERIES, ledger_metrics
from worker.stores.archive.access import Archive
from worker.stores.archive.lookup import Lookup
from worker.stores.ledger.figures import read_sums
from worker.stores.ledger.marks import Advance, advance_recorded, open_partitions, read_marks
from worker.stores.ledger.verdicts import record, verdicts_between
from worker.stores.postgres.database import RaceLostError


@pytest.fixture
def wallet():
    wallet = Wallet()
    wallet.seat(3)
    return wallet


async def store(database, verdicts):
    async with database.transaction() as tx:
        await record(tx, verdicts, GAMES)


async def test_every_kind_of_verdict_reads_back_as_it_was_written(database, wallet):
    bets = wallet.bets(30)
    odd = [
        wallet.bet(stake_minor=10**30, placed_at="2026-01-31T13:00:00.5+01:00"),
        wallet.bet(bet_id="'; DROP TABLE seeds; --\t\\N\n\U0001f3b1", client_seed='\\x00 "\r'),
        wallet.bet(client_seed="a\0"),
        wallet.bet(nonce=None),
        bets[0] | {"stake_minor": 77},
        b"\xff\0",
        None,
    ]
    verdicts = verdicts_for(wallet, bets + odd)
    await store(database, verdicts)
    async with database.transaction() as tx:
        assert await verdicts_between(tx, 0, 0, 0, 100) == verdicts
    assert len(verdicts) == 37


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"nonce": 99}),
        ({}, {"bet_id": "another"}),
        ({}, {"game": "none"}),
        ({"game": "none"}, {}),
        ({"game": "none"}, {"game": "none"}),
    ],
    ids=["paid twice", "nonce twice", "paid, refunded", "refunded, paid", "refunded twice"],
)
async def test_a_second_verdict_cannot_be_stored(database, wallet, first, second):
    bet = wallet.bet()
    await store(database, verdicts_for(wallet, [bet | first], partition=0))
    async with database.transaction() as tx:
        totals = await read_sums(tx)
    with pytest.raises(RaceLostError):
        await store(database, verdicts_for(wallet, [wallet.bet(), bet | second], partition=1))
    async with database.transaction() as tx:
        assert await verdicts_between(tx, 1, 0, 0, 100) == []
        assert await read_sums(tx) == totals


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE settlements SET payout_minor = 1",
        "DELETE FROM settlements",
        "UPDATE rejections SET detail = ''",
        "DELETE FROM rejections",
        "UPDATE settlement_lines SET line = 0",
        "DELETE FROM settlement_lines",
        "TRUNCATE verdicts",
        "TRUNCATE settlement_lines",
        "DELETE FROM seeds",
    ],
)
async def test_history_cannot_be_changed(database, wallet, statement):
    await store(database, verdicts_for(wallet, [*wallet.bets(10), b"?"]))
    async with database.transaction() as tx:
        with pytest.raises(asyncpg.RestrictViolationError, match="never rewritten"):
            await tx.execute(statement)


async def test_a_mark_moves_only_from_where_it_was_seen(database):
    async with database.transaction() as tx:
        await open_partitions(tx, [0], "bets", "outputs")
        (marks,) = (await read_marks(tx)).values()
        await advance_recorded(tx, [Advance(marks, 10)])
        with pytest.raises(UnavailableError, match="changed under this worker"):
            await advance_recorded(tx, [Advance(marks, 20)])


async def test_a_verdict_is_announced_once_the_mark_has_passed_it(database, wallet):
    verdicts, lookup = verdicts_for(wallet, wallet.bets(2)), Lookup(database, Archive())
    await store(database, verdicts)
    async with database.transaction() as tx:
        await open_partitions(tx, [0], "bets", "outputs")
        await advance_recorded(tx, [Advance(replace((await read_marks(tx))[0], announced=1), 2)])

    async def found(**options):
        bets = [await lookup.bet(v.wallet_id, v.bet_id, nullcontext, **options) for v in verdicts]
        return [bet.verdict for bet in bets if bet]

    assert await found() == verdicts
    assert await found(announced=True) == verdicts[:1]


async def test_currencies_cannot_grow_the_metrics_without_limit(database, wallet):
    bets = [wallet.bet(currency=f"C{n}") for n in range(MAX_CURRENCY_SERIES + 5)]
    await store(
        database, verdicts_for(wallet, [*bets, *(wallet.bet(currency="ZAR") for _ in "ab")])
    )
    families = {family.name: family.samples for family in await ledger_metrics(database, GAMES)}
    currencies = [sample.labels["currency"] for sample in families["fairsettle_stakes_minor"]]
    assert len(currencies) == MAX_CURRENCY_SERIES
    assert "ZAR" in currencies
    assert families["fairsettle_currencies_omitted"][0].value == 6
