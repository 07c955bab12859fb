"""Periods around a change of the clocks: the ledger and the archive must cut them alike."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from worker.core.rtp.periods import period_name, period_start

# A zone, when its clocks change, and the hours from two before then, with their quarters.
CHANGES = [
    (
        "Europe/Malta",
        datetime(2026, 10, 25, 1, tzinfo=UTC),
        {"01:00": 4, "02:00+02:00": 4, "02:00+01:00": 4, "03:00": 4},
    ),
    (
        "Europe/Malta",
        datetime(2026, 3, 29, 1, tzinfo=UTC),
        {"00:00": 4, "01:00": 4, "03:00": 4, "04:00": 4},
    ),
    (
        "America/Havana",
        datetime(2026, 11, 1, 5, tzinfo=UTC),
        {"23:00": 4, "00:00-04:00": 4, "00:00-05:00": 4, "01:00": 4},
    ),
    (
        "Australia/Adelaide",
        datetime(2026, 4, 4, 16, 30, tzinfo=UTC),
        {"01:00": 4, "02:00+10:30": 4, "02:00+09:30": 4, "03:00": 4},
    ),
    (
        "Australia/Lord_Howe",
        datetime(2026, 4, 4, 15, tzinfo=UTC),
        {"00:00": 4, "01:00": 4, "01:30+10:30": 2, "02:00": 4, "03:00": 2},
    ),
    (
        "Australia/Lord_Howe",
        datetime(2026, 10, 3, 15, 30, tzinfo=UTC),
        {"00:00": 4, "01:00": 4, "02:30": 2, "03:00": 4, "04:00": 2},
    ),
]


def quarters_around(change):
    return [change + timedelta(minutes=15 * n) for n in range(-8, 8)]


@pytest.mark.parametrize(("name", "change", "hours"), CHANGES)
def test_each_real_hour_is_a_period_with_a_name_of_its_own(name, change, hours):
    zone = ZoneInfo(name)
    starts = Counter(period_start("hour", time, zone) for time in quarters_around(change))
    named = [(period_name("hour", start, zone)[11:], starts[start]) for start in sorted(starts)]
    assert named == list(hours.items())


def test_a_day_whose_midnight_comes_twice_is_one_day():
    zone, change = ZoneInfo("America/Havana"), CHANGES[2][1]
    starts = Counter(period_start("day", time, zone) for time in quarters_around(change))
    days = {period_name("day", start, zone): count for start, count in starts.items()}
    assert days == {"2026-10-31": 4, "2026-11-01": 12}
