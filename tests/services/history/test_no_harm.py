"""Where a careless replay would pay what it must not."""

import asyncio

from tests.harness.verdicts import GAMES, verdicts_for
from tests.services.history.steps import (
    assert_whole,
    assert_work_resumes,
    delete_verdict,
    dry_run,
    play,
    rows,
    skip,
    start_faulty_worker,
    write_archive,
)
from worker.cli.wiring import open_database
from worker.stores.ledger.verdicts import record


def forge_payout(site, bet, offset):
    """A row on partition 0 that is just what settling the bet would have written."""
    (payout,) = verdicts_for(site.wallet, [bet], first_offset=offset)

    async def write():
        async with open_database(site.settings) as database, database.transaction() as tx:
            await record(tx, [payout], GAMES)

    asyncio.run(write())


def test_a_refunded_bet_is_never_paid(site, bets):
    seed = site.wallet.new_seed("p-late")
    (bet,) = site.place([site.wallet.bet("p-late")], 0)
    site.drain()
    site.import_seeds([seed])  # today the bet would settle
    assert site.rejections()[-1]["reason"] == "unknown_seed"
    assert site.replay("--apply")["differences"] == {}

    delete_verdict(site, bet["bet_id"])
    assert site.replay("--apply")["mended"] == {"missing_row": 1}

    delete_verdict(site, bet["bet_id"])
    forge_payout(site, bet, 34)
    assert site.replay("--apply")["mended"] == {"altered_row": 1}

    site.past.expire(site.topics.rejected)
    delete_verdict(site, bet["bet_id"])
    assert site.replay("--apply", expect=1)["differences"] == {"cannot_tell": 1}
    forge_payout(site, bet, 34)
    assert site.replay("--apply", expect=1)["differences"] == {"cannot_tell": 1}
    assert len(site.payouts()) == 60


def test_a_verdict_stands_whatever_has_changed_since(site, bets):
    for commitment in site.wallet.seeds:
        site.reveal(commitment)
    delete_verdict(site, "b-5")
    today = {"disabled_games": "bingo75.v1", "stake_limits": "EUR=5000.."}
    assert site.replay("--apply", **today)["differences"] == {"missing_row": 1}
    assert len(site.rejections()) == 3
    assert_whole(site)


def test_a_repeat_is_not_paid_for_want_of_a_row_outside_the_range(site, bets):
    skip(site, [bets[40], bets[41] | {"bet_id": "same nonce"}])
    delete_verdict(site, "b-41")
    delete_verdict(site, "b-42")
    summary = site.replay("--apply", "--partition", 0, "--from-offset", 30)
    assert summary["mended"] == {"unanswered": 1, "held_partition": 1}
    assert (len(site.payouts()), site.rejections()[-1]["reason"]) == (60, "nonce_reused")
    assert site.replay("--apply")["mended"] == {"missing_row": 2}
    assert_whole(site)


def test_rows_that_were_swapped_or_moved_are_not_taken_for_double_answers(site, bets):
    site.tamper("""
        UPDATE verdicts SET source_offset = 999 WHERE bet_id = 'b-3';
        UPDATE verdicts SET source_partition = 0, source_offset = 2 WHERE bet_id = 'b-33';
        UPDATE verdicts SET source_partition = 1, source_offset = 2 WHERE bet_id = 'b-3';
        UPDATE verdicts SET source_partition = 0, source_offset = 30 WHERE bet_id = 'b-34';
    """)
    found = dry_run(site)
    assert found["differences"] == {"missing_row": 1, "altered_row": 2, "forged_row": 1}
    assert site.replay("--apply")["mended"] == found["differences"]
    assert_whole(site)


def test_a_forged_row_is_never_announced(site, bets):
    producer = site.kafka.producer(transactional_id=f"{site.name}.wallet")
    producer.init_transactions()
    producer.begin_transaction()
    site.stop_workers()
    site.send([(None, b"aborted", 0)], producer)
    producer.abort_transaction()
    skip(site, [bets[0]])
    forge_payout(site, site.wallet.bet(), 34)
    site.tamper("""
        CREATE TEMP TABLE forged AS SELECT * FROM verdicts WHERE bet_id = 'b-61';
        UPDATE forged SET bet_id = 'forged', event_id = sha256('x'), source_offset = 30;
        INSERT INTO verdicts SELECT * FROM forged;
    """)
    message = site.past.messages()[0, 0, 30]
    site.tamper(f"UPDATE verdicts SET raw = '\\x{message.hex()}' WHERE bet_id = 'forged'")
    assert site.replay("--apply")["mended"] == {"forged_row": 2, "held_partition": 1}
    assert_whole(site)


