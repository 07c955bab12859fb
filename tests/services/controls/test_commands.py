"""`games`, `limits` and `log` on real servers: they bind at once, and outlive the database."""

import json
import secrets
import signal

from tests.faults.arena import Arena
from tests.harness.site import TOKENS
from tests.services.history.steps import play, skip, wait_for_hold
from worker.local.ports import HOST, free_port

BINGO, WHY = "bingo75.v1", ("--reason", "a test")
PAID = "SELECT count(*) FROM settlements WHERE game = 'bingo75.v1'"
REFUSED = "SELECT count(*) FROM rejections WHERE reason = 'game_disabled'"


def verdicts(site, *bets):
    """Places the bets, and says how each was answered."""
    site.place(bets, 0)
    site.drain()
    reasons = dict(site.sql("SELECT bet_id, coalesce(reason, 'payout') FROM verdicts"))
    return [reasons[bet["bet_id"]] for bet in bets]


def actions(site, **settings):
    return [entry["action"] for entry in site.ask("log", **settings)["entries"]]


def test_once_a_game_is_closed_under_load_no_worker_pays_a_bet_on_it(site, kafka):
    def count(query):
        return site.sql(query)[0][0]

    def assert_no_more_are_paid():
        paid, refused = count(PAID), count(REFUSED)
        arena.traffic.send(500)
        site.drain()
        assert (count(PAID), count(REFUSED) > refused) == (paid, True)

    with Arena(site, kafka, 1, tick_seconds=0.02) as arena:
        arena.heal()
        arena.wait_for(lambda: all(w.metric("partitions")[()] for w in arena.workers))
        for _ in range(3):
            arena.traffic.send(3000)
            site.ask("games", "close", BINGO, *WHY)
            assert_no_more_are_paid()
            site.ask("games", "open", BINGO, *WHY)

        # This batch has read that the game is open, and would commit after the command returns.
        arena.traffic.send(100)
        frozen = arena.spring("written", signal.SIGSTOP)
        site.ask("games", "close", BINGO, *WHY)
        paid = count(PAID)
        frozen.send_signal(signal.SIGCONT)
        assert_no_more_are_paid()
        assert count(PAID) == paid
        assert arena.verdict() == {}


def test_controls_show_everywhere_and_survive_a_restore_and_a_rebuild(site):
    wallet, worker = site.wallet, site.start_worker(stake_limits="JPY=..5000")
    play(site)
    dump = site.dump()
    site.ask("games", "close", "keno80.v1", "--wallet", "main", "--by", "Ann", *WHY)
    site.ask("games", "close", BINGO, "--wallet", "other", *WHY)
    site.ask("limits", "set", "--currency", "eur", "--max-stake", 100, *WHY)
    capped = site.ask("limits", "set", "--currency", "JPY", "--max-win", 5000, *WHY)
    assert "a stake of 1 JPY returns 82.36%" in capped["warnings"][0]
    site.ask("limits", "currencies", "eur,", "JPY", *WHY)

    def assert_they_bind():
        assert verdicts(
            site,
            wallet.keno_bet(currency="EUR", stake_minor=10),
            *(wallet.bet(currency="EUR", stake_minor=stake) for stake in (100, 101)),
            *(wallet.bet(currency="JPY", stake_minor=stake) for stake in (10, 11)),
            wallet.bet(currency="USD"),
        ) == ["game_disabled", *["payout", "stake_out_of_range"] * 2, "stake_out_of_range"]

    # No bet was settled since this backup, so nothing holds, and nobody runs a replay.
    log = site.ask("log")["entries"]
    site.restore(dump)
    assert site.ask("log")["entries"] == log
    assert_they_bind()
    assert {name: log[0][name] for name in ("by", "reason", "subject", "before", "after")} == {
        **{"by": "Ann", "reason": "a test", "subject": {"game": "keno80.v1", "wallet_id": "main"}},
        **{"before": {"closed": False}, "after": {"closed": True}},
    }

    shown = worker.request("GET", "/v1/games", TOKENS["main"]).json
    assert {g["id"] for g in shown["games"] if g["closed"]} == {"keno80.v1"}
    assert {limit["set_by"] for limit in shown["controls"]["limits"]} == {"command", "setting"}
    assert "other" not in json.dumps(shown)
    assert worker.request("GET", "/v1/log", TOKENS["operator"]).json["entries"] == log[::-1]
    assert worker.metric("game_closed")[BINGO, "other"] == 1
    assert sorted(worker.metric("limit_minor").values()) == [1, 100, 5000, 5000]
    assert "keno80.v1 is closed for wallet 'main'" in site.doctor()["controls"]
    assert f"{BINGO}: closed for wallet other" in site.cli("games", "list").stdout

    # A replay that answers skipped bets is bound too, and a rebuild forgets none of this.
    skip(site, [wallet.keno_bet(bet_id="skipped")])
    site.replay("--apply", *WHY)
    assert site.sql("SELECT reason FROM verdicts WHERE bet_id = 'skipped'")[0][0] == "game_disabled"
    site.configure(vault_key=f"{secrets.token_hex(32)},{site.env['FAIRSETTLE_VAULT_KEY']}")
    site.ask("seeds", "rekey", *WHY)
    past = ["replay", "replay finished", "seeds rekey", "seeds rekey finished"]
    assert actions(site)[len(log) :] == past
    log = site.ask("log")["entries"]
    assert not any(key in str(log) for key in site.env["FAIRSETTLE_VAULT_KEY"].split(","))
    site.lose_database()
    site.replay("--apply", *WHY)
    assert site.ask("log", kafka="")["entries"][:-2] == log
    site.start_worker()
    assert_they_bind()

    site.ask("limits", "clear", *WHY)
    site.ask("games", "open", "keno80.v1", *WHY)
    free = [wallet.keno_bet(currency="USD"), wallet.bet(currency="EUR", stake_minor=101)]
    assert verdicts(site, *free) == ["payout", "payout"]


def test_the_log_outlives_an_outage_a_lost_topic_and_an_altered_row(site):
    site.seat(1)
    nowhere = {"kafka": f"{HOST}:{free_port()}", "timeout_seconds": 1}
    assert "no game 'dice'" in site.ask("games", "close", "dice", *WHY, expect=2)
    assert "binds every worker" in site.ask("games", "close", BINGO, *WHY, expect=2, **nowhere)
    assert site.ask("log", **nowhere)["ledger_checked"] is False

    def is_published():
        return bool(site.kafka.read(site.topics.log))

    worker = site.start_worker()
    assert verdicts(site, site.wallet.bet()) == ["game_disabled"]
    worker.wait_until(is_published)
    site.stop_workers()
    site.kafka.delete_topics(site.topics.log)
    site.start_worker().wait_until(is_published)

    site.stop_workers()
    site.tamper("UPDATE operator_log SET action = 'games open'")
    worker = site.start_worker(ready=False)
    wait_for_hold(worker, "log_altered")
    assert "has been altered" in site.doctor(expect=1)["controls"]
    site.tamper("DELETE FROM operator_log")
    assert verdicts(site, site.wallet.bet()) == ["game_disabled"]
