"""Ranges, filters and reports. No test here changes anything, so they share one site."""

import csv
import json
from datetime import UTC, datetime

import pytest

from tests.harness.raw_requests import quota
from tests.harness.site import Site
from tests.harness.wallet import Wallet, record
from tests.services.history.steps import start_faulty_worker

NOON_SECONDS = int(datetime.now(UTC).timestamp()) // 86400 * 86400 - 43200  # yesterday's
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", '\t=a,"b";\nc']


def at(minute):
    return datetime.fromtimestamp(NOON_SECONDS + 60 * minute, UTC).isoformat()


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    """Ten bets a partition, each paid 100 too much. Partition 1 is `other`'s.

    They are stamped a minute apart yesterday, and decided today.
    """
    with Site(kafka, postgres, tmp_path_factory.mktemp("ranges")) as site:
        site.kafka.configure(site.topics.bets, "retention.ms", -1)
        site.kafka.configure(site.topics.bets, "message.timestamp.type", "CreateTime")
        start_faulty_worker(site)
        producer = site.kafka.producer()
        for partition, wallet in enumerate([site.wallet, Wallet(wallet_id="other")]):
            site.import_seeds(wallet.seat(2))
            for n in range(10):
                bet = wallet.bet(f"p-{n % 2}", nonce=4 * n, stake_minor=100, currency="EUR")
                key, value = record(bet | ({"bet_id": FORMULAS[n]} if n < 5 else {}))
                stamp = 1000 * (NOON_SECONDS + 60 * n)
                producer.produce(site.topics.bets, value, key, partition, timestamp=stamp)
        assert producer.flush(60) == 0
        site.drain()
    yield site
    site.remove()


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ([], 20),
        (["--partition", 1], 10),
        (["--partition", 0, "--partition", 1], 20),
        (["--from-offset", 7], 6),
        (["--partition", 0, "--from-offset", 2, "--to-offset", 2], 1),
        (["--from-offset", 10], 0),
        (["--since", at(3), "--until", at(60)], 14),
        (["--until", at(3)], 6),
        (["--since", at(3), "--until", at(5), "--from-offset", 4], 2),
        (["--since", at(60), "--until", "1h"], 0),
        (["--since", "1h"], 20),
        (["--since", "0s"], 0),
        (["--wallet", "other"], 10),
        (["--wallet", "other", "--player", "p-1"], 5),
        (["--game", "bingo75.v1", "--player", "p-0"], 10),
        (["--game", "roulette"], 0),
    ],
    ids=lambda value: str(value) if isinstance(value, int) else " ".join(value[::2]),
)
def test_a_range_holds_just_its_bets(site, arguments, count):
    summary = site.replay(*arguments, expect=min(count, 1))
    assert summary["checked"] == count
    assert summary["differences"] == ({"overpaid": count} if count else {})
    assert summary["net_minor"] == ({"EUR": str(-100 * count)} if count else {})


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--partition", 2], "there is no partition 2"),
        (["--since", at(5), "--until", at(3)], "--since must be before --until"),
        (["--from-offset", 5, "--to-offset", 4], "must not be above --to-offset"),
        (["--since-backup", "--partition", 0], "give it no range or filter"),
        (["--since-backup", "--apply", "--resend-to", "again"], "cannot resend"),
        (["--claw-back"], "--claw-back needs --apply"),
        (["--out", "differences.xlsx"], "must end in .csv or .jsonl"),
        (["--archive", "absent.jsonl"], "absent.jsonl"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_mistake_is_explained(site, arguments, says):
    assert says in site.replay(*arguments, expect=2)


def test_csv_holds_no_formula_and_json_lines_hold_the_exact_ids(site, tmp_path):
    site.replay("--partition", 0, "--out", tmp_path / "out.csv", expect=1)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["bet_id"] for row in table[:6]] == [*(f"'{text}" for text in FORMULAS), "b-6"]
    assert [(row["kind"], row["owed_minor"]) for row in table] == [("overpaid", "-100")] * 10

    site.replay("--partition", 0, "--out", tmp_path / "out.jsonl", expect=1)
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [line["bet_id"] for line in lines[:5]] == FORMULAS
    assert {int(line["announced_minor"]) - int(line["expected_minor"]) for line in lines} == {100}


def test_the_summary_says_what_is_owed_and_what_to_do(site):
    text = site.cli("replay", expect=1).stdout
    for line in (
        "Checked 20 messages: 20 differences",
        "Net owed to players: -20.00 EUR",
        "Nothing was changed.",
        "overpaid is repaired only with --claw-back",
    ):
        assert line in text
    assert "\t" not in text


def test_a_scan_does_not_use_the_workers_quota(site):
    with quota(site, "consumer_byte_rate", 1):
        assert site.replay(expect=1)["checked"] == 20
