"""`export`, `report --totals` and /v1/totals, on one ledger whose every amount is known."""

import asyncio
import csv
import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from tests.harness.site import TOKENS, Site
from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.cli.wiring import open_database
from worker.core.events.answers import encode_event
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.stores.ledger.reconciliation import Selection, export_pages, limit_work
from worker.stores.ledger.verdicts import record

# In Malta and in CET the first is still 1 July, and the second is 2 July.
EVENING = datetime(2026, 7, 1, 21, 59, 59, 999999, tzinfo=UTC)
NIGHT = datetime(2026, 7, 1, 22, tzinfo=UTC)
ODD_IDS = ["=1+1", "'=1+1", "'", "-5", "@a", " +b", "007", 'a,"b";\r\nc', "\tx", "é🎱"]
V2 = {"contract": 2, "game": "bingo75.v1", "currency": "EUR"}
ADJUST = """
INSERT INTO replay_runs (run_by, reason, arguments) VALUES ('test', 'test', '{}');
INSERT INTO adjustments SELECT 'e', wallet_id, bet_id, player_id, game, currency, -7, 'overpaid', 1,
    100, '{"balls": [1]}', '2026-07-03 12:00Z', source_partition, source_epoch, source_offset, 1
FROM verdicts WHERE bet_id = 'huge' AND reason IS NULL
"""


def store(site, verdicts):
    async def run():
        async with open_database(site.settings) as database, database.transaction() as tx:
            await record(tx, verdicts, GAMES)

    asyncio.run(run())
    return [json.loads(encode_event(verdict)) for verdict in verdicts]


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("reconciliation")) as site:
        site.seat(2)
        main, other = site.wallet, Wallet(wallet_id="other")
        site.import_seeds(other.seat(1))
        cancel = {"contract": 2, "type": "cancel", "wallet_id": "main", "player_id": "p-0"}
        evening = [
            main.bet(bet_id="huge", stake_minor=10**30, currency="EUR"),
            *(main.bet(bet_id=name, stake_minor=101, currency="EUR") for name in ODD_IDS),
            main.bet(**V2, bet_id="free", funding="free", round_id="r", metadata={"a": 1}),
            main.bet(game="roulette", stake_minor=40, currency="EUR"),
            main.bet(stake_minor="2,50", currency="EUR"),
            main.bet(server_seed_hash=secret_of(site), stake_minor=2, currency="EUR"),
            cancel | {"bet_id": "lost"},
            main.bet(bet_id="huge", stake_minor=5, currency="EUR"),
            b"not a bet",
        ]
        # On a partition that Kafka lacks, so that no worker takes the rows for strays.
        site.written = store(site, verdicts_for(main, evening, 7, EVENING))
        site.written += store(site, verdicts_for(main, main.bets(2500), 7, NIGHT, 100))
        site.written += store(site, verdicts_for(other, other.bets(5), 8, NIGHT))
        site.script(ADJUST)
        yield site


def secret_of(site):
    return next(iter(site.wallet.seeds.values()))["server_seed"]


def export(site, path, *options):
    count = site.ask("export", "--out", path, *options)["rows"]
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))
    assert len(rows) == count
    return rows


def totals(site, *options):
    return site.ask("report", "--totals", *options)["rows"]


def test_an_export_has_each_event_once_and_in_order(site, tmp_path):
    *verdicts, adjustment = export(site, tmp_path / "all.jsonl")
    shared = ("type", "event_id", "wallet_id", "bet_id", "currency", "stake_minor", "reason")
    assert [[row[name] for name in shared] for row in verdicts] == [
        [event.get(name) for name in shared] for event in site.written
    ]
    refusals = [(row["refund"], row["amount_minor"]) for row in verdicts if row["reason"]]
    assert refusals == [(True, "40"), (True, None), (True, "2"), (True, None), *[(False, "0")] * 2]
    assert (adjustment["type"], adjustment["amount_minor"]) == ("adjustment", "-7")
    (free,) = [row for row in verdicts if row["funding"] == "free"]
    assert (free["round_id"], free["metadata"]) == ("r", '{"a":1}')
    assert free["decided_at"] == "2026-07-01T21:59:59.999999Z"
    assert secret_of(site) not in (tmp_path / "all.jsonl").read_text()


def test_csv_holds_no_formula_and_gives_back_every_id(site, tmp_path):
    rows = export(site, tmp_path / "day.csv", "--until", "2026-07-02", "--timezone", "Europe/Malta")
    cells = [row["bet_id"] for row in rows[1 : len(ODD_IDS) + 1]]
    assert [cell.removeprefix("'") for cell in cells] == ODD_IDS
    assert [cell for cell in cells if cell.lstrip()[0] in "=+-@"] == ["-5"]
    assert (rows[0]["stake_minor"], rows[-1]["reason"]) == (str(10**30), "malformed")


