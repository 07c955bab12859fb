"""Draws on a beacon, when a relay, a clock or a setting is wrong."""

import asyncio
import json
from datetime import UTC, datetime

import msgspec
import pytest

from tests.harness.relay import Relay
from tests.services.draws.steps import (
    assert_paid_rightly,
    await_finish,
    await_step,
    buy,
    of_draw,
    open_draw,
    show,
    verify,
)
from worker.cli.wiring import open_vault
from worker.core.draws.decide import entry_of
from worker.core.draws.keys import decode_draw, list_records, step_record
from worker.core.draws.result import close
from worker.core.events.answers import decode_acceptance
from worker.core.games.catalog import builtin_rules

SOON = 20  # seconds on sale: long enough to buy tickets on a busy machine


@pytest.fixture
def relay(site):
    with Relay() as relay:
        site.configure(**relay.settings(delay_seconds=30))
        yield relay


def end_sale(site, draw, **options):
    return site.ask("draws", "close", draw["draw_id"], **options)


def assert_refunded(site, draw, tickets):
    record = await_finish(site, draw)
    assert record["state"] == "cancelled"
    refunds = [(r["bet_id"], r["reason"], r["refund"]) for r in of_draw(site.rejections(), draw)]
    assert sorted(refunds) == sorted((t["bet_id"], "draw_cancelled", True) for t in tickets)
    assert of_draw(site.payouts(), draw) == []
    return record


def close_as_0_2_0_did(site, draw):
    """It asked no relay, and its record lacks the fields that came later."""

    async def reveal():
        async with open_vault(site.settings) as (_, vault):
            return await vault.disclose(await vault.reveal(draw["commitment"], None))

    sold = [decode_acceptance(record.value) for record in site.kafka.read(site.topics.accepted)]
    entries = sorted(
        (entry_of(t) for t in sold if t.draw_id == draw["draw_id"]), key=lambda e: e.number
    )
    opened, rules = decode_draw(json.dumps(draw)), builtin_rules()[draw["game"]]
    closed = close(opened, rules, entries, len(entries), asyncio.run(reveal()), datetime.now(UTC))
    ((key, _),), step = step_record(closed).items(), msgspec.to_builtins(closed)
    step["beacon"] = {name: step["beacon"][name] for name in ("chain", "round", "signature")}
    records = list_records(draw["draw_id"], entries) | {key: json.dumps(step)}
    site.kafka.send(site.topics.draws, [(k.encode(), v.encode()) for k, v in records.items()])


def test_no_draw_opens_until_a_relay_proves_the_key_and_the_clock(site, relay):
    schedule = ("draws", "schedule", "--game", "keno80.v1", "--currency", "EUR", "--every", "1h")
    with Relay() as other:
        for changes, cause in (
            ({"beacon_key": other.key}, "FAIRSETTLE_BEACON_KEY"),
            ({"beacon_key": "ab" * 96}, "FAIRSETTLE_BEACON_KEY"),
            ({"beacon_genesis": relay.genesis - 600}, "FAIRSETTLE_BEACON_GENESIS"),
            ({"beacon_period": 3}, "FAIRSETTLE_BEACON_PERIOD"),
            ({"beacon_url": f"{relay.url}/elsewhere"}, "answers 404"),
        ):
            assert cause in open_draw(site, expect=2, **changes)
            assert cause in site.ask(*schedule, expect=2, **changes)
    relay.ahead_seconds = 60
    assert "clock" in open_draw(site, expect=2)
    assert "clock" in site.doctor(expect=1)["draws"]
    assert site.sql("SELECT FROM draws") == site.sql("SELECT FROM seeds") == []


def test_a_draw_plays_only_if_a_relay_shows_that_its_fixed_list_came_before_the_round(site, relay):
    site.start_worker()
    late, timely = (open_draw(site, closes_in="5m") for _ in range(2))
    buy(site, timely)

    relay.ahead_seconds = 400  # the round is public, and our clock says that the sale goes on
    tickets, listed = buy(site, late), []
    key = f"list/{late['draw_id']}/0000".encode()
    relay.on_request = lambda: listed.append(
        key in {record.key for record in site.kafka.read(site.topics.draws)}
    )
    assert end_sale(site, late)["state"] == "cancelled"
    record = assert_refunded(site, late, tickets)
    assert (record["server_seed"], set(listed)) == (None, {True})
    assert "beacon round" in record["cancelled_because"]

    relay.ahead_seconds, relay.on_request = 0, lambda: None
    relay.mood = "down"
    assert "the sale has ended" in end_sale(site, timely, expect=2)
    assert show(site, timely)["server_seed"] is None
    assert "no longer be cancelled" in site.ask("draws", "cancel", timely["draw_id"], expect=2)
    relay.mood = "honest"
    witnessed = end_sale(site, timely)["beacon"]["latest_at_close"]
    assert witnessed["signature"] == relay.signature(witnessed["round"])
    assert site.replay()["differences"] == {}


def test_a_draw_that_0_2_0_closed_plays_unless_its_key_is_provably_wrong(site, relay):
    site.configure(beacon_delay=5, beacon_url=f"{relay.url}/v2/beacons/ours")
    site.start_worker()
    with Relay(genesis=relay.genesis) as mistaken, Relay(genesis=relay.genesis - 7) as unrelated:
        stuck = open_draw(site, **mistaken.settings(30))
        sound, unlucky = open_draw(site, closes_in=f"{SOON}s"), open_draw(site)
        tickets = {draw["draw_id"]: buy(site, draw) for draw in (sound, stuck, unlucky)}
        site.stop_workers()
        for draw in (sound, stuck, unlucky):
            close_as_0_2_0_did(site, draw)
        site.start_worker()

        def cancel(draw, expect=2, **settings):
            return site.ask("draws", "cancel", draw["draw_id"], expect=expect, **settings)

        for url in (mistaken.url, unrelated.url, f"{relay.url},{mistaken.url}"):
            assert "no longer be cancelled" in cancel(stuck, beacon_url=url)
        assert "no longer be cancelled" in cancel(unlucky)
        assert_paid_rightly(site, await_finish(site, sound), tickets[sound["draw_id"]])
        # That key has now signed a draw, so no relay's word against it counts.
        assert "no longer be cancelled" in cancel(unlucky, beacon_url=mistaken.url)

    assert cancel(stuck, expect=0)["state"] == "cancelled"
    record = assert_refunded(site, stuck, tickets[stuck["draw_id"]])
    (entry,) = (e for e in site.ask("log")["entries"] if e["action"] == "draws cancel")
    assert entry["after"]["public_key"] == record["beacon"]["real_chain"]["public_key"] == relay.key
    checked = verify(site, record)
    assert (checked["ok"], "relay's word" in checked["warning"]) == (True, True)
    assert site.replay()["differences"] == {}


def test_a_draw_on_sale_with_a_wrong_key_is_refunded_by_itself(site, relay):
    site.start_worker()
    with Relay(genesis=relay.genesis) as mistaken:
        draw = open_draw(site, closes_in=f"{SOON // 2}s", **mistaken.settings(3))
    tickets = buy(site, draw)
    assert await_step(site, draw, 1)["state"] == "cancelled"
    assert_refunded(site, draw, tickets)
