"""The life of a batch, which may hold bets from every partition: load, decide, record, announce.

Why each bet is answered exactly once:

1. *Record* is one Postgres transaction: verdicts, lines, totals, and each partition's `recorded`
   mark, which moves only from where this worker last saw it. So an offset is decided once. Unique
   indexes give a bet id one verdict and a nonce one settlement, whichever partitions they are on.
   For verdicts that have been archived, `ledger.archived_bets` does the same.
2. *Announce* is one Kafka transaction with those verdicts' events.
3. The ledger then notes the `announced` mark, with the partition's next batch or at a checkpoint.

After any failure, also one whose outcome is unknown, the partitions are taken over afresh, here or
on another worker. A takeover first fences the earlier producers (`standing.claims`), and only then
looks (`standing.assess`): verdicts between the two marks are read back from the ledger, and those
that the output topics do not show are announced.

Tickets for shared draws ride in the same two transactions: see `worker.caller`.
"""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from worker.broker.announcer import Announcer
from worker.broker.cluster import Committed
from worker.broker.headers import traceparent
from worker.broker.records import Batch
from worker.caller.booth import Booth
from worker.draws.decide import DrawFacts, decide_all
from worker.events.answers import Acceptance, Source, Verdict
from worker.events.bet import Bet
from worker.events.grouping import by_partition
from worker.ledger.archived_bets import recall
from worker.ledger.database import RaceLostError, retry_races
from worker.ledger.marks import Advance, Marks, advance_recorded
from worker.ledger.monitor import note_late_bets
from worker.ledger.operator_log import ControlsCache
from worker.ledger.tickets import add_sold
from worker.ledger.verdicts import earlier_verdicts, highest_nonces, record
from worker.monitor.late_bets import late_bets
from worker.registry import games_from_ledger, use_game
from worker.settlement.amounts import require_right_amounts
from worker.settlement.facts import (
    Facts,
    Received,
    all_readings,
    changed_wallet,
    contested_seeds,
    receive,
)
from worker.stream.context import Context

Answer = Verdict | Acceptance

_WARY_BATCHES = 50
_LARGE_BATCH = 500


