"""The monitor inside real workers."""

import json
from itertools import islice

from tests.faults.derive import derive
from tests.harness.site import TOKENS
from tests.harness.wallet import Wallet
from tests.services.monitor.test_refunds import EXPIRED

# The ways to have a bet refunded: the messages sent first, and those sent once they are answered.
REFUNDS = {
    "expired": lambda bet: ([bet | EXPIRED], []),
    "cancelled-just-before": lambda bet: ([cancel(bet), bet], []),
    "cancelled-long-before": lambda bet: ([cancel(bet)], [bet, bet]),
    "closed": lambda bet: ([bet], []),
}


def cancel(bet):
    names = ("wallet_id", "bet_id", "player_id")
    return {"contract": 2, "type": "cancel"} | {name: bet[name] for name in names}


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


def test_aimed_refunds_ring_and_honest_ones_do_not(site):
    site.configure(disabled_games="keno80.v1")
    honest, *aiming = wallets = [Wallet(wallet_id=name) for name in ("honest", *REFUNDS)]
    site.import_seeds([row for wallet in wallets for row in wallet.seat(2)])
    worker = site.start_worker()

    def winners(wallet):
        secrets = {commitment: row["server_seed"] for commitment, row in wallet.seeds.items()}
        make = wallet.keno_bet if wallet.wallet_id == "closed" else wallet.bet
        bets = iter(make, None)
        return list(islice((b for b in bets if derive(secrets[b["server_seed_hash"]], b)[1]), 64))

    refunded = [(how, honest.bets(64)) for how in REFUNDS if how != "closed"]
    refunded += [("closed", [honest.keno_bet() for _ in range(64)])]
    refunded += [(wallet.wallet_id, winners(wallet)) for wallet in aiming]
    too_late = honest.bets(20)  # to cancel: these are paid, and their repeats are no refunds
    messages = [REFUNDS[how](bet) for how, bets in refunded for bet in bets]
    messages += [([bet, cancel(bet)], [bet]) for bet in too_late]
    for wave in (0, 1):
        site.place([message for waves in messages for message in waves[wave]])
        site.drain()
    worker.wait_until(lambda: site.sql("SELECT count(*) FROM refunded_rounds")[0][0] >= 8 * 64)
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})

    alarms = json.loads(site.cli("alarms", "list", "--json", expect=1).stdout)["alarms"]
    assert sorted((a["check"], a["wallet_id"]) for a in alarms) == [
        ("refunded_rounds", how) for how in sorted(REFUNDS)
    ]
    assert worker.metric("drift_alarm")["refunded_rounds", "bingo75.v1"] == 1
    assert (len(site.payouts()), len(site.rejections())) == (20, 8 * 64)
    assert site.sql("SELECT count(*) FROM refunded_rounds")[0][0] == 8 * 64
    assert site.sql("SELECT FROM late_bets") == []
    shown = worker.output() + json.dumps(alarms)
    assert not any(commitment in shown for wallet in wallets for commitment in wallet.seeds)
