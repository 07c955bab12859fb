"""Events by the partition of their bets."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from worker.core.events.answers import Acceptance, Event

E = TypeVar("E", bound=Event | Acceptance)


def by_partition(events: Iterable[E]) -> dict[int, list[E]]:
    """Groups events by their bets' partition, keeping their order."""
    groups = defaultdict(list)
    for event in events:
        groups[event.source.partition].append(event)
    return dict(groups)
