"""What this worker alone knows: its partitions, why any of them is not working, and its latency."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)

from worker.errors import FairsettleError, HoldError
from worker.fair.batch import ENGINE_NAME

_LATENCY_BOUNDS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)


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


class Status:
    def __init__(self) -> None:
        self.group = Activity("group")
        self.vault = Activity("vault")
        self.ledger = Activity("ledger", None)  # each lane checks it too, as it starts
        self.partitions: dict[int, PartitionActivity] = {}
        self.retries = 0
        self._latency_counts = [0] * (len(_LATENCY_BOUNDS_SECONDS) + 1)
        self._latency_sum_seconds = 0.0

    def problems(self) -> list[Activity]:
        """The worker is ready when there are none."""
        activities = (self.group, self.vault, self.ledger, *self.partitions.values())
        return [activity for activity in activities if activity.problem]

    def is_draining(self, batch_size: int) -> bool:
        """Whether a partition that is working has more than a batch waiting."""
        working = (a for a in self.partitions.values() if not (a.hold_reason or a.blocked_at))
        return any((activity.lag_offsets or 0) > batch_size for activity in working)

    def observe_answered(self, timestamps_ms: Iterable[int]) -> None:
        # The client's own Histogram takes a lock per observation, which would cost more than
        # deriving the round does.
        now = time.time()
        for timestamp_ms, count in Counter(timestamps_ms).items():
            if timestamp_ms > 0:
                seconds = max(0.0, now - timestamp_ms / 1000)
                self._latency_counts[bisect_left(_LATENCY_BOUNDS_SECONDS, seconds)] += count
                self._latency_sum_seconds += seconds * count

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("fairsettle_ready", "1 if /readyz passes.", not self.problems())
        yield CounterMetricFamily(
            "fairsettle_retries", "Times that work failed and was begun again.", self.retries
        )
        yield InfoMetricFamily("fairsettle_kernel", "What derives rounds.", {"engine": ENGINE_NAME})
        yield from self._partition_metrics()
        bounds = [*map(str, map(float, _LATENCY_BOUNDS_SECONDS)), "+Inf"]
        yield HistogramMetricFamily(
            "fairsettle_bet_to_payout_seconds",
            "From a bet's Kafka timestamp until its answer was committed.",
            buckets=list(zip(bounds, accumulate(self._latency_counts), strict=True)),
            sum_value=self._latency_sum_seconds,
        )

    def _partition_metrics(self) -> Iterator[Metric]:
        lag = GaugeMetricFamily(
            "fairsettle_lag_offsets", "Offsets not yet answered.", labels=["partition"]
        )
        blocked = GaugeMetricFamily(
            "fairsettle_blocked_seconds",
            "How long one open transaction of a wallet has kept later bets from being read.",
            labels=["partition"],
        )
        blocked_at = GaugeMetricFamily(
            "fairsettle_blocked_offset", "Where that transaction begins.", labels=["partition"]
        )
        held = GaugeMetricFamily(
            "fairsettle_held",
            "1 while a partition, or all of them, waits for an operator.",
            labels=["partition", "reason"],
        )
        for shared in (self.vault, self.ledger):
            if reason := shared.hold_reason:
                held.add_metric(["all", reason], 1)
        for partition, activity in sorted(self.partitions.items()):
            if activity.lag_offsets is not None:
                lag.add_metric([str(partition)], activity.lag_offsets)
                blocked.add_metric([str(partition)], activity.blocked_seconds)
                if activity.blocked_at:
                    blocked_at.add_metric([str(partition)], activity.blocked_at[0])
            if reason := activity.hold_reason:
                held.add_metric([str(partition), reason], 1)
        yield GaugeMetricFamily(
            "fairsettle_partitions", "Partitions assigned to this worker.", len(self.partitions)
        )
        yield from (lag, blocked, blocked_at, held)
