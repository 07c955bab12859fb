import base64
import json
from datetime import UTC, datetime

import pytest

from worker.core.events.bet import Bet, FlawedBet, Malformed
from worker.core.events.decode import read_bet
from worker.files.times import read_time

FIELDS = {
    "bet_id": "17",
    "player_id": "p-7",
    "stake_minor": 250,
    "currency": "EUR",
    "server_seed_hash": "ab" * 32,
    "client_seed": "42",
    "nonce": 1,
}


def bet(**changes):
    return json.dumps(FIELDS | changes).encode()


def envelope(**data):
    return json.dumps({"specversion": "1.0", **data}).encode()


@pytest.mark.parametrize(
    "message",
    [
        bet(),
        bet(stake_minor="250", nonce="1"),
        bet(stake_minor=250.0),
        bet(bet_id=17, client_seed=42),
        bet(wallet_id=None, game=None, placed_at=None),
        bet(currency="eur", server_seed_hash="AB" * 32),
        bet(campaign={"id": 3}),
        bet(stakeMinor="250"),
        bet().replace(b"server_seed_hash", b"serverSeedHash"),
        b"\xef\xbb\xbf" + bet(),
        b"\0\0\0\0\n" + bet(),
        envelope(data=FIELDS),
        envelope(data_base64=base64.b64encode(bet()).decode()),
    ],
)
def test_every_allowed_spelling_is_the_same_bet(message):
    assert read_bet(message) == Bet(wallet_id="main", game="bingo75.v1", **FIELDS)


@pytest.mark.parametrize(
    "time", ["2026-01-31T12:00:00Z", "2026-01-31T13:00:00+01:00", 1769860800000]
)
def test_times_are_read_as_utc(time):
    assert read_bet(bet(placed_at=time)).placed_at == datetime(2026, 1, 31, 12, tzinfo=UTC)


def test_a_client_seed_is_neither_trimmed_nor_normalised():
    assert read_bet(bet(client_seed=" e\u0301 ")).client_seed == " e\u0301 "


@pytest.mark.parametrize(
    ("message", "named"),
    [
        *((bet(stake_minor=stake), "stake_minor") for stake in (2.5, "2,50", True, 1e18, None)),
        (bet(stakeMinor=251), "stake_minor"),
        (bet()[:-1] + b', "nonce": 2}', "nonce"),
        (bet(nonce=2**53), "nonce"),
        (bet(currency="€"), "currency"),
        (bet(client_seed="é" * 129), "client_seed"),
        (bet(player_id="p\0"), "player_id"),
        (bet(server_seed_hash="ab"), "server_seed_hash"),
        (bet(placed_at="2026-01-31T12:00:00"), "placed_at"),
        (bet(padding="x" * 65536), "the message"),
        (bet().replace(b"p-7", b"p\xff"), "the message"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_flaw_is_named_and_the_id_is_kept_for_the_refund(message, named):
    reading = read_bet(message)
    assert (type(reading), reading.bet_id, reading.reason) == (FlawedBet, "17", "invalid_field")
    assert reading.detail.startswith(named)


@pytest.mark.parametrize(
    "message",
    [None, b"", b"\0", b"\xff", b"[]", b"[" * 2000, bet()[:-1], bet(bet_id=""), bet(wallet_id=[])],
    ids=lambda value: repr(value)[:20],
)
def test_a_message_with_no_readable_id_is_malformed(message):
    assert isinstance(read_bet(message), Malformed)


@pytest.mark.parametrize(
    "time",
    [
        "2026-01-31T13:00:00+01:00[Europe/Malta]",
        "2026-01-31T13:00+01:00[Europe/Malta]",
        "2026-01-31T13:00:00.000000000+01:00[!Europe/Malta][u-ca=iso8601]",
        "2026-01-31T12:00Z[UTC]",
        "2026-01-31T12:00:00.000GMT",
        "2026-01-31 12:00:00 UTC",
    ],
)
def test_a_time_may_name_its_zone_as_java_does(time):
    noon = datetime(2026, 1, 31, 12, tzinfo=UTC)
    assert read_bet(bet(placed_at=time)).placed_at == read_time(time) == noon


@pytest.mark.parametrize(
    "time",
    [
        "2026-10-25T02:30:00[Europe/Malta]",
        "2026-01-31T13:00:00+01:00[Europe/Mal",
        "2026-01-31T13:00:00+01:00 UTC",
        "2026-01-31T13:00:00 CST",
    ],
)
def test_a_zones_name_is_no_substitute_for_an_offset(time):
    assert read_bet(bet(placed_at=time)).detail.startswith("placed_at")
