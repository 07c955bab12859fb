import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.draws.test_rules import MISFITS
from worker.core.events.answers import Payout, Reason, Source
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.core.games.catalog import builtin_games
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import ANY_GAME, Rules

NOW = datetime(2026, 1, 31, tzinfo=UTC)
SECRET = "0" * 63 + "1"
RULES = Rules(builtin_games(), stake_limits={(ANY_GAME, "GBP"): (10, 500)})
BET = {
    "bet_id": "b-1",
    "player_id": "p-7",
    "stake_minor": 250,
    "currency": "EUR",
    "server_seed_hash": commitment(SECRET),
    "client_seed": "betkyo",
    "nonce": 1,
}
TWO = {"contract": 2, "wallet_id": "main", "game": "bingo75.v1"}


def bet(**changes):
    return json.dumps(BET | changes).encode()


def cancel(bet_id="b-1", **changes):
    ids = {"wallet_id": "main", "bet_id": bet_id, "player_id": "p-7"}
    return json.dumps({"contract": 2, "type": "cancel"} | ids | changes).encode()


def vault(owner="p-7"):
    seeds = [
        Seed("main", owner, SECRET),
        Seed("main", "p-7", "revealed", revealed=True),
        Seed("other", "p-7", "elsewhere"),
    ]
    return Facts(seeds={commitment(seed.secret): seed for seed in seeds})


def settle(messages, size=100, facts=None, rules=RULES):
    facts = facts or vault()
    received = [receive(Source(0, offset), message) for offset, message in enumerate(messages)]
    verdicts = []
    for start in range(0, len(received), size):
        decided = decide(received[start : start + size], facts, rules, NOW)
        facts.learn(decided)
        verdicts += decided
    return verdicts


def kinds(verdicts):
    return ["payout" if isinstance(v, Payout) else v.reason for v in verdicts]


def test_a_win_and_a_loss_both_get_a_payout():
    win, loss = settle([bet(stake_minor=251), bet(bet_id="b-2", nonce=2)])
    assert (win.pay100, win.amount_minor, win.outcome.lines) == (150, "376", [9])
    assert (loss.pay100, loss.amount_minor, loss.source) == (0, "0", Source(0, 1))


def test_verdicts_keep_their_messages_order_across_partitions_and_games():
    keno = next(game for game in RULES.games.values() if game.kind == "keno")
    picks = list(range(1, keno.tables()[0].spots + 1))
    messages = {
        Source(1, 90): bet(bet_id="a", nonce=1, game=keno.id, picks=picks),
        Source(1, 91): bet(bet_id="b", nonce=2),
        Source(0, 5): b"{",
        Source(0, 6): bet(bet_id="c", nonce=3, game=keno.id, picks=picks),
        Source(2, 0, epoch=1): bet(bet_id="d", nonce=4),
    }
    verdicts = decide([receive(*message) for message in messages.items()], vault(), RULES, NOW)
    assert [verdict.source for verdict in verdicts] == list(messages)
    assert kinds(verdicts) == ["payout", "payout", "malformed", "payout", "payout"]


REFUSALS = [
    (b"{", "malformed", False),
    (bet(bet_id="b-2", nonce=2.5), "invalid_field", True),
    (bet(bet_id="b-2", nonce=2, game="dice"), "unknown_game", True),
    (bet(bet_id="b-2", nonce=2, stake_minor=0), "stake_out_of_range", True),
    (bet(bet_id="b-2", nonce=2, currency="GBP", stake_minor=9), "stake_out_of_range", True),
    (bet(bet_id="b-2", nonce=2, currency="GBP", stake_minor=501), "stake_out_of_range", True),
    (bet(bet_id="b-2", server_seed_hash="f" * 64), "unknown_seed", True),
    (bet(bet_id="b-2", nonce=2, player_id="p-8"), "seed_not_owned", True),
    (bet(bet_id="b-2", server_seed_hash=commitment("elsewhere")), "seed_not_owned", True),
    (bet(bet_id="b-2", server_seed_hash=commitment("revealed")), "seed_revealed", True),
    (bet(bet_id="b-2", client_seed="another"), "nonce_reused", True),
    (bet(nonce=2), "bet_id_conflict", False),
    (bet(bet_id="b-2", nonce=2, **TWO, expires_at="2026-01-30T23:59:59Z"), "expired", True),
    (cancel("b-2"), "cancelled", True),
]


