"""Avro and Protobuf are read by the same rules as JSON."""

import json
import sys
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from io import BytesIO
from uuid import UUID

import fastavro
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.events.test_erasure import erasure, scrub
from tests.core.settlement.test_decide import settle
from tests.harness.serializers import (
    BET_AVSC,
    BET_PROTO,
    Serializer,
    compiled,
    for_avro,
    for_protobuf,
    message_class,
)
from worker.core.errors import HoldError
from worker.core.events.answers import Reason
from worker.core.events.bet import Bet, FlawedBet, Malformed, Ticket
from worker.core.events.binary import Binary, SchemaError, WriterSchema, reader_for
from worker.core.events.decode import read_bet
from worker.core.events.framing import Frame, frame_of
from worker.core.events.table import SLOTS

IDS = {"contract": 2, "wallet_id": "brand", "bet_id": "b-1", "player_id": "p-7"}
PLAY = IDS | {"game": "bingo75.v1", "stake_minor": 250, "currency": "EUR", "client_seed": "s"}
BET = PLAY | {"server_seed_hash": "ab" * 32, "nonce": 0}
AVRO = WriterSchema("avro", (BET_AVSC,))
NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)
reader = cache(reader_for)


def read(schema, payload):
    return read_bet(None, Binary(Frame("1", payload, len(payload)), reader(schema)))


def as_json(bet):
    return read_bet(json.dumps(bet).encode())


def written(schema, value):
    stream = BytesIO()
    fastavro.schemaless_writer(stream, schema, value)
    return stream.getvalue()


def record(*fields, name="R"):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields]}


def avro(*schemas):
    return WriterSchema("avro", tuple(map(json.dumps, schemas)))


def avro_with(name, kind, value):
    """Reads a bet that has one field of another type."""
    types = {key: "long" if type(each) is int else "string" for key, each in BET.items()}
    schema = record(*(types | {name: kind}).items())
    return read(avro(schema), written(schema, BET | {name: value}))


def shipped(format, bet):
    if format == "avro":
        return AVRO, written(json.loads(BET_AVSC), for_avro(bet))
    return compiled(BET_PROTO), b"\0" + for_protobuf(bet).SerializeToString()


def assert_refunded(reading, detail):
    assert isinstance(reading, FlawedBet), reading
    assert (reading.wallet_id, reading.bet_id, reading.reason) == ("brand", "b-1", "invalid_field")
    assert detail in reading.detail


EACH_FORMAT = pytest.mark.parametrize("format", ["avro", "protobuf"])
EXTRAS = {"placed_at": "2026-01-31T12:00:00.000123Z", "expires_at": "1971-01-01T00:00:00Z"}
EXTRAS |= {"round_id": "r", "funding": "bonus", "metadata": {"a": "1", "b": "ü", "c": ""}}
MESSAGES = [
    (Bet, BET),
    (Bet, BET | EXTRAS | {"stake_minor": str(10**30), "nonce": 2**53 - 1, "picks": [9, 3]}),
    (Ticket, PLAY | {"draw_id": "d-1"}),
    (Ticket, PLAY | {"draw_id": "d-1", "cards": 6}),
    (FlawedBet, IDS | {"type": "cancel"}),
    (FlawedBet, BET | {"type": "cancel"}),
    (FlawedBet, BET | {"stake_minor": "-5"}),
    (FlawedBet, BET | {"nonce": -1, "currency": "€"}),
    (FlawedBet, BET | {"cards": 2}),
    (FlawedBet, PLAY | {"server_seed_hash": "ab" * 32}),
    (Malformed, BET | {"wallet_id": "w" * 200}),
]


@EACH_FORMAT
@pytest.mark.parametrize("by_header", [False, True])
def test_what_the_real_serializers_write_reads_as_its_json_does(format, by_header):
    write = Serializer(SchemaRegistryClient.new_client({"url": "mock://"}), format, by_header)
    schema = AVRO if format == "avro" else compiled(BET_PROTO)
    for kind, bet in MESSAGES:
        frame = frame_of(write(bet), dict(write.headers).get("__value_schema_id"))
        assert frame.schema_id.isdigit() != by_header
        reading = read_bet(None, Binary(frame, reader(schema)))
        assert (type(reading), reading) == (kind, as_json(bet))


def test_the_shipped_schemas_have_every_field():
    assert {field["name"] for field in json.loads(BET_AVSC)["fields"]} == set(SLOTS)
    assert set(message_class(compiled(BET_PROTO)).DESCRIPTOR.fields_by_name) == set(SLOTS)


def test_json_and_unframed_bytes_need_no_schema():
    prefix, header = b"\0\0\0\0\x07", b"\1" + bytes(16)
    for text in (b'{"a": 1}', b'\xef\xbb\xbf\n{ "a": "\1"}', b'"{\\"a\\": 1}"', b"{\1", b"no", b""):
        assert frame_of(prefix + text, None) is frame_of(text, header) is None
    assert frame_of(b"\x12\x03b-1", None) is frame_of(b"\x12\x03b-1", b"\1short") is None
    assert frame_of(prefix + b"\2", None) == Frame("7", b"\2", 6)
    assert frame_of(prefix + b"\2", b"\0\0\0\1\0\2\2") == Frame("256", b"\2\2" + prefix + b"\2", 6)


