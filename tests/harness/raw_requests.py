"""Kafka requests that confluent-kafka cannot make."""

import asyncio
from contextlib import contextmanager

from aiokafka.client import AIOKafkaClient
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Array, Boolean, Float64, Int16, Int32, Schema, String

_TEXT = String("utf-8")
_ENTITY = ("entity", Array(("type", _TEXT), ("name", _TEXT)))


class _QuotasAltered(Response):
    API_KEY, API_VERSION = 49, 0
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("entries", Array(("error_code", Int16), ("message", _TEXT), _ENTITY)),
    )


class _AlterQuotas(RequestStruct):
    API_KEY, API_VERSION, RESPONSE_TYPE = 49, 0, _QuotasAltered
    SCHEMA = Schema(
        (
            "entries",
            Array(_ENTITY, ("ops", Array(("key", _TEXT), ("value", Float64), ("remove", Boolean)))),
        ),
        ("validate_only", Boolean),
    )


class _SetQuota(Request[_AlterQuotas]):
    API_KEY = 49

    def __init__(self, client_id, name, value):
        self._entries = [([("client-id", client_id)], [(name, value or 0, value is None)])]

    def build(self, request_struct_class):
        return request_struct_class(self._entries, False)


@contextmanager
def quota(site, name, bytes_per_second, client_id="fairsettle"):
    """Limits one client id. `name` is consumer_byte_rate or producer_byte_rate."""

    def set_to(value):
        (entry,) = ask(site.env["FAIRSETTLE_KAFKA"], _SetQuota(client_id, name, value)).entries
        assert entry[0] == 0, entry

    set_to(bytes_per_second)
    try:
        yield
    finally:
        set_to(None)


def ask(bootstrap, request, node=None):
    async def send():
        client = AIOKafkaClient(bootstrap_servers=bootstrap)
        try:
            await client.bootstrap()
            return await client.send(client.get_random_node() if node is None else node, request)
        finally:
            await client.close()

    return asyncio.run(send())
