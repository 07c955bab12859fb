import json
from dataclasses import replace

import numpy as np
import pytest

from tests.core.drift.histories import BINGO, HALVES, history, keno, made, part, rung
from worker.core.drift.checks import Check
from worker.core.drift.engines import CHEAT, Stakes
from worker.core.drift.states import evidence_ratio
from worker.core.drift.unplayed import missing_key, observe_missing
from worker.core.drift.watch import game_keys, observe, state_keys


@pytest.mark.parametrize("stakes", Stakes)
@pytest.mark.parametrize("table", [BINGO, HALVES], ids=["bingo", "halves"])
def test_honest_play_is_quiet_with_or_without_the_rules(stakes, table):
    rounds = history("honest", 40_000, stakes=stakes, table=table)
    assert not rung(rounds)
    claim = {"claimed_rtp": float(table.rtp), "top_prize": max(table.pay100) / 100}
    assert not rung(replace(rounds, tables=(), **claim))


def test_a_prize_rounded_down_to_nothing_is_no_dependence_on_the_stake():
    pay100s = history("honest", 30_000, table=HALVES).payouts_minor
    stakes = np.random.default_rng(1).choice([1, 500], len(pay100s))
    assert not rung(made(stakes, stakes * pay100s // 100, ()))
    assert not rung(made(stakes, stakes * pay100s // 100, (HALVES,)))


def test_stakes_are_ranked_within_their_currency():
    rounds = history("skimmed", 30_000, size=0.5, fault_from=15_000)
    scale = np.where(np.arange(30_000) < 15_000, 1, 10**6)
    currencies = ["EUR"] * 15_000 + ["BTC"] * 15_000
    mixed = made(rounds.stakes_minor * scale, rounds.payouts_minor * scale, ())
    assert rung(mixed)
    assert not rung(replace(mixed, currencies=currencies))


def test_a_table_for_each_round():
    rounds = keno(40_000)
    assert not rung(rounds)
    skimmed = rounds.payouts_minor * (np.arange(40_000) % 5 > 0)
    assert ("outcomes", None, None) in rung(replace(rounds, payouts_minor=skimmed))


def test_only_the_wallet_at_fault_is_named():
    honest, skimmed = history("honest", 20_000), history("skimmed", 20_000, size=0.3)
    bad = np.arange(20_000) % 10 == 0
    payouts = np.where(bad, skimmed.payouts_minor, honest.payouts_minor)
    wallets = np.where(bad, "bad", "good").tolist()
    found = rung(replace(honest, payouts_minor=payouts, wallet_ids=wallets))
    assert {wallet for _, wallet, _ in found} - {None} == {"bad"}


def test_overpayment_rings_with_the_table_or_a_claim():
    rounds = history("honest", 20_000)
    payouts = np.where(np.arange(20_000) % 15 == 0, 400, rounds.payouts_minor)
    rounds = replace(rounds, payouts_minor=payouts)
    assert {("outcomes", None, None), ("return", None, None)} <= rung(rounds)
    assert ("return", None, None) in rung(replace(rounds, tables=(), claimed_rtp=0.9666))


def test_underpayment_against_a_claim_needs_the_top_prize():
    rounds = replace(history("skimmed", 50_000, size=0.5), tables=(), claimed_rtp=0.9666)
    assert not rung(rounds)
    assert ("return", None, None) in rung(replace(rounds, top_prize=500))


@pytest.mark.parametrize(("stake", "payout"), [(100, 149), (100, -1), (10**30, 4 * 10**30 + 1)])
def test_an_amount_that_no_prize_gives_rings_at_once(stake, payout):
    alarms = observe(made([100, stake, 100], [0, payout, 0]), {})
    assert {(alarm.check, alarm.round) for alarm in alarms} == {(Check.OUTCOMES, 1)}
    assert alarms[0].evidence["payout_minor"] == str(payout)


@pytest.mark.parametrize("seed", range(3))
def test_the_player_who_knows_the_seed_is_named_alone_within_40_raises(seed):
    rounds = history("leaked-seed", 60_000, seed, players=300, fault_from=15_000)
    (alarm,) = (alarm for alarm in observe(rounds, {}) if alarm.check is Check.PLAYER)
    assert alarm.player_id == CHEAT
    assert (rounds.stakes_minor[: alarm.round + 1] > 100).sum() <= 40


def test_the_slot_is_found_after_an_honest_past():
    rounds = history("scripted-slot", 70_000, stakes="even", fault_from=55_000)
    (alarm,) = observe(rounds, {})
    assert alarm.check is Check.STAKE_DEPENDENCE
    assert alarm.round > 55_000
    assert "less often" in alarm.evidence["summary"]


@pytest.mark.parametrize("size", [1, 7, 100])
@pytest.mark.parametrize("tables", [(BINGO,), ()])
def test_batches_do_not_change_the_state(size, tables):
    rounds = history("honest", 600, stakes="heavy-tailed", players=5)
    players = [None if name == "p-2" else name for name in rounds.player_ids]
    rounds = replace(
        rounds,
        tables=tables,
        claimed_rtp=0.9666,
        player_ids=players,
        wallet_ids=["a", "b/\0", "a"] * 200,
        currencies=["EUR", "USD"] * 300,
    )
    whole, stored = {}, {}
    observe(rounds, whole)
    for start in range(0, len(rounds), size):
        batch = part(rounds, start, start + size)
        keys = state_keys(batch)
        loaded = {key: stored[key] for key in keys & stored.keys()}
        observe(batch, loaded)
        assert loaded.keys() <= keys
        stored |= loaded
    assert stored.keys() == whole.keys()
    for key, value in whole.items():
        assert "\0" not in key
        np.testing.assert_allclose(np.frombuffer(stored[key]), np.frombuffer(value), atol=1e-8)


def test_an_alarm_holds_until_its_key_is_deleted():
    state, wins = {}, made([100] * 200, [150] * 200)
    first = observe(wins, state)
    assert {alarm.check for alarm in first} >= {Check.OUTCOMES, Check.PLAYER}
    for alarm in first:
        assert json.loads(json.dumps(alarm.evidence, allow_nan=False))["summary"]
        assert evidence_ratio(state[alarm.key]) == 1
    assert not {alarm.key for alarm in observe(wins, state)} & {alarm.key for alarm in first}
    key = game_keys("g")[Check.OUTCOMES]
    del state[key]
    assert key in {alarm.key for alarm in observe(wins, state)}


def test_missing_rounds_ring_only_if_they_win_and_disclose_nothing():
    honest = history("honest", 20_000).payouts_minor.tolist()
    assert not observe_missing("g", "w", [BINGO], [0] * len(honest), honest, {})
    state, key = {}, missing_key("g", "w")
    for _ in range(31):
        assert not observe_missing("g", "w", [BINGO], [0], [150], state)
        assert evidence_ratio(state[key]) == 0
    (alarm,) = observe_missing("g", "w", [BINGO], [0] * 9, [150] + [0] * 8, state)
    assert (alarm.key, alarm.round, list(alarm.evidence)) == (key, 8, ["summary"])
