import pytest

from tests.services.history.steps import play


@pytest.fixture
def worker(site):
    return site.start_worker(ready=False)


@pytest.fixture
def bets(site, worker):
    """See `play`."""
    return play(site)
