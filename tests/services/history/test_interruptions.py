"""`--apply` killed, overtaken by another, and run beside workers."""

import random
import signal

import psutil
import pytest

from tests.faults.traffic import Traffic
from tests.services.history.steps import (
    assert_whole,
    assert_work_resumes,
    play,
    rows,
    skip,
    start_faulty_worker,
)
from worker.local.process import holds_within

SEED = 1
APPLY = ("replay", "--apply", "--claw-back")


def assert_adjusted_once(site):
    owed = "SELECT currency, sum(amount_minor)::text FROM adjustments GROUP BY 1"
    assert dict(rows(site, owed)) == {"EUR": "-1098", "JPY": "-1065"}
    assert rows(site, "SELECT count(*), max(sequence) FROM adjustments") == [(35, 1)]


def test_killed_at_random_steps_and_repeated_it_ends_in_the_same_state(site):
    """Every mend at once: wrong amounts, an older database and skipped bets."""
    dump = site.dump()
    start_faulty_worker(site)
    bets = play(site)
    skip(site, [*site.wallet.bets(25), site.wallet.bet(game="roulette"), bets[40]])
    site.restore(dump)
    site.start_worker(ready=False)  # held, and ready to take any chance to resume too soon

    chance, kills = random.Random(SEED), 0
    while True:
        with site.rigged(f"SIGKILL {chance.randint(2, 9)}", *APPLY) as apply:
            apply.wait(120)
        print(f"seed {SEED}:", apply.output())
        if apply.returncode != -signal.SIGKILL:
            break
        kills += 1
    assert (apply.returncode, kills >= 5) == (0, True)
    assert_adjusted_once(site)
    assert rows(site, "SELECT count(pay100), count(reason) FROM verdicts") == [(85, 4)]
    assert rows(site, "SELECT * FROM quarantine") == []
    assert rows(site, "SELECT count(*), count(finished_at) FROM replay_runs") == [(kills + 1, 1)]
    assert_work_resumes(site)


def test_of_several_at_once_the_last_takes_over(site):
    start_faulty_worker(site)
    play(site)
    overtaken = []
    try:
        for step in ("recorded", "sent"):
            overtaken.append(site.rigged(f"SIGSTOP {step}", *APPLY))
            overtaken[-1].start()
            process = psutil.Process(overtaken[-1].pid)
            assert holds_within(120, lambda p=process: p.status() == psutil.STATUS_STOPPED)
        site.replay("--apply", "--claw-back")
        for apply in overtaken:
            apply.send_signal(signal.SIGCONT)
        for apply in overtaken:
            assert apply.wait(120) == 2, apply.output()
            assert "has taken over" in apply.output()
    finally:
        for apply in overtaken:
            apply.kill()
    assert_adjusted_once(site)
    assert_whole(site)


@pytest.fixture
def traffic(site):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    site.start_worker()
    traffic = Traffic(site, bets_per_second=300, tick_seconds=0.1)
    yield traffic
    traffic.stop()


def test_beside_a_worker_under_traffic_it_mends_the_old_and_leaves_the_new(site, traffic):
    traffic.send(2000)
    assert site.replay("--apply", "--claw-back")["differences"] == {
        "underpaid": 7,
        "wrong_outcome": 15,
        "overpaid": 13,
    }
    checked = set()
    while len(checked) < 4:
        traffic.send(200)
        summary = site.replay(*["--apply"] * (len(checked) % 2))
        assert (summary["differences"], summary["notes"]) == ({}, [])
        checked.add(summary["checked"])
    traffic.stop()
    site.drain()
    assert site.workers[-1].metric("retries_total")[()] == 0
    assert_adjusted_once(site)
    assert_whole(site)
