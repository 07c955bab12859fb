"""Which producer may announce each partition. `standing.claims` has the argument."""

from collections.abc import Collection, Mapping
from typing import NamedTuple
from uuid import UUID

from worker.core.errors import UnavailableError
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_OVERTAKEN = "the partitions' rows changed while this worker was claiming them"


class Claim(NamedTuple):
    announcer: str | None
    stamp: str | None


async def begin_claims(
    tx: Transaction, partitions: Collection[int], claim_id: UUID, announcer: str
) -> dict[int, Claim]:
    """Writes our claim, with no stamp yet, into each row. Returns the claims that it replaces."""
    found = {p: Claim(*claim) for p, *claim in await tx.fetch(_SQL["lock"], list(partitions))}
    if len(found) < len(partitions):
        raise UnavailableError(_OVERTAKEN)
    await tx.execute(_SQL["begin"], list(partitions), claim_id, announcer)
    return found


async def finish_claims(tx: Transaction, stamps: Mapping[int, str], claim_id: UUID) -> None:
    stored = await tx.fetch(_SQL["finish"], list(stamps), list(stamps.values()), claim_id)
    if len(stored) < len(stamps):
        raise UnavailableError(_OVERTAKEN)


async def release_claims(tx: Transaction, claim_id: UUID) -> None:
    await tx.execute(_SQL["release"], claim_id)