class Settler:
    """Batches may run side by side, as long as no two share a partition."""

    def __init__(self, context: Context, announcer: Announcer) -> None:
        self.marks: dict[int, Marks] = {}
        """Of the partitions that have been taken over."""
        self.unsaved: set[int] = set()
        """Those that have had a batch since their last checkpoint."""
        self.announcer = announcer
        self._context = context
        self._wary_batches = 0
        self._games_used: set[str] = set()
        self._controls = ControlsCache()
        self._booth = Booth(context.vault)

    async def settle(self, batch: Mapping[int, Batch]) -> None:
        received = [
            receive(
                Source(partition, message.offset, epoch),
                message.value,
                traceparent(message.headers),
            )
            for partition, part in batch.items()
            for epoch in [self.marks[partition].epoch]
            for message in part.messages
        ]
        attempt = partial(self._load_decide_record, batch, received)
        try:
            answers = await attempt(wary=self._wary_batches > 0 or _may_have_another_id(received))
        except RaceLostError:  # the ledger has one of its ids or nonces
            answers = await retry_races(partial(attempt, wary=True))
        for partition, part in batch.items():
            self.marks[partition] = replace(self.marks[partition], recorded=part.end)
        await self._announce(answers)
        self._note_announced(batch)

    async def resume(self, marks: Sequence[Marks], unannounced: Sequence[Answer]) -> None:
        """Takes partitions on. `unannounced` is all that they have recorded and not yet sent."""
        self.marks |= {each.partition: each for each in marks}
        size = self._context.pace.size
        for start in range(0, len(unannounced), size):
            await self._announce(unannounced[start : start + size])
        partitions = [each.partition for each in marks]
        self._note_announced(partitions)
        await self.checkpoint(partitions)  # so that a fenced producer fails before they are ready

    async def checkpoint(self, partitions: Collection[int]) -> None:
        """Commits the group's offsets and saves the `announced` marks. None may be in a batch."""
        everyone = [self.marks[partition] for partition in partitions]
        offsets = {marks.partition: Committed(marks.announced, marks.note) for marks in everyone}
        self.unsaved.difference_update(partitions)
        await self.announcer.commit_offsets(offsets)
        async with self._context.reserved.transaction() as tx:
            await advance_recorded(tx, [Advance(marks, marks.recorded) for marks in everyone])

    async def _load_decide_record(
        self, batch: Mapping[int, Batch], received: Sequence[Received], wary: bool
    ) -> list[Answer]:
        context, games = self._context, self._context.rules.games
        bets = [item.reading for item in received if isinstance(item.reading, Bet)]
        commitments, named = {bet.server_seed_hash for bet in bets}, {bet.game for bet in bets}
        for name in (named & games.keys()) - self._games_used:
            await use_game(context.kafka, context.reserved, games[name])
            self._games_used.add(name)

        async with context.reserved.transaction() as tx:
            games = {**games, **await games_from_ledger(tx, named - games.keys())}
            facts = Facts(await context.vault.seeds_for_play(tx, commitments))
            only_bets = len(bets) == len(received) and not wary
            draws = DrawFacts() if only_bets else await self._booth.load(tx, received, facts, wary)
            # A repeat is rare, and cannot get past the unique indexes. So the ledger is searched
            # for one only after they have refused a batch, and for as long as more turn up.
            readings = all_readings(received)
            earlier = await earlier_verdicts(tx, readings) if wary else []
            facts.learn(earlier)
            any_archived = wary and await recall(tx, readings, facts)
            facts.learn_nonces(await highest_nonces(tx, contested_seeds(bets, facts.played)))

            controls, now = await self._controls.for_batch(tx), datetime.now(UTC)
            rules = replace(context.rules, games=games, controls=controls)
            deciding = partial(decide_all, received, facts, draws, rules, now)
            # In a thread, a large batch's draw runs while the loop serves the other batches.
            is_large = len(received) >= _LARGE_BATCH
            verdicts, sold = await asyncio.to_thread(deciding) if is_large else deciding()
            require_right_amounts(verdicts, games)

            answers: list[Answer] = [*verdicts, *(each.ticket for each in sold)]
            decided = by_partition(answers)
            advances = [
                Advance(self.marks[p], part.end, len(part.messages) - len(decided.get(p, ())))
                for p, part in batch.items()
            ]
            await add_sold(tx, sold)
            await advance_recorded(tx, advances)
            await record(tx, verdicts, games)
            # The indexes cannot see an archived verdict. Asked only now, the ledger also knows of
            # one that was archived while this batch ran.
            if not wary and await recall(tx, readings, Facts()):
                raise RaceLostError("the archive has one of the batch's ids or nonces")
            await note_late_bets(tx, late_bets(received, earlier, verdicts), now)
        had_repeats = earlier or any_archived or (wary and len(answers) < len(received))
        self._wary_batches = _WARY_BATCHES if had_repeats else max(0, self._wary_batches - 1)
        return answers

    async def _announce(self, answers: Sequence[Answer]) -> None:
        topics = self._context.kafka.topics
        positions = await self.announcer.announce(by_partition(answers))
        for (topic, partition), position in positions.items():
            marks = self.marks[partition]
            if topic == topics.payouts:
                self.marks[partition] = replace(marks, payouts_position=position)
            elif topic == topics.rejected:
                self.marks[partition] = replace(marks, rejected_position=position)

    def _note_announced(self, partitions: Iterable[int]) -> None:
        for partition in partitions:
            marks = self.marks[partition]
            self.marks[partition] = replace(marks, announced=marks.recorded)
            self.unsaved.add(partition)


def _may_have_another_id(batch: Sequence[Received]) -> bool:
    """Whether an older release may have answered a message under another wallet's id."""
    return any(changed_wallet(item) for item in batch if item.remarks)
