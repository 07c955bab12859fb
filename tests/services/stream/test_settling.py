"""From a bet on Kafka to a payout on Kafka, through a real worker process."""

import json
import signal
from collections import Counter
from fractions import Fraction

import psutil
import pytest
from click.testing import CliRunner

from tests.harness.wallet import cancel_of, record
from tests.inputs import wire
from worker.cli.verify import command as verify
from worker.core.games.catalog import builtin_games


def test_each_payout_appears_once_and_equals_the_ledger_and_verify(site):
    site.seat(20)
    site.start_worker()
    bets = site.place(site.wallet.bets(400))
    site.drain()

    payouts = site.payouts()
    assert Counter(p["bet_id"] for p in payouts) == Counter(bet["bet_id"] for bet in bets)
    assert site.rejections() == []
    rows = {row["bet_id"]: row for row in site.sql("SELECT * FROM settlements")}
    stakes = {bet["bet_id"]: bet["stake_minor"] for bet in bets}
    for payout in payouts:
        row = rows.pop(payout["bet_id"])
        secret = site.wallet.seeds[payout["server_seed_hash"]]["server_seed"]
        arguments = ["--server-seed", secret, "--client-seed", payout["client_seed"], "--json"]
        shown = json.loads(
            CliRunner().invoke(verify, [*arguments, "--nonce", str(payout["nonce"])]).output
        )
        for part in ("card", "balls", "lines"):
            assert payout["outcome"][part] == shown[part] == row[part]
        amount = stakes[payout["bet_id"]] * shown["pay100"] // 100
        assert payout["amount_minor"] == str(amount) == str(int(row["payout_minor"]))
        assert payout["event_id"] == row["event_id"]
    assert not rows
    lines = site.sql("SELECT bet_id, line FROM settlement_lines")
    assert sorted(map(tuple, lines)) == sorted(
        (p["bet_id"], line) for p in payouts for line in p["outcome"]["lines"]
    )
    assert lines


def test_an_answer_goes_to_its_bets_partition_keyed_by_player(site):
    site.seat(1)
    site.start_worker()
    site.place(site.wallet.bets(3), 1)
    site.place(site.wallet.bets(1), 0)
    site.drain()

    found = [
        (r.partition, r.key, json.loads(r.value)["source"])
        for r in site.kafka.read(site.topics.payouts)
    ]
    places = [(0, 0), (1, 0), (1, 1), (1, 2)]
    assert found == [(p, b"p-0", {"partition": p, "offset": offset}) for p, offset in places]
    assert site.kafka.committed(site.group, site.topics.bets) == {0: 1, 1: 3}


def test_a_bad_message_is_a_rejection_and_its_neighbours_settle(site):
    site.seat(1)
    worker = site.start_worker()
    first, stranger, last = site.wallet.bets(3)
    stranger["server_seed_hash"] = "0" * 64
    site.send(
        [
            record(first, 0),
            (None, b"{oops", 0),
            record(stranger, 0),
            record(first, 0),
            record(last, 0),
        ]
    )
    site.drain()

    assert [p["bet_id"] for p in site.payouts()] == [first["bet_id"], last["bet_id"]]
    expected = [("malformed", False, None), ("unknown_seed", True, stranger["bet_id"])]
    assert [(r["reason"], r["refund"], r["bet_id"]) for r in site.rejections()] == expected
    rows = site.sql("SELECT reason, refund, bet_id FROM rejections ORDER BY source_offset")
    assert list(map(tuple, rows)) == expected
    counted = {reason: n for (reason,), n in worker.metric("rejections_total").items() if n}
    assert counted == {"malformed": 1, "unknown_seed": 1}
    assert worker.metric("repeats_total") == {(): 1}
    assert worker.metric("bet_to_payout_seconds_count") == {(): 5}


def test_a_batch_runs_again_only_for_a_repeat_that_was_not_foreseen(site):
    site.seat(1)
    site.start_worker()
    first, second = site.place(site.wallet.bets(2), 0)
    site.drain()
    reused = second | {"bet_id": "another"}
    site.place([site.wallet.bet(), first, reused, cancel_of(second)], 0)
    site.drain()
    # A row that was rolled back would have left a gap.
    assert [place for (place,) in site.sql("SELECT ctid FROM verdicts")] == [
        (0, place) for place in (1, 2, 3, 4)
    ]

    site.place([site.wallet.bet(), site.wallet.bet(bet_id=first["bet_id"])], 0)
    site.drain()
    assert len(site.payouts()) == 4
    assert [r["reason"] for r in site.rejections()] == ["nonce_reused", "bet_id_conflict"]