def test_a_days_totals_are_right_to_the_unit(site):
    cash = [e for e in site.written[: len(ODD_IDS) + 1] if e["type"] == "payout"]
    staked, paid = 10**30 + 101 * len(ODD_IDS), sum(int(e["amount_minor"]) for e in cash)
    span = ("--since", "2026-07-01", "--until", "2026-07-02")
    euros, free, unnamed = totals(site, "--timezone", "CET", *span)
    assert euros == {
        **{"period": "2026-07-01", "wallet_id": "main", "currency": "EUR", "funding": "cash"},
        **{"rounds": len(cash), "stake_minor": str(staked), "payout_minor": str(paid)},
        **{"refunds": 3, "refunds_minor": "42", "refunds_without_stake": 1},
        **{"adjustments": 0, "adjustments_minor": "0", "ggr_minor": str(staked - paid)},
        **{"voids": 0, "voids_minor": "0"},
    }
    assert (free["funding"], free["rounds"]) == ("free", 1)
    assert (unnamed["currency"], unnamed["refunds_without_stake"]) == (None, 1)
    assert {row["period"] for row in totals(site, "--timezone", "CET", "--wallet", "other")} == {
        "2026-07-02"
    }
    (later,) = totals(site, "--since", "2026-07-02")
    assert [later[n] for n in ("period", "adjustments_minor", "ggr_minor")] == [
        *("2026-07-03", "-7", "7")
    ]
    assert (
        "0.42 EUR*" in site.cli("report", "--totals", "--timezone", "CET", "--until", NIGHT).stdout
    )


def test_an_export_adds_up_to_the_totals(site, tmp_path):
    credited = Counter()
    for row in export(site, tmp_path / "main.jsonl", "--wallet", "main"):
        credited[row["currency"]] += int(row["amount_minor"] or 0)
    for row in totals(site, "--wallet", "main", "--period", "all"):
        for name in ("payout_minor", "refunds_minor", "adjustments_minor"):
            credited[row["currency"]] -= int(row[name])
    assert credited == {"EUR": 0, "JPY": 0, None: 0}


def test_a_wallet_gets_its_own_totals_over_http(site):
    worker = site.start_worker(monitor="off")
    path = "/v1/totals/main?since=2026-07-01&until=2026-07-04&timezone=Europe/Malta"
    body = worker.request("GET", path, TOKENS["main"]).json
    assert body["rows"] == totals(site, "--wallet", "main", "--timezone", "Europe/Malta")
    assert (body["since"], body["until"]) == ("2026-06-30T22:00:00Z", "2026-07-03T22:00:00Z")
    assert worker.request("GET", path, TOKENS["operator"]).json == body
    assert worker.request("GET", path, TOKENS["other"]).status == 403
    by_game = totals(site, "--wallet", "main", "--timezone", "Europe/Malta", "--by-game")
    assert worker.request("GET", f"{path}&by=game", TOKENS["main"]).json["rows"] == by_game
    zoned = path.replace("2026-07-01", "2026-07-01T00:00+02:00[Europe/Malta]")
    assert worker.request("GET", zoned, TOKENS["main"]).json == body
    mistakes = [("since=33d", "over 32 days"), ("timezone=Mars", "not a time zone")]
    for query, cause in [*mistakes, ("by=player", "one of: game")]:
        reply = worker.request("GET", f"/v1/totals/main?{query}", TOKENS["main"])
        assert (reply.status, cause in reply.json["detail"]) == (400, True)
    site.stop_workers()


def test_a_failed_export_leaves_the_old_file_and_nothing_else(site, tmp_path, monkeypatch):
    async def cut_off(tx, selection):
        async for page in export_pages(tx, selection):
            yield page
            await tx.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    monkeypatch.setattr("worker.stores.archive.export.export_pages", cut_off)
    (old := tmp_path / "old.csv").write_text("yesterday's")
    for path in (old, tmp_path / "new.csv"):
        assert "cannot use Postgres" in site.ask("export", "--out", path, expect=2)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "yesterday's")
    assert "cannot be written" in site.ask("export", "--out", tmp_path / "no/a.csv", expect=2)
    assert ".csv or .jsonl" in site.ask("export", "--out", tmp_path / "a.xlsx", expect=2)


async def test_an_export_sees_the_ledger_at_one_moment(database):
    wallet = Wallet()
    wallet.seat(1)

    async def add(count, offset):
        async with database.transaction() as tx:
            await record(tx, verdicts_for(wallet, wallet.bets(count), 0, NIGHT, offset), GAMES)

    await add(2001, 0)
    sizes = []
    async with database.transaction() as tx:
        async for page in export_pages(tx, Selection(EARLIEST_TIME, LATEST_TIME)):
            sizes.append(len(page))
            await add(1, 3000 + len(sizes))
    assert sizes == [2000, 1]


async def test_the_time_limit_binds_but_never_raises_the_servers_own(database):
    for own, expected in [("0", "20s"), ("1min", "20s"), ("900ms", "900ms")]:
        async with database.transaction() as tx:
            await tx.execute(f"SET LOCAL statement_timeout = '{own}'")
            await limit_work(tx, 20)
            assert await tx.fetchval("SHOW statement_timeout") == expected


def test_totals_by_game_add_up_to_the_whole(site, tmp_path):
    def added(rows):
        sums = Counter()
        for row in rows:
            key = tuple(row[name] for name in ("period", "wallet_id", "currency", "funding"))
            figures = row.keys() - {"period", "wallet_id", "currency", "funding", "game"}
            sums.update({(key, name): int(row[name]) for name in figures})
        return sums

    whole, split = totals(site), totals(site, "--by-game", "--out", tmp_path / "games.csv")
    assert (added(split), "game" in whole[0]) == (added(whole), False)
    refunds = {row["game"]: row["refunds_minor"] for row in split if row["refunds"]}
    assert refunds == {"bingo75.v1": "2", "roulette": "40", None: "0"}
    assert [row["game"] for row in split if row["adjustments"]] == ["bingo75.v1"]
    written = csv.DictReader((tmp_path / "games.csv").read_text().splitlines())
    assert [row["game"] or None for row in written] == [row["game"] for row in split]
    assert "roulette" in site.cli("report", "--totals", "--by-game").stdout
