"""Draws from their opening to their last answer, on real servers."""

import json
import threading

import pytest

from tests.harness.relay import Relay
from tests.harness.site import TOKENS
from tests.harness.wallet import cancel_of, record
from tests.services.archive.steps import get
from tests.services.draws.steps import (
    PRICE,
    accepted,
    assert_paid_rightly,
    await_finish,
    await_step,
    buy,
    of_draw,
    open_draw,
    play,
    show,
    ticket,
    verify,
)
from worker.core.events.pay_orders import write_pay_order
from worker.local.process import holds_within

DRAW_TOKEN = "d" * 8 + "0123456789abcdef"
TRACE = "00-" + "ab" * 16 + "-" + "cd" * 8 + "-01"


def test_each_kind_of_draw_pays_what_the_plain_one_does_and_is_counted_apart(site):
    worker = site.start_worker()
    site.seat(2)
    site.place([site.wallet.keno_bet(currency="EUR", stake_minor=100) for _ in range(3)])
    records = {}
    for game in ("hall90.v1", "hall75.v1", "keno80.v1"):
        records[game], tickets = play(site, game)
        assert_paid_rightly(site, records[game], tickets)
        checked = verify(site, records[game], "--commitment", records[game]["commitment"])
        assert checked["ok"]
        assert "no beacon" in checked["warning"]
        assert not {"p-1", "chosen-1", "other"} & set(json.dumps(records[game]).split('"'))
    assert site.sql("SELECT FROM tickets") == []
    assert site.replay()["differences"] == {}

    hall = records["hall90.v1"]
    assert not verify(site, hall | {"house_minor": "0"}, expect=1)["ok"]
    assert not verify(site, hall, "--commitment", "0" * 64, expect=1)["ok"]
    shown = get(worker, f"/v1/bets/main/{hall['draw_id']}/2")
    assert shown["outcome"]["cards"] == next(
        t["cards"] for t in accepted(site, hall) if t["bet_id"] == shown["bet_id"]
    )

    staked = {"hall90.v1": 300, "hall75.v1": 300, "keno80.v1@draws": 150, "keno80.v1": 300}
    assert worker.metric("stakes_minor_total") == {("EUR", g): n for g, n in staked.items()}
    assert worker.metric("rtp_observed_ratio")["EUR", "hall90.v1"] == 289 / 300
    rows = site.ask("report")["rows"]
    for game, stake in staked.items():
        of_game = [row for row in rows if row["game"] == game]
        assert sum(int(row["stake_minor"]) for row in of_game) == stake
        assert {row["tolerance"] is None for row in of_game} == {game != "keno80.v1"}
    assert sum(int(row["stake_minor"]) for row in site.ask("report", "--totals")["rows"]) == 1050

    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    watched = site.sql("SELECT game, rounds FROM rtp_buckets WHERE span = 'all'")
    assert (list(map(tuple, watched)), site.sql("SELECT FROM alarms")) == ([("keno80.v1", 3)], [])


def test_a_cancel_or_too_few_players_refunds_each_ticket_and_a_closed_draw_stays_closed(site):
    site.start_worker()
    cancelled, lonely = open_draw(site), open_draw(site)
    tickets = buy(site, cancelled) + buy(site, lonely, 1)
    assert show(site, cancelled)["sales_minor"] == "300"
    for _ in range(2):
        assert site.ask("draws", "cancel", cancelled["draw_id"])["state"] == "cancelled"
    assert (
        "1 of the 2 players" in site.ask("draws", "close", lonely["draw_id"])["cancelled_because"]
    )
    for draw in (cancelled, lonely):
        await_finish(site, draw)
    tickets += buy(site, cancelled, 1, first=10)
    refunds = [(r["bet_id"], r["reason"], r["refund"], r["stake_minor"]) for r in site.rejections()]
    assert sorted(refunds) == sorted(
        (t["bet_id"], "draw_cancelled", True, str(t["stake_minor"])) for t in tickets
    )
    assert site.payouts() == []
    assert site.replay()["differences"] == {}

    buy(site, closed := open_draw(site))
    site.stop_workers()
    assert site.ask("draws", "close", closed["draw_id"])["state"] == "closed"
    assert "no longer be cancelled" in site.ask("draws", "cancel", closed["draw_id"], expect=2)
    assert "no draw has this id" in site.ask("draws", "close", "nothing", expect=2)
    logged = [e["action"] for e in site.ask("log")["entries"] if e["action"].startswith("draws")]
    assert sorted(logged) == ["draws cancel", "draws close", "draws close"]


