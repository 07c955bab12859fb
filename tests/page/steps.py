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


async def overprinted(page):
    """The text of whatever spills out of its own box, and so over its neighbour."""
    return await page.evaluate(
        """() => [...document.querySelectorAll(".panel :is(td, dd, p, li, figcaption)")]
            .filter((element) => element.scrollWidth > element.clientWidth + 1)
            .map((element) => element.textContent)"""
    )


async def check_records(page, text="", seeds="", files=()):
    """Gives the public verifier these records, and returns its conclusion."""
    await page.get_by_role("button", name="A payout or a history").click()
    # `fill` types line by line, which takes minutes for a long text.
    await page.get_by_label("Paste a payout").evaluate("(box, text) => { box.value = text }", text)
    await page.get_by_label("Or choose files").set_input_files(list(files))
    await page.get_by_label("Revealed server seeds").fill(seeds)
    await page.get_by_role("button", name="Check the bets").click()
    await page.locator("#report .verdict").wait_for()
    return page.locator("#report .verdict")


async def tally(page):
    """The public verifier's counts: failed, not checked, verified and refused."""
    return tuple(map(int, await page.locator(".tiles b").all_text_contents()))
