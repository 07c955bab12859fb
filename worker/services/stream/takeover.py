"""Takes waiting partitions over: fences their last owners, then finds out where they stand."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from worker.core.errors import FairsettleError, TooSlowError, UnavailableError
from worker.core.events.log_entry import Action
from worker.services.caller.mirror import catch_up
from worker.services.controls.log import read_log, restore_log
from worker.services.registry import offer_games
from worker.services.standing.assess import assess, resume
from worker.services.standing.claims import Claims
from worker.services.standing.holds import require_current_ledger, require_erasures_done
from worker.services.standing.observe import observe
from worker.services.standing.outputs import log_floors
from worker.services.stream.context import WorkerContext
from worker.services.stream.roster import Roster
from worker.services.stream.settler import Settler
from worker.services.writer_schemas import sync_schemas
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.outputs import outputs_id
from worker.stores.kafka.topics import grow_outputs
from worker.stores.ledger.marks import open_partitions

_CHECK_TOPIC_SECONDS = 1


@dataclass(frozen=True)
class Takeovers:
    context: WorkerContext
    cluster: Cluster
    claims: Claims
    settler: Settler
    roster: Roster

    async def run(self, ended: asyncio.Event) -> None:
        """Takes over waiting partitions, alongside the batches, until `ended` is set.

        It also checks the bets and output topics, and raises if one is gone or has been replaced.
        """
        while not ended.is_set():
            if self.roster.waiting and self.roster.backoff.is_over():
                await self._attempt(sorted(self.roster.waiting))
            await self.roster.backoff.sleep(_CHECK_TOPIC_SECONDS)
            if working := self.roster.taken_over:  # a fetch would not notice another topic id
                topic = await self.cluster.topic(self.context.kafka.topics.bets)
                if any(self.settler.marks[p].topic_id != topic.id for p in working):
                    raise UnavailableError("the bets topic has been replaced")
                outputs = await outputs_id(self.cluster)
                if any(self.settler.marks[p].outputs_id != outputs for p in working):
                    raise UnavailableError("an output topic has been replaced")

    async def _attempt(self, partitions: list[int]) -> None:
        try:
            problems = await self._take_over(partitions)
        except Exception as error:
            if isinstance(error, TooSlowError) and self.settler.announcer.failure:
                self.context.pace.ran_out_of_time(self.context.pace.size)
            self.roster.set_aside(partitions, error)
            return
        for partition, problem in problems.items():
            self.roster.set_aside([partition], problem)
        self.roster.make_free([partition for partition in partitions if partition not in problems])

    async def _take_over(self, wanted: Collection[int]) -> dict[int, FairsettleError]:
        """Hands the settler the partitions that may go on, and returns why the others may not.

        A problem that affects every partition is raised instead.
        """
        context, cluster, database = self.context, self.cluster, self.context.reserved
        await grow_outputs(cluster)
        bets, outputs = await cluster.topic(context.kafka.topics.bets), await outputs_id(cluster)
        problems: dict[int, FairsettleError] = {
            partition: UnavailableError(f"partition {partition} of the bets topic has no leader")
            for partition in wanted
            if bets.leaders.get(partition, -1) < 0
        }
        partitions = [partition for partition in wanted if partition not in problems]
        async with database.transaction() as tx:
            await open_partitions(tx, partitions, bets.id, outputs)
        await self.claims.take(cluster, partitions)

        await context.log_audit.sync(cluster, database)  # an earlier attempt may have left a floor

        # Read the marks before making the checks. They carry the database's incarnation, so if the
        # database is swapped at any point from here on, the first batch will fail to record.
        log = await read_log(cluster, database, [Action.OUTPUTS])
        observed = await observe(cluster, database, closely=partitions, log=log)
        await context.vault.check()
        await offer_games(cluster, database, context.rules.catalog)
        await sync_schemas(cluster, database)
        await restore_log(cluster, database)
        await require_erasures_done(database)
        await catch_up(cluster, database, fenced=partitions)
        if not observed.keys() >= set(partitions):
            raise UnavailableError("the output topics do not have every partition yet")

        problems |= {p: holds[0].error() for p in partitions if (holds := assess(*observed[p]))}
        if sound := [resume(*observed[p]) for p in partitions if p not in problems]:
            require_current_ledger(observed)
            floors = {marks: observed[marks.partition][1].floors for marks, _ in sound}
            await log_floors(cluster, database, floors)
            unannounced = [source for _, sources in sound for source in sources]
            await self.settler.resume([marks for marks, _ in sound], unannounced)
        return problems