@pytest.mark.parametrize(("message", "reason", "refund"), REFUSALS)
def test_a_refusal_has_its_reason_and_uses_up_no_nonce(message, reason, refund):
    verdicts = settle([bet(), message, bet(bet_id="b-3", nonce=2)])
    assert kinds(verdicts) == ["payout", reason, "payout"]
    assert (verdicts[1].refund, verdicts[1].raw) == (refund, message)


def test_a_disabled_game_is_refunded():
    (refusal,) = settle([bet()], rules=Rules(builtin_games(), frozenset({"bingo75.v1"})))
    assert (refusal.reason, refusal.refund) == ("game_disabled", True)


def test_no_reason_is_left_untested():
    of_bets = {reason for _, reason, _ in REFUSALS} | {"game_disabled"}
    assert of_bets | {reason for _, _, reason in MISFITS} == set(Reason)


@pytest.mark.parametrize("stake_minor", [10, 500])
def test_stake_limits_include_their_ends(stake_minor):
    assert kinds(settle([bet(currency="GBP", stake_minor=stake_minor)])) == ["payout"]


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([bet(), bet(), bet(stake_minor="250", placed_at=0)], ["payout"]),
        ([bet(game="dice"), bet(game="dice")], ["unknown_game"]),
        ([bet(nonce=2.5), bet(nonce=2.5), bet()], ["invalid_field", "bet_id_conflict"]),
        ([bet(), bet(nonce=2), bet(nonce=2), bet()], ["payout", "bet_id_conflict"]),
        ([bet(), bet(nonce=2), bet(nonce=3)], ["payout", "bet_id_conflict", "bet_id_conflict"]),
        ([bet(), bet(wallet_id="other", server_seed_hash=commitment("elsewhere"))], ["payout"] * 2),
        ([b"{", b"{"], ["malformed", "malformed"]),
    ],
)
def test_repeats_answer_nothing(messages, expected, size):
    assert kinds(settle(messages, size)) == expected


def test_a_refunded_bet_is_not_paid_once_its_seed_arrives():
    facts = Facts()
    assert kinds(settle([bet()], facts=facts)) == ["unknown_seed"]
    facts.seeds = vault().seeds
    assert settle([bet()], facts=facts) == []


def test_deciding_leaves_the_facts_alone():
    facts = vault()
    decide([receive(Source(0, 0), bet()), receive(Source(0, 1), bet(nonce=2))], facts, RULES, NOW)
    assert facts == vault()


COLLIDING = st.lists(
    st.just(b"{")
    | st.builds(
        bet,
        bet_id=st.sampled_from("abcd"),
        nonce=st.integers(1, 3),
        stake_minor=st.sampled_from([250, 250, 0, 2.5]),
        player_id=st.sampled_from(["p-7", "p-7", "p-8"]),
    ),
    max_size=30,
)


@given(COLLIDING, st.integers(1, 7))
def test_batch_boundaries_change_no_verdict(messages, size):
    assert settle(messages, size) == settle(messages)


@given(COLLIDING)
def test_money_moves_once_for_each_bet_id(messages):
    verdicts = settle(messages, 3)
    moved = [v.bet_id for v in verdicts if isinstance(v, Payout) or v.refund]
    assert sorted(moved) == sorted({json.loads(m)["bet_id"] for m in messages if m != b"{"})
    assert len({v.event_id for v in verdicts}) == len(verdicts)


@given(st.integers(1, 10**30), st.text("abcé", min_size=1, max_size=9), st.integers(0, 50))
def test_stake_and_player_never_change_the_outcome(stake_minor, player, nonce):
    (usual,) = settle([bet(nonce=nonce)])
    message = bet(nonce=nonce, stake_minor=stake_minor, player_id=player, bet_id=player)
    (other,) = settle([message], facts=vault(player))
    assert (other.outcome, other.pay100) == (usual.outcome, usual.pay100)
    assert int(other.amount_minor) == stake_minor * usual.pay100 // 100
