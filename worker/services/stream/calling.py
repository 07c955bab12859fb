"""Takes each draw through its steps when they fall due, on the worker that settles partition 0."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial

from worker.core.draws.closures import Closures
from worker.core.draws.record import CLOSED, DECIDED, OPEN
from worker.core.draws.schedules import Schedule
from worker.services.caller.closures import due_for_cancel, read_closures
from worker.services.caller.paying import pay_out
from worker.services.caller.scheduling import open_next, read_schedules
from worker.services.caller.steps import Caller
from worker.services.stream.context import WorkerContext
from worker.services.stream.retry import failed, keep_trying, recovered
from worker.status import Activity, Status
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import draws as store

_BUSY_SECONDS = 0.1
_ON_SALE_SECONDS = 0.5
_IDLE_SECONDS = 1
_UNKNOWN = object()
_SCHEDULE_JOB = "schedule "
_SYNC_JOB = "draws on Kafka"

Job = Callable[[], Awaitable[object]]


async def keep_calling(context: WorkerContext, cluster: Cluster) -> None:
    """Runs the draws' jobs as they fall due, until cancelled.

    Failures are logged, and show as overdue draws or failing schedules. They never fail readiness.
    """
    calling, activity = _Calling(context, cluster), Activity("draws", None)
    try:
        while True:
            jobs: dict[str, Job] = {}
            try:
                jobs = await calling.due_jobs() if is_caller(context.status) else {}
            except Exception as error:
                failed(error, activity)
            else:
                recovered(activity)
                calling.run(jobs)
            await asyncio.sleep(calling.pause_seconds(jobs))
    finally:
        calling.run({})


def is_caller(status: Status) -> bool:
    """Whether this worker is settling partition 0, and so runs the draws and the public log.

    Being assigned it is not enough: only settling shows that the ledger is not a stale copy.
    """
    return 0 in status.partitions and status.partitions[0].problem is None


class _Calling:
    """Runs each draw and schedule as a separate task, so that a stuck one delays no other."""

    def __init__(self, context: WorkerContext, cluster: Cluster) -> None:
        self._context = context
        self._caller = Caller(
            cluster,
            context.database,
            context.vault,
            context.beacon,
            context.rules,
            context.transparency,
        )
        self._running: dict[str, tuple[asyncio.Task[None], Activity]] = {}
        self._schedules: tuple[object, dict[str, Schedule]] = _UNKNOWN, {}
        self._closures = Closures()
        self._due_times: list[float] = []

    async def due_jobs(self) -> dict[str, Job]:
        database, withdrawn = self._context.database, set[str]()
        version, is_ahead, draws = await database.ask(store.outlook)
        self._due_times = [draw.due_at.timestamp() for draw in draws]
        if version != self._schedules[0]:
            async with database.transaction() as tx:
                self._closures = await read_closures(tx)
                self._schedules = version, await read_schedules(tx)
        if draws:
            withdrawn = await database.ask(partial(due_for_cancel, closures=self._closures))
        now, schedules = datetime.now(UTC), self._schedules[1].values()
        jobs: dict[str, Job] = {
            f"draw {draw.draw_id}": partial(self._advance, draw.draw_id)
            for draw in draws
            if draw.due_at <= now or draw.step == DECIDED
        }
        jobs |= {f"cancel {name}": partial(self._caller.withdraw, name) for name in withdrawn}
        waiting = {draw.draw_id for draw in draws}
        for schedule in schedules:
            if schedule.next_draws(now).keys() - waiting and self._runs(schedule):
                jobs[_SCHEDULE_JOB + schedule.name] = partial(self._open, schedule)
        if draws or schedules or is_ahead:
            jobs[_SYNC_JOB] = self._sync
        return jobs

    def pause_seconds(self, jobs: dict[str, Job]) -> float:
        """How long to wait before looking again. It never sleeps past a draw's next step."""
        if not jobs:
            return _IDLE_SECONDS
        if jobs.keys() != {_SYNC_JOB}:
            return _BUSY_SECONDS
        return min([_ON_SALE_SECONDS, *(due - time.time() for due in self._due_times)])

    def run(self, jobs: dict[str, Job]) -> None:
        """Starts the jobs that are not running yet. If `jobs` is empty, cancels all that are."""
        for name, (task, _) in list(self._running.items()):
            if not jobs:
                task.cancel()
            if task.done():
                del self._running[name]
        for name in jobs.keys() - self._running.keys():
            activity = Activity(name, None)
            self._running[name] = asyncio.create_task(_until_done(activity, jobs[name])), activity
        self._context.status.schedules_failing = sum(
            name.startswith(_SCHEDULE_JOB) and activity.problem is not None
            for name, (_, activity) in self._running.items()
        )

    async def _advance(self, draw_id: str) -> None:
        caller = self._caller
        draw = await caller.require(draw_id)
        if draw.step == OPEN:
            draw = await caller.close(draw_id)
        if draw.step == CLOSED and draw.next_step_at.timestamp() <= time.time():
            draw = await caller.settle(await caller.sign(draw))
        if draw.step == DECIDED:
            await pay_out(caller, draw)

    def _runs(self, schedule: Schedule) -> bool:
        """Whether the schedule is in force. It pauses while its game is closed."""
        game, rules = schedule.game, self._context.rules
        is_closed = self._closures.is_closed(game) or game in rules.disabled_games
        return self._schedules[1].get(schedule.name) == schedule and not is_closed

    async def _open(self, schedule: Schedule) -> None:
        if self._runs(schedule):
            await open_next(self._caller, self._context.rules, schedule)
            await asyncio.sleep(_BUSY_SECONDS)

    async def _sync(self) -> None:
        """Syncs the ledger with Kafka, so that a close has few acknowledgements left to read."""
        await self._caller.sync()
        await asyncio.sleep(_IDLE_SECONDS)


async def _until_done(activity: Activity, job: Job) -> None:
    await keep_trying(job, [activity])
    recovered(activity)
