"""Real servers, each started by the first test that asks for it and shared by the rest."""

import os
import secrets

import pytest
from hypothesis import HealthCheck, settings

from tests.harness.site import Site
from worker.local.cache import CannotFetchError
from worker.local.kafka import Kafka
from worker.local.kafka_jars import find_kafka_jars
from worker.local.postgres import Postgres
from worker.local.programs import find_program

# The same examples on every run, and no clock: a busy machine must not fail a test.
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=100,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

NO_KAFKA = "needs Kafka: "


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def kafka_installed():
    """For a test that starts a broker of its own."""
    try:
        find_kafka_jars()
        find_program("java")
    except CannotFetchError as error:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI may not skip the broker's tests: {error}", pytrace=False)
        pytest.skip(f"{NO_KAFKA}{error}")


@pytest.fixture(scope="session")
def kafka(kafka_installed, tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


@pytest.fixture
def site(kafka, postgres, tmp_path):
    with Site(kafka, postgres, tmp_path) as site:
        yield site
    for worker in site.workers:
        print(f"--- {worker.log}\n{worker.output()[-4000:]}")  # shown if the test failed
    site.remove()


@pytest.fixture
def database_url(postgres):
    """An empty database."""
    name = f"test_{secrets.token_hex(4)}"
    postgres.create_database(name)
    yield postgres.url(name)
    postgres.drop_database(name)


def pytest_terminal_summary(terminalreporter):
    skipped = [r for r in terminalreporter.stats.get("skipped", []) if NO_KAFKA in str(r.longrepr)]
    if not skipped:
        return
    title = f"KAFKA IS MISSING: {len(skipped)} TESTS DID NOT RUN"
    terminalreporter.section(title, sep="!", red=True, bold=True)
    for report in skipped:
        terminalreporter.line(report.nodeid)
    terminalreporter.line(skipped[0].longrepr[2].partition(NO_KAFKA)[2], red=True, bold=True)
