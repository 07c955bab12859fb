"""The two checks on rounds that were not played: missing nonces, and refunded bets.

Such a round may yet be played, so neither check may disclose its result. An alarm fires only as a
block of rounds ends, and the key's ratio stays 0 until then. The alarm holds no figure, and points
at the batch's last round whichever round tipped it. The key's bytes must not be shown to anyone.
"""

from collections.abc import Sequence

import numpy as np

from worker.core.drift import budget, faults
from worker.core.drift.accounts import Accounts
from worker.core.drift.arrays import amounts
from worker.core.drift.checks import Alarm, Check
from worker.core.drift.prizes import prizes_of
from worker.core.drift.states import State, key_of
from worker.core.games.odds import Table

_ACCOUNTS = {
    check: Accounts(share, [fault.summary for fault in suspects], block=16, discreet=True)
    for check, share, suspects in (
        (Check.MISSING_NONCES, budget.MISSING_NONCES, faults.MISSING_NONCES),
        (Check.REFUNDED_ROUNDS, budget.REFUNDED_ROUNDS, faults.REFUNDED_ROUNDS),
    )
}
SECRET_CHECKS = tuple(_ACCOUNTS)


def missing_key(game: str, wallet_id: str) -> str:
    return key_of(Check.MISSING_NONCES, game, wallet_id)


def refunded_key(game: str, wallet_id: str, imported: bool = False) -> str:
    """Names the state of a wallet's refunds. Those on imported seeds have a key of their own.

    Whoever imported a seed knows its rounds. With a shared key they could bring it to the brink of
    an alarm, add one round of a secret seed, and learn from the alarm whether that round wins.
    """
    return key_of(Check.REFUNDED_ROUNDS, game, wallet_id, "imported" if imported else "vault")


def observe_missing(
    game: str,
    wallet_id: str,
    tables: Sequence[Table],
    table_index: Sequence[int],
    pay100s: Sequence[int],
    state: State,
    per_round: float = budget.PER_ROUND,
) -> list[Alarm]:
    """Tests whether rounds that never got a verdict are winners more often than chance allows."""
    check, key = Check.MISSING_NONCES, missing_key(game, wallet_id)
    return _observe(check, key, game, wallet_id, tables, table_index, pay100s, state, per_round)


def observe_refunded(
    game: str,
    wallet_id: str,
    tables: Sequence[Table],
    table_index: Sequence[int],
    pay100s: Sequence[int],
    state: State,
    imported: bool = False,
    per_round: float = budget.PER_ROUND,
) -> list[Alarm]:
    """Tests whether refunded rounds would have won more than chance allows.

    The budget holds only if each round is given once, and no player knew it before its refund.
    """
    check, key = Check.REFUNDED_ROUNDS, refunded_key(game, wallet_id, imported)
    return _observe(check, key, game, wallet_id, tables, table_index, pay100s, state, per_round)


def _observe(
    check: Check,
    key: str,
    game: str,
    wallet_id: str,
    tables: Sequence[Table],
    table_index: Sequence[int],
    pay100s: Sequence[int],
    state: State,
    per_round: float,
) -> list[Alarm]:
    if not len(pay100s):
        return []
    prizes = prizes_of(tuple(tables))
    index = np.asarray(table_index, np.int64)
    rows = prizes.rows(index, np.full(len(pay100s), 100), amounts(pay100s))
    scores = prizes.scores.missing if check is Check.MISSING_NONCES else prizes.scores.refunded
    if ring := _ACCOUNTS[check].advance(state, key, scores[:, 0], rows, per_round):
        return [Alarm(key, check, game, wallet_id, None, len(pay100s) - 1, ring.evidence)]
    return []
