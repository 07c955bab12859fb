"""Bets as the API shows them: the verdict, its adjustments and, once revealed, its server seed."""

from collections.abc import Sequence
from typing import Any

from worker.events.answers import Payout, Verdict, event_fields
from worker.ledger import seeds
from worker.ledger.database import Database
from worker.ledger.replay_rows import adjustments_of
from worker.vault.vault import Vault


async def show_bets(
    database: Database, vault: Vault, wallet_id: str, verdicts: Sequence[Verdict]
) -> list[dict[str, Any]]:
    """Builds a reply's entry for each of one wallet's verdicts."""
    payouts = [verdict for verdict in verdicts if isinstance(verdict, Payout)]
    async with database.transaction() as tx:
        adjustments = await adjustments_of(tx, wallet_id, *(payout.bet_id for payout in payouts))
        played = await seeds.find(tx, {payout.server_seed_hash for payout in payouts})
    secrets = await vault.disclose_many(s for s in played.values() if s.wallet_id == wallet_id)

    def show(verdict: Verdict) -> dict[str, Any]:
        shown = event_fields(verdict)
        if isinstance(verdict, Payout) and verdict.server_seed_hash in secrets:
            shown["server_seed"] = secrets[verdict.server_seed_hash]
        if own := [each for each in adjustments if each.bet_id == verdict.bet_id]:
            shown["adjustments"] = own
        return shown

    return list(map(show, verdicts))
