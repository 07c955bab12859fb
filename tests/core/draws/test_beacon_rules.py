"""When a close stands, and when a closed draw may be refunded."""

from datetime import timedelta

import pytest
from msgspec.structs import asdict, replace
from py_arkworks_bls12381 import G2Point, Scalar

from tests.core.draws.pure import ALL, CLOSES, ROUND, SEED, SIGNATURE, opened
from worker.core.draws.beacon import QUICKNET, Beacon, Chain, Round
from worker.core.draws.public import PublicRecord, check_record, warning_of
from worker.core.draws.record import Entry, State
from worker.core.draws.result import cancel, close, confirm_close, settle

HALL = ALL["hall90.v1"]
ENTRIES = [Entry(0, 1, "a" * 16, "25"), Entry(1, 1, "b" * 16, "25")]
CLOSED = close(opened().draw, HALL, ENTRIES, 2, SEED, CLOSES)
OURS, THEIRS = (
    replace(QUICKNET, public_key=(G2Point() * Scalar(n)).to_compressed_bytes().hex())
    for n in (5, 7)
)
MISTYPED = replace(QUICKNET, public_key=QUICKNET.public_key[:-1] + "b")
HASTY = replace(QUICKNET, period_seconds=1)

# The beacon of a draw that was cancelled after its close, and whether that was justified.
LATE_CANCELS = [
    (Beacon(MISTYPED, ROUND), True),
    (Beacon(OURS, ROUND, real_chain=QUICKNET), True),
    (Beacon(OURS, ROUND, real_chain=THEIRS), True),
    (Beacon(HASTY, 3 * ROUND, real_chain=QUICKNET), True),
    (None, False),
    (Beacon(QUICKNET, ROUND), False),
    (Beacon(QUICKNET, ROUND, real_chain=THEIRS), False),
    (Beacon(OURS, ROUND, real_chain=OURS), False),
    (Beacon(OURS, ROUND, real_chain=replace(THEIRS, genesis=5)), False),
    (Beacon(OURS, ROUND, latest_at_close=Round(1, SIGNATURE), real_chain=THEIRS), False),
    (Beacon(HASTY, ROUND, real_chain=QUICKNET), False),
    (Beacon(HASTY, ROUND, real_chain=Chain(QUICKNET.public_key, 2 * 10**9, 3)), False),
    (Beacon(HASTY, ROUND, real_chain=replace(HASTY, public_key=THEIRS.public_key)), False),
]


def record_of(draw):
    return PublicRecord(**asdict(draw), rules=HALL.definition, tickets=ENTRIES)


def cancelled_late(beacon):
    return record_of(cancel(replace(CLOSED, beacon=beacon), "of its beacon", CLOSES))


@pytest.mark.parametrize(
    ("published", "behind", "seconds", "stands"),
    [
        (ENTRIES, 10, 0, True),
        (ENTRIES, 2, 0, True),
        (ENTRIES, 1, 0, False),
        (ENTRIES, -20, 0, False),
        (ENTRIES, None, 0, False),
        (ENTRIES, 10, 30, False),
        (ENTRIES[:1], 10, 0, False),
    ],
)
def test_a_close_needs_its_list_our_clock_and_the_beacon(published, behind, seconds, stands):
    latest = behind and Round(ROUND - behind, SIGNATURE)
    draw = confirm_close(CLOSED, published, latest, CLOSES + timedelta(seconds=seconds))
    if stands:
        assert draw == replace(CLOSED, beacon=replace(CLOSED.beacon, latest_at_close=latest))
    else:
        assert (draw.state, draw.server_seed, draw.tickets_digest) == (State.CANCELLED, None, None)


@pytest.mark.parametrize("number", [ROUND, ROUND - 10])
def test_a_record_fails_if_its_latest_round_at_the_close_is_too_late_or_forged(number):
    beacon = Beacon(QUICKNET, ROUND, SIGNATURE, Round(number, SIGNATURE))
    record = record_of(settle(replace(CLOSED, beacon=beacon), HALL, ENTRIES, CLOSES))
    (failed,) = (check.claim for check in check_record(record, ALL) if not check.holds)
    assert "latest at the close" in failed


@pytest.mark.parametrize(("beacon", "is_justified"), [*LATE_CANCELS, (Beacon(OURS, ROUND), False)])
def test_a_cancel_after_the_close_verifies_only_if_the_beacon_was_wrong(beacon, is_justified):
    record = cancelled_late(beacon)
    assert all(check.holds for check in check_record(record, ALL)) == is_justified
    if is_justified:
        assert ("relay's word" in warning_of(record)) == (beacon.real_chain == THEIRS)
