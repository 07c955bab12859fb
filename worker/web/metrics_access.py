"""Keeps /metrics from wallets, since it shows every wallet's turnover.

On the API's address it needs an operator's token. On an address of its own it needs none.
"""

import contextlib
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from worker.core.errors import FairsettleError
from worker.web.access import Access
from worker.web.probes import Probes
from worker.web.replies import RequestError, explain_errors

_SHUTDOWN_SECONDS = 1


def guard_metrics(probes: Probes, access: Access) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.match_info.handler == probes.metrics and access.reader(request) is not None:
            raise RequestError(403, "/metrics needs an operator's token")
        return await handler(request)

    return guard


@contextlib.asynccontextmanager
async def serve_metrics(probes: Probes, address: tuple[str, int] | None) -> AsyncIterator[None]:
    """Serves /metrics and the probes for the length of the block, if there is an address."""
    async with contextlib.AsyncExitStack() as stack:
        if address:
            host, port = address
            app = web.Application(middlewares=[explain_errors])
            app.add_routes(probes.routes())
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise FairsettleError(
                    f"cannot listen on {host}:{port}: {error.strerror}; "
                    "change FAIRSETTLE_METRICS_HTTP"
                ) from None
        yield
