"""A ticket on the operators' page, from its sale to its payout."""

from asyncio import to_thread

from playwright.async_api import expect

from tests.page.steps import link, look_up, search
from tests.services.draws import steps


async def test_a_waiting_ticket_is_shown_and_turns_into_its_payout(page, site):
    site.start_worker()
    draw = await to_thread(steps.open_draw, site)
    first, _ = await to_thread(steps.buy, site, draw, 2)
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(link(site))
    await expect(await search(page, first["player_id"])).to_contain_text("waiting")
    verdict = await look_up(page, first["bet_id"])
    await expect(page.locator("#round h3")).to_have_text("Waiting for its draw")

    await to_thread(site.ask, "draws", "close", draw["draw_id"])
    await to_thread(steps.await_finish, site, draw)
    await expect(verdict).to_contain_text("and that was paid")
