"""After a restore, a replay that reads only what came after the backup."""

from collections import Counter
from datetime import UTC, datetime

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
from worker.local.process import holds_within
from worker.services.history.scan import evidence
from worker.stores.kafka.cluster import Cluster

CATCH_UP = ("--since-backup", "--apply")


def ledger(site):
    totals = "partition, wallet_id, game, currency, outcome_count, rounds, payout_minor"
    queries = [
        *(f"SELECT * FROM {t}" for t in ("verdicts", "settlement_lines", "seeds")),
        f"SELECT {totals} FROM rtp_totals",
        "SELECT partition, reason, rejections FROM rejection_totals",
        "SELECT (to_jsonb(a) - 'run_id' - 'serial')::text FROM adjustments AS a",
    ]
    return [set(rows(site, query)) for query in queries]


def test_adjustments_to_older_bets_come_back_however_the_run_is_made(site):
    """Partition 1 has had no bet since the backup, only adjustments."""
    start_faulty_worker(site)
    bets = play(site)
    site.stop_workers()
    site.replay("--apply", "--to-offset", 9, expect=1)  # the backup has some adjustments
    began, dump = datetime.now(UTC).isoformat(), site.dump()
    site.start_worker()
    site.seat(2)
    later = site.wallet.bets(5)
    site.place([*later, bets[40], later[0], site.wallet.bet(game="roulette")], 0)
    site.drain()
    site.stop_workers()
    site.replay("--apply", "--claw-back")
    # Some of these have an adjustment in the backup, and some have one after it.
    site.ask("void", "--player", "p-1", "--apply", "--reason", "a test")
    ((adjusted,),) = site.sql("SELECT count(DISTINCT bet_id) FROM adjustments WHERE run_id > 1")
    lost, announced = ledger(site), (site.payouts(), site.rejections())
    expected = {"missing_row": 6 + adjusted, "missing_seed": 2, "held_partition": 2}

    site.restore(dump)
    assert "--since-backup" in site.doctor(expect=1)["holds"]
    assert dry_run(site, "--since-backup")["differences"] == expected
    too_late = site.replay("--since", "0s", "--apply", expect=1)
    assert too_late["left_held"] == [0]
    assert "--since-backup" in too_late["notes"][-1]

    site.restore(dump)
    assert site.replay("--since", began, "--apply")["mended"] == expected
    assert ledger(site) == lost

    site.restore(dump)
    site.start_worker(ready=False)  # held, and ready to take any chance to resume too soon
    for step in ("recorded", "written", "recorded", "released"):
        site.kill_at(step, "replay", "--apply", "--claw-back", "--since-backup")
    assert site.replay(*CATCH_UP)["mended"] == {"held_partition": 1}
    assert ledger(site) == lost
    assert (site.payouts(), site.rejections()) == announced
    assert_work_resumes(site)


def test_a_backup_that_lacks_only_late_events_holds_the_workers(site):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    # The backup has an adjustment that was never sent. Another is later sent under its id.
    site.kill_at("recorded", "replay", "--apply", "--claw-back")
    site.tamper("UPDATE adjustments SET amount_minor = amount_minor + 1 WHERE serial = 1")
    dump = site.dump()
    site.replay("--apply", "--claw-back")
    lost = ledger(site)
    site.restore(dump)
    wait_for_hold(site.start_worker(ready=False), "ledger_behind")

    # Killed before the recount that its quarantine calls for.
    site.kill_at("recorded", "replay", "--apply", "--claw-back", "--since-backup")
    assert rows(site, "SELECT from_table FROM quarantine") == [("adjustments",)]
    site.replay(*CATCH_UP)
    assert ledger(site) == lost
    assert_work_resumes(site)


def test_a_repeat_is_not_paid_even_if_the_backup_lacks_its_first_verdict(site, bets):
    dump = site.dump()
    skip(site, [bets[40], bets[41], *site.wallet.bets(1)])
    site.restore(dump)
    delete_verdict(site, "b-41")
    assert site.replay(*CATCH_UP)["mended"] == {"unanswered": 1, "held_partition": 1}
    assert len(site.payouts()) == 61


def test_a_backup_older_than_a_new_topic_and_a_new_partition(site, bets):
    site.stop_workers()
    dump = site.dump()
    site.past.recreate_bets()
    site.replay("--apply", "--acknowledge-loss")
    site.kafka.add_partitions(site.topics.bets, 3)
    site.start_worker()
    for partition in range(3):
        site.place([*site.wallet.bets(2), bets[0]], partition)
    site.drain()
    site.stop_workers()
    lost = ledger(site)
    site.restore(dump)
    assert site.replay(*CATCH_UP)["mended"] == {"missing_row": 6, "held_partition": 3}
    assert ledger(site) == lost
    assert_whole(site)


def rows_read(site):
    """From the tables that grow with history. A session reports its reads as it ends."""
    others = """
        SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND pid <> pg_backend_pid() AND backend_type = 'client backend'
    """
    assert holds_within(60, lambda: not site.sql(others))
    ((count,),) = site.sql("""
        SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class
        WHERE coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = pg_class.oid), oid)
              = ANY('{verdicts, settlement_lines, seeds}'::regclass[])
    """)
    return count


def test_history_is_not_read(site, worker, monkeypatch):
    site.seat(150)
    history = site.place(site.wallet.bets(600))
    site.drain()
    site.stop_workers()
    dump = site.dump()
    site.start_worker()
    site.seat(1)
    later = site.wallet.bets(4)
    site.place([*later[:2], history[0], history[1] | {"stake_minor": 7}], 0)
    site.drain()
    site.place([*later[2:], later[0]], 1)
    site.drain()
    site.stop_workers()
    site.restore(dump)

    read, original = Counter(), Cluster.read

    async def counting(self, topic, *arguments):
        async for batch in original(self, topic, *arguments):
            read[topic] += len(batch.messages)
            yield batch

    monkeypatch.setattr(Cluster, "read", counting)
    monkeypatch.setattr(evidence, "_NEAR_ENOUGH_OFFSETS", 10)
    before = rows_read(site)
    summary = site.replay(*CATCH_UP)
    assert summary["mended"] == {"missing_row": 5, "missing_seed": 1, "held_partition": 2}
    assert summary["checked"] == 7
    assert "were not" in summary["notes"][-1]
    assert 0 < read.total() < 100, read
    assert 0 < rows_read(site) - before < 100

    assert site.replay()["differences"] == {}
    assert read.total() > 1200
    assert rows_read(site) - before > 600
