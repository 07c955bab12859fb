"""What the page's tests do, as a person at the page would."""

from urllib.parse import quote, urlencode

from tests.faults.derive import derive
from tests.harness.site import TOKENS

MARKUP = '<img src=x onerror="alert(1)"></script>'
PHONE = {"width": 390, "height": 740}


def winner(wallet, player_id, **changes):
    secret = wallet.seeds[wallet.current[player_id]]["server_seed"]
    while not derive(secret, bet := wallet.bet(player_id, client_seed=MARKUP, **changes))[1]:
        pass
    return bet


def link(site, token=TOKENS["operator"], **more):
    worker = next(worker for worker in site.workers if worker.running)
    return f"{worker.url}/#{urlencode({'token': token, **more}, quote_via=quote)}"


async def look_up(page, bet_id):
    await page.get_by_label("Bet id").fill(bet_id)
    await page.get_by_role("button", name="Look up").click()
    return page.locator("#round .verdict")


async def search(page, player_id):
    await page.get_by_label("Player id").fill(player_id)
    await page.get_by_role("button", name="Search").click()
    return page.locator("#history tbody tr")


async def cut_off(page):
    """The text of whatever sticks out of its panel, or out of the window."""
    return await page.evaluate(
        """() => [...document.querySelectorAll("header *, .panel *")].filter((element) => {
            const edge = element.closest(".panel")?.getBoundingClientRect().right ?? innerWidth;
            return element.getBoundingClientRect().right > Math.min(edge, innerWidth) + 1;
        }).map((element) => element.textContent)"""
    )
