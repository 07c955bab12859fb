"""The page in a real Chromium, served by a real worker."""

import asyncio
import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.harness.browser import INSECURE_HOST
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import Wallet, sha256
from tests.page.steps import MARKUP, PHONE, cut_off, link, look_up, search, winner
from worker.local.ports import HOST

HOSTILE_IDS = [MARKUP, "../../rtp?a=1#b", "100% +&=", "\u202eevil\U0001f3b2"]
TAMPERINGS = {
    "payout_minor = payout_minor + 1": "was due",
    "pay100 = pay100 + 100": "was due",
    "balls = set_byte(balls, 0, 76)": "differs in its balls",
    "nonce = nonce + 1000000": "differs in its card",
    # The seeds and the paytable have nothing against these.
    "stake_minor = stake_minor * 2, payout_minor = payout_minor * 2": "in its stake_minor",
    "currency = 'GBP'": 'in its currency: "GBP" here, "EUR" there',
    "player_id = 'p-4'": "in its player_id",
    # These cannot be drawn at all.
    "stake_minor = 'NaN'": "damaged",
    "card = NULL": "damaged",
    "metadata = '{'": "damaged",
}
AMOUNTS = {
    "EUR": (5, "0.05 EUR"),
    "JPY": (1500, "1,500 JPY"),
    "IQD": (1500, "1.500 IQD"),  # a browser's own table gives it no decimals
    "ETH": (10**30 - 1, "999,999,999,999.999999999999999999 ETH"),
    "GEMS": (1500, "1,500 minor units of GEMS"),
    "XYZ": (1500, "1,500 minor units of XYZ"),
}


@pytest.fixture(scope="module")
def site(chromium, kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("page")) as site:
        wallet, worker = site.wallet, site.start_worker(currency_decimals="eth = 18")
        site.seat(5)
        site.place(wallet.bets(1500))
        site.place([wallet.bet("p-1", bet_id="sealed")])
        site.place([wallet.bet(bet_id="refused", nonce=-1, stake_minor=250, currency="EUR")])
        site.place([wallet.bet(bet_id="no stake", stake_minor="much")])
        ids = [*HOSTILE_IDS, *TAMPERINGS, "moved", " spaced ", "spaced"]
        site.place([winner(wallet, "p-0", bet_id=i, stake_minor=100, currency="EUR") for i in ids])
        site.place(
            [wallet.bet(bet_id=c, currency=c, stake_minor=s) for c, (s, _) in AMOUNTS.items()]
        )
        site.place([wallet.keno_bet(player_id="p-0", bet_id="keno", picks=[7])])
        brand = Wallet(wallet_id="brand")
        site.import_seeds(brand.seat(1))
        for bet in [brand.bet(currency="GBP") for _ in range(12)]:
            site.place([bet], 0)
        site.place([winner(wallet, "p-0", bet_id="huge", stake_minor=10**30 - 1, currency="WEI")])
        # A player who only ever wins, to be named in an alarm.
        site.import_seeds([wallet.new_seed(MARKUP)])
        site.place([winner(wallet, MARKUP, currency="USD", stake_minor=100) for _ in range(100)])
        site.drain()
        site.reveal(wallet.current["p-0"])
        worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
        yield site
    site.remove()


def served_game(site, game_id):
    games = site.workers[0].request("GET", "/v1/games", TOKENS["main"]).json["games"]
    (game,) = (game for game in games if game["id"] == game_id)
    return game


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
    await expect(page.locator("#counts")).to_contain_text(f"{yen['outcomes'][0]['rounds']:,}")
    await expect(page.get_by_role("status")).to_contain_text("Pipeline running")


async def test_nothing_is_cut_off_on_a_phone(site, page):
    await page.set_viewport_size(PHONE)
    await page.goto(link(site, bet="huge", player="p-0"))
    for part in ("#round .card", "#history table", "#windows table", "#alarms dl"):
        await expect(page.locator(part).first).to_be_visible()
    for width in (390, 360):
        await page.set_viewport_size(PHONE | {"width": width})
        assert await cut_off(page) == []
        assert await page.evaluate("document.documentElement.scrollWidth") == width


async def test_amounts_have_their_currencys_decimals(site, page):
    await page.goto(link(site))
    for currency, (_, shown) in AMOUNTS.items():
        await look_up(page, currency)
        await expect(page.locator("#round .money")).to_contain_text(f"Staked {shown},")
    extremes = await page.evaluate(
        """async (amounts) => {
            const { money } = await import("/static/money.js");
            return amounts.map((amount) => money(amount, "EUR"));
        }""",
        [str(10**33 + 1), "-7", "0"],
    )
    assert extremes == [f"{10**31:,}.01 EUR", "-0.07 EUR", "0.00 EUR"]


async def test_a_refused_bet_shows_its_stake_and_refund(site, page):
    await page.goto(link(site, bet="refused"))
    await expect(page.locator("#round h3")).to_have_text("Refused, with a refund")
    await expect(page.locator("#round .money")).to_have_text("Staked 2.50 EUR, refunded 2.50 EUR")
    await expect(await look_up(page, "no stake")).to_contain_text("This refusal was announced")
    await expect(page.locator("#round .money")).to_contain_text("whatever the wallet took")


async def test_a_pasted_id_is_found_and_the_result_names_its_bet(site, page):
    await page.goto(link(site))
    await expect(page.locator("#wallet")).to_have_value("main")
    await page.locator("#wallet").fill("main ")
    pasted = {" huge ": "huge", '"sealed"\u200b': "sealed", " spaced ": " spaced "}
    for typed, bet_id in (pasted | {"spaced ": "spaced"}).items():
        await look_up(page, typed)
        await expect(page.locator("#round .name")).to_be_visible()
        assert await page.locator("#round .name").text_content() == f"Bet {bet_id} of wallet main"


