"""The monitor inside real workers."""

import json

from tests.faults.derive import derive
from tests.harness.site import TOKENS


def watched(worker):
    returns = worker.request("GET", "/v1/rtp", TOKENS["operator"]).json["returns"]
    return sum(entry["windows"].get("all", {}).get("rounds", 0) for entry in returns)


def test_replicas_agree_an_operator_acknowledges_and_a_replay_counts_nothing_again(site):
    site.seat(1)
    workers = [site.start_worker(), site.start_worker(monitor="off")]
    (seed,) = site.wallet.seeds.values()
    bets = [site.wallet.bet(currency="EUR") for _ in range(200)]
    site.place(
        [b | {"stake_minor": 900 if derive(seed["server_seed"], b)[1] else 10} for b in bets]
    )

    for worker in workers:
        worker.wait_until(lambda worker=worker: watched(worker) == 200)
        assert worker.metric("drift_alarm")["player", "bingo75.v1"] == 1
        assert worker.is_ready()
    assert workers[0].metric("rtp_window_ratio") == workers[1].metric("rtp_window_ratio")
    workers[0].wait_until(lambda: any(line.get("player_id") == "p-0" for line in workers[0].logs()))

    alarms = json.loads(site.cli("alarms", "list", "--json", expect=1).stdout)["alarms"]
    site.cli("alarms", "ack", *(alarm["id"] for alarm in alarms), "--reason", "seed rotated")
    assert not any(workers[1].metric("drift_alarm").values())

    site.script("SET session_replication_role = replica; DELETE FROM verdicts WHERE nonce <= 50")
    site.cli("replay", "--apply")
    site.place(site.wallet.bets(1))
    workers[0].wait_until(lambda: watched(workers[0]) > 200)
    assert watched(workers[1]) == 201
    assert "seed rotated" in site.cli("alarms", "list", "--all").stdout
