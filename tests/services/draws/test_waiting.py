"""Tickets between their sale and their verdict: looked up, listed, and voided."""

import csv
from datetime import UTC, datetime

from tests.harness.site import TOKENS
from tests.services.draws.steps import accepted, await_finish, open_draw, ticket
from worker.local.process import holds_within

APPLY = ("--apply", "--reason", "the stakes were never taken")


def test_a_waiting_ticket_is_shown_once_announced_and_voided_by_when_it_was_bought(site, tmp_path):
    worker, draw = site.start_worker(), open_draw(site)

    def get(path, token="main"):
        return worker.request("GET", f"/v1/{path}", TOKENS[token])

    def buy(*numbers, **changes):
        tickets = site.place([ticket(draw, number, **changes) for number in numbers], 0)
        site.drain()
        return [each["bet_id"] for each in tickets]

    buy(0)
    start = datetime.now(UTC).isoformat()
    cash, bonus = buy(2, 4), buy(6, funding="bonus")
    end = datetime.now(UTC).isoformat()
    buy(8)

    (event,) = (t for t in accepted(site, draw) if t["bet_id"] == cash[0])
    event["verify_url"] = (
        f"/verify#draw={draw['draw_id']}&ticket=1&game=hall90.v1&stake_minor=75&currency=EUR"
        f"&client_seed=chosen-2&commitment={draw['commitment']}"
    )
    found = get(f"bets/main/{cash[0]}")
    assert (found.status, found.json) == (202, event)
    assert get(f"bets/other/{cash[0]}", "other").status == 404
    assert get("players/main/p-2/bets").json == {"bets": [], "waiting": [event], "cursor": None}
    assert get(f"players/main/p-2/bets?until={start[:19]}Z").json["waiting"] == []
    assert holds_within(30, lambda: not site.sql("SELECT FROM tickets WHERE NOT acknowledged"))
    # As if it had been recorded and not sent. Its row is then put back.
    unsent = """acknowledged = false, event = replace(event, '"offset":1', '"offset":100')"""
    site.tamper(f"UPDATE tickets SET {unsent} WHERE bet_id = '{cash[0]}'")
    assert get(f"bets/main/{cash[0]}").status == 404
    sent = """acknowledged = true, event = replace(event, '"offset":100', '"offset":1')"""
    site.tamper(f"UPDATE tickets SET {sent} WHERE bet_id = '{cash[0]}'")

    chosen, out = ("void", "--since", start, "--until", end), tmp_path / "bets.csv"
    early = site.ask(*chosen, *APPLY, "--out", out, expect=1)
    assert (early["voided"], early["waiting"]) == (0, 3)
    rows = csv.DictReader(out.read_text().splitlines())
    assert {row["bet_id"]: row["status"] for row in rows} == dict.fromkeys(cash + bonus, "waiting")
    assert site.ask("void", "--bet", cash[0], expect=1)["waiting"] == 1
    assert site.ask("void", "--funding", "bonus", expect=1)["waiting"] == 1

    site.ask("draws", "close", draw["draw_id"])
    await_finish(site, draw)
    assert get(f"bets/main/{cash[0]}").json["type"] == "payout"
    history = get("players/main/p-2/bets").json
    assert (len(history["bets"]), history["waiting"]) == (1, [])
    assert site.ask("void", "--partition", 0, "--from-offset", 1, "--to-offset", 2)["voided"] == 2
    assert site.ask(*chosen, "--funding", "bonus", *APPLY)["voided"] == 1
    late = site.ask(*chosen, *APPLY)
    assert (late["voided"], late["voided_before"], late["waiting"]) == (2, 1, 0)
    voids = [each["bet_id"] for each in site.payouts() if each.get("reason") == "voided"]
    assert sorted(voids) == cash + bonus
    assert site.replay()["differences"] == {}

    for command in ("void", "replay"):
        assert "did you mean 'main'" in site.ask(command, "--wallet", "mian", expect=2)
    site.stop_workers()
    site.lose_database()
    no_token = {"wallet_tokens": f"other={TOKENS['other']}"}
    assert site.replay("--wallet", "main", expect=1, **no_token)["differences"]
