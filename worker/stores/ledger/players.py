"""Finds one player's bets and open seeds."""

from datetime import datetime
from typing import Annotated, NamedTuple

from msgspec import Meta

from worker.core.events.answers import Payout, Source, Verdict
from worker.core.events.seeds import SealedSeed
from worker.stores.ledger import seeds
from worker.stores.ledger.replay_rows import fetch_range
from worker.stores.ledger.verdicts import highest_nonces, read_verdict
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class Player(NamedTuple):
    wallet_id: str
    player_id: str


class BetPosition(NamedTuple):
    """Where a verdict stands in a history. The limits are those of the columns."""

    decided_at: Annotated[datetime, Meta(tz=True)]
    partition: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    epoch: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    offset: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0

    @classmethod
    def of(cls, verdict: Verdict) -> "BetPosition":
        time = verdict.settled_at if isinstance(verdict, Payout) else verdict.rejected_at
        return cls(time, verdict.source.partition, verdict.source.epoch, verdict.source.offset)


class SeedPosition(NamedTuple):
    """Where a seed stands among its player's."""

    created_at: Annotated[datetime, Meta(tz=True)]
    commitment: bytes = b""

    @classmethod
    def of(cls, seed: SealedSeed) -> "SeedPosition":
        return cls(seed.created_at, bytes.fromhex(seed.commitment))


async def bets_before(
    tx: Transaction, player: Player, since: datetime, before: BetPosition, limit: int
) -> list[Verdict]:
    """Reads a page of a player's verdicts, leaving out conflicts and unreadable messages."""
    await tx.execute(_SQL["follow_index"])
    return list(map(read_verdict, await tx.fetch(_SQL["bets"], *player, since, *before, limit)))


async def places_naming(
    tx: Transaction, wallet_id: str | None, player_id: str, start: Source, end: Source, limit: int
) -> list[Source]:
    """Finds where a verdict or an adjustment names the player. It may stop at `limit` places."""
    await tx.execute(_SQL["one_index_at_a_time"])
    rows = await fetch_range(tx, _SQL["places"], start, end, limit, player_id, wallet_id)
    return [Source(start.partition, offset, epoch) for epoch, offset in rows]


async def open_seeds_before(
    tx: Transaction, player: Player, before: SeedPosition, limit: int
) -> list[tuple[SealedSeed, int | None]]:
    """Reads unrevealed seeds, each with the highest nonce that has settled on it."""
    await tx.execute(_SQL["follow_index"])
    rows = await tx.fetch(_SQL["open_seeds"], *player, *before, limit)
    commitments = [row[0].hex() for row in rows]
    found, last_nonces = await seeds.find(tx, commitments), await highest_nonces(tx, commitments)
    return [(found[commitment], last_nonces.get(commitment)) for commitment in commitments]
