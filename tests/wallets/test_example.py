"""The example wallet against a real worker. Its books must agree with the ledger."""

import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest

from examples.wallet.__main__ import main
from examples.wallet.books import Books
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import Wallet
from worker.local.ports import HOST, free_port
from worker.local.process import holds_within
from worker.local.worker_process import clean_environment

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/kafka-wallets.md").read_text()
OWED = """
SELECT sum(change)::text FROM (
    SELECT wallet_id, player_id, payout_minor - stake_minor AS change FROM settlements
    UNION ALL SELECT wallet_id, player_id, amount_minor FROM adjustments
) AS changes WHERE wallet_id = 'main' AND player_id = $1
"""
LAST_EVENT = """
SELECT greatest(max(decided_at), (SELECT max(adjusted_at) FROM adjustments WHERE wallet_id = $1))
FROM verdicts WHERE wallet_id = $1
"""


class Shop:
    """A site with the example wallet in front of it."""

    def __init__(self, site, wallet_id="main"):
        self.site, self.wallet_id = site, wallet_id
        self.path = site.directory / f"{wallet_id}.db"
        token = {"FAIRSETTLE_WALLET_TOKENS": f"{wallet_id}={TOKENS[wallet_id]}"}
        self.env = clean_environment(site.env | token | {"WALLET_BOOKS": str(self.path)})

    def run(self, line, expect=0, **settings):
        """In this process, to spare a start-up. Only the books' file outlasts a command."""
        with (
            patch.dict(os.environ, self.env | settings),
            redirect_stdout(StringIO()) as out,
            redirect_stderr(StringIO()) as err,
        ):
            status = main(shlex.split(line))
        assert status == expect, out.getvalue() + err.getvalue()
        return (err if expect == 2 else out).getvalue()

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as books:
            return books.execute(statement, values).fetchall()

    def balance(self, player):
        return int(self.sql("SELECT amount_minor FROM balances WHERE player_id = ?", player)[0][0])

    def reconcile(self, expect=0):
        """The day of the wallet's last event, since a test may run past midnight."""
        ((last,),) = self.site.sql(LAST_EVENT, self.wallet_id)
        return self.run(f"reconcile {last.date()}", expect)

    def assert_agrees_with_the_ledger(self, player, deposited):
        assert self.balance(player) == deposited + int(self.site.sql(OWED, player)[0][0])


@pytest.fixture(scope="module")
def shop(kafka, postgres, tmp_path_factory):
    directory = tmp_path_factory.mktemp("example")
    with Site(kafka, postgres, directory, http=f"{HOST}:{free_port()}", monitor="off") as site:
        site.start_worker(http=site.env["FAIRSETTLE_HTTP"])
        yield Shop(site)


def test_the_guide_runs_as_it_is_written(shop):
    program = re.search(r"alias wallet='python (.*)'", GUIDE)[1]
    blocks = "".join(re.findall(r"```console\n(.*?)```", GUIDE, re.DOTALL))
    for step in blocks.split("$ wallet ")[1:]:
        line, *shown = step.splitlines()
        command = [sys.executable, *shlex.split(f"{program} {line}")]
        printed = subprocess.check_output(command, env=shop.env, cwd=ROOT, text=True).splitlines()
        assert len(printed) == len(shown), (line, printed)
        for sample in shown:  # in any order, since two topics have none between them
            pattern = r"[0-9a-f-]+".join(map(re.escape, re.split(r"[0-9a-f]*…", sample)))
            assert any(re.fullmatch(pattern, text) for text in printed), (sample, printed)

    shop.assert_agrees_with_the_ledger("p-7", 1000)
    verdicts = "SELECT reason FROM verdicts WHERE player_id = 'p-7' ORDER BY nonce"
    assert [row[0] for row in shop.site.sql(verdicts)] == [
        None,
        None,
        "invalid_field",
        "expired",
        None,
    ]


