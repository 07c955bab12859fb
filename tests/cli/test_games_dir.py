"""FAIRSETTLE_GAMES_DIR, as the guide in docs/games.md uses it."""

import json
import re
import sys
from pathlib import Path

import pytest

from worker.cli import main

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/games.md").read_text("utf-8")
HOUSE = "--game", "house-keno.v1"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    (tmp_path / "house.toml").write_text(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])
    monkeypatch.setenv("FAIRSETTLE_GAMES_DIR", str(tmp_path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairsettle", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert not stopped.value.code, err
        return out

    return run


def test_the_guide_goes_from_a_file_to_a_settled_bet(run, tmp_path):
    (tmp_path / "bet").write_text(re.search(r'\{"bet_id": "k-1".*', GUIDE)[0])
    payout = run("settle", tmp_path / "bet", "--seeds", ROOT / "examples/seeds.jsonl")
    assert json.loads(payout)["amount_minor"] == "160"
    (tmp_path / "payouts").write_text(payout)
    assert json.loads(run("audit", tmp_path / "payouts", *HOUSE, "--json"))["rounds"] == 1


def test_every_command_knows_the_folders_games(run, tmp_path):
    assert json.loads(run("odds", "house-keno.v1", "--json"))["tables"][0]["spots"] == 3
    seeds = "--server-seed", "0" * 63 + "1", "--client-seed", "betkyo", "--nonce", 1
    assert (
        json.loads(run("verify", *seeds, *HOUSE, "--picks", "3,11,14", "--json"))["pay100"] == 160
    )
    (tmp_path / "rounds").write_text(run("simulate", "--engine", "honest", "--rounds", 99, *HOUSE))
    assert json.loads(run("audit", tmp_path / "rounds", *HOUSE, "--json"))["rounds"] == 99
