"""Keeps the conventional figures: buckets for the windows, and the trail for the funnel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from worker.ledger import figures as store
from worker.ledger.database import Transaction
from worker.ledger.figures import ALL_WALLETS, Book
from worker.ledger.monitor import Correction
from worker.monitor.damage import Damage, Subject
from worker.rtp.figures import Figures, Rtp
from worker.watch.band import round_moments
from worker.watch.rounds import Rounds

# Each point of a trail has 8% more rounds than the last: some 250 points for a billion.
_TRAIL_ROUNDS = np.unique(np.geomspace(1, 1e15, 450).round().astype(np.int64))


async def keep_books(
    tx: Transaction, rounds: Rounds, times: Sequence[datetime], damage: Damage
) -> None:
    expected, variance = round_moments(rounds.tables, rounds.table_index, rounds.stakes_minor)

    def add_up(indexes: Sequence[int]) -> Figures:
        return Figures(
            len(indexes),
            sum(map(rounds.stakes_minor.__getitem__, indexes)),
            sum(map(rounds.payouts_minor.__getitem__, indexes)),
            float(expected[indexes].sum()),
            float(variance[indexes].sum()),
        )

    batches: defaultdict[tuple[datetime, str, str], list[int]] = defaultdict(list)
    for index, key in enumerate(zip(times, rounds.wallet_ids, rounds.currencies, strict=True)):
        batches[key].append(index)
    books: defaultdict[Book, list[int]] = defaultdict(list)
    for (_, wallet_id, currency), indexes in batches.items():
        for name in (wallet_id, ALL_WALLETS):
            books[Book(name, rounds.game, currency)] += indexes

    def trail(book: Book, total: Figures) -> Iterator[tuple[Book, Rtp]]:
        indexes, done = books[book], 0
        steps = _TRAIL_ROUNDS - total.rounds
        for step in steps[(steps > 0) & (steps <= len(indexes))]:
            total, done = total + add_up(indexes[done:step]), step
            yield book, total.rtp()

    async with damage.contained(Subject.FIGURES, rounds.game):
        before = await _totals_so_far(tx)
        await store.extend_trail(tx, (p for book in books for p in trail(book, before[book])))
    async with damage.contained(Subject.FIGURES, rounds.game):
        await store.add_to_buckets(
            tx,
            (
                (time, Book(wallet_id, rounds.game, currency), add_up(indexes))
                for (time, wallet_id, currency), indexes in batches.items()
            ),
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


async def _totals_so_far(tx: Transaction) -> defaultdict[Book, Figures]:
    totals: defaultdict[Book, Figures] = defaultdict(Figures, await store.all_time(tx))
    for book, figures in list(totals.items()):
        totals[book._replace(wallet_id=ALL_WALLETS)] += figures
    return totals
