"""The suite's own rules: which tier a test is in, and what its time limit covers."""

import re
import signal
from types import SimpleNamespace

import pytest

from tests.conftest import needing
from tests.harness.inner_suite import ROOT, run_suite
from tests.harness.tiers import EACH_FEATURE, tier_of
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres

ONE_OF_EACH = """
import pytest

def test_pure(tmp_path): ...
def test_on_a_database(database_url): ...
def test_on_a_site(site): ...
def test_with_its_own_broker(kafka_installed): ...

@pytest.mark.slow
def test_marked(): ...
"""


@pytest.mark.parametrize(
    ("tier", "tests"),
    [
        ("fast", ["pure"]),
        ("servers", []),
        ("slow", ["on_a_database", "on_a_site", "with_its_own_broker", "marked"]),
    ],
)
def test_a_test_is_in_the_one_tier_that_its_fixtures_and_marker_say(tmp_path, tier, tests):
    result = run_suite(tmp_path, ONE_OF_EACH, "--collect-only", "--quiet", "-m", tier)
    assert re.findall(r"::test_(\w+)", result.stdout) == tests


@pytest.mark.parametrize("named", EACH_FEATURE)
def test_each_features_test_exists_and_is_in_make_test(named):
    path, _, test = named.partition("::")
    assert f"def {test or 'test_'}" in (ROOT / path).read_text()
    item = SimpleNamespace(nodeid=named, fixturenames=["helm"], get_closest_marker=lambda _: None)
    assert tier_of(item) == "servers"


@pytest.mark.parametrize("server", [Kafka, Postgres])
def test_a_fast_test_cannot_start_a_server(server, tmp_path):
    with pytest.raises(pytest.fail.Exception, match="a fast test may not start"), server(tmp_path):
        pass


@pytest.mark.timeout(300)
def test_the_time_limit_does_not_run_during_a_download():
    def seconds_left():
        return signal.getitimer(signal.ITIMER_REAL)[0]

    before = seconds_left()
    with needing("it"):
        assert seconds_left() == 0
    assert 0 < seconds_left() <= before
