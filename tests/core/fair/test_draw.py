"""The published values are from the README of betkyo-open-labs/provably-fair-verifier.

The others were computed by a separate implementation of the published rules.
"""

import hashlib
import math

from hypothesis import given
from hypothesis import strategies as st

from worker.core.fair.draw import MAX_NONCE, Pool, commitment, cursor_digest, draw, hop, unit_number

SERVER_SEED = "0" * 63 + "1"


def unit_at(cursor):
    return unit_number(cursor_digest(SERVER_SEED, "betkyo", 1, cursor))


def test_published_commitment():
    published = "c386d8e8d07342f2e39e189c8e6c57bb205bb373fe4e3a6f69404a8bb767b417"
    assert commitment(SERVER_SEED) == published


def test_commitment_hashes_utf8():
    assert commitment("caf\u00e9") == hashlib.sha256(b"caf\xc3\xa9").hexdigest()


def test_published_values_of_the_first_cursor():
    assert math.floor(37 * unit_at(0)) == 17
    assert math.floor(99 / (1 - unit_at(0))) == 186


def test_published_values_of_the_first_three_cursors():
    assert [math.floor(6 * unit_at(cursor)) + 1 for cursor in range(3)] == [3, 2, 1]


def test_twenty_of_eighty():
    numbers = draw(SERVER_SEED, "betkyo", 1, [Pool(first=1, size=80, take=20)])
    expected = [38, 26, 11, 42, 19, 25, 56, 29, 5, 63, 51, 71, 75, 62, 46, 3, 18, 6, 15, 41]
    assert list(numbers) == expected


def test_a_unit_of_exactly_one_takes_the_last_number():
    unit = unit_number(bytes.fromhex("ffffffffffffffff"))
    assert unit == 1.0
    assert hop(list(range(15)), unit) == 14


def test_the_index_comes_from_double_arithmetic():
    assert 0x2222222222222222 * 15 >> 64 == 1  # what exact arithmetic would take
    assert hop(list(range(15)), unit_number(bytes.fromhex("2222222222222222"))) == 2


def test_the_last_number_fills_the_hole():
    remaining = [1, 2, 3, 4, 5]
    assert hop(remaining, 0.25) == 2
    assert remaining == [1, 5, 3, 4]


@given(st.text(), st.text(), st.integers(0, MAX_NONCE))
def test_emptying_a_pool_gives_each_of_its_numbers_once(server_seed, client_seed, nonce):
    numbers = draw(server_seed, client_seed, nonce, [Pool(1, 10, 10), Pool(250, 6, 6)])
    assert sorted(numbers[:10]) == list(range(1, 11))
    assert sorted(numbers[10:]) == list(range(250, 256))
