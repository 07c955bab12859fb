"""Refuses to import a seed whose rounds a player could work out from a commitment."""

import contextlib
from collections.abc import Collection, Sequence

from worker.core.errors import FairsettleError
from worker.core.events import fields
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.stores.ledger import seeds as store
from worker.stores.postgres.database import Transaction


class SeedRefusedError(FairsettleError):
    """The seed is not safe to play."""


def refuse_unfit(seeds: Sequence[Seed]) -> None:
    """Refuses a seed that is too short, too long or contains a NUL.

    HMAC pads a key with NULs, so two seeds that differ only by those would give the same rounds.
    """
    for seed in seeds:
        try:
            fields.new_server_seed(seed.secret)
        except fields.FieldError as error:
            raise SeedRefusedError(f"server_seed {error}") from None


async def refuse_chained(tx: Transaction, seeds: Sequence[Seed], added: Collection[str]) -> None:
    """Refuses an import that leaves an open seed whose text is another seed's commitment.

    Call it after inserting the seeds.
    """
    # Each pair is a commitment that is shown, and the commitment of the seed with that text.
    pairs = []
    for seed in seeds:
        if (name := commitment(seed.secret)) in added:
            pairs.append((name, commitment(name)))
            with contextlib.suppress(fields.FieldError):
                pairs.append((fields.seed_hash(seed.secret), name))
    stored = await store.find(tx, {name for pair in pairs for name in pair})
    for shown, exposed in pairs:
        if shown in stored and exposed in stored and not stored[exposed].revealed_at:
            raise SeedRefusedError(
                "one server_seed is the commitment of another, as in a hash chain, so showing "
                "that commitment gives it away; use unrelated random seeds"
            )
