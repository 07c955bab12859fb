"""Real servers, each started by the first test that asks for it and shared by the rest."""

import functools
import os
import re
import secrets
from collections import defaultdict
from contextlib import contextmanager, nullcontext

import pytest
from hypothesis import HealthCheck, settings

from tests.harness.release import Release
from tests.harness.site import Site
from tests.harness.tiers import servers_forbidden, tier_of, untimed
from worker.local.cache import CannotFetchError
from worker.local.kafka import Kafka
from worker.local.kafka_jars import find_kafka_jars
from worker.local.postgres import Postgres
from worker.local.programs import find_program
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import migrate

# The same examples on every run, and no clock: a busy machine must not fail a test.
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=100,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@contextmanager
def needing(title):
    """Fetches with no time limit. What cannot be fetched is a loud skip, and in CI a failure."""
    try:
        with untimed():
            yield
    except CannotFetchError as error:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI may not skip the tests that need {title}: {error}", pytrace=False)
        pytest.skip(f"needs {title}: {error}")


@pytest.fixture(scope="session")
def postgres_installed():
    """For a test that starts a server of its own."""
    with untimed():
        find_program("postgres")


@pytest.fixture(scope="session")
def postgres(postgres_installed, tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def kafka_installed(request):
    """For a test that starts a broker of its own, or a whole stack."""
    with needing("Kafka"):
        find_kafka_jars()
        find_program("java")
    request.getfixturevalue("postgres_installed")  # not fetched for a test that is skipped


@pytest.fixture
def bare_environment(kafka_installed, tmp_path):
    """The variables of a machine with nothing on PATH, where Java must come from conda-forge."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.delenv("JAVA_HOME", raising=False)
        with needing("Java"):
            find_program("java")
        with untimed():
            find_program("postgres")
        return dict(os.environ)


@pytest.fixture(scope="session")
def prometheus_installed():
    with needing("Prometheus"):
        find_program("prometheus")


@pytest.fixture(scope="session")
def promtool():
    with needing("promtool"):
        return find_program("promtool")


@pytest.fixture(scope="session")
def chromium():
    with needing("Chromium"):
        return find_program("chromium")


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """A function from a version to that release."""

    @functools.cache
    def export(version):
        with needing("history"):
            return Release(version, tmp_path_factory.mktemp("release"))

    return export


@pytest.fixture(scope="session")
def kafka(kafka_installed, tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster
        cluster.kill()  # an orderly stop takes seconds, to save data that nobody will read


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


@pytest.fixture
async def database(database_url):
    async with Database.connect(database_url) as database:
        await migrate(database)
        yield database


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(tier_of(item))
    # The longest first, so that no process is left with one of them at the end.
    longest = (
        "tests/faults/test_faults",
        "tests/faults/",
        "tests/cli/test_demo",
        "tests/services/history/",
    )
    items.sort(key=lambda item: [not item.nodeid.startswith(prefix) for prefix in longest])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with servers_forbidden() if tier_of(item) == "fast" else nullcontext():
        return (yield)


def pytest_terminal_summary(terminalreporter):
    missing = defaultdict(list)
    for report in terminalreporter.stats.get("skipped", []):
        if found := re.search(r"needs (\w+): (.*)", report.longrepr[2]):
            missing[found.groups()].append(report.nodeid)
    for (title, why), tests in missing.items():
        heading = f"{title.upper()} IS MISSING: {len(tests)} TESTS DID NOT RUN"
        terminalreporter.section(heading, sep="!", red=True, bold=True)
        for test in tests:
            terminalreporter.line(test)
        terminalreporter.line(why, red=True, bold=True)
