"""Each incident in docs/replay.md, mended as its runbook says."""

import pytest

from tests.faults.checker import check
from tests.faults.history import read_history
from tests.harness.site import TOKENS
from tests.services.history.steps import (
    assert_whole,
    assert_work_resumes,
    delete_verdict,
    dry_run,
    play,
    rows,
    skip,
    start_faulty_worker,
    wait_for_hold,
)


def test_a_faulty_release_paid_too_much_and_too_little(site):
    worker = start_faulty_worker(site)
    play(site)
    settlements = "SELECT * FROM verdicts ORDER BY source_partition, source_offset"
    before = rows(site, settlements)

    found = dry_run(site)
    assert found["checked"] == 64
    assert found["differences"] == {"underpaid": 7, "wrong_outcome": 15, "overpaid": 13}
    assert found["net_minor"] == {"EUR": "-1098", "JPY": "-1065"}

    first = site.replay("--apply", "--by", "ada", "--reason", "release 41", expect=1)
    assert first["mended"] == {"underpaid": 7, "wrong_outcome": 15}
    assert all(int(event["amount_minor"]) >= 0 for event in site.payouts())
    assert dry_run(site)["differences"] == {"overpaid": 13}

    assert site.replay("--apply", "--claw-back")["mended"] == {"overpaid": 13}
    assert_whole(site)
    assert rows(site, settlements) == before
    owed = "SELECT currency, sum(amount_minor)::text FROM adjustments GROUP BY 1"
    assert dict(rows(site, owed)) == found["net_minor"]
    runs = "SELECT run_by, reason, (summary->>'checked')::int, finished_at > started_at"
    assert rows(site, f"{runs} FROM replay_runs WHERE run_id = 1") == [
        ("ada", "release 41", 64, True)
    ]
    adjustment = next(event for event in site.payouts() if event["type"] == "adjustment")
    told = worker.request("GET", f"/v1/bets/main/{adjustment['bet_id']}", TOKENS["main"])
    assert told.json["adjustments"] == [adjustment]


def test_postgres_was_restored_from_an_older_dump(site, worker, bets):
    dump = site.dump()
    site.seat(2)
    later = [site.wallet.bet(player) for player in ("p-0", "p-0", "p-5", "p-6")]
    site.place([*later, site.wallet.bet("p-1", stake_minor=0)], 1)
    site.drain()
    site.reveal(site.wallet.current["p-0"])
    announced = site.payouts(), site.rejections()
    site.restore(dump)
    site.place(later, 0)  # the wallet, in doubt, sends them again
    wait_for_hold(worker, "ledger_behind", "vault_behind")

    found = dry_run(site)
    assert found["differences"] == {
        "missing_row": 5,
        "missing_seed": 2,
        "missing_reveal": 1,
        "held_partition": 1,
    }
    assert found["net_minor"] == {}
    assert site.replay("--apply")["mended"] == found["differences"]
    site.drain()
    # Nor are p-0's two bets refused, now that their seed is revealed.
    assert (site.payouts(), site.rejections()) == announced

    site.place([site.wallet.bet("p-0")], 0)
    assert_work_resumes(site)
    assert site.rejections()[3]["reason"] == "seed_revealed"


def test_postgres_is_gone(site):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    site.reveal(site.wallet.current["p-0"])
    site.replay("--apply", "--claw-back")
    queries = [
        *(f"SELECT * FROM {t}" for t in ("verdicts", "settlement_lines", "seeds")),
        *(f"SELECT * FROM {t}" for t in ("rtp_totals", "rejection_totals")),
        "SELECT (to_jsonb(a) - 'run_id')::text FROM adjustments AS a",
    ]
    ledger, announced = [set(rows(site, query)) for query in queries], site.payouts()
    site.lose_database()
    wait_for_hold(site.start_worker(ready=False), "ledger_behind", "vault_behind")

    assert dry_run(site)["differences"] == {
        "missing_row": 63 + 35,  # verdicts and adjustments
        "missing_seed": 5,
        "held_partition": 2,
    }
    assert "FAIRSETTLE_VAULT_KEY" in site.replay("--apply", expect=2, vault_key="33" * 32)
    site.replay("--apply")
    for query, lost in zip(queries, ledger, strict=True):
        assert set(rows(site, query)) == lost
    assert site.payouts() == announced
    assert_work_resumes(site)


def test_the_groups_offsets_were_moved_forward(site, bets):
    refused = site.wallet.bet(stake_minor=40, currency="EUR", game="roulette")
    skipped = site.wallet.bets(10)
    skip(site, [*skipped, refused, skipped[0], bets[40]])
    wait_for_hold(site.start_worker(ready=False), "offsets_ahead")

    found = dry_run(site)
    assert found["differences"] == {"unanswered": 11, "held_partition": 1}
    assert found["net_minor"] == {"EUR": "191"}

    for part in (("--to-offset", 40), ("--from-offset", 35), ("--player", "p-1")):
        summary = site.replay("--apply", *part, expect=1)
        assert (summary["differences"], summary["mended"]) == ({"held_partition": 1}, {})
        assert "partition 0 is held" in summary["notes"][0]
    assert dry_run(site, "--partition", 1)["left_held"] == [0]
    advice = site.cli("replay", "--wallet", "main", expect=1).stdout
    assert "replay with no range and no filter" in advice
    assert "the same command" not in advice
    assert site.replay("--apply", "--from-offset", 34)["mended"] == found["differences"]
    assert_work_resumes(site)


