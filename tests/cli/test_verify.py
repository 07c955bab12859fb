import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from tests.harness.wallet import sha256

HEX_SEED = "7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed"
OF_DECODED_BYTES = "fe8d7a873dc48961a6af334c996b2cb3ce37149d5ce9c9253952a54c6a92c1ad"
SERVER_SEED = "0" * 63 + "1"
COMMITMENT = "c386d8e8d07342f2e39e189c8e6c57bb205bb373fe4e3a6f69404a8bb767b417"
ROUND = ["--server-seed", SERVER_SEED, "--client-seed", "betkyo", "--nonce", "1"]
KENO = ["--game", "keno80.v1"]
ROUNDS_FILE = Path(__file__).parents[1] / "data" / "bingo-rounds.jsonl"
ROUNDS = [json.loads(line) for line in ROUNDS_FILE.read_bytes().splitlines()]


@pytest.fixture
def verify(monkeypatch, cli):
    """Runs `verify` on ROUND. An option given again replaces the one there."""

    # The same text whatever terminal runs the tests.
    monkeypatch.setattr("worker.cli.round_report.stdout", Console(width=80, color_system=None))
    return lambda *options, base=ROUND: cli("verify", *base, *options)


@pytest.mark.parametrize("expected", ROUNDS)
def test_json_gives_the_reference_round(verify, expected):
    code, out, err = verify(
        f"--server-seed={expected['server_seed']}",
        f"--client-seed={expected['client_seed']}",
        f"--nonce={expected['nonce']}",
        "--json",
    )
    assert (code, err) == (0, "")
    for field in ("card", "balls", "lines", "pay100"):
        assert json.loads(out)[field] == expected[field]


def test_the_card_is_legible_without_colour(verify):
    code, out, _ = verify("--stake", "250")
    assert code == 0
    assert "│ ( 2) │ (21) │ (**) │  47  │ [65] │" in out
    for fact in ("column O", "x1.5", "375 on a stake of 250", "52 22 51 55", "not checked"):
        assert fact in out


@pytest.mark.parametrize("picks", ["3,11,14,26,42,80", "80 3 42 11 26 14", "[3, 11,14,26,42,80]"])
def test_keno_picks_in_any_order(verify, picks):
    report = json.loads(verify(*KENO, "--picks", picks, "--json")[1])
    assert list(report) == ["game", "picks", "balls", "hits", "pay100", "commitment"]
    assert (report["hits"], report["pay100"]) == ([3, 11, 26, 42], 1050)


def test_the_board_is_legible_without_colour(verify):
    code, out, _ = verify(*KENO, "--picks", "3,11,14,26,42,80")
    assert code == 0
    assert "│ [11]  12   13  <14> (15)  16   17  (18) (19)  20  │" in out
    assert "3 11 26 42 (4 of 6)" in out


def test_amounts_are_digit_strings(verify):
    report = json.loads(verify("--stake", str(10**30), "--json")[1])
    assert (report["stake_minor"], report["amount_minor"]) == (str(10**30), str(15 * 10**29))


@pytest.mark.parametrize("given", [COMMITMENT, COMMITMENT.upper()])
def test_a_commitment_matches_in_either_case(verify, given):
    code, out, _ = verify("--commitment", given)
    assert code == 0
    assert "matches the commitment" in out


def test_a_mismatch_is_a_finding_and_states_no_prize(verify):
    code, out, _ = verify("--commitment", "f" * 64, "--stake", "250")
    assert code == 1
    assert "MISMATCH" in out
    assert [text for text in (SERVER_SEED, "x1.5", "375", "Balls") if text in out] == []

    code, out, _ = verify("--commitment", "f" * 64, "--stake", "250", "--json")
    assert code == 1
    assert json.loads(out) == {
        "game": "bingo75.v1",
        "commitment": COMMITMENT,
        "commitment_matches": False,
    }


