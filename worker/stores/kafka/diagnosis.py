"""Finds out why a connection to Kafka failed.

aiokafka logs the reason that a connection failed, and raises only "unable to bootstrap". So the
connection is made once more here, alone, where its own error can be seen.
"""

import asyncio
import contextlib
import os
import socket
import ssl
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.admin import SaslHandShakeRequest
from aiokafka.protocol.metadata import MetadataRequest

from worker.settings.logins import AwsIam, Login, OAuthClient, TokenLogin
from worker.settings.security import Security, protocol_name

Address = tuple[str, int]

CHECK_THE_BROKERS = "check the brokers and FAIRSETTLE_KAFKA"
NO_ANSWER = f"no answer in time; {CHECK_THE_BROKERS}"

_CONNECTION_SECONDS = 2.5
_PATIENCE_SECONDS = 6
_DOWN = (ConnectionRefusedError, TimeoutError, socket.gaierror)
_WRONG_NAME = (62, 64)  # OpenSSL's codes, for a host name and for an IP address


async def diagnose(bootstrap: str, security: Security, options: Mapping[str, Any]) -> str | None:
    """Returns the cause and its fix, or None if it finds none in time.

    `options` are the security options of the client that failed.
    """
    servers = [(host, port) for host, port, _ in collect_hosts(bootstrap, randomize=False)]
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            advertised, failures = await _try_all(servers, options)
            if not advertised:
                # Prefer a lasting error, such as a refused login, to a broker that is merely down.
                server = min(failures, key=lambda s: isinstance(failures[s], _DOWN))
                return await _explain(server, failures[server], security)
            _, failures = await _try_all(advertised, options)
            for (host, port), error in failures.items():
                cause = await _explain((host, port), error, security)
                return f"the cluster advertises a broker at {host}:{port}, and there {cause}"
    return None


async def _try_all(
    servers: Iterable[Address], options: Mapping[str, Any]
) -> tuple[set[Address], dict[Address, Exception]]:
    """The brokers that these servers name, and the error of each that did not answer."""
    advertised: set[Address] = set()
    failures: dict[Address, Exception] = {}

    async def ask(server: Address) -> None:
        try:
            async with _connection(server, options) as connection:
                brokers = (await connection.send(MetadataRequest([]))).brokers
            advertised.update((host, port) for _, host, port, *_ in brokers)
            if not brokers:
                raise errors.BrokerNotAvailableError("the cluster names no broker")
        except (errors.KafkaError, OSError) as error:
            failures[server] = error

    await asyncio.gather(*map(ask, servers))
    return advertised, failures


async def _explain(server: Address, error: Exception, security: Security) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        if error.verify_code in _WRONG_NAME:
            return (
                f"its certificate is not for the name {server[0]}; use a name that it is for, in "
                "FAIRSETTLE_KAFKA and in the brokers' advertised.listeners"
            )
        return (
            f"its certificate is not trusted ({error.verify_message}); set FAIRSETTLE_KAFKA_CA "
            "to the authority that signed it, or renew it"
        )
    if isinstance(error, errors.SaslAuthenticationFailed):
        return _refused(security.login)
    if isinstance(error, errors.KafkaError | ssl.SSLError | ConnectionResetError) and (
        mismatch := await _mismatch(server, security)
    ):
        return mismatch
    if isinstance(error, TimeoutError):
        return NO_ANSWER
    if isinstance(error, ConnectionError) and error.errno:
        return f"{os.strerror(error.errno).lower()}; {CHECK_THE_BROKERS}"
    return f"{str(error) or type(error).__name__}; {CHECK_THE_BROKERS}"


def _refused(login: Login | TokenLogin | None) -> str:
    if not isinstance(login, TokenLogin):
        return (
            "it refused the login; check FAIRSETTLE_KAFKA_USERNAME, FAIRSETTLE_KAFKA_PASSWORD "
            "and FAIRSETTLE_KAFKA_SASL_MECHANISM"
        )
    if isinstance(login.source, AwsIam):
        return (
            "it refused the AWS identity; check FAIRSETTLE_KAFKA_AWS_REGION, and that the "
            "identity's policy allows kafka-cluster:Connect"
        )
    first = (
        "FAIRSETTLE_KAFKA_OAUTH_SCOPE"
        if isinstance(login.source, OAuthClient)
        else "that it has not expired"
    )
    return (
        f"it refused the token; check {first}, the issuer and audience that the brokers expect, "
        "and FAIRSETTLE_KAFKA_OAUTH_EXTENSIONS"
    )


async def _mismatch(server: Address, security: Security) -> str | None:
    """Probes which protocol the listener speaks, and describes any mismatch with the settings.

    A listener just hangs up on the wrong protocol, so the error itself does not say.
    """
    # This context only tells TLS from plaintext. No login and no certificate is sent through it.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    for tls, options in (
        (False, {}),
        (True, {"security_protocol": "SSL", "ssl_context": trusting}),
    ):
        if (mechanisms := await _mechanisms(server, options)) is None:
            continue
        if (spoken := protocol_name(tls=tls, sasl=bool(mechanisms))) != security.protocol:
            mend = f"set FAIRSETTLE_KAFKA_SECURITY={spoken}"
            return f"it speaks {spoken}, not {security.protocol}; {mend}"
        if security.login and security.login.mechanism not in mechanisms:
            return (
                f"it does not offer {security.login.mechanism}; set "
                f"FAIRSETTLE_KAFKA_SASL_MECHANISM to one that it does: {', '.join(mechanisms)}"
            )
        return None
    with contextlib.suppress(OSError):
        _, writer = await asyncio.open_connection(*server, ssl=trusting)
        writer.transport.abort()
        # Under TLS 1.3, a server turns a client's certificate down after the handshake.
        mend = "set" if security.tls else "set FAIRSETTLE_KAFKA_SECURITY to ssl or sasl_ssl, and"
        return (
            "it hangs up after the TLS handshake, as a broker does that wants a client "
            f"certificate; {mend} FAIRSETTLE_KAFKA_CERT and FAIRSETTLE_KAFKA_KEY to one it trusts"
        )
    return None


async def _mechanisms(server: Address, options: Mapping[str, Any]) -> list[str] | None:
    """The SASL mechanisms on offer, or None if the server does not answer on these terms."""
    try:
        async with _connection(server, options) as connection:
            answer = await connection.send(SaslHandShakeRequest("NONE"))  # the refusal lists them
    except (errors.KafkaError, OSError):
        return None
    return sorted(name.lower() for name in answer.enabled_mechanisms)


@contextlib.asynccontextmanager
async def _connection(server: Address, options: Mapping[str, Any]) -> AsyncIterator[Any]:
    async with asyncio.timeout(_CONNECTION_SECONDS):
        connection = await create_conn(*server, client_id="fairsettle", **options)
        try:
            yield connection
        finally:
            connection.close()
