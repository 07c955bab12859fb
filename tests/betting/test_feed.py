"""GET /v1/answers: a reader that keeps its cursor misses nothing, and sees nothing twice."""

from concurrent.futures import ThreadPoolExecutor

from tests.betting.steps import Reader, announced, await_waiting, in_any_order, new_bet, page, post
from tests.harness.site import TOKENS
from tests.harness.wallet import Wallet
from tests.services.draws.steps import play


def test_a_wallet_gets_each_of_its_events_once_through_a_kill_more_partitions_and_a_rebuild(site):
    site.seat(5)
    site.import_seeds((rival := Wallet(wallet_id="other")).seat(2))
    worker, ours, theirs = site.start_worker(), Reader(), Reader("other")
    assert ours.catch_up(worker) == []
    site.place([*site.wallet.bets(30), *rival.bets(30), site.wallet.bet(stake_minor=0)])
    play(site)
    site.ask("void", "--player", "p-1", "--wallet", "main", "--apply", "--reason", "a test")
    first = ours.read(worker, limit=7, wait=1)
    assert (len(first["events"]), first["more"]) == (7, True)

    worker.kill()
    site.kafka.add_partitions(site.topics.bets, 3)
    site.place(site.wallet.bets(10), 2)
    worker = site.start_worker()
    site.drain()
    ours.read(worker, limit=7)
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    worker = site.start_worker()

    for reader in (ours, theirs):
        events = reader.catch_up(worker, limit=7)
        assert in_any_order(events) == in_any_order(announced(site, reader.wallet))
        assert reader.read(worker)["events"] == []
    kinds = [event["type"] for event in ours.events]
    assert (kinds[0], {*kinds}) == ("accepted", {"accepted", "payout", "rejection", "adjustment"})
    assert page(worker, "other", TOKENS["main"]).status == 403
    assert page(worker, "other", cursor=ours.cursor).status == 400
    assert page(worker, "other", TOKENS["operator"], cursor=theirs.cursor).status == 200


def test_a_long_poll_ends_with_its_wallets_next_event_on_any_process(site):
    site.seat(3)
    site.import_seeds((rival := Wallet(wallet_id="other")).seat(1))
    worker, door, reader = site.start_worker(), site.start_worker(role="serve"), Reader()
    reader.read(worker)
    aborter = site.kafka.producer(transactional_id=site.name)
    aborter.init_transactions()
    with ThreadPoolExecutor() as pool:
        for partition in (0, 1, 2):
            polled = pool.submit(reader.read, door, wait=30)
            await_waiting(door, 1)
            if partition == 2:
                site.kafka.add_partitions(site.topics.bets, 3)
                worker.kill()  # its successor sees the new partition at once
                worker = site.start_worker()
            aborter.begin_transaction()
            site.kafka.send(site.topics.payouts, [(None, b'{"wallet_id": "main"}', 0)], aborter)
            aborter.abort_transaction()
            site.place(rival.bets(3), partition)
            site.drain()
            assert not polled.done()
            (bet,) = site.place(site.wallet.bets(1), partition)
            assert [e["bet_id"] for e in polled.result(timeout=15)["events"]] == [bet["bet_id"]]

    # More than a process keeps in memory, so the reader goes on from Kafka.
    site.place([site.wallet.bet(stake_minor=0, padding="x" * 60_000) for _ in range(300)])
    site.drain()
    assert in_any_order(reader.catch_up(door, wait=0.1)) == in_any_order(announced(site))


def test_events_that_are_gone_give_410_and_a_cursor_to_go_on_from(site):
    site.seat(2)
    worker, late, timely = site.start_worker(), Reader(), Reader()
    site.place([*site.wallet.bets(4), site.wallet.bet(stake_minor=0)], 0)
    site.drain()
    late.read(worker)
    site.place(site.wallet.bets(3), 0)
    site.drain()
    timely.catch_up(worker)
    site.kafka.expire(site.topics.payouts, site.kafka.ends(site.topics.payouts))
    kept = post(worker, new_bet(site)).json

    assert timely.read(worker)["events"] == [kept]
    gone = page(worker, cursor=late.cursor, wait=1)
    assert (gone.status, gone.json["error"]) == (410, "gone")
    assert Reader(cursor=gone.json["cursor"]).catch_up(worker) == [kept]
    assert sorted(event["type"] for event in Reader().catch_up(worker)) == ["payout", "rejection"]

    site.kafka.recreate(site.topics.rejected)
    assert page(worker, cursor=timely.cursor).status == 410


def test_an_erased_player_is_not_named(site):
    site.seat(2)
    worker = site.start_worker()
    bet = new_bet(site, "p-1", metadata={"name": "p-1"})
    paid, kept = post(worker, bet).json, post(worker, new_bet(site, "p-0")).json
    post(worker, new_bet(site, "p-1", game="roulette"))
    site.drain()
    site.ask("erase", "--wallet", "main", "--player", "p-1", "--apply", "--reason", "asked")
    for reply in (page(worker), page(worker, wait=1), post(worker, bet)):
        assert (reply.status, "p-1" in reply.text, paid["event_id"] in reply.text) == (200, 0, 1)
    events = Reader().catch_up(worker)
    assert kept in events
    assert [event["raw_base64"] for event in events if event["type"] == "rejection"] == [""]
