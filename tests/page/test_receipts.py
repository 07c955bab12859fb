"""A bet's receipt, from the operators' page to the public verifier."""

from asyncio import to_thread

from playwright.async_api import expect

from tests.harness.public_log import keep_log, log_key
from tests.harness.wallet import on_contract_2
from tests.page.steps import link, look_up
from tests.services.draws import steps


def play(site):
    keep_log(site)
    site.seat(1)
    site.start_worker()
    (bet,) = site.wallet.bets(1)
    site.place([on_contract_2(bet, metadata={"id": 2**70 + 1})])
    (ticket,) = steps.buy(site, steps.open_draw(site), 1)
    return bet, ticket, log_key(site)


async def test_a_receipt_is_downloaded_and_passes_in_the_verifier(site, page):
    bet, ticket, key = await to_thread(play, site)
    receipt = page.locator("#round .receipt")
    await page.goto(link(site, bet=ticket["bet_id"]))
    await expect(receipt).to_contain_text("not ready: this ticket waits for its draw")

    down = {"status": 503, "json": {"detail": "the public log cannot be read"}}
    await page.route("**/v1/receipts/**", lambda route: route.fulfill(**down))
    await expect(await look_up(page, bet["bet_id"])).to_contain_text("as announced")
    await expect(receipt).to_have_text("Its receipt cannot be had: the public log cannot be read.")
    await page.unroute("**/v1/receipts/**")

    async with page.expect_download() as saved:
        await page.get_by_role("button", name="Download its receipt").click()
    async with page.expect_popup() as opened:
        await page.get_by_role("link", name="check it in the verifier").click()
    verifier, download = await opened.value, await saved.value
    await expect(verifier.get_by_label("The log's key")).to_have_value(key)
    await verifier.get_by_label("Or choose its file").set_input_files(await download.path())
    await verifier.get_by_role("button", name="Check the receipt").click()
    await expect(verifier.locator("#proved .verdict")).to_contain_text("This verdict is in the log")
    await expect(verifier.locator("#proved h2")).to_have_text(f"Bet {bet['bet_id']}")
