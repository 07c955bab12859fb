"""A place in a wallet's feed of answers. It is Kafka's offsets, so it outlasts the ledger."""

import base64
import zlib
from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct

from worker.core.events.fields import FieldError

_Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_CHECKSUM_BYTES = 4

Place = tuple[int, int]
"""A topic's number in the feed, and one of its partitions."""


class Extent(NamedTuple):
    """What a topic has now. Each list has an offset for every partition."""

    topic_id: str
    starts: list[int]
    ends: list[int]


class Cursor(Struct, array_like=True):
    topic_ids: list[str]
    offsets: list[list[_Count]]
    """By topic and partition, the next offset to read."""
    turn: _Count = 0
    """Counts the pages that were full, so that each begins with another partition."""

    @classmethod
    def oldest(cls, extents: Sequence[Extent]) -> Self:
        return cls([each.topic_id for each in extents], [list(each.starts) for each in extents])

    def is_wider_than(self, extents: Sequence[Extent]) -> bool:
        """Whether it knows more partitions. A topic cannot shrink, so the extents are stale."""
        known = zip(self.topic_ids, self.offsets, extents, strict=True)
        return any(name == now.topic_id and len(own) > len(now.ends) for name, own, now in known)

    def fitted_to(self, extents: Sequence[Extent]) -> tuple["Cursor", bool]:
        """Returns the nearest cursor that the topics have, and whether it skips or repeats nothing.

        A partition that was added since is read from its first offset.
        """
        fitted, is_whole = Cursor.oldest(extents), True
        fitted.turn = self.turn
        for topic, (topic_id, starts, ends) in enumerate(extents):
            known = self.offsets[topic]
            if topic_id != self.topic_ids[topic] or len(known) > len(ends):
                is_whole = False
                continue
            for partition, offset in enumerate(known + [0] * (len(ends) - len(known))):
                if starts[partition] <= offset <= ends[partition]:
                    fitted.offsets[topic][partition] = offset
                else:
                    is_whole = False
        return fitted, is_whole

    def unread(self, extents: Sequence[Extent]) -> list[Place]:
        """The places that have more, in the order to read them. The first topic's come first."""
        first, *others = [
            [(topic, p) for p, end in enumerate(extent.ends) if self.offsets[topic][p] < end]
            for topic, extent in enumerate(extents)
        ]
        rest = [place for places in others for place in places]
        return _rotated(first, self.turn) + _rotated(rest, self.turn)

    def write(self, wallet_id: str) -> str:
        """Gives text that needs no escaping in a URL, and that only this wallet's feed reads."""
        body = msgspec.msgpack.encode(self)
        return base64.urlsafe_b64encode(_checksum(wallet_id, body) + body).decode().rstrip("=")


def read_cursor(text: object, wallet_id: str, topics: int) -> Cursor:
    try:
        data = base64.urlsafe_b64decode(f"{text}==")
        checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        if checksum == _checksum(wallet_id, body):
            cursor = msgspec.msgpack.decode(body, type=Cursor)
            if len(cursor.topic_ids) == len(cursor.offsets) == topics:
                return cursor
    except (ValueError, msgspec.DecodeError):
        pass
    raise FieldError("is not one that this wallet's feed gave; pass it on unchanged")


def _checksum(wallet_id: str, body: bytes) -> bytes:
    return zlib.crc32(wallet_id.encode() + body).to_bytes(_CHECKSUM_BYTES)


def _rotated(places: list[Place], turn: int) -> list[Place]:
    at = turn % len(places) if places else 0
    return places[at:] + places[:at]
