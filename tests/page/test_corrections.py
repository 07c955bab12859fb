"""The page after a replay has corrected a faulty release's rounds, and operators have acted."""

from asyncio import to_thread
from collections import Counter

import pytest
from playwright.async_api import expect

from tests.harness.site import TOKENS, Site
from tests.page.steps import MARKUP, PHONE, cut_off, link, look_up, winner

# It draws no line for any card, and so pays nothing.
FAULTY = """
from msgspec.structs import replace
from worker.cli import main
from worker.core.settlement import decide

def faulty(*arguments, play=decide._payout):
    payout = play(*arguments)
    return replace(payout, amount_minor="0", pay100=0, outcome=replace(payout.outcome, lines=[]))

decide._payout = faulty
main()
"""


@pytest.fixture(scope="module")
def site(chromium, kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("corrections")) as site:
        wallet, worker = site.wallet, site.start_worker(program=("-c", FAULTY))
        site.seat(2)
        site.place([wallet.bet(currency="EUR", stake_minor=100) for _ in range(200)])
        site.place([winner(wallet, "p-0", bet_id="won", currency="EUR", stake_minor=100)])
        site.place([wallet.bet(currency="JPY") for _ in range(20)])
        site.drain()
        site.reveal(wallet.current["p-0"])
        worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
        yield site
    site.remove()


async def test_the_funnel_and_the_counts_agree_with_the_headline(site, page):
    await page.goto(link(site))
    rounds = page.locator("#counts td[data-heading=Rounds]")
    await expect(rounds.first).to_have_text("201")
    await expect(page.locator("#funnel .end")).to_have_text("0.00%")

    await to_thread(site.replay, "--apply")
    last = {e["bet_id"]: e for e in site.payouts() if e["currency"] == "EUR"}.values()
    paid = sum(int(event["amount_minor"]) for event in last)
    lines = Counter(len(event["outcome"].get("lines", ())) for event in last)
    assert lines[1] > 0

    rtp = f"{paid / (201 * 100):.2%}"
    await expect(page.locator("#headline strong").first).to_have_text(rtp)
    await expect(page.locator("#funnel .end")).to_have_text(rtp)
    shown = list(map(int, await rounds.all_text_contents()))
    assert (shown[:3], sum(shown)) == ([lines[0], lines[1], lines[2]], 201)
    await page.get_by_label("Show figures of").select_option("main")
    await expect(rounds.nth(1)).to_have_text(str(lines[1]))


async def test_an_adjustment_is_shown_and_held_against_its_event(site, page):
    await to_thread(site.replay, "--apply")
    await page.goto(link(site, bet="won"))
    await expect(page.locator("#round .verdict")).to_contain_text("Verified in this browser")
    await expect(page.locator("#round")).to_contain_text("Adjusted, underpaid")

    change = "UPDATE adjustments SET currency = '{}' WHERE bet_id = 'won'".format
    await to_thread(site.tamper, change("GBP"))
    await expect(await look_up(page, "won")).to_contain_text("Adjustment 1 differs")
    await to_thread(site.tamper, change("EUR"))


async def test_a_voided_bet_still_verifies_and_stays_in_the_rtp(site, page):
    await to_thread(site.replay, "--apply")
    await page.goto(link(site, bet="won", player="p-0"))
    await expect(page.locator("#round .verdict")).to_contain_text("Verified in this browser")
    await expect(page.locator("#counts table")).to_be_visible()
    figures = page.locator("#headline, #counts")
    before = await figures.all_text_contents()

    await to_thread(site.ask, "void", "--bet", "won", "--apply", "--reason", "a wrong stake")
    await expect(page.locator("#round .verdict.good")).to_contain_text("voided, and its stake")
    await expect(page.locator("#round h3")).to_contain_text("Voided")
    await expect(page.locator("#round .money")).to_have_text(
        "Staked 1.00 EUR, paid 1.00 EUR in all"
    )
    await page.reload()
    await expect(figures).to_have_text(before)
    await expect(page.locator("#log")).to_contain_text("voided 1 bet: staked 1.00 EUR")


async def test_closed_games_limits_and_the_log(site, page):
    for command in (
        "games close keno80.v1 --wallet other",
        "limits set --currency EUR --max-stake 5000",
        "limits set --currency EUR --max-stake 2000",
        "limits currencies EUR,JPY",
    ):
        await to_thread(site.ask, *command.split(), "--reason", MARKUP)
    await page.set_viewport_size(PHONE)
    await page.goto(link(site))
    controls, log = page.locator("#controls"), page.locator("#log")
    for text in ("keno80.v1 for wallet other", "20.00 EUR", "Only EUR, JPY for every wallet"):
        await expect(controls).to_contain_text(text)
    change = log.locator("li").nth(1)
    await expect(change).to_contain_text("greatest stake 20.00 EUR. Before: greatest stake 50.00")
    await expect(change).to_contain_text(MARKUP)
    await expect(page.locator("main img")).to_have_count(0)
    assert await cut_off(page) == []

    await page.get_by_label("Show figures of").select_option("main")
    await expect(controls).to_contain_text("Every game is open")
    await page.goto(link(site, TOKENS["other"]))
    await expect(controls).to_contain_text("keno80.v1 for wallet other")
    await expect(log).to_be_hidden()
