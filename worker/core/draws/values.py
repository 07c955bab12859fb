"""What each card of a hall was worth, ball by ball."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from worker.core.draws.record import Draw, Entry, StageResult
from worker.core.draws.result import deal
from worker.core.games.hall import Hall, Stage
from worker.core.games.hall_odds import jackpot_calls
from worker.core.games.shapes import FREE
from worker.core.pricing import hall as pricing
from worker.core.pricing.balls import PricingError
from worker.core.pricing.values import Effort, price_hall

MOST_CARDS_VALUED = 30
_EFFORT = Effort(precision=0.005)


def race_of(hall: Hall, stage: Stage, cards: Sequence[Sequence[int]], prize: int) -> pricing.Hall:
    """Turns a stage into a `pricing.Hall` of its own.

    In that hall, a card's lines are all the ways in which it can complete the stage.
    """
    ways = [set().union(*lines) for lines in combinations(stage.sets, stage.needed)]
    priced = tuple(
        pricing.Card(str(n), tuple(frozenset(card[c] for c in way) - {FREE} for way in ways))
        for n, card in enumerate(cards)
    )
    calls = stage.within_calls or hall.balls
    return pricing.Hall(range(1, hall.balls + 1), calls, priced, Fraction(prize), Fraction())


def card_values(draw: Draw, hall: Hall, entries: Sequence[Entry]) -> list[list[float]]:
    """Each card's fair value in minor units, before the first ball and after each.

    It includes what the card has won so far, to the unit. A simulated value's standard error is at
    most half a percent of the prizes.
    """
    numbers = [n for entry in entries for n in entry.card_numbers]
    if len(numbers) > MOST_CARDS_VALUED:
        raise PricingError(f"values are given for halls of up to {MOST_CARDS_VALUED} cards")
    cards, balls = deal(hall, draw.server_seed or "", entries).tolist(), draw.balls or []
    values = np.zeros((len(balls) + 1, len(numbers)))
    for stage, prize, won in _races(draw, hall):
        if not prize:
            continue
        race, shares = race_of(hall, stage, cards, prize), won.shares()
        for call in range(won.call):
            prices = price_hall(race.after(balls[:call]), {}, _EFFORT)
            values[call] += [float(value.amount) for value in prices.cards]
        values[won.call :] += [float(shares.get(number, 0)) for number in numbers]
    rounded: list[list[float]] = values.T.round(2).tolist()
    return rounded


def _races(draw: Draw, hall: Hall) -> list[tuple[Stage, int, StageResult]]:
    """Each prize that was played for, and how it ended. A jackpot is one more."""
    prizes = hall.prizes(int(draw.sales_minor), draw.currency)
    races = list(zip(hall.stages, prizes, draw.stages, strict=True))
    if (pot := draw.jackpot) and (calls := jackpot_calls(hall)):
        stage, _, last = races[-1]
        won = replace(last, call=min(last.call, calls), prize_minor=pot.paid_minor)
        prize = int(pot.before_minor) + int(pot.added_minor)
        races.append((stage._replace(within_calls=calls), prize, won))
    return races
