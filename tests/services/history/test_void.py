"""`fairsettle void` on real servers."""

import csv
from collections import Counter
from datetime import UTC, datetime

import asyncpg
import pytest

from tests.harness.wallet import Wallet, on_contract_2
from tests.services.history.steps import assert_whole, play, rows, start_faulty_worker, state

APPLY = ("--apply", "--reason", "stakes were 100 times too large")


def credited(site):
    """What wallet `main` has been told to credit, by bet."""
    net = Counter()
    for event in site.payouts():
        net[event["bet_id"]] += int(event["amount_minor"]) * (event["wallet_id"] == "main")
    return net


def voids(site):
    return [event for event in site.payouts() if event.get("reason") == "voided"]


def rtp(site, worker):
    """Every figure that could show drift."""
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets")[()] == 0)
    apart = ("voids", "voids_minor")
    report = [{k: v for k, v in r.items() if k not in apart} for r in site.ask("report")["rows"]]
    all_time = "SELECT currency, payout_minor FROM rtp_buckets WHERE span = 'all' ORDER BY 1, 2"
    return report, worker.metric("rtp_observed_ratio"), rows(site, all_time)


def test_a_dry_run_then_once_each_and_nothing_undoes_it(site, worker, bets, tmp_path):
    other = Wallet(wallet_id="other")
    site.import_seeds(other.seat(1))
    site.wallet.seeds |= other.seeds
    start = datetime.now(UTC).isoformat()
    own = {"metadata": {"n": 1}, "funding": "bonus"}
    bad = [on_contract_2(site.wallet.bet(stake_minor=10**4), **own) for _ in range(40)]
    site.place([*bad, site.wallet.bet(game="roulette"), *other.bets(2)])
    site.drain()
    chosen, out = ("void", "--since", start, "--wallet", "main"), tmp_path / "bets.csv"
    paid, figures, before = credited(site), rtp(site, worker), state(site)

    dry = site.ask(*chosen, "--out", out)
    assert (state(site), dry["voided"], dry["run_id"]) == (before, 40, None)
    net = Counter()
    for bet in bad:
        net[bet["currency"]] += bet["stake_minor"] - paid[bet["bet_id"]]
    assert dry["net_minor"] == {currency: str(amount) for currency, amount in net.items()}
    listed = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert {row["bet_id"] for row in listed} == {bet["bet_id"] for bet in bad}

    assert site.ask(*chosen, *APPLY) == dry | {"run_id": 1}
    assert credited(site) == Counter(dict(paid) | {bet["bet_id"]: 10**4 for bet in bad})
    assert all(event["metadata"] == {"n": 1} for event in voids(site))
    again = site.ask(*chosen, "--payouts-only", *APPLY)
    assert (again["voided"], again["voided_before"], len(voids(site))) == (0, 40, 40)

    # They are reported apart, and leave every RTP figure as it was.
    site.place([bets[0]])
    site.drain()
    last_pass = "SELECT passed_at FROM monitor_progress"
    passed = site.sql(last_pass)
    worker.wait_until(lambda: site.sql(last_pass) != passed)
    assert rtp(site, worker) == figures
    for report in (site.ask("report")["rows"], site.ask("report", "--totals")["rows"]):
        assert sum(row["voids"] for row in report) == 40
        assert sum(int(row["voids_minor"]) for row in report) == sum(net.values())

    assert "add --wallet" in site.ask("void", "--bet", "b-1", expect=2)
    assert "no bet 'typo'" in site.ask("void", "--bet", "typo", expect=2)
    assert "was refunded" in site.ask("void", "--bet", "b-61", expect=2)
    assert "choose the bets" in site.ask("void", *APPLY, expect=2)
    winner = next(name for name, amount in paid.items() if amount)
    site.ask("void", "--bet", winner, "--wallet", "main", "--payouts-only", *APPLY)
    assert (credited(site)[winner], len(voids(site))) == (0, 41)
    assert_whole(site)

    site.stop_workers()
    ledger, events = rows(site, "SELECT event_id FROM adjustments ORDER BY 1"), site.payouts()
    site.lose_database()
    assert "is held" in site.ask(*chosen, *APPLY, expect=2)
    site.replay("--apply", "--claw-back")
    assert rows(site, "SELECT event_id FROM adjustments ORDER BY 1") == ledger
    assert site.payouts() == events
    assert_whole(site)


def test_killed_at_each_step_and_repeated_it_voids_each_bet_once(site):
    start_faulty_worker(site)
    bets = play(site)
    site.stop_workers()
    site.replay("--apply", "--partition", 0, "--claw-back")
    site.tamper("UPDATE verdicts SET stake_minor = 1000000 WHERE bet_id = 'b-60'")
    chosen = ("void", "--game", "bingo75.v1", *APPLY)
    for step in ("void written", "sent", "announced", "sent"):
        site.kill_at(step, *chosen)

    last = site.ask(*chosen, expect=1)
    assert (last["voided"] + last["voided_before"], last["unproven"]) == (59, 1)
    site.replay("--apply", "--claw-back")
    assert site.ask(*chosen)["voided"] == 1
    assert len(voids(site)) == 60
    assert credited(site) == Counter({bet["bet_id"]: bet["stake_minor"] for bet in bets})
    assert site.replay()["differences"] == {}


def test_the_ledger_refuses_an_adjustment_after_a_void(site, bets):
    site.ask("void", "--player", "p-0", *APPLY)
    with pytest.raises(asyncpg.RestrictViolationError, match="a voided bet cannot be adjusted"):
        site.script("""
            INSERT INTO adjustments (wallet_id, bet_id, sequence)
            SELECT wallet_id, bet_id, sequence + 1 FROM adjustments WHERE reason = 'voided'
        """)
