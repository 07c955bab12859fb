"""The verifier, in a real Chromium, says of a draw's beacon what `verify --draw` says."""

import hashlib

import msgspec
from msgspec.structs import replace
from playwright.async_api import expect
from py_arkworks_bls12381 import G1Point, Scalar

from tests.core.draws.pure import CLOSES, LATER_ROUND, LATER_SIGNATURE, ROUND, SIGNATURE
from tests.core.draws.test_beacon_rules import (
    CLOSED,
    ENTRIES,
    HALL,
    HASTY,
    MISTYPED,
    OURS,
    THEIRS,
    cancelled_late,
    record_of,
)
from tests.harness.relay import TAG
from tests.page.steps import PHONE, check_records, cut_off, overprinted
from worker.core.draws.beacon import QUICKNET, Beacon, Round
from worker.core.draws.public import check_record, doubts_about
from worker.core.draws.result import settle
from worker.core.games.catalog import builtin_rules
from worker.web.verifier import build_verifier


def ours(number):
    """A round of the chain OURS."""
    message = hashlib.sha256(number.to_bytes(8, "big")).digest()
    return (G1Point.hash_to_curve(message, TAG) * Scalar(5)).to_compressed_bytes().hex()


def settled(*beacon):
    """A record whose balls and prizes do follow from this beacon, true or not."""
    draw = replace(CLOSED, beacon=Beacon(*beacon) if beacon else None)
    return record_of(settle(draw, HALL, ENTRIES, CLOSES))


def cancelled(chain, **more):
    return cancelled_late(Beacon(chain, ROUND, **more))


FORGED, GROUNDLESS = "The signature is not the beacon's", "nothing shows that it could not have"
LATER = (QUICKNET, LATER_ROUND, LATER_SIGNATURE)
CASES = [
    (settled(QUICKNET, ROUND, SIGNATURE), "good", f"quicknet, signed round {ROUND}"),
    (settled(*LATER, Round(ROUND, SIGNATURE)), "good", "due 7,167 seconds after the close"),
    (settled(QUICKNET, ROUND, LATER_SIGNATURE), "bad", FORGED),
    (settled(QUICKNET, ROUND, ours(ROUND)), "bad", FORGED),
    (settled(QUICKNET, ROUND, SIGNATURE.upper()), "bad", FORGED),
    (settled(*LATER, Round(ROUND - 1, SIGNATURE)), "bad", "did not sign the round"),
    (settled(OURS, ROUND, ours(ROUND)), "wary", f"its key {OURS.public_key} with what"),
    (settled(replace(QUICKNET, genesis=2 * 10**9), ROUND, SIGNATURE), "wary", "genesis 2000000000"),
    (settled(THEIRS, ROUND, ours(ROUND)), "bad", FORGED),
    (settled(OURS, ROUND - 10, ours(ROUND - 10)), "bad", "due before the close"),
    (settled(HASTY, ROUND, SIGNATURE), "bad", "due before the close"),
    (settled(), "wary", "had no beacon"),
    (cancelled(MISTYPED), "wary", "not a valid key"),
    (cancelled(MISTYPED, real_chain=MISTYPED), "wary", "not a valid key"),
    (cancelled(OURS), "bad", GROUNDLESS),
    (cancelled(replace(QUICKNET, public_key=QUICKNET.public_key.upper())), "bad", GROUNDLESS),
]


def mood_of_the_command(record):
    if not all(check.holds for check in check_record(record, builtin_rules())):
        return "bad"
    return "wary" if doubts_about(record, builtin_rules()) else "good"


async def test_a_draw_is_green_only_if_quicknet_signed_its_round(page, tmp_path):
    (file := tmp_path / "verify.html").write_text(build_verifier(builtin_rules(), {"EUR": 2}))
    await page.emulate_media(reduced_motion="reduce")
    await page.set_viewport_size(PHONE)
    await page.goto(file.as_uri())
    for record, mood, words in CASES:
        assert mood_of_the_command(record) == mood, words
        verdict = await check_records(page, msgspec.json.encode(record).decode())
        await expect(verdict).to_contain_text(words)
        await expect(verdict).to_contain_class(mood)
        assert await cut_off(page) + await overprinted(page) == []
