"""What the operators' page keeps, forgets and admits. One site serves every case."""

import asyncio
import re
from asyncio import to_thread
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from tests.harness.site import TOKENS, Site
from tests.harness.wallet import Wallet
from tests.page.log_entries import ENTRIES, SENTENCES
from tests.page.steps import PHONE, cut_off, link, look_up, overprinted, search
from tests.page.test_halls import hall as played_hall
from tests.services.draws import steps
from worker.core.draws.beacon import QUICKNET
from worker.core.events.log_entry import BOOKKEEPING, Action

HUGE, ANN, DRAWS = 10**30 - 1, "ann@example.org", 12
DRAW_TOKEN = "a-token-that-runs-draws-0123456789"


@pytest.fixture(scope="module")
def site(chromium, kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("console")) as site:
        worker = site.start_worker(currency_decimals="ETH=18", draw_tokens=DRAW_TOKEN)
        wallet, brand = site.wallet, Wallet(wallet_id="brand")
        site.import_seeds([*wallet.seat(1), wallet.new_seed(ANN), *brand.seat(1)])
        for each in (wallet, brand):
            site.place([each.bet("p-0", currency=c) for c in ("EUR", "GBP") * 11], 0)
        site.place([wallet.bet(ANN, currency="EUR")])
        site.drain()
        site.place([wallet.bet("p-0", bet_id="huge", currency="ETH", stake_minor=HUGE)], 0)
        terms = {"game": "hall90.v1", "currency": "ETH", "price_minor": str(HUGE // 10**6)}
        opened = [worker.request("POST", "/v1/draws", DRAW_TOKEN, terms) for _ in range(DRAWS)]
        site.draws = [reply.json["draw_id"] for reply in opened][::-1]
        hall, price = opened[-1].json, {"cards": 1, "stake_minor": str(HUGE // 10**6)}
        site.place([steps.ticket(hall, n, currency="ETH", **price) for n in (2, 3)])
        site.drain()
        worker.request("POST", f"/v1/draws/{hall['draw_id']}/close", DRAW_TOKEN, {})
        steps.await_finish(site, hall)
        site.reveal(wallet.current["p-0"])
        bounds = ("--min-stake", 10**18, "--max-stake", HUGE, "--max-win", HUGE)
        site.ask("limits", "set", "--currency", "ETH", *bounds, "--reason", "a new coin")
        site.ask("erase", "--wallet", "main", "--player", ANN, "--apply")
        yield site
    site.remove()


@pytest.fixture
async def page(page):
    """A tab whose clock a test can run forward, to the next refresh."""
    await page.emulate_media(reduced_motion="reduce")
    await page.clock.install()
    return page


async def refresh_until(page, locator, text):
    async with asyncio.timeout(30):
        while text not in await locator.text_content():
            await page.clock.fast_forward(3000)
            with suppress(AssertionError):  # it may take another refresh
                await expect(locator).to_contain_text(text, timeout=300)


def fail(route):
    return route.fulfill(status=500, json={"detail": "it broke"})


async def test_the_header_is_green_only_once_it_has_read_everything(site, page):
    status = page.get_by_role("status")
    for path in ("viewer", "rtp"):
        await page.route(f"**/v1/{path}", fail)
        await page.goto(link(site))
        await expect(page.locator("#freshness")).to_contain_text("Monitor")
        await expect(status).to_have_text("Out of date: it broke")
        await page.unroute(f"**/v1/{path}")

    await page.route("**/v1/rtp", lambda route: None)
    await page.reload()
    await expect(page.locator("#freshness")).to_contain_text("Monitor")
    await expect(status).to_have_text("Checking")


async def test_long_amounts_fit_at_every_width(site, page):
    await page.goto(link(site, bet="huge", player="p-0", draw=site.draws[0]))
    await page.get_by_label("Game and currency").select_option("bingo75.v1 · ETH")
    for part in ("#round .card", "#history table", "#controls table", ".worth", "#log li"):
        await expect(page.locator(part).first).to_be_visible()
    for width in (360, 390, 700, 1024, 1280):
        await page.set_viewport_size(PHONE | {"width": width})
        assert (width, await cut_off(page), await overprinted(page)) == (width, [], [])


async def test_a_failed_or_slow_refresh_marks_what_is_known_and_removes_nothing(site, page):
    await page.goto(link(site, bet="huge", player="p-0", draw=site.draws[1]))
    parts = {"#round": ".card", "#history": "table", "#draw": "dl", "#latest-draws": "table"}
    for panel, part in parts.items():
        await expect(page.locator(f"{panel} {part}")).to_be_visible()
    held = []
    for answer, why in ((fail, "it broke"), (lambda route: held.append(route), "the worker")):
        await page.route("**/v1/**", answer)
        for panel, part in parts.items():
            await refresh_until(page, page.locator(panel), f"Out of date: {why}")
            await expect(page.locator(f"{panel} {part}")).to_be_visible()
        await expect(page.locator("#status .good")).to_have_count(0)
    await page.unroute("**/v1/**")
    await refresh_until(page, page.get_by_role("status"), "Pipeline running")
    await page.clock.fast_forward(3000)
    await expect(page.locator("#round")).not_to_contain_text("Out of date")


async def test_a_part_of_a_bets_check_that_failed_is_tried_again(site, page):
    ticket = f"{site.draws[0]}/2"
    for bet_id, path, text in (("huge", "values", "at the start"), (ticket, "draws", "was paid")):
        await page.route(f"**/v1/{path}/**", fail)
        await page.goto(link(site, bet=bet_id))
        await expect(page.locator("#round .verdict")).to_contain_text("as announced")
        await page.unroute(f"**/v1/{path}/**")
        await refresh_until(page, page.locator("#round"), text)


async def test_a_hall_does_not_wait_for_its_cards_values(site, page):
    held = asyncio.Queue()
    await page.route(re.compile("values=true"), held.put)
    await page.goto(link(site, draw=site.draws[0]))
    await expect(page.locator("#draw figure")).to_have_count(2)
    await page.get_by_label("Balls drawn").fill("7")
    await fail(await held.get())
    await expect(page.locator("#draw")).to_contain_text("values could not be read: it broke")
    await expect(page.locator("#draw figure")).to_have_count(2)
    await (await held.get()).continue_()
    await expect(page.locator("#draw .worth")).to_have_count(2)
    await expect(page.locator("#draw .balls li")).to_have_count(7)


async def test_a_large_hall_with_a_true_beacon_is_verified(site, page):
    record, _ = played_hall(count=31, cards=100)
    record["finished_at"] = record["decided_at"]
    await page.route("**/v1/draws/d", lambda route: route.fulfill(json=record))
    await page.goto(link(site, draw="d"))
    await expect(page.locator("#draw .verdict.good")).to_contain_text("All 3,100 cards")


async def test_a_draw_says_what_it_waits_for_and_when_that_is_overdue(site, page):
    record = site.workers[0].request("GET", f"/v1/draws/{site.draws[1]}", DRAW_TOKEN).json
    chain = {"public_key": "", "genesis": QUICKNET.genesis, "period_seconds": 3}
    number = QUICKNET.first_round_from(datetime.now(UTC))
    record |= {"state": "closed", "closed_at": record["opened_at"]}
    record["beacon"] = {"chain": chain, "round": number}
    await page.route("**/v1/draws/*", lambda route: route.fulfill(json=record))
    await page.route("**/v1/draws?*", lambda route: route.fulfill(json={"draws": [record]}))
    await page.goto(link(site, draw=site.draws[1]))
    due = f"{QUICKNET.due_at(number):%H:%M:%S} UTC"
    await expect(page.locator("#draw")).to_contain_text(
        re.compile(f"Waiting for its beacon.*{due}")
    )
    await page.clock.fast_forward("03:00")
    await expect(page.locator("#draw .bad")).to_contain_text(
        re.compile(f"beacon is overdue.*{due}")
    )
    await expect(page.locator("#latest-draws .bad")).to_have_text("beacon overdue")


async def test_an_overdue_draw_is_in_the_header(site, page):
    move = "UPDATE draws SET due_at = now() + $2::text::interval WHERE draw_id = $1"
    await to_thread(steps.keep_unfinished, site)
    await to_thread(site.ask, "draws", "cancel", site.draws[2])
    await to_thread(site.sql, move, site.draws[2], "-1 hour")
    await page.goto(link(site))
    await expect(page.get_by_role("status")).to_contain_text("A draw is overdue")
    await page.route("**/v1/pipeline", fail)
    await refresh_until(page, page.get_by_role("status"), "Out of date")
    await expect(page.locator("#pipeline")).to_contain_text(f"{site.draws[2]} has waited")
    await to_thread(site.script, "DROP TRIGGER no ON draw_records")


async def test_paging_starts_at_the_top_and_keeps_the_keyboards_place(site, page):
    await page.set_viewport_size(PHONE)
    await page.goto(link(site, wallet="brand", player="p-0"))
    bets = [f"b-{number}" for number in range(22, 0, -1)]
    for panel, ids in (("#history", bets), ("#latest-draws", site.draws)):
        rows = page.locator(f"{panel} tbody button")
        await expect(rows).to_have_text(ids[:10])
        for turn, expected in (("Older", ids[10:20]), ("Newer", ids[:10])):
            await page.locator(panel).get_by_role("button", name=turn).press("Enter")
            await expect(rows).to_have_text(expected)
            await expect(rows.first).to_be_focused()
            await expect(rows.first).to_be_in_viewport(ratio=1)
            header = await page.locator("header").bounding_box()
            assert (await rows.first.bounding_box())["y"] >= header["height"]

    await page.route("**/v1/draws?*", fail)
    await refresh_until(page, page.locator("#latest-draws"), "Out of date")
    await expect(rows.first).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(page.locator("#draw dl")).to_be_visible()
    await expect(page.locator("#draw")).to_be_focused()


async def test_an_erased_player_is_said_to_be_erased_to_their_own_wallet_only(site, page):
    history = page.locator("#history")
    for token in ("operator", "main"):
        await page.goto(link(site, TOKENS[token], player=f" {ANN} "))
        await expect(history).to_contain_text("This player was erased")
        assert not re.search("no bets|erased-", await history.inner_text())
    await page.goto(link(site, TOKENS["other"], player=ANN))
    await expect(history).to_contain_text("has no bets")
    await page.locator("#player-wallet").fill("main")
    await search(page, ANN)
    await expect(history).to_contain_text("only its own wallet's bets")
    assert site.workers[0].request("GET", f"/v1/erased/main/{ANN}", TOKENS["other"]).status == 403


async def test_a_reload_keeps_what_is_shown_and_a_new_sign_in_gets_none_of_it(site, page):
    async def look_around():
        await page.get_by_label("Game and currency").select_option("bingo75.v1 · GBP")
        await page.get_by_label("Show figures of").select_option("brand")
        await expect(page.locator("#headline")).to_contain_text("11Rounds")
        await look_up(page, "b-2")
        await search(page, "p-0")
        await page.get_by_role("button", name=site.draws[1]).click()

    async def assert_blank():
        await expect(page.locator("#series")).to_have_value(re.compile("EUR|ETH"))
        for field, value in {"filter": "", "wallet": "main", "bet": "", "player": ""}.items():
            await expect(page.locator(f"#{field}")).to_have_value(value)
        await expect(page.locator("#draw-id")).to_have_value("")
        await expect(page.locator("main .name")).to_have_count(0)
        assert "p-0" not in await page.evaluate("JSON.stringify([sessionStorage, localStorage])")

    async def sign_in():
        await page.get_by_label("Token").fill(TOKENS["operator"])
        await page.keyboard.press("Enter")

    await page.goto(link(site))
    await look_around()
    await page.reload()
    await expect(page.locator("#filter")).to_have_value("brand")
    await expect(page.locator("#series")).to_have_value("bingo75.v1 · GBP")
    names = ["Bet b-2 of wallet brand", "Player p-0 of wallet brand", f"Draw {site.draws[1]}"]
    await expect(page.locator("main .name")).to_have_text(names)
    assert page.url == f"{site.workers[0].url}/"

    await page.route("**/v1/pipeline", lambda route: route.fulfill(status=401), times=1)
    await sign_in()
    await assert_blank()
    await look_around()
    await page.get_by_role("button", name="Forget token").click()
    await page.reload()
    await sign_in()
    await assert_blank()
    await look_around()
    await page.goto(link(site))
    await assert_blank()

    await page.get_by_role("button", name="Forget token").click()
    await page.goto(f"{site.workers[0].url}/#bet=huge")
    await sign_in()
    await expect(page.locator("#round .name")).to_have_text("Bet huge of wallet main")


async def test_every_kind_of_log_entry_is_a_sentence(site, page):
    await page.goto(link(site))
    await expect(page.locator("#log")).to_contain_text("began to erase a player of wallet main")
    assert not re.search("cannot read|undefined|null", await page.locator("#log").inner_text())

    assert {entry["action"] for entry in ENTRIES} >= set(Action) - set(BOOKKEEPING)
    log = {"entries": ENTRIES, "total": len(ENTRIES)}
    await page.route("**/v1/log?*", lambda route: route.fulfill(json=log))
    await page.reload()
    said = [f"{entry['action']} {text}" for entry, text in zip(ENTRIES, SENTENCES, strict=True)]
    await expect(page.locator("#log li p:first-child")).to_have_text(said)
    await expect(page.locator("main img")).to_have_count(0)


async def test_the_game_stays_when_the_wallet_changes(site, page):
    await page.goto(link(site))
    series = page.get_by_label("Game and currency")
    await series.select_option("bingo75.v1 · GBP")
    for wallet, text in (("brand", "11Rounds"), ("other", "No bet has been"), ("", "22Rounds")):
        await page.get_by_label("Show figures of").select_option(wallet)
        await expect(page.locator("#headline")).to_contain_text(text)
        await expect(series).to_have_value("bingo75.v1 · GBP")


async def test_no_choice_of_wallet_hides_a_game_wide_alarm_or_damaged_totals(site, page):
    damage = "UPDATE rtp_totals SET stake_minor = 'NaN' WHERE wallet_id = 'brand'"
    await to_thread(site.script, damage)
    status, alarms = page.get_by_role("status"), page.locator("#alarms")
    await page.goto(link(site))
    await expect(alarms).to_contain_text("rtp_totals")
    await page.get_by_label("Show figures of").select_option("brand")
    await expect(page.locator("#headline")).to_contain_text("totals are damaged")
    await expect(alarms).to_contain_text("rtp_totals")
    await expect(status.locator(".bad")).to_have_text(["1 alarm", "Totals are damaged"])

    await page.goto(link(site, TOKENS["other"]))
    await expect(status.locator(".bad")).to_have_text(["1 alarm"])
    await expect(alarms).to_contain_text("Only an operator's token can read")
    await expect(alarms).not_to_contain_text("rtp_totals")
