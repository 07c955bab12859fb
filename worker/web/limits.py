"""A limit on each caller's rate of requests."""

import time
from collections.abc import Callable, Hashable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from worker.web.access import Access
from worker.web.replies import RequestError

_BURST_SECONDS = 5
_MOST_CALLERS = 10_000
_PROBES = ("/healthz", "/readyz", "/readyz/api")  # never limited: a refusal would fail the probe


class Buckets:
    """A token bucket for each caller. With too many callers, the least recent one is dropped."""

    def __init__(self, per_second: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        self._levels: dict[Hashable, tuple[float, float]] = {}

    def admits(self, caller: Hashable) -> bool:
        now, full = self._clock(), self._per_second * _BURST_SECONDS
        level, seen_at = self._levels.pop(caller, (full, now))
        level = min(full, level + (now - seen_at) * self._per_second)
        self._levels[caller] = (level - 1 if level >= 1 else level, now)
        if len(self._levels) > _MOST_CALLERS:
            del self._levels[next(iter(self._levels))]
        return level >= 1


def limit_rates(access: Access, per_second: int) -> Middleware:
    """Builds the middleware that limits each wallet's rate of requests.

    Requests without a known token are counted by address, so they use up no wallet's allowance.
    """
    known, strangers = Buckets(per_second), Buckets(per_second)

    def admits(request: web.Request) -> bool:
        try:
            return known.admits(access.reader(request))
        except RequestError:
            return strangers.admits(request.remote)

    @web.middleware
    async def limit(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path not in _PROBES and not admits(request):
            raise RequestError(429, f"the limit is {per_second} requests a second; slow down")
        return await handler(request)

    return limit