def test_a_cancel_frees_a_stake_that_is_stuck_in_an_outage(shop):
    for line in ("commit p-9", "choose p-9 lucky", "deposit p-9 1000 EUR"):
        shop.run(line)
    outage = {"FAIRSETTLE_KAFKA": f"{HOST}:{free_port()}"}
    shop.run("bet p-9 400 EUR --round r-9", 2, **outage)
    shop.run("cancel p-9", 2, **outage)
    assert shop.balance("p-9") == 600

    assert re.fullmatch(
        r"Refund of 400 .* in round r-9: the wallet cancelled .*\n", shop.run("sync")
    )
    assert "Revealed" in shop.run("rotate p-9")  # which waits for a verdict on that nonce

    ((late,),) = shop.sql("SELECT message FROM bets WHERE player_id = 'p-9'")
    shop.site.send([(b"p-9", late)])
    shop.site.drain()
    assert shop.run("sync") == ""
    assert shop.balance("p-9") == 1000


@pytest.mark.parametrize(
    ("figure", "terms", "change"),
    [
        ("stake_minor", "", "bets SET message = json_set(message, '$.stake_minor', '101')"),
        ("payout_minor", "", "events SET credit_minor = credit_minor + 1"),
        ("refunds_minor", "--expires-in 0", "events SET credit_minor = credit_minor + 1"),
    ],
)
def test_a_day_does_not_reconcile_if_the_books_are_one_unit_off(shop, figure, terms, change):
    for line in ("commit p-6", "choose p-6 lucky", "deposit p-6 100 GBP"):
        shop.run(line)
    bet_id = shop.run(f"bet p-6 100 GBP {terms}").split()[1]
    shop.run("sync")
    assert "agree to the unit" in shop.reconcile()

    intact = shop.path.read_bytes()
    shop.sql(f"UPDATE {change} WHERE bet_id = ?", bet_id)
    ours, theirs = re.search(rf"GBP {figure} is (\d+) .* and (\d+)", shop.reconcile(1)).groups()
    assert int(ours) - int(theirs) == 1
    shop.path.write_bytes(intact)


def test_a_day_reconciles_with_refunds_whose_stake_or_currency_the_worker_cannot_read(shop):
    for line in ("commit p-5", "choose p-5 lucky"):
        shop.run(line)
    for money in (f"{10**31} EUR", "100 €"):
        shop.run(f"deposit p-5 {money}")
        shop.run(f"bet p-5 {money}")
    assert shop.run("sync").count("Refund") == 2
    assert "agree to the unit" in shop.reconcile()


def test_it_goes_on_after_losing_its_nonces(shop):
    other, player = Shop(shop.site, "other"), "'a/b ?#%'"
    for line in (f"commit {player}", f"choose {player} lucky", f"deposit {player} 1000 EUR"):
        other.run(line)
    backup, bet = other.path.read_bytes(), f"bet {player} 100 EUR"
    for line in (bet, bet, bet, "sync"):
        other.run(line)
    assert "agree to the unit" in other.reconcile()

    other.path.write_bytes(backup)
    assert "has nonce 1" in other.run(bet)
    printed = other.run("sync", 1)
    assert "the highest played is 3" in printed
    assert printed.count("fits no bet of ours") == 3
    assert "goes on with nonce 4" in other.run(f"recover {player}")
    other.run(bet)
    assert other.run("sync").startswith("Payout")

    other.path.unlink()
    assert "goes on with nonce 5" in other.run(f"recover {player}")
    for line in (f"choose {player} new", f"deposit {player} 100 EUR", bet, f"rotate {player}"):
        other.run(line)
    other.run("sync", 1)
    assert "verified, with 1 rounds" in other.run(f"verify {player}")
    assert "EUR rounds is 1 in our books" in other.reconcile(1)  # the lost bets
    assert "no open seed" in other.run("recover stranger", 2)


def test_it_goes_on_with_the_seed_that_it_showed_even_if_it_lost_the_rotations_answer(shop):
    shown = shop.run("commit p-4").split()[-1]
    backup = shop.path.read_bytes()
    printed = shop.run("rotate p-4")
    assert f"Commitment {shown}" in printed.splitlines()

    shop.path.write_bytes(backup)
    assert shop.run("rotate p-4") == printed
    shop.path.write_bytes(backup)
    shop.run("recover p-4")
    assert shop.run("commit p-4").splitlines() == printed.splitlines()[1:]


