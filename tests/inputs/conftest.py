import pytest

from tests.harness.site import Site


@pytest.fixture(scope="module")
def running_site(kafka, postgres, tmp_path_factory):
    """One worker for a whole module: starting it takes longer than the tests do."""
    limits = "GBP=10..500, CHF=10..500, bingo75.v1/CHF=1000.."
    with Site(kafka, postgres, tmp_path_factory.mktemp("inputs"), stake_limits=limits) as site:
        site.kafka.configure(site.topics.bets, "max.message.bytes", 4_000_000)
        site.forks = False  # its memory is measured
        site.start_worker()
        yield site
    site.remove()
