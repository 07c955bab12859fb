"""A busy API takes nothing from settlement, the timers or the probes."""

import asyncio
import json

import aiohttp
import asyncpg

from tests.harness.site import TOKENS
from worker.local.process import holds_within

WAITING = "SELECT FROM pg_locks WHERE relation = $1::text::regclass AND NOT granted"


def under_lock(site, worker, lock, requests, meanwhile):
    """Sends the requests while `lock` is held. Returns each one's status, headers and body."""

    async def send(session, method, path, body):
        async with session.request(method, path, json=body) as reply:
            return reply.status, reply.headers, await reply.json()

    async def run():
        locker = await asyncpg.connect(site.postgres.url(site.name))
        await locker.execute(f"BEGIN; LOCK TABLE {lock}")
        headers = {"Authorization": f"Bearer {TOKENS['main']}"}
        async with aiohttp.ClientSession(worker.url, headers=headers) as session:
            replies = [asyncio.create_task(send(session, *request)) for request in requests]
            try:
                await asyncio.to_thread(meanwhile, replies)
            finally:
                await locker.close()
            return await asyncio.gather(*replies)

    return asyncio.run(run())


def test_stuck_requests_hold_only_the_apis_connections_and_the_excess_is_shed(site):
    site.seat(2)
    # The monitor reads adjustments too, and no lock may time out during the test.
    worker = site.start_worker(monitor="off", pool_size=9, timeout_seconds=300)
    (bet,) = site.place([site.wallet.bet()], 0)
    site.drain()

    def meanwhile(replies):
        assert holds_within(60, lambda: len(site.sql(WAITING, "adjustments")) >= 2)
        site.place(site.wallet.bets(10), 1)
        site.drain(30)
        assert sum(worker.metric("settlements_total").values()) == 11
        assert worker.request("GET", "/readyz/api").status == 200
        worker.wait_until(lambda: worker.metric("lag_offsets") == {("0",): 0, ("1",): 0})
        assert len(site.sql(WAITING, "adjustments")) == 2
        assert holds_within(60, lambda: sum(reply.done() for reply in replies) == 8)

    requests = [("GET", f"/v1/bets/main/{bet['bet_id']}", None)] * 40
    replies = under_lock(site, worker, "adjustments", requests, meanwhile)
    found = sorted((status, headers.get("Retry-After")) for status, headers, _ in replies)
    assert found == [(200, None)] * 32 + [(429, "1")] * 8


def test_seeds_asked_for_together_share_transactions_and_each_is_in_both_places(site):
    site.seat(1)
    worker = site.start_worker(timeout_seconds=300)
    players = [f"new-{n}" for n in range(60)]

    def meanwhile(replies):
        assert holds_within(60, lambda: site.sql(WAITING, "seeds") and replies[-1].done())
        assert sum(reply.done() for reply in replies[:-1]) == 0

    requests = [("POST", "/v1/seeds", {"player_id": player}) for player in [*players, "\0"]]
    *replies, refused = under_lock(site, worker, "seeds IN SHARE MODE", requests, meanwhile)
    assert refused[0] == 400
    assert [(status, body["player_id"]) for status, _, body in replies] == [
        (201, player) for player in players
    ]
    made = {body["commitment"]: body["player_id"] for _, _, body in replies}
    published = {json.loads(r.value)["commitment"] for r in site.kafka.read(site.topics.seeds)}
    assert made.keys() <= published
    rows = site.sql(
        "SELECT encode(commitment, 'hex'), player_id, xmin::text FROM seeds WHERE NOT imported"
    )
    assert {row[0]: row[1] for row in rows} == made
    assert len({row[2] for row in rows}) <= 5
