import json
import shlex
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest
from rich.console import Console

ROOT = Path(__file__).parents[2]
CARD, KENO, HALL, ROULETTE = (
    json.loads((ROOT / f"examples/pricing/{name}.json").read_text())
    for name in ("card", "keno", "hall", "roulette")
)


@pytest.fixture
def run(monkeypatch, cli):
    # The same text whatever terminal runs the tests.
    monkeypatch.setattr("worker.cli.price.report.stdout", Console(width=80, color_system=None))
    return partial(cli, "price")


@pytest.fixture
def price(run, tmp_path):
    """The answer, or the refusal's text."""

    def price(document, arguments="", encoding="utf-8"):
        path = tmp_path / "position.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding)
        code, out, err = run(str(path), "--json", *arguments.split())
        assert code == (2 if err else 0)
        return err or json.loads(out)

    return price


def one_card(rows):
    return HALL | {"cards": [{"id": "x", "rows": rows}], "drawn": []}


def two_squares(balls):
    """A hall of two 30-ball or 80-ball cards with no number in common."""
    side = {30: 3, 80: 4}[balls]
    cards = [
        {"id": id, "rows": [[x * balls // side + y for x in range(side)] for y in tops]}
        for id, tops in (("a", range(1, side + 1)), ("b", range(side + 1, 2 * side + 1)))
    ]
    return {"layout": f"bingo{balls}", "cards": cards, "drawn": [], "prizes": HALL["prizes"]}


def test_a_card_and_its_path(price):
    answer = price(CARD, "--path")
    assert answer["value"] == answer["path"][20] == pytest.approx(0.508125796)
    assert price(KENO | {"drawn": []})["value"] == pytest.approx(0.9669, abs=5e-5)


def test_other_spellings_read_the_same(price):
    cells = CARD["card"]
    for card in (
        [cells[at : at + 5] for at in range(0, 25, 5)],
        [cell for cell in cells if cell],
        [str(cell or "FREE") for cell in cells],
        [float(cell) or None for cell in cells],
    ):
        assert price({"Card": card, "drawn": CARD["drawn"]}, encoding="utf-16") == price(CARD)
    by_shares = {"prizes": None, "cardPrice": 5000, "shares": {"line": 0.2, "bingo": 0.4}}
    assert price(HALL | by_shares) == price(HALL | {"prizes": {"line": 3000, "bingo": "6000"}})


def test_a_hall_its_holders_and_its_split(price):
    answer = price(HALL, "--path --split")
    assert (answer["method"], answer["line_won_by"]) == ("exact", ["b"])
    assert sum(Fraction(card["value_exact"]) for card in answer["cards"]) == 10_000
    assert sum(int(card["amount_minor"]) for card in answer["cards"]) == 10_000
    assert [(each["id"], each["cards"]) for each in answer["sets"]][1] == ("south", ["b", "c"])
    assert len(answer["cards"][0]["path"]) == 5


@pytest.mark.parametrize("balls", [30, 80])
def test_a_column_takes_the_line_unless_a_pattern_does(price, balls):
    hall = two_squares(balls)
    a, b = (card["rows"] for card in hall["cards"])
    column, corners = [row[0] for row in a], [b[y][x] for y in (0, -1) for x in (0, -1)]
    hall["drawn"] = column + corners
    assert price(hall)["line_won_by"] == ["a"]
    assert price(hall | {"pattern": "four corners"})["line_won_by"] == ["b"]


@pytest.mark.parametrize("balls", [30, 80])
def test_a_pattern_is_priced_exactly_and_bingo_still_needs_the_whole_card(price, balls):
    hall = two_squares(balls) | {"pattern": "four corners"}
    a = hall["cards"][0]["rows"]
    hall["drawn"], cells = [a[0][0], a[0][-1], a[-1][0]], len(a) ** 2

    def value_of_a(prize):
        return Fraction(price(hall | {"prizes": {prize: 1}})["cards"][0]["value_exact"])

    # The cards share no number, so the loser is the one that holds the last ball of both.
    assert value_of_a("line") == Fraction(4, 1 + 4)
    assert value_of_a("bingo") == Fraction(cells, cells - 3 + cells)


def test_both_spellings_of_an_accent_are_one_holder(price):
    hall = json.dumps(HALL).replace("south", "caf\u00e9", 1).replace("south", "cafe\u0301")
    assert price(hall, "--holder cafe\u0301")["sets"][0]["cards"] == ["b", "c"]


def test_what_no_card_would_win_stays_out_of_the_split(price):
    answer = price(ROULETTE, "--split 3700")
    assert (answer["cards"][0]["amount_minor"], answer["unclaimed_minor"]) == ("100", "3600")
    zeros = ROULETTE | {"layout": "roulette38", "cards": [{"rows": [[0]]}, {"rows": [["00"]]}]}
    assert [card["value_exact"] for card in price(zeros)["cards"]] == ["18/19"] * 2


def test_a_dealt_hall_is_simulated_and_split_exactly(run, price):
    hall = run("--deal", "50")[1]
    answer = price(hall, f"--precision 0.001 --split {10**30 + 1}")
    assert (answer["method"], answer["precise"]) == ("simulated", True)
    assert all(0 < card["stderr"] <= 5 for card in answer["cards"])
    assert sum(int(card["amount_minor"]) for card in answer["cards"]) == 10**30 + 1


def test_a_finished_game_still_has_a_path(price):
    answer = price(HALL | {"drawn": [1, 8, 2, 7, 5, 9]}, "--path")
    assert [card["value"] for card in answer["cards"]] == [0, 10_000, 0]


@pytest.mark.parametrize(
    ("document", "arguments", "says"),
    [
        ("", "", "line 1: not valid JSON"),
        ('{"card": [1,]}', "", "remove the comma"),
        ("// mine\n{}", "", "remove the comment"),
        (json.dumps(HALL).replace('"south"', '"SOUTH "', 1), "", "look like one"),
        ("[]", "", "must be one JSON object"),
        ("[" * 100_000, "", "too deep"),
        (" " * 9_000_000, "", "limit of 8 MiB"),
        ('{"card": [], "drawn": [1], "drawn": [2]}', "", "given twice"),
        ({"card": CARD["card"], "called": [1]}, "", "'called' is not a field"),
        (CARD | {"game": "x"}, "", "no game 'x'"),
        (CARD | {"card": [1, 2]}, "", "has 2 cells"),
        (CARD | {"card": [20, 8, *CARD["card"][2:]]}, "", "20 in column 1"),
        (CARD | {"drawn": [4, 4]}, "", "drawn holds 4 twice"),
        (CARD | {"drawn": [76]}, "", "the balls are 1 to 75"),
        (CARD | {"drawn": [True]}, "", "plain number"),
        (CARD | {"drawn": [2.5]}, "", "whole number"),
        (CARD | {"drawn": list(range(1, 40))}, "", "over after 38"),
        (KENO | {"card": list(range(1, 22))}, "", "no table"),
        (CARD, "--split", "for a hall"),
        (CARD, "--ahead 19", "from 1 to 18"),
        (CARD, "--ahead 2 --gains 3", "cannot be gained"),
        (CARD, "--ahead 2 --marks 65", "65 cannot be gained"),
        (CARD, "--strike 1", "need --ahead"),
        (CARD, "--ahead 1 --strike nan", "must be a number"),
        (one_card([[1], [1]]), "", "card 'x' holds 1 twice"),
        (one_card([[1], []]), "", "a number in every row"),
        (one_card([1, 2]), "", "must be a list"),
        (one_card([[1]]) | {"layout": "bingo90", "balls": 90}, "", "3 by 5"),
        (two_squares(30) | {"layout": "bingo80"}, "", "has 9 cells; give 16"),
        (
            two_squares(30) | {"cards": [{"rows": [[11, 1, 21], [2, 12, 22], [3, 13, 23]]}]},
            "",
            "11 in column 1",
        ),
        (two_squares(30) | {"pattern": "X..X/..../..../X..X"}, "", "3 rows"),
        (HALL | {"pattern": "x"}, "", "a pattern needs a bingo layout"),
        (HALL | {"cards": HALL["cards"] * 2}, "", "2 cards have the id"),
        (HALL | {"cards": [{}] * 10_001}, "", "limit of 10,000"),
        (HALL | {"balls": 10**9}, "", "limit of 255"),
        (HALL | {"prizes": {"line": -1}}, "", "prizes.line must be"),
        (HALL | {"prizes": {"line": "1.000"}}, "", "may mean thousands"),
        (HALL | {"prizes": {"house": 1}}, "", "and no more"),
        (HALL | {"prizes": {"line": 0.5}}, "--split", "whole minor units"),
        (HALL | {"drawn": [1, 8, 2, 7, 5, 9]}, "", "already over: 'b' took Bingo by call 6"),
        (HALL, "--ahead 1", "needs a card or a set"),
        (HALL, "--card z", "no card has the id 'z'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(price, document, arguments, says):
    assert says in price(document, arguments)


def test_the_manuals_examples_print_what_it_shows(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    _, *examples = (ROOT / "docs/pricing.md").read_text().split("```console\n$ fairsettle price ")
    assert examples
    for example in examples:
        arguments, _, shown = example.partition("```")[0].partition("\n")
        assert run(*shlex.split(arguments)) == (0, shown, "")
