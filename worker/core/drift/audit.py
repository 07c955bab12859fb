"""The checks over a history of any length, in bounded memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from worker.core.drift.arrays import groups, numbered
from worker.core.drift.band import round_moments
from worker.core.drift.budget import ROUNDS_PER_FALSE_ALARM
from worker.core.drift.checks import Alarm, Check
from worker.core.drift.rounds import Rounds
from worker.core.drift.shortfall import Sensitivity
from worker.core.drift.states import State, evidence_ratio
from worker.core.drift.watch import observe
from worker.core.errors import FairsettleError

MOST_KEYS = 200_000
MOST_ALARMS = 1000
MOST_LABELS = 1000
MOST_OPTIONS = 1000


@dataclass
class Totals:
    """The sums of one currency's rounds."""

    rounds: int = 0
    stake_minor: int = 0
    payout_minor: int = 0
    expected_minor: float = 0.0
    variance: float = 0.0


class Audit:
    def __init__(
        self, most_keys: int = MOST_KEYS, rounds_per_false_alarm: int = ROUNDS_PER_FALSE_ALARM
    ) -> None:
        self.rounds_per_false_alarm = rounds_per_false_alarm
        self.totals: defaultdict[str, Totals] = defaultdict(Totals)
        self.alarms: list[tuple[int, int, Alarm]] = []
        """The first MOST_ALARMS alarms, each as (round number, line, alarm)."""
        self.alarm_count = 0
        self.states_dropped = 0
        self.has_players = False
        self.sensitivities: defaultdict[str, Sensitivity] = defaultdict(Sensitivity)
        """By game."""
        self.rounds_not_compared = 0
        """Rounds that `stake_dependence` left out because their options were past MOST_OPTIONS."""
        self._options: set[tuple[str, str, str]] = set()
        self._labels: set[tuple[str, str]] = set()
        self._state: State = {}
        self._most_keys = most_keys

    def add(self, rounds: Rounds, numbers: Sequence[int], lines: Sequence[int]) -> None:
        self._total(rounds)
        self.sensitivities[rounds.game].add(rounds)
        if rounds.options:
            rounds = replace(rounds, options=self._followed(rounds))
        self.has_players = self.has_players or any(rounds.player_ids)
        alarms = [
            alarm
            for alarm in observe(rounds, self._state, 1 / self.rounds_per_false_alarm)
            # Rounds that name no wallet would only repeat the game's own alarm.
            if alarm.wallet_id != "" or alarm.check is Check.PLAYER
        ]
        self.alarm_count += len(alarms)
        self.alarms += [(numbers[alarm.round], lines[alarm.round], alarm) for alarm in alarms]
        self.alarms = sorted(self.alarms, key=lambda found: found[0])[:MOST_ALARMS]
        if len(self._state) > self._most_keys:
            self._forget()

    def _followed(self, rounds: Rounds) -> list[str | None]:
        """Each round's options, or None where MOST_OPTIONS leaves no room to track them."""
        followed: list[str | None] = []
        for options, currency in zip(rounds.options, rounds.currencies, strict=True):
            if options and len(self._options) < MOST_OPTIONS:
                self._options.add((rounds.game, options, currency))
            has_room = not options or (rounds.game, options, currency) in self._options
            followed.append(options if has_room else None)
        self.rounds_not_compared += followed.count(None)
        return followed

    def _total(self, rounds: Rounds) -> None:
        currencies, index = numbered(rounds.currencies)
        self._labels.update((rounds.game, currency) for currency in currencies)
        if len(self._labels) > MOST_LABELS:
            raise FairsettleError(
                f"the file has over {MOST_LABELS:,} pairs of game and currency; split it, or "
                "check --game-column and --currency-column"
            )
        for currency, places in zip(currencies, groups(index), strict=True):
            totals, at = self.totals[currency], places.tolist()
            stakes = [rounds.stakes_minor[i] for i in at]
            totals.rounds += len(at)
            totals.stake_minor += sum(stakes)
            totals.payout_minor += sum(rounds.payouts_minor[i] for i in at)
            if rounds.tables:
                tables = [rounds.table_index[i] for i in at]
                expected, variance = round_moments(rounds.tables, tables, stakes)
                totals.expected_minor += float(expected.sum())
                totals.variance += float(variance.sum())

    def _forget(self) -> None:
        """Cuts the state to half its limit, dropping the least suspect players first.

        Forgetting can delay an alarm but never cause one.
        """

        def worth(key: str) -> tuple[bool, float]:
            return not key.startswith(Check.PLAYER), evidence_ratio(self._state[key])

        # The sort is stable, so of two equal keys the newer is kept.
        kept = sorted(self._state, key=worth)[-self._most_keys // 2 :]
        self.states_dropped += len(self._state) - len(kept)
        self._state = {key: self._state[key] for key in kept}