def test_a_row_that_cannot_be_read_is_named(site, bets):
    for change in ("reason = 'nonsense'", "reason = 'unknown_game', detail = NULL"):
        site.tamper(f"UPDATE verdicts SET {change} WHERE bet_id = 'b-61'")
        assert "partition 0, epoch 0, offset 32" in site.replay(expect=2)
    delete_verdict(site, "b-61")
    site.replay("--apply")
    assert_whole(site)


def test_where_events_have_expired_it_cannot_tell_and_pays_nothing(site):
    start_faulty_worker(site)
    play(site)
    site.past.expire(site.topics.payouts)
    delete_verdict(site, "b-5")
    site.kafka.create_topic(again := f"{site.name}.again", 1)

    summary = site.replay("--apply", "--claw-back", expect=1)
    assert summary["differences"] == {"cannot_tell": 35 + 1}
    assert (summary["unverified"], summary["mended"]) == (60 - 35 - 1, {})
    assert any("cannot tell" in note for note in summary["notes"])
    assert "nothing was resent" in site.replay("--apply", "--resend-to", again, expect=2)
    assert site.payouts() == site.events(again) == rows(site, "SELECT * FROM adjustments") == []


def test_a_forged_row_is_not_resent_once_the_events_have_expired(site, bets, tmp_path):
    producer = site.kafka.producer(transactional_id=f"{site.name}.wallet")
    producer.init_transactions()
    producer.begin_transaction()
    site.send([(None, b"aborted", 0)], producer)
    producer.abort_transaction()
    site.place(site.wallet.bets(1), 0)
    site.drain()
    announced = site.payouts()
    archive = write_archive(site, tmp_path / "bets.jsonl")
    site.past.expire(site.topics.payouts)
    site.kafka.create_topic(again := f"{site.name}.again", 1)
    resend = ("--apply", "--resend-to", again)

    forge_payout(site, site.wallet.bet(), 34)  # where the topic shows that there was no bet
    assert dry_run(site)["differences"] == {"forged_row": 1}
    assert site.replay(*resend)["mended"] == {"forged_row": 1}
    assert site.events(again) == announced

    site.past.expire(site.topics.bets)
    forge_payout(site, site.wallet.bet(), 34)  # now nothing tells it from the true ones
    summary = site.replay()
    assert (summary["unverified"], summary["unbacked"]) == (62, 62)
    assert "nothing was resent: 62 rows" in site.replay(*resend, expect=2)
    assert "nothing was resent: 1 rows" in site.replay(*resend, "--archive", archive, expect=2)
    assert site.events(again) == announced
    assert site.replay(*resend, "--partition", 1, "--trust-ledger")["resent"] == 30


def test_a_gap_that_cannot_be_closed_stays_held_until_that_is_acknowledged(site, bets):
    dump = site.dump()
    lost = site.place(site.wallet.bets(3), 0)
    site.drain()
    site.past.expire(site.topics.payouts)
    site.restore(dump)

    summary = site.replay("--apply", expect=1)
    assert (summary["differences"], summary["mended"]) == ({"lost_bets": 1}, {})
    assert rows(site, "SELECT recorded FROM partitions WHERE partition = 0") == [(34,)]

    summary = site.replay("--apply", "--acknowledge-loss")
    assert summary["differences"] == summary["mended"] == {"lost_bets": 1}
    assert "partition 0: the ids of 3 messages with lost verdicts stay used" in summary["notes"]
    site.place(lost, 0)
    (bet,) = site.place(site.wallet.bets(1), 0)
    site.drain()
    assert [payout["bet_id"] for payout in site.payouts()] == [bet["bet_id"]]


def test_an_output_topic_that_ends_too_soon_needs_acknowledging(site, bets):
    site.stop_workers()
    site.script("UPDATE partitions SET payouts_position = 1000 WHERE partition = 0")
    assert dry_run(site)["notes"] == ["partition 0: an output topic has lost its last events"]
    assert site.replay("--apply", "--acknowledge-loss")["mended"] == {"lost_bets": 1}
    assert_whole(site)


def test_a_batch_that_was_recorded_but_not_announced_is_left_to_the_worker(site):
    traps = site.directory / "traps"
    traps.mkdir()
    (traps / "recorded").write_text("SIGKILL")
    site.seat(2)
    site.place(site.wallet.bets(10), 0)
    site.start_worker(False, ("-m", "tests.faults.rigged_worker"), test_traps=traps).wait()
    assert rows(site, "SELECT count(*) > 0 FROM verdicts") == [(True,)]

    assert site.replay("--apply")["differences"] == {}
    assert site.payouts() == []
    site.start_worker(ready=False)
    assert_work_resumes(site)
