"""The verifier, in a real Chromium, says of a draw's witnesses what `verify --draw` says."""

import copy

import msgspec
from msgspec.structs import replace
from playwright.async_api import expect

from tests.core.draws.pure import CLOSES, ROUND, SEED, SIGNATURE, opened
from tests.core.draws.test_beacon_rules import ENTRIES, HALL, record_of
from tests.page.logged import KEY, WITNESSES, Log
from tests.page.steps import PHONE, check_records, cut_off, overprinted
from tests.page.test_verifier_beacon import mood_of_the_command
from worker.core.draws.beacon import QUICKNET, Beacon
from worker.core.draws.record import Witnessing
from worker.core.draws.result import close, settle
from worker.core.draws.witnessing import list_entry
from worker.core.games.catalog import builtin_rules
from worker.web.verifier import build_verifier

A, B, C = WITNESSES
ALIAS = copy.copy(A)
ALIAS.key = A.key._replace(name="alias.example")
DUE = QUICKNET.due_second(ROUND)
TIMELY = [(A, DUE - 1), (B, DUE - 20)]
OTHER_LIST = [ENTRIES[0], replace(ENTRIES[1], key="c" * 16)]


def witnessed(cosignings, named=WITNESSES, played=ENTRIES, **changes):
    """A record whose result follows from the list `played`. The log has the list ENTRIES."""
    witnessing = Witnessing(str(KEY), [str(witness.key) for witness in named])
    draw = opened(witnessing=witnessing, beacon=Beacon(QUICKNET, ROUND, SIGNATURE)).draw
    entry = list_entry(close(draw, HALL, ENTRIES, 2, SEED, CLOSES))
    proof = Log([b"before", entry, b"after"], cosignings).proof(entry)
    draw = replace(draw, witnessing=replace(witnessing, **{"proof": proof} | changes))
    draw = settle(close(draw, HALL, played, 2, SEED, CLOSES), HALL, played, CLOSES)
    return replace(record_of(draw), tickets=played)


ONLY_A, ASTRAY = "only witness.example/w1 did", "does not lead from the entry"
CASES = [
    (witnessed([(A, DUE - 1), (B, DUE)]), "bad", ONLY_A),
    (witnessed([(A, DUE - 1)]), "bad", ONLY_A),
    (witnessed([(A, DUE - 1)], named=[A, B]), "bad", ONLY_A),
    (witnessed([(A, DUE - 1)], named=[A, A, B]), "bad", ONLY_A),
    (witnessed([(A, DUE - 1), (ALIAS, DUE - 1)], named=[ALIAS, A, B]), "bad", ONLY_A),
    (witnessed([], named=[]), "bad", "none did"),
    (witnessed([*TIMELY, (C, DUE, DUE - 1)]), "bad", "cosignature of witness.example/w3 is false"),
    (witnessed(TIMELY, played=OTHER_LIST), "bad", ASTRAY),
    (witnessed(TIMELY, witnesses=[str(A.key)]), "bad", ASTRAY),
    (witnessed(TIMELY, proof=None), "bad", "has no proof"),
    (witnessed(TIMELY, log_key="no key"), "bad", "not a log's"),
    (witnessed([(A, DUE + 9), *TIMELY]), "good", "keys were taken from the record"),
    (witnessed([*TIMELY, (C, DUE)]), "good", "round: witness.example/w1, witness.example/w2. The"),
]


def as_text(*records):
    return "\n".join(msgspec.json.encode(record).decode() for record in records)


async def test_a_draw_passes_only_if_most_of_its_witnesses_cosigned_in_time(page, tmp_path):
    (file := tmp_path / "verify.html").write_text(build_verifier(builtin_rules(), {"EUR": 2}))
    await page.emulate_media(reduced_motion="reduce")
    await page.set_viewport_size(PHONE)
    await page.goto(file.as_uri())
    for record, mood, words in CASES:
        assert mood_of_the_command(record) == mood, words
        verdict = await check_records(page, as_text(record))
        await expect(verdict).to_contain_text(words)
        await expect(verdict).to_contain_class(mood)
    await expect(page.locator("#report dl")).to_contain_text("w2, witness.example/w3")
    assert await cut_off(page) + await overprinted(page) == []

    on_sale = replace(record_of(opened(witnessing=record.witnessing).draw), tickets=None)
    verdict = await check_records(page, as_text(on_sale, replace(record, witnessing=None)))
    await expect(verdict).to_contain_text("differ in their witnesses")
