"""What the monitor reads from the ledger, and where it keeps its place and its statistics."""

import contextlib
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import asyncpg
import msgspec
from msgspec import Struct

from worker.core.errors import FairsettleError, HoldError, UnavailableError
from worker.core.events.answers import Source, Verdict
from worker.core.events.bet import MAX_ID_BYTES
from worker.core.fair.draw import MAX_NONCE
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.money import MAX_STAKE_MINOR
from worker.stores.ledger.games import recorded_game
from worker.stores.ledger.replay_rows import checked_verdict
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_BOUNDS = {
    "timely": "decided_at BETWEEN 'epoch' AND '9999-01-01 00:00Z'",
    # The other rejections move no money, hold no bet, or name no secret seed of the player's.
    "refunds_a_round": """commitment IS NOT NULL AND reason NOT IN ('malformed', 'bet_id_conflict',
        'cancelled', 'unknown_seed', 'seed_not_owned', 'seed_revealed')""",
    "max_stake": MAX_STAKE_MINOR,
    "max_nonce": MAX_NONCE,
    "max_id": MAX_ID_BYTES,
}
_SQL = {name: text.format(**_BOUNDS) for name, text in load_queries(__name__).items()}
DATA_ERRORS = (
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError, FairsettleError),
    *(asyncpg.DataError, asyncpg.ProgramLimitExceededError, msgspec.DecodeError),
)


class DamagedDataError(Exception):
    """A step failed on damaged data. It omits the error's text, which could quote a secret."""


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


class Refund(NamedTuple):
    """Where a refunded bet's message is kept: in its rejection, or in `late_bets`."""

    partition: int
    epoch: int
    offset: int
    settled_at: datetime


class Span(NamedTuple):
    """A range of offsets in one epoch."""

    partition: int
    epoch: int
    start: int
    stop: int


class RoundId(NamedTuple):
    """All that a draw depends on."""

    commitment: str
    nonce: int
    client_seed: str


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
    """Rolls the block back and raises DamagedDataError if it fails on the data that it read.

    An outage or a hold still ends the whole transaction.
    """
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
    """Reads the solo games that have been played. Any game whose row is damaged is None."""
    games: dict[str, Game | None] = {}
    for name, fingerprint, definition in await tx.fetch(_SQL["games"]):
        try:
            game = recorded_game(definition)
        except FairsettleError:
            game = None
        if not game or (game.id, game.fingerprint) != (name, fingerprint):
            games[name] = None
        elif not isinstance(game, Hall):
            games[name] = game
    return games


async def readable_games(tx: Transaction, local: Mapping[str, Game]) -> dict[str, Game]:
    """Adds the played games to the local ones. The monitor reports those that cannot be read."""
    played = await played_games(tx)
    return {**local, **{name: game for name, game in sorted(played.items()) if game}}


async def is_due(tx: Transaction, longest_pause: timedelta) -> bool:
    """Whether there is anything new to look at, or no worker has made a pass for that long."""
    return await tx.fetchval(_SQL["is_due"], longest_pause) is not False


async def try_lock(tx: Transaction) -> int | None:
    """Takes the monitor's lock, and returns the serial of the last adjustment counted.

    Returns None, without waiting, if another worker is making a pass.
    """
    serial: int | None = await tx.fetchval(_SQL["try_lock"])
    return serial


async def take_lock(tx: Transaction) -> None:
    await tx.execute(_SQL["take_lock"])


async def note_pass(tx: Transaction, adjustment_serial: int) -> None:
    await tx.execute(_SQL["note_pass"], adjustment_serial)


async def progress(tx: Transaction) -> tuple[float, int]:
    """Returns when the last pass ended, and how many offsets the monitor has yet to read."""
    (row,) = await tx.fetch(_SQL["progress"])
    return row[0], row[1]


async def unread(tx: Transaction) -> list[tuple[Source, Source]]:
    """Returns each partition's unread range, from the monitor's cursor to the `recorded` mark.

    The range stops at the mark because rows above it may yet be restored.
    """
    return [
        (Source(partition, offset, epoch), Source(partition, recorded, last_epoch))
        for partition, epoch, offset, last_epoch, recorded in await tx.fetch(_SQL["unread"])
    ]


async def rounds(tx: Transaction, spans: Sequence[Span], limit: int) -> list[list[Round | Refund]]:
    """Reads each span's first settlements and refunds. No two spans may share a partition."""
    pages: dict[int, list[Round | Refund]] = {span.partition: [] for span in spans}
    for row in await tx.fetch(_SQL["rounds"], *zip(*spans, strict=True), limit):
        pages[row[0]].append(Refund(*row[:4]) if row[-1] is None else Round(*row))
    return list(pages.values())


async def first_verdicts(tx: Transaction, spans: Sequence[Span]) -> list[Verdict]:
    """Reads each span's first verdict, if it has one, just as it is stored."""
    rows = await tx.fetch(_SQL["first_verdicts"], *zip(*spans, strict=True), 1)
    return list(map(checked_verdict, rows))


async def move_cursors(tx: Transaction, cursors: Collection[Source]) -> None:
    if cursors:
        await tx.execute(_SQL["move_cursors"], *_columns(cursors))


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
    """Marks the due gaps as examined, and returns those neither played nor counted as refunds."""
    return [Gap(*row) for row in await tx.fetch(_SQL["take_due_gaps"], grace_seconds, limit)]


async def note_late_bets(tx: Transaction, messages: Mapping[Source, bytes], now: datetime) -> None:
    """Keeps bets that came after their cancel until the monitor reads them."""
    if messages:
        await tx.execute(_SQL["note_late_bets"], *_columns(messages), list(messages.values()), now)


async def refunded_messages(tx: Transaction, refunds: Sequence[Refund]) -> list[bytes | None]:
    """Reads each refund's message, in the order given."""
    return [row[0] for row in await tx.fetch(_SQL["refunded_messages"], *_columns(refunds))]


async def count_refunded_rounds(
    tx: Transaction, unknown_until: Mapping[RoundId, datetime]
) -> set[RoundId]:
    """Records these refunded rounds as counted, and returns the ones that are newly counted.

    A round is skipped if it was counted before, or was played by its time in `unknown_until`.
    """
    commitments = [bytes.fromhex(each.commitment) for each in unknown_until]
    nonces = [each.nonce for each in unknown_until]
    client_seeds = [each.client_seed for each in unknown_until]
    columns = commitments, nonces, client_seeds, list(unknown_until.values())
    return {RoundId(*row) for row in await tx.fetch(_SQL["count_refunded_rounds"], *columns)}


def _columns(places: Collection[Source | Refund]) -> tuple[list[int], list[int], list[int]]:
    return [p.partition for p in places], [p.epoch for p in places], [p.offset for p in places]
