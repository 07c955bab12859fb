"""What each card of a hall is worth, and each set of cards: exactly, or within a stated error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from worker.core.pricing.balls import PricingError
from worker.core.pricing.exact import MAX_EXACT_WORK, exact_shares, exact_work
from worker.core.pricing.hall import Hall, Race
from worker.core.pricing.simulation import MAX_WORK, Simulator, Wins

DEFAULT_PRECISION = 0.0005
# Fewer would leave the standard errors themselves too uncertain to stop by.
MIN_PLAYOUTS = 20_000

Sets = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Effort:
    precision: float = DEFAULT_PRECISION
    """The largest standard error wanted, as a part of the pot."""
    seed: int = 0
    simulate: bool = False
    """Whether to simulate even where the exact method is affordable."""


@dataclass(frozen=True)
class Value:
    amount: Fraction
    stderr: float


@dataclass(frozen=True)
class Prices:
    cards: list[Value]
    sets: dict[str, Value]
    unclaimed: Fraction
    playouts: int
    precise: bool

    @property
    def method(self) -> str:
        return "simulated" if self.playouts else "exact"


def price_hall(hall: Hall, sets: Sets, effort: Effort, work: int = MAX_WORK) -> Prices:
    """Values each card and each set. A prize is simulated if dividing it exactly costs too much.

    No card may be in two of the `sets`.
    """
    amounts = [Fraction()] * len(hall.cards)
    hard = []
    for race in hall.races:
        if race.needs and (effort.simulate or exact_work(race) > MAX_EXACT_WORK):
            hard.append(race)
        else:
            for card, share in exact_shares(race, hall).items():
                amounts[card] += race.prize * share
    errors, playouts = np.zeros(len(amounts) + len(sets)), 0
    if hard:
        means, errors, playouts = _simulate(hall, hard, sets, effort, work)
        amounts = [exact + Fraction(mean) for exact, mean in zip(amounts, means, strict=False)]
    totals = (_total(amounts[card] for card in cards) for cards in sets.values())
    values = list(map(Value, [*amounts, *totals], errors.tolist()))
    all_drawn = hall.draws == len(hall.board)
    return Prices(
        cards=values[: len(amounts)],
        sets=dict(zip(sets, values[len(amounts) :], strict=True)),
        unclaimed=Fraction() if all_drawn else max(hall.pot - _total(amounts), Fraction()),
        playouts=playouts,
        precise=bool(errors.max() <= effort.precision * hall.pot),
    )


def hall_path(hall: Hall, sets: Sets, effort: Effort) -> list[Prices]:
    """The prices before the first ball, and after each."""
    steps = len(hall.drawn) + 1
    return [
        price_hall(hall.after(hall.drawn[:count]), sets, effort, MAX_WORK // steps)
        for count in range(steps)
    ]


def _simulate(
    hall: Hall, races: list[Race], sets: Sets, effort: Effort, work: int
) -> tuple[list[float], NDArray[np.float64], int]:
    """Returns the means and standard errors (cards first, then sets), and the playouts run."""
    simulator, cards = Simulator(hall, races), len(hall.cards)
    most = work // simulator.work
    if most < MIN_PLAYOUTS:
        raise PricingError(
            "this path is past the limit on work; price the hall after the balls you need, "
            "one position at a time"
        )
    size = cards + len(sets)
    set_of = np.full(cards, size)  # a spare place, for the cards in no set
    for place, members in enumerate(sets.values(), cards):
        set_of[list(members)] = place
    # Add one imagined win to each variance, so that a long shot that never came up is not reported
    # with zero error.
    stakes = np.zeros((len(races), size + 1))
    for row, race in zip(stakes, races, strict=True):
        row[list(race.needs)] = row[set_of[list(race.needs)]] = float(race.prize)
    doubt = stakes.sum(axis=0)[:size] ** 2

    random = np.random.default_rng([effort.seed, len(hall.drawn)])
    sums, playouts, wanted = np.zeros((2, size + 1)), 0, effort.precision * float(hall.pot)
    while True:
        wins = simulator.play(random, simulator.batch)
        sums += _moments(wins, simulator.batch, size + 1)
        if sets:
            sums += _moments(wins._replace(cards=set_of[wins.cards]), simulator.batch, size + 1)
        playouts += simulator.batch
        total, squares = sums[:, :size]
        errors = np.sqrt(np.maximum(squares - total**2 / playouts, 0) + doubt) / playouts
        if playouts >= most or (playouts >= MIN_PLAYOUTS and errors.max() <= wanted):
            return (total / playouts).tolist(), errors, playouts


def _moments(wins: Wins, playouts: int, size: int) -> NDArray[np.float64]:
    # Winnings are added up within a playout before they are squared. That is what carries the
    # correlation between the two prizes, and between the cards of a set.
    keys, entries = np.unique(wins.cards * playouts + wins.playouts, return_inverse=True)
    amounts = np.bincount(entries, wins.amounts)
    return np.array([np.bincount(keys // playouts, amounts**n, size) for n in (1, 2)], float)


def _total(amounts: Iterable[Fraction]) -> Fraction:
    return sum(amounts, Fraction())
