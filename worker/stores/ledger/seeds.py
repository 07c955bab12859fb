"""Sealed seeds in Postgres. Nothing here sees one in the clear."""

from collections.abc import Collection, Iterable, Sequence

from asyncpg import Record
from msgspec.structs import astuple

from worker.core.events.seeds import SealedSeed
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


def _binary(commitments: Iterable[str]) -> list[bytes]:
    return list(map(bytes.fromhex, commitments))


def _by_commitment(rows: Iterable[Record]) -> dict[str, SealedSeed]:
    return {(name := row[0].hex()): SealedSeed(name, *row[1:]) for row in rows}


async def find(tx: Transaction, commitments: Iterable[str]) -> dict[str, SealedSeed]:
    return _by_commitment(await tx.fetch(_SQL["find"], _binary(commitments)))


async def page(tx: Transaction, after: str, limit: int) -> list[SealedSeed]:
    """Reads the seeds that follow `after`, in order of commitment."""
    return list(_by_commitment(await tx.fetch(_SQL["page"], bytes.fromhex(after), limit)).values())


async def lock_for_play(tx: Transaction, commitments: Iterable[str]) -> dict[str, SealedSeed]:
    return _by_commitment(await tx.fetch(_SQL["lock_for_play"], _binary(commitments)))


async def lock_known(tx: Transaction, commitments: Collection[str]) -> list[str]:
    """Locks seeds for play without reading them, and returns those that may no longer be open.

    Those are the revealed ones or, if any row is missing, all of them.
    """
    ((count, revealed),) = await tx.fetch(_SQL["lock_known"], _binary(commitments))
    if count != len(commitments):
        return list(commitments)
    return [name.hex() for name in revealed or ()]


async def insert(tx: Transaction, seeds: Sequence[SealedSeed]) -> set[str]:
    """Inserts the seeds that are not stored yet, and returns their commitments."""
    commitments, *columns = zip(*map(astuple, seeds), strict=True)
    return {row[0].hex() for row in await tx.fetch(_SQL["insert"], _binary(commitments), *columns)}


async def lock_for_reveal(tx: Transaction, commitment: str) -> None:
    """Locks a seed exclusively, which waits for the batches that are playing it."""
    await tx.execute(_SQL["lock_for_reveal"], bytes.fromhex(commitment))


async def lock_for_rotation(tx: Transaction, commitments: Iterable[str]) -> dict[str, SealedSeed]:
    """Locks and reads the seeds, waiting for any batch or other rotation that is using them."""
    return _by_commitment(await tx.fetch(_SQL["lock_for_rotation"], _binary(commitments)))


async def open_and_vault_made(tx: Transaction, wallet_id: str, player_id: str) -> list[SealedSeed]:
    """Returns the player's unrevealed seeds that the vault made."""
    rows = await tx.fetch(_SQL["open_and_vault_made"], wallet_id, player_id)
    return list(_by_commitment(rows).values())


async def lock_secrets(tx: Transaction) -> None:
    """Keeps any other transaction from making a kept secret, until `tx` ends."""
    await tx.execute(_SQL["lock_secrets"])


async def first_of_owner(tx: Transaction, wallet_id: str, player_id: str) -> SealedSeed | None:
    """Finds the owner's oldest seed. No index serves this, so give `tx` no deadline."""
    rows = await tx.fetch(_SQL["first_of_owner"], wallet_id, player_id)
    return next(iter(_by_commitment(rows).values()), None)


async def is_played(tx: Transaction, commitment: str) -> bool:
    """Whether a bet has settled on the seed, in the ledger or the archive."""
    return bool(await tx.fetchval(_SQL["is_played"], bytes.fromhex(commitment)))


async def reveal(tx: Transaction, seeds: Iterable[SealedSeed]) -> None:
    """Stores each seed's reveal time and proof, unless its row has that proof already."""
    rows = [(bytes.fromhex(s.commitment), s.revealed_at, s.reveal_proof) for s in seeds]
    await tx.executemany(_SQL["reveal"], rows)


async def put_back(tx: Transaction, seeds: Sequence[SealedSeed]) -> None:
    """Makes the rows equal these, except that a reveal is never undone."""
    new = await insert(tx, seeds)
    rows = [
        (bytes.fromhex(s.commitment), *astuple(s)[1:]) for s in seeds if s.commitment not in new
    ]
    await tx.executemany(_SQL["put_back"], rows)


async def queue_for_publishing(tx: Transaction, commitments: Iterable[str]) -> None:
    await tx.execute(_SQL["queue"], _binary(commitments))


async def queue_all(tx: Transaction) -> None:
    await tx.execute(_SQL["queue_all"])


async def lock_queued(tx: Transaction, commitments: Iterable[str]) -> list[str]:
    """Locks and returns those of the seeds that are queued, waiting for any other publisher."""
    return [row[0].hex() for row in await tx.fetch(_SQL["lock_queued"], _binary(commitments))]


async def lock_next_queued(tx: Transaction, after: str, limit: int) -> list[str]:
    """Locks the next queued seeds, by commitment, skipping those that another publisher has."""
    rows = await tx.fetch(_SQL["lock_next_queued"], bytes.fromhex(after), limit)
    return [row[0].hex() for row in rows]


async def any_queued(tx: Transaction) -> bool:
    return bool(await tx.fetchval(_SQL["any_queued"]))


async def lock_all_queued(tx: Transaction) -> list[str]:
    return [row[0].hex() for row in await tx.fetch(_SQL["lock_all_queued"])]


async def unqueue(tx: Transaction, commitments: Iterable[str]) -> None:
    await tx.execute(_SQL["unqueue"], _binary(commitments))


async def count_under_others(tx: Transaction, key_id: str) -> int:
    return int(await tx.fetchval(_SQL["count_under_others"], key_id))


async def lock_for_rekey(tx: Transaction, key_id: str, after: str, limit: int) -> list[SealedSeed]:
    """Locks the next seeds sealed with any other key, by commitment, skipping those in use."""
    found = await tx.fetch(_SQL["lock_for_rekey"], key_id, bytes.fromhex(after), limit)
    return list(_by_commitment(found).values())


async def reseal(tx: Transaction, seeds: Sequence[SealedSeed]) -> None:
    commitments = _binary(seed.commitment for seed in seeds)
    key_ids, sealed = [seed.key_id for seed in seeds], [seed.sealed for seed in seeds]
    await tx.execute(_SQL["reseal"], commitments, key_ids, sealed)


async def key_ids(tx: Transaction) -> set[str]:
    return set(await keys_in_order(tx))


async def keys_in_order(tx: Transaction) -> list[str]:
    """Lists the ids of the keys in use. The last one seals new seeds."""
    return [row[0] for row in await tx.fetch(_SQL["key_ids"])]


async def keys_for_sealing(tx: Transaction, first_key_id: str) -> list[str]:
    """Returns `keys_in_order`, and keeps that list from changing until `tx` ends.

    An empty vault first adopts `first_key_id`.
    """
    if not await key_ids(tx):
        await lock_keys(tx)
        if not await key_ids(tx):
            await add_key(tx, first_key_id)
    await tx.execute(_SQL["share_keys"])
    return await keys_in_order(tx)


async def lock_keys(tx: Transaction) -> None:
    await tx.execute(_SQL["lock_keys"])


async def add_key(tx: Transaction, key_id: str) -> None:
    await tx.execute(_SQL["add_key"], key_id)


async def drop_keys(tx: Transaction, key_ids: Collection[str]) -> None:
    await tx.execute(_SQL["drop_keys"], list(key_ids))
