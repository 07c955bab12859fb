"""Gathers the proof that a closed draw can never play. `worker.core.draws.stuck` judges it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from worker.core.draws import result, stuck
from worker.core.draws.beacon import Beacon, Chain
from worker.core.draws.record import Draw
from worker.core.draws.refusals import TOO_LATE_TO_CANCEL, DrawConflictError
from worker.core.errors import UnavailableError
from worker.services.caller.relay import fetch_chains, fetch_signature
from worker.stores.ledger import draws as store
from worker.stores.postgres.database import Database


async def cancel_stuck(database: Database, relays: Sequence[str], closed: Draw) -> Draw:
    """Returns the draw as cancelled, with the proof in its beacon. Raises if there is no proof."""
    beacon = closed.beacon
    if beacon is None or stuck.is_proved(beacon):
        raise DrawConflictError(TOO_LATE_TO_CANCEL)
    if beacon.chain.has_valid_key():
        async with database.transaction(deadline=False) as tx:
            if await store.has_proved(tx, beacon.chain):
                raise DrawConflictError(f"{TOO_LATE_TO_CANCEL}: its beacon has served other draws")
        beacon = replace(beacon, real_chain=await _real_chain(relays, beacon))
    if not (because := stuck.why_stuck(beacon, now := datetime.now(UTC))):
        raise DrawConflictError(f"{TOO_LATE_TO_CANCEL}: no relay shows that its beacon is wrong")
    return result.cancel(replace(closed, beacon=beacon), because, now)


async def _real_chain(relays: Sequence[str], beacon: Beacon) -> Chain | None:
    """The chain that the relays agree on, unless one of them has the draw's round."""
    try:
        await fetch_signature(relays, beacon)
    except UnavailableError:
        pass
    else:
        return None
    try:
        chain, *others = await fetch_chains(relays)
    except UnavailableError as error:
        raise DrawConflictError(f"{TOO_LATE_TO_CANCEL} without proof; {error}") from None
    return None if others else chain
