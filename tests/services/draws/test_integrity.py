"""A ticket that was accepted gets the answer that its draw gives, whatever befalls its row."""

import signal

from tests.services.draws.steps import (
    accepted,
    assert_paid_rightly,
    await_finish,
    buy,
    keep_unfinished,
    of_draw,
    open_draw,
    play,
    ticket,
)
from tests.services.history.steps import wait_for_hold
from worker.local.process import holds_within
from worker.services.history.mender import Mender

RIGGED = ("-m", "tests.faults.rigged_worker")


def sell(site, count=6, game="hall90.v1"):
    """Returns an open draw and its tickets, once the ledger has seen them acknowledged."""
    tickets = buy(site, draw := open_draw(site, game), count)
    assert holds_within(60, lambda: not site.sql("SELECT FROM tickets WHERE NOT acknowledged"))
    return draw, tickets


def lose_rows(site, tickets):
    site.sql("DELETE FROM tickets WHERE bet_id = ANY($1)", [each["bet_id"] for each in tickets])


def await_stall(site, worker, *draws):
    def has_ended():
        assert not site.sql("SELECT FROM draws WHERE step = 3"), "it finished without them"
        return all(f"tickets of draw {draw['draw_id']}" in worker.output() for draw in draws)

    worker.wait_until(has_ended)


def test_a_conflict_under_a_waiting_tickets_id_can_be_sent_again(site):
    site.start_worker()
    (first, _) = buy(site, open_draw(site), 2)
    for _ in range(2):
        site.place([first | {"client_seed": "another"}], 0)
        site.drain(30)
    assert [each["reason"] for each in site.rejections()] == ["bet_id_conflict"]


def test_lost_rows_stall_their_draw_in_any_state_until_a_replay_brings_them_back(site):
    site.start_worker()
    closed, selling, cancelled = (sell(site, 10) for _ in range(3))
    site.stop_workers()
    site.ask("draws", "close", closed[0]["draw_id"])
    site.ask("draws", "cancel", cancelled[0]["draw_id"])
    newest = [t for t in selling[1] if t["bet_id"] == accepted(site, selling[0])[-1]["bet_id"]]
    lose_rows(site, closed[1][:6] + cancelled[1][:2] + newest)

    worker = site.start_worker()
    await_stall(site, worker, closed[0], cancelled[0])
    assert f"lacks tickets of draw {selling[0]['draw_id']}" in site.doctor(expect=1)["draws"]
    selling[1].extend(buy(site, selling[0], 2, first=10))  # not on the lost ticket's cards
    assert "lacks tickets" in site.ask("draws", "close", selling[0]["draw_id"], expect=2)
    assert site.replay(expect=1)["differences"] == {"missing_draw": 9}
    mended = site.replay("--partition", 0, "--apply")
    assert (mended["mended"], mended["net_minor"]) == ({"missing_draw": 9}, {})
    for draw, tickets in (closed, selling):
        assert_paid_rightly(site, await_finish(site, draw), tickets)
    await_finish(site, cancelled[0])
    assert [each["reason"] for each in site.rejections()] == ["draw_cancelled"] * 10
    assert site.replay()["differences"] == {}


def test_an_edited_row_is_neither_listed_nor_paid(site):
    site.start_worker()
    (hall, tickets), (keno, picked) = sell(site), sell(site, game="keno80.v1")
    site.stop_workers()
    site.ask("draws", "close", hall["draw_id"])
    edits = (
        ("event = replace(event, '\"p-0\"', '\"thief\"'), player_id = 'thief'", tickets[0]),
        ("event = replace(event, '\"nonce\":', '\"nonce\":9')", tickets[1]),
        ("entry = replace(entry, '\"25\"', '\"2500\"')", picked[0]),
        ("bet_id = 'another'", picked[1]),
    )
    for change, each in edits:
        site.sql(f"UPDATE tickets SET {change} WHERE bet_id = $1", each["bet_id"])
    assert "fairsettle replay" in site.ask("draws", "close", keno["draw_id"], expect=2)
    wait_for_hold(site.start_worker(ready=False), "row_damaged")
    assert site.replay("--apply")["mended"] == {"altered_draw": 4, "missing_draw": 1}
    assert_paid_rightly(site, await_finish(site, hall), tickets)
    assert_paid_rightly(site, await_finish(site, keno), picked)
    assert "thief" not in {payout["player_id"] for payout in site.payouts()}


