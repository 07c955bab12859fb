"""Encrypts the state of the checks on missing and refunded rounds.

Such a round can still be played, so its result is as secret as the seed. With a clear state one
could skip a nonce, or let a bet expire, and watch which way the state moved.
"""

import contextlib
from collections.abc import AsyncIterator

from worker.core.drift.states import State, key_of
from worker.core.drift.unplayed import SECRET_CHECKS
from worker.services.monitor.damage import Damage, Subject
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import monitor as store
from worker.stores.postgres.database import Transaction


@contextlib.asynccontextmanager
async def secret_state(
    tx: Transaction, key: str, game: str, keyring: Keyring, damage: Damage
) -> AsyncIterator[State]:
    """Gives the key's state in the clear, and saves it encrypted when the block ends."""
    stored = await store.read_state(tx, [key])
    state = _decrypted(stored, keyring)
    if state.keys() != stored.keys():
        damage.note(Subject.STATE, game)
    yield state
    await _write_encrypted(tx, state, keyring)


async def reseal_state(tx: Transaction, keyring: Keyring) -> None:
    """Encrypts the checks' state again, with the keyring's current key."""
    await store.take_lock(tx)
    for check in SECRET_CHECKS:
        stored = await store.read_state_under(tx, key_of(check, ""))
        await _write_encrypted(tx, _decrypted(stored, keyring), keyring)


def _decrypted(stored: State, keyring: Keyring) -> State:
    return {key: clear for key, data in stored.items() if (clear := keyring.decrypt(key, data))}


async def _write_encrypted(tx: Transaction, state: State, keyring: Keyring) -> None:
    await store.write_state(tx, {key: keyring.encrypt(key, data) for key, data in state.items()})
