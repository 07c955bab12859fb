"""Made-up histories, honest and rigged, to test the checks and drill the alerts.

These are test subjects. They draw from numpy and not from seeds, and an import rule keeps them out
of everything that settles a bet.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress
from typing import NamedTuple, cast

import numpy as np

from worker.core.drift.arrays import Indices
from worker.core.drift.rounds import Rounds
from worker.core.games.odds import Table


class Engine(StrEnum):
    HONEST = "honest"
    SKIMMED = "skimmed"
    WITHHELD = "withheld"
    REFUNDED = "refunded"
    LEAKED_SEED = "leaked-seed"
    SCRIPTED_SLOT = "scripted-slot"


class Stakes(StrEnum):
    FLAT = "flat"
    HEAVY_TAILED = "heavy-tailed"
    DOUBLING = "doubling"
    ONE_UNIT = "1-unit"
    EVEN = "even"


DEFAULT_SIZES = {
    Engine.SKIMMED: 0.05,
    Engine.WITHHELD: 1.0,
    Engine.REFUNDED: 1.0,
    Engine.LEAKED_SEED: 1.0,
}
CHEAT = "p-1"
RAISE = 10
SLOT_LINES = 9

_FLAT_STAKE = 100
_MOST_DOUBLINGS = 12
_WITHHELD_TAIL = 0.003  # in bingo75.v1, four lines and up
_SLOT_TOP_STAKE = 1800
_SLOT_CHANCE = 0.15
_SLOT_DECAY = math.log(_SLOT_CHANCE / 0.04) / _SLOT_TOP_STAKE
_SLOT_MEAN_PRIZE = 100


@dataclass(frozen=True, kw_only=True)
class Scenario:
    engine: Engine
    game: str
    table: Table
    rounds: int
    fault_from: int = 0
    """How many honest rounds come first."""
    size: float | None = None
    """The share of eligible rounds that the fault affects."""
    stakes: Stakes = Stakes.FLAT
    players: int = 20
    lines: int = SLOT_LINES
    """How many of the slot's lines are played."""
    honest_refunds: float = 0.0
    """The share of a table game's rounds that are refunded whatever their result."""


class Refunds(NamedTuple):
    """The rounds of a batch that were refunded."""

    places: Indices
    """Among all the batch's rounds, played or not."""
    pay100s: Indices
    """What each would have paid."""


def play(
    scenario: Scenario, seed: int | Sequence[int], batch_size: int = 20_000
) -> Iterator[Rounds]:
    """Yields the rounds that were settled. Players take turns, in one wallet and currency."""
    return (rounds for rounds, _ in play_with_refunds(scenario, seed, batch_size))


