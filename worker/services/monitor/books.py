"""Keeps the conventional RTP figures: the time windows' buckets, and the funnel chart's trail."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

import numpy as np

from worker.core.drift.band import round_moments
from worker.core.drift.rounds import Rounds
from worker.core.rtp.figures import Book, Figures, Rtp
from worker.services.monitor.damage import Damage, Subject
from worker.services.monitor.rests import aside, step
from worker.stores.ledger import figures as store
from worker.stores.ledger.figures import ALL_WALLETS
from worker.stores.ledger.monitor import Correction
from worker.stores.postgres.database import Transaction

# Each point of a trail has 8% more rounds than the last: some 250 points for a billion.
_TRAIL_ROUNDS = np.unique(np.geomspace(1, 1e15, 450).round().astype(np.int64))


async def keep_books(
    tx: Transaction, rounds: Rounds, times: Sequence[datetime], damage: Damage
) -> None:
    tally = await aside(lambda: _Tally(rounds, times))
    async with damage.contained(Subject.FIGURES, rounds.game):
        async with step():
            before = await store.all_time(tx, tally.books)
        points = await aside(lambda: list(tally.trail(before)))
        async with step():
            await store.extend_trail(tx, points)
    async with damage.contained(Subject.FIGURES, rounds.game):
        added = await aside(tally.buckets)
        async with step():
            await store.add_to_buckets(tx, added)


class _Tally:
    """The rounds of one pass, by batch and by book."""

    def __init__(self, rounds: Rounds, times: Sequence[datetime]) -> None:
        self._rounds = rounds
        self._expected, self._variance = round_moments(
            rounds.tables, rounds.table_index, rounds.stakes_minor
        )
        places: defaultdict[tuple[datetime, str, str], list[int]] = defaultdict(list)
        for index, key in enumerate(zip(times, rounds.wallet_ids, rounds.currencies, strict=True)):
            places[key].append(index)
        self._batches = {
            (time, Book(wallet_id, rounds.game, currency)): indexes
            for (time, wallet_id, currency), indexes in places.items()
        }
        self.books: defaultdict[Book, list[int]] = defaultdict(list)
        for (_, book), indexes in self._batches.items():
            self.books[book] += indexes
            self.books[Book(ALL_WALLETS, book.game, book.currency)] += indexes

    def buckets(self) -> list[tuple[datetime, Book, Figures]]:
        return [(*key, self._add_up(indexes)) for key, indexes in self._batches.items()]

    def trail(self, before: Mapping[Book, Figures]) -> Iterator[tuple[Book, Rtp]]:
        for book, start in before.items():
            indexes, total, done = self.books[book], start, 0
            ends = _TRAIL_ROUNDS - start.rounds
            for end in ends[(ends > 0) & (ends <= len(indexes))]:
                total, done = total + self._add_up(indexes[done:end]), end
                yield book, total.rtp()

    def _add_up(self, indexes: Sequence[int]) -> Figures:
        return Figures(
            len(indexes),
            sum(map(self._rounds.stakes_minor.__getitem__, indexes)),
            sum(map(self._rounds.payouts_minor.__getitem__, indexes)),
            float(self._expected[indexes].sum()),
            float(self._variance[indexes].sum()),
        )


async def correct_books(tx: Transaction, corrections: Sequence[Correction], damage: Damage) -> None:
    added: defaultdict[str, list[tuple[datetime, Book, Figures]]] = defaultdict(list)
    for c in corrections:
        if c.is_plausible and c.game in damage.games:
            book = Book(c.wallet_id, c.game, c.currency)
            added[c.game].append((c.settled_at, book, Figures(0, 0, int(c.amount_minor))))
        else:
            damage.note(Subject.ADJUSTMENT, c.game, serial=c.serial)
    for game, figures in added.items():
        async with damage.contained(Subject.FIGURES, game):
            await store.add_to_buckets(tx, figures)