def test_the_books_survive_outages_repeats_strangers_and_a_faulty_release(shop):
    site, deposit, stake = shop.site, 10**31, 10**29 + 1
    for line in ("commit p-8", "choose p-8 lucky", f"deposit p-8 {deposit} eth"):
        shop.run(line)
    site.stop_workers()

    # With no broker the bet waits in the outbox. With no worker it times out, and is sent again.
    nowhere = f"{HOST}:{free_port()}"
    assert "run `sync`" in shop.run(
        f"bet p-8 {stake} ETH --expires-in 3600", 2, FAIRSETTLE_KAFKA=nowhere
    )
    with closing(Books(shop.path, "main")) as books:
        bets = [books.place("p-8", "ETH", stake, "bingo75.v1", None, 3600) for _ in range(3)]
    before = sum(site.kafka.ends(site.topics.bets).values())

    def one_is_sent_again():
        assert "keep their stakes" in shop.run("--wait 0.5 sync", 2)
        return sum(site.kafka.ends(site.topics.bets).values()) > before + 4

    assert holds_within(60, one_is_sent_again)
    assert shop.balance("p-8") == deposit - 4 * stake

    # Another wallet uses one of our bet ids, and an attempt to pay that bet is aborted.
    stranger = Wallet(wallet_id="other")
    site.import_seeds([stranger.new_seed("p-8")])
    site.place([stranger.bet("p-8", bet_id=bets[0]["bet_id"])])
    producer = site.kafka.producer(transactional_id=site.name)
    producer.init_transactions()
    producer.begin_transaction()
    attempt = bets[0] | {"type": "payout", "event_id": "aborted", "amount_minor": "999"}
    site.kafka.send(site.topics.payouts, [(b"p-8", json.dumps(attempt))], producer)
    producer.abort_transaction()

    # The rotation is cut short, and when repeated it waits for the bets instead of voiding them.
    assert "run `rotate`" in shop.run("--wait 0.2 rotate p-8", 2)
    assert "rotation is not finished" in shop.run("commit p-8", 2)
    site.start_worker(
        False,
        ("-m", "tests.faults.rigged_worker"),
        http=site.env["FAIRSETTLE_HTTP"],
        test_bug="wrong_amounts",
        test_traps=site.directory / "no traps",
    )
    assert "Revealed" in shop.run("rotate p-8")
    assert [line.split()[0] for line in shop.run("sync").splitlines()] == ["Payout"] * 4
    sent = Counter(r.value for r in site.kafka.read(site.topics.bets) if r.key == b"p-8")
    assert len(sent) == 5  # ours, unchanged, and the stranger's
    shop.assert_agrees_with_the_ledger("p-8", deposit)

    findings = shop.run("verify p-8", 1)
    assert "nonce 2 was shown another round" in findings
    assert "nonce 4 was paid" in findings
    site.drain()
    site.replay("--apply", "--claw-back")
    assert f"Adjustment of -{stake} " in shop.run("sync")
    assert "verified, with 4 rounds" in shop.run("verify p-8")

    shop.sql("DELETE FROM positions")  # so every event is delivered again
    assert shop.run("sync") == ""
    assert shop.sql("SELECT * FROM positions")
    shop.assert_agrees_with_the_ledger("p-8", deposit)

    assert "agree to the unit" in shop.reconcile()
    assert "with 0 rounds" in shop.run("reconcile 2020-01-31")
    last = "SELECT event_id, credit_minor FROM events WHERE body LIKE ? ORDER BY rowid DESC"
    event_id, credit = shop.sql(last, '%"type": "adjustment"%')[0]
    shop.sql(
        "UPDATE events SET credit_minor = ? WHERE event_id = ?", str(int(credit) + 1), event_id
    )
    ours, theirs = re.search(
        r"ETH adjustments_minor is (\S+) .* and (\S+)", shop.reconcile(1)
    ).groups()
    assert int(ours) - int(theirs) == 1

    shop.sql("UPDATE seeds SET server_seed = 'another' WHERE player_id = 'p-8' AND closed")
    assert "not the one committed to" in shop.run("verify p-8", 1)
