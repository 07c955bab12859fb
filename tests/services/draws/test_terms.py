"""Capped keno draws, draws for some wallets, schedules that sell ahead, and who owes whom."""

from tests.harness.site import TOKENS
from tests.services.archive.steps import archive
from tests.services.draws.steps import (
    assert_paid_rightly,
    await_finish,
    buy,
    open_draw,
    ticket,
    verify,
)


def test_a_capped_draw_pays_its_cap_and_replay_and_doctor_know_it(site):
    site.start_worker()
    draw = open_draw(site, "keno80.v1", options=("--prize-cap", 1001))
    assert draw["prize_cap_minor"] == "1001"
    tickets = site.place([ticket(draw, n, picks=[n + 1]) for n in range(80)])  # twenty must win
    site.drain()
    assert "--prize-cap" not in site.doctor()["caps"]
    site.ask("draws", "close", draw["draw_id"])
    record = await_finish(site, draw)
    assert_paid_rightly(site, record, tickets)
    assert (record["prizes_minor"], record["cut_minor"]) == ("1001", str(20 * 96 - 1001))
    assert 990 < record["expected_minor"] < 1010
    verify(site, record)
    verify(site, record | {"prize_cap_minor": "2000"}, expect=1)

    before = site.ask("report")["rows"]
    assert site.replay()["differences"] == {}
    archive(site)
    assert (site.ask("report")["rows"], site.replay()["differences"]) == (before, {})

    uncapped = open_draw(site, "keno80.v1")
    assert f"draw {uncapped['draw_id']} of keno80.v1 has no cap" in site.doctor()["caps"]
    terms = ("--game", "hall90.v1", "--currency", "EUR", "--price", 5, "--prize-cap", 9)
    assert "keno" in site.ask("draws", "open", *terms, expect=2)


def test_a_schedule_sells_ahead_and_only_to_its_wallets(site):
    worker = site.start_worker()
    terms = ("--game", "hall90.v1", "--currency", "EUR", "--price", 25, "--every", "1d")
    site.ask("draws", "schedule", *terms, "--ahead", 3, "--wallet", "main")
    worker.wait_until(lambda: len(site.sql("SELECT FROM draws")) == 3)
    draws = worker.request("GET", "/v1/draws", TOKENS["main"]).json["draws"]
    assert len({draw["closes_at"] for draw in draws}) == 3
    assert worker.request("GET", "/v1/draws", TOKENS["other"]).json["draws"] == []
    for draw in draws:
        buy(site, draw, 4)
    refused = {(r["wallet_id"], r["reason"], r["refund"]) for r in site.rejections()}
    assert (refused, len(site.rejections())) == ({("other", "draw_closed", True)}, 6)
    assert len(site.events(site.topics.accepted)) == 6
    assert site.replay()["differences"] == {}


def test_the_wallets_and_the_house_add_up_to_zero_and_free_tickets_are_no_cash(site):
    site.start_worker()
    draw = open_draw(site)
    tickets = [ticket(draw, n, funding="free" if n > 1 else "cash") for n in range(9)]
    site.place(tickets)
    site.drain()
    site.ask("draws", "close", draw["draw_id"])
    record = await_finish(site, draw)
    site.ask("void", "--bet", tickets[1]["bet_id"], "--apply", "--reason", "a test")

    *wallets, house = site.ask("report", "--draws")["rows"]
    assert [row["wallet_id"] for row in (*wallets, house)] == ["main", "other", None]
    for row in wallets:
        own = [t for t in tickets if t["wallet_id"] == row["wallet_id"]]
        events = [e for e in site.payouts() if e["wallet_id"] == row["wallet_id"]]
        credited = sum(int(event["amount_minor"]) for event in events)
        assert int(row["owes_minor"]) == sum(t["stake_minor"] for t in own) - credited
        assert int(row["free_minor"]) == sum(t["stake_minor"] for t in own[1:])
    assert sum(int(row["owes_minor"]) for row in (*wallets, house)) == 0
    assert int(house["cash_result_minor"]) == 75 - int(record["prizes_minor"]) < 0
    assert "(the house)" in site.cli("report", "--draws").stdout
