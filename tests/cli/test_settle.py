import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
BETS, SEEDS = EXAMPLES / "bets.jsonl", EXAMPLES / "seeds.jsonl"
WIN, LOSS = BETS.read_bytes().splitlines()[:2]
SETTLE = [sys.executable, "-m", "worker", "settle"]
ENVIRON = {name: value for name, value in os.environ.items() if not name.startswith("FAIRSETTLE_")}


def settle(bets="-", seeds=SEEDS, stdin=b"", **settings):
    done = subprocess.run(
        [*SETTLE, bets, "--seeds", seeds], input=stdin, capture_output=True, env=ENVIRON | settings
    )
    events = [json.loads(line) for line in done.stdout.splitlines()]
    return done.returncode, events, done.stderr.decode()


@pytest.mark.parametrize("batch_size", ["1", "2000"])
def test_the_example(batch_size):
    code, events, err = settle(BETS, FAIRSETTLE_BATCH_SIZE=batch_size)
    assert (code, err) == (0, "settled 3, refused 4, repeats 1\n")
    assert [(e["source"]["offset"], e.get("reason") or e["amount_minor"]) for e in events] == [
        (0, "375"),
        (1, "0"),
        (3, "0"),
        (4, "nonce_reused"),
        (5, "invalid_field"),
        (6, "seed_not_owned"),
        (7, "bet_id_conflict"),
    ]
    for row in SEEDS.read_text().splitlines():
        assert json.loads(row)["server_seed"] not in json.dumps(events)


def test_bad_lines_are_rejected_and_their_neighbours_settle():
    bad = [b"\xff\xfe?", b"\0", b"x" * 2**20, b"[" * 100_000]
    code, events, _ = settle(stdin=b"\n".join([WIN, b"", *bad, b"\0\0\0\0\n" + LOSS]))
    assert code == 0
    assert [e.get("reason") for e in events] == [None, *["malformed"] * 4, None]
    assert [e["source"] for e in events] == [{"partition": 0, "offset": n} for n in range(6)]
    assert [base64.b64decode(e["raw_base64"]) for e in events[1:-1]] == [b[:65536] for b in bad]


def test_a_line_too_long_to_read_is_a_rejection_too():
    code, events, _ = settle(stdin=b"\n".join([WIN, b" " * 9 * 2**20 + LOSS, LOSS]))
    assert (code, [e.get("reason") for e in events]) == (0, [None, "malformed", None])
    assert "over 8 MiB" in events[1]["detail"]


@pytest.mark.parametrize("content", [b"", b"[]", b"server_seed,player_id\n"])
def test_a_file_with_no_seeds_is_an_error(content):
    code, events, err = settle(BETS, "-", content)
    assert (code, events) == (2, [])
    assert "standard input: holds no seeds" in err


def test_the_operators_rules_apply():
    _, (event,), _ = settle(stdin=WIN, FAIRSETTLE_STAKE_LIMITS="EUR=..100")
    assert event["reason"] == "stake_out_of_range"


def test_seeds_may_come_from_standard_input():
    assert settle(BETS, "-", SEEDS.read_bytes())[2].startswith("settled 3,")


def test_a_file_that_is_not_json_lines_gets_a_hint():
    code, _, err = settle(stdin=json.dumps([json.loads(WIN)], indent=2).encode())
    assert code == 0
    assert "one JSON object a line" in err


@pytest.mark.parametrize(
    ("bets", "seeds", "problem"),
    [
        (EXAMPLES / "absent", SEEDS, "absent: cannot be read"),
        (SEEDS, BETS, "bets.jsonl, line 1: server_seed is missing"),
        ("-", "-", "cannot both be standard input"),
    ],
)
def test_a_job_that_cannot_be_done_is_one_line_and_exit_2(bets, seeds, problem):
    code, events, err = settle(bets, seeds)
    assert (code, events, err.count("\n")) == (2, [], 1)
    assert problem in err


def test_a_closed_pipe_is_quiet_and_is_not_a_finding():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [*SETTLE, BETS, "--seeds", SEEDS], stdout=pipe, stderr=subprocess.PIPE, env=ENVIRON
        )
    assert (done.returncode, done.stderr) == (2, b"")
