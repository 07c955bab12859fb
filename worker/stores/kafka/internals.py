"""Everything that reaches into aiokafka's private parts. No other file does.

tests/stores/kafka/test_internals.py fails when a new aiokafka has changed one of them.
"""

import asyncio
from functools import partial
from typing import Any

import aiokafka.client
import aiokafka.conn
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.client import AIOKafkaClient
from aiokafka.errors import ConcurrentTransactions, ProducerClosed, SaslAuthenticationFailed
from aiokafka.producer import sender
from aiokafka.protocol.metadata import MetadataRequest

# By default aiokafka has the broker create any topic that it looks up, with a retention that loses
# bets and seeds.
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)
# A transaction that follows another at once is told to wait until the first one's markers are
# written, which takes a millisecond or two. aiokafka would sleep for twenty.
sender.BACKOFF_OVERRIDE = 0.002


class _PromptAddOffsets(sender.AddOffsetsToTxnHandler):  # type: ignore[misc]
    """Uses the same short backoff for a transaction that begins by adding offsets."""

    def handle_response(self, response: Any) -> Any:
        if response.error_code == ConcurrentTransactions.errno:
            return sender.BACKOFF_OVERRIDE
        return super().handle_response(response)


sender.AddOffsetsToTxnHandler = _PromptAddOffsets


class _AttentiveOAuth(aiokafka.conn.OAuthAuthenticator):  # type: ignore[misc]
    """Raises when the broker refuses a token. aiokafka would take that reply for success."""

    async def step(self, payload: bytes | None) -> Any:
        if payload:
            self._sasl_oauth_token_provider.refused()
            raise SaslAuthenticationFailed("the broker refused the token")
        return await super().step(payload)


aiokafka.conn.OAuthAuthenticator = _AttentiveOAuth


def client_of(owner: AIOKafkaConsumer | AIOKafkaAdminClient) -> AIOKafkaClient:
    return owner._client


def transports_of(client: AIOKafkaClient) -> list[asyncio.Transport]:
    return [each._writer.transport for each in client._conns.values() if each._writer]


def drop_unsent(producer: AIOKafkaProducer) -> None:
    producer._message_accumulator.fail_all(ProducerClosed())
