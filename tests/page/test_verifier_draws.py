"""The public verifier's verdict on shared draws and their tickets, in a real Chromium."""

import json
import random

import pytest
from msgspec.structs import asdict
from playwright.async_api import expect

from tests.core.draws.altering import (
    alterations,
    as_json,
    capped_keno,
    hall,
    keno,
    play,
    room,
    under,
)
from tests.core.draws.pure import ALL, CLOSES, called, offer, opened, paid, record_of, ticket
from tests.core.draws.rooms import ROOMS
from tests.core.draws.test_public import MOVES_NO_MONEY, same_as_null
from tests.page.steps import PHONE, check_records, cut_off
from worker.core.draws.public import PublicRecord
from worker.core.draws.result import Result, cancel
from worker.web.verifier import build_verifier

PAID = "Your ticket was in the draw, and was paid rightly"
# The mood of the conclusion for each text, through the page's own form.
MOODS = """async (texts) => {
    const [form, pasted, report] = ["records-form", "pasted", "report"].map((id) => document.getElementById(id));
    const moods = [];
    for (pasted.value of texts) {
        form.requestSubmit();
        await new Promise((done) => new MutationObserver((_, watch) => report.querySelector(".verdict") && done(watch.disconnect())).observe(report, { childList: true }));
        moods.push(report.querySelector(".verdict").classList[1]);
        report.replaceChildren();
    }
    return moods;
}"""  # noqa: E501


@pytest.fixture
async def verifier(page, tmp_path):
    (file := tmp_path / "verify.html").write_text(build_verifier(ALL | ROOMS, {"EUR": 2}))
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(file.as_uri())
    return page


def lines(rows):
    return "\n".join(map(json.dumps, rows))


async def says(page, rows, mood, *texts):
    verdict = await check_records(page, lines(rows))
    for text in texts:
        await expect(verdict).to_contain_text(text)
    await expect(verdict).to_have_class(f"verdict {mood}")


def cancelled(at=CLOSES):
    """The record and the refunds of `hall()`, had it been cancelled while on sale."""
    sold, _ = offer(on_sale := opened(), [ticket(n, cards=2) for n in range(3)])
    draw = cancel(on_sale.draw, "an operator asked", at)
    record = PublicRecord(**asdict(draw), rules=on_sale.rules.definition, tickets=None)
    return as_json([record, paid(sold, Result(draw, on_sale.rules, []))])


