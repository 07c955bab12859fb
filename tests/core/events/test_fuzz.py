"""Whatever the bytes, they get a reading, and its verdict can be sent and stored."""

import asyncio
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.messages import read_unsplit
from tests.harness.verdicts import GAMES, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import decode_event, encode_event
from worker.core.events.bet import Bet, Reading
from worker.core.events.decode import read_message
from worker.stores.ledger.verdicts import record, verdicts_between
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import migrate

WALLET = Wallet()
WALLET.seat(1)
GOOD = WALLET.bet(game="bingo75.v1", placed_at="2026-01-31T12:00:00Z")
GOOD_2 = GOOD | {
    "contract": 2,
    "type": "bet",
    "expires_at": "2026-01-31T12:00:30Z",
    "round_id": "r-1",
    "funding": "free",
    "metadata": {"a b": [1.50, {"c": None}]},
}
good_bets = st.sampled_from([GOOD, GOOD_2, GOOD_2 | {"type": "cancel"}, GOOD_2 | {"contract": 1}])

# fmt: off
FRAGMENTS = [
    b"\0", b"\xff", b"\xed\xb1\x99", b"\xef\xbb\xbf", b"\\u0000", b"\\udc59", b"\\", b'"', b"\n",
    b"\x7f", b"[" * 40, b"]" * 40, b"{", b"}", b",", b":", b"-", b".", b".0", b"e999", b"0", b" ",
    b"9" * 5000, b"null", b'"specversion": 1, "data": ',
]
# fmt: on

texts = st.text(st.characters() | st.sampled_from("\0\udc59\ud800"), max_size=20)
times = st.from_regex(
    r"(0001|1969|1970|2026|9998|9999)-(01-01|02-29|12-31)[Tt _](00|23|24):?59:(00|59|60)"
    r"(\.[09]{0,10})?([Zz]|[-+](00|23):?(00|59))?",
    fullmatch=True,
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers().map(str) | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
keys = st.sampled_from([*GOOD_2, "betId", "stakeMinor", "placedAt", "WalletID", "Game", "game_id"])


@st.composite
def changed_bets(draw):
    """Fields left out, replaced or given twice."""
    left_out = draw(st.sets(keys, max_size=1))
    replaced = draw(st.dictionaries(keys, values, max_size=1))
    pairs = [pair for pair in (draw(good_bets) | replaced).items() if pair[0] not in left_out]
    pairs += draw(st.lists(st.tuples(keys | texts, values), max_size=1))
    return ("{" + ", ".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in pairs) + "}").encode()


@st.composite
def spliced_bets(draw):
    message = bytearray(json.dumps(draw(good_bets)).encode())
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(message)))
        fragment = draw(st.sampled_from(FRAGMENTS) | st.binary(max_size=2))
        message[at : at + draw(st.integers(0, 2))] = fragment
    return bytes(message)


messages = st.one_of(
    changed_bets(),
    spliced_bets(),
    times.map(lambda time: json.dumps(GOOD | {"placed_at": time}).encode()),
    st.lists(st.sampled_from(FRAGMENTS), max_size=8).map(b"".join),
    st.binary(),
)


@settings(max_examples=500)
@given(messages)
def test_any_message_has_one_reading_by_either_parser(message):
    reading, remarks = read_message(message)
    assert isinstance(reading, Reading)
    assert (reading, remarks) == read_unsplit(message)


@pytest.mark.parametrize("bet", [GOOD, GOOD_2], ids=["no contract", "contract 2"])
def test_the_parsers_agree_on_each_fragment_in_each_place(bet):
    good = json.dumps(bet).encode()
    readings = set()
    for at, fragment in itertools.product(range(len(good) + 1), FRAGMENTS):
        message = good[:at] + fragment + good[at:]
        reading, remarks = read_message(message)
        assert (reading, remarks) == read_unsplit(message), message
        readings.add(type(reading))
    assert Bet in readings


class UndoError(Exception):
    """Rolls an example back, so that the next may use the same bet id."""


async def test_any_verdict_survives_the_wire_and_the_ledger(database_url):
    async def store(database, verdicts):
        async with database.transaction() as tx:
            await record(tx, verdicts, GAMES)
            assert await verdicts_between(tx, 0, 0, 0, 100) == verdicts
            raise UndoError

    loop = asyncio.get_running_loop()
    async with Database.connect(database_url) as database:
        await migrate(database)

        @given(st.lists(messages, min_size=1, max_size=5))
        def check(batch):
            verdicts = verdicts_for(WALLET, batch)
            assert [decode_event(encode_event(verdict)) for verdict in verdicts] == verdicts
            with pytest.raises(UndoError):
                asyncio.run_coroutine_threadsafe(store(database, verdicts), loop).result()

        await asyncio.to_thread(check)  # Hypothesis cannot await
