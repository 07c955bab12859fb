"""The public verifier on what a real worker gives: its links, its histories and its exports."""

import json
from asyncio import to_thread
from urllib.request import urlopen

import pytest
from playwright.async_api import expect

from tests.harness.site import TOKENS
from tests.page.steps import check_records, link, tally

HOSTED = "https://example.test/verify.html"
NEVER_PAYS = """
from msgspec.structs import replace
from worker.core.settlement import amounts

amounts.require_right_amounts = lambda *given: None  # or the worker would catch its own fault

from worker.cli import main
from worker.core.settlement import decide

payout = decide._payout
decide._payout = lambda *given: replace(payout(*given), amount_minor="0", pay100=0)
main()
"""


@pytest.fixture
def worker(chromium, site):
    """It has underpaid 30 bets of p-0, refused one, and settled one on a seed that stays secret."""
    wallet, worker = site.wallet, site.start_worker(program=("-c", NEVER_PAYS))
    site.seat(1)
    makers = (wallet.bet, wallet.keno_bet, wallet.stake_bet)
    site.place([make(client_seed='=1,"2"\r\n') for make in makers * 10])
    site.place([wallet.bet(game="keno80.v1")])
    site.drain()
    site.reveal(wallet.current["p-0"])
    site.import_seeds([wallet.new_seed("p-0")])
    site.place([wallet.bet("p-0", bet_id="secret")])
    site.drain()
    return worker


async def test_links_histories_and_exports(site, worker, page, tmp_path):
    def get(path, worker=worker):
        return worker.request("GET", f"/v1/{path}", TOKENS["main"]).json

    file, seed = tmp_path / "verify.html", get("bets/main/b-3")["server_seed"]
    await to_thread(site.cli, "verifier", "--out", file)
    assert await to_thread(lambda: urlopen(f"{worker.url}/verify").read()) == file.read_bytes()
    await page.goto(file.as_uri())
    await check_records(page, json.dumps(get("players/main/p-0/bets")))
    underpaid, *rest = await tally(page)
    assert underpaid > 5
    assert rest == [1, 30 - underpaid, 1]

    await to_thread(site.replay, "--apply")
    await to_thread(site.ask, "void", "--bet", "b-3", "--apply", "--reason", "a wrong stake")
    history = get("players/main/p-0/bets")
    assert sum("adjustments" in bet for bet in history["bets"]) >= underpaid
    assert [bet["bet_id"] for bet in history["bets"] if "verify_url" not in bet] == [
        "secret",
        "b-31",
    ]
    pages = [get("players/main/p-0/bets?limit=11")]
    while cursor := pages[-1]["cursor"]:
        pages.append(get(f"players/main/p-0/bets?limit=11&cursor={cursor}"))
    verdict = await check_records(page, "".join(map(json.dumps, pages)))
    await expect(verdict.locator("li")).to_contain_text(["only a refusal for nonce 31."])
    await expect(verdict.locator("li")).to_have_count(1)
    verdict = await check_records(page, "".join(map(json.dumps, pages[1:])))
    await expect(verdict.locator("li")).to_contain_text(["newer pages", "nonces 22 to 30."])

    exports = [tmp_path / "all.csv", tmp_path / "all.jsonl"]
    for export in exports:
        await to_thread(site.cli, "export", "--out", export)
        await check_records(page, seeds=seed, files=[export])
        assert await tally(page) == (0, 1, 30, 1)
        await expect(page.locator(".entries li", has_text="voided")).to_contain_text("Verified")
    await check_records(page, json.dumps(history), files=exports)
    assert await tally(page) == (0, 1, 30, 1)

    await page.goto(link(site, bet="secret"))
    await expect(page.locator("#round .verdict")).to_contain_text("has not been revealed")
    await expect(page.locator("#round a")).to_have_count(0)
    await page.goto(link(site, bet="b-3"))  # on Stake's draw
    await expect(page.locator("#round .verdict")).to_contain_text("Verified in this browser")
    async with page.expect_popup() as opening:
        await page.get_by_role("link", name="Open in the public verifier").click()
    opened, bet = await opening.value, get("bets/main/b-3")
    await opened.get_by_role("button", name="End", exact=True).click()
    await expect(opened.locator(".verdict")).to_have_class("verdict good")
    await expect(opened.locator(".balls li")).to_have_text(list(map(str, bet["outcome"]["balls"])))

    hosting = await to_thread(site.start_worker, verifier_url=HOSTED)
    fragment = bet["verify_url"].removeprefix("/verify")
    assert get("bets/main/b-3", hosting)["verify_url"] == HOSTED + fragment
