from dataclasses import replace
from fractions import Fraction
from math import comb

import numpy as np

from worker.core.drift.engines import Engine, Scenario, Stakes, play
from worker.core.drift.rounds import Rounds
from worker.core.drift.watch import observe
from worker.core.games.catalog import builtin_games
from worker.core.games.odds import Table

BINGO = builtin_games()["bingo75.v1"].table()
# At a stake of 1, its commonest prize rounds down to nothing.
HALVES = Table(None, (Fraction(3, 10), Fraction(5, 10), Fraction(2, 10)), (0, 50, 350))
COLUMNS = "wallet_ids", "player_ids", "currencies", "stakes_minor", "payouts_minor", "table_index"


def _keno(spots):
    hits = range(spots + 1)
    chances = [Fraction(comb(20, k) * comb(60, spots - k), comb(80, spots)) for k in hits]
    pays = [
        min(int(1 / p * 90 / spots), 10**7) if k > spots // 3 else 0 for k, p in enumerate(chances)
    ]
    return Table(spots, tuple(chances), tuple(pays))


KENO = tuple(_keno(spots) for spots in range(1, 21))


def history(engine, rounds, seed=1, stakes="flat", table=BINGO, **options):
    scenario = Scenario(
        engine=Engine(engine),
        game="g",
        table=table,
        rounds=rounds,
        stakes=Stakes(stakes),
        **options,
    )
    return next(play(scenario, seed, rounds))


def made(stakes, payouts, tables=(BINGO,), **columns):
    count = len(stakes)
    rounds = Rounds(
        "g", ["w"] * count, ["p"] * count, ["EUR"] * count, stakes, payouts, tables, [0] * count
    )
    return replace(rounds, **columns)


def keno(count, seed=1):
    random = np.random.default_rng(seed)
    index = random.integers(len(KENO), size=count)
    pay100s = np.zeros(count, np.int64)
    for number, table in enumerate(KENO):
        chances = [float(chance) for chance in table.probabilities]
        pay100s[index == number] = random.choice(table.pay100, (index == number).sum(), p=chances)
    stakes = random.integers(1, 300, count)
    return made(stakes, stakes * pay100s // 100, KENO, table_index=index)


def part(rounds, start, stop):
    return replace(rounds, **{name: getattr(rounds, name)[start:stop] for name in COLUMNS})


def rung(rounds):
    return {(alarm.check.value, alarm.wallet_id, alarm.player_id) for alarm in observe(rounds, {})}
