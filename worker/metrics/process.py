"""The metrics that are this worker's own: its partitions, its holds and its latency."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)

from worker.core.fair.batch import ENGINE_NAME
from worker.status import LATENCY_BOUNDS_SECONDS, Status


def process_metrics(status: Status) -> Iterator[Metric]:
    yield GaugeMetricFamily("fairsettle_ready", "1 if /readyz passes.", not status.problems())
    yield CounterMetricFamily(
        "fairsettle_retries", "Times that work failed and was begun again.", status.retries
    )
    yield GaugeMetricFamily(
        "fairsettle_schedules_failing",
        "Schedules whose next draw this worker tries to open, and cannot.",
        status.schedules_failing,
    )
    yield InfoMetricFamily("fairsettle_kernel", "What derives rounds.", {"engine": ENGINE_NAME})
    if status.rounds_per_false_alarm:
        yield GaugeMetricFamily(
            "fairsettle_false_alarm_budget_rounds",
            "Honest rounds for which this worker's monitor allows one false alarm.",
            status.rounds_per_false_alarm,
        )
    yield from _partition_metrics(status)
    bounds = [*map(str, map(float, LATENCY_BOUNDS_SECONDS)), "+Inf"]
    yield HistogramMetricFamily(
        "fairsettle_bet_to_payout_seconds",
        "From a bet's Kafka timestamp until its answer was committed.",
        buckets=list(zip(bounds, accumulate(status.latency_counts), strict=True)),
        sum_value=status.latency_sum_seconds,
    )


def _partition_metrics(status: Status) -> Iterator[Metric]:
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
    for shared in (status.vault, status.ledger):
        if reason := shared.hold_reason:
            held.add_metric(["all", reason], 1)
    for partition, activity in sorted(status.partitions.items()):
        if activity.lag_offsets is not None:
            lag.add_metric([str(partition)], activity.lag_offsets)
            blocked.add_metric([str(partition)], activity.blocked_seconds)
            if activity.blocked_at:
                blocked_at.add_metric([str(partition)], activity.blocked_at[0])
        if reason := activity.hold_reason:
            held.add_metric([str(partition), reason], 1)
    yield GaugeMetricFamily(
        "fairsettle_partitions", "Partitions assigned to this worker.", len(status.partitions)
    )
    yield from (lag, blocked, blocked_at, held)
