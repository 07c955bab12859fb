"""Rotation: reveals a seed, activates one that was committed to earlier, and commits to another.

The caller names the seed to activate, so it existed before the call, and its commitment is the one
that the player can compare. The reveal and the new seed are stored in one transaction.

The new seed is itself the record of the rotation: its text ends with the first digits of the other
two commitments. That is how a repeated call finds it. A seed's text never changes, so the record
survives a rekey, a rebuild from Kafka, and workers of a release that knows nothing of rotation.
"""

import secrets
from datetime import UTC, datetime
from functools import partial

from worker.core.events.seeds import Rotation, SealedSeed, Seed, SeedPair, SeedView
from worker.services.vault.admission import SeedRefusedError
from worker.services.vault.keyring import Keyring, seed_damaged
from worker.services.vault.vault import Vault
from worker.stores.ledger import seeds as store
from worker.stores.postgres.database import Database, Transaction, retry_races

_RANDOM_BYTES = 20  # 160 bits. With two marks, that makes the 64 digits that a seed may have.
_MARK_DIGITS = 12


async def create_pair(vault: Vault, wallet_id: str, player_id: str) -> SeedPair:
    """Makes a player's first two seeds."""
    seeds = await vault.create_many([(wallet_id, player_id)] * 2)
    # They share a `created_at`. In this order, a list of open seeds has the next one first.
    active, upcoming = sorted(seeds, key=lambda seed: seed.commitment)
    return SeedPair(active=SeedView.of(active), next=SeedView.of(upcoming))


async def rotate(
    database: Database,
    vault: Vault,
    commitment: str,
    next_commitment: str,
    wallet_id: str | None,
    after_nonce: int | None = None,
) -> Rotation:
    """Reveals one seed and activates the next. Repeating it gives the same answer."""
    await vault.check()  # an older database would take a repeat for a new rotation
    old = await vault.find_for_reveal(commitment, wallet_id, after_nonce)
    old, active, upcoming = await retry_races(
        partial(_store, database, vault, old, next_commitment, after_nonce)
    )
    await vault.offer([active, upcoming])
    return Rotation(
        revealed=await vault.view(old),
        active=SeedView.of(active),
        next=SeedView.of(upcoming),
    )


async def _store(
    database: Database, vault: Vault, old: SealedSeed, next_commitment: str, after_nonce: int | None
) -> tuple[SealedSeed, SealedSeed, SealedSeed]:
    """Returns the revealed seed, the active one and the new one. A refusal changes nothing."""
    async with database.transaction() as tx:
        keyring = vault.keyring.as_used(await store.keys_for_sealing(tx, vault.keyring.key_id))
        locked = await store.lock_for_rotation(tx, [old.commitment, next_commitment])
        old = locked[old.commitment]
        active = _require_fit(keyring, old, locked.get(next_commitment))
        upcoming = await _find_earlier(tx, keyring, old, active)
        if upcoming is None:
            upcoming = await _add_next(tx, keyring, old, active)
        if not keyring.is_revealed(old):
            old = await vault.close(tx, old, after_nonce)
        return old, active, upcoming


def _require_fit(keyring: Keyring, old: SealedSeed, seed: SealedSeed | None) -> SealedSeed:
    """Returns the seed if it may follow `old`. Another wallet's seed is reported as missing."""
    if seed is None or seed.wallet_id != old.wallet_id:
        raise SeedRefusedError("no seed has the next commitment")
    if seed.commitment == old.commitment:
        raise SeedRefusedError("the next seed is the one to reveal; name the player's next seed")
    if seed.player_id != old.player_id:
        raise SeedRefusedError("the next seed is another player's")
    if keyring.open(seed).revealed:
        raise _unusable("has been revealed")
    if not keyring.is_intact(seed):
        raise seed_damaged(seed.commitment)
    if seed.imported:
        raise _unusable("was imported, so someone knows its rounds")
    if seed.imported is None:
        raise _unusable("was stored by an older release, and may have been imported")
    return seed


async def _find_earlier(
    tx: Transaction, keyring: Keyring, old: SealedSeed, active: SealedSeed
) -> SealedSeed | None:
    """Finds the new seed that an earlier call for the same rotation made.

    Refuses if an earlier rotation paired either `old` or `active` with a different seed.
    """
    for seed in await store.open_and_vault_made(tx, old.wallet_id, old.player_id):
        marks = keyring.open(seed).secret[2 * _RANDOM_BYTES :]
        same_old, same_active = marks.startswith(_mark(old)), marks.endswith(_mark(active))
        if not (same_old or same_active):
            continue
        if not keyring.is_intact(seed):
            raise seed_damaged(seed.commitment)
        if not same_active:
            raise SeedRefusedError("this seed has already been rotated, to another next seed")
        if not same_old:
            raise _unusable("has already replaced another seed")
        return seed
    return None


async def _add_next(
    tx: Transaction, keyring: Keyring, old: SealedSeed, active: SealedSeed
) -> SealedSeed:
    if await store.is_played(tx, active.commitment):
        raise _unusable("has already been played")
    secret = secrets.token_hex(_RANDOM_BYTES) + _mark(old) + _mark(active)
    seed = keyring.seal(Seed(old.wallet_id, old.player_id, secret), datetime.now(UTC), False)
    await store.insert(tx, [seed])
    await store.queue_for_publishing(tx, [seed.commitment])
    return seed


def _mark(seed: SealedSeed) -> str:
    return seed.commitment[:_MARK_DIGITS]


def _unusable(why: str) -> SeedRefusedError:
    return SeedRefusedError(
        f"the next seed {why}; create another, and show the player its commitment first"
    )
