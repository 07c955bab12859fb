"""Kafka's Metadata request at version 10, the first with topic ids, which aiokafka lacks.

A topic's id is the one sure sign that it was deleted and created again under the same name.
"""

from dataclasses import dataclass
from typing import Any

from aiokafka.errors import (
    IncompatibleBrokerVersion,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

_OPERATION_BITS = {"Read": 3, "Write": 4, "Alter": 7}

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_UUID = Schema(("high", Int64), ("low", Int64))
_BROKERS = CompactArray(("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)
_PARTITIONS = CompactArray(
    ("error_code", Int16),
    ("partition", Int32),
    ("leader", Int32),
    ("leader_epoch", Int32),
    ("replicas", CompactArray(Int32)),
    ("in_sync", CompactArray(Int32)),
    ("offline", CompactArray(Int32)),
    _TAGS,
)
_TOPICS = CompactArray(
    ("error_code", Int16),
    ("name", _TEXT),
    ("id", _UUID),
    ("is_internal", Boolean),
    ("partitions", _PARTITIONS),
    ("operations", Int32),
    _TAGS,
)


class _Response(Response):
    API_KEY = 3
    API_VERSION = 10
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", _BROKERS),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        ("topics", _TOPICS),
        ("operations", Int32),
        _TAGS,
    )


class _Request(RequestStruct):
    API_KEY = 3
    API_VERSION = 10
    FLEXIBLE_VERSION = True
    RESPONSE_TYPE = _Response
    SCHEMA = Schema(
        ("topics", CompactArray(("id", _UUID), ("name", _TEXT), _TAGS)),
        ("allow_auto_topic_creation", Boolean),
        ("include_cluster_operations", Boolean),
        ("include_topic_operations", Boolean),
        _TAGS,
    )


class DescribeTopic(Request[_Request]):
    API_KEY = 3

    def __init__(self, name: str, *, operations: bool = False) -> None:
        self._name = name
        self._operations = operations

    def prepare(self, versions: dict[int, tuple[int, int]]) -> _Request:
        try:
            request: _Request = super().prepare(versions)
        except NotImplementedError:
            raise IncompatibleBrokerVersion(
                "it has no topic ids (Metadata version 10), which takes Kafka 2.8 or later"
            ) from None
        return request

    def build(self, request_struct_class: type[_Request]) -> _Request:
        return request_struct_class([((0, 0), self._name, {})], False, False, self._operations, {})


@dataclass(frozen=True)
class TopicInfo:
    id: str
    leaders: dict[int, int]
    replicas: int
    """The fewest replicas that any partition has."""
    in_sync: int
    """The fewest replicas in sync on any partition. One with no leader has none."""

    @property
    def partitions(self) -> range:
        return range(len(self.leaders))


def topic_info(response: Any) -> TopicInfo | None:
    """Reads a DescribeTopic response. Returns None if there is no such topic."""
    ((error_code, name, (high, low), _, partitions, *_),) = response.topics
    if error_code == UnknownTopicOrPartitionError.errno:
        return None
    if error_code:
        raise for_code(error_code)(name)
    leaders = {partition: leader for _, partition, leader, *_ in partitions}
    replicas = min((len(nodes) for _, _, _, _, nodes, *_ in partitions), default=0)
    in_sync = min(
        (len(nodes) if leader >= 0 else 0 for _, _, leader, _, _, nodes, *_ in partitions),
        default=0,
    )
    return TopicInfo(f"{high % 2**64:016x}{low % 2**64:016x}", leaders, replicas, in_sync)


def allowed_operations(response: Any) -> set[str] | None:
    """Which of Read, Write and Alter the ACLs allow, or None if the broker does not say."""
    ((error_code, *_, bits, _),) = response.topics
    if error_code == TopicAuthorizationFailedError.errno:
        return set()
    # Any visible topic allows Describe, so a mask with no bit set means the broker did not say.
    if error_code or bits <= 0:
        return None
    return {name for name, bit in _OPERATION_BITS.items() if bits >> bit & 1}