def test_tickets_that_nothing_can_restore_are_given_up_only_on_an_operators_word(site):
    site.start_worker()
    draw, tickets = sell(site)
    site.stop_workers()
    site.ask("draws", "close", draw["draw_id"])
    lose_rows(site, tickets[:2])
    site.kafka.delete_topics(site.topics.accepted)
    site.cli("migrate")
    worker = site.start_worker()
    ids = {name: tickets[0][name] for name in ("contract", "wallet_id", "bet_id", "player_id")}
    site.place([ids | {"type": "cancel"}])  # it names no draw, and its id looks free
    site.drain()
    await_stall(site, worker, draw)
    site.place([tickets[1]])
    wait_for_hold(worker, "row_damaged")
    assert "--acknowledge-loss" in site.replay("--apply", expect=2)
    assert len(site.rejections()) == 1
    site.stop_workers()  # or the worker might refund the resent ticket before the replay does
    assert site.replay("--apply", "--acknowledge-loss")["mended"] == {
        "lost_bets": 1,
        "unanswered": 1,
    }
    site.start_worker()
    await_finish(site, draw)
    site.drain()
    answers = [each["bet_id"] for each in site.rejections() + site.payouts()]
    assert (len(site.payouts()), sorted(answers)) == (4, [each["bet_id"] for each in tickets])
    assert site.replay()["differences"] == {}


def test_a_replay_does_not_refund_a_ticket_that_is_acknowledged_as_it_starts(site, monkeypatch):
    (traps := site.directory / "traps").mkdir()
    worker = site.start_worker(True, RIGGED, test_traps=traps)
    site.seat(1)
    draw, tickets = sell(site, 2)
    backup = site.dump()
    site.place(site.wallet.bets(1), 1)
    site.drain()
    (traps / "recorded").write_text("SIGSTOP")
    worker.send_signal(signal.SIGSTOP)  # so that one batch has both
    tickets += site.place([ticket(draw, 2), ticket(draw, 3)], 1)
    worker.send_signal(signal.SIGCONT)
    assert holds_within(60, lambda: not (traps / "recorded").exists())
    site.restore(backup)
    seize = Mender.seize

    async def too_late(*arguments):
        worker.send_signal(signal.SIGCONT)
        assert holds_within(60, lambda: len(accepted(site, draw)) == 4)
        worker.kill()
        await seize(*arguments)

    monkeypatch.setattr(Mender, "seize", too_late)
    site.replay("--apply")
    assert site.rejections() == []
    site.start_worker()
    site.ask("draws", "close", draw["draw_id"])
    assert_paid_rightly(site, await_finish(site, draw), tickets)


def test_the_monitor_compares_a_tickets_payout_with_its_draw(site):
    worker = site.start_worker()
    record, _ = play(site, "keno80.v1")
    assert of_draw(site.payouts(), record)
    site.tamper("UPDATE verdicts SET payout_minor = payout_minor + 1")
    query = "SELECT FROM alarms WHERE evidence::text LIKE '%its draw gives%'"
    assert holds_within(40, lambda: site.sql(query)), worker.output()


def test_a_rebuild_does_not_list_paid_tickets_among_those_that_cannot_be_paid(site):
    worker = site.start_worker()
    draw, tickets = sell(site)
    keep_unfinished(site)
    site.ask("draws", "close", draw["draw_id"])
    worker.wait_until(lambda: len(site.payouts()) == len(tickets))
    site.drain()
    site.stop_workers()
    site.kafka.delete_topics(site.topics.accepted)
    site.lose_database()
    out = site.directory / "differences.jsonl"
    site.replay("--apply", "--acknowledge-loss", "--out", out)
    assert "can no longer be restored" in out.read_text()
    assert "on its list they are" not in out.read_text()
    assert (len(site.payouts()), site.rejections()) == (len(tickets), [])