def test_rtp_equals_the_sql_sums_after_a_restart_and_on_two_replicas(site):
    site.seat(20)
    site.start_worker()
    bets = site.place(site.wallet.bets(500))
    site.drain()
    site.stop_workers()
    replicas = [site.start_worker(), site.start_worker()]
    for replica in replicas:
        replica.wait_until(lambda replica=replica: replica.metric("partitions") == {(): 1})
    bets += site.place(site.wallet.bets(500))
    site.drain()

    sums = site.sql(
        "SELECT currency, game, sum(stake_minor), sum(payout_minor) FROM settlements GROUP BY 1, 2"
    )
    table = builtin_games()["bingo75.v1"].table()

    def expected_rtp(currency):
        stakes = [bet["stake_minor"] for bet in bets if bet["currency"] == currency]
        pays = list(zip(table.probabilities, table.pay100, strict=True))
        mean = sum(chance * (stake * pay // 100) for stake in stakes for chance, pay in pays)
        return float(Fraction(mean, sum(stakes)))

    by_count = site.sql("SELECT outcome_count::text, game, count(*) FROM settlements GROUP BY 1, 2")
    assert len(sums) == 2
    for replica in replicas:
        assert replica.metric("rtp_observed_ratio") == {
            row[:2]: int(row[3]) / int(row[2]) for row in sums
        }
        assert replica.metric("stakes_minor_total") == {row[:2]: row[2] for row in sums}
        assert replica.metric("payouts_minor_total") == {row[:2]: row[3] for row in sums}
        assert replica.metric("rtp_theoretical_ratio") == {r[:2]: float(table.rtp) for r in sums}
        assert replica.metric("rtp_expected_ratio") == pytest.approx(
            {row[:2]: expected_rtp(row["currency"]) for row in sums}, abs=1e-9
        )
        rounds = {labels: n for labels, n in replica.metric("rounds_total").items() if n}
        assert rounds == {row[:2]: row[2] for row in by_count}
        assert replica.metric("bet_to_payout_seconds_count")[()] > 0
        replica.wait_until(
            lambda replica=replica: list(replica.metric("lag_offsets").values()) == [0]
        )


def test_sigterm_finishes_the_batch_and_exits_0(site):
    site.seat(20)
    site.place(site.wallet.bets(30_000))
    worker = site.start_worker(ready=False, batch_size=100)
    worker.wait_until(lambda: site.sql("SELECT FROM settlements LIMIT 1"))
    worker.send_signal(signal.SIGTERM)

    assert worker.wait() == 0
    ((settled,),) = site.sql("SELECT count(*) FROM settlements")
    assert 0 < settled < 30_000
    assert len(site.payouts()) == settled
    assert all(done for (done,) in site.sql("SELECT announced = recorded FROM partitions"))
    assert {line["level"] for line in worker.logs()} == {"info"}


def test_output_topics_are_compressed_only_on_request(site):
    site.seat(2)
    stored = []
    for settings in ({}, {"compression": "zstd"}):
        start = site.kafka.ends(site.topics.payouts)[0]
        site.start_worker(**settings)
        site.place(site.wallet.bets(20), 0)
        site.drain()
        site.stop_workers()
        stored.append(wire.stored_codec(site, 0, start, site.topics.payouts))
    assert stored == ["none", "zstd"]
    assert len(site.payouts()) == site.replay()["checked"] == 40


def test_one_transaction_serves_every_partition_over_a_few_sockets(site):
    site.kafka.add_partitions(site.topics.bets, 32)
    site.seat(4)
    for partition in range(32):
        site.place(site.wallet.bets(2), partition)
    worker = site.start_worker(monitor="off")
    site.drain()
    ((rows, transactions),) = site.sql("SELECT count(*), count(DISTINCT xmin::text) FROM verdicts")
    assert (rows, transactions, len(site.payouts())) == (64, 1, 64)
    assert len(psutil.Process(worker.pid).net_connections()) < 32
