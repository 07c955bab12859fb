"""Small halls, and their values found the slow way."""

from fractions import Fraction
from itertools import permutations

import numpy as np
from hypothesis import strategies as st

from worker.core.pricing.hall import Hall
from worker.core.pricing.layouts import PRESETS, any_rows, ticket90
from worker.core.pricing.values import Effort, price_hall


def hall_of(layout, cards, drawn=(), draws=None, line=3, bingo=7):
    layout = PRESETS[layout] if isinstance(layout, str) else any_rows(layout)
    made = tuple(layout.card(str(place), rows) for place, rows in enumerate(cards))
    prizes = Fraction(line), Fraction(bingo)
    hall = Hall(layout.board, draws or layout.draws, made, *prizes, tuple(drawn))
    hall.check()
    return hall


def tickets(count):
    random = np.random.default_rng(1)
    return [ticket90(random) for _ in range(count)]


def exact(hall):
    prices = price_hall(hall, {}, Effort())
    assert prices.method == "exact"
    return [value.amount for value in prices.cards]


@st.composite
def halls(draw, most_balls=6, cut_short=True):
    balls = draw(st.integers(2, most_balls))
    order = st.permutations(range(1, balls + 1))
    cards = []
    for _ in range(draw(st.integers(1, 4))):
        numbers, width = draw(order)[: draw(st.integers(1, balls))], draw(st.integers(1, 3))
        cards.append([numbers[at : at + width] for at in range(0, len(numbers), width)])
    draws = draw(st.integers(1, balls)) if cut_short and draw(st.booleans()) else balls
    return hall_of(balls, cards, draw(order)[: draw(st.integers(0, draws - 1))], draws)


def winnings(hall, order):
    won = [Fraction()] * len(hall.cards)
    for prize, rule in ((hall.line, any), (hall.bingo, all)):
        for count in range(1, hall.draws + 1):
            called = set(order[:count])
            cards = enumerate(hall.cards)
            winners = [n for n, card in cards if rule(line <= called for line in card.lines)]
            for winner in winners:
                won[winner] += prize / len(winners)
            if winners:
                break
    return won


def brute_force(hall):
    games = [winnings(hall, hall.drawn + rest) for rest in permutations(hall.undrawn)]
    return [sum(amounts) / len(games) for amounts in zip(*games, strict=True)]
