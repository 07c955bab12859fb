"""/v1/pipeline: whether the whole installation is answering bets, and watching them.

A worker knows only its own partitions' troubles. So this looks at what all workers share, Kafka and
the ledger, and calls a partition sound only once it has answered every bet that was waiting.
"""

import asyncio
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from worker.core.errors import HoldError, UnavailableError
from worker.services.caller.showing import overdue_draws
from worker.services.standing.assess import assess
from worker.services.standing.observe import observe
from worker.status import Status
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.draws import unfinished
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.monitor import progress
from worker.stores.postgres.database import Database
from worker.web.budget import Budget

_KAFKA_SECONDS = 3  # to answer one question
_ANSWER_SECONDS = 3  # for the bets that are waiting to be answered
_POLL_SECONDS = 0.25
_LOOK_AGAIN_SECONDS = 2
_TOO_OLD_SECONDS = 5
_MONITOR_SILENT_SECONDS = 15  # it makes a pass every second
_MONITOR_BEHIND_OFFSETS = 100_000  # as in the alert FairsettleMonitorBehind
_MOST_DRAWS_NAMED = 10


class Trouble(Struct, frozen=True):
    """Something that keeps bets from being answered or watched. `reason` is a hold's."""

    kind: Literal[
        "kafka_down",
        "held",
        "stalled",
        "behind",
        "unchecked",
        "draw_overdue",
        "monitor_stopped",
        "monitor_behind",
    ]
    detail: str
    partition: int | None = None
    reason: str | None = None


class PipelineState(Struct, frozen=True):
    """The installation at `checked_at`. All is well if there are no `troubles`."""

    checked_at: datetime
    monitor_passed_at: datetime
    troubles: list[Trouble]


class Pipeline:
    def __init__(
        self, database: Database, cluster: Cluster, status: Status, budget: Budget
    ) -> None:
        self._database = database
        self._cluster = cluster
        self._status = status
        self._budget = budget
        self._looking: asyncio.Task[PipelineState] | None = None
        self._latest: PipelineState | None = None
        self._looked_at = 0.0

    async def state(self) -> PipelineState:
        """Returns the installation's state, as of a recent check.

        A check can take seconds, so the last result is served while the next is under way.
        """
        age_seconds = time.monotonic() - self._looked_at
        if self._looking is None or (self._looking.done() and age_seconds > _LOOK_AGAIN_SECONDS):
            self._looking = asyncio.create_task(self._budget.run(self._look()))
            self._looking.add_done_callback(self._keep)
        if self._latest and age_seconds < _TOO_OLD_SECONDS:
            return self._latest
        return await asyncio.shield(self._looking)

    def _keep(self, look: asyncio.Task[PipelineState]) -> None:
        self._latest = None if look.cancelled() or look.exception() else look.result()
        self._looked_at = time.monotonic()

    async def _look(self) -> PipelineState:
        try:
            troubles = await self._settlement_troubles()
        except HoldError as hold:
            troubles = [Trouble("held", str(hold), reason=hold.reason)]
        async with self._database.transaction() as tx:
            passed_at, unwatched = await progress(tx)
            now = await tx.fetchval("SELECT clock_timestamp()")  # the clock that timed the pass
            overdue = overdue_draws(await unfinished(tx), now)
        troubles += [Trouble("draw_overdue", detail) for detail in overdue[:_MOST_DRAWS_NAMED]]
        troubles += _monitor_troubles(now.timestamp() - passed_at, unwatched)
        return PipelineState(now, datetime.fromtimestamp(passed_at, UTC), troubles)

    async def _settlement_troubles(self) -> list[Trouble]:
        try:
            ends = await self._ends()
        except (TimeoutError, UnavailableError):
            detail = "Kafka, or a partition's leader, does not answer this worker; see its log"
            return [Trouble("kafka_down", detail)]
        before = after = await self._announced(ends)
        give_up_at = time.monotonic() + _ANSWER_SECONDS
        while any(after[p] < ends[p] for p in ends) and time.monotonic() < give_up_at:
            await asyncio.sleep(_POLL_SECONDS)
            after = await self._announced(ends)
        unmoved = [p for p in ends if after[p] == before[p]]  # one that moves is not held
        holds = await self._holds(unmoved) | dict(self._own_holds())
        late = [p for p in ends if after[p] < ends[p] and p not in holds]
        return [*holds.values(), *(_late(p, ends[p] - after[p], p in unmoved) for p in late)]

    async def _ends(self) -> dict[int, int]:
        topic = self._cluster.settings.topics.bets
        async with asyncio.timeout(_KAFKA_SECONDS):
            partitions = (await self._cluster.topic(topic)).partitions
            return {
                p: b.end for p, b in (await self._cluster.all_bounds(topic, partitions)).items()
            }

    async def _announced(self, ends: Mapping[int, int]) -> dict[int, int]:
        async with self._database.transaction() as tx:
            marks = await read_marks(tx)
        return {p: marks[p].announced if p in marks else 0 for p in ends}

    async def _holds(self, partitions: list[int]) -> dict[int | None, Trouble]:
        """Finds the holds that show in Kafka and the ledger, whichever worker has the partition."""
        try:
            async with asyncio.timeout(_KAFKA_SECONDS):
                observed = await observe(self._cluster, self._database, closely=partitions)
        except (TimeoutError, UnavailableError):
            detail = "holds could not be looked for in time; run `fairsettle doctor`"
            return {None: Trouble("unchecked", detail)}
        return {
            p: Trouble("held", holds[0].detail, p, holds[0].reason)
            for p in partitions
            if p in observed and (holds := assess(*observed[p]))
        }

    def _own_holds(self) -> Iterator[tuple[int | None, Trouble]]:
        """Yields this worker's own holds. Some, such as a missing game, show nowhere else."""
        status = self._status
        shared = [(None, activity) for activity in (status.group, status.vault, status.ledger)]
        for partition, activity in (*shared, *status.partitions.items()):
            if reason := activity.hold_reason:
                yield partition, Trouble("held", str(activity.problem), partition, reason)


def _late(partition: int, offsets: int, is_unmoved: bool) -> Trouble:
    waiting = (
        f"up to {offsets:,} bets on partition {partition} have waited over {_ANSWER_SECONDS} s"
    )
    if not is_unmoved:
        return Trouble("behind", f"{waiting}; its worker is catching up", partition)
    advice = "its worker is held or gone, or a wallet has left a transaction open"
    detail = f"{waiting}, and none was answered: {advice}; see each worker's /readyz"
    return Trouble("stalled", detail, partition)


def _monitor_troubles(silent_seconds: float, unwatched: int) -> list[Trouble]:
    if silent_seconds > _MONITOR_SILENT_SECONDS:
        detail = (
            "no worker's monitor is making passes, so no alarm can be raised; it is off "
            "(FAIRSETTLE_MONITOR), failing (see the log), or waiting for a backlog to clear"
        )
        return [Trouble("monitor_stopped", detail)]
    if unwatched > _MONITOR_BEHIND_OFFSETS:
        detail = f"the monitor has yet to look at up to {unwatched:,} bets, so alarms come late"
        return [Trouble("monitor_behind", detail)]
    return []
