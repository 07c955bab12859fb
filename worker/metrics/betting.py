"""The metrics of betting over HTTP, which are this process's own."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.status import BettingHealth


def betting_metrics(health: BettingHealth) -> Iterator[Metric]:
    sends = CounterMetricFamily(
        "fairsettle_http_sends", "Messages that POST /v1/bets sent to Kafka.", labels=["result"]
    )
    sends.add_metric(["confirmed"], health.sent)
    sends.add_metric(["unconfirmed"], health.unconfirmed)
    yield sends
    yield CounterMetricFamily(
        "fairsettle_http_pending", "Calls whose wait ended before the answer.", health.pending
    )
    yield GaugeMetricFamily(
        "fairsettle_http_waiting", "Callers that wait for an answer.", health.waiting
    )
    yield GaugeMetricFamily(
        "fairsettle_http_answers_stalled",
        "1 while callers wait, and the output topics cannot be followed for them.",
        health.following.problem is not None,
    )
