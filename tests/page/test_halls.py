"""Shared draws in a real Chromium: in the public verifier, and on the operators' page."""

import json
from asyncio import to_thread

import msgspec
import pytest
from msgspec.structs import replace
from playwright.async_api import expect

from tests.core.draws.pure import ALL, called, offer, opened, paid, record_of, ticket
from tests.core.draws.test_beacon_rules import LATE_CANCELS, cancelled_late
from tests.page.steps import MARKUP, PHONE, check_records, cut_off, link, look_up
from tests.services.draws import steps
from worker.core.draws.decide import OnSale
from worker.core.draws.values import card_values
from worker.core.games.definition import parse_rules
from worker.web.verifier import build_verifier

VERIFIED = "This draw is verified"
_UNSURE = ALL["hall90.v1"].definition.replace("hall90.v1", "sure.v1")
SURE = parse_rules(_UNSURE + "guaranteed_minor.EUR = 1001\n", "hall")


@pytest.fixture
async def verifier(page, tmp_path):
    (file := tmp_path / "verify.html").write_text(build_verifier(ALL | {SURE.id: SURE}, {"EUR": 2}))
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(file.as_uri())
    return page


def played(on_sale, tickets, values=False):
    """A draw's record and its payouts, as JSON has them."""
    sold, _ = offer(on_sale, tickets)
    record = record_of(result := called(on_sale, sold))
    if values:
        record = replace(record, values=card_values(result.draw, result.rules, record.tickets))
    return json.loads(msgspec.json.encode([record, paid(sold, result)]))


def hall(game="hall90.v1", count=3, cards=2, values=False):
    return played(opened(game), [ticket(n, game, cards=cards) for n in range(count)], values)


def keno():
    picks = [list(range(n, n + n % 9 + 1)) for n in range(1, 40)]
    return played(opened("keno80.v1"), [ticket(p[0], "keno80.v1", picks=p) for p in picks])


def guaranteed():
    draw = replace(opened().draw, game=SURE.id, fingerprint=SURE.fingerprint)
    return played(OnSale(draw, SURE, 0), [ticket(n, SURE.id) for n in range(3)])


async def check(page, *rows):
    return await check_records(page, "\n".join(map(json.dumps, rows)))


async def test_the_browser_pays_every_ticket_what_the_worker_does(verifier):
    draws = [hall(game, 40, 9) for game in ("hall90.v1", "hall75.v1")]
    assert any(len(stage["winners"]) > 1 for record, _ in draws for stage in record["stages"])
    for record, payouts in (*draws, keno(), guaranteed()):
        verdict = await check(verifier, *payouts, record)
        await expect(verdict).to_contain_text(f"All {len(payouts)} settled bets are verified")
        await expect(verdict).to_contain_class("good")
        await verifier.locator(".entries button").nth(1).click()
        await expect(verifier.locator("#opened .verdict")).to_contain_text(
            f"drand's quicknet, signed round {record['beacon']['round']}"
        )


async def test_a_hall_plays_ball_by_ball_with_each_cards_value(verifier):
    record, _ = hall(values=True)
    await verifier.set_viewport_size(PHONE)
    await expect(await check(verifier, record)).to_contain_text(VERIFIED)
    await expect(verifier.locator(".balls li")).to_have_text(list(map(str, record["balls"])))
    assert await cut_off(verifier) == []

    line = record["stages"][0]
    for call, winners in ((line["call"] - 1, 0), (line["call"], len(line["winners"]))):
        await verifier.get_by_label("Balls drawn").fill(str(call))
        await expect(verifier.locator("figcaption .pill")).to_have_count(winners)
        await expect(verifier.locator(".cell.won")).to_have_count(5 * winners)
        worths = [f"Worth {int(path[call] + 0.5) / 100:.2f} EUR" for path in record["values"]]
        await expect(verifier.locator(".worth")).to_have_text(worths)


async def test_a_draw_names_its_winners_and_counts_in_calls(verifier):
    record, _ = hall()
    await check(verifier, record)
    calls, first = len(record["balls"]), record["stages"][0]["call"]
    assert f"Call {calls} of {calls}" in await verifier.locator(".call").inner_text()
    won = f"on call {first} (ball {record['balls'][first - 1]})"
    assert won in await verifier.locator(".stages").inner_text()

    record, payouts = keno()
    prizes = sorted((int(p["amount_minor"]) for p in payouts if p["pay100"]), reverse=True)
    await verifier.set_viewport_size(PHONE)
    await check(verifier, record)
    shown = verifier.locator(".winners td[data-heading=Won]")
    await expect(shown).to_have_text([f"{prize / 100:.2f} EUR" for prize in prizes[:10]])
    await expect(verifier.locator(".winners")).to_contain_text(f"{len(prizes)} of 39 tickets won")
    assert await cut_off(verifier) == []
    await verifier.get_by_label("Balls drawn").fill("19")
    await expect(shown).to_have_count(0)


