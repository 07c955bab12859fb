"""A game's final outcomes, derived as settlement derives them, and the bound on their bias."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from worker.core.fair.draw import Scheme
from worker.core.games.game import Game
from worker.core.games.odds import Table

_BATCH = 4096
# When one of n numbers is picked, each one's chance is 1/n within a relative error of n times this.
BIAS_PER_NUMBER = {Scheme.DEFAULT: 2.0**-51, Scheme.STAKE: 2.0**-32}


class Draw(NamedTuple):
    balls: list[int]
    card: list[int] | None
    paytable_count: int | None
    """Bingo's completed lines, or keno's hits on the picks 1 to N of `tested_table`."""


def tested_table(game: Game) -> Table:
    return game.tables()[-1]


def play_draws(game: Game, server_seed: str, client_seed: str, nonces: range) -> Iterator[Draw]:
    picks = tuple(range(1, (tested_table(game).spots or 0) + 1)) or None
    for start in range(0, len(nonces), _BATCH):
        seeds = [(server_seed, client_seed, nonce) for nonce in nonces[start : start + _BATCH]]
        outcomes, _ = game.play_all(seeds, [picks] * len(seeds))
        yield from (Draw(outcome.balls, outcome.card, outcome.count) for outcome in outcomes)


def scaling_bias(game: Game) -> float:
    """Bounds the relative error that scaling causes in the chance of any event of a round."""
    sizes = (pool.size - taken for pool in game.pools for taken in range(pool.take))
    return math.expm1(sum(math.log1p(size * BIAS_PER_NUMBER[game.scheme]) for size in sizes))
