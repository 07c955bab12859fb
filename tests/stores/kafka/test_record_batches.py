"""From the bytes of a fetch to committed messages. No server is needed."""

import gzip
import struct
import tracemalloc

import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inputs import wire
from worker.core.events.bet import MAX_KEPT_BYTES
from worker.stores.kafka.record_batches import UnreadableBatchError
from worker.stores.kafka.records import Fetched, unpack

RECORDS = [(b"key", b"first"), (None, None), (b"", b"x" * 300, [(b"\xff", None)])]
VALUES = [(0, b"first"), (1, None), (2, b"x" * 300)]
BODY = wire.body_of(RECORDS)
TRANSACTIONAL, CONTROL = 0x10, 0x20
PACKED = {
    "none": ("none", bytes),
    "gzip": ("gzip", gzip.compress),
    "raw snappy": ("snappy", cramjam.snappy.compress_raw),
    "xerial": ("snappy", wire.xerial),
    "xerial, little-endian": ("snappy", lambda body: wire.xerial(body, "<")),
    "xerial, joined": ("snappy", lambda body: wire.xerial(body[:9]) + wire.xerial(body[9:])),
    "lz4": ("lz4", cramjam.lz4.compress),
    "zstd": ("zstd", cramjam.zstd.compress),
}


def batches(data, start=0, end=10**6, size=100, aborted=()):
    return unpack(Fetched(data, list(aborted)), start, end, size)


def values(*arguments, **options):
    return [(m.offset, m.value) for b in batches(*arguments, **options) for m in b.messages]


def one(value, offset, **options):
    return wire.framed(wire.encoded(None, value), 1, offset=offset, **options)


def marker(offset, producer, commits):
    body = wire.encoded(struct.pack(">hh", 0, commits), b"")
    return wire.framed(body, 1, offset=offset, flags=TRANSACTIONAL | CONTROL, producer=producer)


@pytest.mark.parametrize(("codec", "pack"), PACKED.values(), ids=PACKED)
def test_every_compression_gives_the_same_records(codec, pack):
    assert values(wire.framed(bytes(pack(BODY)), 3, codec)) == VALUES


@pytest.mark.parametrize(("codec", "pack"), PACKED.values(), ids=PACKED)
def test_a_huge_value_is_cut_and_a_huge_key_or_header_costs_nothing(codec, pack):
    huge = b"x" * (MAX_KEPT_BYTES + 1000)
    records = [(None, huge), (huge, b"keyed"), (None, b"headed", [(b"h", huge)]), (huge, None)]
    data = wire.framed(bytes(pack(wire.body_of(records))), 4, codec)
    assert values(data) == list(enumerate([huge[:MAX_KEPT_BYTES], b"keyed", b"headed", None]))


def test_a_bomb_is_never_in_memory_whole():
    data = wire.around_a_bomb((None, b"before"), 200, (None, b"after"))
    tracemalloc.start()
    sizes = [len(value) for _, value in values(data)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sizes == [6, MAX_KEPT_BYTES, 5]
    assert peak < 20 * 10**6


@pytest.mark.parametrize(("codec", "pack"), PACKED.values(), ids=PACKED)
def test_a_batch_too_large_to_expand_at_once_gives_the_same_records(codec, pack):
    records = [*RECORDS, *[(b"key", b"x" * (MAX_KEPT_BYTES // 2))] * 2, *RECORDS]
    data = wire.framed(bytes(pack(wire.body_of(records))), len(records), codec)
    assert values(data) == list(enumerate(value for _, value, *_ in records))


def test_records_that_share_an_offset_are_counted():
    assert values(wire.sharing_an_offset(RECORDS)) == VALUES


def test_a_compacted_batch_keeps_its_gaps():
    body = wire.encoded(None, b"a", offset_delta=1) + wire.encoded(None, b"b", offset_delta=4)
    (batch,) = batches(wire.framed(body, 2, offset=10, span=7))
    assert ([m.offset for m in batch.messages], batch.end) == ([11, 14], 17)


def test_the_range_and_the_batch_size_cut_inside_a_record_batch():
    data = wire.framed(wire.body_of([(None, b"v")] * 10), 10)
    found = [([m.offset for m in b.messages], b.end) for b in batches(data, 2, 7, 3)]
    assert found == [([2, 3, 4], 5), ([5, 6], 7)]


def test_a_batch_cut_short_by_the_fetch_is_left_for_the_next():
    assert [batch.end for batch in batches(one(b"a", 0) + one(b"b", 1)[:-1])] == [1]


def test_only_the_aborted_transaction_is_hidden():
    first, second = ({"flags": TRANSACTIONAL, "producer": number} for number in (7, 8))
    data = one(b"aborted", 0, **first) + one(b"kept", 1, **second) + marker(2, 7, False)
    data += one(b"again", 3, **first) + marker(4, 8, True) + marker(5, 7, True)
    assert values(data, aborted=[(7, 0)]) == [(1, b"kept"), (3, b"again")]
    assert [batch.end for batch in batches(data, aborted=[(7, 0)])] == [6]


@pytest.mark.parametrize(
    "damaged",
    [
        one(b"bad", 1)[:-2] + b"!!",
        wire.framed(b"not gzip", 1, "gzip", offset=1),
        wire.framed(b"not zstd", 1, "zstd", offset=1),
        wire.framed(b"", 1, offset=1),
        wire.framed(wire.encoded(None, b"bad")[:-1], 1, offset=1),
        wire.framed(b"\0", 1, offset=1, flags=7),
        wire.framed(b"\x14\0\0\0\xfe\xff\xff\xff\x0f\0\0", 1, offset=1),
    ],
    ids=["checksum", "gzip", "zstd", "no records", "record cut short", "unknown codec", "2 GB key"],
)
def test_damage_is_reported_at_its_offset_after_all_that_precedes_it(damaged):
    reading = batches(one(b"good", 0) + damaged + one(b"later", 2))
    batch = next(reading)
    assert ([m.value for m in batch.messages], batch.end) == ([b"good"], 1)
    with pytest.raises(UnreadableBatchError) as raised:
        next(reading)
    assert raised.value.offset == 1


def test_records_beyond_the_count_are_damage_and_those_within_it_are_read():
    reading = batches(wire.framed(BODY + BODY, 3))
    assert [(m.offset, m.value) for m in next(reading).messages] == VALUES
    with pytest.raises(UnreadableBatchError):
        next(reading)


@given(st.integers(0, len(BODY)), st.binary(max_size=3), st.integers(0, 3))
def test_any_body_is_read_or_reported(at, inserted, removed):
    data = wire.framed(BODY[:at] + inserted + BODY[at + removed :], 3)
    try:
        offsets = [offset for offset, _ in values(data)]
    except UnreadableBatchError:
        return
    assert offsets == [0, 1, 2]
