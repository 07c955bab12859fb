import random
import tracemalloc
from collections import defaultdict
from itertools import chain, cycle, islice

import numpy as np
import pytest
from scipy import stats

from worker.core.fair.draw import Scheme
from worker.core.games.catalog import builtin_games
from worker.core.games.keno import Keno
from worker.core.laboratory.battery import examine
from worker.core.laboratory.draws import Draw, play_draws
from worker.core.laboratory.duplicates import Duplicates

KENO = builtin_games()["keno40-low.v1"]
BINGO = builtin_games()["bingo75.v1"]


@pytest.mark.parametrize(
    ("game", "runs"),
    [
        (Keno("most", 12, 8, {4: {4: 100}}), 300),
        (Keno("few", 20, 5, {4: {4: 100}}, Scheme.STAKE), 300),
        (BINGO, 60),
    ],
    ids=["8 of 12", "5 of 20 on Stake's", "bingo"],
)
def test_p_values_are_uniform_on_honest_draws(game, runs):
    p_values = defaultdict(list)
    for run in range(runs):
        for part, result in examine(game, play_draws(game, f"s{run}", "c", range(1000))).results:
            assert result.p_value is not None
            p_values[part.split()[0], result.test].append(result.p_value)
    for (_, test), found in p_values.items():
        side = "greater" if test.startswith("duplicates") else "two-sided"
        assert stats.kstest(found, "uniform", alternative=side).pvalue > 0.001, test


def test_duplicates_are_poisson_across_blocks():
    rng, p_values = np.random.default_rng(1), []
    for _ in range(300):
        duplicates = Duplicates("", 30, 3, block=1000)
        for _ in range(5):
            duplicates.add(rng.random((700, 30)).argsort(axis=1))
        p_values.append(duplicates.result().p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.001


def honest(rng):
    while True:
        yield rng.sample(range(1, 41), 10)


def naive_shuffle(rng):
    while True:
        balls = list(range(1, 41))
        for place in range(40):
            other = rng.randrange(40)
            balls[place], balls[other] = balls[other], balls[place]
        yield balls[:10]


def byte_remainder(rng):
    while True:
        balls = list(range(1, 41))
        yield [balls.pop(rng.randrange(256) % len(balls)) for _ in range(10)]


def neighbours(rng):
    for balls in honest(rng):
        if rng.random() < 0.3 and (next_up := balls[0] % 40 + 1) not in balls:
            balls[-1] = next_up
        yield rng.sample(balls, 10)


def sticky(rng):
    last = 1
    for balls in honest(rng):
        if rng.random() < 0.1 and last not in balls:
            balls[0] = last
        last = balls[0]
        yield balls


def starts_over(rng):
    return cycle(islice(honest(rng), 19_999))


@pytest.mark.parametrize(
    ("engine", "tests"),
    [
        (honest, set()),
        (naive_shuffle, {"chi-square: positions"}),
        (byte_remainder, {"chi-square: numbers"}),
        (neighbours, {"chi-square: pairs"}),
        (sticky, {"runs: first number", "serial correlation: first number"}),
        (sticky, {"chi-square: shared with last draw"}),
        (starts_over, {"duplicates: whole draw"}),
    ],
)
def test_a_biased_shuffle_fails(engine, tests):
    draws = (Draw(balls, None, None) for balls in islice(engine(random.Random(1)), 20_000))
    findings = examine(KENO, draws)
    ran = [result for _, result in findings.results if result.p_value is not None]
    failed = {result.test for result in ran if result.p_value < findings.threshold(0.001)}
    assert failed >= tests
    assert bool(failed) == bool(tests)


def test_withheld_lines_fail_the_paytable_count():
    draws = play_draws(BINGO, "s", "c", range(5000))
    capped = (draw._replace(paytable_count=min(draw.paytable_count, 1)) for draw in draws)
    assert dict(examine(BINGO, capped).results)["round"].p_value < 1e-9


def test_results_do_not_depend_on_the_batches():
    draws = list(play_draws(BINGO, "s", "c", range(1200)))
    whole, pieces = (examine(BINGO, draws, batch).results for batch in (1200, 7))
    assert [r.statistic for _, r in pieces] == pytest.approx([r.statistic for _, r in whole])


def test_a_repeat_of_the_first_block_is_seen_much_later_in_bounded_memory():
    rng, duplicates = np.random.default_rng(1), Duplicates("", 200, 12, block=1000)
    first = rng.integers(200, size=(1000, 12))
    tracemalloc.start()
    try:
        for numbers in chain([first], (rng.integers(200, size=(1000, 12)) for _ in range(400))):
            duplicates.add(numbers)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
    assert duplicates.result().statistic == 0
    duplicates.add(first[:3])
    assert duplicates.result().statistic == 3
