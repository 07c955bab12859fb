"""Runs the monitor. During a backlog it gives way to settlement, until it is too far behind."""

import asyncio
import time
from datetime import timedelta

from worker.core.errors import TooSlowError
from worker.services.controls.log import restore_log
from worker.services.monitor.passes import ROUNDS_PER_PASS, Monitor
from worker.services.monitor.rests import in_a_hurry
from worker.services.stream.context import WorkerContext
from worker.services.stream.pace import Pace
from worker.services.stream.retry import failed, recovered
from worker.status import Activity
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.operator_log import read_version

_UNKNOWN = object()
_PAUSE_SECONDS = 1.0
_REST_DURING_BACKLOG_SECONDS = 30
_MOST_BEHIND = timedelta(minutes=5)


async def keep_watching(context: WorkerContext, cluster: Cluster) -> None:
    """Makes the monitor's passes, until cancelled.

    Failures are logged, and show as a stalled monitor. They never fail readiness.
    """
    rounds = context.status.rounds_per_false_alarm = context.rounds_per_false_alarm
    monitor = Monitor(
        context.database,
        context.vault.keyring,
        context.rules.games,
        1 / rounds,
        context.metrics_wallets,
    )
    activity, pace = Activity("monitor"), Pace("monitor", ROUNDS_PER_PASS)
    restored: object = _UNKNOWN
    while True:
        started, more = time.process_time(), False
        try:
            if restored is _UNKNOWN or await monitor.is_due():
                # A restored database has an older operators' log, which may lack acknowledgements
                # of alarms. Restore those before the monitor reads the rounds that they cover.
                if (version := await context.database.ask(read_version)) != restored:
                    await restore_log(cluster, context.database)
                    restored = version
                # A pass waits its turn on a busy loop as often whatever its size, so only a large
                # one gains on settlement.
                more = await monitor.make_pass(pace.size * (3 if in_a_hurry.get() else 1))
                pace.succeeded()
        except Exception as error:
            restored = _UNKNOWN
            failed(error, activity)
            if isinstance(error, TooSlowError):
                pace.ran_out_of_time(pace.size)
        else:
            recovered(activity)
        in_a_hurry.set(more and context.status.is_draining and monitor.behind > _MOST_BEHIND)
        if in_a_hurry.get():
            continue
        spent = time.process_time() - started
        await asyncio.sleep(spent if more else _PAUSE_SECONDS)
        rested_at = time.monotonic() + _REST_DURING_BACKLOG_SECONDS
        while time.monotonic() < rested_at and context.status.is_draining:
            await asyncio.sleep(_PAUSE_SECONDS)
