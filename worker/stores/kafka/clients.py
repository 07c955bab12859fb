"""What every Kafka client here shares: options, deadlines, error translation and safe closing."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.client import AIOKafkaClient
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    KafkaError,
    NodeNotReadyError,
    ProducerFenced,
    TopicAuthorizationFailedError,
    TransactionalIdAuthorizationFailed,
)

from worker.core.errors import TooSlowError, UnavailableError
from worker.settings import KafkaSettings
from worker.settings.logins import TokenLogin
from worker.settings.security import Security, tls_context
from worker.stores.kafka.diagnosis import CHECK_THE_BROKERS, NO_ANSWER, diagnose
from worker.stores.kafka.internals import drop_unsent, transports_of
from worker.stores.kafka.token_sources import NoTokenError
from worker.stores.kafka.tokens import tokens_for

_CLOSE_SECONDS = 1


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    return {
        "bootstrap_servers": settings.bootstrap,
        "client_id": settings.client_id,
        "request_timeout_ms": settings.timeout_seconds * 500,
        "retry_backoff_ms": 20,
        **_security_options(settings.security),
    }


def _security_options(security: Security) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": security.protocol.upper()}
    if security.tls:
        options["ssl_context"] = tls_context(security.tls)
    if login := security.login:
        options["sasl_mechanism"] = login.mechanism.upper()
    if isinstance(login, TokenLogin):
        options["sasl_oauth_token_provider"] = tokens_for(login)
    elif login:
        # Despite their names, aiokafka uses these two for SCRAM as well.
        options["sasl_plain_username"] = login.username
        options["sasl_plain_password"] = login.password
    return options


@contextlib.asynccontextmanager
async def kafka_call(
    settings: KafkaSettings, doing: str, *, deadline: bool = True, acl: str = ""
) -> AsyncIterator[None]:
    """Puts a deadline on the block's Kafka calls, and translates their errors.

    aiokafka would retry many calls for ever. Past the deadline, their outcome is unknown.

    `acl` is the right that the call needs on a topic, if that is not Write. A denied right counts
    as an outage: the call is retried until someone grants it, and no bet is answered because of it.
    """
    try:
        async with asyncio.timeout(settings.timeout_seconds if deadline else None):
            yield
    except (KafkaError, OSError) as error:
        cause = await _explain(settings, error, acl)
        kind = TooSlowError if isinstance(error, TimeoutError) else UnavailableError
        raise kind(f"cannot {doing} on Kafka at {settings.bootstrap}: {cause}") from None


async def _explain(settings: KafkaSettings, error: BaseException, acl: str) -> str:
    if type(error) is KafkaError and error.__cause__:  # the sender wraps what it did not expect
        error = error.__cause__
    if lacking := _lacking_acl(settings, error, acl):
        return f"its ACLs deny that; grant {lacking}"
    if isinstance(login := settings.security.login, TokenLogin):
        try:
            await tokens_for(login).token()
        except NoTokenError as no_token:
            return str(no_token)
    if isinstance(error, NodeNotReadyError) or "Unable to bootstrap" in str(error):
        security = settings.security
        if found := await diagnose(settings.bootstrap, security, _security_options(security)):
            return found
    if isinstance(error, TimeoutError):
        return NO_ANSWER
    if isinstance(error, ProducerFenced):
        return "another worker or a replay has fenced this producer, as one does in a takeover"
    return f"{' '.join(str(error).split()) or type(error).__name__}; {CHECK_THE_BROKERS}"


def _lacking_acl(settings: KafkaSettings, error: BaseException, acl: str) -> str | None:
    if isinstance(error, GroupAuthorizationFailedError):
        return f"Read on the group {settings.group}"
    if isinstance(error, TransactionalIdAuthorizationFailed):
        return f"Write on transactional ids that start fairsettle.{settings.topics.bets}."
    if isinstance(error, TopicAuthorizationFailedError):
        # aiokafka gives a topic's name, a set of names, or nothing.
        named = error.args[0] if error.args else ()
        topics = named if isinstance(named, str) else ", ".join(sorted(named))
        return acl or (
            f"Write on the topic {topics}" if topics else "what `fairsettle doctor` names"
        )
    return None


async def close_producer(producer: AIOKafkaProducer) -> None:
    """Closes a producer, dropping what is unsent.

    `stop()` alone would wait to send it, for ever if the broker is gone.
    """
    drop_unsent(producer)
    await close_client(producer.client, producer.stop)


async def close_client(
    client: AIOKafkaClient,
    stop: Callable[[], Awaitable[None]] | None = None,
    stop_seconds: float = _CLOSE_SECONDS,
) -> None:
    """Gives the client's owner a while to `stop`, and then ends its connections whatever happens.

    A TLS connection closes only when the broker answers, which may be never. And once that wait has
    been cut short, aiokafka's next close raises a CancelledError although nobody cancelled it.
    """
    transports = transports_of(client)
    try:
        if stop:
            await _attempt(stop(), stop_seconds)
        await _attempt(client.close(), _CLOSE_SECONDS)
    finally:
        for transport in transports:
            with contextlib.suppress(AttributeError):  # asyncio's, from one that is fully closed
                transport.abort()


async def _attempt(work: Awaitable[None], seconds: float) -> None:
    """Runs `work` for at most `seconds`, in its own task.

    That keeps its errors and its cancellation from reaching the caller.
    """
    attempt = asyncio.ensure_future(work)
    attempt.add_done_callback(lambda done: done.cancelled() or done.exception())  # silences asyncio
    try:
        await asyncio.wait([attempt], timeout=seconds)
    finally:
        attempt.cancel()
