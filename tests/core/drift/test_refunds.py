import numpy as np

from tests.core.drift.histories import BINGO
from worker.core.drift.engines import Engine, Scenario, play_with_refunds
from worker.core.drift.states import evidence_ratio
from worker.core.drift.unplayed import observe_refunded, refunded_key

FOUR_LINES = BINGO.pay100[4]


def batch(engine, rounds, seed=1, **options):
    scenario = Scenario(engine=Engine(engine), game="g", table=BINGO, rounds=rounds, **options)
    ((settled, refunds),) = play_with_refunds(scenario, seed, rounds)
    return settled, refunds


def observe(pay100s, state, imported=False, per_round=1e-8):
    return observe_refunded(
        "g", "w", [BINGO], [0] * len(pay100s), pay100s, state, imported, per_round
    )


def test_the_engine_refunds_the_top_prizes_and_settles_the_rest_as_the_honest_one_does():
    honest, _ = batch("honest", 20_000)
    settled, refunds = batch("refunded", 20_000, fault_from=5000)
    aimed_at = (honest.payouts_minor >= FOUR_LINES) & (np.arange(20_000) >= 5000)
    assert refunds.places.tolist() == np.flatnonzero(aimed_at).tolist() != []
    assert refunds.pay100s.tolist() == honest.payouts_minor[aimed_at].tolist()
    assert settled.payouts_minor.tolist() == honest.payouts_minor[~aimed_at].tolist()
    assert settled.player_ids == np.array(honest.player_ids)[~aimed_at].tolist()


def test_a_long_outage_is_quiet_and_does_not_hide_aimed_refunds_that_follow():
    state = {}
    assert not observe(batch("honest", 200_000, honest_refunds=1)[1].pay100s, state)
    (alarm,) = observe(batch("refunded", 15_000, honest_refunds=0.1)[1].pay100s, state)
    assert (alarm.check, alarm.wallet_id, alarm.player_id) == ("refunded_rounds", "w", None)


def test_nothing_shows_before_a_block_ends_and_the_alarm_names_no_round_or_prize():
    state, key = {}, refunded_key("g", "w")
    for _ in range(15):
        assert not observe([FOUR_LINES], state)
        assert evidence_ratio(state[key]) == 0
    (top,) = observe([0] * 5, state)
    (small,) = observe([150] * 64, {})
    assert (top.round, list(top.evidence)) == (4, ["summary"])
    assert top.evidence == small.evidence


def test_rounds_of_an_imported_seed_cannot_tip_the_key_of_secret_ones():
    state = {}
    assert not observe([FOUR_LINES] * 15, state, imported=True)
    assert not observe([FOUR_LINES], state)
    assert observe([0], state, imported=True)


def test_a_far_larger_budget_is_spent_but_not_overspent():
    runs, rounds = 200, 5000
    outages = (batch("honest", rounds, seed, honest_refunds=1)[1] for seed in range(runs))
    alarms = sum(len(observe(refunds.pay100s, {}, per_round=1e-3)) for refunds in outages)
    assert 0 < alarms <= runs * rounds * 1e-3 * 0.05
