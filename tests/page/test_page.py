"""The page in a real Chromium, served by a real worker."""

import asyncio
import json
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from playwright.async_api import expect

from tests.faults.derive import derive
from tests.harness.browser import INSECURE_HOST
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import sha256
from worker.local.ports import HOST

MARKUP = '<img src=x onerror="alert(1)"></script>'
HOSTILE_IDS = [MARKUP, "../../rtp?a=1#b", "100% +&=", "\u202eevil\U0001f3b2"]
TAMPERINGS = {
    "payout_minor = payout_minor + 1": "was due",
    "pay100 = pay100 + 100": "was due",
    "balls = set_byte(balls, 0, 76)": "differs in its balls",
    "nonce = nonce + 1000000": "differs in its card",
}


@pytest.fixture(scope="module")
def site(chromium, kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("page")) as site:
        wallet, worker = site.wallet, site.start_worker()
        site.seat(5)
        site.place(wallet.bets(1500))
        site.place([wallet.bet("p-1", bet_id="sealed"), wallet.bet(bet_id="refused", nonce=-1)])
        ids = [*HOSTILE_IDS, *TAMPERINGS]
        site.place([winner(wallet, "p-0", bet_id=bet_id) for bet_id in ids])
        site.place([winner(wallet, "p-0", bet_id="huge", stake_minor=10**30 - 1, currency="WEI")])
        # A player who only ever wins, to be named in an alarm.
        site.import_seeds([wallet.new_seed(MARKUP)])
        site.place([winner(wallet, MARKUP, currency="USD", stake_minor=100) for _ in range(100)])
        site.drain()
        site.reveal(wallet.current["p-0"])
        worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
        yield site
    site.remove()


def winner(wallet, player_id, **changes):
    secret = wallet.seeds[wallet.current[player_id]]["server_seed"]
    while not derive(secret, bet := wallet.bet(player_id, client_seed=MARKUP, **changes))[1]:
        pass
    return bet


def link(site, token=TOKENS["operator"], **more):
    return f"{site.workers[0].url}/#{urlencode({'token': token, **more}, quote_via=quote)}"


def served_game(site, game_id):
    games = site.workers[0].request("GET", "/v1/games", TOKENS["main"]).json["games"]
    (game,) = (game for game in games if game["id"] == game_id)
    return game


async def look_up(page, bet_id):
    await page.get_by_label("Bet id").fill(bet_id)
    await page.get_by_role("button", name="Look up").click()
    return page.locator("#round .verdict")


