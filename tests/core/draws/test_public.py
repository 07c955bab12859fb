"""`verify --draw`: what it holds a record to, and what it says that it cannot know."""

import json
import random
from functools import partial

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.core.draws.altering import alterations, as_json, capped_keno, hall, keno, room, under
from tests.core.draws.pure import ALL, CLOSES, called, offer, opened, record_of, ticket
from tests.core.draws.rooms import ROOMS
from worker.cli import fairsettle
from worker.core.draws.public import PublicRecord, check_record, doubts_about
from worker.core.draws.record import digest_of
from worker.core.draws.result import Result, settle
from worker.core.errors import FairsettleError
from worker.core.fair.draw import commitment
from worker.files.draw_records import read_draw_record

# No ticket's amount follows from these. Only a ticket can vouch for the record's currency.
MOVES_NO_MONEY = {"draw_id", "schedule", "currency", "warning", "values", "expected_minor"} | {
    *("opened_at", "closes_at", "closed_at", "decided_at", "finished_at", "cancelled_because"),
    *("latest_at_close", "real_chain", "wallets", "expected_cut_minor"),
}


def verify(tmp_path, record, *options, env=None):
    (file := tmp_path / "draw.json").write_text(json.dumps(record))
    return CliRunner().invoke(fairsettle, ["verify", "--draw", str(file), *options], env=env)


def is_green(document):
    try:
        record = msgspec.json.decode(json.dumps(document), type=PublicRecord)
        known = ALL | ROOMS
        return all(c.holds for c in check_record(record, known)) and not doubts_about(record, known)
    except (msgspec.DecodeError, FairsettleError):
        return False


@pytest.mark.parametrize(
    "change", [("hall90.v1", "56.66", "26.66"), ("keno80.v1", "= 3.87", "= 1.87")]
)
def test_a_known_id_with_other_rules_is_false(tmp_path, change):
    done = verify(tmp_path, under(*change)[0])
    assert done.exit_code == 1
    assert f"FALSE The rules are those of {change[0]}" in done.stdout


def test_the_shares_are_shown_and_an_unknown_id_is_named_until_its_file_is_given(tmp_path):
    record, _, _ = under("hall90.v1", "hall90.v1", "friday.v1")
    done = verify(tmp_path, record)
    assert done.exit_code == 0
    assert "one line 15%, two lines 25%, full house 56.66%" in " ".join(done.stdout.split())
    assert "friday.v1 is not" in json.loads(verify(tmp_path, record, "--json").stdout)["warning"]

    (games := tmp_path / "games").mkdir()
    env = {"FAIRSETTLE_GAMES_DIR": str(games)}
    for share, status in (("56.66", 0), ("57.00", 1)):
        (games / "friday.v1.toml").write_text(record["rules"].replace("56.66", share))
        done = verify(tmp_path, record, "--json", env=env)
        assert (done.exit_code, json.loads(done.stdout)["warning"]) == (status, None)


def test_a_ticket_cannot_be_hidden_in_anothers_key(tmp_path):
    result = called(on_sale := opened(), offer(on_sale, [ticket(0), ticket(1)])[0])
    first, second = result.by_number.values()
    merged = [replace(first, key=f"{first.key} 25\n1 1 {second.key}")]
    assert digest_of(merged) == result.draw.tickets_digest
    draw = settle(
        replace(result.draw, ticket_count=1, sales_minor="25"), result.rules, merged, CLOSES
    )
    assert verify(tmp_path, as_json(record_of(Result(draw, result.rules, merged)))).exit_code == 1


def same_as_null(record, at, other):
    """A field that release 0.2.0 did not write may be left out, if nothing is lost with it."""
    return at[0] not in other and (record[at[0]] is None or at[0] == "guarantees_minor")


@pytest.mark.parametrize(
    "played",
    [
        hall,
        lambda: hall("hall75.v1"),
        lambda: keno(5),
        capped_keno,
        *(partial(room, n) for n in ROOMS),
    ],
)
def test_no_change_that_moves_money_leaves_a_record_green(played):
    record, _, _ = played()
    assert is_green(record)
    changes = [c for c in alterations(record, random.Random(24)) if not same_as_null(record, *c)]
    assert len(changes) > 120
    # A keno ticket is paid on its own stake, whatever the price, and keno has no stages.
    harmless = MOVES_NO_MONEY | (set() if record["stages"] else {"price_minor", "stages"})
    assert [at for at, other in changes if harmless.isdisjoint(at) and is_green(other)] == []


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("draw_id", b"\xff", "not valid UTF-8"),
        ("sales_minor", b"9" * 5000, "more than 100 digits"),
        ("stake_minor", b"9" * 5000, "more than 100 digits"),
        ("closed_at", b"0001-01-01T00:00:00+23:00", "between the years"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_value_that_python_cannot_convert_is_named(tmp_path, field, value, problem):
    key = f'"{field}": "'.encode()
    before, _, after = json.dumps(hall()[0]).encode().partition(key)
    (file := tmp_path / "draw.json").write_bytes(before + key + value + after[after.index(b'"') :])
    with pytest.raises(FairsettleError, match=problem):
        read_draw_record(str(file))


def test_a_beacon_that_was_due_before_any_date_is_false(tmp_path):
    record, _, _ = hall()
    record["beacon"]["chain"]["genesis"] = -(2**63)
    assert "FALSE That round was due after the close" in verify(tmp_path, record).stdout


def test_a_missing_seed_does_not_match_the_empty_seeds_commitment(tmp_path):
    record = hall()[0] | {"server_seed": None, "commitment": commitment("")}
    assert "FALSE The server seed matches" in verify(tmp_path, record).stdout
