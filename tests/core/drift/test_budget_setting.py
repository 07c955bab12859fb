import pytest

from worker.core.errors import FairsettleError
from worker.settings import Settings

YEAR = 31_557_600


def read(text):
    return Settings({"FAIRSETTLE_FALSE_ALARMS": text}).rounds_per_false_alarm()


@pytest.mark.parametrize(
    ("text", "rounds"),
    [
        ("", 10**8),
        ("1 per year at 1000 bets/s", 1000 * YEAR),
        (" One a  YEAR at 1,000 bets a second\n", 1000 * YEAR),
        ("1/year at 1000/s", 1000 * YEAR),
        ("2 per month at 0.5 bets/s", YEAR // 48),
        ("1 every 10 years at 2e6 rounds per day", 7_305_000_000),
        ("1 per 10,000,000,000 rounds", 10**10),
        ("1 in 10^10 bets", 10**10),
        ("4 per 1e10 rounds", 25 * 10**8),
    ],
)
def test_a_budget_reads_as_people_write_it(text, rounds):
    assert read(text) == rounds


@pytest.mark.parametrize(
    "text",
    [
        *("1 per year", "100000000", "1 per year at 1000", "1 per year at 1.000 bets/s"),
        *("1 per year at 0,5 bets/s", "1 per year at 1000 bets/m", "-1 per 1e9 rounds"),
        *("0 per 1e9 rounds", "1 per year at 0 bets/s", "1 per round", "1 per 1e99 rounds"),
    ],
)
def test_an_unclear_or_absurd_budget_is_refused(text):
    with pytest.raises(FairsettleError, match="FAIRSETTLE_FALSE_ALARMS must"):
        read(text)