def test_a_superuser_tampered_with_the_ledger(site, bets):
    announced = site.payouts(), site.rejections()
    site.tamper("""
        UPDATE verdicts SET payout_minor = 1000000 WHERE bet_id = 'b-3';
        UPDATE verdicts SET outcome_count = 7 WHERE bet_id = 'b-4';
        UPDATE verdicts SET stake_minor = 5000 WHERE bet_id = 'b-61';
        INSERT INTO settlement_lines VALUES (5, 0, 0, 12, 'main', 'b-6');
        CREATE TEMP TABLE forged AS SELECT * FROM verdicts WHERE bet_id = 'b-7';
        UPDATE forged SET bet_id = 'forged', nonce = 999, source_offset = 30, payout_minor = 500;
        INSERT INTO verdicts SELECT * FROM forged;
        UPDATE seeds SET sealed = 'x' || sealed WHERE player_id = 'p-2';
    """)
    delete_verdict(site, "b-40")

    found = dry_run(site)
    assert found["differences"] == {
        "altered_row": 4,
        "forged_row": 1,
        "missing_row": 1,
        "altered_seed": 1,
    }
    assert found["net_minor"] == {}
    assert site.replay("--apply")["mended"] == found["differences"]
    assert (site.payouts(), site.rejections()) == announced
    kept = "SELECT content->>'bet_id', content->>'payout_minor' FROM quarantine"
    assert {("b-3", "1000000"), ("forged", "500")} <= set(rows(site, kept))
    assert_work_resumes(site)

    site.tamper("UPDATE rtp_totals SET payout_minor = payout_minor + 1")
    assert dry_run(site)["differences"] == {"wrong_totals": 2}
    site.replay("--apply")
    assert_whole(site)


def test_a_wallet_lost_its_payouts(site):
    start_faulty_worker(site)
    play(site)
    site.replay("--apply", "--claw-back")
    again, refunds = f"{site.name}.again", f"{site.name}.refunds"
    site.kafka.create_topic(again, 1)
    site.kafka.create_topic(refunds, 1)
    announced = site.payouts()

    assert "own topics" in site.replay("--apply", "--resend-to", site.topics.payouts, expect=2)
    assert "does not exist" in site.replay("--apply", "--resend-to", f"{again}.typo", expect=2)
    assert "needs --apply" in site.replay("--resend-to", again, expect=2)
    assert site.replay("--apply", "--wallet", "other", "--resend-to", again)["resent"] == 0

    to = ("--resend-to", again, "--resend-rejections-to", refunds)
    summary = site.replay("--apply", "--wallet", "main", "--from-offset", 10, *to)
    wanted = [event for event in announced if event["source"]["offset"] >= 10]
    wanted.sort(key=lambda event: (event["source"]["partition"], event["source"]["offset"]))
    assert site.events(again) == wanted
    assert site.events(refunds) == site.rejections()[:2]  # the scrap is no wallet's
    assert summary["resent"] == len(wanted) + 2
    assert all("fairsettle-replay" in record.headers for record in site.kafka.read(again))
    assert site.payouts() == announced
    assert_whole(site)


@pytest.mark.parametrize(("hold", "lost"), [("topic_recreated", 2), ("bets_expired", 1)])
def test_the_bets_topic_lost_unread_bets(site, bets, hold, lost):
    site.stop_workers()
    read = site.kafka.ends(site.topics.bets)
    site.place(site.wallet.bets(5), 0)
    if hold == "topic_recreated":
        site.past.recreate_bets(unread_from=read)
    else:
        site.past.expire(site.topics.bets, {0: 37}, unread_from=read)
    site.place([*site.wallet.bets(3), bets[0]], 0)
    wait_for_hold(site.start_worker(ready=False), hold)

    assert dry_run(site)["differences"] == {"lost_bets": lost}
    assert site.replay("--apply", expect=1)["mended"] == {}
    assert len(site.payouts()) == 60
    assert check(read_history(site)).keys() == {"lost"}

    summary = site.replay("--apply", "--acknowledge-loss", "--by", "ada")
    assert summary["mended"] == {"lost_bets": lost}
    on_record = "SELECT run_by FROM acknowledged_losses JOIN replay_runs USING (run_id)"
    assert rows(site, on_record) == [("ada",)] * lost
    assert_work_resumes(site)
    assert site.payouts()[-1]["source"].get("epoch", 0) == (hold == "topic_recreated")

    # A ledger can still be rebuilt, though its oldest bets are no longer on the topic.
    site.lose_database()
    site.replay("--apply")
    assert_work_resumes(site)