def play_with_refunds(
    scenario: Scenario, seed: int | Sequence[int], batch_size: int = 20_000
) -> Iterator[tuple[Rounds, Refunds]]:
    """Yields each batch's settled rounds, and its refunded ones as the monitor derives them."""
    random = np.random.default_rng(seed)
    names = [f"p-{number + 1}" for number in range(min(scenario.players, scenario.rounds))]
    losses = np.zeros(len(names), np.int64)
    slot = scenario.engine is Engine.SCRIPTED_SLOT
    for first in range(0, scenario.rounds, batch_size):
        numbers = np.arange(first, min(first + batch_size, scenario.rounds))
        count, turn = len(numbers), first % len(names)
        if slot:
            stakes, payouts = _slot(scenario, random, numbers, losses)
            refunds = Refunds(numbers[:0], numbers[:0])
        else:
            stakes, payouts, refunds = _table_game(scenario, random, numbers, losses)
        turns = names[turn : turn + count] + names * (count // len(names))
        players = (turns + names[:count])[:count]
        if len(refunds.places):
            settled = np.ones(count, np.bool_)
            settled[refunds.places] = False
            stakes, payouts = stakes[settled], payouts[settled]
            players = list(compress(players, settled.tolist()))
        rounds = Rounds(
            game=Engine.SCRIPTED_SLOT.value if slot else scenario.game,
            wallet_ids=["main"] * len(players),
            player_ids=players,
            currencies=["EUR"] * len(players),
            stakes_minor=cast(Sequence[int], stakes),
            payouts_minor=cast(Sequence[int], payouts),
            tables=() if slot else (scenario.table,),
            table_index=cast(Sequence[int], np.zeros(len(players), np.int64)),
        )
        yield rounds, refunds


def _table_game(
    scenario: Scenario, random: np.random.Generator, numbers: Indices, losses: Indices
) -> tuple[Indices, Indices, Refunds]:
    bounds = np.cumsum([float(chance) for chance in scenario.table.probabilities[:-1]])
    counts = np.searchsorted(bounds, random.random(len(numbers)), side="right")
    pay100s = np.array(scenario.table.pay100)[counts]
    size = DEFAULT_SIZES.get(scenario.engine, 0) if scenario.size is None else scenario.size
    touched = (numbers >= scenario.fault_from) & (random.random(len(numbers)) < size)
    refunded = np.zeros(len(numbers), np.bool_)
    if scenario.honest_refunds:
        refunded = random.random(len(numbers)) < scenario.honest_refunds
    if scenario.engine is Engine.REFUNDED:
        refunded |= touched & (counts >= _withheld_from(scenario.table))
    refunds = Refunds(np.flatnonzero(refunded), pay100s[refunded])
    pay100s[refunded] = 0  # a player who doubles has seen no win
    if scenario.engine is Engine.SKIMMED:
        pay100s[touched] = 0
    elif scenario.engine is Engine.WITHHELD:
        pay100s[touched & (counts >= _withheld_from(scenario.table))] = 0
    if scenario.stakes is Stakes.DOUBLING:
        stakes = _doubled(pay100s > 0, int(numbers[0]), losses)
    else:
        stakes = _stakes(scenario.stakes, random, len(numbers))
    if scenario.engine is Engine.LEAKED_SEED:
        stakes[touched & (numbers % len(losses) == 0) & (pay100s > 100)] *= RAISE
    return stakes, stakes * pay100s // 100, refunds


def _withheld_from(table: Table) -> int:
    """The first of the rare top counts, or the highest count on a table where none is rare."""
    possible = [count for count, chance in enumerate(table.probabilities) if chance]
    rare = (count for count in possible if sum(table.probabilities[count:]) <= _WITHHELD_TAIL)
    return next(rare, possible[-1])


def _stakes(pattern: Stakes, random: np.random.Generator, count: int) -> Indices:
    if pattern is Stakes.HEAVY_TAILED:
        return np.minimum(20 * (1 + random.pareto(1.1, count)), 10**8).astype(np.int64)
    if pattern is Stakes.EVEN:
        return SLOT_LINES * random.integers(1, _SLOT_TOP_STAKE // SLOT_LINES + 1, count)
    return np.full(count, 1 if pattern is Stakes.ONE_UNIT else _FLAT_STAKE)


def _doubled(won: np.typing.NDArray[np.bool_], first: int, losses: Indices) -> Indices:
    """Works out the stakes of players who double after a loss, up to a limit.

    `losses` carries their losing streaks from one batch to the next.
    """
    players, lead = len(losses), first % len(losses)
    turns = -(-(lead + len(won)) // players)
    played = np.zeros((turns, players), np.bool_)
    played.ravel()[lead : lead + len(won)] = True
    wins = np.zeros_like(played)
    wins[played] = won
    so_far = np.cumsum(played, axis=0) + losses
    runs = so_far - np.maximum.accumulate(so_far * wins, axis=0)
    before = np.vstack([losses, runs[:-1]])[played]
    losses[:] = runs[-1]
    stakes: Indices = _FLAT_STAKE << np.minimum(before, _MOST_DOUBLINGS)
    return stakes


def _slot(
    scenario: Scenario, random: np.random.Generator, numbers: Indices, losses: Indices
) -> tuple[Indices, Indices]:
    """Plays the scripted slot, and returns its stakes and payouts.

    Three random steps decide a win: a chance that falls with the stake, a prize, and the line that
    the prize is hidden on.
    """
    count, lines = len(numbers), scenario.lines
    size = 1 if scenario.size is None else scenario.size
    decay = _SLOT_DECAY * size * (numbers >= scenario.fault_from)
    luck = random.random(count)
    fives = np.ceil(random.exponential(_SLOT_MEAN_PRIZE / 5, count))
    prizes = 5 * np.clip(fives, 1, 1000).astype(np.int64)
    prizes *= random.integers(SLOT_LINES, size=count) < lines
    if scenario.stakes is Stakes.DOUBLING:
        # The result depends on the stake and the stake on the last result, so this takes a loop.
        line_bets = np.empty(count, np.int64)
        for at, player in enumerate(numbers % len(losses)):
            line_bets[at] = min(2 ** min(losses[player], 8), _SLOT_TOP_STAKE // SLOT_LINES)
            chance = _SLOT_CHANCE * np.exp(-decay[at] * line_bets[at] * lines)
            losses[player] = 0 if luck[at] < chance and prizes[at] else losses[player] + 1
    else:
        wanted = np.minimum(_stakes(scenario.stakes, random, count), _SLOT_TOP_STAKE)
        line_bets = np.maximum(wanted // SLOT_LINES, 1)
    stakes = line_bets * lines
    return stakes, line_bets * prizes * (luck < _SLOT_CHANCE * np.exp(-decay * stakes))
