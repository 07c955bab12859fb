"""Record batches byte by byte, for what other languages' clients send and Python's will not."""

import asyncio
import struct

from aiokafka.client import AIOKafkaClient
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.util import calc_crc32c, encode_varint


def record_batch(records, timestamp_ms):
    """Each record is (key, value, headers), and each header is (name, value)."""
    body = b""
    for place, (key, value, headers) in enumerate(records):
        record = b"\0" + _varint(0) + _varint(place) + _sized(key) + _sized(value)
        record += _varint(len(headers)) + b"".join(_sized(n) + _sized(v) for n, v in headers)
        body += _sized(record)
    count, no_producer = len(records), (-1, -1, -1)
    head = struct.pack(">hiqqqhii", 0, count - 1, timestamp_ms, timestamp_ms, *no_producer, count)
    checked = head + body
    return struct.pack(">qiibI", 0, len(checked) + 9, -1, 2, calc_crc32c(checked)) + checked


def append(site, partition, batch):
    answer = _ask(
        site, ProduceRequest(None, -1, 30_000, [(site.topics.bets, [(partition, batch)])])
    )
    assert answer[1] == 0, f"the broker refused the batch with error {answer[1]}"


def stored_codec(site, partition, offset):
    """How the batch that holds the offset is compressed in the broker's log."""
    wanted = [(site.topics.bets, [(partition, offset, 2**20)])]
    batch = _ask(site, FetchRequest(500, 1, 2**20, 0, wanted))[-1]
    codec = ["none", "gzip", "snappy", "lz4", "zstd"][batch[22] & 7]
    return "xerial" if batch[61:].startswith(b"\x82SNAPPY\0") else codec


def _ask(site, request):
    async def ask():
        client = AIOKafkaClient(bootstrap_servers=site.env["FAIRSETTLE_KAFKA"])
        try:
            await client.bootstrap()
            return await client.send(client.get_random_node(), request)
        finally:
            await client.close()

    ((_, (answer,)),) = asyncio.run(ask()).topics
    return answer


def _varint(number):
    written = bytearray()
    encode_varint(number, written.append)
    return bytes(written)


def _sized(data):
    return _varint(-1) if data is None else _varint(len(data)) + data
