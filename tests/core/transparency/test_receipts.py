"""Entries and receipts."""

import hashlib
import json
from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from tests.core.transparency.cosigner import Cosigner
from tests.core.transparency.test_notes import TIME
from tests.core.transparency.test_tree import written
from worker.core.events.answers import (
    Adjustment,
    Payout,
    Reason,
    Rejection,
    Source,
    encode_event,
    event_fields,
)
from worker.core.events.erasure import erased
from worker.core.games.outcome import Outcome
from worker.core.transparency.entries import (
    Kind,
    LogKeys,
    commitment_entry,
    lasting_part,
    make_entry,
)
from worker.core.transparency.notes import to_base64
from worker.core.transparency.proofs import write_proof
from worker.core.transparency.receipts import check_receipt, read_json

AT = datetime(2026, 1, 31, 12, 0, 0, 250_000, UTC)
KEYS = LogKeys("example.com/fairsettle", bytes(32))
SHARED = {
    **{"wallet_id": "main", "bet_id": "b-1", "player_id": "Zoë", "game": "keno80.v1"},
    **{"currency": "EUR", "source": Source(1, 7, 2), "round_id": "r-1", "funding": "bonus"},
    "metadata": msgspec.Raw(b'{"n":1.50,"big":123456789012345678901234567890,"far":1e999}'),
}
ROUND = {"stake_minor": "100", "server_seed_hash": "5e" * 32, "nonce": 1, "draw_id": "d-1"}
WON = {"amount_minor": "380", "pay100": 380, "outcome": Outcome(balls=[3, 1], hits=[1])}
PAYOUT = Payout(
    event_id="0a" * 16,
    **{"client_seed": "lucky", "picks": (1,), "settled_at": AT, "placed_at": AT},
    **(SHARED | ROUND | WON),
)
REJECTION = Rejection(
    event_id="0b" * 16,
    **{"reason": Reason.EXPIRED, "detail": "late", "refund": True, "fingerprint": "f"},
    **{"rejected_at": AT, "raw": b"{}", **SHARED, **ROUND},
)
ADJUSTMENT = Adjustment(
    event_id="0c" * 16,
    **{"corrects": PAYOUT.event_id, "sequence": 1, "reason": "underpaid", "adjusted_at": AT},
    **(SHARED | WON),
)
EVENTS = PAYOUT, REJECTION, ADJUSTMENT


def seal(event, keys=KEYS):
    return keys.seal(encode_event(event))


def test_entries_never_change():
    assert [seal(event).entry.hex() for event in EVENTS] == [
        "56697deec0004e32736983f1cd7b684b15afcc0d5a9f3fc02bec9f46f2b7fc9d13e835b9fb51789a31",
        "56697deec0ca310ad8efbfac6ea66f406266d9c8b1a7bc6818c53a9a7b4fadca9444b09c1d4c7316d0",
        "41697deec0398dafea6860c00770c9f84226cb134683ca03f4d9b8b017c04bfe08cdbb27435eb0bdc8",
    ]
    hashed = hashlib.sha256(b"commitment " + b"5e" * 32).digest()
    assert commitment_entry("5e" * 32, AT) == b"C" + TIME.to_bytes(4) + hashed
    assert str(KEYS.signer.key) == (
        "example.com/fairsettle+db9e6059+ATxtjojuU/DXWqS+T1n7fBSsb8BMsWjLIuLsLIr9LaqC"
    )


@pytest.mark.parametrize("event", EVENTS, ids=lambda event: type(event).__name__)
def test_an_entry_binds_every_field_and_an_erasure_leaves_its_lasting_part(event):
    sealed = seal(event)
    bound = read_json(sealed.public[32:]) | read_json(sealed.personal[32:])
    assert bound == read_json(encode_event(event))
    assert len(bound) == len({*event.__struct_fields__, "type"} - {"traceparent"})
    after = seal(erased(event, "erased-1"))
    assert (after.public, lasting_part(after.entry)) == (sealed.public, lasting_part(sealed.entry))
    assert after.entry != sealed.entry


def test_without_the_secret_a_right_guess_gives_another_entry():
    own, guessed = seal(PAYOUT), seal(PAYOUT, LogKeys("example.com/fairsettle", bytes([1]) * 32))
    assert own.entry[5:29] != guessed.entry[5:29]
    assert own.entry[29:] != guessed.entry[29:]
    other = seal(replace(PAYOUT, event_id="0d" * 16))
    assert other.entry[29:] != own.entry[29:]  # so one player's bets cannot be linked


def receipt(order=(0, 1, 2, 3)):
    parts = [
        *(make_entry(Kind.BEGUN, AT), commitment_entry(PAYOUT.server_seed_hash, AT)),
        *(seal(PAYOUT).entry, seal(ADJUSTMENT).entry),
    ]
    _, tiles = written([parts[each] for each in order])
    checkpoint = Cosigner(1).cosign(KEYS.signer.sign(4, tiles.root), TIME)

    def logged(part, event=None):
        proof = write_proof(order.index(part), tiles.inclusion(order.index(part)), checkpoint)
        found = {"entry": to_base64(parts[part]), "proof": proof}
        if event:
            texts = {
                "public": seal(event).public.decode(),
                "personal": seal(event).personal.decode(),
            }
            found |= {"event": event_fields(event), **texts}
        return found

    others = {"commitment": logged(1), "begun": logged(0), "adjustments": [logged(3, ADJUSTMENT)]}
    return read_json(msgspec.json.encode(logged(2, PAYOUT) | others))


def holds(document, witness=1):
    return check_receipt(document, KEYS.signer.key, [Cosigner(witness).key]).holds


def alterations(value):
    """Every way to change, add or drop one value."""
    if isinstance(value, dict):
        yield value | {"more": 1}
        for name, each in value.items():
            yield {other: kept for other, kept in value.items() if other != name}
            yield from (value | {name: altered} for altered in alterations(each))
    elif isinstance(value, list):
        for at, each in enumerate(value):
            yield from ([*value[:at], altered, *value[at + 1 :]] for altered in alterations(each))
    else:
        yield from (None, True, value + "0" if isinstance(value, str) else 2 * value)


def test_a_receipt_holds_and_nothing_in_it_can_be_altered():
    own = receipt()
    assert holds(own)
    altered = list(alterations(own))
    assert len(altered) > 200
    assert [each for each in altered if holds(each)] == []


def test_an_adjustment_cannot_be_listed_twice():
    own = receipt()
    assert not holds(own | {"adjustments": own["adjustments"] * 2})


def test_any_number_that_a_wallet_may_send_can_be_read():
    huge = b'{"a":1e99999999999999999999}'
    assert read_json(huge) == read_json(huge) != read_json(huge.replace(b"1", b"2"))


def test_a_receipt_needs_the_right_keys():
    assert not holds(receipt(), witness=2)
    assert not check_receipt(receipt(), LogKeys("example.com/fairsettle", b"1").signer.key).holds


def test_a_commitment_that_was_logged_after_its_bet_fails():
    (*_, last), _, _ = check_receipt(receipt((0, 2, 1, 3)), KEYS.signer.key)
    assert (last.holds, "logged after the verdict" in last.claim) == (False, True)


def test_a_receipt_without_its_personal_part_says_so():
    own = receipt()
    event = {name: own["event"][name] for name in json.loads(own["public"][32:])}
    checked = check_receipt(own | {"event": event, "personal": None}, KEYS.signer.key)
    assert checked.holds
    assert "names no player" in " ".join(checked.doubts)
