"""Whether a bet was made on an imported seed, whose rounds someone knew in advance."""

from collections.abc import Mapping

from worker.core.events.answers import Payout, Verdict
from worker.core.events.seeds import SealedSeed


def seed_imported(verdict: Verdict, seeds: Mapping[str, SealedSeed]) -> bool | None:
    """Returns None if the seed's origin was not recorded, or the bet's wallet has no such seed."""
    seed = seeds.get(verdict.server_seed_hash or "")
    # A paid ticket's seed belongs to its draw, and not to a wallet.
    if seed and (isinstance(verdict, Payout) or seed.wallet_id == verdict.wallet_id):
        return seed.imported
    return None
