"""Events that an output topic has lost are never taken for events that were never sent."""

import asyncio

import pytest

from tests.services.archive.steps import archive, archive_check, figures
from tests.services.draws import steps as draws
from tests.services.history.steps import play, wait_for_hold
from worker.cli.migrate import prepare


def delete_payouts_and_settle_on(site, worker):
    site.kafka.delete_topics(site.topics.payouts)
    wait_for_hold(worker, "topic_missing")
    asyncio.run(prepare(site.settings))
    for partition in (0, 1):
        site.place(site.wallet.bets(2), partition)
    site.drain()


def test_a_rebuild_after_the_payouts_topic_was_recreated_pays_nothing_again(site):
    worker = site.start_worker()
    bets, (_, tickets) = play(site), draws.play(site)
    delete_payouts_and_settle_on(site, worker)
    assert "has lost messages" in archive_check(site)
    answers = site.payouts(), site.rejections()

    def resend():
        site.start_worker()
        site.place([*bets, *tickets, bets[2] | {"nonce": 999}])
        site.drain()
        assert (site.payouts(), site.rejections()) == answers

    site.stop_workers()
    site.lose_database()
    assert site.replay("--apply", expect=1)["differences"]["lost_bets"] == 2
    assert (site.payouts(), site.rejections()) == answers
    site.replay("--apply", "--acknowledge-loss")
    resend()
    assert site.replay()["differences"] == {}

    archive(site)  # which moves every later rebuild's start past the loss
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    resend()

    known_round = site.place([bets[0] | {"bet_id": "new"}])
    site.drain()
    (refusal,) = (r for r in site.rejections() if r["bet_id"] == known_round[0]["bet_id"])
    assert (refusal["reason"], site.payouts()) == ("nonce_reused", answers[0])


@pytest.mark.parametrize("resent_to", [0, 1])
def test_a_resend_that_a_lost_id_silenced_stays_a_repeat_once_its_verdict_is_back(site, resent_to):
    worker = site.start_worker()
    site.seat(1)
    (bet,) = site.place(site.wallet.bets(1), 0)
    site.drain()
    delete_payouts_and_settle_on(site, worker)
    site.stop_workers()
    backup = site.dump()
    site.lose_database()
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    site.place([bet | {"nonce": "seven"}, *site.wallet.bets(1)], resent_to)
    site.drain()
    site.stop_workers()

    site.restore(backup)
    assert "cannot_tell" not in site.replay("--since-backup", "--apply")["differences"]
    assert (site.replay()["differences"], site.rejections()) == ({}, [])

    site.start_worker()
    site.place([bet | {"nonce": 999}], resent_to)
    site.drain()
    assert [each["reason"] for each in site.rejections()] == ["bet_id_conflict"]
    assert site.replay()["differences"] == {}


def test_archiving_after_the_topic_was_recreated_makes_a_rebuild_whole_again(site):
    worker = site.start_worker()
    play(site)
    ((last,),) = site.sql("SELECT max(decided_at) + interval '1 ms' FROM verdicts")
    delete_payouts_and_settle_on(site, worker)
    assert archive(site, last.isoformat())["verdicts"] == 63
    assert "has lost messages" not in archive_check(site)
    seen, payouts = figures(site), site.payouts()
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    assert (figures(site), site.payouts()) == (seen, payouts)


def test_a_new_database_holds_if_the_topics_and_the_group_were_lost_with_the_old_one(site):
    site.start_worker()
    play(site)
    site.stop_workers()
    site.kafka.delete_group(site.group)
    for topic in (site.topics.payouts, site.topics.rejected):
        site.kafka.recreate(topic)
    site.lose_database()
    assert site.replay("--apply", expect=1)["differences"]["lost_bets"] == 2
    wait_for_hold(site.start_worker(ready=False), "cannot_tell")
    assert site.payouts() == []


@pytest.mark.parametrize("paid", [True, False])
def test_a_draw_under_way_finishes_after_a_loss_and_pays_each_ticket_once(site, paid):
    worker = site.start_worker()
    site.seat(1)
    tickets = draws.buy(site, draw := draws.open_draw(site))
    if paid:
        draws.keep_unfinished(site)
        site.ask("draws", "close", draw["draw_id"])
        worker.wait_until(lambda: len(site.payouts()) == len(tickets))
        site.drain()
    delete_payouts_and_settle_on(site, worker)
    site.stop_workers()
    site.lose_database()
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    if not paid:
        site.ask("draws", "close", draw["draw_id"])
    draws.await_finish(site, draw)
    assert len(draws.of_draw(site.payouts(), draw)) == (0 if paid else len(tickets))
    assert site.rejections() == []


def test_the_log_alone_shows_that_bets_were_answered_on_a_topic_that_is_gone(site):
    worker = site.start_worker()
    bets = play(site)
    site.kafka.delete_topics(site.topics.payouts)
    wait_for_hold(worker, "topic_missing")
    asyncio.run(prepare(site.settings))
    floors = "SELECT FROM operator_log WHERE action = 'output topics'"
    worker.wait_until(lambda: len(site.sql(floors)) > 1 and worker.is_ready())
    site.stop_workers()
    site.kafka.delete_group(site.group)
    site.lose_database()
    assert site.replay("--apply", expect=1)["differences"]["lost_bets"] == 2
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    site.place(bets)
    site.drain()
    assert site.payouts() == []
