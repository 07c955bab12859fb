import json
import re

import pytest

from worker.core.games.catalog import builtin_games


def test_draws_are_the_reference_values_of_stakes_scheme(cli):
    seeds = "--server-seed", "housebets-demo-server-seed-0001", "--client-seed", "demo-client"
    _, out, _ = cli(
        "lab", "draw", "--game", "keno40-low.v1", "--draws", 1, "--first-nonce", 1, *seeds
    )
    balls = [29, 8, 16, 12, 23, 4, 9, 39, 1, 35]
    assert json.loads(out) == {"nonce": 1, "balls": balls, "paytable_count": 4}


def test_a_random_seed_is_printed_so_that_the_draws_can_be_repeated(cli):
    _, out, err = cli("lab", "draw", "--draws", 4100)
    rows = out.splitlines()
    seeds = err.split()[2].rstrip(","), "laboratory", 4099
    outcome = builtin_games()["bingo75.v1"].play(seeds, None).outcome
    last = json.loads(rows[-1])
    assert (len(rows), last["balls"], last["card"]) == (4100, outcome.balls, outcome.card)


@pytest.mark.parametrize(("game", "form"), [("bingo75.v1", ["--csv"]), ("keno40-high.v1", [])])
def test_a_file_of_draws_gives_what_the_fresh_draws_give(cli, tmp_path, game, form):
    options = "--game", game, "--draws", 1500, "--server-seed", "s"
    (tmp_path / "draws").write_text(cli("lab", "draw", *options, *form)[1])
    code, fresh, _ = cli("lab", "test", *options, "--json")
    _, filed, _ = cli("lab", "test", tmp_path / "draws", "--game", game, "--json")
    assert (code, json.loads(fresh)["verdict"]) == (0, "pass")
    assert json.loads(filed)["tests"] == json.loads(fresh)["tests"]


def test_a_file_that_fails_exits_1_and_says_what_was_not_run(cli, tmp_path):
    rows = cli("lab", "draw", "--draws", 1000, "--server-seed", "s")[1].splitlines()
    draws = (json.loads(row)["balls"] for row in rows)
    ordered = (json.dumps({"balls": [balls[0], *sorted(balls[1:])]}) for balls in draws)
    (tmp_path / "draws").write_text("\n".join(ordered))
    code, out, _ = cli("lab", "test", tmp_path / "draws")
    assert code == 1
    assert "FAIL" in out
    assert re.search(r"card .* all .* not run", out)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("", (), "0 draws are too few"),
        ("1 2 3,", (), "line 2: balls holds 3 numbers"),
        ("1 2 3 4 5 6 7 8 9 9,", (), "line 2: balls"),
        ("0 1 2 3 4 5 6 7 8 9,", (), "line 2: balls"),
        ("red,", (), "must be a list of numbers"),
        ("1 2 3 4 5 6 7 8 9 10,11", (), "cannot give"),
        ("1 2 3 4 5 6 7 8 9 10,11.0", (), "paytable_count is 11, which"),
        ("1 2 3 4 5 6 7 8 9 10,10\n1 2 3 4 5 6 7 8 9 10,", (), "line 3: .* every row"),
        ("", ("--draws", 5), "not a FILE"),
    ],
)
def test_what_cannot_be_tested_never_passes(cli, tmp_path, rows, options, message):
    (tmp_path / "draws").write_text(f"balls,paytable_count\n{rows}")
    code, _, err = cli("lab", "test", tmp_path / "draws", "--game", "keno40-low.v1", *options)
    assert code == 2
    assert re.search(message, err)


KENO = "--game", "keno80.v1"


def keno_draws(cli):
    rows = cli("lab", "draw", *KENO, "--draws", 1000, "--server-seed", "s")[1].splitlines()
    return [json.loads(row)["balls"] for row in rows]


@pytest.mark.parametrize("descending", [False, True])
def test_sorted_draws_pass_and_it_says_that_their_order_was_not_tested(cli, tmp_path, descending):
    draws = [sorted(balls, reverse=descending) for balls in keno_draws(cli)]

    def run():
        lines = (f"{n},{' '.join(f'{b:02}' for b in balls)}" for n, balls in enumerate(draws))
        (tmp_path / "draws").write_text("\n".join(["draw,numbers", *lines]))
        return cli("lab", "test", tmp_path / "draws", *KENO)

    code, out, _ = run()
    assert (code, "tests of order could not run" in " ".join(out.split())) == (0, True)
    draws[500] = draws[0]
    assert run()[0] == 1


@pytest.mark.parametrize("heading", ["Ball {}", "N{:02}", "{}"])
def test_each_ball_may_have_a_column(cli, tmp_path, heading):
    draws, names = keno_draws(cli), [heading.format(n) for n in range(1, 21)]
    rows = [["Prize 1", "Prize 2", *names[::-1]], *([5, 5, *balls[::-1]] for balls in draws)]
    (tmp_path / "wide").write_text("\n".join(";".join(map(str, row)) for row in rows))
    (tmp_path / "json").write_text(json.dumps([dict(zip(names, b, strict=True)) for b in draws]))
    (tmp_path / "list").write_text(json.dumps([{"balls": balls} for balls in draws]))
    wide, keyed, listed = (
        cli("lab", "test", tmp_path / name, *KENO, "--json") for name in ("wide", "json", "list")
    )
    assert (wide[0], wide, keyed) == (0, listed, listed)


@pytest.mark.parametrize(
    ("stems", "count", "row", "said"),
    [
        ("n", 19, "1", "each of the 20 balls"),
        ("ab", 20, "1", "each of the 20 balls"),
        ("n", 20, "1", "line 2: balls has an empty"),
    ],
)
def test_columns_that_are_not_one_draw_are_refused(cli, tmp_path, stems, count, row, said):
    header = ",".join(f"{stem}{n + 1}" for stem in stems for n in range(count))
    (tmp_path / "draws").write_text(f"{header}\n{row}\n")
    code, _, err = cli("lab", "test", tmp_path / "draws", *KENO)
    assert (code, said in " ".join(err.split())) == (2, True)
