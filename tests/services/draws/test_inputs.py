"""Schedules, beacon settings and saved records, with no servers."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.draws.pure import ALL, CLOSES, SEED, called, offer, opened, record_of, ticket
from worker.core.draws.beacon import QUICKNET
from worker.core.draws.record import Entry, State
from worker.core.draws.result import close
from worker.core.draws.schedules import Schedule
from worker.core.errors import FairsettleError
from worker.files.draw_records import read_draw_record
from worker.settings import Settings

MOMENTS = st.floats(1.7e9, 4e9).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
RELAY = {"FAIRSETTLE_BEACON_URL": "http://127.0.0.1:1/chain/"}


@given(MOMENTS, st.integers(1, 7 * 86_400))
def test_every_moment_of_a_period_names_the_same_draw(now, seconds):
    schedule = Schedule(name="s", game="g", currency="EUR", price_minor=None, every_seconds=seconds)
    ((draw_id, closes_at),) = schedule.next_draws(now).items()
    period = timedelta(seconds=seconds)
    assert now < closes_at <= now + period
    assert closes_at.timestamp() % seconds == 0
    assert schedule.next_draws(closes_at - period) == {draw_id: closes_at}
    assert draw_id not in schedule.next_draws(closes_at)
    ahead = replace(schedule, ahead=3).next_draws(now)
    assert list(ahead.items()) == [
        each for n in range(3) for each in schedule.next_draws(now + n * period).items()
    ]


@given(MOMENTS)
def test_a_draws_round_is_the_first_that_is_due_after_the_delay(closes_at):
    due_at = Settings(RELAY).beacon().round_after(closes_at).due_at
    assert 30 <= (due_at - closes_at).total_seconds() < 30 + QUICKNET.period_seconds


@pytest.mark.parametrize(
    ("environment", "named"),
    [
        ({"FAIRSETTLE_BEACON_DELAY": "10"}, "needs a relay in FAIRSETTLE_BEACON_URL"),
        ({"FAIRSETTLE_BEACON_URL": "None", "FAIRSETTLE_BEACON_DELAY": "10"}, "needs a relay"),
        ({"FAIRSETTLE_BEACON_URL": "none,http://127.0.0.1"}, "must be `none`, or"),
        ({"FAIRSETTLE_BEACON_URL": "127.0.0.1"}, "http or https"),
        ({"FAIRSETTLE_BEACON_URL": "http://me:secret@127.0.0.1"}, "no login"),
        (RELAY | {"FAIRSETTLE_BEACON_DELAY": "2"}, "at least 3"),
        (RELAY | {"FAIRSETTLE_BEACON_PERIOD": "1"}, "BEACON_KEY"),
        (RELAY | {"FAIRSETTLE_BEACON_KEY": QUICKNET.public_key}, "BEACON_GENESIS"),
    ],
)
def test_a_beacon_that_is_half_set_up_is_refused(environment, named):
    with pytest.raises(FairsettleError, match=named) as refusal:
        Settings(environment).beacon()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("second", "state"), [(1, State.CANCELLED), (2, "closed"), (9, "closed")])
def test_a_list_may_skip_card_numbers_but_not_repeat_one(second, state):
    entries = [Entry(0, 2, "a" * 16, "50"), Entry(second, 1, "b" * 16, "25")]
    assert close(opened().draw, ALL["hall90.v1"], entries, 2, SEED, CLOSES).state == state


def saved_record():
    on_sale = opened()
    record = record_of(called(on_sale, offer(on_sale, [ticket(n) for n in range(5)])[0]))
    return record, msgspec.json.format(msgspec.json.encode(record)).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_record_reads_the_same_however_a_shell_saved_it(tmp_path, encoding):
    record, text = saved_record()
    (tmp_path / "draw.json").write_text(text, encoding, newline="\r\n")
    assert read_draw_record(str(tmp_path / "draw.json")) == record


@pytest.mark.parametrize("text", ["", "[]", '{"draw_id": "d"}', "[" * 100_000], ids=range(4))
def test_another_file_is_refused_with_the_command_that_saves_a_record(tmp_path, text):
    (tmp_path / "draw.json").write_text(text)
    with pytest.raises(FairsettleError, match="draws show ID --json"):
        read_draw_record(str(tmp_path / "draw.json"))


def test_a_record_is_shown_in_utc_and_on_a_terminal_that_has_only_ascii(tmp_path):
    changes = {"draw_id": "café", "closed_at": "2026-04-15T01:47:48+05:30"}
    (tmp_path / "draw.json").write_text(json.dumps(json.loads(saved_record()[1]) | changes))
    command = sys.executable, "-m", "worker", "verify", "--draw", tmp_path / "draw.json"
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"caf\xe9" in shown
    assert b"2026-04-14 20:17:48 UTC" in shown


def test_a_time_without_a_zone_is_refused(tmp_path):
    record = json.loads(saved_record()[1]) | {"closed_at": "2026-04-14T20:17:48"}
    (tmp_path / "draw.json").write_text(json.dumps(record))
    with pytest.raises(FairsettleError, match=r"timezone.*closed_at"):
        read_draw_record(str(tmp_path / "draw.json"))
