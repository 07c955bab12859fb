"""The right to write to the ledger and Kafka, for `replay --apply` and `void --apply`.

A run fences the one before it in Postgres and in Kafka, and only then reads. Like a worker it
records first and announces second, so the next run finds whatever a killed run left unfinished.
"""

import contextlib
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from worker.core.errors import FairsettleError, UnavailableError
from worker.core.events.bet import Bet, Reading
from worker.core.events.log_entry import Action, Change
from worker.services.controls.log import logged
from worker.services.history.context import Context
from worker.services.history.scan.plan import Gap
from worker.services.history.scope import Permissions
from worker.services.history.turn import Turn, start_turn
from worker.services.registry import use_game
from worker.services.standing.claims import fence_every_owner
from worker.services.standing.outputs import raise_floors
from worker.stores.archive.access import ArchiveError
from worker.stores.kafka.announcer import Announcer
from worker.stores.kafka.cluster import Committed
from worker.stores.ledger import replay_runs
from worker.stores.ledger.marks import Marks, open_partitions


@dataclass(frozen=True)
class Mender(Turn):
    context: Context
    permissions: Permissions
    announcer: Announcer

    @classmethod
    @contextlib.asynccontextmanager
    async def start(
        cls, context: Context, permissions: Permissions, action: Action, arguments: object
    ) -> AsyncIterator["Mender"]:
        """Fences the previous run, and records this one in `replay_runs` and the operators' log."""
        change = Change(action, {}, None, msgspec.to_builtins(arguments))
        async with contextlib.AsyncExitStack() as stack:
            # Postgres and Kafka are both fenced inside this one transaction, so two runs cannot
            # each win one of the fences.
            async with logged(context.cluster, context.database, whole=True) as tx:
                await replay_runs.take_lock(tx)
                starting = Announcer.start(context.cluster.settings, "replay", late=True)
                announcer = await stack.enter_async_context(starting)
                turn = await start_turn(context, tx, permissions.author, change, arguments)
            mender = cls(
                **vars(turn), context=context, permissions=permissions, announcer=announcer
            )
            try:
                yield mender
            except FairsettleError as error:
                is_outage = isinstance(error, UnavailableError) and not isinstance(
                    error, ArchiveError
                )
                # A fenced producer looks like an outage. If a later run did it, this says so.
                async with mender.transaction() as tx:
                    if not (is_outage or announcer.failure):
                        await replay_runs.note_stopped(tx, turn.run)
                raise

    async def use_games(self, readings: Iterable[Reading]) -> None:
        context, games = self.context, self.context.rules.games
        for name in {bet.game for bet in readings if isinstance(bet, Bet)} & games.keys():
            await use_game(context.cluster.settings, context.database, games[name])

    async def seize(self, everyone: Sequence[Marks]) -> None:
        """Keeps every worker off these partitions, even one that believes it is well."""
        async with self.transaction() as tx:
            for marks in everyone:
                await open_partitions(tx, [marks.partition], marks.topic_id, marks.outputs_id)
                await replay_runs.start_mending(tx, marks.partition)
        await fence_every_owner(self.context.cluster, [marks.partition for marks in everyone])

    async def release(self, hold: Gap) -> None:
        cluster, marks = self.context.cluster, hold.resume
        topics = cluster.settings.topics
        if hold.loses_events:  # the log hears of that before any worker can resume
            await raise_floors(cluster, self.database, marks)
        async with self.transaction() as tx:
            # The group's offset goes first: one from an earlier epoch would hold the workers again.
            if marks.partition in (await cluster.topic(topics.bets)).partitions:
                group = (await cluster.committed([marks.partition])).get(marks.partition)
                if group and group.offset > marks.recorded:
                    # The note is empty, so that a later run cannot take this for a worker's commit.
                    await self.announcer.commit_offsets(
                        {marks.partition: Committed(marks.recorded, "")}
                    )
            marks = replace(
                marks,
                payouts_position=(await cluster.bounds(topics.payouts, marks.partition)).end,
                rejected_position=(await cluster.bounds(topics.rejected, marks.partition)).end,
            )
            await replay_runs.finish_mending(tx, marks)
            if hold.loss:
                await replay_runs.acknowledge_loss(tx, self.run, marks.partition, hold.loss)
