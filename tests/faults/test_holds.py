"""Where going on would be wrong, the worker holds, says why, and refuses no bet."""

import asyncio
import json

import pytest

from tests.faults.checker import check
from tests.faults.history import read_history
from worker.stores.kafka.announcer import Announcer
from worker.stores.kafka.cluster import Committed
from worker.stores.ledger.marks import Marks


@pytest.fixture
def site(site):
    """Some bets settled on both partitions, and no worker running."""
    site.seat(10)
    site.start_worker()
    for partition in (0, 1):
        site.place(site.wallet.bets(20), partition)
    site.drain()
    site.stop_workers()
    return site


def assert_held(site, worker, reason, partitions, says):
    """Offers each held partition a bet, which must get no answer."""
    held = {f"partition {partition}": reason for partition in partitions}
    worker.wait_until(lambda: held.items() <= worker.holds().items())
    before = site.payouts(), site.rejections(), site.sql("SELECT count(*) FROM verdicts")
    for partition in partitions:
        site.place(site.wallet.bets(1), partition)
    retries = worker.metric("retries_total")[()]
    worker.wait_until(lambda: worker.metric("retries_total")[()] > retries + len(partitions))

    assert worker.request("GET", "/readyz").status == 503
    assert worker.request("GET", "/healthz").status == 200
    assert {(str(partition), reason) for partition in partitions} <= worker.metric("held").keys()
    assert any(line.get("reason") == reason and says in line["detail"] for line in worker.logs())
    assert before == (site.payouts(), site.rejections(), site.sql("SELECT count(*) FROM verdicts"))


def test_a_database_older_than_one_partition_holds_them_all(site):
    backup = site.dump()
    worker = site.start_worker()
    site.place(site.wallet.bets(5), 0)
    site.drain()
    site.restore(backup)  # under the running worker, whose partition 1 looks untouched
    site.place(site.wallet.bets(1), 1)
    site.place(site.wallet.bets(1), 0)
    assert_held(site, worker, "ledger_behind", [0, 1], "fairsettle replay")


def test_an_older_database_holds_without_the_groups_offsets_too(site):
    backup = site.dump()
    site.start_worker()
    site.place(site.wallet.bets(5), 0)
    site.drain()
    site.stop_workers()
    site.restore(backup)
    site.kafka.delete_group(site.group)
    assert_held(site, site.start_worker(ready=False), "ledger_behind", [0, 1], "older than Kafka")


@pytest.mark.parametrize("missing", ["seed", "reveal"])
def test_a_database_older_than_the_sealed_seeds_holds(site, missing):
    backup = site.dump()
    if missing == "seed":
        site.seat(1)
    else:
        site.cli("seeds", "reveal", site.wallet.current["p-0"])
    site.restore(backup)
    assert_held(site, site.start_worker(ready=False), "vault_behind", [0, 1], "sealed-seeds")


def test_a_wrong_vault_key_holds_until_it_is_put_right(site):
    worker = site.start_worker(ready=False, vault_key="33" * 32)
    assert_held(site, worker, "wrong_vault_key", [0, 1], "FAIRSETTLE_VAULT_KEY")
    site.stop_workers()
    site.start_worker()
    site.drain()
    assert check(read_history(site)) == {}


def test_offsets_moved_forward_hold_that_partition_alone(site):
    site.place(site.wallet.bets(5), 0)
    site.kafka.move_offsets(site.group, site.topics.bets, {0: 25})
    worker = site.start_worker(ready=False)
    site.place(site.wallet.bets(3), 1)
    worker.wait_until(lambda: site.has_answered({1: 23}))
    assert_held(site, worker, "offsets_ahead", [0], "bets were skipped")
    worker.wait_until(lambda: worker.metric("lag_offsets") == {("0",): 6, ("1",): 0})


@pytest.mark.parametrize("running", [False, True])
def test_a_recreated_bets_topic_holds_even_once_it_has_grown_back(site, running):
    worker = site.start_worker() if running else None
    site.kafka.recreate(site.topics.bets)
    for partition in (0, 1):
        site.place(site.wallet.bets(30), partition)
    worker = worker or site.start_worker(ready=False)
    assert_held(site, worker, "topic_recreated", [0, 1], "--acknowledge-loss")
    assert len(site.payouts()) == 40


def test_retention_past_unread_bets_holds(site):
    site.place(site.wallet.bets(5), 0)
    site.kafka.expire(site.topics.bets, {0: 23, 1: 20})
    assert_held(site, site.start_worker(ready=False), "bets_expired", [0], "offsets 20 to 22")


def test_a_batch_whose_evidence_is_all_gone_is_not_announced_on_a_guess(site):
    site.script("UPDATE partitions SET announced = 15, payouts_position = 0 WHERE partition = 0")
    site.kafka.expire(site.topics.payouts, site.kafka.ends(site.topics.payouts))
    site.kafka.delete_group(site.group)
    assert_held(site, site.start_worker(ready=False), "cannot_tell", [0], "offsets 15 to 19")


def test_a_lagging_group_offset_is_not_taken_for_proof_that_nothing_was_sent(site):
    site.script("UPDATE partitions SET announced = 15, payouts_position = 0 WHERE partition = 0")
    site.kafka.expire(site.topics.payouts, site.kafka.ends(site.topics.payouts))

    async def commit_late():
        ((outputs,),) = await asyncio.to_thread(site.sql, "SELECT min(outputs_id) FROM partitions")
        async with Announcer.start(site.settings.kafka(), "test") as announcer:
            await announcer.commit_offsets({0: Committed(17, Marks(0, "", outputs).note)})

    asyncio.run(commit_late())
    assert_held(site, site.start_worker(ready=False), "cannot_tell", [0], "offsets 15 to 19")


def test_the_groups_offset_tells_when_the_payouts_have_expired(site):
    site.script("UPDATE partitions SET announced = 15, payouts_position = 0 WHERE partition = 0")
    site.kafka.expire(site.topics.payouts, site.kafka.ends(site.topics.payouts))
    site.start_worker()
    (bet,) = site.place(site.wallet.bets(1), 0)
    site.drain()
    assert [payout["bet_id"] for payout in site.payouts()] == [bet["bet_id"]]


def test_an_output_topic_that_has_lost_its_end_holds(site):
    site.script("UPDATE partitions SET payouts_position = payouts_position + 9 WHERE partition = 0")
    assert_held(site, site.start_worker(ready=False), "log_truncated", [0], "Kafka has lost some")


def test_an_answer_that_lands_after_the_takeover_has_looked_holds_them_all(site):
    worker = site.start_worker()
    late = site.payouts()[0] | {"source": {"partition": 0, "offset": 20}}
    site.kafka.send(site.topics.payouts, [(None, json.dumps(late).encode(), 0)])
    assert_held(site, worker, "ledger_behind", [0, 1], "older than Kafka")


def test_spare_partitions_on_one_output_topic_hold_nothing(site):
    site.kafka.add_partitions(site.topics.payouts, 4)
    site.start_worker()
    site.place(site.wallet.bets(5))
    site.drain()
    assert check(read_history(site)) == {}
