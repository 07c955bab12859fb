"""What a running worker is doing, and why any of it is not working.

Settlement obeys it, and the probes and metrics show it.
"""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from worker.core.errors import FairsettleError, HoldError
from worker.core.events.answers import Position

LATENCY_BOUNDS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)
_BACKLOG_LASTS_SECONDS = 1


@dataclass
class Activity:
    """One thing that the worker keeps doing: settling a partition, say, or checking the vault."""

    name: str
    problem: FairsettleError | None = field(default_factory=lambda: FairsettleError("starting"))

    @property
    def hold_reason(self) -> str | None:
        return self.problem.reason if isinstance(self.problem, HoldError) else None


@dataclass
class PartitionActivity(Activity):
    failed_at: Position | None = None
    """Where the last batch that failed began."""
    lag_offsets: int | None = None
    """None while it cannot be measured."""
    blocked_at: tuple[int, float] | None = None
    """Where a wallet's open transaction keeps bets from being read, and since when."""

    def measured(self, announced: int, stable: int, end: int) -> None:
        self.lag_offsets = max(0, end - announced)
        if stable >= end:
            self.blocked_at = None
        elif self.blocked_at is None or self.blocked_at[0] != stable:
            self.blocked_at = (stable, time.monotonic())

    @property
    def blocked_seconds(self) -> float:
        return time.monotonic() - self.blocked_at[1] if self.blocked_at else 0


class Retention(NamedTuple):
    topic: str
    role: str
    """`bets` or `answers`."""
    kept_for: timedelta | None
    """None means for ever."""


@dataclass
class ArchiveHealth:
    """No part of readiness: settlement goes on without the archive."""

    is_up: bool | None = None
    """None while there is no archive, or Postgres cannot say where it is."""
    failed_reads: int = 0


@dataclass
class BettingHealth:
    """Of betting over HTTP. No part of readiness: settlement goes on without it."""

    following: Activity = field(default_factory=lambda: Activity("answers", None))
    waiting: int = 0
    sent: int = 0
    unconfirmed: int = 0
    pending: int = 0


@dataclass
class LogHealth:
    """Of the public log. No part of readiness: settlement goes on without it."""

    wanted_since: datetime | None = None
    """When this worker started, if it is to keep a log."""
    appending: Activity = field(default_factory=lambda: Activity("public log", None))
    witnesses: dict[str, Activity] = field(default_factory=dict)


class Status:
    def __init__(self, settles: bool = True) -> None:
        self.settles = settles
        """False in a process that only serves HTTP."""
        self.group = Activity("group") if settles else Activity("group", None)
        self.vault = Activity("vault")
        self.ledger = Activity("ledger", None)  # each takeover checks it too
        self.partitions: dict[int, PartitionActivity] = {}
        self.retention: list[Retention] = []  # of the topics whose settings could be read
        self.archive = ArchiveHealth()
        self.betting = BettingHealth()
        self.log = LogHealth()
        self.retries = 0
        self.schedules_failing = 0
        self.rounds_per_false_alarm: int | None = None  # known if this worker runs the monitor
        self._draining_until = 0.0
        self.latency_counts = [0] * (len(LATENCY_BOUNDS_SECONDS) + 1)
        self.latency_sum_seconds = 0.0

    def problems(self) -> list[Activity]:
        """The activities that have a problem. The worker is ready when there are none."""
        activities = (self.group, self.vault, self.ledger, *self.partitions.values())
        return [activity for activity in activities if activity.problem]

    def note_backlog(self) -> None:
        self._draining_until = time.monotonic() + _BACKLOG_LASTS_SECONDS

    @property
    def is_draining(self) -> bool:
        """Whether bets have lately been waiting for settlement, so that other work should yield."""
        return time.monotonic() < self._draining_until

    def observe_answered(self, timestamps_ms: Iterable[int]) -> None:
        # Counted here because prometheus_client's Histogram takes a lock per observation, which
        # would cost more than deriving the round does.
        now = time.time()
        for timestamp_ms, count in Counter(timestamps_ms).items():
            if timestamp_ms > 0:
                seconds = max(0.0, now - timestamp_ms / 1000)
                self.latency_counts[bisect_left(LATENCY_BOUNDS_SECONDS, seconds)] += count
                self.latency_sum_seconds += seconds * count