def test_an_id_gets_one_answer_whatever_else_is_sent_under_it(site):
    site.start_worker()
    site.seat(1)
    draw = open_draw(site)
    first, second, stopped, taken = (ticket(draw, 2 * n) for n in range(4))
    first |= {"metadata": {"n": 1.50}, "round_id": "r", "funding": "bonus"}
    solo = site.wallet.bet(bet_id=taken["bet_id"])
    site.place([first, second, cancel_of(stopped), solo], 0, headers={"traceparent": TRACE})
    site.drain()
    # Each in a batch of its own, on a worker that has had no repeat to make it look.
    for message in (site.wallet.bet(bet_id=first["bet_id"]), cancel_of(second), first, taken):
        site.place([message], 1)
        site.drain()
        site.stop_workers()
        site.start_worker()
    site.place([stopped])
    site.send([(None, write_pay_order("main", first["bet_id"], "forged"), 0)])
    site.drain()
    assert [t["bet_id"] for t in accepted(site, draw)] == [first["bet_id"], second["bet_id"]]
    assert [p["bet_id"] for p in site.payouts()] == [taken["bet_id"]]
    assert sorted((r["bet_id"], r["reason"]) for r in site.rejections()) == [
        (first["bet_id"], "bet_id_conflict"),
        (stopped["bet_id"], "cancelled"),
        (taken["bet_id"], "bet_id_conflict"),
    ]
    assert site.replay()["differences"] == {}

    site.ask("draws", "close", draw["draw_id"])
    finished = await_finish(site, draw)
    site.place([first, second, late := ticket(draw, 9)])
    site.drain()
    assert_paid_rightly(site, finished, [first, second, late])
    (paid,) = (r for r in site.kafka.read(site.topics.payouts) if b'"round_id"' in r.value)
    assert paid.headers == {"traceparent": TRACE.encode()}
    assert json.loads(paid.value).items() >= {"metadata": {"n": 1.5}, "funding": "bonus"}.items()


def test_tickets_that_race_the_close_or_their_cancel_are_wholly_in_or_out(site):
    site.configure(batch_size=20)
    for _ in range(2):
        site.start_worker()
    draw, tickets, closed = open_draw(site), [], threading.Event()
    producer = site.kafka.producer(linger_ms=0)

    def sell_on():
        while not closed.is_set():
            some = [ticket(draw, len(tickets) + n) for n in range(10)]
            cancels = [record(cancel_of(t) | {"draw_id": t["draw_id"]}, 1) for t in some[:5]]
            site.send([*(record(t, 0) for t in some[:7]), *cancels, *map(record, some)], producer)
            tickets.extend(some)

    (seller := threading.Thread(target=sell_on)).start()
    try:
        site.workers[0].wait_until(lambda: len(site.sql("SELECT FROM tickets")) > 150)
        site.ask("draws", "close", draw["draw_id"])
    finally:
        closed.set()
        seller.join()
    finished = await_finish(site, draw)
    site.drain()
    assert_paid_rightly(site, finished, tickets)
    assert "draw_closed" in {r["reason"] for r in site.rejections()}


@pytest.fixture
def relay(site):
    with Relay() as relay:
        site.configure(**relay.settings(delay_seconds=6))
        yield relay


def test_a_late_or_lying_relay_delays_a_draw_and_cannot_change_it(site, relay):
    worker = site.start_worker()
    tickets = buy(site, draw := open_draw(site, closes_in="5s"))
    closed, relay.mood = await_step(site, draw, 1), "down"
    assert (closed["state"], closed["balls"], len(closed["tickets"])) == ("closed", None, 6)
    worker.wait_until(lambda: "answers 503" in worker.output())
    relay.mood = "lying"
    worker.wait_until(lambda: "does not verify" in worker.output())
    assert "does not verify" in site.doctor(expect=1)["draws"]
    assert worker.metric("draw_overdue_seconds")[("beacon",)] > 0
    assert (show(site, draw), site.payouts(), worker.is_ready()) == (closed, [], True)

    relay.mood = "honest"
    finished = await_finish(site, draw)
    assert finished["beacon"]["signature"] == relay.signature(draw["beacon"]["round"])
    assert_paid_rightly(site, finished, tickets)
    assert "not drand's quicknet" in verify(site, finished)["warning"]
    assert worker.metric("draw_overdue_seconds")[("beacon",)] == 0


def test_a_draw_that_nobody_closed_before_its_round_is_refunded(site, relay):
    site.configure(beacon_delay=3)
    worker = site.start_worker()
    tickets = buy(site, draw := open_draw(site, closes_in="4s"))
    worker.kill()
    due = draw["beacon"]["round"]
    assert holds_within(60, lambda: relay.latest >= due)
    site.start_worker()
    assert "before its beacon round" in await_finish(site, draw)["cancelled_because"]
    assert sorted(r["bet_id"] for r in site.rejections()) == sorted(t["bet_id"] for t in tickets)


