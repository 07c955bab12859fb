"""How often the checks ring on honest play, and how soon on rigged play, beside a 1.96-sigma band.

Run with `make bench-drift`. Exits 1 if a target is missed.
"""

import math
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

import click
import numpy as np

from worker.core.drift.band import round_moments
from worker.core.drift.budget import PER_ROUND
from worker.core.drift.engines import CHEAT, Engine, Scenario, Stakes, play, play_with_refunds
from worker.core.drift.rounds import Rounds
from worker.core.drift.unplayed import observe_refunded
from worker.core.drift.watch import observe
from worker.core.games.catalog import DEFAULT_GAME, builtin_games
from worker.settings.false_alarms import read_budget

HONEST = Scenario(
    engine=Engine.HONEST,
    game=DEFAULT_GAME,
    table=builtin_games()[DEFAULT_GAME].table(),
    rounds=1_000_000,
)
PATTERNS = Stakes.FLAT, Stakes.HEAVY_TAILED, Stakes.DOUBLING, Stakes.ONE_UNIT
FAULTS = (
    ("5% of wins removed", Engine.SKIMMED, 0.05, 40_000),
    ("2% of wins removed", Engine.SKIMMED, 0.02, 200_000),
    ("Four lines and up withheld", Engine.WITHHELD, 1.0, 15_000),
)
# The share of top prizes refunded, the share of all rounds refunded honestly, and the target.
AIMED_REFUNDS = (
    ("Four lines and up refunded", 1.0, 0.0, 15_000),
    ("The same, among 1% honest refunds", 1.0, 0.01, 15_000),
    ("The same, among 10% honest refunds", 1.0, 0.1, 15_000),
    ("One in five of them, among 1% honest refunds", 0.2, 0.01, 75_000),
)
BUDGETS = (
    "1 per 100,000,000 rounds",
    "1 per year at 100 bets/s",
    "1 per year at 1000 bets/s",
)
HONEST_PAST = 2_000_000
LOOK_EVERY = 1000
BATCH = 10_000


class Result(NamedTuple):
    case: str
    target: str
    checks: str
    baseline: str
    met: bool = True


@dataclass
class Watcher:
    """The checks, and the all-time band, fed the same rounds."""

    state: dict[str, bytes] = field(default_factory=dict)
    excess: float = 0.0
    variance: float = 0.0
    per_round: float = PER_ROUND

    def copy(self) -> "Watcher":
        return replace(self, state=dict(self.state))

    def band(self, rounds: Rounds) -> float:
        """How many of these rounds are played before a look finds the RTP outside the band."""
        expected, variance = round_moments(rounds.tables, rounds.table_index, rounds.stakes_minor)
        excesses, variances = (
            np.cumsum(column.reshape(-1, LOOK_EVERY).sum(axis=1))
            for column in (rounds.payouts_minor - expected, variance)
        )
        outside = abs(self.excess + excesses) > 1.96 * np.sqrt(self.variance + variances)
        self.excess += excesses[-1]
        self.variance += variances[-1]
        return (int(outside.argmax()) + 1) * LOOK_EVERY if outside.any() else math.inf

    def delays(self, scenario: Scenario, seed: list[int]) -> tuple[float, float]:
        """The rounds until the first alarm, and until the band is first left."""
        checks = band = math.inf
        for number, rounds in enumerate(play(scenario, seed, BATCH)):
            if checks == math.inf and (alarms := observe(rounds, self.state, self.per_round)):
                checks = number * BATCH + alarms[0].round + 1
            if band == math.inf and rounds.tables:
                band = number * BATCH + self.band(rounds)
            if checks < math.inf and (band < math.inf or not rounds.tables):
                break
        return checks, band


def false_alarms(histories: int, seed: int) -> Iterator[Result]:
    each, total = histories // len(PATTERNS), np.zeros(2, int)
    for kind, stakes in enumerate(PATTERNS):
        scenario = replace(HONEST, stakes=stakes)
        delays = [Watcher().delays(scenario, [seed, 0, kind, run]) for run in range(each)]
        rang = np.isfinite(delays).sum(axis=0)
        total += rang
        yield Result(f"Honest, {stakes} stakes", "", *(f"{n} of {each} fire" for n in rang))
    runs = each * len(PATTERNS)
    counts = (f"{n} of {runs} fire" for n in total)
    yield Result("Honest, all", "at most 1% fire", *counts, met=total[0] <= runs / 100)


def honest_past(seed: list[int], per_round: float = PER_ROUND) -> Watcher:
    watcher = Watcher(per_round=per_round)
    for rounds in play(replace(HONEST, rounds=HONEST_PAST), seed, BATCH):
        watcher.band(rounds)
        for alarm in observe(rounds, watcher.state, watcher.per_round):
            del watcher.state[alarm.key]
    return watcher


def raised_bets_until_named(watcher: Watcher, seed: list[int]) -> float:
    (rounds,) = play(replace(HONEST, engine=Engine.LEAKED_SEED, rounds=BATCH), seed, BATCH)
    stakes = np.asarray(rounds.stakes_minor)
    for alarm in observe(rounds, watcher.state, watcher.per_round):
        if alarm.player_id == CHEAT:
            return int((stakes[: alarm.round + 1] > stakes.min()).sum())
    return math.inf


