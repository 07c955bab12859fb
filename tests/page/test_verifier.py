"""The public verifier in a real Chromium, opened from a file."""

import json
from pathlib import Path
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner
from playwright.async_api import expect

from tests.harness.wallet import Wallet, sha256
from tests.page.steps import MARKUP, PHONE, check_records, cut_off, tally
from worker.cli import fairsettle
from worker.core.events.answers import decode_event
from worker.core.events.identity import adjustment_id
from worker.core.games.keno import Keno
from worker.web.bets import verifier_link
from worker.web.verifier import build_verifier

EXAMPLES = Path(__file__).parents[2] / "examples/games"
SEED = "housebets-demo-server-seed-0001"
BALLS = ["29", "8", "16", "12", "23", "4", "9", "39", "1", "35"]
ROUND = {"game": "keno40-low.v1", "server_seed": SEED, "commitment": sha256(SEED)} | {
    **{"client_seed": "demo-client", "nonce": "1", "picks": "8,12,40"}
}
AWKWARD = f" {MARKUP}\r\n+&%=\u202e\U0001f3b2"


def run(*arguments):
    env = {"FAIRSETTLE_GAMES_DIR": str(EXAMPLES)}
    done = CliRunner().invoke(fairsettle, list(map(str, arguments)), env=env)
    assert done.exit_code == 0, done.output
    return done.stdout


def checked(values):
    """A link's fragment, with the check that the manual describes."""
    names = "game server_seed commitment client_seed nonce picks stake_minor currency"
    check = sha256("\n".join(values.get(name, "") for name in names.split()))[:8]
    return urlencode({"check": check} | values)


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("verifier") / "verify.html"
    run("verifier", "--out", file)
    return file.as_uri()


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A seed, and the 32 payouts that the worker's own code gives on it."""
    wallet, folder = Wallet(), tmp_path_factory.mktemp("played")
    (seed,) = wallet.seat(1)
    makers = (wallet.bet, wallet.keno_bet, wallet.stake_bet)
    bets = [make(currency="EUR", stake_minor=250) for make in makers * 10]
    bets.append(wallet.bet(game="bingo30.v1", stake_minor=str(10**30 - 1), currency="WEI"))
    bets.append(wallet.stake_bet(bet_id=MARKUP, client_seed=AWKWARD))
    (folder / "bets.jsonl").write_text(lines(*bets))
    (folder / "seeds.jsonl").write_text(lines(seed))
    events = run("settle", folder / "bets.jsonl", "--seeds", folder / "seeds.jsonl")
    return seed["server_seed"], list(map(json.loads, events.splitlines()))


