"""Record batches byte by byte, for what other languages' clients send and Python's will not."""

import struct

import cramjam
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.util import calc_crc32c, encode_varint

from tests.harness.raw_requests import ask
from worker.stores.kafka.compression import zstd

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")


def encoded(key, value, headers=(), offset_delta=0):
    """One record. Each header is (name, value)."""
    record = b"\0" + _varint(0) + _varint(offset_delta) + _sized(key) + _sized(value)
    record += _varint(len(headers)) + b"".join(_sized(n) + _sized(v) for n, v in headers)
    return _sized(record)


def body_of(records):
    """Each record is (key, value) or (key, value, headers)."""
    return b"".join(encoded(*record, offset_delta=n) for n, record in enumerate(records))


def framed(body, count, codec="none", timestamp_ms=0, offset=0, span=None, flags=0, producer=-1):
    """A batch round a body that is already compressed. `span` is how many offsets it takes."""
    attributes, times = CODECS.index(codec) | flags, (timestamp_ms, timestamp_ms)
    head = struct.pack(
        ">hiqqqhii", attributes, (span or count) - 1, *times, producer, -1, -1, count
    )
    checked = head + body
    return struct.pack(">qiibI", offset, len(checked) + 9, -1, 2, calc_crc32c(checked)) + checked


def record_batch(records, timestamp_ms):
    return framed(body_of(records), len(records), timestamp_ms=timestamp_ms)


def xerial(body, byte_order=">"):
    """Snappy as Java frames it. Some Node and Go clients write the versions little-endian."""
    block = bytes(cramjam.snappy.compress_raw(body))
    versions = struct.pack(f"{byte_order}ii", 1, 1)
    return b"\x82SNAPPY\0" + versions + struct.pack(">i", len(block)) + block


def sharing_an_offset(records):
    return framed(b"".join(encoded(*record) for record in records), len(records))


def little_endian_snappy(records):
    return framed(xerial(body_of(records), "<"), len(records), "snappy")


def around_a_bomb(before, megabytes, after):
    """Three records in a few kilobytes of zstd. The second's value is that many megabytes."""
    size, packer = megabytes * 10**6, zstd.ZstdCompressor()
    head = b"\0" + _varint(0) + _varint(1) + _sized(None) + _varint(size)
    parts = [encoded(*before), _varint(len(head) + size + 1), head, *[b"x" * 10**6] * megabytes]
    parts += [_varint(0), encoded(*after, offset_delta=2)]
    return framed(b"".join(map(packer.compress, parts)) + packer.flush(), 3, "zstd")


def append(site, partition, batch):
    request = ProduceRequest(None, -1, 30_000, [(site.topics.bets, [(partition, batch)])])
    error_code = _ask_leader(site, partition, request)[1]
    assert error_code == 0, f"the broker refused the batch with error {error_code}"


def stored_codec(site, partition, offset, topic=None):
    """How the batch that holds the offset is compressed in the broker's log."""
    wanted = [(topic or site.topics.bets, [(partition, offset, 2**20)])]
    batch = _ask_leader(site, partition, FetchRequest(500, 1, 2**20, 0, wanted))[-1]
    return "xerial" if batch[61:].startswith(b"\x82SNAPPY\0") else CODECS[batch[22] & 7]


def _ask_leader(site, partition, request):
    topic = site.kafka.admin.list_topics(timeout=60).topics[site.topics.bets]
    response = ask(site.env["FAIRSETTLE_KAFKA"], request, topic.partitions[partition].leader)
    ((_, (answer,)),) = response.topics
    return answer


def _varint(number):
    written = bytearray()
    encode_varint(number, written.append)
    return bytes(written)


def _sized(data):
    return _varint(-1) if data is None else _varint(len(data)) + data
