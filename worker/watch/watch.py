"""Runs the checks over a batch. The caller keeps the state; `budget` has the guarantee."""

from collections.abc import Iterator, Sequence

import numpy as np

from worker.watch import budget, claimed, faults, players, unknown_rate
from worker.watch.accounts import Accounts, Ring
from worker.watch.arrays import Floats, Indices, amounts, groups, numbered
from worker.watch.checks import Alarm, Check
from worker.watch.players import Seats
from worker.watch.prizes import IMPOSSIBLE, prizes_of
from worker.watch.ranks import LEVELS, rank_levels
from worker.watch.rounds import Rounds
from worker.watch.states import RUNG, State, escaped, evidence_ratio, has_rung, key_of
from worker.watch.unplayed import missing_key, observe_missing

__all__ = ["evidence_ratio", "game_keys", "missing_key", "observe", "observe_missing", "state_keys"]


def _summaries(suspects: Sequence[faults.Fault]) -> list[str]:
    return [fault.summary for fault in suspects]


def _figures(*names: str) -> list[str]:
    return [f"recent_{name}{suffix}" for name in names for suffix in ("", "_expected")]


_OUTCOMES = Accounts(
    budget.OUTCOMES / budget.SCOPES, _summaries(faults.OUTCOMES), _figures("wins", "top_prizes")
)
_RETURN = Accounts(
    budget.RETURN / budget.SCOPES, _summaries(faults.RETURN), _figures("stakes_returned")
)
_STAKES = Accounts(
    budget.STAKE_DEPENDENCE,
    _summaries(faults.STAKE_DEPENDENCE),
    _figures("wins_on_larger_stakes", "wins_on_smaller_stakes"),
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
        *map(batch.ranks_key, batch.currencies),
        *batch.seats().keys,
    }


def observe(rounds: Rounds, state: State, per_round: float = budget.PER_ROUND) -> list[Alarm]:
    """Updates `state`. A missing key starts afresh; one that has rung is silent until deleted."""
    if not len(rounds):
        return []
    return sorted(_Batch(rounds, per_round).alarms(state), key=lambda alarm: alarm.round)


class _Batch:
    def __init__(self, rounds: Rounds, per_round: float = budget.PER_ROUND) -> None:
        self.rounds = rounds
        self.per_round = per_round
        self.wallets, self.wallet_index = numbered(rounds.wallet_ids)
        self.currencies, self.currency_index = numbered(rounds.currencies)

    def ranks_key(self, currency: str) -> str:
        return key_of("stakes", self.rounds.game, currency)

    def scopes(self, check: Check) -> Iterator[tuple[str, str | None, Indices]]:
        """The key, the wallet and the rounds: of the whole game, and then of each wallet."""
        yield key_of(check, self.rounds.game), None, np.arange(len(self.rounds))
        for wallet, places in zip(self.wallets, groups(self.wallet_index), strict=True):
            yield key_of(check, self.rounds.game, wallet), wallet, places

    def seats(self) -> Seats:
        """A player has a key for each currency, since stakes in two cannot be compared."""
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
        levels = np.empty(len(rounds), np.int64)
        for currency, places in zip(self.currencies, groups(self.currency_index), strict=True):
            levels[places] = rank_levels(state, self.ranks_key(currency), log2_stakes[places])
        stakes_key = key_of(Check.STAKE_DEPENDENCE, rounds.game)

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
            ring = _STAKES.advance(
                state, stakes_key, by_level, rows * LEVELS + levels, self.per_round
            )
        else:
            if (rtp := rounds.claimed_rtp) is not None:
                top, rows = rounds.top_prize, np.arange(len(rounds))
                multipliers = np.maximum(payouts.astype(np.float64), 0) / sizes
                # The margin is for the error of a division in doubles.
                unpayable = np.flatnonzero(multipliers > (top or np.inf) * (1 + 1e-12))
                bets = claimed.return_scores(multipliers, sizes, rtp, top)
                yield from self._scoped(state, Check.RETURN, claimed.RETURN, bets, rows, unpayable)
                bets = claimed.player_scores(multipliers, rtp)
                yield from self._players(state, log2_stakes, bets, rows, claimed.PLAYER_SUMMARIES)
            ring = unknown_rate.advance(state, stakes_key, levels, stakes, payouts, self.per_round)
        if ring:
            yield Alarm(stakes_key, Check.STAKE_DEPENDENCE, rounds.game, None, None, *ring)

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
            "summary": f"A stake of {stake} was paid {payout}, which no prize of the game gives.",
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
