"""A message that is not a bet, and yet names one, is refunded under that bet's id."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.verdicts import verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import Reason, Rejection, Source
from worker.core.events.bet import FlawedBet, Malformed
from worker.core.events.decode import read_bet
from worker.core.events.identity import malformed_id, verdict_id
from worker.services.history.scan.readings import read_as_decided

WALLET = Wallet()
WALLET.seat(1)
BET = WALLET.bet(bet_id="b-1", stake_minor=250, currency="EUR")
BET.pop("wallet_id", None)
OTHERS = {"wallet_id": "other"} | BET
TWO = BET | {"contract": 2, "game": "bingo75.v1"}
text = json.dumps

NAMING_ONE = {
    "an outbox's text": ({"payload": text(BET), "eventType": "BetPlaced"}, "main"),
    "an outbox's object": ({"id": 7, "payload": OTHERS}, "other"),
    "text in text": ({"Message": text({"detail": text(BET)})}, "main"),
    "a list of one": ([BET], "main"),
    "a key beside the value": ({"key": {"betId": "b-1"}, "value": BET}, "main"),
    "a change of a row": ({"before": None, "after": BET | {"wallet_id": None}}, "main"),
    "the wallet on the wrapper": ({"walletId": "other", "bet": TWO}, "other"),
    "a wrapper in a CloudEvent": ({"specversion": "1.0", "data": {"bet": BET}}, "main"),
    "another bet in its metadata": ([BET | {"metadata": {"bet_id": "b-0"}}], "main"),
    "its key before it": (f"p-7\t{text(BET)}", "main"),
    "a registry's prefix": ('\0\0\0\0"' + text([BET]), "main"),
    "sent twice": (text(BET) * 2, "main"),
    "a comma too many": (text(BET)[:-1] + ",}", "main"),
    "Python's str": (str(BET), "main"),
    "cut short after its wallet": (text(OTHERS | {"more": "x"})[:-3], "other"),
}
NAMING_NONE = {
    "two bets": [BET, BET | {"bet_id": "b-2"}],
    "two bets, spelled apart": [BET, {"BetId": "b-2"}],
    "a second bet, cut short": text([OTHERS]).removesuffix("]") + ', {"bet_id": "b-',
    "two wallets": {"wallet_id": "main", "payload": OTHERS},
    "a bet in each of two wallets": [BET, OTHERS],
    "contract 2 with no wallet": {"payload": TWO},
    "an id that is a list": {"payload": BET | {"bet_id": ["b-1"]}},
    "an id that is a fraction": [BET | {"bet_id": 1.5}],
    "a wallet that is a list": {"payload": BET | {"wallet_id": []}},
    "a wallet with no quotes": text(OTHERS).replace('"other"', "other"),
    "cut short, perhaps before its wallet": text(BET)[:-1],
    "cut short in a number": '{"wallet_id": "main", "bet_id": 12',
    "a stray quote in the id": '{"wallet_id": "main", "bet_id": "b"1"}',
    "a bet with no id that names another": BET | {"bet_id": None, "parent": {"bet_id": "b-0"}},
    "an id in metadata alone": {"metadata": {"bet_id": "b-0"}},
    "an id far too deep": "[" * 5000 + text(OTHERS),
}


def message(value):
    return (value if isinstance(value, str) else text(value)).encode()


@pytest.mark.parametrize("name", NAMING_ONE)
def test_it_is_refunded_and_never_played(name):
    value, wallet_id = NAMING_ONE[name]
    (verdict,) = verdicts_for(WALLET, [message(value)])
    assert (verdict.reason, verdict.refund) == (Reason.INVALID_FIELD, True)
    assert (verdict.event_id, verdict.bet_id) == (verdict_id(wallet_id, "b-1"), "b-1")
    assert (verdict.stake_minor, verdict.currency) == ("250", "EUR")
    assert verdict.player_id == BET["player_id"]
    assert "is missing" not in verdict.detail


@pytest.mark.parametrize("name", NAMING_NONE)
def test_nobody_is_refunded_on_a_guess(name):
    assert isinstance(read_bet(message(NAMING_NONE[name])), Malformed)


def test_an_id_that_has_a_verdict_keeps_it():
    wrapped, restaked = message([BET]), message([BET | {"stake_minor": 9}])
    paid, conflict = verdicts_for(WALLET, [BET, wrapped, restaked, restaked])
    assert paid.amount_minor is not None
    assert (conflict.reason, conflict.refund) == (Reason.BET_ID_CONFLICT, False)
    (refund,) = verdicts_for(WALLET, [wrapped, BET, wrapped])
    assert refund.refund


@pytest.mark.parametrize("name", NAMING_ONE)
def test_a_replay_reads_it_as_its_verdict_did(name):
    raw, source = message(NAMING_ONE[name][0]), Source(0, 0)
    (refund,) = verdicts_for(WALLET, [raw])
    assert isinstance(read_as_decided(raw, refund), FlawedBet)
    of_an_earlier_release = Rejection(
        **{"event_id": malformed_id(source, raw), "reason": Reason.MALFORMED, "detail": ""},
        **{"refund": False, "source": source, "rejected_at": datetime.now(UTC), "raw": raw},
    )
    assert isinstance(read_as_decided(raw, of_an_earlier_release), Malformed)


@given(st.data())
def test_no_cut_changes_whose_bet_it_is_or_its_stake(data):
    fields = dict(data.draw(st.permutations([*(OTHERS | {"bet_id": 123}).items()])))
    whole = message(data.draw(st.sampled_from([fields, [fields], {"payload": text(fields)}])))
    reading = read_bet(whole[: data.draw(st.integers(0, len(whole) - 1))])
    if not isinstance(reading, Malformed):
        assert (reading.wallet_id, reading.bet_id) == ("other", "123")
        assert reading.stake_minor in (None, 250)
