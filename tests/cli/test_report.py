"""`report` and `alarms list`, which read the ledger and must know whether it is whole."""

import asyncio
import csv
import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from tests.core.rtp.test_periods import CHANGES, quarters_around
from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.cli.report import command as report
from worker.stores.ledger.verdicts import record

ADJUST = """
INSERT INTO replay_runs (run_by, reason, arguments) VALUES ('test', 'test', '{}');
INSERT INTO adjustments SELECT 'e', wallet_id, bet_id, player_id, game, currency, 7, 'underpaid', 1,
    100, '{"balls": [1]}', now(), source_partition, source_epoch, source_offset, 1
FROM verdicts WHERE stake_minor = 99 LIMIT 1
"""


async def test_bare_dates_are_read_in_the_reports_zone(database, database_url):
    wallet = Wallet()
    wallet.seat(1)
    # In Honolulu: the last minute of 30 January, the first and last of the 31st, and the next.
    times = [(1, 31, 9, 59), (1, 31, 10, 0), (2, 1, 9, 59), (2, 1, 10, 0)]
    async with database.transaction() as tx:
        for offset, time in enumerate(times):
            now = datetime(2026, *time, tzinfo=UTC)
            verdicts = verdicts_for(wallet, [wallet.bet(currency="EUR")], 0, now, offset)
            await record(tx, verdicts, GAMES)

    async def rounds(*span):
        arguments = ["--period", "day", "--timezone", "Pacific/Honolulu", *span, "--json"]
        runner = CliRunner(env={"FAIRSETTLE_DATABASE_URL": database_url})
        result = await asyncio.to_thread(runner.invoke, report, arguments)
        return {row["period"]: row["rounds"] for row in json.loads(result.stdout)["rows"]}

    assert await rounds("--since", "2026-01-31", "--until", "2026-02-01") == {"2026-01-31": 2}
    assert await rounds("--until", "2026-02-01T00:00Z") == {"2026-01-30": 1, "2026-01-31": 1}


async def test_neither_report_counts_an_altered_amount_as_nothing(database, database_url):
    wallet = Wallet()
    wallet.seat(1)
    verdicts = verdicts_for(wallet, [wallet.bet(stake_minor=99)], 0, datetime.now(UTC), 0)
    async with database.transaction() as tx:
        await record(tx, verdicts, GAMES)
        await tx.execute(ADJUST.replace(" 7,", " 'NaN',"))
    for arguments in ([], ["--totals"]):
        runner = CliRunner(env={"FAIRSETTLE_DATABASE_URL": database_url})
        result = await asyncio.to_thread(runner.invoke, report, arguments)
        assert "not a number; run `fairsettle replay`" in str(result.exception)


async def test_stake_bands_split_a_row_and_add_up_to_it(database, database_url, tmp_path):
    wallet = Wallet()
    wallet.seat(1)
    stakes = [1, 9, 10, 99, 100, 499, 500, 10**30] * 10
    bets = [wallet.bet(currency="EUR", stake_minor=str(stake)) for stake in stakes]
    payouts = verdicts_for(wallet, bets, 0, datetime.now(UTC), 0)
    async with database.transaction() as tx:
        await record(tx, payouts, GAMES)
        await tx.execute(ADJUST)

    async def run(*arguments):
        runner = CliRunner(env={"FAIRSETTLE_DATABASE_URL": database_url, "COLUMNS": "250"})
        return await asyncio.to_thread(runner.invoke, report, list(map(str, arguments)))

    async def rows(*arguments):
        return json.loads((await run(*arguments, "--json")).stdout)["rows"]

    def bands(rows):
        return [(row["stake_from_minor"], row["stake_to_minor"], row["rounds"]) for row in rows]

    (whole,), tens = await rows(), await rows("--by-stake")
    assert list(tens[0]) == [*whole, "stake_from_minor", "stake_to_minor"]
    assert bands(tens) == [
        *[("1", "9", 20), ("10", "99", 20), ("100", "999", 30)],
        (str(10**30), None, 10),
    ]
    for name in ("stake_minor", "payout_minor"):
        assert sum(int(row[name]) for row in tens) == int(whole[name])
    assert [row["adjustments_minor"] for row in tens] == ["0", "7", "0", "0"]
    assert int(tens[0]["payout_minor"]) == sum(
        int(payout.amount_minor) for payout in payouts if int(payout.stake_minor) < 10
    )

    edges = ["--band-from", 500, "--band-from", 2, "--band-from", 500]
    own = await rows(*edges, "--out", tmp_path / "bands.csv")
    assert bands(own) == [("1", "1", 10), ("2", "499", 50), ("500", None, 20)]
    assert own[0]["expected_rtp"] == pytest.approx(0.8236, abs=1e-4)
    written = csv.DictReader((tmp_path / "bands.csv").read_text().splitlines())
    assert [row["stake_to_minor"] for row in written] == ["1", "499", ""]
    shown = (await run(*edges)).stdout
    assert ("0.02 EUR to 4.99 EUR" in shown, "5.00 EUR and up" in shown) == (True, True)

    for wrong in (["--band-from", "1,000"], ["--band-from", 0], ["--by-stake", "--totals"]):
        assert (await run(*wrong)).exit_code == 2


