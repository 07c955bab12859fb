"""Every engine that can run here gives the reference's numbers."""

import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.fair.kernel_cases import BINGO, boundary_cases
from worker.core.errors import FairsettleError
from worker.core.fair import batch, hashing
from worker.core.fair.draw import (
    MAX_CLIENT_SEED_BYTES,
    MAX_NONCE,
    MAX_SERVER_SEED_BYTES,
    Pool,
    Scheme,
    draw,
)

ROUNDS = Path(__file__).parents[2] / "data" / "bingo-rounds.jsonl"
every_engine = pytest.mark.parametrize("engine", batch.ENGINES.values(), ids=list(batch.ENGINES))


def reference(rounds, pools, scheme):
    return b"".join(draw(*seeds, pools, scheme) for seeds in rounds)


@st.composite
def texts(choose, most_bytes):
    # The length is chosen first: left to itself, Hypothesis keeps text short.
    size = choose(st.integers(0, most_bytes))
    repeated = choose(st.text(st.characters(codec="utf-8"), min_size=1)).encode() * size
    return repeated[:size].decode(errors="ignore")


@st.composite
def any_pool(choose):
    size = choose(st.integers(1, 255))
    return Pool(choose(st.integers(0, 256 - size)), size, choose(st.integers(0, size)))


any_round = st.tuples(
    texts(MAX_SERVER_SEED_BYTES), texts(MAX_CLIENT_SEED_BYTES), st.integers(0, MAX_NONCE)
)


@every_engine
def test_the_reference_rounds(engine):
    for known in map(json.loads, ROUNDS.read_text().splitlines()):
        seeds = (known["server_seed"], known["client_seed"], known["nonce"])
        outcome = BINGO.outcome(engine([seeds], BINGO.pools))
        assert (list(outcome.card), list(outcome.balls)) == (known["card"], known["balls"])


@every_engine
@pytest.mark.parametrize("scheme", Scheme)
def test_every_length_of_seed_nonce_and_draw(engine, scheme):
    for rounds, pools in boundary_cases():
        assert engine(rounds, pools, scheme) == reference(rounds, pools, scheme), pools


@every_engine
@given(st.lists(any_round, max_size=4), st.lists(any_pool(), max_size=3), st.sampled_from(Scheme))
def test_any_batch(engine, rounds, pools, scheme):
    assert engine(rounds, pools, scheme) == reference(rounds, pools, scheme)


def test_the_hash_of_every_length_of_text():
    for text in (letter * size for letter in "a\0é\U0001f3b1" for size in range(300)):
        assert hashing.sha256_hex(text) == hashlib.sha256(text.encode()).hexdigest()


def test_a_wrong_hash_is_refused(monkeypatch):
    monkeypatch.setattr(hashing, "sha256_hex", lambda text: hashing.by_reference(text[:119]))
    with pytest.raises(FairsettleError, match="disagrees with the reference"):
        batch.check_engine(BINGO.pools)


def test_the_engine_in_use_passes_the_check_at_start_up():
    batch.check_engine(BINGO.pools)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda server, client, nonce: (server[:64], client, nonce),
        lambda server, client, nonce: (server, client[:119], nonce),
        lambda server, client, nonce: (server, client, nonce % 2**32),
    ],
    ids=["long key cut", "third block lost", "nonce of 32 bits"],
)
def test_a_wrong_engine_is_refused(monkeypatch, mistake):
    def wrong(rounds, pools, scheme):
        return reference([mistake(*seeds) for seeds in rounds], pools, scheme)

    monkeypatch.setitem(batch.ENGINES, batch.ENGINE_NAME, wrong)
    with pytest.raises(FairsettleError, match="disagrees with the reference"):
        batch.check_engine(BINGO.pools)
