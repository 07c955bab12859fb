"""From a ticket's link to its verdict, with no token: on a worker, and on a static host."""

import json
from asyncio import to_thread

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from tests.core.draws.altering import as_json
from tests.core.draws.pure import ALL, called, offer, opened, paid, record_of, ticket
from tests.harness.site import TOKENS
from tests.page.steps import MARKUP, PHONE, cut_off
from tests.services.archive.steps import get
from tests.services.draws import steps
from worker.web.links import ticket_link
from worker.web.verifier import build_verifier

APPLY = ("--apply", "--reason", "asked")


@pytest.fixture
async def host(tmp_path):
    """A static host's address, its folder, and the paths that it was asked for."""
    (folder := tmp_path / "hosted").mkdir()
    asked = []

    async def note(request, response):
        asked.append(request.path_qs)

    app = web.Application()
    app.router.add_static("/fair", folder)
    app.on_response_prepare.append(note)
    async with TestServer(app) as server:
        yield str(server.make_url("/fair/verify.html")), folder, asked


async def follow(page, url):
    await page.goto("about:blank")
    await page.goto(url)
    return page.locator("#report .verdict")


async def test_a_link_needs_no_step_and_sends_nothing_of_the_ticket(page, host):
    address, folder, asked = host
    (folder / "verify.html").write_text(build_verifier(ALL, {"EUR": 2}))
    (file := folder / "verify/draws/d.json").parent.mkdir(parents=True)
    await page.set_viewport_size(PHONE)
    for game, own in (("hall90.v1", {"cards": 2}), ("keno80.v1", {"picks": [3, 11]})):
        tickets = [ticket(n, game, client_seed=f"{MARKUP} +&#%{n}", **own) for n in range(3)]
        sold, _ = offer(on_sale := opened(game), tickets)
        result = called(on_sale, sold)
        link = ticket_link(address, paid(sold, result)[1])
        file.unlink(missing_ok=True)
        await expect(await follow(page, link)).to_contain_text("is not published")

        file.write_text(json.dumps(as_json(record_of(result))))
        verdict = await follow(page, link)
        await expect(verdict).to_contain_text("Your ticket was in the draw, and was paid rightly")
        await expect(verdict).to_have_class("verdict good")
        await expect(verdict.locator("strong")).to_be_in_viewport()
        assert await cut_off(page) == []
        waiting = await follow(page, ticket_link(address, sold[1].ticket))
        await expect(waiting).to_contain_text("Your ticket was in the draw, and won")
    assert set(asked) == {"/fair/verify.html", "/fair/verify/draws/d.json"}

    overpaid = link.replace("amount_minor=", "amount_minor=9")
    await expect(await follow(page, overpaid)).to_have_class("verdict bad")
    for end in (-1, link.index("&pay100") - 1):
        await expect(await follow(page, link[:end])).to_contain_text("cut short")
    await expect(await follow(page, f"{address}#draw=d")).to_contain_text("This draw is verified")
    saved = link.replace(address, (folder / "verify.html").as_uri())
    await expect(await follow(page, saved)).to_contain_text("A saved page cannot fetch")


def play(site, folder):
    """Returns each ticket's link by what became of it, once the paid ones are archived."""
    worker = site.start_worker()
    hall, called_off, selling = (steps.open_draw(site) for _ in range(3))
    ids = {
        name: site.place([steps.ticket(draw, 2 * n)])[0]["bet_id"]
        for n, (name, draw) in enumerate(
            {
                **{"paid": hall, "voided": hall, "erased": hall},
                **{"refunded": called_off, "erased refund": called_off, "waiting": selling},
            }.items()
        )
    }
    site.drain()

    def record(draw):
        return worker.request("GET", f"/verify/draws/{draw['draw_id']}.json")

    def links():
        return {n: get(worker, f"/v1/bets/main/{i}").get("verify_url") for n, i in ids.items()}

    assert record(hall) == record({"draw_id": "none"})
    assert record(hall).status == 404
    site.ask("draws", "close", hall["draw_id"])
    site.ask("draws", "cancel", called_off["draw_id"])
    for draw in (hall, called_off):
        assert steps.await_finish(site, draw) == record(draw).json

    waiting = worker.request("GET", f"/v1/bets/main/{ids.pop('waiting')}", TOKENS["main"]).json
    site.ask("void", "--bet", ids["voided"], *APPLY)
    for player in ("p-4", "p-8"):
        site.ask("erase", "--wallet", "main", "--player", player, *APPLY)
    live = links()
    assert [name for name, link in live.items() if not link] == ["erased", "erased refund"]
    assert "p-0" not in live["paid"]
    assert get(worker, "/v1/players/main/p-0/bets")["bets"][0]["verify_url"] == live["paid"]

    site.ask("verifier", "--out", folder / "verify.html")
    written = site.ask("draws", "publish", "--out", folder)["written"]
    assert written == [called_off["draw_id"], hall["draw_id"]]
    assert site.ask("draws", "publish", "--out", folder)["written"] == []

    site.ask("draws", "cancel", selling["draw_id"])
    steps.await_finish(site, selling)
    worker.wait_until(lambda: not any(worker.metric("monitor_lag_offsets").values()))
    site.ask("archive", "--before", "0s", "--to", site.archive, *APPLY)
    assert site.sql("SELECT FROM verdicts WHERE bet_id = $1", ids["paid"]) == []
    assert links() == live
    return worker, live | {"waiting": waiting["verify_url"]}


async def test_a_workers_links_lead_to_verdicts_there_and_on_a_static_host(page, site, host):
    address, folder, _ = host
    worker, links = await to_thread(play, site, folder)
    for start in (f"{worker.url}/verify", address):
        verdicts = {
            "paid": ("wary", "Your ticket was in the draw"),  # the draw had no beacon
            "voided": ("wary", "voided, and its stake returned"),
            "refunded": ("wary", "The draw was cancelled, so your stake was due back"),
            "waiting": ("wary", "is not published" if start == address else "is owed back"),
        }
        for name, (mood, text) in verdicts.items():
            verdict = await follow(page, links[name].replace("/verify", start, 1))
            await expect(verdict).to_contain_text(text)
            await expect(verdict).to_have_class(f"verdict {mood}")
