"""POST /v1/bets, mostly on a process that holds no partition."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.betting.steps import announced, await_waiting, new_bet, post
from tests.faults.derive import derive
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import cancel_of, record
from tests.services.archive.steps import archive
from tests.services.draws.steps import await_finish, open_draw, ticket
from worker.local.process import holds_within

MAIN = TOKENS["main"]
PENDING = 202, {"type": "pending"}


@pytest.fixture(scope="module")
def shared(kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("placing")) as site:
        site.seat(20)
        yield site, site.start_worker(), site.start_worker(role="serve")


def answer(reply):
    return reply.status, reply.json


def sent(site):
    return sum(site.kafka.ends(site.topics.bets).values())


def test_one_call_gives_the_announced_verdict_and_a_repeat_gives_it_again(shared):
    site, worker, door = shared
    bets = [new_bet(site, metadata={"n": n}) for n in range(60)]
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(post, [worker, door] * 30, bets))
    events = {event["bet_id"]: event for event in announced(site)}
    for bet, reply in zip(bets, replies, strict=True):
        assert answer(reply) == (200, events[bet["bet_id"]])
        _, pay100 = derive(site.wallet.seeds[bet["server_seed_hash"]]["server_seed"], bet)
        assert int(reply.json["amount_minor"]) == bet["stake_minor"] * pay100 // 100

    site.drain()
    before, first = sent(site), answer(replies[0])
    for again in (bets[0], bets[0] | {"metadata": {}}, cancel_of(bets[0])):
        assert answer(post(door, again)) == first
    assert post(door, bets[0] | {"stake_minor": 7}).status == 409
    assert sent(site) == before


def test_racing_copies_all_get_the_one_verdict(shared):
    site, worker, door = shared
    for _ in range(10):
        bet = new_bet(site)
        rivals = [bet, cancel_of(bet), bet | {"stake_minor": 7}, bet]
        site.wallet.random.shuffle(rivals)
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(post, [worker, door] * 2, rivals))
        verdict = worker.request("GET", f"/v1/bets/main/{bet['bet_id']}", MAIN).json
        verdict.pop("seed_imported", None)
        for message, reply in zip(rivals, replies, strict=True):
            stakes = {str(message.get("stake_minor")), str(verdict["stake_minor"])} - {"None"}
            assert answer(reply) == (200, verdict) if len(stakes) < 2 else reply.status == 409


def test_a_flawed_or_cancelled_bet_gets_its_refund(shared):
    site, _, door = shared
    flawed, late = new_bet(site, colour="red"), new_bet(site)
    refund = post(door, flawed).json
    assert (refund["reason"], refund["refund"]) == ("invalid_field", True)
    cancelled = post(door, cancel_of(late))
    assert (cancelled.status, cancelled.json["reason"]) == (200, "cancelled")
    assert [answer(post(door, each)) for each in (late, flawed)] == [
        answer(cancelled),
        (200, refund),
    ]


def test_a_bet_is_read_in_any_spelling(shared):
    site, _, door = shared
    pascal = {name.title().replace("_", ""): value for name, value in new_bet(site).items()}
    body = b"\xef\xbb\xbf" + json.dumps(pascal, indent=2).encode() + b"\r\n"
    assert door.request("POST", "/v1/bets", MAIN, body).json["type"] == "payout"


def test_what_is_refused_is_not_sent(shared):
    site, _, door = shared
    bet, before = new_bet(site), sent(site)
    theirs, text = bet | {"wallet_id": "other"}, json.dumps(bet).encode()
    order = b'{"fairsettle":"pay","wallet":"main","ticket":"t","fingerprint":"f"}'
    for status, body in (
        *((400, each) for each in (site.wallet.bet(), bet | {"bet_id": ""}, [bet], order)),
        *((400, each) for each in (text[:-1], b"\0\0\0\0\1" + text, b"", b"\xff")),
        (403, theirs),
        (403, bet | {"wallet_id": None}),
        (403, bet | {"walletId": "other"}),
        (403, bet | {"specversion": "1.0", "data": theirs}),
        (413, bet | {"metadata": {"note": "x" * 20_000}}),
    ):
        assert door.request("POST", "/v1/bets", MAIN, body).status == status, body
    for query in ("wait=-1", "wait=nan", "wait=1,5", "timeout=1"):
        assert door.request("POST", f"/v1/bets?{query}", MAIN, bet).status == 400
    assert post(door, bet, token=TOKENS["operator"]).status == 403
    assert sent(site) == before


def test_a_ticket_is_accepted_and_the_same_call_later_gives_its_payout(shared):
    site, _, door = shared
    draw = open_draw(site, "keno80.v1")
    bought = post(door, mine := ticket(draw, 0))
    assert answer(bought) == (202, site.events(site.topics.accepted)[0])
    assert [answer(post(door, each)) for each in (mine, cancel_of(mine))] == [answer(bought)] * 2
    assert post(door, mine | {"picks": [80]}).status == 409
    site.ask("draws", "close", draw["draw_id"])
    await_finish(site, draw)
    (paid,) = [payout for payout in site.payouts() if payout["bet_id"] == mine["bet_id"]]
    assert answer(post(door, mine)) == (200, paid)


def test_a_process_that_only_serves_does_not_pass_for_a_worker(shared):
    _, worker, door = shared
    assert worker.metric("partitions") == {(): 2}
    assert door.metric("partitions") == door.metric("ready") == {}
    assert door.metric("http_answers_stalled") == {(): 0}


def test_a_repeat_gets_its_verdict_after_a_void_an_archive_run_and_a_rebuild(site):
    site.seat(1)
    worker, bet = site.start_worker(), new_bet(site)
    first = answer(post(worker, bet))
    site.drain()
    site.ask("void", "--bet", bet["bet_id"], "--apply", "--reason", "a test")
    assert answer(post(worker, bet)) == first
    assert holds_within(60, lambda: archive(site) and not site.sql("SELECT FROM verdicts"))
    assert answer(post(worker, bet)) == first

    site.lose_database()
    worker.wait_until(lambda: worker.holds())
    assert post(worker, bet).status == 503
    site.replay("--apply")
    worker.wait_until(worker.is_ready)
    assert answer(post(worker, bet)) == first
    assert post(worker, bet | {"stake_minor": 7}).status == 409
    assert sent(site) == 1


def test_a_verdict_that_is_recorded_and_not_announced_is_not_given(site):
    site.seat(1)
    worker, door, bet = site.start_worker(), site.start_worker(role="serve"), new_bet(site)
    site.kafka.configure(site.topics.payouts, "max.message.bytes", 100)
    assert answer(post(door, bet, wait=0)) == PENDING
    worker.wait_until(lambda: site.sql("SELECT FROM verdicts"))
    assert answer(post(door, bet, wait=0.2)) == PENDING
    assert answer(post(door, bet | {"stake_minor": 7}, wait=0)) == PENDING
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(post, door, bet)
        await_waiting(door, 1)
        site.kafka.configure(site.topics.payouts, "max.message.bytes", 1_048_588)
        assert answer(waiting.result()) == (200, *site.payouts())


def test_callers_that_wait_hold_up_neither_other_requests_nor_a_stop(site):
    site.seat(5)
    door = site.start_worker(role="serve")
    with ThreadPoolExecutor(100) as pool:  # more than the API has slots
        calls = [pool.submit(post, door, new_bet(site)) for _ in range(100)]
        await_waiting(door, 100)
        door.wait_until(lambda: door.metric("http_sends_total")["confirmed",] == 100)
        assert door.request("POST", "/v1/seeds", MAIN, {"player_id": "p"}).status == 201
        assert not any(call.done() for call in calls)
        door.send_signal(signal.SIGTERM)
        assert [answer(call.result(timeout=20)) for call in calls] == [PENDING] * 100
    assert door.wait(60) == 0


def test_a_send_that_kafka_does_not_confirm_is_unknown_and_can_be_repeated(site):
    site.seat(1)
    worker, bet = site.start_worker(), new_bet(site)
    site.kafka.configure(site.topics.bets, "max.message.bytes", 100)
    assert post(worker, bet).status == 503
    assert worker.metric("http_sends_total") == {("confirmed",): 0, ("unconfirmed",): 1}
    site.kafka.configure(site.topics.bets, "max.message.bytes", 1_048_588)
    assert post(worker, bet).json["type"] == "payout"


def test_a_rotation_waits_for_an_earlier_nonce_that_was_taken(site):
    door = site.start_worker(role="serve")
    pair = door.request("POST", "/v1/seeds/pair", MAIN, {"player_id": "p-0"}).json
    seed = site.wallet.current["p-0"] = pair["active"]["commitment"]
    first, second = new_bet(site), new_bet(site)
    worker = site.start_worker()
    assert post(door, second).status == 200

    def rotate():
        body = {"next_commitment": pair["next"]["commitment"], "after_nonce": 2}
        return door.request("POST", f"/v1/seeds/{seed}/rotate", MAIN, body)

    # Another wallet's open transaction keeps the first bet from being read.
    blocker = site.kafka.producer(transactional_id=site.name)
    blocker.init_transactions()
    blocker.begin_transaction()
    site.send([(None, b"{}", partition) for partition in (0, 1)], blocker)
    assert answer(post(door, first, wait=0)) == PENDING
    assert (rotate().status, "nonce 1 has no verdict" in rotate().text) == (409, True)
    assert "nonce 1" in site.ask("seeds", "reveal", seed, "--after-nonce", 2, expect=2)
    blocker.abort_transaction()
    assert post(door, first).json["type"] == "payout"

    assert worker.stop() == 0  # these stay in flight, and do not count
    stranger, later = first | {"wallet_id": "other"}, new_bet(site)
    assert [answer(post(door, each, wait=0)) for each in (stranger, later)] == [PENDING] * 2
    site.send([record(first)], headers={"fairsettle-nonce": "x"})
    assert rotate().status == 200
