"""Runs the checks over a batch. The caller keeps the state; `budget` has the guarantee."""

from collections.abc import Iterator, Sequence

import numpy as np

from worker.core.drift import budget, claimed, faults, players, unknown_rate
from worker.core.drift.accounts import Accounts, Ring
from worker.core.drift.arrays import Amounts, Floats, Indices, amounts, groups, numbered
from worker.core.drift.checks import Alarm, Check
from worker.core.drift.players import Seats
from worker.core.drift.prizes import IMPOSSIBLE, prizes_of
from worker.core.drift.ranks import LEVELS, rank_levels
from worker.core.drift.rounds import Rounds
from worker.core.drift.states import RUNG, State, escaped, has_rung, key_of


def _summaries(suspects: Sequence[faults.Fault]) -> list[str]:
    return [fault.summary for fault in suspects]


def _figures(*names: str) -> list[str]:
    return [f"recent_{name}{suffix}" for name in names for suffix in ("", "_expected")]


_OUTCOMES = Accounts(
    budget.OUTCOMES / budget.SCOPES,
    _summaries(faults.OUTCOMES),
    _figures("wins", "high_prizes", "top_prizes", "highest_prizes")
    + _figures("least_prizes", "second_prizes", "third_prizes"),
    earlier_figures=8,
)
_RETURN = Accounts(
    budget.RETURN / budget.SCOPES,
    _summaries(faults.RETURN),
    _figures("stakes_returned"),
    earlier_figures=4,
)
_STAKES = Accounts(
    budget.STAKE_DEPENDENCE,
    _summaries(faults.STAKE_DEPENDENCE),
    _figures("wins_on_larger_stakes", "wins_on_smaller_stakes")
    + _figures("wins_on_top_ninth", "wins_on_top_hundredth")
    + _figures("high_prizes_on_top_ninth", "high_prizes_on_top_hundredth"),
    earlier_figures=8,
)
_PLAYER = _summaries(faults.PLAYER)


def game_keys(game: str) -> dict[Check, str]:
    checks = Check.OUTCOMES, Check.RETURN, Check.STAKE_DEPENDENCE
    return {check: key_of(check, game) for check in checks}


def wallet_keys(game: str, wallet_id: str) -> dict[Check, str]:
    """Names the states of the checks that are also made on each wallet's rounds alone."""
    return {check: key_of(check, game, wallet_id) for check in (Check.OUTCOMES, Check.RETURN)}


def state_keys(rounds: Rounds) -> set[str]:
    """Every key that `observe` may read or write for these rounds."""
    if not len(rounds):
        return set()
    batch = _Batch(rounds)
    return {
        *game_keys(rounds.game).values(),
        *(key for check in (Check.OUTCOMES, Check.RETURN) for key, _, _ in batch.scopes(check)),
        *(key_of(Check.STAKE_DEPENDENCE, *group) for group, _ in batch.comparable()),
        *(key_of("stakes", *group, c) for group, _ in batch.comparable() for c in batch.currencies),
        *batch.seats().keys,
    }


def observe(rounds: Rounds, state: State, per_round: float = budget.PER_ROUND) -> list[Alarm]:
    """Runs the checks over the rounds, updates `state`, and returns the new alarms.

    A missing key starts afresh. One whose alarm has fired is silent until it is deleted.
    """
    if not len(rounds):
        return []
    return sorted(_Batch(rounds, per_round).alarms(state), key=lambda alarm: alarm.round)


