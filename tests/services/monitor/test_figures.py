import asyncio
import json
import math
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from tests.harness.verdicts import GAMES
from worker.cli.report import command as report
from worker.core.drift.band import round_moments
from worker.core.drift.watch import observe
from worker.stores.ledger.figures import trails, windows
from worker.stores.ledger.monitor import progress

TABLE = GAMES["bingo75.v1"].table()
KEY = ("bingo75.v1", "EUR")


def bets(house, count, stakes=(100, 200, 1000)):
    choose = house.wallet.random.choice
    return [house.wallet.bet(currency="EUR", stake_minor=choose(stakes)) for _ in range(count)]


def by_hand(payouts):
    """For stakes in whole hundreds, which lose nothing to rounding."""
    stakes = [int(payout.stake_minor) for payout in payouts]
    paid = sum(int(payout.amount_minor) for payout in payouts)
    spread = 1.96 * TABLE.sd * math.sqrt(sum(stake**2 for stake in stakes))
    return pytest.approx((len(stakes), paid / sum(stakes), float(TABLE.rtp), spread / sum(stakes)))


async def test_each_window_has_its_own_rounds_and_a_stake_weighted_band(house):
    now, settled = datetime.now(UTC), []
    for age in (timedelta(days=40), timedelta(days=5), timedelta(hours=5), timedelta(minutes=5)):
        settled += await house.settle(bets(house, 50), now=now - age)
    await house.watch()
    async with house.database.transaction() as tx:
        found, trail = (await windows(tx))[KEY], (await trails(tx, None))[KEY]
        assert await windows(tx, "other") == {}
    for name, count in (("hour", 50), ("day", 100), ("30d", 150), ("all", 200)):
        assert found[name] == by_hand(settled[-count:])
    assert len(trail) > 30
    for point in trail:
        assert point == by_hand(settled[: point.rounds])


async def test_replicas_passing_at_once_count_each_round_once(house):
    settled = []
    for batch in range(12):
        settled += await house.settle([*bets(house, 30), b"?"], partition=batch % 3)
    await asyncio.gather(*(house.watch(most=40) for _ in range(3)))
    await house.watch(most=40)
    async with house.database.transaction() as tx:
        assert (await windows(tx))[KEY]["all"] == by_hand([v for v in settled if v.bet_id])
        assert (await progress(tx))[1] == 0


async def test_the_loop_stays_free_while_a_pass_goes_through_the_wallets(house, monkeypatch):
    loop, served = asyncio.get_running_loop(), []

    def needing_the_loop(compute):
        def wrapped(*arguments):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(timeout=20)
            served.append(compute)
            return compute(*arguments)

        return wrapped

    monkeypatch.setattr("worker.services.monitor.played.observe", needing_the_loop(observe))
    monkeypatch.setattr(
        "worker.services.monitor.books.round_moments", needing_the_loop(round_moments)
    )
    await house.settle(bets(house, 5))
    assert await house.watch() == []
    assert served == [observe, round_moments]


async def test_the_checks_pause_between_one_wallet_and_the_next(house, monkeypatch):
    pauses = []
    monkeypatch.setattr("worker.services.monitor.rests._SLICE_SECONDS", 0)
    await house.settle(bets(house, 30))
    spread = "UPDATE verdicts SET wallet_id = bet_id"
    await house.script(f"SET LOCAL session_replication_role = replica; {spread}")
    monkeypatch.setattr("worker.services.monitor.rests.time.sleep", pauses.append)
    await house.watch()
    monkeypatch.undo()
    assert len(pauses) >= 30


async def test_the_report_cuts_periods_in_the_regulators_time_zone(house, database_url, tmp_path):
    january = await house.settle(bets(house, 40), now=datetime(2026, 1, 31, 22, 30, tzinfo=UTC))
    february = await house.settle(bets(house, 60), now=datetime(2026, 1, 31, 23, 30, tzinfo=UTC))
    await house.settle([house.wallet.bet(currency="JPY", stake_minor=1)])

    async def run(*arguments):
        runner = CliRunner(env={"FAIRSETTLE_DATABASE_URL": database_url})
        result = await asyncio.to_thread(runner.invoke, report, [*map(str, arguments), "--json"])
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["rows"]

    rows = await run(
        "--timezone", "Europe/Malta", "--until", "2026-03-01", "--out", tmp_path / "r.csv"
    )
    assert [row["period"] for row in rows] == ["2026-01", "2026-02"]
    names = ("rounds", "observed_rtp", "expected_rtp", "tolerance")
    assert [tuple(map(row.get, names)) for row in rows] == [by_hand(january), by_hand(february)]
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 3
    euros, yen = await run("--period", "all")
    assert (euros["rounds"], yen["currency"]) == (100, "JPY")
    assert yen["expected_rtp"] == pytest.approx(0.82364, abs=1e-5)
