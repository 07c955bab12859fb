"""Corrects the topic settings that can lose a bet or an answer.

It sends Kafka's IncrementalAlterConfigs request, which aiokafka lacks. The older AlterConfigs would
reset every setting that it does not name.
"""

# mypy: allow-subclassing-any

import asyncio
from collections.abc import Mapping
from functools import partial

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import for_code
from aiokafka.protocol.admin import AlterConfigsResponse_v0
from aiokafka.protocol.api import Request, RequestStruct
from aiokafka.protocol.types import Array, Boolean, Int8, Schema, String

from worker.core.errors import FairsettleError, UnavailableError
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fitness import judge_topic
from worker.stores.kafka.survey import TOPIC_RESOURCE, read_config, topic_facts

_SET = 0
_POLL_SECONDS = 0.05
_TEXT = String("utf-8")

Corrections = dict[str, dict[str, str]]
"""New values, by topic and setting."""


class _Response(AlterConfigsResponse_v0):
    API_KEY = 44


class _Request(RequestStruct):
    API_KEY = 44
    API_VERSION = 0
    RESPONSE_TYPE = _Response
    SCHEMA = Schema(
        (
            "resources",
            Array(
                ("type", Int8),
                ("name", _TEXT),
                ("settings", Array(("name", _TEXT), ("operation", Int8), ("value", _TEXT))),
            ),
        ),
        ("validate_only", Boolean),
    )


class _SetConfig(Request[_Request]):
    API_KEY = 44

    def __init__(self, topic: str, values: Mapping[str, str]) -> None:
        self._resource = TOPIC_RESOURCE, topic, [(n, _SET, value) for n, value in values.items()]

    def build(self, request_struct_class: type[_Request]) -> _Request:
        return request_struct_class([self._resource], False)


async def correct_topics(cluster: Cluster) -> Corrections:
    """Makes the corrections and returns them. If Kafka refuses, it raises with the commands to run.

    It changes nothing if any topic has a loss of another kind. That suggests a wrong topic name,
    and so somebody else's topic.
    """
    wanted: Corrections = {}
    for facts in await topic_facts(cluster):
        for flaw in judge_topic(facts, cluster.settings.topics):
            if flaw.correction:
                wanted.setdefault(facts.name, {}).update([flaw.correction])
            elif flaw.harm == "loss":
                return {}
    left = dict(wanted)
    for topic, values in wanted.items():
        acl = f"AlterConfigs on the topic {topic}"
        try:
            await cluster.call(f"correct {topic}", partial(_set, topic, values), acl)
        except UnavailableError as error:
            commands = "\n".join(_command(cluster, *each) for each in left.items())
            raise FairsettleError(
                f"{error}. These settings keep bets and answers from being lost, so no worker "
                f"starts without them. Have an administrator of Kafka run:\n{commands}"
            ) from None
        del left[topic]
    return wanted


async def _set(topic: str, values: Mapping[str, str], client: AIOKafkaClient) -> None:
    """Sets the values, and waits until every broker shows them."""
    response = await client.send(client.get_random_node(), _SetConfig(topic, values))
    ((code, message, *_),) = response.resources
    if code:
        raise for_code(code)(message)
    for broker in client.cluster.brokers():
        while not values.items() <= (await read_config(topic, client, broker.nodeId) or {}).items():
            await asyncio.sleep(_POLL_SECONDS)


def _command(cluster: Cluster, topic: str, values: Mapping[str, str]) -> str:
    settings = cluster.settings
    login = (
        "" if settings.security.protocol == "plaintext" else " --command-config admin.properties"
    )
    return (
        f"kafka-configs.sh --bootstrap-server {settings.bootstrap}{login} --alter "
        f"--entity-type topics --entity-name {topic} "
        f"--add-config {','.join(map('='.join, values.items()))}"
    )
