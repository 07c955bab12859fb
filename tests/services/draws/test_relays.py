"""Asking relays, with no other server."""

import socket
import time

import pytest

from tests.harness.relay import Relay
from worker.core.draws.beacon import Beacon, Chain
from worker.core.errors import UnavailableError
from worker.local.ports import HOST
from worker.services.caller.relay import fetch_chains, fetch_latest, fetch_signature

HASH = "5e" * 32


@pytest.fixture
def relay():
    with Relay() as relay:
        relay.chain = Chain(relay.key, relay.genesis, 1)
        yield relay


@pytest.mark.parametrize("path", ["", f"/{HASH}", "/v2/beacons/quicknet", f"/v2/chains/{HASH}"])
async def test_both_versions_of_the_api_are_spoken(relay, path):
    relays, before = [relay.url + path], relay.latest
    assert await fetch_signature(relays, Beacon(relay.chain, 7)) == relay.signature(7)
    assert before <= (await fetch_latest(relays, relay.chain)).round <= relay.latest
    assert await fetch_chains(relays) == {relay.chain}


async def test_the_newest_relay_counts_and_a_stale_one_shows_nothing(relay):
    with Relay(genesis=relay.genesis, secret=relay.secret) as other:
        other.ahead_seconds = 500
        for relays in ([relay.url, other.url], [other.url, relay.url]):
            assert (await fetch_latest(relays, relay.chain)).round > relay.latest
        other.ahead_seconds = -500
        with pytest.raises(UnavailableError, match="has only reached round"):
            await fetch_latest([other.url], relay.chain)


async def test_a_relay_that_hangs_does_not_hold_up_a_good_one(relay):
    with socket.create_server((HOST, 0)) as silent:
        started = time.monotonic()
        await fetch_latest([f"http://{HOST}:{silent.getsockname()[1]}", relay.url], relay.chain)
        assert time.monotonic() - started < 4.5
