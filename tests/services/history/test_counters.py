"""Prometheus reads a counter that falls as a reset, so no replay may lower one."""

import asyncio

import pytest

from tests.harness.verdicts import GAMES
from tests.services.history.steps import play, rows, start_faulty_worker
from worker.cli.wiring import open_database
from worker.core.errors import FairsettleError
from worker.metrics.ledger import ledger_metrics
from worker.services.history.replay import run
from worker.stores.ledger.money_sums import sum_next


def scrape(site):
    async def read():
        async with open_database(site.settings) as database:
            return await ledger_metrics(database, GAMES)

    samples = (sample for family in asyncio.run(read()) for sample in family.samples)
    return {(s.name.removeprefix("fairsettle_"), *s.labels.values()): s.value for s in samples}


def mend(site, *arguments):
    """Replays, and checks that no counter fell and that the net figures are the ledger's."""
    before = scrape(site)
    mended = site.replay("--apply", *arguments)["mended"]
    after = scrape(site)
    counters = [key for key in before if key[0].endswith("_total")]
    assert [key for key in counters if after.get(key, -1) < before[key]] == []

    def net(name, unit, *labels):
        taken_back = after[f"{name}_taken_back{unit}_total", *labels]
        return after[f"{name}{unit}_total", *labels] - taken_back

    for *book, count, staked, paid in rows(
        site,
        """
        SELECT game, currency, sum(n), sum(stake_minor)::int, sum(payout_minor)::int FROM (
            SELECT game, currency, 1 AS n, stake_minor, payout_minor FROM settlements
            UNION ALL SELECT game, currency, 0, 0, amount_minor FROM adjustments
        ) AS paid GROUP BY 1, 2
    """,
    ):
        assert net("settlements", "", *book) == count
        assert (net("stakes", "_minor", *book), net("payouts", "_minor", *book)) == (staked, paid)
        assert after["rtp_observed_ratio", *book] == pytest.approx(paid / staked)
    for reason, count in rows(site, "SELECT reason, count(*) FROM rejections GROUP BY 1"):
        assert net("rejections", "", reason) == count
    return mended


def test_no_counter_falls_when_a_replay_takes_something_back(site):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    assert mend(site, "--claw-back")["overpaid"] == 13

    # A forger who keeps the totals in step, in a currency that nobody else has played.
    site.tamper("""
        CREATE TEMP TABLE forged AS SELECT * FROM verdicts
        WHERE reason IS NULL AND outcome_count = 0 LIMIT 1;
        UPDATE forged SET bet_id = 'forged', nonce = 999, source_partition = 0, source_offset = 30,
                          currency = 'XTS';
        INSERT INTO verdicts SELECT * FROM forged;
        INSERT INTO rtp_totals
        SELECT 0, wallet_id, game, currency, 0, 0, 1, stake_minor, payout_minor, 0 FROM forged;
    """)
    assert mend(site) == {"forged_row": 1}

    site.tamper("""
        UPDATE rtp_totals SET rounds = rounds + 5, stake_minor = stake_minor + 500;
        UPDATE rejection_totals SET rejections = rejections + 5;
    """)
    assert mend(site) == {"wrong_totals": 2}


def test_a_replay_mends_the_sums_that_the_daily_totals_are_read_from(site, bets):
    async def add_up():
        async with open_database(site.settings) as database, database.transaction() as tx:
            while await sum_next(tx, least=1, most=5):
                pass

    def totals():
        return site.ask("report", "--totals")["rows"]

    site.stop_workers()
    right = totals()
    for damage, kind in [
        ("UPDATE verdicts SET stake_minor = stake_minor + 1 WHERE reason IS NULL", "altered_row"),
        ("DELETE FROM verdicts WHERE source_offset = 1", "missing_row"),
        ("UPDATE money_sums SET amount_minor = amount_minor + 1", "wrong_totals"),
    ]:
        site.tamper(f"DELETE FROM money_sums; DELETE FROM money_stretches; {damage}")
        asyncio.run(add_up())
        if kind == "wrong_totals":
            site.tamper(damage)
        assert totals() != right
        assert kind in site.replay("--apply")["mended"]
        assert totals() == right
        asyncio.run(add_up())
        assert totals() == right


def test_a_narrow_replay_recounts_only_when_a_row_is_in_doubt(site, monkeypatch):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    narrow = "--since", "2020-01-01T00:00:00Z"
    lose_a_row = "DELETE FROM verdicts WHERE source_offset = 1"
    assert mend(site, *narrow, "--claw-back")["overpaid"] == 13
    site.tamper(lose_a_row)
    assert mend(site, *narrow) == {"missing_row": 2}

    site.tamper(lose_a_row)
    site.kill_at("recorded", "replay", "--apply", "--partition", "0", *narrow)
    site.replay("--apply", "--partition", "0", *narrow)  # finds the row back, and counted twice
    assert mend(site, "--partition", "1", *narrow) == {"missing_row": 1}

    async def give_up(*_):
        raise FairsettleError("gave up")

    site.tamper(lose_a_row)
    with monkeypatch.context() as patch:
        patch.setattr(run, "check_totals", give_up)
        assert "gave up" in site.replay("--apply", *narrow, expect=2)
    site.replay("--apply", *narrow)
    assert mend(site) == {}

    # A bet was counted, and its row was deleted before it could be announced.
    site.place(site.wallet.bets(1), 0)
    site.tamper("""
        UPDATE partitions SET recorded = recorded + 1, announced = recorded + 1 WHERE partition = 0;
        UPDATE rtp_totals SET rounds = rounds + 1 WHERE partition = 0;
    """)
    assert mend(site, *narrow) == {"unanswered": 1, "wrong_totals": 1}

    site.tamper("UPDATE rtp_totals SET rounds = rounds + 5")
    assert site.replay("--apply", *narrow)["differences"] == {}
    assert mend(site, "--partition", "0", "--partition", "1") == {"wrong_totals": 2}
