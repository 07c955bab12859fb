"""The rule of an erasure, on events and records."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.core.settlement.test_decide import TWO, bet, settle
from worker.core.events.erasure import Erasure, Erasures, is_erased, keyed_pseudonym, pseudonym
from worker.core.events.log_entry import LogEntry
from worker.core.events.mentions import Renaming, more_erased

AT = datetime(2026, 1, 1, tzinfo=UTC)
KEY = bytes(32)
KEYS = {"secret": KEY}


def erasure(player_id, below=10, wallet_id="main", day=0, entries=()):
    name, at = keyed_pseudonym(KEY, wallet_id, player_id), AT + timedelta(days=day)
    return Erasure(f"id-{day}", at, wallet_id, name, {0: (0, below)}, "secret", frozenset(entries))


def unkeyed(player_id, below=10):
    return Erasure("old", AT, "main", pseudonym("main", player_id), {0: (0, below)})


def scrub(event, *erasures):
    return Erasures(erasures, KEYS).scrub(event)


def two_payouts():
    return settle([bet(**TWO, metadata={"a": 1}), bet(bet_id="b-2", nonce=2)], 100)


def entry(reason, **subject):
    return LogEntry("entry", AT, "me", reason, "void", subject, None, None)


def test_the_pseudonyms_never_change():
    name = pseudonym("main", "ann")
    assert name == "erased-68352e7a5c612a6948f37f1bd9189f18"
    assert pseudonym("main", name) == name != pseudonym("other", "ann")
    assert keyed_pseudonym(KEY, "main", "ann") == "erased-74a04f593749d74211032b33cd4c24ba"
    assert keyed_pseudonym(KEY, "main", "ann") != keyed_pseudonym(b"other", "main", "ann")


@pytest.mark.parametrize("erasing", [erasure, unkeyed])
def test_only_that_wallets_player_below_the_marks_is_erased(erasing):
    first, second = two_payouts()
    own = erasing(first.player_id, below=second.source.offset)
    clean = scrub(first, own)
    assert (clean.player_id, clean.amount_minor) == (own.pseudonym, first.amount_minor)
    assert is_erased(clean)
    assert not clean.metadata
    assert (scrub(clean, own), scrub(second, own)) == (clean, second)
    assert list(map(Erasures([own], KEYS).covers, (first, clean, second))) == [True, True, False]
    assert scrub(first, erasure(first.player_id, wallet_id="other")) == first


def test_each_bet_keeps_the_name_that_its_first_erasure_gave():
    first, second = two_payouts()
    old, new = unkeyed(first.player_id, second.source.offset), erasure(first.player_id, day=1)
    names = [scrub(each, new, old).player_id for each in (first, second)]
    assert names == [old.pseudonym, new.pseudonym]


def test_an_id_that_is_a_pseudonym_is_a_player_like_any_other():
    payout = two_payouts()[0]
    own = erasure(payout.player_id, day=1)
    lookalike = replace(payout, player_id=own.pseudonym)
    assert (scrub(lookalike, own), Erasures([own], KEYS).covers(lookalike)) == (lookalike, False)
    earlier, later = erasure(own.pseudonym), erasure(own.pseudonym, day=2)
    assert scrub(payout, earlier, own).player_id == own.pseudonym
    assert scrub(payout, own, later).player_id == later.pseudonym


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
    assert scrub(rejection, erasure("ann b")).raw == (b"" if is_hers else raw.encode())


def test_a_record_loses_the_id_but_no_other_value():
    found = [{"wallet_id": w, "player_id": "EUR", "key": "a/EUR"} for w in ("main", "other")]
    assert Renaming("main", "EUR", "X").in_fields({"currency": "EUR", "summary": found}) == {
        "currency": "EUR",
        "summary": [{"wallet_id": "main", "player_id": "X", "key": "a/X"}, found[1]],
    }


@pytest.mark.parametrize(
    ("player_id", "about", "reason", "expected"),
    [
        ("42", {}, "ticket 42", "ticket 42"),
        ("42", {"wallet_id": "main", "player_id": "7"}, "ticket 42", "ticket 42"),
        ("42", {}, "Player #42, player_id=42, player 421", "Player #X, player_id=X, player 421"),
        ("42", {"wallet_id": "main", "player_id": "42"}, "42 asked", "X asked"),
        ("42", {"wallet_id": None, "player_id": "42"}, "42 asked", "X asked"),
        ("42", {"wallet_id": "other", "player_id": "42"}, "player 42", "player 42"),
        ("fraud", {}, "fraud again", "fraud again"),
        ("p-1", {}, "p-1, p-12, xp-1, p-1.5 (p-1).", "X, p-12, xp-1, p-1.5 (X)."),
        ("p-1", {"wallet_id": "other"}, "p-1 asked", "p-1 asked"),
    ],
)
def test_a_reason_changes_only_where_it_means_the_player(player_id, about, reason, expected):
    assert Renaming("main", player_id, "X").in_reason(reason, about) == expected


def test_two_copies_of_an_entry_may_differ_only_by_its_erasures():
    ann, bob = erasure("ann-1", entries=["entry"]), erasure("bob-2", day=1, entries=["entry"])
    first = entry("ann-1 and bob-2", game="keno", player_id="ann-1", key="a/ann-1")
    (second,) = Renaming("main", "ann-1", ann.pseudonym).in_log([first])
    (third,) = Renaming("main", "bob-2", bob.pseudonym).in_log([second])
    for older, newer in ((first, second), (first, third), (second, third)):
        assert more_erased(older, newer, [ann, bob]) == newer
        assert more_erased(newer, older, [ann, bob]) == newer
    for altered in (
        replace(second, by=ann.pseudonym),
        replace(second, reason=f"{ann.pseudonym} or bob-2"),
        replace(second, subject=second.subject | {"game": ann.pseudonym}),
        replace(second, subject=second.subject | {"key": f"b/{ann.pseudonym}"}),
    ):
        assert more_erased(first, altered, [ann, bob]) is None
    assert more_erased(first, second, [erasure("ann-1")]) is None


def test_what_an_unkeyed_erasure_rewrote_is_not_altered_even_if_it_named_nobody():
    old = unkeyed("42")
    rewritten = entry(f"ticket {old.pseudonym}")
    assert more_erased(entry("ticket 42"), rewritten, [old]) == rewritten
    assert more_erased(entry("ticket 43"), rewritten, [old]) is None