@pytest.mark.parametrize(
    ("seed", "given", "said"),
    [
        (HEX_SEED.upper(), sha256(HEX_SEED), "in lower case"),
        (f"{HEX_SEED[:40]}\n{HEX_SEED[40:]}", sha256(HEX_SEED), "line breaks"),
        (f' "0X{HEX_SEED.upper()}"\r', f"0x{sha256(HEX_SEED)}\n", "its 0x and in lower case"),
        (f'"server_seed": "{HEX_SEED}",', sha256(HEX_SEED), "the text around it"),
        (sha256(HEX_SEED), HEX_SEED.upper(), "swapped"),
    ],
)
def test_a_seed_is_repaired_where_the_commitment_proves_it(verify, seed, given, said):
    clean = json.loads(verify("--server-seed", HEX_SEED, "--json")[1])
    code, out, _ = verify("--server-seed", seed, "--commitment", given, "--json")
    report = json.loads(out)
    assert said in report.pop("note")
    assert (code, report) == (0, clean | {"commitment_matches": True})
    code, out, _ = verify("--server-seed", seed, "--commitment", given)
    assert said in " ".join(out.split())
    assert HEX_SEED not in out


def test_a_seed_of_words_is_found_in_the_commitments_place(verify):
    code, out, _ = verify("--server-seed", sha256("A b"), "--commitment", "A b", "--json")
    assert (code, json.loads(out)["commitment"]) == (0, sha256("A b"))


@pytest.mark.parametrize(
    ("seed", "given", "said"),
    [
        (HEX_SEED, OF_DECODED_BYTES, "decoded from hex, which is not this game's scheme"),
        (HEX_SEED, HEX_SEED, "are the same"),
        (HEX_SEED[:-1], sha256(HEX_SEED), "only 63 characters"),
        (f"{HEX_SEED[:8]}...", sha256(HEX_SEED), "shortened"),
    ],
)
def test_a_slip_is_named_and_not_called_a_mismatch(verify, seed, given, said):
    keno = "--game", "keno40-low.v1", "--picks", "1"
    code, out, _ = verify("--server-seed", seed, "--commitment", given, *keno)
    assert code == 1
    assert said in " ".join(out.split())
    assert [text for text in ("MISMATCH", "Pays", seed) if text in out] == []


def test_a_match_does_not_vouch_for_the_other_values(verify):
    out = " ".join(verify("--commitment", COMMITMENT)[1].split())
    assert "one capital" in out
    assert "--draw" in out


def test_the_longest_seeds_are_accepted(verify):
    assert verify("--server-seed", "\u00e9" * 512, "--client-seed", "\u00e9" * 128)[0] == 0


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--server-seed", ""], "--server-seed"),
        (["--server-seed", SERVER_SEED * 16 + "x"], "--server-seed"),
        (["--server-seed", SERVER_SEED + "\udcff"], "UTF-8"),
        (["--client-seed", ""], "--client-seed"),
        (["--client-seed", "\u00e9" * 129], "--client-seed"),
        (["--nonce", "-1"], "--nonce"),
        (["--nonce", "1.5"], "--nonce"),
        (["--nonce", str(2**53)], "--nonce"),
        (["--nonce", "9" * 5000], "--nonce"),
        (["--stake", "0"], "--stake"),
        (["--stake", str(10**30 + 1)], "--stake"),
        (["--commitment", ""], "--commitment"),
        (["--commitment", SERVER_SEED + "0"], "--commitment"),
        (["--game", SERVER_SEED], "bingo75.v1"),
        (["--picks", "1,2"], "add --game"),
        (KENO, "--picks is missing"),
        ([*KENO, "--picks", "1,01"], "repeats"),
        ([*KENO, "--picks", "81"], "off the board"),
        ([*KENO, "--picks", "1-5"], "--picks must be numbers"),
        ([*KENO, "--picks", SERVER_SEED], "--picks must be numbers"),
        ([*KENO, "--picks", ",".join(map(str, range(1, 22)))], "no table"),
        ([SERVER_SEED], "quotes"),
        ([f"--server-seed{SERVER_SEED}"], "option"),
    ],
)
def test_bad_input_gets_one_line_without_the_seed(verify, options, named):
    code, out, err = verify(*options)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert SERVER_SEED not in err


def test_a_missing_option_is_named(verify):
    code, _, err = verify(base=ROUND[:4])
    assert (code, err.count("\n")) == (2, 1)
    assert "--nonce" in err


def test_a_client_seed_cannot_drive_the_terminal(verify):
    code, out, _ = verify("--client-seed", "[/red]:smile:\x1b[2J\x9b\n\u202e")
    assert code == 0
    assert r"[/red]:smile:\x1b[2J\x9b\n\u202e" in out


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_not_taken_for_a_mismatch(options):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "worker", "verify", *ROUND, *options]
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (2, b"")
