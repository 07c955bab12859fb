"""Verdicts made by the pure decide, for tests that need some to store."""

import json
from datetime import UTC, datetime

from worker.core.events.answers import Source
from worker.core.events.seeds import Seed
from worker.core.games.catalog import builtin_games
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import Rules

GAMES = builtin_games()
NOW = datetime(2026, 1, 31, 12, 0, 0, 123456, tzinfo=UTC)


def verdicts_for(wallet, messages, partition=0, now=NOW, first_offset=0):
    """As if nothing had been decided before. A message is a bet, or bytes."""
    seeds = {
        commitment: Seed(row["wallet_id"], row["player_id"], row["server_seed"])
        for commitment, row in wallet.seeds.items()
    }
    batch = [
        receive(Source(partition, offset), json.dumps(m).encode() if isinstance(m, dict) else m)
        for offset, m in enumerate(messages, first_offset)
    ]
    return decide(batch, Facts(seeds), Rules(GAMES), now)