async def test_a_result_follows_its_bet_from_no_verdict_to_verified(site, page):
    await asyncio.to_thread(site.import_seeds, [site.wallet.new_seed("late")])
    await page.goto(link(site, bet="late"))
    verdict = page.locator("#round .verdict")
    await expect(verdict).to_contain_text("no verdict")
    site.place([site.wallet.bet("late", bet_id="late")])
    await expect(verdict).to_contain_text("has not been revealed")
    await asyncio.to_thread(site.reveal, site.wallet.current["late"])
    await expect(verdict).to_contain_text("Verified in this browser")


async def test_the_wallet_filter_and_a_players_history(site, page):
    await page.goto(link(site))
    await expect(page.locator("#alarms")).to_be_visible()
    await expect(page.locator("#filter option:checked")).to_have_text("All wallets")
    await page.get_by_label("Show figures of").select_option("brand")
    await expect(page.locator("#series option")).to_have_text(["bingo75.v1 · GBP"])
    await expect(page.locator("#headline")).to_contain_text("12Rounds")
    await expect(page.locator("#alarms")).to_contain_text("Other wallets have")
    await expect(page.locator("#alarms")).not_to_contain_text("wallet main")
    await expect(page.locator("#status .bad")).to_contain_text("alarm")
    await expect(page.locator("#wallet")).to_have_value("brand")

    bets = (await search(page, " p-0 ")).get_by_role("button")
    await expect(bets).to_have_text([f"b-{number}" for number in range(12, 2, -1)])
    await page.get_by_role("button", name="Older").click()
    await expect(bets).to_have_text(["b-2", "b-1"])
    await bets.last.click()
    await expect(page.locator("#round .name")).to_have_text("Bet b-1 of wallet brand")
    await search(page, "nobody")
    await expect(page.locator("#history")).to_contain_text("has no bets")


async def test_an_alarm_gives_its_figures_cause_and_next_step(site, page):
    alarms = site.workers[0].request("GET", "/v1/rtp", TOKENS["operator"]).json["alarms"]
    alarm = next(alarm for alarm in alarms if alarm["player_id"] == MARKUP)
    await page.goto(link(site))
    shown = page.locator("#alarms li", has_text=f"id {alarm['id']} ")
    assert alarm["figures"]
    figures = [text for figure in alarm["figures"] for text in figure.values()]
    for text in (alarm["likely_cause"], alarm["next_step"], "currency USD", *figures):
        await expect(shown).to_contain_text(text.replace("`", ""))

    await shown.get_by_role("button", name=alarm["bet_id"]).click()
    await expect(page.locator("#round .name")).to_contain_text(f"Bet {alarm['bet_id']} ")
    await shown.get_by_role("button", name=MARKUP).click()
    await expect(page.locator("#history tbody tr")).to_have_count(10)
    await expect(page.locator("main img")).to_have_count(0)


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
    await expect(page.locator("#wallet")).to_have_value("other")
    await expect(page.locator("#filter option")).to_have_text(["other"])
    await page.locator("#wallet").fill("main")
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
    await expect(await look_up(page, "unheard of")).to_contain_text("no verdict")
    await expect(await look_up(page, "..")).to_contain_text("a browser cannot")

    await page.context.set_offline(True)
    await expect(page.get_by_role("status")).to_contain_text("Out of date")
    await expect(page.locator("#status .good")).to_have_count(0)
    await expect(page.locator("#freshness")).to_contain_text("Figures")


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
    await expect(await look_up(page, "refused")).to_contain_text("This refusal")
    await expect(page.locator(".values")).to_have_count(0)


async def test_a_tampered_payout_fails_verification(site, page):
    await page.goto(link(site))
    for change, complaint in TAMPERINGS.items():
        await expect(await look_up(page, change)).to_contain_text("Verified")
        update = f"UPDATE verdicts SET {change} WHERE bet_id = $${change}$$"
        await asyncio.to_thread(site.tamper, update)
        await expect(await look_up(page, change)).to_contain_text("fails verification")
        await expect(page.locator(".failed", has_text=complaint)).to_be_visible()


async def test_a_changed_pick_that_changes_no_hit_fails_verification(site, page):
    await page.goto(link(site, bet="keno"))
    await expect(page.locator("#round .verdict")).to_contain_text("Verified")
    outcome = site.workers[0].request("GET", "/v1/bets/main/keno", TOKENS["main"]).json["outcome"]
    assert not outcome.get("hits")
    other = max(set(range(8, 81)) - set(outcome["balls"]))
    update = f"UPDATE verdicts SET picks = set_byte(picks, 0, {other}) WHERE bet_id = 'keno'"
    await asyncio.to_thread(site.tamper, update)
    await expect(await look_up(page, "keno")).to_contain_text("fails verification")
    await expect(page.locator(".failed")).to_contain_text(f"picks: [{other}] here, [7] there")


async def test_a_row_that_points_away_from_its_event_is_not_verified(site, page):
    await page.goto(link(site))
    for change in ("decided_at = now() + '1 day'", "source_partition = 99"):
        update = f"UPDATE verdicts SET currency = 'GBP', {change} WHERE bet_id = 'moved'"
        await asyncio.to_thread(site.tamper, update)
        await expect(await look_up(page, "moved")).to_contain_text("Only partly checked")
        await expect(page.locator(".unchecked")).to_contain_text("or was never sent")
        await expect(page.locator(".trust")).to_contain_text("the stake, currency, player, picks")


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
    announced = {"search": "found", "events": [honest]}
    await page.route("**/v1/announced/main/*", lambda route: route.fulfill(json=announced))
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
