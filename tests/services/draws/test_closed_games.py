"""What the controls do to draws: a closed game, a forbidden currency, a limit."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.site import TOKENS
from tests.services.draws.steps import (
    assert_paid_rightly,
    await_finish,
    buy,
    of_draw,
    open_draw,
    show,
)
from worker.local.ports import HOST, free_port
from worker.local.process import holds_within

WHY = ("--reason", "a test")
DRAW_TOKEN = "d" * 8 + "0123456789abcdef"
HALL = 'id = "hall-ours"\nkind = "hall"\nballs = 90\nmin_players = 2\n[[stages]]\nname = "house"\n'
HALL += "lines = 3\nshare = 90\nguaranteed_minor = {EUR = 500000}\n"
ON_SALE = "SELECT draw_id FROM draws WHERE step = 0"


def assert_refunded(site, draw, tickets):
    assert await_finish(site, draw)["cancelled_because"] == "an operator closed its game"
    refunds = [(r["bet_id"], r["reason"]) for r in of_draw(site.rejections(), draw)]
    assert sorted(refunds) == sorted((t["bet_id"], "draw_cancelled") for t in tickets)
    assert of_draw(site.payouts(), draw) == []


def test_closing_a_hall_cancels_what_is_on_sale_and_pays_what_has_closed(site, tmp_path):
    (games := tmp_path / "games").mkdir()
    (games / "ours.toml").write_text(HALL)
    site.start_worker()
    on_sale, closed = (open_draw(site, "hall-ours", games_dir=games) for _ in range(2))
    refunded, paid = buy(site, on_sale, 2), buy(site, closed, 2)
    site.ask("games", "close", "hall-ours", "--wallet", "other", *WHY)  # the shell lacks its file
    (stopped,) = buy(site, on_sale, 1, first=3)
    assert [(r["bet_id"], r["reason"]) for r in site.rejections()] == [
        (stopped["bet_id"], "game_disabled")
    ]
    assert show(site, on_sale)["state"] == "open"

    site.stop_workers()
    site.ask("draws", "close", closed["draw_id"])
    assert site.ask("games", "close", "hall-ours", *WHY)["draws"] == {
        "cancelled": [on_sale["draw_id"]],
        "cancelling": [],
        "paying": [closed["draw_id"]],
    }
    assert "is closed" in open_draw(site, "hall-ours", games_dir=games, expect=2)
    listed = {game["id"]: game for game in site.ask("games", "list")["games"]}
    assert (listed["hall-ours"]["kind"], listed["hall-ours"]["closed"]) == ("hall", True)

    worker = site.start_worker()
    assert await_finish(site, closed)["prizes_minor"] == "500000"
    assert len(of_draw(site.payouts(), closed)) == len(paid)
    await_finish(site, on_sale)
    refunds = {r["bet_id"] for r in site.rejections() if r["reason"] == "draw_cancelled"}
    assert (refunds, of_draw(site.payouts(), on_sale)) == ({t["bet_id"] for t in refunded}, [])
    assert site.replay()["differences"] == {}

    games = worker.request("GET", "/v1/games", TOKENS["main"]).json["games"]
    (hall,) = (game["hall"] for game in games if game["id"] == "hall-ours" and game["closed"])
    assert hall["stages"][0]["guaranteed_minor"] == {"EUR": "500000"}


def test_a_halls_expected_return_counts_its_guarantees_live_and_archived(site, tmp_path):
    (games := tmp_path / "games").mkdir()
    (games / "ours.toml").write_text(HALL.replace("500000", "150"))
    worker = site.start_worker()
    for count in (2, 6):  # sales of 25 + 50, and of 150 + 150
        buy(site, draw := open_draw(site, "hall-ours", games_dir=games), count)
        site.ask("draws", "close", draw["draw_id"])
        await_finish(site, draw)
    expected = {"main": (25 * 2 + 150 * 0.9) / 175, "other": (50 * 2 + 150 * 0.9) / 200}

    def reported():
        return {row["wallet_id"]: row["expected_rtp"] for row in site.ask("report")["rows"]}

    assert reported() == pytest.approx(expected)
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    site.ask("archive", "--before", "0s", "--to", site.archive, "--apply", *WHY)
    assert site.sql("SELECT FROM verdicts") == []
    assert reported() == pytest.approx(expected)


def test_a_worker_cancels_what_the_command_could_not_even_after_the_game_opens_again(site):
    site.start_worker()
    hall, keno = open_draw(site), open_draw(site, "keno80.v1")
    in_hall, in_keno = buy(site, hall), buy(site, keno)
    nowhere = {"kafka": f"{HOST}:{free_port()}", "timeout_seconds": 1, "expect": 2}
    assert "binds every worker" in site.ask("games", "close", "hall90.v1", *WHY, **nowhere)
    assert_refunded(site, hall, in_hall)

    site.stop_workers()
    draws = site.ask("games", "close", "keno80.v1", *WHY, vault_key="")["draws"]
    assert draws["cancelling"] == [keno["draw_id"]]
    site.ask("games", "open", "keno80.v1", *WHY)
    assert site.ask("draws", "close", keno["draw_id"])["state"] == "cancelled"
    site.start_worker()
    assert_refunded(site, keno, in_keno)
    tickets = buy(site, later := open_draw(site, "keno80.v1"))
    site.ask("draws", "close", later["draw_id"])
    assert_paid_rightly(site, await_finish(site, later), tickets)


def test_no_draw_opens_against_the_controls_by_command_http_or_schedule(site):
    worker = site.start_worker(draw_tokens=DRAW_TOKEN)
    terms = {"game": "hall90.v1", "currency": "EUR", "price_minor": 25}

    def post(path, **changes):
        return worker.request("POST", f"/v1/{path}", DRAW_TOKEN, terms | changes)

    site.ask("limits", "currencies", "EUR", *WHY)
    site.ask("limits", "set", "--currency", "EUR", "--max-stake", 100, *WHY)
    for changes, cause in (
        ({"currency": "USD"}, "not allowed"),
        ({"price_minor": 101}, "to 1.00 EUR"),
    ):
        for refusal in (post("draws", **changes), post("schedules", every="1h", **changes)):
            assert (refusal.status, cause in refusal.json["detail"]) == (409, True), refusal.text
    assert site.sql("SELECT FROM seeds") == []

    assert post("schedules", every="3s").status == 200
    assert holds_within(60, lambda: site.sql(ON_SALE))
    with ThreadPoolExecutor(2) as pool:
        racing = [pool.submit(post, "draws") for _ in range(4)]
        site.ask("games", "close", "hall90.v1", *WHY)
    opened = [reply.json for each in racing if (reply := each.result()).status == 201]
    assert {show(site, draw)["state"] for draw in opened} <= {"cancelled"}
    assert post("draws").status == 409
    assert holds_within(60, lambda: not site.sql("SELECT FROM draws WHERE step < 3"))
    assert not holds_within(4, lambda: site.sql(ON_SALE))  # longer than the schedule's period
    site.ask("games", "open", "hall90.v1", *WHY)
    assert holds_within(60, lambda: site.sql(ON_SALE))
