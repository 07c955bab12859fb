"""The ledger's notes on the public log: its last checkpoint, and an index of its entries.

Both are made again from the log if they are lost, and whatever is served from them is proved.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import compress, groupby
from typing import NamedTuple
from uuid import UUID

import msgspec
import numpy as np
from asyncpg import Record
from msgspec import Struct
from numpy.typing import NDArray

from worker.core.errors import UnavailableError
from worker.core.transparency.entries import second_of, seconds_of, time_bytes
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PRINT_BYTES = 8


class Cursor(NamedTuple):
    topic_id: str
    offset: int


class Progress(Struct, frozen=True):
    """All that lies before the cursors is in the log."""

    cursors: dict[str, Cursor] = {}
    """By the topic's role and the partition, as in `payouts/0`."""
    copying: bool = False
    """Whether the topics have lost events, which are yet to be copied from ledger and archive."""


class Head(Struct, frozen=True):
    """The log as of its last checkpoint."""

    key: str
    size: int
    checkpoint: str
    journal: Cursor
    progress: Progress
    seal: bytes
    """Over the last three, or whoever can write here could have forged rows copied to the log."""
    complete_at: datetime | None
    """Whatever had been announced by this time is in the log."""
    witnesses: list[str]
    list_proofs: dict[str, str]
    """By draw, for those that wait for their lists to be cosigned."""


class Versioned(NamedTuple):
    version: UUID
    """Changes with each write. A writer that names another has been replaced, or restored away."""
    head: Head | None


async def read_head(tx: Transaction) -> Versioned:
    return _versioned(await tx.fetch(_SQL["head"]))


async def take_head(tx: Transaction) -> Versioned:
    """Shuts the last writer out."""
    return _versioned(await tx.fetch(_SQL["take"]))


def _versioned(rows: Sequence[Record]) -> Versioned:
    ((version, text),) = rows
    try:
        head = msgspec.json.decode(str(text), type=Head)
    except msgspec.DecodeError:  # there is none, or it will be made again
        head = None
    return Versioned(UUID(str(version)), head)


async def save(tx: Transaction, version: UUID, head: Head | None = None) -> UUID:
    """Returns the next version. Call it in each transaction that changes the index, too."""
    text = head and msgspec.json.encode(head).decode()
    if (saved := await tx.fetchval(_SQL["save"], version, text)) is None:
        raise UnavailableError("another worker has taken the log over, or Postgres was restored")
    return UUID(str(saved))


async def forget_head(tx: Transaction) -> None:
    await tx.execute(_SQL["forget_head"])


async def forget_from(tx: Transaction, index: int) -> None:
    await tx.execute(_SQL["forget_from"], index)


async def add_to_index(tx: Transaction, index: int, entries: Sequence[bytes]) -> None:
    rows = []
    for second, run in groupby(entries, time_bytes):
        rows.append((index, int.from_bytes(second), prints := b"".join(map(_print_of, run))))
        index += len(prints) // _PRINT_BYTES
    await tx.execute(_SQL["add"], *zip(*rows, strict=True))


async def unlogged(tx: Transaction, entries: Collection[bytes]) -> list[bytes]:
    """Leaves out the repeats, and those that the index has, with or without an erasure."""
    by_print = {_print_of(entry): entry for entry in entries}
    rows = await tx.fetch(_SQL["of_seconds"], list(seconds_of(entries)))
    is_new = np.isin(_numbers(by_print), _numbers(row[0] for row in rows), invert=True)
    return list(compress(by_print.values(), is_new.tolist()))


async def locate(tx: Transaction, entry: bytes) -> int | None:
    short = _print_of(entry)
    for first_index, prints in await tx.fetch(_SQL["containing"], second_of(entry), short):
        for place in np.flatnonzero(_numbers([prints]) == _numbers([short])):
            return int(first_index + place)
    return None


async def waiting_lists(tx: Transaction) -> list[str]:
    """Reads the `listed` records of the draws that have yet to close."""
    return [row[0] for row in await tx.fetch(_SQL["waiting_lists"])]


def _print_of(entry: bytes) -> bytes:
    """The entry's kind and the start of its hash, which tell it from others of its second."""
    return (entry[:1] + entry[5:12]).ljust(_PRINT_BYTES)


def _numbers(prints: Iterable[bytes]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(prints), np.uint64)
