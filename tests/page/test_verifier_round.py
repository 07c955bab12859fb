"""The public verifier's "One round", on what people type and on links as they arrive."""

import json
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from tests.core.draws.altering import as_json
from tests.core.games.test_patterns import PATTERNS, solo
from tests.harness.wallet import sha256
from tests.page.steps import PHONE, check_records, cut_off
from worker.core.events.answers import decode_event
from worker.core.events.identity import verdict_id
from worker.core.games.catalog import builtin_games
from worker.web.bets import verifier_link
from worker.web.verifier import build_verifier

SEED = "50d858e0985ecc7f60418aaf0cc5ab587f42c2570a884095a9e8ccacd0f6545c"
# From a house that hashes the bytes that its seed spells.
DECODED = {
    "server_seed": "7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed",
    "commitment": "fe8d7a873dc48961a6af334c996b2cb3ce37149d5ce9c9253952a54c6a92c1ad",
}
GAME, PICKS = builtin_games()["keno40-low.v1"], (8, 12, 23, 40)
BALLS = GAME.play((SEED, "tulip", 17), PICKS)[0].balls
TYPED = {"server_seed": SEED, "commitment": sha256(SEED), "client_seed": "tulip", "nonce": "17"} | {
    **{"picks": "8,12,23,40", "shown": " ".join(map(str, sorted(BALLS)))}
}
PAYOUT = {"type": "payout", "event_id": "0" * 32, "wallet_id": "main", "bet_id": "b-1"} | {
    **{"player_id": "p-7", "game": GAME.id, "currency": "EUR", "stake_minor": "250"},
    **{"amount_minor": "0", "pay100": 0, "outcome": {"balls": list(BALLS)}, "picks": PICKS},
    **{"server_seed_hash": sha256(SEED), "client_seed": "tu lip&\u00e9", "nonce": 17},
    **{"source": {"partition": 0, "offset": 0}, "settled_at": "2026-01-31T12:00:00Z"},
}
TYPE = "(values) => { for (const id in values) document.getElementById(id).value = values[id] }"
FOLLOW = """async (fragments) => {
    const seen = [];
    for (const fragment of fragments) {
        await new Promise((resume) => {
            addEventListener("hashchange", resume, { once: true });
            location.hash = fragment;
        });
        const drawn = document.getElementById("drawn");
        seen.push([drawn.querySelector(".verdict")?.className, drawn.textContent]);
    }
    return seen;
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("verifier") / "verify.html"
    file.write_text(build_verifier(builtin_games(), {}), "utf-8")
    return file.as_uri()


async def test_typed_values_never_give_a_green_prize_or_a_red_slip(address, page):
    await page.emulate_media(reduced_motion="reduce")
    await page.set_viewport_size(PHONE)
    await page.goto(address)
    await page.locator("#game").select_option(GAME.id)
    swapped = {"server_seed": sha256(SEED), "commitment": SEED}
    for changes, mood, text, has_prize in [
        ({}, "good", "The seeds draw the balls that you were shown", True),
        ({"server_seed": SEED.upper()}, "good", "in lower case", True),
        ({"server_seed": f"{SEED[:40]} {SEED[40:]}"}, "good", "without its spaces", True),
        ({"server_seed": f"0X{SEED.upper()}"}, "good", "without its 0x and in lower case", True),
        ({"commitment": f"0x{sha256(SEED)[:9]} {sha256(SEED)[9:]}"}, "good", "matches", True),
        ({"server_seed": f'"server_seed": "{SEED}",'}, "good", "the text around it", True),
        (swapped, "good", "swapped", True),
        (
            {"server_seed": sha256("words"), "commitment": "words", "shown": ""},
            "wary",
            "swap",
            True,
        ),
        ({"shown": ""}, "wary", "one capital", True),
        ({"shown": "", "nonce": "3"}, "wary", "scheduled draw", True),
        ({"commitment": ""}, "wary", "Enter the commitment", True),
        ({"client_seed": "Tulip"}, "wary", "not the balls that you were shown", False),
        ({"nonce": "3"}, "wary", "scheduled draw", False),
        ({"shown": str(BALLS[0])}, "wary", "all 10 balls", False),
        ({"shown": "eight"}, "wary", "as numbers", False),
        ({"server_seed": SEED[:-1]}, "wary", "only 63 characters", False),
        ({"server_seed": f"{SEED[:8]}\u2026"}, "wary", "shortened", False),
        ({"server_seed": sha256(SEED)}, "wary", "are the same", False),
        (DECODED, "wary", "decoded from hex", False),
        ({"server_seed": sha256("another")}, "bad", "does not match the commitment", False),
    ]:
        await page.evaluate(TYPE, TYPED | changes)
        await page.locator("#nonce").press("Enter")
        verdict = page.locator("#drawn .verdict")
        assert text in await verdict.text_content(), changes
        await expect(verdict).to_have_class(f"verdict {mood}")
        assert "pays" not in await verdict.text_content()
        assert ("pays" in (await page.locator("#drawn").text_content()).lower()) == has_prize
        assert await cut_off(page) == []


async def test_a_link_is_green_only_while_it_is_whole(address, page):
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(address)
    whole = verifier_link("", decode_event(json.dumps(PAYOUT)), SEED).partition("#")[2]
    for mood, text in await page.evaluate(FOLLOW, [whole, f"{whole})."]):
        assert mood == "verdict good"
        assert "Caught" in text

    # Chromium ignores a page that navigates 200 times in ten seconds.
    cuts = [whole[:end] for end in (*range(4, 170, 7), *range(170, len(whole)))]
    edits = [("=17", "=18"), ("tu%", "Tu%"), (",40", ""), ("=250", "=25"), ("low", "high")]
    edits += [("EUR", "JPY"), (SEED, sha256("another")), (f"&commitment={sha256(SEED)}", "")]
    for mood, text in await page.evaluate(FOLLOW, cuts + [whole.replace(*e) for e in edits]):
        assert mood == "verdict wary"
        assert "cut short or changed" in text
        assert "pays" not in text.lower()

    # As release 0.2.0 wrote it, and as a house may.
    values = {"game": GAME.id} | TYPED | {"stake_minor": 250, "currency": "EUR"}
    del values["shown"]
    older = urlencode(values, safe=",")
    for mood, text in await page.evaluate(FOLLOW, [older, older.partition("0&stake")[0]]):
        assert mood == "verdict wary"
        assert "may have been cut short" in text
        assert "Caught" in text

    await page.evaluate(FOLLOW, [whole])
    await page.locator("#nonce").fill("18")
    await page.locator("#nonce").press("Enter")
    await expect(page.locator("#drawn .verdict")).to_have_class("verdict wary")


@pytest.mark.parametrize("has_pattern", [True, False])
@pytest.mark.parametrize("balls", PATTERNS)
async def test_solo_bingo_of_every_shape_is_paid_as_the_worker_pays_it(
    page, tmp_path, balls, has_pattern
):
    draws, pattern = PATTERNS[balls]
    game = solo(balls, draws + 8, pattern) if has_pattern else solo(balls, draws)
    (file := tmp_path / "verify.html").write_text(build_verifier({game.id: game}, {}), "utf-8")
    await page.emulate_media(reduced_motion="reduce")
    await page.set_viewport_size(PHONE)
    await page.goto(file.as_uri())
    rounds = [game.play((SEED, "tulip", nonce), None) for nonce in range(1, 61)]
    assert len({pay100 for _, pay100 in rounds}) > 1
    payouts = [
        PAYOUT
        | {"game": game.id, "picks": None, "client_seed": "tulip", "nonce": nonce}
        | {"bet_id": f"b-{nonce}", "event_id": verdict_id("main", f"b-{nonce}")}
        | {"server_seed": SEED}
        | {"outcome": as_json(outcome), "pay100": pay100, "amount_minor": str(250 * pay100 // 100)}
        for nonce, (outcome, pay100) in enumerate(rounds, 1)
    ]
    verdict = await check_records(page, json.dumps(payouts))
    await expect(verdict).to_contain_text("All 60 settled bets are verified")
    await page.locator(".entries button").first.click()
    assert await cut_off(page) == []
    verdict = await check_records(page, json.dumps(payouts[0] | {"pay100": 1, "amount_minor": "2"}))
    await expect(verdict).to_contain_class("bad")
