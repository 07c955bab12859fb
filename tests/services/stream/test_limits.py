"""Limits on rates, and rotating a token."""

import secrets

from tests.harness.site import TOKENS
from worker.web.limits import Buckets


def test_a_bucket_allows_a_burst_and_then_the_rate():
    now = 0
    buckets = Buckets(10, lambda: now)

    def admitted(caller):
        return sum(buckets.admits(caller) for _ in range(100))

    assert [admitted("a"), admitted("a"), admitted("b")] == [50, 0, 50]
    now = 2
    assert admitted("a") == 20
    now = 1000
    assert admitted("a") == 50


def test_a_crowd_of_callers_takes_bounded_memory_and_frees_no_busy_one():
    buckets = Buckets(1, lambda: 0)
    admitted = sum(buckets.admits(n) and buckets.admits("busy") for n in range(25_000))
    assert admitted == 5
    assert len(buckets._levels) == 10_000


def test_a_flood_is_refused_and_costs_no_other_caller_anything(site):
    worker = site.start_worker(http_rate=1)

    def flood(path, token):
        replies = (worker.request("GET", path, token) for _ in range(1000))
        return next(reply for reply in replies if reply.status == 429)

    flood("/v1/games", "a guess at a token")
    assert worker.request("GET", "/v1/games", TOKENS["main"]).status == 200
    assert "1 requests a second" in flood("/v1/games", TOKENS["main"]).json["detail"]
    assert worker.request("GET", "/v1/games", TOKENS["other"]).status == 200
    assert {worker.request("GET", "/healthz").status for _ in range(20)} == {200}


def test_a_token_rotates_with_one_that_works_at_every_step(site):
    old, new = TOKENS["main"], secrets.token_hex(24)
    both = site.start_worker(False, wallet_tokens=f"main={old},main={new}")
    after = site.start_worker(wallet_tokens=f"main={new}")
    both.wait_until(both.is_ready)

    made = both.request("POST", "/v1/seeds", old, {"player_id": "p-1"}).json
    path = f"/v1/seeds/{made['commitment']}"
    assert [both.request("GET", path, token).status for token in (old, new)] == [200, 200]
    assert [after.request("GET", path, token).status for token in (old, new)] == [401, 200]
