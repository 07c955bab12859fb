"""The rule that a draw's list is cosigned before its beacon round."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.core.transparency.cosigner import Cosigner
from tests.core.transparency.test_tree import written
from worker.core.draws.beacon import QUICKNET, Beacon, Round
from worker.core.draws.record import Draw, State, Witnessing, digest_of
from worker.core.draws.result import confirm_close
from worker.core.draws.witnessing import list_entry, step_entry
from worker.core.transparency.notes import Signer
from worker.core.transparency.proofs import write_proof

AT = datetime(2026, 1, 31, 12, tzinfo=UTC)
BEACON = Beacon(QUICKNET, QUICKNET.first_round_from(AT + timedelta(seconds=30)))
DUE = QUICKNET.due_second(BEACON.round)
SIGNER, WITNESSES = Signer("example.com/fairsettle", bytes(32)), list(map(Cosigner, (1, 2, 3)))
CLOSED = Draw(
    **{"draw_id": "d-1", "state": State.CLOSED, "game": "hall90.v1", "fingerprint": "f"},
    **{"currency": "EUR", "price_minor": "25", "commitment": "5e" * 32, "beacon": BEACON},
    **{"opened_at": AT, "closes_at": AT, "closed_at": AT, "tickets_digest": digest_of([])},
    witnessing=Witnessing(str(SIGNER.key), [str(each.key) for each in WITNESSES]),
)


def state_with(times, logged=CLOSED):
    _, tiles = written([b"B", list_entry(logged)])
    checkpoint = SIGNER.sign(2, tiles.root)
    for witness, time in times:
        checkpoint = WITNESSES[witness].cosign(checkpoint, time)
    proved = replace(CLOSED.witnessing, proof=write_proof(1, tiles.inclusion(1), checkpoint))
    latest = Round(BEACON.round - 5, "")
    return confirm_close(replace(CLOSED, witnessing=proved), [], latest, AT).state


def test_a_list_that_most_witnesses_cosigned_in_time_closes():
    assert state_with([(0, DUE - 1), (2, DUE - 20)]) is State.CLOSED


@pytest.mark.parametrize(
    "times", [[], [(0, DUE - 9)], [(0, DUE - 9), (1, DUE)], [(0, DUE - 9), (0, DUE - 8)]]
)
def test_too_few_or_too_late_cancel_the_draw(times):
    assert state_with(times) is State.CANCELLED


@pytest.mark.parametrize(
    "change",
    [
        {"tickets_digest": "0" * 64},
        {"commitment": "0" * 64},
        {"beacon": replace(BEACON, round=BEACON.round + 1)},
        {"draw_id": "d-2"},
        {"fingerprint": "g"},
    ],
)
def test_the_proof_of_another_list_cancels_the_draw(change):
    assert state_with([(0, 1), (1, 1), (2, 1)], replace(CLOSED, **change)) is State.CANCELLED


def test_a_draws_entries_never_change():
    cancelled = replace(CLOSED, state=State.CANCELLED, decided_at=AT, cancelled_because="why")
    settled = replace(CLOSED, state=State.SETTLED, decided_at=AT, balls=[2, 1], prizes_minor="5")
    steps = replace(CLOSED, closed_at=None), CLOSED, cancelled, settled
    entries = [list_entry(CLOSED), *map(step_entry, (*steps, replace(settled, finished_at=AT)))]
    assert [entry[:13].hex() for entry in entries] == [
        "4c697deec0ca32870fd2613eb9",
        "44697deec06f08b7ec751fe2c5",
        "44697deec0bf2f8807e03a7090",
        "44697deec0c664b56ca7ac1a63",
        "44697deec01b0a3c5a0cc49506",
        "44697deec0f2216868700548f8",
    ]