@pytest.mark.parametrize("kind", [{"type": "bytes"}, {"type": "fixed", "name": "F", "size": 16}])
def test_a_decimal_is_a_stake_only_with_no_decimal_places(kind):
    kind = kind | {"logicalType": "decimal", "precision": 35}
    assert avro_with("stake_minor", kind, Decimal(10**30)).stake_minor == 10**30
    for stake in ("2.50", "250.00"):
        found = avro_with("stake_minor", kind | {"scale": 2}, Decimal(stake))
        assert_refunded(found, "stake_minor must be a whole number")


def test_avros_other_types():
    uuid, logical = UUID(int=2**100), lambda name: {"type": "long", "logicalType": name}
    text = {"type": "string", "logicalType": "uuid"}
    assert avro_with("round_id", text, uuid).round_id == str(uuid)
    fixed = {"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"}
    assert avro_with("round_id", fixed, uuid.bytes).round_id == str(uuid)
    assert avro_with("expires_at", logical("timestamp-millis"), NOON).expires_at == NOON
    assert avro_with("expires_at", logical("timestamp-millis"), 5000).expires_at.second == 5
    assert avro_with("expires_at", logical("timestamp-millis"), -62135596800000) == as_json(BET)
    assert_refunded(avro_with("placed_at", logical("timestamp-millis"), 2**62), "placed_at must")
    assert_refunded(avro_with("placed_at", logical("local-timestamp-micros"), 5), "no time zone")
    assert avro_with("stake_minor", "double", 250.0) == as_json(BET)
    assert_refunded(avro_with("stake_minor", "float", 2.0**24 + 1), "must be a whole number")
    assert_refunded(avro_with("metadata", record(("x", "double"), name="M"), {"x": 1e999}), "NaN")
    assert_refunded(avro_with("client_seed", "bytes", b"s"), "client_seed must be a string")
    assert_refunded(avro_with("channel", "string", "web"), "contract 2 has no field 'channel'")


def test_avro_follows_references_and_namespaces():
    funding = {"type": "enum", "name": "Funding", "namespace": "a.b", "symbols": ["CASH", "FREE"]}
    schema = json.loads(BET_AVSC) | {"namespace": "a.b"}
    (field,) = (each for each in schema["fields"] if each["name"] == "funding")
    field |= {"type": funding, "default": "CASH"}
    payload = written(schema, BET | {"funding": "FREE"})
    for field["type"] in ("Funding", "a.b.Funding"):
        assert read(avro(funding, schema), payload).funding == "free"


@EACH_FORMAT
def test_a_damaged_bet_is_refunded_if_it_says_whose_it_is(format):
    schema, payload = shipped(format, BET)
    assert_refunded(read(schema, payload + b"\xf8\x07\x01"), "the message")
    assert_refunded(read(schema, payload + b"\xff"), "the message")
    assert_refunded(read(schema, payload[:-10]), "cut short")
    assert_refunded(read(schema, payload.replace(b"EUR", b"E\xffR")), "currency")
    assert_refunded(read(*shipped(format, BET | {"round_id": "r" * 70_000})), "keep it within")
    assert not any(isinstance(read(schema, payload[:end]), Bet) for end in range(1, len(payload)))


def test_a_bet_that_is_cut_before_its_wallet_is_not_refunded_to_the_default_one():
    schema = record(("bet_id", "string"), ("walletId", "string"))
    payload = written(schema, {"bet_id": "b-1", "walletId": "brand"})
    assert isinstance(read(avro(schema), payload[:-1]), Malformed)


def test_a_bet_inside_another_record_is_refunded():
    schema = record(("event", json.loads(BET_AVSC)))
    assert_refunded(read(avro(schema), written(schema, {"event": BET})), "inside another record")


@EACH_FORMAT
@given(at=st.integers(0, 120), cut=st.integers(0, 9), noise=st.binary(min_size=1, max_size=12))
def test_any_bytes_get_a_reading(format, at, cut, noise):
    schema, payload = shipped(format, BET | EXTRAS)
    reading = read(schema, payload[:at] + noise + payload[at + cut :])
    assert isinstance(reading, Bet | Ticket | FlawedBet | Malformed)


def doubling(times):
    schema = record(("a", "null"), name="R0")
    for n in range(times):
        schema = record(("a", schema), ("b", f"R{n}"), name=f"R{n + 1}")
    return schema