async def test_a_link_plays_ball_by_ball_and_asks_for_nothing(address, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    await page.clock.install(time=0)
    await page.clock.pause_at(1000)
    await page.goto(f"{address}#{checked(ROUND)}")
    balls = page.locator(".balls li")

    async def press(name):
        await page.get_by_role("button", name=name, exact=True).click()

    await expect(page.locator(".verdict.good + .outcome")).to_contain_text("Caught 2 of 3")
    await expect(balls).to_have_count(0)
    await page.clock.run_for(1000)
    await expect(balls).to_have_text(BALLS[:2])
    await press("Pause")
    await page.clock.run_for(5000)
    await press("Next")
    await expect(balls).to_have_text(BALLS[:3])
    await expect(page.locator(".cell.won")).to_have_text(["8"])
    await press("Back")
    await expect(page.locator(".ball")).to_have_text("8")
    await page.get_by_label("Balls drawn").fill("4")
    await expect(page.locator(".cell.won")).to_have_text(["8", "12"])
    await press("Play")
    await page.clock.run_for(60_000)
    await expect(balls).to_have_text(BALLS)
    await expect(page.locator(".reached td").first).to_have_text("2")
    await press("Reset")
    await expect(balls).to_have_count(0)

    assert [url for url in requested if not url.startswith((address, "data:"))] == []
    policy = await page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "; connect-src 'self'; " in policy
    assert "unsafe" not in policy


async def test_the_form_with_reduced_motion_on_a_phone(address, page):
    await page.emulate_media(reduced_motion="reduce")
    await page.set_viewport_size(PHONE | {"width": 360})
    await page.goto(address)
    await page.locator("#game").select_option(ROUND["game"])

    async def submit(**changes):
        for name, value in (ROUND | {"shown": " ".join(BALLS[:5])} | changes).items():
            if name != "game":
                await page.locator(f"#{name}").fill(value)
        await page.get_by_role("button", name="Draw the round").click()
        return page.locator("#drawn .verdict")

    await expect(await submit(server_seed=f" {SEED} ")).to_have_class("verdict good")
    assert await page.locator(".balls li").all_text_contents() == BALLS
    assert await page.evaluate("document.getAnimations().length") == 0
    await expect(page.locator("#drawn .verdict")).to_be_in_viewport()
    await page.get_by_text("What this round was drawn from").click()
    assert await cut_off(page) == []
    await page.locator("#nonce").fill("2")
    await expect(page.locator("#drawn .verdict")).to_have_count(0)

    await expect(await submit(server_seed="another")).to_have_class("verdict bad")
    await expect(await submit(commitment="")).to_contain_text("the seed was not checked")
    for name, value, complaint in [
        ("commitment", "abc", "64 characters"),
        ("client_seed", "", "Enter the client seed"),
        ("nonce", str(2**53), "whole number"),
        ("picks", "8 8", "picked twice"),
        ("picks", "0 8", "from 1 to 40"),
        ("picks", "eight", "as numbers"),
        ("picks", " ".join(map(str, range(1, 12))), "and not 11"),
    ]:
        await expect(await submit(**{name: value})).to_contain_text(complaint)
        await expect(page.locator("[aria-invalid]")).to_have_id(name)
    await page.goto(f"{address}#{urlencode(ROUND | {'game': 'keno9.v9'})}")
    await expect(page.locator("#drawn")).to_contain_text("does not have that game")


async def test_hostile_text_in_seeds_ids_and_games_stays_text(address, played, page, tmp_path):
    seed, payouts = played
    await page.emulate_media(reduced_motion="reduce")
    await page.goto(verifier_link(address, decode_event(json.dumps(payouts[-1])), seed))
    drawn = list(map(str, payouts[-1]["outcome"]["balls"]))
    await expect(page.locator(".balls li")).to_have_text(drawn)
    assert AWKWARD in await page.locator("#drawn dd").all_text_contents()
    await check_records(page, lines(payouts[-1]) + f"\n{MARKUP}", seed)
    await expect(page.locator(".entries li")).to_contain_text([MARKUP, f"Bet {MARKUP}"])
    await expect(page.locator(".view img")).to_have_count(0)

    # No game file can have this id, so the page does not lean on that rule.
    name = f"<!--<script>{MARKUP}$script"
    file = tmp_path / "hostile.html"
    file.write_text(build_verifier({name: Keno(name, 40, 10, {1: {1: 380}})}, {}), "utf-8")
    link = {"game": name, "picks": "8", "server_seed": MARKUP, "commitment": sha256(MARKUP)}
    await page.goto(f"{file.as_uri()}#{checked(ROUND | link)}")
    await expect(page.locator(".verdict")).to_have_class("verdict good")
    await expect(page.locator("#game option")).to_have_text([name])
    await expect(page.locator(".view img")).to_have_count(0)


async def test_a_history_is_read_in_every_layout(address, played, page):
    seed, payouts = played
    bets = [payout | {"server_seed": seed} for payout in payouts]
    pages = [{"bets": bets[:9], "cursor": "more"}, {"bets": bets[9:], "cursor": None}]
    await page.set_viewport_size(PHONE)
    await page.goto(address)
    for text, seeds in [
        (lines(*payouts), f'another\n "{seed}" \n'),
        (lines(*payouts, *payouts), f"player_id,server_seed\r\np-0,{seed}"),
        (json.dumps(payouts), json.dumps({"server_seed": seed, "commitment": sha256(seed)})),
        ("".join(map(json.dumps, pages)), ""),
        ("\n".join(json.dumps(each, indent=2) for each in pages), ""),
    ]:
        await expect(await check_records(page, text, seeds)).to_have_class("verdict good")
        assert await tally(page) == (0, 0, 32, 0)
    await page.get_by_role("button", name="Show more").click()
    await page.get_by_role("button", name="bingo30.v1").click()
    await page.get_by_role("button", name="End", exact=True).click()
    await expect(page.locator("#opened .balls li")).to_have_count(30)
    assert await cut_off(page) == []

    verdict = await check_records(page, json.dumps(pages[0]))
    await expect(verdict).to_have_class("verdict wary")
    await expect(verdict).to_contain_text("has older pages")
    for text in (lines(*payouts), "", '{"bets": []}'):
        await expect(await check_records(page, text)).to_contain_text("Nothing could be checked")


async def test_what_is_wrong_or_could_not_be_checked_is_never_verified(address, played, page):
    seed, payouts = played
    won = next(each for each in payouts if each["pay100"] > 100 and "picks" in each)
    paid = int(won["amount_minor"])

    def adjustment(amount, reason, sequence=1):
        changes = {"amount_minor": str(amount), "reason": reason, "sequence": sequence}
        event_id = adjustment_id("main", won["bet_id"], sequence)
        return won | changes | {"type": "adjustment", "event_id": event_id}

    unpaid, mended = won | {"amount_minor": "0", "pay100": 0}, adjustment(paid, "underpaid")
    cases = {
        "good": [
            ("was paid", won),
            ("was paid", mended, unpaid, mended),
            ("stake returned", unpaid, adjustment(250 - paid, "voided", 2), mended),
        ],
        "bad": [
            ("was due", unpaid),
            ("differs in its balls", won | {"nonce": 999}),
            ("not the one", won | {"server_seed": "another"}),
            ("picked twice", won | {"picks": [won["picks"][0]] * 2}),
            ("neither the stake nor nothing", won, adjustment(1 - paid, "voided")),
            ("another currency", unpaid, mended | {"currency": "JPY"}),
            ("differ in their amount_minor", won, unpaid),
            ("2 of 2 failed", won, won | {"bet_id": "again"}),
            ("commitment beside it", {"server_seed": "another", "commitment": sha256(seed)}),
        ],
        "wary": [
            ("No seed that was given", won | {"server_seed_hash": sha256("unrevealed")}),
            ("the game's rules", won | {"game": "constructor"}),
            ("erased", won | {"client_seed": ""}),
            ("picks are missing", won | {"picks": None}),
            ("unreadable: stake_minor, nonce", won | {"nonce": 2**53, "stake_minor": 2.5}),
            ("too damaged", won | {"adjustments": [None]}),
            ("Only an adjustment", mended),
            ("2 of 3 could not be checked", won, {"type": "bonus"}, None),
        ],
    }
    await page.goto(address)
    for mood, examples in cases.items():
        for text, *rows in examples:
            verdict = await check_records(page, lines(*rows), seed)
            assert text in await verdict.text_content()
            await expect(verdict).to_have_class(f"verdict {mood}")
    await check_records(page, lines(*payouts)[:-20], seed)
    assert await tally(page) == (0, 1, 31, 0)
