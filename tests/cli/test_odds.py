import json
from fractions import Fraction
from functools import partial
from math import comb
from pathlib import Path

import pytest
from rich.console import Console

from worker.cli.output import multiplier

ROOT = Path(__file__).parents[2]


@pytest.fixture
def odds(monkeypatch, cli):
    # The same text whatever terminal runs the tests.
    monkeypatch.setattr("worker.cli.odds.report.stdout", Console(width=80, color_system=None))
    return partial(cli, "odds")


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
    assert printed in (ROOT / "docs" / "games.md").read_text("utf-8")


def test_the_docs_show_every_keno_table(odds):
    overview = odds("keno80.v1")[1].partition("All tables\n")[2].partition("Fingerprint")[0]
    assert overview.count("%") == 60
    assert overview in (ROOT / "docs" / "games.md").read_text("utf-8")


def test_a_designers_figures_for_a_file(odds):
    report = json.loads(odds(str(ROOT / "examples/games/keno40.v1.toml"), "--json")[1])
    assert [table["spots"] for table in report["tables"]] == list(range(1, 11))
    one = report["tables"][0]
    assert (one["rtp_exact"], one["edge"], one["top_pay100"]) == ("387/400", 0.0325, 387)
    hit = one["outcomes"][1]
    assert (hit["one_in"], hit["odds_to_1"], hit["share"]) == (4, 3, 0.9675)


def test_bingo_has_its_marks(odds):
    assert round(json.loads(odds("--json")[1])["marks"][12]["probability"], 4) == 0.1946


def test_a_file_is_refused_with_the_place(odds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft").write_text('id = "a"\nkind = "bingo"\ndraws = 38\n[pays]\n1 = 3\n')
    code, out, err = odds("draft")
    assert (code, out) == (2, "")
    assert err.startswith("fairsettle: draft, key 'pays': returns 111.5")
    assert "absent.toml: cannot be read" in odds("absent.toml")[2]


def test_spots_choose_one_table(odds):
    out = odds("keno80.v1", "--spots", "20")[1]
    assert out.count("Return to player") == 1
    assert "2.829e-17%" in out
    assert "must be one of: 1, 2," in odds("keno80.v1", "--spots", "21")[2]
    assert "is for keno" in odds("--spots", "3")[2]


def test_an_unknown_game_gets_one_harmless_line(odds):
    code, out, err = odds("poker\n\x1b[2J")
    assert (code, out) == (2, "")
    games = "bingo75.v1, keno40-high.v1, keno40-low.v1, keno40-medium.v1, keno80.v1"
    games += ", hall75.v1, hall90-strips.v1, hall90.v1"
    assert err == f"fairsettle: no game 'poker\\n\\x1b[2J'; choose from: {games}\n"


def test_a_low_return_and_a_prize_out_of_reach_are_warned_of(odds, tmp_path):
    file = tmp_path / "mean.toml"
    head = 'id = "mean"\nkind = "keno"\nballs = 40\ndraws = 10\n'
    file.write_text(head + "[pays.1]\n1 = 3.39\n[pays.2]\n1 = 2.21\n[pays.10]\n2 = 3\n10 = 9\n")
    code, _, err = odds(str(file))
    low, rare = json.loads(odds(str(file), "--json")[1])["warnings"]  # 2 spots return 85% exactly
    assert low == "the 1-spot table returns 84.7500%, which is under 85%"
    assert rare.startswith("the 10-spot table pays its top prize once in 847,660,528 rounds")
    assert (code, err) == (0, f"Warning: {low}.\nWarning: {rare}.\n")


@pytest.mark.parametrize(
    ("pay100", "text"), [(0, "x0"), (5, "x0.05"), (150, "x1.5"), (10**5, "x1,000")]
)
def test_multipliers_lose_only_needless_zeros(pay100, text):
    assert multiplier(pay100) == text


def test_a_hall_has_its_stages_and_says_when_a_guarantee_costs_the_house(
    odds, monkeypatch, tmp_path
):
    monkeypatch.setattr("worker.cli.odds.hall.stdout", Console(width=80, color_system=None))
    shown = json.loads(odds("hall90.v1", "--json")[1])
    assert (shown["rtp"], [stage["share"] for stage in shown["stages"]]) == (
        0.9666,
        [15, 25, 56.66],
    )
    rules = 'id = "ours"\nkind = "hall"\nballs = 90\nmin_players = 2\n[[stages]]\nname = "house"\n'
    (path := tmp_path / "ours.toml").write_text(
        rules + "lines = 3\nshare = 80\nguaranteed_minor = {EUR = 1000}\n"
    )
    code, out, err = odds(str(path))
    assert (code, "12.50 EUR" in out, "under 85%" in err) == (0, True, True)
    assert odds("hall90.v1", "--spots", "2")[0] == 2


def test_a_jackpots_chance_grows_with_the_cards_and_its_share_is_shown_apart(
    odds, monkeypatch, tmp_path
):
    monkeypatch.setattr("worker.cli.odds.hall.stdout", Console(width=80, color_system=None))
    walk_through = (ROOT / "docs" / "draws.md").read_text("utf-8")
    (path := tmp_path / "friday.toml").write_text(walk_through.split("```toml")[1].split("```")[0])
    one, full = (json.loads(odds(str(path), "--cards", n, "--json")[1]) for n in ("1", "600"))
    assert (full["cards"], full["rtp"], full["rtp_without_jackpot"]) == (600, 0.95, 0.9)
    exact = Fraction(comb(48, 15), comb(90, 15))
    assert Fraction(full["jackpot"]["card_probability_exact"]) == exact
    assert one["jackpot"]["draw_probability"] == pytest.approx(float(exact), rel=0.01)
    assert "about one draw in 70 wins the pot" in walk_through
    assert 1 / full["jackpot"]["draw_probability"] == pytest.approx(70, abs=2)

    code, out, err = odds(str(path), "--cards", "600")
    assert (code, err) == (0, "")
    assert "With 600 cards" in out
    assert "Return to player 95.0000%\nWithout the jackpot 90.0000%; 5.00% joins the pot." in out
    assert "The house starts each pot at 100.00 EUR" in out
    assert odds(str(path), "--cards", "0")[0] == 2
    assert "--cards is for a hall" in odds("keno80.v1", "--cards", "6")[2]
