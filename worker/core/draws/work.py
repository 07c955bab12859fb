"""Bounds a batch by its cards. One short message can stand for a hundred of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from worker.core.events.bet import BetKey, PayOrder, Reading, Ticket
from worker.core.settlement.facts import Received

CARDS_PER_BATCH = 25_000
"""A card takes about a kilobyte on its way through a batch."""


class Part(NamedTuple):
    """One partition's share of a batch."""

    received: Sequence[Received]
    sent_at_ms: Sequence[int]
    end: int
    """The next offset to read."""


def ordered_in(batch: Iterable[Received]) -> list[BetKey]:
    """The ids that the batch's pay orders name, in their order, which is that of their rows."""
    keys = [(r.wallet_id, r.bet_id) for item in batch if isinstance(r := item.reading, PayOrder)]
    return list(dict.fromkeys(keys))


def split(batch: Mapping[int, Part], ordered: Mapping[BetKey, int]) -> Iterator[dict[int, Part]]:
    """Cuts a batch into ones of at most CARDS_PER_BATCH, keeping each partition's order.

    `ordered` has the most cards that each ticket named by a pay order may have.
    """
    piece: dict[int, Part] = {}
    total = 0
    for partition, (received, times, end) in batch.items():
        start = 0
        for at, item in enumerate(received):
            cards = _cards(item.reading, ordered)
            if total + cards > CARDS_PER_BATCH and total:
                if at > start:
                    piece[partition] = Part(received[start:at], times[start:at], item.source.offset)
                yield piece
                piece, total, start = {}, 0, at
            total += cards
        piece[partition] = Part(received[start:], times[start:], end)
    yield piece


def _cards(reading: Reading, ordered: Mapping[BetKey, int]) -> int:
    if isinstance(reading, PayOrder):
        return ordered.get((reading.wallet_id, reading.bet_id), 0)
    return reading.cards if isinstance(reading, Ticket) else 0
