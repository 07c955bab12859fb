"""Stake's draw, the games on it, and the seam that every kind of game goes through."""

import re
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest

from worker.core.errors import FairsettleError
from worker.core.fair import batch
from worker.core.fair.draw import Pool, Scheme, stake_pick
from worker.core.games.catalog import Game, builtin_games
from worker.core.games.definition import parse_rules

RISKS = [builtin_games()[f"keno40-{risk}.v1"] for risk in ("low", "medium", "high")]
KENO = 'id = "k"\nkind = "keno"\nballs = 40\ndraws = 10\n{}\n[pays.1]\n1 = 3.8\n'
# Read off Stake's calculator by provably-fair-betting/verifierform-stake, and sorted there.
STAKE = "ae1581dc89398cb8fdb84f0a2c64e816", "971f4d5c49eb1111385e9309d105227f"
# From ProvablyFair-org/housebets-keno, in the order drawn.
HOUSEBETS = "housebets-demo-server-seed-0001", "demo-client", 1


@pytest.mark.parametrize("engine", batch.ENGINES.values(), ids=list(batch.ENGINES))
def test_the_published_rounds(engine):
    def balls(*seeds):
        return list(engine([seeds], [Pool(1, 40, 10)], Scheme.STAKE))

    assert sorted(balls(*STAKE, 0)) == [1, 7, 9, 12, 14, 16, 21, 23, 30, 39]
    assert sorted(balls(*STAKE, 1)) == [1, 6, 11, 12, 13, 22, 24, 29, 34, 35]
    assert balls(*HOUSEBETS) == [29, 8, 16, 12, 23, 4, 9, 39, 1, 35]


def test_the_lowest_and_highest_words_take_the_ends():
    remaining = [1, 2, 3, 4]
    assert [stake_pick(remaining, word) for word in (0, 2**32 - 1)] == [1, 4]
    assert remaining == [2, 3]


@pytest.mark.parametrize("game", RISKS, ids=lambda game: game.id)
def test_a_game_draws_by_its_scheme(game):
    outcome, pay100 = game.play(HOUSEBETS, (1, 8, 29))
    assert (outcome.balls[:3], outcome.hits) == ([29, 8, 16], [1, 8, 29])
    assert pay100 == game.table(3).top_pay100


@pytest.mark.parametrize("game", builtin_games().values(), ids=lambda game: game.id)
def test_one_round_and_many_agree(game):
    seeds = [("server", "client", nonce) for nonce in range(60)]
    picks = [tuple(range(1, n % 10 + 2)) if game.takes_picks else None for n in range(60)]
    assert isinstance(game, Game)
    assert list(zip(*game.play_all(seeds, picks), strict=True)) == list(
        map(game.play, seeds, picks)
    )


def test_risk_changes_the_spread_and_not_the_return():
    for tables in zip(*(game.tables() for game in RISKS), strict=True):
        assert all(abs(table.rtp - Fraction("0.9666")) < Fraction("0.0025") for table in tables)
        assert all(table.top_chance > Fraction(1, 10**8) for table in tables)
        assert all(list(table.pay100) == sorted(table.pay100) for table in tables)
        assert all(lower.sd < higher.sd for lower, higher in pairwise(tables))


def test_only_another_scheme_changes_the_fingerprint():
    unnamed, default, stake = (
        parse_rules(KENO.format(line), "k")
        for line in ("", 'scheme = "default"', 'scheme = "stake"')
    )
    assert unnamed.fingerprint == default.fingerprint != stake.fingerprint
    assert parse_rules(stake.definition, "k").scheme is Scheme.STAKE


@pytest.mark.parametrize("value", ['"Stake"', '""', "1", "[]", "{}"])
def test_an_unknown_scheme_is_refused(value):
    with pytest.raises(FairsettleError, match='\'scheme\': must be "default" or "stake"'):
        parse_rules(KENO.format(f"scheme = {value}"), "k")


def test_no_other_package_asks_for_a_games_kind_or_draws_its_round():
    asking = re.compile(r'[=!]= "(bingo|keno)"|isinstance\(.*\b(Bingo|Keno)\b|\.outcomes?\(')
    root = Path(__file__).parents[3] / "worker"
    found = {
        path.parent.relative_to(root).as_posix()
        for path in root.rglob("*.py")
        if asking.search(path.read_text())
    }
    assert found == {"core/games"}
