"""Sorts events by their bets' partition, and by their kind."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from worker.core.events.answers import Acceptance, Event, Payout

E = TypeVar("E", bound=Event | Acceptance)


def by_partition(events: Iterable[E]) -> dict[int, list[E]]:
    """Groups events by their bets' partition, keeping their order."""
    groups = defaultdict(list)
    for event in events:
        groups[event.source.partition].append(event)
    return dict(groups)


def solo_payouts(events: Iterable[Event]) -> list[Payout]:
    """Keeps the payouts of rounds that were played alone. A ticket's follows from its draw."""
    return [event for event in events if isinstance(event, Payout) and not event.draw_id]