def test_neither_command_vouches_for_a_ledger_that_is_not_whole(site, tmp_path):
    site.seat(2)
    dump = site.dump()
    site.start_worker(ready=False, monitor="off")
    site.place(site.wallet.bets(5), 0)
    site.drain()
    site.stop_workers()
    site.restore(dump)

    assert "older than Kafka" in site.ask("report", "--out", tmp_path / "rtp.csv", expect=2)
    assert not (tmp_path / "rtp.csv").exists()
    assert "older than Kafka" in site.ask("alarms", "list", expect=2)
    for command in (["report"], ["alarms", "list"]):
        blind = site.cli(*command, "--json", kafka="")
        assert json.loads(blind.stdout)["ledger_checked"] is False
        assert "FAIRSETTLE_KAFKA is not set" in blind.stderr

    site.replay("--apply")
    whole = site.ask("report")
    assert (sum(row["rounds"] for row in whole["rows"]), whole["ledger_checked"]) == (5, True)

    site.script("UPDATE monitor_progress SET passed_at = now()")
    assert site.ask("alarms", "list") == {
        "alarms": [],
        "ledger_checked": True,
        "unwatched_offsets": 5,
    }
    assert "the monitor has yet to read 5 offsets" in site.cli("alarms", "list").stdout
    site.script("UPDATE monitor_progress SET passed_at = now() - interval '1 hour'")
    assert "the monitor is not running" in site.ask("alarms", "list", expect=2)
    site.script("INSERT INTO monitor_cursors VALUES (0, 0, 5)")  # stopped, but it has read all
    assert site.ask("alarms", "list")["unwatched_offsets"] == 0

    site.script("UPDATE partitions SET mending = true")
    assert "replay" in site.ask("report", expect=2, kafka="")
    assert "replay" in site.ask("alarms", "list", expect=2)
    site.script("""INSERT INTO alarms (key, "check", game, evidence)
                   VALUES ('k', 'game_rtp', 'bingo75.v1', '{"summary": "too high"}')""")
    ringing = site.ask("alarms", "list", expect=1)
    assert (len(ringing["alarms"]), ringing["ledger_checked"]) == (1, False)


async def test_the_ledger_keeps_the_hours_apart_when_the_clocks_change(database, database_url):
    wallet = Wallet()
    wallet.seat(1)
    times = [time for _, change, _ in CHANGES for time in quarters_around(change)]
    async with database.transaction() as tx:
        for offset, time in enumerate(times):
            bet = wallet.bet(currency=f"C{offset // 16}")
            await record(tx, verdicts_for(wallet, [bet], 0, time, offset), GAMES)
    runner = CliRunner(env={"FAIRSETTLE_DATABASE_URL": database_url})
    for number, (zone, _, hours) in enumerate(CHANGES):
        for kind in ([], ["--totals"]):
            arguments = ["--period", "hour", "--timezone", zone, "--json", *kind]
            result = await asyncio.to_thread(runner.invoke, report, arguments)
            rows = [r for r in json.loads(result.stdout)["rows"] if r["currency"] == f"C{number}"]
            assert [(row["period"][11:], row["rounds"]) for row in rows] == list(hours.items())
