"""Real derivations against the exact odds. The seeds are fixed, so a pass is a pass every time."""

import gc
from collections import Counter
from math import perm, sqrt

import numpy as np
import pytest

from worker.core.fair.batch import ENGINE_NAME, draw_batch
from worker.core.games.bingo import Bingo
from worker.core.games.catalog import builtin_games

pytestmark = pytest.mark.skipif(ENGINE_NAME == "python", reason="needs kernel: it was not built")

GAMES = builtin_games()
BATCH = 10_000
# Both tails count: a fit that is too good would mean that the variances below are wrong.
MOST_SIGMAS = 4


@pytest.fixture(autouse=True)
def no_collector():
    """Millions of short-lived lists would have it walk pytest's whole heap again and again."""
    gc.disable()
    yield
    gc.enable()


def sigmas(chi_square, freedom):
    """Wilson and Hilferty's normal approximation."""
    variance = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - 1 + variance) / sqrt(variance)


def count_sigmas(seen, table):
    expected = np.array([float(chance) for chance in table.probabilities]) * seen.total()
    observed = np.array([seen[count] for count in range(len(expected))])
    assert observed.sum() == seen.total()
    # Rare counts join the rarest of the others, as the approximation needs.
    common = np.flatnonzero(expected >= 20)
    bins = np.where(expected >= 20, np.arange(len(expected)), common[expected[common].argmin()])
    observed, expected = (np.bincount(bins, values)[common] for values in (observed, expected))
    return sigmas(((observed - expected) ** 2 / expected).sum(), len(common) - 1)


def together(balls, size):
    """How often each two balls came in one round. The diagonal counts each ball alone."""
    # A bit for each round: a matrix product would leave BLAS threads spinning between batches.
    drawn = np.zeros((size, -(-len(balls) // 64) * 64), np.bool_)
    drawn[balls - 1, np.arange(len(balls))[:, None]] = True
    bits = np.packbits(drawn, axis=1).view(np.uint64)
    return np.bitwise_count(bits[:, None] & bits).sum(axis=2, dtype=np.int64)


def ball_sigmas(counts, take):
    """For single balls, and for pairs.

    Balls are drawn without replacement, so their counts are correlated and Pearson's statistic does
    not apply. With p[n] the chance that n given balls are all drawn, the covariance has the one
    eigenvalue p[1] - p[2] for single balls. For pairs, once the part that single balls explain is
    taken out, it has the one eigenvalue p[2] - 2 p[3] + p[4].
    """
    size, rounds = len(counts), counts.trace() / take
    p = [perm(take, n) / perm(size, n) for n in range(5)]
    singles = ((counts.diagonal() - rounds * p[1]) ** 2).sum() / (rounds * (p[1] - p[2]))
    excess = counts - rounds * p[2]
    np.fill_diagonal(excess, 0)
    explained = excess.sum(axis=0) / (size - 2)
    rest = np.triu(excess - explained - explained[:, None], 1)
    pairs = (rest**2).sum() / (rounds * (p[2] - 2 * p[3] + p[4]))
    return sigmas(singles, size - 1), sigmas(pairs, size * (size - 3) / 2)


def derive(game, batch):
    rounds = [(f"server-{batch}", "client", nonce) for nonce in range(BATCH)]
    numbers = draw_batch(rounds, game.pools)
    return numbers, np.frombuffer(numbers, np.uint8).reshape(BATCH, -1)[:, -game.draws :]


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_million_rounds_fit_the_exact_odds(game):
    random, tables, pool = np.random.default_rng(1), game.tables(), game.pools[-1]
    seen, counts = {table.spots: Counter() for table in tables}, 0
    for batch in range(1_000_000 // BATCH):
        numbers, balls = derive(game, batch)
        spots = tables[batch % len(tables)].spots
        picks = spots and tuple(sorted((1 + random.permutation(pool.size)[:spots]).tolist()))
        seen[spots].update(outcome.count for outcome in game.outcomes(numbers, [picks] * BATCH))
        counts += together(balls, pool.size)

    scores = [count_sigmas(seen[table.spots], table) for table in tables]
    scores += ball_sigmas(counts, pool.take)
    assert max(map(abs, scores)) < MOST_SIGMAS, scores


@pytest.fixture(scope="module")
def keno_balls():
    return np.vstack([derive(GAMES["keno80.v1"], batch)[1] for batch in range(10)])


def test_it_would_notice_a_ball_that_is_held_back(keno_balls):
    held_back = (keno_balls == 7).any(axis=1) & (np.arange(len(keno_balls)) % 10 == 0)
    assert ball_sigmas(together(keno_balls[~held_back], 80), 20)[0] > MOST_SIGMAS


def test_it_would_notice_neighbours_that_stick_together_while_each_ball_is_fair(keno_balls):
    balls = keno_balls.copy()
    balls[::100] = (balls[::100, :1] + np.arange(20)) % 80 + 1
    singles, pairs = ball_sigmas(together(balls, 80), 20)
    assert abs(singles) < MOST_SIGMAS < pairs


def test_it_would_notice_one_ball_too_few():
    short = Bingo("short", 37, {1: 100})
    seen = Counter(outcome.count for outcome in short.outcomes(derive(short, 0)[0]))
    assert abs(count_sigmas(seen, short.table())) < MOST_SIGMAS
    assert count_sigmas(seen, GAMES["bingo75.v1"].table()) > MOST_SIGMAS
