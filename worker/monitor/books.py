"""Keeps the conventional figures: buckets for the windows, and the trail for the funnel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from worker.ledger import figures as store
from worker.ledger.database import Transaction
from worker.ledger.figures import ALL_WALLETS, Book
from worker.ledger.monitor import Correction
from worker.settlement.figures import Figures, Rtp
from worker.watch.band import round_moments
from worker.watch.rounds import Rounds

# Each point of a trail has 8% more rounds than the last: some 250 points for a billion.
_TRAIL_ROUNDS = np.unique(np.geomspace(1, 1e15, 450).round().astype(np.int64))


async def keep_books(tx: Transaction, rounds: Rounds, times: Sequence[datetime]) -> None:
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

    before: defaultdict[Book, Figures] = defaultdict(Figures, await store.all_time(tx))
    for book, figures in list(before.items()):
        before[book._replace(wallet_id=ALL_WALLETS)] += figures

    def trail(book: Book) -> Iterator[tuple[Book, Rtp]]:
        total, indexes, done = before[book], books[book], 0
        steps = _TRAIL_ROUNDS - total.rounds
        for step in steps[(steps > 0) & (steps <= len(indexes))]:
            total, done = total + add_up(indexes[done:step]), step
            yield book, total.rtp()

    await store.extend_trail(tx, (point for book in books for point in trail(book)))
    await store.add_to_buckets(
        tx,
        (
            (time, Book(wallet_id, rounds.game, currency), add_up(indexes))
            for (time, wallet_id, currency), indexes in batches.items()
        ),
    )


async def correct_books(tx: Transaction, corrections: Sequence[Correction]) -> None:
    await store.add_to_buckets(
        tx,
        (
            (
                c.settled_at,
                Book(c.wallet_id, c.game, c.currency),
                Figures(0, 0, int(c.amount_minor)),
            )
            for c in corrections
        ),
    )