def tied_hall():
    """A hall of 3,100 cards, and the place of a stage that two tickets share."""
    for salt in range(50):
        tickets = [ticket(n, cards=100, client_seed=f"{salt}/{n}") for n in range(31)]
        sold, _ = offer(on_sale := opened(), tickets)
        result = called(on_sale, sold)
        for place, stage in enumerate(result.draw.stages):
            if len({number // 100 for number in stage.winners}) == len(stage.winners) == 2:
                return *as_json([record_of(result), paid(sold, result)]), place
    raise AssertionError("no tie")


async def test_every_card_of_a_large_hall_is_raced(verifier):
    record, payouts, place = tied_hall()
    await says(verifier, [record], "good", "All 3,100 cards")
    dropped = record["stages"][place]["winners"].pop()
    cheated = payouts[dropped // 100] | {"amount_minor": "0", "pay100": 0}
    await says(verifier, [record, cheated], "bad", "was due, but 0.00 EUR was paid")
    await says(verifier, [record], "bad", f"leaves out card {dropped}")


async def test_a_long_check_shows_its_progress_and_stops_when_the_text_changes(verifier):
    await verifier.get_by_role("button", name="A payout or a history").click()
    await verifier.get_by_label("Paste a payout").fill(json.dumps(hall()[0]))
    await verifier.evaluate("() => { let now = 0; performance.now = () => (now += 1000) }")
    shown = await verifier.evaluate(
        """() => new Promise((done) => {
            const report = document.getElementById("report");
            new MutationObserver((_, watch) => {
                if (!/Dealing|verif/.test(report.textContent)) return;
                watch.disconnect();
                done(report.textContent);
                document.getElementById("records-form").dispatchEvent(new Event("input"));
            }).observe(report, { childList: true });
            document.getElementById("records-form").requestSubmit();
        })"""
    )
    assert shown == "Dealing card 2 of 6…"
    await expect(verifier.locator("#report .empty")).to_be_visible()


async def test_a_known_id_is_held_to_its_rules_and_an_unknown_one_is_named(verifier):
    await says(verifier, hall()[:1], "good", "one line 15%, two lines 25%, full house 56.66%")
    for change, shown in (
        (("hall90.v1", "56.66", "26.66"), "full house 26.66%"),
        (("keno80.v1", "= 3.87", "= 1.87"), "keno80.v1"),
    ):
        record, _, payouts = under(*change)
        await says(verifier, [record, payouts[0]], "bad", "are not those of", shown)
    for game, name in (("hall90.v1", "friday.v1"), ("keno80.v1", "noon.v1")):
        await says(verifier, under(game, game, name)[:1], "wary", f"does not know {name}")


async def test_an_answer_must_fit_what_became_of_the_draw(verifier):
    (settled, sold, payouts), (called_off, refunds) = hall(), cancelled()
    await says(verifier, [settled, refunds[0]], "bad", "refunded as cancelled, but")
    await says(verifier, [settled, payouts[1], refunds[0]], "bad")
    await says(verifier, [called_off, payouts[0]], "bad", "was cancelled, but")
    await says(verifier, [called_off, sold[0], refunds[0]], "plain", "an operator asked")
    await says(verifier, [called_off, sold[0], refunds[0] | {"stake_minor": "1"}], "bad", "stake")
    await says(verifier, [called_off, refunds[0] | {"refund": False}], "bad")
    await says(verifier, [called_off, sold[0]], "wary", "0.50 EUR is owed back")
    await says(verifier, [called_off], "plain", "This draw was cancelled")
    await says(verifier, [refunds[0]], "wary", "public record of its draw")
    late, _ = cancelled(opened().draw.beacon.due_at)
    await says(verifier, [late, refunds[0]], "wary", "could have known the balls")

    left_out = refunds[0] | {"reason": "draw_closed"}
    await says(verifier, [settled, left_out], "wary", "Add its accepted event")
    await says(verifier, [settled, sold[0], left_out], "bad", "is on the draw's list")
    too_late = left_out | {"nonce": None, "server_seed_hash": None}
    await says(verifier, [settled, sold[0], too_late], "bad", "is on the draw's list")


async def test_a_ticket_leads_with_its_verdict_and_is_held_to_its_accepted_event(verifier):
    for record, sold, payouts in (hall(), keno(3)):
        await says(verifier, [sold[1], payouts[1], record], "good", PAID)
        await expect(verifier.locator("#report .verdict > strong")).to_have_text(PAID)
        page = {"bets": [], "waiting": [sold[1]], "cursor": None}
        await says(verifier, [page, record], "wary", "was in the draw", "Add its payout")
        await says(verifier, [sold[1]], "wary", "public record of its draw")
    record, sold, payouts = hall()
    swapped = sold[1] | {"cards": sold[0]["cards"]}
    await says(verifier, [swapped, payouts[1], record], "bad", "cards that it was sold with")
    await says(verifier, [swapped, record], "bad", "cards that it was sold with")
    await says(verifier, [sold[1] | {"stake_minor": "75"}, payouts[1], record], "bad", "stake")


async def test_a_ticket_is_found_by_a_cards_number_or_its_client_seed(verifier):
    seeds = ["Lucky", "Lucky", "5", "mine"]
    record, _, payouts = play(
        opened(), [ticket(n, cards=2, client_seed=seeds[n]) for n in range(4)]
    )
    await verifier.set_viewport_size(PHONE)
    await check_records(verifier, json.dumps(record))

    async def find(text):
        await verifier.get_by_label("Find your ticket").fill(text)
        await verifier.get_by_role("button", name="Find", exact=True).click()
        return verifier.locator(".finder")

    won = int(payouts[3]["amount_minor"]) / 100
    for text in ("mine", " mine ", "6", "#7"):
        await expect((await find(text)).locator("strong")).to_have_text(
            f"Ticket 6 was in the draw, and won {f'{won:.2f} EUR' if won else 'nothing'}"
        )
    await expect(verifier.locator("figcaption b")).to_have_text(["Card 6", "Card 7"])
    assert await cut_off(verifier) == []
    await expect((await find("Lucky")).locator("strong")).to_have_count(2)
    await expect(await find("lucky")).to_contain_text("No ticket")
    await expect((await find("5")).locator("strong")).to_have_count(1)


async def test_a_record_in_another_shape_is_unreadable_and_not_a_fraud(verifier):
    record, _, _ = hall()
    first, *others = record["tickets"]
    for name, other in (
        ("closes_at", {k: v for k, v in record.items() if k != "closes_at"}),
        ("tickets", record | {"tickets": [first | {"number": "0"}, *others]}),
        ("stages", record | {"stages": None}),
    ):
        await says(verifier, [other], "wary", f"too damaged to read, in its {name}")


async def test_every_shape_and_a_capped_draw_are_paid_as_the_worker_pays_them(verifier):
    draws = [room(name, 20, salt=salt) for name in ROOMS for salt in range(3)]
    for record, sold, payouts in (*draws, capped_keno(), hall("hall90-strips.v1", 5, 13)):
        await says(verifier, [record, *sold, *payouts], "good", f"All {len(payouts)} settled bets")
        await says(verifier, [record], "good", "This draw is verified")


async def test_a_pot_that_was_won_is_held_to_the_draw_before(verifier):
    played = (room(count=30, pot=500, salt=salt)[0] for salt in range(20))
    record = next(each for each in played if int(each["jackpot"]["paid_minor"]))
    await says(verifier, [record], "wary", "draw earlier left 5.00 EUR in the pot")
    played = (room(count=2, salt=salt)[0] for salt in range(20))
    earlier = next(each for each in played if not int(each["jackpot"]["paid_minor"]))
    earlier["draw_id"], left = "earlier", int(earlier["jackpot"]["after_minor"])
    await says(verifier, [record, earlier], "bad")
    played = (room(count=30, pot=left, salt=salt)[0] for salt in range(20))
    record = next(each for each in played if int(each["jackpot"]["paid_minor"]))
    await says(verifier, [record, earlier], "good")


async def test_no_change_that_moves_money_is_green(verifier):
    rng = random.Random(24)
    # A row that comes twice counts once, and these fields only label or date an event.
    labels = {"event_id", "source", "accepted_at", "settled_at", "contract"}
    for record, sold, payouts in (hall(), keno(5), room(count=3), capped_keno(count=12, cap=5)):
        best = max(range(len(sold)), key=lambda at: int(payouts[at]["amount_minor"]))
        accepted, payout = sold[best], payouts[best]
        assert int(payout["amount_minor"])
        unbound = MOVES_NO_MONEY | (set() if record["stages"] else {"price_minor"})
        # Each is what to alter, what it comes with, and the fields that nothing vouches for.
        trials = [
            (record, [], unbound),
            (record, [payout], unbound - {"currency", "draw_id"}),
            (
                payout,
                [record],
                labels | {"player_id", "funding", "outcome", "draw_id", "wallet_id", "bet_id"},
            ),
            (payout, [record, accepted], labels | {"outcome", "draw_id"}),
            (accepted, [record, payout], labels),
        ]
        cases = [
            ((altered.get("type", "record"), len(rest), *at), [other, *rest])
            for altered, rest, harmless in trials
            for at, other in alterations(altered, rng)
            # An export has no outcome, but one that is given must be right.
            if harmless.isdisjoint(at) or (at[0] == "outcome" and at[1:])
            if not (altered is record and same_as_null(record, at, other))
        ]
        cases += [("no record", [accepted, payout]), ("no payout", [accepted, record])]
        true = [[altered, *rest] for altered, rest, _ in trials]
        texts = [lines(rows) for rows in (*true, *(rows for _, rows in cases))]
        moods = await verifier.evaluate(MOODS, texts)
        assert moods[: len(true)] == ["good"] * len(true)
        assert len(cases) > 300
        judged = zip(cases, moods[len(true) :], strict=True)
        assert [at for (at, _), mood in judged if mood == "good"] == []
