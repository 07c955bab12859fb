"""Builds a future: every scenario if they are few, or else a seeded sample of them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np

from worker.core.pricing.balls import PricingError
from worker.core.pricing.exact import MAX_EXACT_WORK, exact_shares, exact_work
from worker.core.pricing.futures import Future
from worker.core.pricing.hall import Hall
from worker.core.pricing.horizon import Horizon, Question
from worker.core.pricing.simulation import MAX_WORK, Simulator
from worker.core.pricing.solo import Solo
from worker.core.pricing.values import Effort

SOLO_SCENARIOS = 20_000
HALL_SCENARIOS = 1_000
MAX_SCENARIOS = 200_000

_EXACT_WORK = 20 * MAX_EXACT_WORK
_MOST_STEPS = 50_000
_HALF_PLAYOUTS = range(50, 1001)


def solo_future(
    solo: Solo, question: Question, effort: Effort, scenarios: int | None = None
) -> Future:
    undrawn = sorted(set(solo.board).difference(solo.drawn))
    horizon = Horizon(question, solo.numbers, undrawn, solo.game.draws - len(solo.drawn))
    scenarios = scenarios or SOLO_SCENARIOS
    ways = sum(comb(len(horizon.optional), count) for count in horizon.extra_marks())
    if not effort.simulate and (solo.game.pays_by_count or ways <= scenarios):
        return Future.listed(horizon.chance, _solo_outcomes(solo, horizon))
    random = np.random.default_rng(effort.seed)
    values = [solo.value_after([*solo.drawn, *horizon.sample(random)]) for _ in range(scenarios)]
    return Future.sampled(horizon.chance, values)


def hall_future(
    hall: Hall,
    cards: Sequence[int],
    question: Question,
    effort: Effort,
    scenarios: int | None = None,
) -> Future:
    """Builds the future value of these cards together, including any prize won on the way."""
    numbers = frozenset[int]().union(*(hall.cards[card].numbers for card in cards))
    horizon = Horizon(question, numbers, hall.undrawn, hall.draws_left)
    scenarios, random = scenarios or HALL_SCENARIOS, np.random.default_rng(effort.seed)

    def value(balls: Sequence[int]) -> Fraction:
        later = hall.after([*hall.drawn, *balls])
        shares = [(race.prize, exact_shares(race, later)) for race in later.races]
        return sum((prize * won.get(c, 0) for prize, won in shares for c in cards), Fraction())

    works = [exact_work(race) for race in hall.races]
    affordable = _EXACT_WORK // sum(works) if max(works) <= MAX_EXACT_WORK else 0
    if affordable and not effort.simulate and (states := _hall_states(hall, horizon, affordable)):
        return Future.listed(horizon.chance, ((weight, value(balls)) for balls, weight in states))
    if scenarios <= affordable or not any(race.needs for race in hall.races):
        values = [value(horizon.sample(random)) for _ in range(scenarios)]
        return Future.sampled(horizon.chance, values)
    return _nested(hall, cards, horizon, random, scenarios)


def _solo_outcomes(solo: Solo, horizon: Horizon) -> Iterator[tuple[Fraction, Fraction]]:
    for count, chance in horizon.extra_marks().items():
        # Keno pays by the count of hits, so any one choice of them stands for all.
        choices = list(
            [tuple(horizon.optional[:count])]
            if solo.game.pays_by_count
            else combinations(horizon.optional, count)
        )
        misses = horizon.others[: horizon.ahead - len(horizon.marks) - count]
        for marks in choices:
            drawn = [*solo.drawn, *horizon.marks, *marks, *misses]
            yield chance / len(choices), solo.value_after(drawn)


def _hall_states(
    hall: Hall, horizon: Horizon, most: int
) -> list[tuple[tuple[int, ...], Fraction]] | None:
    """Lists one order of the next balls for each distinct position, with the position's weight.

    Two orders reach the same position if they mark the same numbers and give the prizes to the same
    cards. Returns None if there are over `most` positions, or the search takes too many steps.
    """
    played = frozenset[int]().union(*(card.numbers for card in hall.cards))
    states: list[tuple[tuple[int, ...], int]] = [((), 1)]
    steps = 0
    for _ in range(horizon.ahead):
        merged: dict[object, tuple[tuple[int, ...], int]] = {}
        for balls, orders in states:
            left = [ball for ball in hall.undrawn if ball not in balls]
            idle = [ball for ball in left if ball not in played]
            for ball in [*(ball for ball in left if ball in played), *idle[:1]]:
                longer = (*balls, ball)
                races = hall.after(hall.drawn + longer).races
                key = played.intersection(longer), *(race.winners for race in races)
                known, count = merged.get(key, (longer, 0))
                merged[key] = known, count + orders * (1 if ball in played else len(idle))
                steps += 1
                if len(merged) > most or steps > _MOST_STEPS:
                    return None
        states = list(merged.values())
    return [(balls, Fraction(orders)) for balls, orders in states if horizon.allows(balls)]


def _nested(
    hall: Hall, cards: Sequence[int], horizon: Horizon, random: np.random.Generator, scenarios: int
) -> Future:
    simulator = Simulator(hall, [race for race in hall.races if race.needs])
    halves_allowed = MAX_WORK // (2 * simulator.work)
    half = min(halves_allowed // scenarios, _HALF_PLAYOUTS[-1])
    if half not in _HALF_PLAYOUTS:
        most = halves_allowed // _HALF_PLAYOUTS[0]
        raise PricingError(f"the limit for this hall is {most:,} scenarios; ask for fewer")
    held = np.zeros(len(hall.cards))
    held[list(cards)] = 1
    decided = [race for race in hall.races if race.winners]
    won = sum(float(race.prize) * held[list(race.winners)].mean() for race in decided)
    halves = np.full((2, scenarios), won, float)
    for scenario in range(scenarios):
        wins = simulator.play(random, 2 * half, horizon.sample(random))
        amounts = wins.amounts * held[wins.cards]
        halves[:, scenario] += np.bincount(wins.playouts // half, amounts, 2) / half
    return Future("nested", horizon.chance, np.full(scenarios, 1 / scenarios), halves)
