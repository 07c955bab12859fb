"""Opens a record batch's body as a stream, so that no batch has to fit in memory once expanded."""

import gzip
import io
import sys
from typing import IO, cast

import cramjam
import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_XERIAL_MAGIC = b"\x82SNAPPY\0"
_XERIAL_HEADER_BYTES = 16


def _open_snappy(body: IO[bytes]) -> IO[bytes]:
    """Decompresses snappy in memory, which is safe: it cannot expand more than 22 times.

    Java frames snappy in blocks, behind a header. Like Java, this ignores the header's two version
    numbers, which some clients write little-endian, and lets the header come again between blocks.
    """
    data = body.read()
    if not data.startswith(_XERIAL_MAGIC):
        return io.BytesIO(cramjam.snappy.decompress_raw(data))
    expanded, at = bytearray(), 0
    while at < len(data):
        if data.startswith(_XERIAL_MAGIC, at):
            at += _XERIAL_HEADER_BYTES
            continue
        start = at + 4
        at = start + int.from_bytes(data[at:start])
        expanded += cramjam.snappy.decompress_raw(data[start:at])
    return io.BytesIO(expanded)


def expand(codec: int, body: bytes) -> IO[bytes]:
    """Opens a body for reading, given Kafka's number for its codec.

    Damaged data raises whatever error that codec's library uses.
    """
    stream = io.BytesIO(body)
    if codec == 0:
        return stream
    if codec == 2:
        return _open_snappy(stream)
    opener = {1: gzip.open, 3: lz4.frame.open, 4: zstd.open}[codec]
    # The buffer is in C, and records are read a few bytes at a time.
    return cast(IO[bytes], io.BufferedReader(opener(stream)))
