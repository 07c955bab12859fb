"""Sorts each test into a tier, and keeps downloads out of its time limit.

`fast` needs only Python. `servers` needs a program that may have to be fetched, which a test shows
by its fixtures. `slow` is chosen by hand, with the marker or in SLOW_FILES.
"""

import signal
from contextlib import contextmanager

import pytest

from tests.harness.prometheus import Prometheus
from worker.local.kafka import KafkaNode
from worker.local.postgres import Postgres

SLOW_FILES = (
    "tests/faults/test_faults.py",
    "tests/faults/test_bugs.py",
    "tests/cli/test_demo.py",
    "tests/deploy/test_chart_runs.py",
    "tests/deploy/test_compose_runs.py",
    "tests/deploy/test_scraped.py",
    "tests/managed/test_kafka.py",
    "tests/managed/test_oauth.py",
)
PROGRAM_FIXTURES = {
    *("kafka_installed", "postgres_installed", "prometheus_installed"),
    *("promtool", "chromium", "helm", "compose", "releases", "s3"),
}


def tier_of(item):
    if item.get_closest_marker("slow") or item.nodeid.startswith(SLOW_FILES):
        return "slow"
    return "servers" if PROGRAM_FIXTURES.intersection(item.fixturenames) else "fast"


@contextmanager
def servers_forbidden():
    def refuse(server):
        pytest.fail(
            f"a fast test may not start {type(server).__name__}; ask for the fixture "
            "kafka_installed, postgres_installed or prometheus_installed"
        )

    with pytest.MonkeyPatch.context() as patch:
        for server, method in ((KafkaNode, "launch"), (Postgres, "start"), (Prometheus, "start")):
            patch.setattr(server, method, refuse)
        yield


@contextmanager
def untimed():
    """Stops pytest-timeout's clock, since a download takes as long as the network likes."""
    seconds_left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, seconds_left)
