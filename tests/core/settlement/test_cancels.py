"""Expiry, and the race between a bet, its repeat and its cancel."""

import itertools
from datetime import timedelta

import pytest

from tests.core.settlement.test_decide import NOW, TWO, bet, cancel, kinds, settle
from worker.core.events.identity import verdict_id
from worker.core.fair.draw import commitment

RACERS = {
    "bet": (bet(**TWO, metadata={"try": 1}), "payout"),
    "repeat": (bet(**TWO, metadata={"try": 2}, expires_at="2030-01-01T00:00:00Z"), "payout"),
    "stale repeat": (bet(**TWO, expires_at="2020-01-01T00:00:00Z"), "expired"),
    "cancel": (cancel(), "cancelled"),
    "cancel with the stake": (cancel(stake_minor=250, currency="EUR"), "cancelled"),
}


@pytest.mark.parametrize("size", [1, 2, 100])
def test_in_any_order_the_first_message_gets_the_only_verdict(size):
    for order in itertools.permutations(RACERS.values()):
        (verdict,) = settle([message for message, _ in order], size)
        assert kinds([verdict]) == [order[0][1]]
        assert (verdict.event_id, verdict.source.offset) == (verdict_id("main", "b-1"), 0)


@pytest.mark.parametrize("size", [1, 100])
def test_after_a_cancel_no_content_is_answered_and_the_nonce_is_free(size):
    later = [bet(), bet(stake_minor=7), bet(nonce="?"), bet(bet_id="b-2")]
    assert kinds(settle([cancel(), *later], size)) == ["cancelled", "payout"]


def test_a_cancel_is_for_its_own_wallets_id():
    assert kinds(settle([cancel(wallet_id="other"), bet()])) == ["cancelled", "payout"]


def test_a_cancel_refunds_the_stake_that_it_names_if_any():
    bare, full = settle([cancel(), cancel("b-2", stake_minor=250, currency="eur")])
    assert (bare.refund, bare.stake_minor, bare.player_id) == (True, None, "p-7")
    assert (full.refund, full.stake_minor, full.currency) == (True, "250", "EUR")


@pytest.mark.parametrize(("microseconds", "kind"), [(-1, "expired"), (0, "payout"), (1, "payout")])
def test_a_bet_expires_just_after_its_time(microseconds, kind):
    expires_at = (NOW + timedelta(microseconds=microseconds)).isoformat()
    assert kinds(settle([bet(**TWO, expires_at=expires_at)])) == [kind]


def test_the_fields_of_contract_2_change_no_outcome_or_amount():
    (plain,) = settle([bet()])
    for funding in ("cash", "bonus", "free"):
        (payout,) = settle([bet(**TWO, funding=funding, round_id="r", metadata={"vip": True})])
        assert (payout.outcome, payout.amount_minor) == (plain.outcome, plain.amount_minor)


@pytest.mark.parametrize("size", [1, 100])
def test_a_reused_nonce_names_the_highest_one_played(size):
    bets = [bet(bet_id=f"b-{n}", nonce=nonce) for n, nonce in enumerate([1, 41, 7, 1])]
    refused = bet(bet_id="refused", nonce=99, game="dice")
    assert "the highest played is 41;" in settle([refused, *bets], size)[-1].detail


@pytest.mark.parametrize("size", [1, 100])
def test_a_cancel_silences_no_wallet_that_the_last_release_would_have_taken_for_main(size):
    theirs = bet(walletID="other", server_seed_hash=commitment("elsewhere"))
    assert kinds(settle([cancel(), theirs], size)) == ["cancelled", "payout"]
    their_cancel = cancel(wallet_id=None, walletID="other")
    assert kinds(settle([cancel(), their_cancel], size)) == ["cancelled", "cancelled"]