async def test_a_changed_record_or_payout_fails(verifier):
    record, payouts = hall()
    first, *others = record["stages"]
    beacon, tickets = record["beacon"], record["tickets"]
    for change in (
        {"server_seed": MARKUP},
        {"rules": record["rules"].replace("56.66", "50.00")},
        {"tickets": [tickets[0] | {"key": "0" * 16}, *tickets[1:]]},
        {"beacon": beacon | {"signature": "0" * 96}},
        {"beacon": beacon | {"round": beacon["round"] - 10}},
        {"beacon": beacon | {"latest_at_close": {"round": beacon["round"], "signature": ""}}},
        {"beacon": None},
        {"balls": record["balls"][::-1]},
        {"stages": [first | {"winners": [first["winners"][0] ^ 1]}, *others]},
        {"house_minor": "0"},
        {"price_minor": "1"},
    ):
        await expect(await check(verifier, record | change)).to_contain_text("fails verification")
    earlier = record | {"state": "closed", "balls": None}
    await expect(await check(verifier, earlier, record)).to_contain_text(VERIFIED)
    other = earlier | {"tickets_digest": "0" * 64}
    await expect(await check(verifier, other, record)).to_contain_text("Two records of this draw")

    payout = payouts[0]
    for change in (
        {"amount_minor": "1"},
        {"client_seed": "another"},
        {"nonce": 1},
        {"currency": "GBP"},
        {"outcome": payouts[1]["outcome"]},
    ):
        await expect(await check(verifier, record, payout | change)).to_contain_text(
            "fails verification"
        )
    for rows, why in (
        ([payout], "Add the public record of its draw"),
        ([earlier], "The draw is closed"),
        ([record | {"tickets": None}], "too damaged to read"),
    ):
        await expect(verdict := await check(verifier, *rows)).to_contain_text(why)
        await expect(verdict).to_contain_text("This was not checked")


async def test_a_cancel_after_the_close_fails_unless_the_beacon_was_wrong(verifier):
    for beacon, is_justified in LATE_CANCELS:
        record = json.loads(msgspec.json.encode(cancelled_late(beacon)))
        verdict = await check(verifier, record | {"state": "closed"}, record)
        await expect(verdict).to_contain_text("cancelled after its close")
        await expect(verdict).to_contain_text(
            "This was not checked" if is_justified else "fails verification"
        )
    disguised = record | {"tickets_digest": None}
    verdict = await check(verifier, record | {"state": "closed"}, disguised)
    await expect(verdict).to_contain_text("differ in their close")


async def test_a_large_hall_shows_only_its_winners(verifier):
    record, _ = hall(count=40, cards=100)
    await expect(await check(verifier, record)).to_contain_text("All 4,000 cards")
    winners = {number for stage in record["stages"] for number in stage["winners"]}
    await expect(verifier.locator(".hall figure")).to_have_count(len(winners))


async def test_the_operators_page_checks_a_ticket_and_replays_its_hall(page, site):
    site.start_worker()
    record, tickets = await to_thread(steps.play, site, count=2)
    selling = await to_thread(steps.open_draw, site, "keno80.v1")
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(link(site, draw=selling["draw_id"]))
    await expect(page.locator("#draw dd").nth(1)).to_have_text("open")
    await expect(page.locator("#latest-draws tbody tr")).to_have_count(2)

    verdict = await look_up(page, tickets[0]["bet_id"])
    await expect(verdict.locator(".unchecked")).to_contain_text("had no beacon")
    await expect(verdict).to_contain_text("and that was paid")
    await expect(verdict).to_contain_text("as announced on Kafka")
    await page.get_by_role("button", name="Watch its draw").click()
    await expect(page.locator("#draw .balls li")).to_have_text(list(map(str, record["balls"])))
    await expect(page.locator("#draw .worth")).to_have_count(3)
    await page.set_viewport_size(PHONE)
    assert await cut_off(page) == []

    await to_thread(site.tamper, "UPDATE verdicts SET payout_minor = payout_minor + 1")
    await expect(verdict).to_contain_text("was due, but")
