"""Wallets and ledgers hold these values. If one changes, mend the code and not the test."""

import hashlib
import json

import pytest

from worker.core.events.answers import Source
from worker.core.events.decode import read_bet
from worker.core.events.identity import (
    conflict_id,
    fingerprint,
    fingerprint_fields,
    malformed_id,
    verdict_id,
)

FIELDS = {
    "bet_id": "b-1",
    "player_id": "p-7",
    "stake_minor": 250,
    "currency": "EUR",
    "server_seed_hash": "ab" * 32,
    "client_seed": "betkyo",
    "nonce": 1,
}


def read(**changes):
    return read_bet(json.dumps(FIELDS | changes).encode())


def test_event_ids_never_change():
    assert verdict_id("main", "b-1") == "68065d1407a9cf14eb66438997f18ccf"
    assert conflict_id(read()) == "c1a86095636783119d206ef03f0b0bbd"
    assert malformed_id(Source(2, 17), b"?") == "0128e8f0f4e812dfb0a73c0efde1f837"
    assert malformed_id(Source(2, 17, 1), b"?") == "62e0b99d47e3bd72bd0e798ee1253024"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "533f167a2848958d1da5d614cd9f7563"),
        ({"placed_at": 0, "stake_minor": "250"}, "533f167a2848958d1da5d614cd9f7563"),
        ({"client_seed": "é"}, "c5c8657940add88e5f7563f776e43b05"),
        ({"stake_minor": 2.5}, "12b2423429bb388945c68815cb2f59d0"),
        ({"stake_minor": None}, "6179648384bec2a6e2cb2192bb656c94"),
        ({"nonce": {"é": [1, True]}}, "674af8dd093655a2c76d116836555cd7"),
    ],
)
def test_fingerprints_never_change(changes, expected):
    assert fingerprint(read(**changes)) == expected


def test_wallet_and_bet_ids_do_not_run_together():
    assert verdict_id("ab", "c") != verdict_id("a", "bc")


@pytest.mark.parametrize(
    ("valid", "invalid", "extras"),
    [
        ({"picks": (), "round_id": None, "funding": "cash", "draw_id": None}, {}, []),
        (
            {"picks": (3,), "round_id": '"é\n\U0001f3b1'},
            {},
            ["(3,)", {"round_id": '"é\n\U0001f3b1'}],
        ),
        ({"draw_id": "d", "funding": "free"}, {}, [{"funding": "free"}, {"draw_id": "d"}]),
        ({}, {"picks": "['\\xe9']", "funding": "cash"}, [["['\\xe9']"], {"funding": ["cash"]}]),
    ],
)
def test_a_fingerprint_hashes_its_fields_as_json_dumps_writes_them(valid, invalid, extras):
    content = ["\\é", [None], [None], "250", [None], ["[1]"], [None], *extras]
    expected = hashlib.sha256(f"content\0{json.dumps(content)}".encode()).hexdigest()[:32]
    valid, invalid = (
        valid | {"player_id": "\\é", "stake_minor": 250},
        invalid | {"client_seed": "[1]"},
    )
    assert fingerprint_fields(valid, invalid) == expected
