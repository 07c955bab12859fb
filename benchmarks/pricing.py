"""Times the price of one card, and of a 1,000-card hall against a plain Python simulation."""

import random
import sys
from collections import defaultdict
from fractions import Fraction
from statistics import median
from time import perf_counter

import numpy as np

from worker.core.games.catalog import DEFAULT_GAME, builtin_games
from worker.core.pricing.hall import Hall
from worker.core.pricing.layouts import PRESETS, ticket90
from worker.core.pricing.solo import Solo
from worker.core.pricing.values import Effort, price_hall

CARD = (
    8,
    20,
    41,
    46,
    64,
    5,
    26,
    43,
    49,
    70,
    2,
    21,
    0,
    47,
    65,
    7,
    16,
    45,
    48,
    72,
    3,
    25,
    38,
    53,
    71,
)
PRECISION = 0.0001
PLAIN_PLAYOUTS = 1500
RUNS = 3


def plain_python(hall: Hall, playouts: int) -> list[float]:
    """A fair rival: each ball touches only the rows that hold it, and play stops at Bingo."""
    rows = [(card, line) for card, each in enumerate(hall.cards) for line in each.lines]
    holding = defaultdict(list)
    for row, (card, line) in enumerate(rows):
        for ball in line:
            holding[ball].append((card, row))
    row_sizes = [len(line) for _, line in rows]
    card_sizes = [len(card.numbers) for card in hall.cards]
    shuffle, balls, won = random.Random(0).shuffle, list(hall.board), [0.0] * len(hall.cards)
    for _ in range(playouts):
        shuffle(balls)
        row_needs, card_needs, line_open = row_sizes[:], card_sizes[:], True
        for ball in balls:
            lines, houses = [], []
            for card, row in holding[ball]:
                if line_open:
                    row_needs[row] -= 1
                    if not row_needs[row]:
                        lines.append(card)
                card_needs[card] -= 1
                if not card_needs[card]:
                    houses.append(card)
            for prize, winners in ((hall.line, lines), (hall.bingo, houses)):
                for card in winners:
                    won[card] += float(prize) / len(winners)
            line_open = line_open and not lines
            if houses:
                break
    return [amount / playouts for amount in won]


def timed(job, runs):
    """The median time in seconds, and the result."""
    seconds = []
    for _ in range(runs):
        start = perf_counter()
        result = job()
        seconds.append(perf_counter() - start)
    return median(seconds), result


def main() -> int:
    game, drawn = builtin_games()[DEFAULT_GAME], range(1, 75, 2)
    solo = max(timed(lambda n=n: Solo(game, CARD, drawn[:n]).value(), 21)[0] for n in range(38))
    print(f"Solo card, at its slowest call: {solo * 1000:.2f} ms (target: under 10)")

    dealer, layout = np.random.default_rng(0), PRESETS["bingo90"]
    cards = tuple(layout.card(str(n), ticket90(dealer)) for n in range(1000))
    hall = Hall(layout.board, layout.draws, cards, Fraction(3, 10), Fraction(7, 10))
    # A new hall each time, so that setting up is timed too.
    fast, prices = timed(lambda: price_hall(hall.after(()), {}, Effort(PRECISION)), RUNS)
    worst = max(value.stderr for value in prices.cards)
    print(f"1,000 cards: {fast:.2f} s, {prices.playouts:,} playouts, worst error {worst:.4%}")

    sample, _ = timed(lambda: plain_python(hall, PLAIN_PLAYOUTS), RUNS)
    plain = sample * prices.playouts / PLAIN_PLAYOUTS
    print(f"Plain Python: {plain:.1f} s, scaled from {PLAIN_PLAYOUTS:,} playouts")
    print(f"Speed-up: {plain / fast:.0f} times (target: 30 or more)")
    return 0 if solo < 0.01 and prices.precise and plain / fast >= 30 else 1


if __name__ == "__main__":
    sys.exit(main())
