"""The free space on the brokers' disks, by a request that aiokafka lacks: DescribeLogDirs v4.

A trial write cannot test for space. A small one fits in a block that its file already has, and a
broker shuts down at the first write that does not fit.
"""

# mypy: allow-subclassing-any

from functools import partial

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import IncompatibleBrokerVersion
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

from worker.stores.kafka.cluster import Cluster

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_PARTITIONS = CompactArray(
    ("partition", Int32), ("bytes", Int64), ("lag", Int64), ("is_future", Boolean), _TAGS
)
_FOLDERS = CompactArray(
    ("error_code", Int16),
    ("path", _TEXT),
    ("topics", CompactArray(("name", _TEXT), ("partitions", _PARTITIONS), _TAGS)),
    ("total_bytes", Int64),
    ("usable_bytes", Int64),
    _TAGS,
)


class _Response(Response):
    API_KEY = 35
    API_VERSION = 4
    SCHEMA = Schema(
        ("throttle_time_ms", Int32), ("error_code", Int16), ("folders", _FOLDERS), _TAGS
    )


class _Request(RequestStruct):
    API_KEY = 35
    API_VERSION = 4
    FLEXIBLE_VERSION = True
    RESPONSE_TYPE = _Response
    SCHEMA = Schema(
        ("topics", CompactArray(("name", _TEXT), ("partitions", CompactArray(Int32)), _TAGS)), _TAGS
    )


class _DescribeLogDirs(Request[_Request]):
    API_KEY = 35

    def build(self, request_struct_class: type[_Request]) -> _Request:
        return request_struct_class([], {})


async def free_bytes(cluster: Cluster) -> dict[int, int | None]:
    """Returns the space on each broker's fullest disk, or None where the broker does not say."""

    async def brokers(client: AIOKafkaClient) -> list[int]:
        return sorted(broker.nodeId for broker in client.cluster.brokers())

    return {
        node: await cluster.call(f"ask broker {node} for its disk space", partial(_free, node))
        for node in await cluster.call("list the brokers", brokers)
    }


async def _free(node: int, client: AIOKafkaClient) -> int | None:
    try:
        response = await client.send(node, _DescribeLogDirs())
    except (NotImplementedError, IncompatibleBrokerVersion):  # before Kafka 3.3, or another maker's
        return None
    # A disk that has failed has an error, and one of unknown size has -1.
    sizes = [0 if error_code else usable for error_code, *_, usable, _ in response.folders]
    return min((size for size in sizes if size >= 0), default=None)
