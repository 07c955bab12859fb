"""Keeps a bearer token ready for all of a process's connections to Kafka.

A broker may end a session when its token expires. The client then connects again and repeats its
request, as after any lost connection, and by then the next token is here.
"""

import asyncio
import contextlib
import functools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

import structlog
from aiokafka.abc import AbstractTokenProvider

from worker.settings.logins import AwsIam, GivenToken, TokenLogin
from worker.stores.kafka.token_sources import (
    NoTokenError,
    Token,
    read_given,
    request_token,
    sign_for_msk,
)

_RENEW_AT_SHARE_OF_LIFE = 0.75
_SECONDS_BETWEEN_REQUESTS = 2  # shields the endpoint from clients that retry every 20 ms
_SECONDS_BEFORE_REPLACING_REFUSED = 10
_WAIT_SECONDS = 8
_TICK_SECONDS = 0.5

log = structlog.get_logger()


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """What aiokafka asks for a token each time it connects."""

    def __init__(self, login: TokenLogin) -> None:
        self._extensions = dict(login.extensions)
        self._source: GivenToken | TokenCache
        if isinstance(source := login.source, GivenToken):
            self._source = source
        elif isinstance(source, AwsIam):
            self._source = TokenCache(functools.partial(sign_for_msk, source))
        else:
            self._source = TokenCache(functools.partial(request_token, source))

    async def token(self) -> str:
        if isinstance(self._source, GivenToken):
            return read_given(self._source)
        return await self._source.get()

    def extensions(self) -> dict[str, str]:
        return self._extensions

    def refused(self) -> None:
        if isinstance(self._source, TokenCache):
            self._source.renew_soon()


@functools.cache
def tokens_for(login: TokenLogin) -> Tokens:
    return Tokens(login)


class TokenCache:
    """Renews its token ahead of time, and serves the old one meanwhile.

    A request runs in a thread of its own, so that a silent endpoint holds up no other work and no
    exit. The timer that starts it ends with the event loop.
    """

    def __init__(
        self, fetch: Callable[[], Token], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._fetch, self._clock = fetch, clock
        self._token = ""
        self._problem = ""
        self._fetched_at = self._renew_at = self._expires_at = -math.inf
        self._request: Future[None] | None = None
        self._timed_loop: asyncio.AbstractEventLoop | None = None

    async def get(self) -> str:
        if (loop := asyncio.get_running_loop()) is not self._timed_loop:
            self._timed_loop = loop
            self._tick(loop)
        request = self._renew_if_due()
        if request and self._clock() >= self._expires_at:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_WAIT_SECONDS):
                    await asyncio.wrap_future(request)
        if self._clock() >= self._expires_at:
            raise NoTokenError(self._problem or "no token came in time; check its issuer")
        return self._token

    def renew_soon(self) -> None:
        """Brings the renewal forward after a broker has refused the token.

        The token may have been revoked, or its signing key replaced.
        """
        if not self._problem:
            soon = self._fetched_at + _SECONDS_BEFORE_REPLACING_REFUSED
            self._renew_at = min(self._renew_at, soon)

    def _tick(self, loop: asyncio.AbstractEventLoop) -> None:
        self._renew_if_due()
        loop.call_later(_TICK_SECONDS, self._tick, loop)

    def _renew_if_due(self) -> Future[None] | None:
        """Starts a renewal if one is due. Returns the request that is under way, if any."""
        if self._request is None or self._request.done():
            if self._clock() < self._renew_at:
                return None
            self._request = Future()
            self._request.set_running_or_notify_cancel()  # so that no waiter can cancel it
            threading.Thread(target=self._renew, args=[self._request], daemon=True).start()
        return self._request

    def _renew(self, request: Future[None]) -> None:
        try:
            token = self._fetch()
        except Exception as error:
            is_bug = not isinstance(error, NoTokenError)
            problem = f"cannot get a token: {type(error).__name__}" if is_bug else str(error)
            if problem != self._problem and self._token:
                log.warning("token not renewed", detail=problem)
            self._problem, self._renew_at = problem, self._clock() + _SECONDS_BETWEEN_REQUESTS
        else:
            # One that seems to have expired is still offered: the broker's clock decides.
            life_seconds = max(token.life_seconds, _SECONDS_BETWEEN_REQUESTS)
            self._token, self._problem, self._fetched_at = token.text, "", self._clock()
            self._renew_at = self._fetched_at + life_seconds * _RENEW_AT_SHARE_OF_LIFE
            self._expires_at = self._fetched_at + life_seconds
        finally:
            request.set_result(None)
