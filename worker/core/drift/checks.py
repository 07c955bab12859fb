"""The checks' names, their alarms, and which checks can run when a game's rules are unknown."""

from enum import StrEnum
from typing import Any, NamedTuple

import msgspec


class Check(StrEnum):
    OUTCOMES = "outcomes"
    RETURN = "return"
    STAKE_DEPENDENCE = "stake_dependence"
    PLAYER = "player"
    MISSING_NONCES = "missing_nonces"
    REFUNDED_ROUNDS = "refunded_rounds"
    REDERIVATION = "rederivation"


class Alarm(msgspec.Struct):
    key: str
    """The state key whose alarm fired. Deleting it acknowledges the alarm."""
    check: Check
    game: str
    wallet_id: str | None
    player_id: str | None
    round: int
    """An index into the batch."""
    evidence: dict[str, Any]
    """Figures fit for JSON, and a sentence under "summary"."""


class Coverage(NamedTuple):
    check: Check
    ran: bool
    note: str


def coverage(*, tables: bool, rtp: bool, top_prize: bool, players: bool) -> list[Coverage]:
    """Says which checks `observe` runs, given which of these inputs it has."""
    if tables:
        outcomes = True, "how often each prize comes, against the paytable"
        returns = True, "too high or too low, against the paytable"
        stakes = True, "whether larger stakes win more or less often than the paytable says"
    else:
        outcomes = False, "needs the game's paytable"
        stakes = True, "whether larger stakes win more or less often, whatever the win rate"
        if not rtp:
            returns = False, "needs the game's paytable or a claimed RTP"
        elif top_prize:
            returns = True, "too high or too low, against the claimed RTP and top prize"
        else:
            returns = (
                True,
                ("too high only: without the top prize, a low return may be a jackpot yet to come"),
            )
    if not (tables or rtp):
        player = returns
    elif players:
        player = True, "whether one player wins, or raises the stake, as if the seed were known"
    else:
        player = False, "no round names a player"
    return [
        Coverage(Check.OUTCOMES, *outcomes),
        Coverage(Check.RETURN, *returns),
        Coverage(Check.STAKE_DEPENDENCE, *stakes),
        Coverage(Check.PLAYER, *player),
        Coverage(Check.MISSING_NONCES, False, "needs the server seeds"),
        Coverage(Check.REFUNDED_ROUNDS, False, "needs the server seeds"),
        Coverage(Check.REDERIVATION, False, "needs the server seeds"),
    ]
