import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from rich.console import Console

from worker.cli import main
from worker.cli.output import multiplier


@pytest.fixture
def odds(monkeypatch, capsys):
    # The same text whatever terminal runs the tests.
    monkeypatch.setattr("worker.cli.odds.stdout", Console(width=80, color_system=None))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairsettle", "odds", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run


def test_json_has_the_whole_table(odds):
    code, out, err = odds("bingo75.v1", "--json")
    assert (code, err) == (0, "")
    [table] = json.loads(out)["tables"]
    assert table["spots"] is None
    assert table["rtp_exact"] == "2871662235810853/2970818879419950"
    assert table["rtp"] == float(Fraction(table["rtp_exact"]))
    assert (round(table["hit_rate"], 4), round(table["sd"], 2)) == (0.3718, 3.26)

    outcomes = table["outcomes"]
    assert [row["count"] for row in outcomes] == list(range(13))
    assert sum(Fraction(row["probability_exact"]) for row in outcomes) == 1
    returned = sum(row["probability"] * row["pay100"] / 100 for row in outcomes)
    assert returned == pytest.approx(table["rtp"])


def test_the_docs_show_what_the_command_prints(odds):
    code, out, _ = odds()
    assert code == 0
    assert "96.6623%" in out
    printed = "\n".join(line.rstrip() for line in out.splitlines())
    assert printed in (Path(__file__).parents[2] / "docs" / "games.md").read_text("utf-8")


def test_an_unknown_game_gets_one_harmless_line(odds):
    code, out, err = odds("poker\n\x1b[2J")
    assert (code, out) == (2, "")
    assert err == "fairsettle: no game 'poker\\n\\x1b[2J'; choose from: bingo75.v1\n"


@pytest.mark.parametrize(
    ("pay100", "text"), [(0, "x0"), (5, "x0.05"), (150, "x1.5"), (10**5, "x1,000")]
)
def test_multipliers_lose_only_needless_zeros(pay100, text):
    assert multiplier(pay100) == text
