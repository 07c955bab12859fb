"""One partition's batches: load, decide, record, announce.

Why each bet is answered exactly once:

1. *Record* is one Postgres transaction: verdicts, lines, totals, and the `recorded` mark, which
   moves only from where this lane last saw it. So an offset is decided once. Unique indexes give a
   bet id one verdict and a nonce one settlement, whichever partitions they arrive on.
2. *Announce* is one Kafka transaction: those verdicts' events and the group's offset. Its producer
   is the partition's own, so a new owner fences the old one and ends its open transaction.
3. The ledger then notes the `announced` mark, with the next batch or once the lane is idle.

Any failure, also one whose outcome is unknown, ends the lane. The next lane, here or on another
worker, first fences and only then looks (see `takeover`): verdicts between the two marks are read
back from the ledger, and those that the output topics do not show are announced.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from worker.broker.announcer import Announcer
from worker.broker.cluster import Committed
from worker.broker.records import Batch
from worker.errors import TooSlowError
from worker.events.answers import Source, Verdict
from worker.events.bet import Bet
from worker.ledger.database import retry_races
from worker.ledger.marks import Marks, advance_recorded
from worker.ledger.verdicts import earlier_verdicts, record
from worker.registry import games_from_ledger, use_game
from worker.settlement.decide import decide
from worker.settlement.facts import Facts, Received, receive
from worker.stream.context import Context

_WARY_BATCHES = 50


class Lane:
    def __init__(self, context: Context, announcer: Announcer, marks: Marks) -> None:
        self.marks = marks
        self.is_noted = True
        self._context = context
        self._announcer = announcer
        self._wary_batches = 0
        self._games_used: set[str] = set()

    async def settle(self, batch: Batch) -> None:
        partition, epoch = self.marks.partition, self.marks.epoch
        received = [receive(Source(partition, m.offset, epoch), m.value) for m in batch.messages]
        try:
            await self.announce(await self._record(received, batch.end))
        except TooSlowError:
            self._context.pace.ran_out_of_time(len(received))
            raise
        self._context.pace.succeeded()
        self._context.status.observe_answered(message.timestamp_ms for message in batch.messages)

    async def announce(self, verdicts: Sequence[Verdict]) -> None:
        """`verdicts` must be all that is recorded and not yet on the output topics."""
        marks, topics = self.marks, self._context.kafka.topics
        commit = Committed(marks.recorded, marks.note)
        positions = await self._announcer.announce(marks.partition, verdicts, commit)
        self.marks = replace(
            marks,
            announced=marks.recorded,
            payouts_position=max(marks.payouts_position, positions.get(topics.payouts, 0)),
            rejected_position=max(marks.rejected_position, positions.get(topics.rejected, 0)),
        )
        self.is_noted = False

    async def note_announced(self) -> None:
        """Needed only when no next batch comes, whose record would carry the mark."""
        if not self.is_noted:
            async with self._context.database.transaction() as tx:
                await advance_recorded(tx, self.marks, self.marks.recorded, repeats=0)
            self.is_noted = True

    async def _record(self, batch: Sequence[Received], end: int) -> list[Verdict]:
        # Another partition may have the same id or nonce.
        return await retry_races(partial(self._load_decide_record, batch, end))

    async def _load_decide_record(self, batch: Sequence[Received], end: int) -> list[Verdict]:
        context, games = self._context, self._context.rules.games
        bets = [item.reading for item in batch if isinstance(item.reading, Bet)]
        commitments, named = {bet.server_seed_hash for bet in bets}, {bet.game for bet in bets}
        for name in (named & games.keys()) - self._games_used:
            await use_game(context.kafka, context.database, games[name])
            self._games_used.add(name)
        async with context.database.transaction() as tx:
            games = {**games, **await games_from_ledger(tx, named - games.keys())}
            facts = Facts(await context.vault.seeds_for_play(tx, commitments))
            # A repeat is rare, and cannot get past the unique indexes. So the ledger is searched
            # for one only after they have refused a batch, and for as long as more turn up.
            wary, self._wary_batches = self._wary_batches, _WARY_BATCHES
            earlier = await earlier_verdicts(tx, [r.reading for r in batch]) if wary else []
            facts.learn(earlier)
            verdicts = decide(batch, facts, replace(context.rules, games=games), datetime.now(UTC))
            await advance_recorded(tx, self.marks, end, repeats=len(batch) - len(verdicts))
            await record(tx, self.marks.partition, verdicts, games)
        self.marks = replace(self.marks, recorded=end)
        if not earlier:
            self._wary_batches = max(0, wary - 1)
        return verdicts
