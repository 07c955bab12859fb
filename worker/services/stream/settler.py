"""Settles one batch, which may hold bets from every partition: load, decide, record, announce.

A bet is paid once because it is *recorded* once in Postgres, and the recorded verdict is then
*announced* once on Kafka. Each partition has two marks in the ledger, `recorded` and `announced`,
which say how far each has got. A batch takes three steps:

1. Record. One Postgres transaction stores the verdicts, their lines and the totals, and moves each
   partition's `recorded` mark.
2. Announce. One Kafka transaction sends those verdicts' events.
3. Save the `announced` mark, with the partition's next batch or at a checkpoint.

Why a bet is recorded once:

- A message may be read twice, after a crash or by two workers. But `recorded` moves only from the
  value that the batch began at, so just one transaction can commit for an offset.
- A wallet may send a bet twice, at two offsets or on two partitions. But unique indexes allow a bet
  id one verdict and a nonce one settlement. For verdicts that have been archived,
  `ledger.archived_bets` stands in for the indexes. A batch looks up the messages that are likely to
  be repeats (`settlement.doubts`), and gives a repeat no answer. If it hits an index all the same,
  it is rolled back and run again *wary*: it then looks up every message.

Why a verdict is announced once:

- A failure can leave verdicts between the two marks, which may or may not have been sent. So after
  any failure, even one whose outcome is unknown, the partition is taken over again, by this worker
  or another.
- The takeover first fences the earlier producers (`standing.claims`), so that they can send nothing
  more. Only then does it read the output topics, and announce the verdicts between the two marks
  that are missing from them (`standing.assess`).

Tickets for shared draws use the same two transactions: see `worker.services.caller`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from worker.core.draws.amounts import require_published_amounts
from worker.core.draws.decide import Decided, DrawFacts, decide_all
from worker.core.draws.work import Part
from worker.core.events.answers import Acceptance, Source, Verdict
from worker.core.events.bet import Bet
from worker.core.events.grouping import by_partition
from worker.core.settlement.amounts import require_right_amounts
from worker.core.settlement.decide import check
from worker.core.settlement.doubts import Doubts, missed_a_repeat
from worker.core.settlement.facts import Facts, Received, changed_wallet
from worker.core.settlement.rules import Rules
from worker.services.caller.booth import Booth
from worker.services.monitor.late_bets import late_bets
from worker.services.registry import games_from_ledger, use_game
from worker.services.stream.context import WorkerContext
from worker.stores.kafka.announcer import Announcer
from worker.stores.kafka.cluster import Committed
from worker.stores.ledger.archived_bets import any_is_used
from worker.stores.ledger.marks import Advance, Marks, advance_recorded, require_incarnation
from worker.stores.ledger.monitor import note_late_bets
from worker.stores.ledger.operator_log import ControlsCache
from worker.stores.ledger.taken import load_facts
from worker.stores.ledger.tickets import add_sold, to_acknowledge, unacknowledged
from worker.stores.ledger.verdicts import PAGE, record, verdicts_from
from worker.stores.postgres.database import RaceLostError, Transaction, retry_races

T = TypeVar("T")
Answer = Verdict | Acceptance

_WARY_BATCHES = 20
_LARGE_BATCH = 500


class _Loaded(NamedTuple):
    """All that a batch is decided from."""

    received: Sequence[Received]
    facts: Facts
    draws: DrawFacts
    rules: Rules
    now: datetime


class Settler:
    """Settles batches. Several may run at once, as long as no two share a partition."""

    def __init__(self, context: WorkerContext, announcer: Announcer) -> None:
        self.marks: dict[int, Marks] = {}
        """The marks of each partition that has been taken over."""
        self.unsaved: set[int] = set()
        """The partitions that have had a batch since their last checkpoint."""
        self.announcer = announcer
        self._context = context
        self._doubts = Doubts()
        self._wary_batches = 0
        self._games_used: set[str] = set()
        self._controls = ControlsCache()
        self._booth = Booth(context.vault, context.wallets)

    async def settle(self, batch: Mapping[int, Part]) -> None:
        received = list(chain.from_iterable(part.received for part in batch.values()))
        attempt = partial(self._settle, batch, received, self._doubts.among(received))
        try:
            await attempt(wary=self._wary_batches > 0 or _may_have_another_id(received))
        except RaceLostError:  # the ledger has one of its ids or nonces
            await retry_races(partial(attempt, wary=True))

    async def _settle(
        self,
        batch: Mapping[int, Part],
        received: Sequence[Received],
        doubted: Sequence[Received],
        wary: bool,
    ) -> None:
        """A batch's life, for bets and tickets alike."""
        bets = [item.reading for item in received if isinstance(item.reading, Bet)]
        named = await self._use_games(bets)
        async with self._context.reserved.transaction() as tx:
            loaded = await self._load(tx, received, bets, named, received if wary else doubted)
            decided = await _decide(loaded)
            await self._record(tx, batch, loaded, decided)
        self._note_recorded(batch, wary and missed_a_repeat(received, doubted, decided.answers))
        await self._announce(decided.answers)
        self._note_announced(batch)

    async def resume(self, marks: Sequence[Marks], unannounced: Sequence[Source]) -> None:
        """Finishes a takeover: adopts the marks, and announces what was recorded but not sent.

        `unannounced` must name every such verdict of these partitions, in order.
        """
        self.marks |= {each.partition: each for each in marks}
        partitions, incarnation = [each.partition for each in marks], marks[0].incarnation
        async with self._context.reserved.transaction() as tx:
            tickets = await unacknowledged(tx, partitions)
        await self._announce_stored(to_acknowledge, tickets, incarnation)
        await self._announce_stored(verdicts_from, unannounced, incarnation)
        self._note_announced(partitions)
        await self.checkpoint(partitions)  # so that a fenced producer fails before they are ready

    async def checkpoint(self, partitions: Collection[int]) -> None:
        """Commits the group's offsets and saves the `announced` marks.

        None of the partitions may have a batch running.
        """
        everyone = [self.marks[partition] for partition in partitions]
        self.unsaved.difference_update(partitions)
        await self.commit_offsets(partitions)
        async with self._context.reserved.transaction() as tx:
            await advance_recorded(tx, [Advance(marks, marks.recorded) for marks in everyone])

    async def commit_offsets(self, partitions: Collection[int]) -> None:
        """Moves the group's offsets to the `announced` marks. Batches may be running."""
        everyone = [self.marks[partition] for partition in partitions]
        offsets = {marks.partition: Committed(marks.announced, marks.note) for marks in everyone}
        await self.announcer.commit_offsets(offsets)

    async def _use_games(self, bets: Sequence[Bet]) -> set[str]:
        """Freezes each game before its first bet. Returns the games that the bets name."""
        context, named = self._context, {bet.game for bet in bets}
        for name in (named & context.rules.games.keys()) - self._games_used:
            await use_game(context.kafka, context.reserved, context.rules.games[name])
            self._games_used.add(name)
        return named

    async def _load(
        self,
        tx: Transaction,
        received: Sequence[Received],
        bets: Sequence[Bet],
        named: set[str],
        doubted: Sequence[Received],
    ) -> _Loaded:
        context, games = self._context, self._context.rules.games
        games = {**games, **await games_from_ledger(tx, named - games.keys())}
        facts = Facts(await context.vault.seeds_for_play(tx, {b.server_seed_hash for b in bets}))
        taken = await load_facts(tx, doubted, bets, facts)
        only_bets = len(bets) == len(received)
        draws = DrawFacts() if only_bets else await self._booth.load(tx, received, facts, taken)
        rules = replace(context.rules, games=games, controls=await self._controls.for_batch(tx))
        return _Loaded(received, facts, draws, rules, datetime.now(UTC))

    async def _record(
        self, tx: Transaction, batch: Mapping[int, Part], loaded: _Loaded, decided: Decided
    ) -> None:
        answers = decided.answers
        given = by_partition(answers)
        advances = [
            Advance(self.marks[p], part.end, len(part.received) - len(given.get(p, ())))
            for p, part in batch.items()
        ]
        await add_sold(tx, decided.sold)
        await advance_recorded(tx, advances)
        await record(tx, decided.verdicts, loaded.rules.games)
        # The indexes cannot see an archived verdict. This check comes after `record`, so that it
        # also finds one that was archived while this batch ran.
        if await any_is_used(tx, answers):
            raise RaceLostError("the archive has one of the batch's ids or nonces")
        late = late_bets(loaded.received, loaded.facts.answered, decided.verdicts)
        await note_late_bets(tx, late, loaded.now)

    def _note_recorded(self, batch: Mapping[int, Part], was_surprised: bool) -> None:
        """Moves the marks. Batches stay wary for as long as unforeseen repeats keep coming."""
        for partition, part in batch.items():
            self.marks[partition] = replace(self.marks[partition], recorded=part.end)
        self._wary_batches = _WARY_BATCHES if was_surprised else max(0, self._wary_batches - 1)

    async def _announce(self, answers: Sequence[Answer]) -> None:
        topics = self._context.kafka.topics
        positions = await self.announcer.announce(by_partition(answers))
        for (topic, partition), position in positions.items():
            marks = self.marks[partition]
            if topic == topics.payouts:
                self.marks[partition] = replace(marks, payouts_position=position)
            elif topic == topics.rejected:
                self.marks[partition] = replace(marks, rejected_position=position)

    async def _announce_stored(
        self,
        read: Callable[[Transaction, Sequence[T]], Awaitable[Sequence[Answer]]],
        wanted: Sequence[T],
        incarnation: str,
    ) -> None:
        """Reads and announces answers a page at a time, since each may have a hundred cards."""
        size = min(self._context.pace.size, PAGE)
        for start in range(0, len(wanted), size):
            async with self._context.reserved.transaction() as tx:
                await require_incarnation(tx, incarnation)
                answers = await read(tx, wanted[start : start + size])
            await self._announce(answers)

    def _note_announced(self, partitions: Iterable[int]) -> None:
        for partition in partitions:
            marks = self.marks[partition]
            self.marks[partition] = replace(marks, announced=marks.recorded)
            self.unsaved.add(partition)


async def _decide(loaded: _Loaded) -> Decided:
    received, facts, draws, rules, now = loaded
    if len(received) < _LARGE_BATCH:
        decided = decide_all(*loaded)
    elif draws.on_sale or draws.due:  # so many cards would hold up the loop for too long
        decided = await asyncio.to_thread(decide_all, *loaded)
    else:
        # Only the kernel gains from a thread. Python code there would fight the loop for the GIL.
        checked = check(received, facts, rules, now)
        decided = Decided(checked.verdicts(await asyncio.to_thread(checked.draw)), sold=[])
    require_right_amounts(decided.verdicts, rules.games)
    require_published_amounts(decided.verdicts, draws.results)
    return decided


def _may_have_another_id(batch: Sequence[Received]) -> bool:
    """Whether an older release may have answered a message under another wallet's id.

    The unique indexes would not catch that repeat, so the batch must be wary.
    """
    return any(changed_wallet(item) for item in batch if item.remarks)
