"""What each kind of alarm most likely means, and what the operator should do next."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from worker.core.drift.checks import Check


class Advice(NamedTuple):
    likely_cause: str
    next_step: str


_REPLAY_FIRST = "Run `fairsettle replay --since 24h`. If it finds no difference, "
_WHO_KNOWS_SEEDS = "review who holds the vault key and who imported seeds."
_MEND = "Run `fairsettle replay` to see every such row, then again with `--apply` to repair them."
_FIND_WRITER = " Find out who can write to the database."

_ADVICE = {
    "pays too little": Advice(
        "Winning bets are dropped or refunded before they are settled, or a release pays wrongly.",
        _REPLAY_FIRST + "compare the bets that the wallet took with those that were settled.",
    ),
    "pays too much": Advice(
        "Someone knows seeds and bets on winning rounds, or a release pays wrongly.",
        _REPLAY_FIRST + "look for `player` alarms, and " + _WHO_KNOWS_SEEDS,
    ),
    "impossible prize": Advice(
        "A release paid this bet wrongly, or its row was edited in the database.", _MEND
    ),
    "player loses": Advice(
        "This player's winning bets are dropped or refunded before they are settled.",
        "Compare the player's bets in the wallet with the settled ones, and " + _WHO_KNOWS_SEEDS,
    ),
    Check.OUTCOMES: Advice(
        "A release counts lines or hits wrongly, or bets are filtered by their result.",
        _REPLAY_FIRST + "compare the bets that the wallet took with those that were settled.",
    ),
    Check.STAKE_DEPENDENCE: Advice(
        "Someone knows how rounds will go before the stake is set or the bet is sent.",
        _REPLAY_FIRST + "look at who places the largest bets, and " + _WHO_KNOWS_SEEDS,
    ),
    Check.PLAYER: Advice(
        "This player's server seed has leaked.",
        "Hold the player's withdrawals and give them a new seed. Then " + _WHO_KNOWS_SEEDS,
    ),
    Check.MISSING_NONCES: Advice(
        "Someone who knows the seeds drops or spoils winning bets in the wallet or its relay.",
        "Ask the wallet's operator why nonces are skipped, and " + _WHO_KNOWS_SEEDS,
    ),
    Check.REFUNDED_ROUNDS: Advice(
        "Someone who knows the seeds cancels or delays winning bets, or has them refused.",
        "Go through the wallet's rejections by reason, and " + _WHO_KNOWS_SEEDS,
    ),
    Check.REDERIVATION: Advice(
        "A release settled this bet wrongly, or its row was edited in the database.", _MEND
    ),
    "damaged row": Advice("A row of `verdicts` was edited or corrupted.", _MEND + _FIND_WRITER),
    "damaged adjustment": Advice(
        "A row of `adjustments` was forged or corrupted.", _MEND + _FIND_WRITER
    ),
    "damaged seed": Advice(
        "A row of `seeds` was edited or corrupted.",
        "Run `fairsettle replay --apply`, which restores the seed from Kafka." + _FIND_WRITER,
    ),
    "damaged game": Advice(
        "A row of `games` was edited or corrupted.",
        "Run `fairsettle replay --apply`. Until then the game may go unwatched." + _FIND_WRITER,
    ),
    "damaged gap": Advice(
        "A row of `nonce_gaps` was forged or corrupted.",
        "No money is affected and nothing needs repair." + _FIND_WRITER,
    ),
    "damaged state": Advice(
        "A row of `watch_state` was edited or corrupted, perhaps to silence a check.",
        "Run `fairsettle audit` on recent rounds, whose evidence was lost." + _FIND_WRITER,
    ),
    "damaged figures": Advice(
        "A row of `rtp_totals` or `rtp_buckets` was edited or corrupted.",
        "Take RTP from `fairsettle report`, and run `fairsettle replay --apply` to recount the "
        "totals." + _FIND_WRITER,
    ),
}
_UNKNOWN = Advice(
    "This release does not know the check. A later one may have raised the alarm.",
    "List the alarms with the latest release that has run here.",
)


def advice_for(check: str, evidence: Mapping[str, object], damaged: str | None = None) -> Advice:
    """Looks up an alarm's advice. `damaged` names the kind of data that could not be read."""
    return _ADVICE.get(f"damaged {damaged}" if damaged else _kind(check, evidence), _UNKNOWN)


def _kind(check: str, evidence: Mapping[str, object]) -> str:
    """Picks an alarm's key in `_ADVICE`.

    A fault's direction is read from the summary, since a stored alarm records it nowhere else.
    """
    summary = str(evidence.get("summary"))
    if check in (Check.OUTCOMES, Check.RETURN):
        if "payout_minor" in evidence:
            return "impossible prize"
        if re.search("rarer|below", summary):
            return "pays too little"
        if re.search("commoner|above", summary):
            return "pays too much"
    if check == Check.PLAYER and "wins less" in summary:
        return "player loses"
    return check
