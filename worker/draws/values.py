"""What each card of a hall was worth, ball by ball."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from worker.draws.record import Draw, Entry
from worker.draws.result import deal
from worker.games.bingo import FREE
from worker.games.hall import Hall
from worker.pricing import hall as pricing
from worker.pricing.balls import PricingError
from worker.pricing.values import Effort, price_hall

MOST_CARDS_VALUED = 30
_EFFORT = Effort(precision=0.005)


def races_of(
    hall: Hall, cards: Sequence[Sequence[int]], prizes: Sequence[int]
) -> list[pricing.Hall]:
    """Turns each stage that has a prize into a `pricing.Hall` of its own.

    In that hall, a card's lines are all the ways in which it can complete the stage.
    """
    races = []
    for stage, prize in zip(hall.stages, prizes, strict=True):
        ways = [set().union(*lines) for lines in combinations(hall.lines, stage.lines)]
        priced = tuple(
            pricing.Card(str(n), tuple(frozenset(card[c] for c in way) - {FREE} for way in ways))
            for n, card in enumerate(cards)
        )
        board = range(1, hall.balls + 1)
        races.append(pricing.Hall(board, hall.balls, priced, Fraction(prize), Fraction()))
    return [race for race in races if race.pot]


def card_values(draw: Draw, hall: Hall, entries: Sequence[Entry]) -> list[list[float]]:
    """Each card's fair value in minor units, before the first ball and after each.

    It includes what the card has won so far. A simulated value's standard error is at most half a
    percent of the prizes.
    """
    if (count := sum(entry.cards for entry in entries)) > MOST_CARDS_VALUED:
        raise PricingError(f"values are given for halls of up to {MOST_CARDS_VALUED} cards")
    cards, balls = deal(hall, draw.server_seed or "", entries).tolist(), draw.balls or []
    values = np.zeros((len(balls) + 1, count))
    for race in races_of(hall, cards, [int(stage.prize_minor) for stage in draw.stages]):
        for call, row in enumerate(values):
            prices = price_hall(race.after(balls[:call]), {}, _EFFORT)
            row += [float(value.amount) for value in prices.cards]
    rounded: list[list[float]] = values.T.round(2).tolist()
    return rounded
