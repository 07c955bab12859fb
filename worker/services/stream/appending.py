"""Keeps the public log, on the worker that settles partition 0."""

import asyncio
import contextlib
import time
from dataclasses import replace
from datetime import UTC, datetime

import aiohttp

from worker.services.stream.calling import is_caller
from worker.services.stream.context import WorkerContext
from worker.services.stream.retry import Backoff, failed, recovered
from worker.services.transparency.draws import drop_witnesses
from worker.services.transparency.following import Follower
from worker.services.transparency.log import PublicLog, obtain_keys
from worker.services.transparency.publishing import Checkpointer
from worker.services.transparency.writer import Writer
from worker.services.vault.kept_secrets import KeptSecrets
from worker.settings.transparency import TransparencySettings
from worker.status import Activity
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.transparency.files import LogFiles
from worker.stores.transparency.journal import Journal
from worker.stores.transparency.witnesses import WitnessClient

_PAUSE_SECONDS = 0.5
_MOST_YIELD_SECONDS = 60
"""How long answers wait to be logged while settlement has a backlog. Seeds and draws never do."""


async def keep_appending(context: WorkerContext) -> None:
    """Appends until cancelled. Failures are logged and show in the metrics, never in readiness."""
    status, settings, backoff = context.status, context.transparency, Backoff()
    files = settings and LogFiles(settings.url)
    status.log.wanted_since = datetime.now(UTC) if settings else None
    while True:
        while not is_caller(status):
            status.log.appending.problem, status.log.witnesses = None, {}
            await asyncio.sleep(_PAUSE_SECONDS / 5)
        try:
            if settings and files:
                await _append(context, settings, files)
            else:
                await drop_witnesses(context.database)
                recovered(status.log.appending)
                while is_caller(status):
                    await asyncio.sleep(_PAUSE_SECONDS)
        except Exception as error:
            is_first = status.log.appending.problem is None
            failed(error, status.log.appending)
            await asyncio.sleep(backoff.next_pause(afresh=is_first))


async def _append(context: WorkerContext, settings: TransparencySettings, files: LogFiles) -> None:
    """Takes the log over, and keeps it for as long as this worker settles partition 0."""
    database, status = context.database, context.status
    kafka = replace(context.kafka, client_id="fairsettle-log")  # so it has a quota of its own
    async with (
        Cluster(kafka) as cluster,
        contextlib.aclosing(Publisher(kafka, kafka.topics.transparency)) as publisher,
        aiohttp.ClientSession() as session,
        contextlib.AsyncExitStack() as stack,
    ):
        keys = await obtain_keys(KeptSecrets(database, cluster, context.vault), settings)
        writer = Writer(PublicLog(keys, files), database, Journal(cluster, keys.journal), publisher)
        await writer.take_over()
        follower = Follower(writer, cluster, database, context.vault, context.archive)
        stack.push_async_callback(follower.aclose)
        witnesses = [WitnessClient(session, each) for each in settings.witnesses]
        checkpointer = Checkpointer(writer, database, witnesses)
        await checkpointer.publish(follower.complete_at)  # first, in case a witness objects
        yields_until = time.monotonic() + _MOST_YIELD_SECONDS
        while is_caller(status):
            gives_way = status.is_draining and time.monotonic() < yields_until
            if has_caught_up := await follower.follow(with_answers=not gives_way):
                yields_until = time.monotonic() + _MOST_YIELD_SECONDS
            for name, error in (await checkpointer.publish(follower.complete_at)).items():
                witness = status.log.witnesses.setdefault(name, Activity(f"witness {name}", None))
                failed(error, witness) if error else recovered(witness)
            recovered(status.log.appending)
            if has_caught_up or gives_way:
                await asyncio.sleep(_PAUSE_SECONDS)
