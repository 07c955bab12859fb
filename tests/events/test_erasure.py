"""The rule of an erasure, on events and records."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.settlement.test_decide import TWO, bet, settle
from worker.events.erasure import Erasure, Erasures, is_erased, pseudonym, without_id

AT = datetime(2026, 1, 1, tzinfo=UTC)
EARLIER, LATER = AT - timedelta(days=1), AT + timedelta(days=1)


def erasing(player_id, below=10, wallet_id="main"):
    name = pseudonym(wallet_id, player_id)
    return Erasures([Erasure("id", AT, wallet_id, name, AT, {0: (0, below)})]), name


def test_the_pseudonym_never_changes():
    name = pseudonym("main", "ann")
    assert name == "erased-68352e7a5c612a6948f37f1bd9189f18"
    assert pseudonym("main", name) == name != pseudonym("other", "ann")


def test_only_that_wallets_player_below_the_marks_is_erased():
    first, second = settle([bet(**TWO, metadata={"a": 1}), bet(bet_id="b-2", nonce=2)], 100)
    erasures, name = erasing(first.player_id, below=second.source.offset)
    clean = erasures.scrub(first)
    assert (clean.player_id, is_erased(clean), clean.amount_minor) == (
        name,
        True,
        first.amount_minor,
    )
    assert not clean.metadata
    assert (erasures.scrub(clean), erasures.scrub(second)) == (clean, second)
    assert erasing(first.player_id, wallet_id="other")[0].scrub(first) == first


@pytest.mark.parametrize(
    ("raw", "is_hers"),
    [
        ('{"player_id": "ann b", "bet', True),
        (json.dumps('{"player_id": "ann b"'), True),
        ('{"player_id": "ann bo", "bet', False),
    ],
)
def test_an_unreadable_message_is_erased_if_it_has_the_id(raw, is_hers):
    (rejection,) = settle([raw.encode()], 1)
    assert erasing("ann b")[0].scrub(rejection).raw == (b"" if is_hers else raw.encode())


def test_a_record_loses_the_id_but_no_other_value():
    erasures, name = erasing("EUR")
    record = {
        "reason": "asked by EUR.",
        "subject": {"currency": "EUR"},
        "summary": [
            {"wallet_id": w, "player_id": "EUR", "key": "a/EUR"} for w in ("main", "other")
        ],
    }
    assert erasures.scrub_record(record, LATER) == record
    assert erasures.scrub_record(record, EARLIER) == record | {
        "reason": f"asked by {name}.",
        "summary": [
            {"wallet_id": "main", "player_id": name, "key": f"a/{name}"},
            record["summary"][1],
        ],
    }


def test_an_id_is_replaced_only_as_a_whole_word():
    assert without_id("p-1, p-12, xp-1, p-1.5 (p-1).", "p-1", "X") == "X, p-12, xp-1, p-1.5 (X)."
