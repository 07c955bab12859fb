"""Draws through kills, restores, tampering, voids, the archive and erasure."""

import json

from tests.faults.rigged_worker import DRAW_STEPS
from tests.services.archive.steps import archive, figures, forget_on_kafka, get, kafka_ends
from tests.services.draws.steps import (
    accepted,
    assert_paid_rightly,
    await_finish,
    buy,
    of_draw,
    open_draw,
    play,
    show,
    ticket,
)
from tests.services.history.steps import wait_for_hold
from worker.local.process import holds_within

RIGGED = ("-m", "tests.faults.rigged_worker")


def die_at(site, step):
    """Runs a worker until it is killed at the step."""
    (traps := site.directory / "traps").mkdir(exist_ok=True)
    (traps / step).write_text("SIGKILL")
    worker = site.start_worker(False, RIGGED, test_traps=traps)
    assert holds_within(120, lambda: not worker.running), step
    assert not (traps / step).exists(), worker.output()


def test_a_kill_at_each_step_of_a_sale_and_a_close_changes_nothing(site):
    draw, tickets = open_draw(site), []
    for step in ("recorded", "committing", "announced"):
        tickets += site.place([ticket(draw, len(tickets) + n) for n in range(4)], 0)
        die_at(site, step)
        site.start_worker()
        site.drain()
        site.stop_workers()
    site.reveal(draw["commitment"])  # as a `draws close` that was killed at once
    for step in DRAW_STEPS:
        die_at(site, step)
    site.start_worker()
    finished = await_finish(site, draw)
    assert len(accepted(site, draw)) == finished["ticket_count"] == 12
    assert_paid_rightly(site, finished, tickets)
    assert site.replay()["differences"] == {}


def test_a_restore_or_a_rebuild_brings_back_every_draw_and_ticket(site):
    worker = site.start_worker()
    paid, selling, closed = (open_draw(site) for _ in range(3))
    tickets = {draw["draw_id"]: buy(site, draw, 3) for draw in (paid, selling, closed)}
    backup = site.dump()
    for draw in (paid, selling, closed):
        tickets[draw["draw_id"]] += buy(site, draw, 3, first=3)
    site.ask("draws", "close", paid["draw_id"])
    await_finish(site, paid)
    site.ask("draws", "schedule", "--game", "keno80.v1", "--currency", "EUR", "--every", "7d")
    worker.wait_until(lambda: len(site.sql("SELECT FROM draws")) == 4)
    site.stop_workers()
    site.ask("draws", "close", closed["draw_id"])
    before = site.ask("draws", "list"), site.ask("draws", "schedule"), site.ask("report")["rows"]
    totals = site.sql("SELECT * FROM draw_totals")

    for lose, flags in (
        (lambda: site.restore(backup), ["--since-backup"]),
        (site.lose_database, []),
    ):
        lose()
        assert site.replay(*flags, expect=1)["differences"].keys() == {"missing_draw"}
        mended = site.replay(*flags, "--apply")
        assert (mended["mended"], mended["net_minor"]) == (mended["differences"], {})
        assert "unanswered" not in mended["differences"]
        assert site.replay()["differences"] == {}
        after = site.ask("draws", "list"), site.ask("draws", "schedule"), site.ask("report")["rows"]
        assert (after, site.sql("SELECT * FROM draw_totals")) == (before, totals)

    site.start_worker()
    site.place([each for of_one in tickets.values() for each in of_one])
    tickets[selling["draw_id"]] += buy(site, selling, 2, first=6)
    site.ask("draws", "close", selling["draw_id"])
    for draw in (paid, selling, closed):
        assert_paid_rightly(site, await_finish(site, draw), tickets[draw["draw_id"]])
    assert site.rejections() == []


def test_a_ticket_that_was_never_acknowledged_is_refunded_after_a_restore(site):
    site.start_worker()
    tickets = buy(site, draw := open_draw(site), 2)
    site.stop_workers()
    tickets += site.place([ticket(draw, 2), ticket(draw, 3)], 0)
    die_at(site, "recorded")
    site.ask("draws", "cancel", draw["draw_id"])
    site.lose_database()
    site.replay("--apply")
    site.start_worker()
    await_finish(site, draw)
    site.drain()
    assert sorted(r["bet_id"] for r in site.rejections()) == sorted(t["bet_id"] for t in tickets)


