"""What the monitor reads from the ledger, and where it keeps its place and its statistics."""

import contextlib
from collections.abc import AsyncIterator, Collection, Mapping
from datetime import datetime
from typing import NamedTuple

import asyncpg
import msgspec
from msgspec import Struct

from worker.errors import FairsettleError, HoldError, UnavailableError
from worker.events.answers import Source
from worker.events.bet import MAX_ID_BYTES
from worker.fair.draw import MAX_NONCE
from worker.games.catalog import Game
from worker.ledger.database import Transaction
from worker.ledger.games import recorded_game
from worker.ledger.queries import load_queries
from worker.money import MAX_STAKE_MINOR

_BOUNDS = {
    "timely": "decided_at BETWEEN 'epoch' AND '9999-01-01 00:00Z'",
    "max_stake": MAX_STAKE_MINOR,
    "max_nonce": MAX_NONCE,
    "max_id": MAX_ID_BYTES,
}
_SQL = {name: text.format(**_BOUNDS) for name, text in load_queries("monitor").items()}
DATA_ERRORS = (
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError, FairsettleError),
    *(asyncpg.DataError, asyncpg.ProgramLimitExceededError, msgspec.DecodeError),
)


class DamagedDataError(Exception):
    """Names only the kind of failure: its message could quote a secret."""


class Round(Struct, frozen=True, gc=False):
    """The few columns of a settlement that the checks need."""

    partition: int
    epoch: int
    offset: int
    settled_at: datetime
    wallet_id: str
    player_id: str
    game: str
    currency: str
    stake_minor: str
    payout_minor: str
    commitment: bytes
    nonce: int
    spots: int | None
    is_plausible: bool

    @property
    def source(self) -> Source:
        return Source(self.partition, self.offset, self.epoch)


class Correction(NamedTuple):
    serial: int
    settled_at: datetime
    wallet_id: str
    game: str
    currency: str
    amount_minor: str
    is_plausible: bool


class Gap(NamedTuple):
    commitment: str
    nonce: int
    wallet_id: str
    game: str
    client_seed: str
    picks: bytes | None


@contextlib.asynccontextmanager
async def savepoint(tx: Transaction) -> AsyncIterator[None]:
    """Undoes the block if it fails on what it read. An outage still ends the transaction."""
    await tx.execute("SAVEPOINT step")
    try:
        yield
    except (HoldError, UnavailableError):
        raise
    except DATA_ERRORS as error:
        await tx.execute("ROLLBACK TO step; RELEASE step")
        raise DamagedDataError(type(error).__name__) from None
    await tx.execute("RELEASE step")


async def played_games(tx: Transaction) -> dict[str, Game | None]:
    """Reads the games that have been played. One whose row is damaged is None."""
    games: dict[str, Game | None] = {}
    for name, definition in await tx.fetch(_SQL["games"]):
        try:
            game = recorded_game(definition)
        except FairsettleError:
            game = None
        games[name] = game if game and game.id == name else None
    return games


async def readable_games(tx: Transaction, local: Mapping[str, Game]) -> dict[str, Game]:
    """Adds the played games to the local ones. The monitor reports those that cannot be read."""
    played = await played_games(tx)
    return {**local, **{name: game for name, game in sorted(played.items()) if game}}


async def take_turn(tx: Transaction) -> int | None:
    """The last adjustment counted, or None if another replica is making a pass."""
    serial: int | None = await tx.fetchval(_SQL["take_turn"])
    return serial


async def wait_turn(tx: Transaction) -> None:
    await tx.execute(_SQL["wait_turn"])


async def note_pass(tx: Transaction, adjustment_serial: int) -> None:
    await tx.execute(_SQL["note_pass"], adjustment_serial)
    await tx.execute(_SQL["prune"])


async def progress(tx: Transaction) -> tuple[float, int]:
    """When the last pass ended, and how many offsets it has yet to read."""
    (row,) = await tx.fetch(_SQL["progress"])
    return row[0], row[1]


async def unread(tx: Transaction) -> list[tuple[Source, Source]]:
    """Per partition, the cursor and the `recorded` mark. Rows above it may yet be restored."""
    return [
        (Source(partition, offset, epoch), Source(partition, recorded, last_epoch))
        for partition, epoch, offset, last_epoch, recorded in await tx.fetch(_SQL["unread"])
    ]


async def rounds(tx: Transaction, start: Source, end: Source, limit: int) -> list[Round]:
    span = (start.partition, start.epoch, start.offset, end.epoch, end.offset)
    return [Round(*row) for row in await tx.fetch(_SQL["rounds"], *span, limit)]


async def move_cursor(tx: Transaction, cursor: Source) -> None:
    await tx.execute(_SQL["move_cursor"], cursor.partition, cursor.epoch, cursor.offset)


async def corrections(tx: Transaction, after_serial: int, limit: int) -> list[Correction]:
    return [
        Correction(*row) for row in await tx.fetch(_SQL["new_adjustments"], after_serial, limit)
    ]


async def read_state(tx: Transaction, keys: Collection[str]) -> dict[str, bytes]:
    return {row[0]: row[1] for row in await tx.fetch(_SQL["read_state"], list(keys))}


async def read_state_under(tx: Transaction, prefix: str) -> dict[str, bytes]:
    return {row[0]: row[1] for row in await tx.fetch(_SQL["read_state_under"], prefix)}


async def write_state(tx: Transaction, state: Mapping[str, bytes]) -> None:
    await tx.execute(_SQL["write_state"], list(state), list(state.values()))


async def forget_state(tx: Transaction, keys: Collection[str]) -> None:
    await tx.execute(_SQL["forget_state"], list(keys))


async def note_gaps(
    tx: Transaction, nonces: Collection[tuple[bytes, int]], widest: int, most_waiting: int
) -> None:
    """Queues the nonces that are missing just below each of these."""
    if nonces:
        await tx.execute(_SQL["note_gaps"], *zip(*nonces, strict=True), widest, most_waiting)


async def take_due_gaps(tx: Transaction, grace_seconds: float, limit: int) -> list[Gap]:
    """Those that still have no verdict. None is ever returned twice."""
    return [Gap(*row) for row in await tx.fetch(_SQL["take_due_gaps"], grace_seconds, limit)]