def test_a_schedule_opens_each_draw_once_and_stops(site):
    workers = [site.start_worker() for _ in range(2)]
    terms = ("--game", "keno80.v1", "--currency", "eur", "--every", "2s")
    (schedule,) = site.ask("draws", "schedule", *terms)["schedules"]
    workers[0].wait_until(lambda: len(site.sql("SELECT FROM draws WHERE step = 3")) >= 2)
    assert site.ask("draws", "schedule", "--stop", schedule["name"]) == {"schedules": []}
    workers[0].wait_until(lambda: not site.ask("draws", "list", "--unfinished")["draws"])
    draws = site.ask("draws", "list")["draws"]
    assert len({draw["closes_at"] for draw in draws}) == len(draws)
    assert {(d["schedule"], d["state"]) for d in draws} == {("keno80.v1-EUR", "settled")}
    keys = [r.key for r in site.kafka.read(site.topics.draws)]
    values = {(r.key, r.value) for r in site.kafka.read(site.topics.draws)}
    assert len(values) == len(set(keys))


def test_draws_are_run_over_http_by_a_draw_token_alone(site):
    worker = site.start_worker(draw_tokens=DRAW_TOKEN)

    def post(path, body=None, token=DRAW_TOKEN):
        return worker.request("POST", path, token, body)

    terms = {"game": "hall75.v1", "currency": "EUR", "price_minor": PRICE}
    for token, status in ((None, 401), (TOKENS["main"], 403), (TOKENS["operator"], 403)):
        for path in ("draws", "draws/x/close", "draws/x/cancel", "schedules", "schedules/x/stop"):
            assert post(f"/v1/{path}", terms, token).status == status
    for changes, cause in (
        ({"game": "bingo75.v1"}, "a hall or keno"),
        ({"price_minor": None}, "needs a price"),
        ({"closes_in": "8d"}, "7 days"),
        ({"closes_in": 0}, "1 second"),
        ({"price": 5}, "only the fields"),
    ):
        refusal = post("/v1/draws", terms | changes)
        assert (refusal.status, cause in refusal.json["detail"]) == (400, True), refusal.text

    draw, other = (post("/v1/draws", terms | {"closes_in": "5m"}).json for _ in range(2))
    path, tickets = f"/v1/draws/{draw['draw_id']}", buy(site, draw, 2)
    assert worker.request("GET", path, TOKENS["main"]).json["server_seed"] is None
    assert worker.request("GET", f"{path}?values=true", TOKENS["main"]).status == 409
    assert post(f"{path}/close").json["state"] == "closed"
    assert post(f"{path}/cancel").status == 409
    assert post(f"/v1/draws/{other['draw_id']}/cancel", {"reason": "a test"}).status == 200
    assert post("/v1/draws/nothing/close").status == 404
    finished = await_finish(site, draw)
    assert get(worker, path) == finished
    assert_paid_rightly(site, finished, tickets)
    values = get(worker, f"{path}?values=true")["values"]
    assert sum(card[-1] for card in values) == int(finished["prizes_minor"])

    page = get(worker, "/v1/draws?limit=1")
    older = get(worker, f"/v1/draws?limit=1&cursor={page['cursor']}")
    listed = [each["draw_id"] for each in page["draws"] + older["draws"]]
    assert (listed, older["cursor"]) == ([other["draw_id"], draw["draw_id"]], None)
    schedule = post("/v1/schedules", terms | {"every": "1d", "name": "daily"}).json
    assert get(worker, "/v1/schedules") == {"schedules": [schedule]}
    assert post("/v1/schedules/daily/stop").json == {"schedules": []}
    assert of_draw(site.rejections(), draw) == []


def test_controls_bind_tickets_and_a_halls_rules_never_change(site, tmp_path):
    (games := tmp_path / "games").mkdir()
    rules = 'id = "ours"\nkind = "hall"\nballs = 90\nmin_players = 2\n'
    rules += '[[stages]]\nname = "house"\nlines = 3\n'
    (games / "ours.toml").write_text(rules + "share = 90\n")
    site.start_worker()  # it lacks the file, and takes the rules from the draw
    draw = open_draw(site, "ours", games_dir=games)
    site.place([ticket(draw | {"game": "hall"}, n, game="ours") for n in range(2)])
    site.drain()
    site.ask("games", "close", "ours", "--wallet", "main", "--reason", "a test")
    site.place([ticket(draw | {"game": "hall"}, 2, game="ours")])
    site.drain()
    assert [r["reason"] for r in site.rejections()] == ["game_disabled"]
    site.ask("draws", "close", draw["draw_id"])
    assert await_finish(site, draw)["prizes_minor"] == "67"
    (games / "ours.toml").write_text(rules + "share = 80\n")
    assert "give the change a new id" in open_draw(site, "ours", games_dir=games, expect=2)