class _Batch:
    def __init__(self, rounds: Rounds, per_round: float = budget.PER_ROUND) -> None:
        self.rounds = rounds
        self.per_round = per_round
        self.wallets, self.wallet_index = numbered(rounds.wallet_ids)
        self.currencies, self.currency_index = numbered(rounds.currencies)

    def comparable(self) -> Iterator[tuple[tuple[str, ...], Indices]]:
        """The groups of rounds whose stakes may be compared: the game, and any options."""
        rounds = self.rounds
        if rounds.tables or not rounds.options:
            yield (rounds.game,), np.arange(len(rounds))
            return
        choices, index = numbered(rounds.options)
        for options, places in zip(choices, groups(index), strict=True):
            if options is not None:
                yield (rounds.game, options) if options else (rounds.game,), places

    def _levels(self, state: State, group: tuple[str, ...], at: Indices, log2: Floats) -> Indices:
        """Ranks the stakes of one group's rounds, each currency by itself."""
        levels = np.empty(len(at), np.int64)
        for currency, places in zip(self.currencies, groups(self.currency_index[at]), strict=False):
            if len(places):
                key = key_of("stakes", *group, currency)
                levels[places] = rank_levels(state, key, log2[at[places]])
        return levels

    def scopes(self, check: Check) -> Iterator[tuple[str, str | None, Indices]]:
        """Yields the state key, wallet and rounds of the whole game, and then of each wallet."""
        yield key_of(check, self.rounds.game), None, np.arange(len(self.rounds))
        for wallet, places in zip(self.wallets, groups(self.wallet_index), strict=True):
            yield key_of(check, self.rounds.game, wallet), wallet, places

    def seats(self) -> Seats:
        """Maps rounds to their players' state keys.

        A player has a key for each currency, since stakes in two currencies cannot be compared.
        """
        names, name_index = numbered(self.rounds.player_ids)
        named = np.flatnonzero(name_index != (names.index(None) if None in names else -1))
        purse_index = self.wallet_index * len(self.currencies) + self.currency_index
        codes = (purse_index * len(names) + name_index)[named]
        if len(self.wallets) == len(self.currencies) == 1 and None not in names:
            distinct, key_index = np.arange(len(names)), codes
        else:
            distinct, key_index = np.unique(codes, return_inverse=True)
        purses, who = (part.tolist() for part in np.divmod(distinct, len(names)))
        prefixes = {}
        for purse in set(purses):
            wallet, currency = divmod(purse, len(self.currencies))
            where = self.rounds.game, self.wallets[wallet], self.currencies[currency]
            prefixes[purse] = key_of(Check.PLAYER, *where, "")
        keys = [prefixes[p] + escaped(names[n] or "") for p, n in zip(purses, who, strict=True)]
        return Seats(keys, named, key_index)

    def alarms(self, state: State) -> Iterator[Alarm]:
        rounds = self.rounds
        stakes, payouts = amounts(rounds.stakes_minor), amounts(rounds.payouts_minor)
        if stakes.min() < 1:
            raise ValueError("a stake must be at least one minor unit")
        sizes = stakes.astype(np.float64)
        log2_stakes = np.log2(sizes)

        if rounds.tables:
            prizes = prizes_of(tuple(rounds.tables))
            scores = prizes.scores
            rows = prizes.rows(np.asarray(rounds.table_index, np.int64), stakes, payouts)
            unpayable = np.flatnonzero(rows == IMPOSSIBLE)
            outcomes, returns = scores.outcomes[:, 0], scores.returns[:, 0]
            yield from self._scoped(state, Check.OUTCOMES, _OUTCOMES, outcomes, rows, unpayable)
            yield from self._scoped(state, Check.RETURN, _RETURN, returns, rows, unpayable[:0])
            yield from self._players(state, log2_stakes, scores.player, rows, _PLAYER)
            by_level = scores.stakes.reshape(-1, scores.stakes.shape[2])
            levels = self._levels(state, (rounds.game,), np.arange(len(rounds)), log2_stakes)
            key, cells = key_of(Check.STAKE_DEPENDENCE, rounds.game), rows * LEVELS + levels
            if ring := _STAKES.advance(state, key, by_level, cells, self.per_round):
                yield Alarm(key, Check.STAKE_DEPENDENCE, rounds.game, None, None, *ring)
            return
        if (rtp := rounds.claimed_rtp) is not None:
            top, exact, rows = rounds.top_prize, rounds.exact_payouts, np.arange(len(rounds))
            multipliers = rounds.per_unit_staked()
            # The margin is for the error of a division in doubles.
            unpayable = np.flatnonzero(multipliers > (top or np.inf) * (1 + 1e-12))
            accounts = claimed.return_accounts(exact)
            bets = claimed.return_scores(multipliers, sizes, rtp, top, exact)
            yield from self._scoped(state, Check.RETURN, accounts, bets, rows, unpayable)
            bets = claimed.player_scores(multipliers, rtp)
            yield from self._players(state, log2_stakes, bets, rows, claimed.PLAYER_SUMMARIES)
        yield from self._unknown_rate(state, stakes, payouts, log2_stakes)

    def _unknown_rate(
        self, state: State, stakes: Amounts, payouts: Amounts, log2_stakes: Floats
    ) -> Iterator[Alarm]:
        for group, at in self.comparable():
            key = key_of(Check.STAKE_DEPENDENCE, *group)
            levels = self._levels(state, group, at, log2_stakes)
            ring = unknown_rate.advance(state, key, levels, stakes[at], payouts[at], self.per_round)
            if ring:
                game, *options = group
                if options:
                    ring.evidence["options"] = options[0]
                where = int(at[ring.round])
                yield Alarm(key, Check.STAKE_DEPENDENCE, game, None, None, where, ring.evidence)

    def _scoped(
        self,
        state: State,
        check: Check,
        accounts: Accounts,
        scores: Floats,
        rows: Indices,
        unpayable: Indices,
    ) -> Iterator[Alarm]:
        for key, wallet, places in self.scopes(check):
            wrong = np.flatnonzero(np.isin(places, unpayable)) if len(unpayable) else unpayable
            stop = int(wrong[0]) if len(wrong) else len(places)
            ring = accounts.advance(state, key, scores, rows[places[:stop]], self.per_round)
            if len(wrong) and not has_rung(state, key):
                state[key] = RUNG
                ring = Ring(stop, self._unpayable(int(places[stop])))
            if ring:
                at = int(places[ring.round])
                yield Alarm(key, check, self.rounds.game, wallet, None, at, ring.evidence)

    def _unpayable(self, at: int) -> dict[str, object]:
        stake, payout = self.rounds.stakes_minor[at], self.rounds.payouts_minor[at]
        return {
            "summary": "A round was paid an amount that no prize of the game gives.",
            "stake_minor": str(stake),
            "payout_minor": str(payout),
            "currency": self.rounds.currencies[at],
        }

    def _players(
        self, state: State, stakes: Floats, scores: Floats, rows: Indices, summaries: Sequence[str]
    ) -> Iterator[Alarm]:
        rounds = self.rounds
        rings = players.advance(
            state, self.seats(), stakes, scores, rows, summaries, self.per_round
        )
        for key, ring in rings:
            who = rounds.wallet_ids[ring.round], rounds.player_ids[ring.round]
            ring.evidence["currency"] = rounds.currencies[ring.round]
            yield Alarm(key, Check.PLAYER, rounds.game, *who, *ring)
