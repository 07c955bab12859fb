"""Whatever a broker accepts gets its answers, in bounded memory."""

import json

import pytest

from benchmarks.drain import peak_mb
from tests.harness.wallet import record
from tests.inputs import wire

MOST_MB = 400


@pytest.fixture(scope="module")
def site(running_site):
    running_site.seat(2)
    return running_site


def answers_from(site, start):
    """(offset from `start`, bet id, reason) of partition 0's verdicts."""
    site.drain(60)
    query = (
        "SELECT source_offset - $1, bet_id, reason FROM verdicts "
        "WHERE source_partition = 0 AND source_offset >= $1 ORDER BY 1"
    )
    return list(map(tuple, site.sql(query, start)))


@pytest.fixture
def start(site):
    return site.kafka.ends(site.topics.bets)[0]


@pytest.mark.parametrize("pack", [wire.sharing_an_offset, wire.little_endian_snappy])
def test_each_record_of_an_odd_batch_is_paid_at_its_own_offset(site, start, pack):
    bets = site.wallet.bets(3)
    wire.append(site, 0, pack(list(map(record, bets))))
    assert answers_from(site, start) == [(n, bet["bet_id"], None) for n, bet in enumerate(bets)]


def test_a_record_that_expands_to_900_mb_is_refused_and_its_neighbours_are_paid(site, start):
    first, last = site.wallet.bets(2)
    wire.append(site, 0, wire.around_a_bomb(record(first), 900, record(last)))
    expected = [(0, first["bet_id"], None), (1, None, "malformed"), (2, last["bet_id"], None)]
    assert answers_from(site, start) == expected
    assert peak_mb(site.workers[0].pid) < MOST_MB


def test_refused_bets_keep_nothing_of_their_ignored_fields(site, start):
    ignored = {"stake_minor": 0, "ignored": [0] * 20_000}
    bets = [site.wallet.bet(**ignored) for _ in range(800)]
    site.send((None, json.dumps(bet, separators=",:").encode(), 0) for bet in bets)
    assert [reason for *_, reason in answers_from(site, start)] == ["stake_out_of_range"] * 800
    assert peak_mb(site.workers[0].pid) < MOST_MB