def detection(pasts: list[Watcher], seed: int) -> Iterator[Result]:
    trials = len(pasts)
    for kind, (name, engine, size, target) in enumerate(FAULTS):
        scenario = replace(HONEST, engine=engine, size=size)
        delays = [p.copy().delays(scenario, [seed, 2, kind, n]) for n, p in enumerate(pasts)]
        checks, band = (statistics.median(column) for column in zip(*delays, strict=True))
        yield Result(name, f"median {target:,}", _rounds(checks), _rounds(band), checks <= target)

    raised = [raised_bets_until_named(p.copy(), [seed, 3, n]) for n, p in enumerate(pasts)]
    found = f"median {statistics.median(raised):g}, at most {max(raised):g}"
    yield Result(
        "Raises only on winners", "40 raised bets", found, "names nobody", max(raised) <= 40
    )

    slot = replace(HONEST, engine=Engine.SCRIPTED_SLOT, stakes=Stakes.EVEN, rounds=100_000)
    delay = statistics.median(Watcher().delays(slot, [seed, 4, n])[0] for n in range(5 * trials))
    yield Result("Scripted slot", "median 5,000", _rounds(delay), "needs a paytable", delay <= 5000)


def refund_delay(scenario: Scenario, seed: list[int], state: dict[str, bytes]) -> float:
    """Counts the rounds, played or refunded, until `refunded_rounds` rings."""
    for number, (_, (places, pay100s)) in enumerate(play_with_refunds(scenario, seed, BATCH)):
        before = dict(state)
        if not _refunds_ring(pay100s.tolist(), state):
            continue
        # The alarm does not say which refund tipped it, so the batch is gone through one by one.
        for place, pay100 in zip(places.tolist(), pay100s.tolist(), strict=True):
            if _refunds_ring([pay100], before):
                state.clear()
                return float(number * BATCH + place + 1)
    return math.inf


def _refunds_ring(pay100s: list[int], state: dict[str, bytes]) -> bool:
    index = [0] * len(pay100s)
    return bool(observe_refunded(HONEST.game, "main", [HONEST.table], index, pay100s, state))


def settled_delay(scenario: Scenario, seed: list[int], state: dict[str, bytes]) -> float:
    """Counts the rounds, played or refunded, until a check on the settled ones rings."""
    for number, (rounds, refunds) in enumerate(play_with_refunds(scenario, seed, BATCH)):
        if alarms := observe(rounds, state):
            place = np.delete(np.arange(BATCH), refunds.places)[alarms[0].round]
            return float(number * BATCH + place + 1)
    return math.inf


def refunds(pasts: list[Watcher], histories: int, seed: int) -> Iterator[Result]:
    for kind, (name, size, honest_refunds, target) in enumerate(AIMED_REFUNDS):
        honest = replace(HONEST, honest_refunds=honest_refunds)
        rigged = replace(honest, engine=Engine.REFUNDED, size=size)
        delays = []
        for n, past in enumerate(pasts):
            state, history = dict(past.state), [seed, 6, kind, n]
            refund_state: dict[str, bytes] = {}
            refund_delay(replace(honest, rounds=HONEST_PAST), [seed, 5, kind, n], refund_state)
            found = refund_delay(rigged, history, refund_state)
            delays.append((found, settled_delay(rigged, history, state)))
        check, others = (statistics.median(column) for column in zip(*delays, strict=True))
        yield Result(name, f"median {target:,}", _rounds(check), _rounds(others), check <= target)

    outage, runs = replace(HONEST, honest_refunds=1.0), histories // len(PATTERNS)
    rang = sum(refund_delay(outage, [seed, 7, run], {}) < math.inf for run in range(runs))
    found_in = f"{rang} of {runs} fire"
    yield Result(
        "Honest, every round refunded", "at most 1% fire", found_in, "", rang <= runs / 100
    )


def print_budgets(trials: int, seed: int) -> None:
    """Prints the median delays under each budget, all on the same histories."""
    names = [*(name for name, *_ in FAULTS), "Raises only on winners"]
    click.echo(f"| Budget | Rounds per false alarm | {' | '.join(names)} |")
    click.echo("|---" * (2 + len(names)) + "|")
    for text in BUDGETS:
        rounds = read_budget(text)
        pasts = [honest_past([seed, 1, trial], 1 / rounds) for trial in range(trials)]
        delays = " | ".join(found.checks for found in islice(detection(pasts, seed), len(names)))
        click.echo(f"| `{text}` | {rounds:,} | {delays} |")


def _rounds(delay: float) -> str:
    return f"{delay:,.0f} rounds" if delay < math.inf else f"over {HONEST.rounds:,} rounds"


@click.command(help=__doc__)
@click.option("--histories", default=500, type=click.IntRange(4), help="Honest histories.")
@click.option("--trials", default=41, type=click.IntRange(1), help="Histories for each fault.")
@click.option("--seed", default=1, type=click.IntRange(0))
@click.option("--only-refunds", is_flag=True, help="Print the second table alone.")
@click.option("--budgets", is_flag=True, help="Print instead the delays under smaller budgets.")
def main(histories: int, trials: int, seed: int, only_refunds: bool, budgets: bool) -> None:
    if budgets:
        print_budgets(trials, seed)
        return
    pasts = [honest_past([seed, 1, trial]) for trial in range(trials)]
    met = True
    if not only_refunds:
        results = chain(detection(pasts, seed), false_alarms(histories, seed))
        met &= _print_table("These checks", "1.96-sigma band", results)
        click.echo()
    met &= _print_table("`refunded_rounds`", "The other checks", refunds(pasts, histories, seed))
    sys.exit(not met)


def _print_table(tested: str, beside: str, results: Iterator[Result]) -> bool:
    """Prints each row as it is ready, and returns whether all met their targets."""
    click.echo(f"| History | Target | {tested} | {beside} |\n|---|---|---|---|")
    all_met = True
    for case, target, checks, baseline, met in results:
        click.echo(f"| {case} | {target} | {checks}{'' if met else ' (MISSED)'} | {baseline} |")
        all_met &= met
    return all_met


if __name__ == "__main__":
    main()
