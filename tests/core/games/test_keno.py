from fractions import Fraction
from itertools import combinations, pairwise

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.core.fair.batch import draw_batch
from worker.core.fair.draw import draw
from worker.core.games.bingo import Bingo
from worker.core.games.catalog import builtin_games
from worker.core.games.keno import Keno

BINGO, KENO = builtin_games()["bingo75.v1"], builtin_games()["keno80.v1"]
NUMBERS = draw("0" * 63 + "1", "betkyo", 1, KENO.pools)
BALLS = [38, 26, 11, 42, 19, 25, 56, 29, 5, 63, 51, 71, 75, 62, 46, 3, 18, 6, 15, 41]


def test_reference_round():
    """The balls come from a separate implementation of the published draw."""
    outcome = KENO.outcome(NUMBERS, (3, 11, 14, 26, 42, 80))
    assert msgspec.to_builtins(outcome) == {"balls": BALLS, "hits": [3, 11, 26, 42]}
    assert (outcome.count, KENO.table(6).pay100[outcome.count]) == (4, 1050)


def test_catching_none_lists_no_hits_and_can_pay():
    outcome = KENO.outcome(NUMBERS, (1, 2, 4, 7, 8, 9, 10, 12, 13, 14))
    assert msgspec.to_builtins(outcome)["hits"] == []
    assert (outcome.count, KENO.table(10).pay100[outcome.count]) == (0, 200)


def test_the_chances_of_a_twenty_spot_ticket():
    chances = KENO.table(20).probabilities
    percents = [f"{float(100 * chances[hits]):.8f}" for hits in (0, 4, 5, 10)]
    assert percents == ["0.11857057", "20.50318987", "23.32807380", "0.39401000"]
    assert chances[20] == Fraction(1, 3_535_316_142_212_174_320)


def test_washingtons_ten_spot_table():
    """Daily Keno publishes the one in 9.054. The return is computed."""
    prizes = {0: 3, 5: 2, 6: 5, 7: 50, 8: 500, 9: 5000, 10: 100_000}
    table = Keno("daily", 80, 20, {10: {hits: 100 * x for hits, x in prizes.items()}}).table(10)
    assert f"{float(1 / table.hit_rate):.3f} {float(table.rtp):.4%}" == "9.054 48.7716%"


@pytest.mark.parametrize("spots", range(1, 10))
def test_a_small_board_against_every_draw(spots):
    hits = [sum(ball < spots for ball in balls) for balls in combinations(range(9), 4)]
    counted = tuple(Fraction(hits.count(n), len(hits)) for n in range(spots + 1))
    assert Keno("small", 9, 4, {spots: {}}).table(spots).probabilities == counted


@pytest.mark.parametrize("spots", range(1, 21))
def test_every_shipped_table_keeps_its_promises(spots):
    table = KENO.tables()[spots - 1]
    assert table.spots == spots
    assert abs(table.rtp - Fraction("0.9666")) <= Fraction("0.0025")
    assert table.top_pay100 == table.pay100[spots] <= 100 * 100_000
    assert all(low < high or low == high == 0 for low, high in pairwise(table.pay100[1:]))
    assert all(pay100 >= 100 for pay100 in table.pay100 if pay100)
    assert bool(table.pay100[0]) == (spots >= 10)


@pytest.mark.parametrize(
    ("game", "picks", "mend"),
    [
        (BINGO, (1, 2), "name its game"),
        (KENO, None, "numbers from 1 to 80"),
        (KENO, (), "numbers from 1 to 80"),
        (KENO, (0, 5), "0, which is off the board"),
        (KENO, (5, 81), "81, which is off the board"),
        (KENO, tuple(range(1, 22)), "must be from 1 to 20"),
        (Keno("gaps", 40, 10, {8: {}, 2: {}, 5: {}}), (1, 2, 3), "must be 2, 5 or 8"),
        (Keno("one", 40, 10, {5: {}}), (1,), "must be 5"),
    ],
)
def test_picks_that_cannot_be_played(game, picks, mend):
    assert game.check_picks(picks).startswith("picks ")
    assert mend in game.check_picks(picks)


def test_picks_that_can():
    assert BINGO.check_picks(None) is None
    assert KENO.check_picks((1, 80)) is KENO.check_picks(tuple(range(1, 21))) is None


@given(st.data(), st.sampled_from([(2, 1), (40, 10), (80, 20), (255, 254)]))
def test_a_batch_of_keno_equals_its_rounds(data, board):
    game = Keno("test", *board, {1: {}})
    ticket = st.sets(st.integers(1, game.balls), min_size=1, max_size=20)
    tickets = [tuple(sorted(picks)) for picks in data.draw(st.lists(ticket, max_size=4))]
    rounds = [("server", "client", nonce) for nonce in range(len(tickets))]
    outcomes = game.outcomes(draw_batch(rounds, game.pools), tickets)
    for seeds, picks, outcome in zip(rounds, tickets, outcomes, strict=True):
        assert outcome == game.outcome(draw(*seeds, game.pools), picks)
        assert outcome.hits == sorted(set(picks) & set(outcome.balls))


@pytest.mark.parametrize("draws", [4, 30, 38, 74])
def test_a_batch_of_bingo_equals_its_rounds(draws):
    game, rounds = Bingo("test", draws, {1: 100}), [("server", "client", n) for n in range(50)]
    singly = [game.outcome(draw(*seeds, game.pools)) for seeds in rounds]
    assert game.outcomes(draw_batch(rounds, game.pools), [None] * 50) == singly


@pytest.mark.parametrize("picks", [None, [None], [], [(1,), (2,)]])
def test_a_round_is_never_settled_without_its_own_picks(picks):
    with pytest.raises(ValueError, match=r"picks|zip"):
        KENO.outcomes(NUMBERS, picks)
