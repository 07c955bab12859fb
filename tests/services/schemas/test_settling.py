"""Avro and Protobuf bets through a worker, a replay and a rebuild."""

import time
from collections import Counter

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference

from tests.conftest import needing
from tests.faults.derive import derive
from tests.harness.registries import Apicurio, Front, find_apicurio
from tests.harness.serializers import BET_PROTO, Serializer, for_protobuf
from tests.harness.wallet import cancel_of, on_contract_2
from tests.services.draws import steps as draws
from tests.services.history.steps import dry_run, rows, skip, wait_for_hold
from worker.local.process import holds_within
from worker.services.writer_schemas import REFUSALS_PER_SECOND

WHY = ("--reason", "a test")
VERDICTS = (
    "SELECT bet_id, reason, payout_minor FROM verdicts ORDER BY source_partition, source_offset"
)


@pytest.fixture
def front(site):
    with Front() as registry:
        site.configure(schema_registry_url=registry.url)
        site.seat(3)
        yield registry


def bets(site, count, **changes):
    return [on_contract_2(site.wallet.bet(), **changes) for _ in range(count)]


def assert_paid(site, sent):
    """Each of these bets, once, with the amount that the tests' own derivation gives."""
    payouts = [p for p in site.payouts() if p["type"] == "payout" and "draw_id" not in p]
    secrets = {name: row["server_seed"] for name, row in site.wallet.seeds.items()}
    assert sorted((p["bet_id"], p["outcome"], int(p["amount_minor"])) for p in payouts) == sorted(
        (bet["bet_id"], outcome, bet["stake_minor"] * pay100 // 100)
        for bet in sent
        for outcome, pay100 in [derive(secrets[bet["server_seed_hash"]], bet)]
    )


def test_real_serializers_bets_are_paid_through_a_real_registry(site, tmp_path):
    with needing("Apicurio"):
        program = find_apicurio()
    site.seat(3)
    with Apicurio(*program, tmp_path) as registry:
        site.configure(schema_registry_url=registry.url)
        worker, client = site.start_worker(), registry.client
        sent = Serializer(client, "avro").place(site, bets(site, 20))
        sent += Serializer(client, "protobuf").place(site, bets(site, 20), 1)
        # Java's serializer registers text. Here the bet is the second message, and has an import.
        client.register_schema("own/tag.proto", Schema("message Tag {}", "PROTOBUF"))
        first = 'import "own/tag.proto"; message First { Tag tag = 1; } message Bet'
        tag = SchemaReference("own/tag.proto", "own/tag.proto", 1)
        text = Schema(BET_PROTO.replace("message Bet", first), "PROTOBUF", [tag])
        prefix = b"\0" + client.register_schema("text", text).to_bytes(4) + b"\2\2"
        sent += bets(site, 1)
        site.send([(None, prefix + for_protobuf(sent[-1]).SerializeToString(), 0)])
        site.send([(None, b"\0\0\0\1\0\2", 0)])
        site.drain()
        assert site.doctor()["registry"] == f"ok: {registry.url} answers; schemas kept: 3"
    assert_paid(site, sent)
    assert "id 256, which is not in the schema registry" in site.rejections()[0]["detail"]
    site.send([(None, b"\0\0\0\1\1\2", 0)])
    wait_for_hold(worker, "registry_unavailable")
    assert site.replay()["differences"] == {}


def test_binary_bets_follow_the_rules_of_json_and_outlive_the_registry(site, front):
    site.start_worker()
    draw, sent, refunds = draws.open_draw(site), [], {}
    for format in ("avro", "protobuf"):
        for by_header in (False, True):
            write = Serializer(front.client, format, by_header)
            first, second, lost, flawed, late = bets(site, 5, metadata={"b": "1", "a": "2"})
            site.place([first], 0)
            odd = cancel_of(lost), lost, flawed | {"currency": "€"}
            write.place(site, [first, second, *odd, late | {"expires_at": "2020-01-01T00:00:00Z"}])
            site.place([second], 0)
            write.place(site, [draws.ticket(draw, len(sent))], 1)
            sent += first, second
            reasons = ("cancelled", "invalid_field", "expired")
            refunds |= zip((b["bet_id"] for b in (lost, flawed, late)), reasons, strict=True)
    site.drain()
    site.ask("draws", "close", draw["draw_id"])
    draws.await_finish(site, draw)
    assert_paid(site, sent)
    assert [(r["bet_id"], r["reason"]) for r in site.rejections()] == list(refunds.items())
    assert sum("draw_id" in payout for payout in site.payouts()) == 4
    # The monitor tests the rounds of the cancelled and the expired bets.
    assert holds_within(60, lambda: len(site.sql("SELECT FROM refunded_rounds")) == 8)
    assert set(Counter(front.asked).values()) == {1}

    front.status, front.asked = 503, []
    site.kafka.delete_topics(site.topics.schemas)
    site.ask("migrate")
    assert holds_within(60, lambda: len(site.kafka.read(site.topics.schemas)) >= 4)
    site.stop_workers()
    before = rows(site, VERDICTS)
    site.lose_database()
    site.replay("--apply", *WHY, expect=None)
    assert rows(site, VERDICTS) == before
    assert len(site.sql("SELECT FROM writer_schemas")) == 4
    assert site.replay()["differences"] == {}
    site.start_worker()
    later = write.place(site, bets(site, 2))
    site.drain()
    assert_paid(site, sent + later)
    player = ("--wallet", "main", "--player", second["player_id"])
    site.ask("void", *player, "--apply", *WHY)
    assert second["bet_id"] in {p["bet_id"] for p in site.payouts() if p["type"] == "adjustment"}
    site.ask("archive", "--before", "2099-01-01", "--to", site.archive, "--apply", *WHY)
    site.ask("erase", *player, "--apply", *WHY)
    assert site.replay()["differences"] == {}
    assert front.asked == []


def test_a_registry_that_fails_holds_one_partition_at_that_bet(site, front):
    worker = site.start_worker(schema_registry_url=front.url.replace("//", "//key:hush@"))
    sent = site.place(bets(site, 2), 0)
    front.awake.clear()
    held = Serializer(front.client, "avro").place(site, bets(site, 2)) + site.place(
        bets(site, 1), 0
    )
    assert holds_within(60, lambda: front.asked)
    sent += site.place(bets(site, 2), 1)
    assert holds_within(60, lambda: len(site.payouts()) == 4)
    front.awake.set()
    wait_for_hold(worker, "registry_unavailable")
    assert "refuses our login" in worker.output()
    assert worker.metric("held") == {("0", "registry_unavailable"): 1}
    assert_paid(site, sent)
    assert site.doctor(1, schema_registry_url=f"{front.url}/x")["registry"].startswith("failed")

    front.login = "Basic a2V5Omh1c2g="
    site.drain()
    assert_paid(site, sent + held)
    assert site.rejections() == []
    assert "hush" not in worker.output()
    assert front.login[6:] not in worker.output()


def test_a_message_that_was_refused_unread_keeps_its_verdict(site, front):
    writers = [Serializer(front.client, "avro", by_header) for by_header in (False, True)]
    refused = bets(site, 2)
    site.start_worker(schema_registry_url="")
    writers[0].place(site, refused[:1])
    site.drain()
    site.stop_workers()
    with Front() as empty:
        site.start_worker(schema_registry_url=empty.url)
        writers[1].place(site, refused[1:])
        site.drain()
        site.stop_workers()
    assert [r["reason"] for r in site.rejections()] == ["malformed"] * 2
    assert "FAIRSETTLE_SCHEMA_REGISTRY_URL" in site.rejections()[0]["detail"]

    # A replay answers bets that no worker saw, and keeps their schemas first.
    sent = [bet for write in writers for bet in write.place(site, bets(site, 1))]
    skip(site, [])
    assert dry_run(site)["differences"]["unanswered"] == 2
    assert site.kafka.read(site.topics.schemas) == []
    site.replay("--apply", *WHY, expect=None)
    assert len(site.kafka.read(site.topics.schemas)) == 2
    site.lose_database()
    site.replay("--apply", *WHY, expect=None, schema_registry_url="")
    assert site.replay()["differences"] == {}
    assert_paid(site, sent)

    # With schemas kept, no setting is a hold, and `none` is the way out of it.
    worker = site.start_worker(schema_registry_url="")
    sent += writers[0].place(site, refused[:1])
    site.send([(None, b"\0\0\0\1\0\2", 0)])
    wait_for_hold(worker, "registry_unavailable")
    assert_paid(site, sent)
    site.stop_workers()
    site.start_worker(schema_registry_url="none")
    site.drain()
    assert [r["reason"] for r in site.rejections()] == ["malformed"] * 3

    # With their events gone, the rows are held against their messages, which could now be read.
    site.kafka.expire(site.topics.rejected, site.kafka.ends(site.topics.rejected))
    assert site.replay()["differences"] == {}

    # A registry that gives a kept id to another schema shows in `doctor`.
    with Front() as other:
        other.client.register_schema("other", Schema('"int"', "AVRO"))
        assert (
            "not the one that is kept" in site.doctor(1, schema_registry_url=other.url)["registry"]
        )


def test_an_unread_message_is_erased_and_unknown_ids_are_asked_about_sparingly(site, front):
    player_id, ids = "7f1c9e0a-55d2-4b6e-9a41-0c3d2e8b6f17", range(100, 160)
    site.import_seeds([site.wallet.new_seed(player_id)])
    payload = Serializer(front.client, "avro")(on_contract_2(site.wallet.bet(player_id)))[5:]
    site.start_worker()
    began = time.monotonic()
    site.send((None, b"\0" + n.to_bytes(4) + payload, 0) for n in ids for _ in range(3))
    site.drain()
    assert len(front.asked) == len(ids)
    assert time.monotonic() - began > (len(ids) - 1) / REFUSALS_PER_SECOND
    naming = "SELECT FROM verdicts WHERE position($1 IN raw) > 0"
    assert len(site.sql(naming, player_id.encode())) == 3 * len(ids)
    site.ask("erase", "--wallet", "main", "--player", player_id, "--apply", *WHY)
    assert site.sql(naming, player_id.encode()) == []
    assert site.replay()["differences"] == {}