@pytest.mark.parametrize(
    ("texts", "why"),
    [
        ([record(("next", ["null", "R"]))], "contains itself"),
        ([record(("a", {"type": "array", "items": "null"}))], "takes up no bytes"),
        ([{"type": "array", "items": record()}], "takes up no bytes"),
        ([doubling(8), record(*((f"f{n}", "R8") for n in range(9)))], "over 2000 types"),
        ([doubling(12)], "levels deep"),
        ([record(("a", "Missing"))], "neither it nor its references"),
        ([{"type": "record"}], "not valid Avro"),
    ],
)
def test_an_avro_schema_that_could_cost_without_bound_is_refused(texts, why):
    with pytest.raises(SchemaError, match=why):
        reader_for(avro(*texts))


@pytest.mark.parametrize("null", ["null", {"type": "null"}])
def test_an_array_may_hold_optional_values(null):
    assert reader_for(avro(record(("a", {"type": "array", "items": [null, "string"]}))))


OWN = """
syntax = "proto3";
import "confluent/meta.proto";
import "confluent/type/decimal.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "google/type/money.proto";
enum Funding { FUNDING_UNSPECIFIED = 0; FUNDING_BONUS = 1; }
enum Currency { EUR = 0; JPY = 1; }
message First { string other = 1; }
message Second {
  map<string, string> takes_index_0 = 1;
  message Bet {
    int32 contract = 1; string walletId = 2; string betId = 3; string playerId = 4;
    string game = 5 [(confluent.field_meta).doc = "x"]; confluent.type.Decimal stakeMinor = 6;
    Currency currency = 7; string serverSeedHash = 8; string clientSeed = 9; uint64 nonce = 10;
    google.protobuf.Timestamp expiresAt = 11; Funding funding = 12; string drawId = 13;
    int32 cards = 14; google.protobuf.Struct metadata = 15;
    google.protobuf.Int64Value roundId = 16;
  }
}
"""


def own_protobuf(indexes=b"\x04\x02\x02", **changes):
    schema = compiled(OWN)
    names = {"contract": 2, "walletId": "brand", "betId": "b-1", "playerId": "p-7"}
    play = {"game": "bingo75.v1", "stakeMinor": {"value": b"\0\xfa"}, "clientSeed": "s"}
    fields = names | play | {"serverSeedHash": "ab" * 32} | changes
    return read(schema, indexes + message_class(schema, "Second.Bet")(**fields).SerializeToString())


def test_proto3s_zeros_are_unset_but_for_a_nonce_and_an_enum():
    assert own_protobuf() == as_json(BET)
    assert own_protobuf(serverSeedHash="", drawId="d-1") == as_json(PLAY | {"draw_id": "d-1"})
    assert own_protobuf(funding=1, currency=1, roundId={"value": 0}) == as_json(
        BET | {"funding": "bonus", "currency": "JPY", "round_id": 0}
    )
    assert_refunded(own_protobuf(currency=77), "currency must")


def test_protobufs_well_known_types():
    assert own_protobuf(expiresAt=NOON).expires_at == NOON
    assert_refunded(own_protobuf(stakeMinor={"value": b"\0\xfa", "scale": 2}), "whole number")
    metadata = {"z": [1.5, None, True], "a": {"b": "c"}}
    assert own_protobuf(metadata=metadata).metadata == '{"a":{"b":"c"},"z":[1.5,null,true]}'
    for _ in range(20):
        metadata = {"deeper": metadata}
    assert_refunded(own_protobuf(metadata=metadata), "metadata holds what JSON cannot")


@pytest.mark.parametrize("indexes", [b"\0", b"\x02\x04", b"\x04\x02\x01", b"\x01", b"\xff" * 12])
def test_indexes_that_name_another_message_or_none(indexes):
    assert isinstance(own_protobuf(indexes), Malformed)


def test_a_missing_library_is_a_hold(monkeypatch):
    monkeypatch.delitem(sys.modules, "worker.core.events.avro", raising=False)
    monkeypatch.setitem(sys.modules, "fastavro", None)
    with pytest.raises(HoldError, match="its `avro` extra") as raised:
        reader_for(AVRO)
    assert raised.value.reason == "extra_missing"


@EACH_FORMAT
@pytest.mark.parametrize("player_id", ["p-7", "Zoë Müller", str(UUID(int=5)), "x" * 128])
def test_an_erasure_finds_its_player_in_a_message_that_was_never_read(format, player_id):
    _, payload = shipped(format, BET | {"player_id": player_id})
    (refused,) = settle([b"\0\0\0\0\x07" + payload], 100)
    assert (refused.reason, refused.player_id) == (Reason.MALFORMED, None)
    theirs, anothers = (replace(erasure(each), reads_binary=True) for each in (player_id, "p-8"))
    assert scrub(refused, theirs).raw == b""
    assert scrub(refused, anothers) == refused


def test_an_erasure_of_an_older_release_changes_no_more_than_it_did():
    (refused,) = settle([b"\0\0\0\0\x07" + shipped("avro", BET | {"player_id": "x" * 40})[1]], 100)
    assert scrub(refused, erasure("x" * 40)) == refused