async def test_a_link_opens_the_figures_and_verifies_a_round_without_a_secure_context(site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    home = f"{site.workers[0].url}/".replace(HOST, INSECURE_HOST)
    response = await page.goto(link(site, wallet="main", bet="huge").replace(HOST, INSECURE_HOST))

    await expect(page.locator("#round .verdict")).to_contain_text("Verified in this browser")
    await expect(page.locator("#round")).to_contain_text(f"Staked {10**30 - 1:,}")
    await expect(page.locator(".cell")).to_have_count(25)
    assert await page.locator(".cell.won").count() >= 5
    assert await page.evaluate("isSecureContext") is False
    assert page.url == home
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert all(url.startswith(home) and TOKENS["operator"] not in url for url in requested)

    body = site.workers[0].request("GET", "/v1/rtp", TOKENS["operator"]).json
    (yen,) = (entry for entry in body["returns"] if entry["currency"] == "JPY")
    await page.get_by_label("Game and currency").select_option("bingo75.v1 · JPY")
    for panel in ("#headline", "#windows"):
        await expect(page.locator(panel)).to_contain_text(f"{yen['observed_rtp']:.2%}")
    await expect(page.locator("#funnel polygon")).to_be_visible()
    await expect(page.locator("#counts")).to_contain_text(f"{body['outcomes'][0]['rounds']:,}")

    await page.set_viewport_size({"width": 360, "height": 740})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_it_asks_for_a_token_and_shows_a_wallet_only_its_own(site, page):
    await page.goto(site.workers[0].url)
    for wrong in ("wrong", "\U0001f3b2"):
        await page.get_by_label("Token").fill(wrong)
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text("does not know that token")

    await page.get_by_label("Token").fill(TOKENS["other"])
    await page.keyboard.press("Enter")
    await page.reload()
    await expect(page.locator("#headline")).to_have_text("No bet has been settled yet.")
    await expect(await look_up(page, "huge")).to_contain_text("only its own wallet's bets")

    await page.get_by_role("button", name="Forget token").click()
    await page.reload()
    await expect(page.get_by_label("Token")).to_be_visible()


async def test_each_kind_of_verdict_and_hostile_text(site, page):
    await page.goto(link(site, bet=HOSTILE_IDS[2]))
    await expect(page.locator("#round .verdict")).to_contain_text("Verified")
    await expect(page.locator("#alarms")).to_contain_text(f"player {MARKUP}")
    for bet_id in HOSTILE_IDS:
        await expect(await look_up(page, bet_id)).to_contain_text("Verified")
        await expect(page.locator("#round dl")).to_contain_text(MARKUP)
    await expect(page.locator("main img")).to_have_count(0)

    await expect(await look_up(page, "sealed")).to_contain_text("has not been revealed")
    await expect(await look_up(page, "refused")).to_contain_text("Refused, with a refund")
    await expect(await look_up(page, "unheard of")).to_contain_text("no verdict")
    await expect(await look_up(page, "..")).to_contain_text("a browser cannot")

    await page.context.set_offline(True)
    await expect(page.get_by_role("status")).to_contain_text("Out of date")


async def test_a_bets_value_is_drawn_ball_by_ball(site, page):
    def get(path, token=TOKENS["main"]):
        return site.workers[0].request("GET", f"/v1/{path}", token)

    payout, values = get("bets/main/sealed").json, get("values/main/sealed").json
    assert values["balls"] == payout["outcome"]["balls"]
    assert values["value_path"][0] == pytest.approx(0.966623127)
    assert values["value_path"][38:] == [payout["pay100"] / 100]
    tokens = (None, TOKENS["other"], TOKENS["operator"])
    assert [get("values/main/sealed", token).status for token in tokens] == [401, 403, 200]
    assert [get(f"values/main/{bet}").status for bet in ("refused", "unknown")] == [404, 404]

    await page.goto(link(site, bet="huge"))
    await expect(page.locator(".values circle")).to_have_count(39)
    await expect(page.locator(".values .note")).to_contain_text("0.967 at the start")
    await expect(await look_up(page, "refused")).to_contain_text("Refused")
    await expect(page.locator(".values")).to_have_count(0)


async def test_a_tampered_payout_fails_verification(site, page):
    await page.goto(link(site))
    for change, complaint in TAMPERINGS.items():
        await expect(await look_up(page, change)).to_contain_text("Verified")
        update = f"UPDATE verdicts SET {change} WHERE bet_id = '{change}'"
        await asyncio.to_thread(site.tamper, update)
        await expect(await look_up(page, change)).to_contain_text("fails verification")
        await expect(page.locator(".failed").first).to_contain_text(complaint)


async def test_the_browsers_derivation_on_the_test_vectors(site, page):
    lines = (Path(__file__).parents[1] / "data/bingo-rounds.jsonl").read_text().splitlines()
    payouts = [
        row
        | {"outcome": row, "server_seed_hash": sha256(row["server_seed"])}
        | {"stake_minor": "100", "amount_minor": str(row["pay100"])}
        for row in map(json.loads, lines)
    ]
    honest = payouts[1]
    right = {"outcome": honest["outcome"], "pay100": 150, "amount_minor": "150", "sequence": 1}
    adjusted = honest | {"pay100": 0, "amount_minor": "0", "adjustments": [right]}
    other_seed = honest | {"server_seed_hash": sha256("another")}
    game = served_game(site, "bingo75.v1")
    await page.goto(site.workers[0].url)

    checks, edges = await page.evaluate(
        """async ([payouts, game]) => {
            const { corrected, verify } = await import("/static/fair/verify.js");
            const { hop, unitNumber } = await import("/static/fair/draw.js");
            const bingo = await import("/static/games/bingo.js");
            const unit = (byte) => unitNumber(new Uint8Array(8).fill(byte));
            const index = (byte) => hop([...Array(15).keys()], unit(byte));
            const check = (payout) => verify(corrected(payout), game, bingo).map((c) => c.passed);
            return [payouts.map(check), [0x22, 0xff].map(index)];
        }""",
        [[*payouts, adjusted, other_seed], game],
    )

    assert checks == [[True] * 3] * (len(payouts) + 1) + [[False, True, True]]
    assert edges == [2, 14]


async def test_a_keno_round_is_drawn_and_its_picks_are_held_against_it(site, page):
    secret = "0" * 63 + "1"
    balls = [38, 26, 11, 42, 19, 25, 56, 29, 5, 63, 51, 71, 75, 62, 46, 3, 18, 6, 15, 41]
    honest = site.workers[0].request("GET", "/v1/bets/main/huge", TOKENS["main"]).json | {
        **{"game": "keno80.v1", "picks": [3, 11, 14, 26, 42, 80], "client_seed": "betkyo"},
        **{"server_seed": secret, "server_seed_hash": sha256(secret), "nonce": 1},
        **{"stake_minor": "100", "amount_minor": "1050", "pay100": 1050},
        "outcome": {"balls": balls, "hits": [3, 11, 26, 42]},
    }
    forged = {
        "differs in its hits": [3, 11, 15, 26, 42, 80],
        "was due": [3, 11, 26, 42],
        "no paytable": [],
    }
    payouts = {"honest": honest} | {
        str(len(picks)): honest | {"picks": picks} for picks in forged.values()
    }
    await page.route(
        "**/v1/bets/main/*",
        lambda route: route.fulfill(json=payouts[route.request.url.rpartition("/")[2]]),
    )
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(link(site, bet="honest"))

    await expect(page.locator("#round .verdict")).to_contain_text("Verified in this browser")
    await expect(page.locator("#round h3")).to_contain_text("Caught 4 of 6")
    await expect(page.locator(".board .cell")).to_have_count(80)
    await expect(page.locator(".cell.won")).to_have_text(["3", "11", "26", "42"])
    await expect(page.locator(".cell.missed")).to_have_text(["14", "80"])
    await expect(page.locator(".cell.marked")).to_have_count(16)
    assert await page.evaluate("document.documentElement.scrollWidth") == 360

    for complaint, picks in forged.items():
        await expect(await look_up(page, str(len(picks)))).to_contain_text("fails verification")
        await expect(page.locator(".failed").first).to_contain_text(complaint)


async def test_hits_summed_over_tables_are_given_no_multiplier(site, page):
    body = site.workers[0].request("GET", "/v1/rtp", TOKENS["operator"]).json
    for row in (*body["returns"], *body["outcomes"]):
        row["game"] = "keno80.v1"
    await page.route("**/v1/rtp", lambda route: route.fulfill(json=body))
    await page.goto(link(site))
    await expect(page.locator("#counts h2")).to_have_text("Hits against expectation")
    await expect(page.locator("#counts")).not_to_contain_text("Pays")
