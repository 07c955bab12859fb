"""What every Kafka client here shares: options, deadlines, error translation and a sure close."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, ProducerClosed

from worker.errors import UnavailableError
from worker.settings import KafkaSettings
from worker.settings.security import Security, tls_context

_CLOSE_SECONDS = 1


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    return {
        "bootstrap_servers": settings.bootstrap,
        "client_id": "fairsettle",
        "request_timeout_ms": settings.timeout_seconds * 500,
        "retry_backoff_ms": 20,
        **_security_options(settings.security),
    }


def _security_options(security: Security) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": security.protocol.upper()}
    if security.tls:
        options["ssl_context"] = tls_context(security.tls)
    if login := security.login:
        # Despite their names, aiokafka uses these two for SCRAM as well.
        options["sasl_plain_username"] = login.username
        options["sasl_plain_password"] = login.password
        options["sasl_mechanism"] = login.mechanism.upper()
    return options


@contextlib.asynccontextmanager
async def kafka_call(
    settings: KafkaSettings, doing: str, *, deadline: bool = True
) -> AsyncIterator[None]:
    """aiokafka retries many calls for ever. Past the deadline, their outcome is unknown."""
    try:
        async with asyncio.timeout(settings.timeout_seconds if deadline else None):
            yield
    except (KafkaError, OSError) as error:
        cause = "no answer in time" if isinstance(error, TimeoutError) else _cause(error)
        raise UnavailableError(
            f"cannot {doing} on Kafka at {settings.bootstrap}: {cause}; "
            "check the brokers and FAIRSETTLE_KAFKA"
        ) from None


def _cause(error: BaseException) -> str:
    if type(error) is KafkaError and error.__cause__:  # the sender wraps what it did not expect
        error = error.__cause__
    return " ".join(str(error).split()) or type(error).__name__


async def close_producer(producer: AIOKafkaProducer) -> None:
    """Drops what is unsent. `stop()` alone would wait for it, for ever if the broker is gone."""
    producer._message_accumulator.fail_all(ProducerClosed())
    with contextlib.suppress(Exception):
        await asyncio.wait_for(producer.stop(), _CLOSE_SECONDS)
    await producer.client.close()