def test_an_altered_draw_or_ticket_holds_its_payouts_until_a_replay_mends_it(site):
    site.start_worker()
    tickets = buy(site, draw := open_draw(site))
    site.stop_workers()
    site.ask("draws", "close", draw["draw_id"])
    site.tamper(
        """UPDATE tickets SET event = replace(event, '"stake_minor":"25"', '"stake_minor":"9"')"""
    )
    wait_for_hold(site.start_worker(ready=False), "row_damaged")
    assert site.replay("--apply")["mended"] == {"altered_draw": 2}
    finished = await_finish(site, draw)
    assert_paid_rightly(site, finished, tickets)

    site.tamper("UPDATE draw_records SET value = replace(value, '\"25\"', '\"26\"')")
    assert site.replay(expect=1)["differences"].keys() == {"altered_draw"}
    site.replay("--apply")
    site.stop_workers()  # a worker would restore the next row when it takes a partition over
    site.tamper("UPDATE games SET definition = replace(definition, '15.00', '14.00')")
    assert site.replay(expect=1)["differences"].keys() == {"altered_game"}
    assert site.replay("--apply")["mended"].keys() == {"altered_game"}
    site.tamper("UPDATE verdicts SET payout_minor = payout_minor + 1 WHERE nonce = 0")
    assert site.replay("--apply")["mended"] == {"altered_row": 1}
    assert (show(site, draw), site.replay()["differences"]) == (finished, {})


def test_a_recreated_draws_or_games_topic_is_filled_again(site):
    site.start_worker()
    finished, _ = play(site)
    site.stop_workers()
    site.kafka.delete_topics(site.topics.draws, site.topics.games)
    site.cli("migrate")
    assert site.replay()["differences"] == {}
    site.start_worker()
    assert holds_within(60, lambda: len(site.kafka.read(site.topics.draws)) == 5)
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    assert show(site, finished) == finished


def test_replay_corrects_wrongly_paid_tickets_and_they_can_be_voided_archived_and_erased(site):
    traps = site.directory / "no traps"
    site.start_worker(True, RIGGED, test_bug="short_prizes", test_traps=traps)
    tickets = buy(site, hall := open_draw(site))
    site.ask("draws", "close", hall["draw_id"])
    site.workers[0].wait_until(lambda: "was not paid what" in site.workers[0].output())
    site.stop_workers()
    worker = site.start_worker()
    assert show(site, hall)["finished_at"] is None
    winners = [p for p in of_draw(site.payouts(), hall) if p["amount_minor"] != "0"]
    assert site.replay("--apply")["mended"] == {"underpaid": len(winners)}
    hall = await_finish(site, hall)
    assert sum(int(event["amount_minor"]) for event in site.payouts()) == int(hall["prizes_minor"])
    tickets += play(site, "keno80.v1")[1]
    voided = site.ask("void", "--bet", tickets[1]["bet_id"], "--apply", "--reason", "a test")
    assert voided["voided"] == 1

    waiting = buy(site, unfinished := open_draw(site), 2)
    erase = ("erase", "--wallet", "main", "--player", "p-0", "--apply", "--reason", "asked")
    assert unfinished["draw_id"] in site.ask(*erase, expect=2)
    before, ends = figures(site), kafka_ends(site)
    assert {json.loads(row)["draw_id"] for row in before["export"]} > {hall["draw_id"]}
    bet = get(worker, f"/v1/bets/main/{tickets[2]['bet_id']}")
    assert archive(site)["verdicts"] == 12
    assert (figures(site), get(worker, f"/v1/bets/main/{bet['bet_id']}")) == (before, bet)
    assert site.replay()["differences"] == {}

    site.stop_workers()
    forget_on_kafka(site, ends)
    site.lose_database()
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    site.place(tickets + waiting)
    site.drain()
    site.ask("draws", "close", unfinished["draw_id"])
    assert_paid_rightly(site, await_finish(site, unfinished), waiting)
    assert (len(site.payouts()), site.rejections()) == (2, [])

    site.ask(*erase)
    assert b"p-0" not in site.dump()
    assert b"chosen-0" not in site.dump()
    assert site.replay()["differences"] == {}
