"""Each case of the argument in worker/services/standing/claims.py, on a real broker.

A sleeper has recorded a batch on partition 1 and is frozen before it announces. Its producer is
`from-1`, a name that no successor takes, so only a deliberate fence stops it from paying again.
"""

import signal

import pytest

from tests.faults.arena import Arena
from tests.faults.checker import check
from tests.faults.history import read_history

DRAFT = 'id = "draft.v1"\nkind = "keno"\nballs = 40\ndraws = 10\n[pays.1]\n1 = 3.8\n'


@pytest.fixture
def bug():
    return ""


@pytest.fixture
def arena(site, kafka, bug):
    with Arena(site, kafka, seed=1, bug=bug) as arena:
        arena.traffic.stop()
        yield arena


def put_one_to_sleep(arena, between=lambda: None):
    """Returns the sleeper and its neighbour. `between` runs while the first owns everything."""
    site, first = arena.site, arena.start_worker()
    first.wait_until(first.is_ready)
    between()
    arena.start_worker()
    query = "SELECT announcer FROM partitions WHERE stamp IS NOT NULL ORDER BY partition"
    arena.wait_for(lambda: [name for (name,) in site.sql(query)] == ["from-0", "from-1"])
    arena.wait_for(lambda: all(worker.is_ready() for worker in arena.workers))
    sleeper = arena.spring("recorded", signal.SIGSTOP, lambda: site.place(site.wallet.bets(9), 1))
    (neighbour,) = (worker for worker in arena.workers if worker is not sleeper)
    return sleeper, neighbour


def wake(site, sleeper):
    """Lets the sleeper try its announcement, and returns the kinds of anomaly in the end."""
    seen = len(sleeper.output())
    sleeper.send_signal(signal.SIGCONT)
    sleeper.wait_until(lambda: '"assigned"' in sleeper.output()[seen:])
    site.drain()
    site.stop_workers()
    return set(check(read_history(site)))


WITH_AND_WITHOUT_THE_TICKET = pytest.mark.parametrize(
    ("bug", "pays_twice"), [("", False), ("trusting_the_ledger", True)]
)


@WITH_AND_WITHOUT_THE_TICKET
def test_a_claim_that_dies_before_its_fence(site, arena, pays_twice):
    sleeper, _ = put_one_to_sleep(arena)
    arena.spring("stamp taken", signal.SIGKILL)  # the neighbour, as it takes partition 1 over
    arena.start_worker()
    site.drain()
    assert ("twice" in (found := wake(site, sleeper))) == pays_twice
    assert pays_twice or not found


@WITH_AND_WITHOUT_THE_TICKET
def test_a_restored_database_that_has_forgotten_the_producer(site, arena, pays_twice):
    dumps = []
    sleeper, neighbour = put_one_to_sleep(arena, lambda: dumps.append(site.dump()))
    neighbour.kill()
    site.restore(dumps[0])
    arena.start_worker()
    site.drain()
    assert ("twice" in (found := wake(site, sleeper))) == pays_twice
    assert pays_twice or not found


def test_a_replay_that_takes_one_partition(site, arena):
    sleeper, neighbour = put_one_to_sleep(arena)
    neighbour.kill()
    site.script("UPDATE partitions SET mending = true WHERE partition = 1")
    mended = site.replay("--apply", "--partition", 1, timeout_seconds=30)["mended"]
    assert mended["held_partition"] == 1
    assert mended["unannounced"] > 0
    assert wake(site, sleeper) == set()


def test_a_held_partition_never_disturbs_its_neighbour(site, arena):
    site.sql("INSERT INTO games VALUES ('draft.v1', '', $1)", DRAFT)
    site.place([site.wallet.bet(game="draft.v1", picks=[1])], 0)
    site.place(site.wallet.bets(5), 1)  # in one batch with the bet that cannot be settled
    worker = arena.start_worker()
    worker.wait_until(lambda: worker.holds() == {"partition 0": "game_missing"})

    retries = arena.retries()
    while arena.retries() < retries + 3:
        site.place(site.wallet.bets(5), 1)
        worker.wait_until(lambda: site.has_answered({1: site.kafka.ends(site.topics.bets)[1]}))
    troubled = {line["activity"] for line in worker.logs() if line["event"] in ("held", "retrying")}
    assert troubled == {"partition 0"}
    assert site.sql("SELECT FROM verdicts WHERE source_partition = 0") == []


def test_an_orderly_handover_fences_no_healthy_worker(site, arena):
    first = arena.start_worker()
    first.wait_until(first.is_ready)
    arena.start_worker()
    arena.wait_for(lambda: [w.metric("partitions")[()] for w in arena.workers] == [1, 1])
    for partition in (0, 1):
        site.place(site.wallet.bets(5), partition)
    site.drain()
    assert arena.retries() == 0


def test_an_amount_that_does_not_fit_its_multiplier_is_never_recorded(site, arena):
    worker = arena.start_worker(test_bug="miscounting")
    site.place([site.wallet.bet(nonce=4)], 0)
    worker.wait_until(lambda: worker.holds() == {"partition 0": "wrong_amount"})
    assert site.sql("SELECT FROM verdicts") == site.payouts() == []
