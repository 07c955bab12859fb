"""What both peers do with one bet.

They get off lightly: every seed is already in memory, and they neither look for repeats, nor lock
a seed against its reveal, nor keep totals.
"""

from datetime import UTC, datetime

from benchmarks.bets import seeds_of
from worker.core.events.answers import Source
from worker.core.games.catalog import builtin_games
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import Rules


def settler(players):
    facts, rules = Facts(seeds_of(players)), Rules(builtin_games())

    def settle(partition, offset, value):
        bet = receive(Source(partition, offset), value)
        return decide([bet], facts, rules, datetime.now(UTC))[0]

    return settle


def rows_of(payout):
    """The row of `verdicts`, then those of `settlement_lines`."""
    source, outcome = payout.source, payout.outcome
    shared = {
        "source_partition": source.partition,
        "source_epoch": source.epoch,
        "source_offset": source.offset,
        "wallet_id": payout.wallet_id,
        "bet_id": payout.bet_id,
    }
    verdict = shared | {
        "event_id": bytes.fromhex(payout.event_id),
        "player_id": payout.player_id,
        "game": payout.game,
        "currency": payout.currency,
        "stake_minor": int(payout.stake_minor),
        "payout_minor": int(payout.amount_minor),
        "commitment": bytes.fromhex(payout.server_seed_hash),
        "client_seed": payout.client_seed,
        "nonce": payout.nonce,
        "decided_at": payout.settled_at,
        "pay100": payout.pay100,
        "outcome_count": outcome.count,
        "card": bytes(outcome.card),
        "balls": bytes(outcome.balls),
        "lines": bytes(outcome.lines),
    }
    return [verdict, *(shared | {"line": line} for line in outcome.lines)]


def table_of(row):
    return "settlement_lines" if "line" in row else "verdicts"
