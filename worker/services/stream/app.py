"""The Faust app: lifecycle, the settling agent, timers and the web server.

Faust never owns an offset. Its own consumer commits one even when the agent raised, and drops a
message that it cannot decode, so the pipeline hands the agent whole batches through a channel.
"""

import asyncio
import contextlib
import logging
import tempfile
from collections.abc import AsyncIterable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, cast

import faust
import structlog
from aiohttp import web
from faust.app import BootStrategy

from worker.core.errors import FairsettleError
from worker.core.fair.batch import ENGINE_NAME
from worker.services.stream.appending import keep_appending
from worker.services.stream.calling import keep_calling
from worker.services.stream.context import WorkerContext
from worker.services.stream.feeder import Feeder
from worker.services.stream.pipeline import BATCHES_AT_ONCE
from worker.services.stream.timers import Timers
from worker.services.stream.watching import keep_watching
from worker.stores.kafka.cluster import Cluster

log = structlog.get_logger()


@dataclass(frozen=True, repr=False)
class _Job:
    work: Callable[[], Coroutine[Any, Any, None]]
    done: asyncio.Future[None]

    async def run(self) -> None:
        """Runs the work and reports its outcome through `done`.

        An error goes to `done` because Faust would drop it. Cancelling `done` cancels the work.
        """
        working = asyncio.create_task(self.work())
        self.done.add_done_callback(lambda _: working.cancel())
        await asyncio.wait([working])
        if self.done.cancelled():
            return
        if working.cancelled():  # not through `done`, so a library leaked a cancellation
            self.done.set_exception(FairsettleError("a batch was cancelled while it waited"))
        elif error := working.exception():
            self.done.set_exception(error)
        else:
            self.done.set_result(None)


class _WithoutKafka(BootStrategy):
    enable_kafka = False


class _App(faust.App):
    BootStrategy = _WithoutKafka
    logger = logging.getLogger("faust.app")

    async def _wait_for_table_recovery_completed(self) -> bool:
        return False  # there are no tables, and without Faust's consumer this would never end


async def run_worker(
    context: WorkerContext,
    address: tuple[str, int],
    add_routes: Callable[[web.Application], None],
    metrics_server: contextlib.AbstractAsyncContextManager[None],
    stop: asyncio.Event,
) -> None:
    """Settles and serves until `stop` is set, then finishes the batches in hand."""
    host, port = address
    async with contextlib.AsyncExitStack() as stack:
        app = _App(
            "fairsettle",
            loop=asyncio.get_running_loop(),
            datadir=stack.enter_context(tempfile.TemporaryDirectory()),  # it stays empty
            web_bind=host,
            web_port=port,
        )
        app.web.blueprints._enabled.clear()  # Faust's own pages
        add_routes(cast(Any, app.web).web_app)
        feeder = _add_agent(app, context)
        _add_timers(app, context, await stack.enter_async_context(Cluster(context.kafka)))

        stack.push_async_callback(app.stop)
        try:
            await app.start()
        except OSError as error:
            raise FairsettleError(
                f"cannot listen on {host}:{port}: {error.strerror}; change FAIRSETTLE_HTTP"
            ) from None
        # After the API's, so that no probe passes before the API listens.
        await stack.enter_async_context(metrics_server)
        app.flow_control.resume()
        settles = context.status.settles
        feeding = asyncio.create_task(feeder.run() if settles else feeder.stop.wait())
        log.info("started", http=f"{host}:{port}", kernel=ENGINE_NAME)
        tasks = [feeding, *map(asyncio.create_task, (stop.wait(), app.wait_until_stopped()))]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        log.info("stopping")
        feeder.stop.set()
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        if not stop.is_set():  # exit, rather than keep partitions that nothing settles
            cause: BaseException | None = app.crash_reason
            if not cause and not feeding.cancelled():
                cause = feeding.exception()
            raise FairsettleError(f"the worker stopped by itself: {cause or 'cancelled'!r}")


def _add_agent(app: faust.App, context: WorkerContext) -> Feeder:
    channel = app.channel()

    @app.agent(channel, concurrency=BATCHES_AT_ONCE)
    async def settle(jobs: AsyncIterable[_Job]) -> None:
        async for job in jobs:
            await job.run()

    async def submit(work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        job = _Job(work, asyncio.get_running_loop().create_future())
        await channel.send(value=job)
        await job.done

    return Feeder(context, submit)


def _add_timers(app: faust.App, context: WorkerContext, cluster: Cluster) -> None:
    timers = Timers(context, cluster)
    app.timer(1.0)(timers.check_vault)
    app.timer(3.0)(timers.check_ledger)
    app.timer(10.0)(timers.probe_archive)
    if not context.status.settles:
        return
    app.timer(1.0)(timers.measure_lag)
    app.timer(5.0)(timers.measure_retention)
    app.timer(30.0)(timers.sum_money)

    async def watch() -> None:
        await keep_watching(context, cluster)

    async def call_draws() -> None:
        await keep_calling(context, cluster)

    async def append() -> None:
        await keep_appending(context)

    app.task(call_draws)
    app.task(append)
    if context.monitor:
        app.task(watch)
