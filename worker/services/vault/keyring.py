"""AES-256-GCM sealing, bound to the seed's commitment and owner.

Two proofs protect the rest of a seed's row: one for its origin, and one for its reveal. Each is a
hash of the secret, so making one takes the vault key, and yet a rekey leaves it valid.
"""

import base64
import copy
import hmac
import os
from collections.abc import Iterable, Sequence
from datetime import datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec.structs import replace

from worker.core.errors import FairsettleError, HoldError, HoldReason
from worker.core.events.seeds import SealedSeed, Seed, is_given_away
from worker.core.fair.draw import commitment

_KEY_BYTES = 32
_NONCE_BYTES = 12


class Keyring:
    """Opens with any of its keys, and seals with the one that `key_id` names."""

    def __init__(self, key_text: str) -> None:
        keys = map(_read_key, key_text.replace(",", " ").split() or [""])
        self._ciphers = {_key_id(key): AESGCM(key) for key in keys}
        self.key_id = next(iter(self._ciphers))

    def as_used(self, key_ids: Sequence[str]) -> "Keyring":
        """Returns a copy that seals with the vault's current key, the last of `key_ids`.

        Our own first key may be a new one that other processes do not have yet.
        """
        self.require(key_ids)
        keyring = copy.copy(self)
        keyring.key_id = key_ids[-1] if key_ids else self.key_id
        return keyring

    def require(self, key_ids: Iterable[str]) -> None:
        if missing := sorted(set(key_ids) - self._ciphers.keys()):
            raise HoldError(
                HoldReason.WRONG_VAULT_KEY,
                f"seeds are sealed with key {missing[0]}, but FAIRSETTLE_VAULT_KEY has only key "
                f"{' and '.join(self._ciphers)}; add the key that this vault is using",
            )

    def has(self, key_id: str) -> bool:
        return key_id in self._ciphers

    def seal(self, seed: Seed, now: datetime, imported: bool | None = None) -> SealedSeed:
        name, secret = commitment(seed.secret), seed.secret.encode()
        return SealedSeed(
            commitment=name,
            wallet_id=seed.wallet_id,
            player_id=seed.player_id,
            key_id=self.key_id,
            sealed=self.encrypt(_binding(name, seed), secret),
            created_at=now,
            revealed_at=None,
            imported=imported,
            origin_proof=_origin_proof(secret, now, imported),
        )

    def open(self, seed: SealedSeed) -> Seed:
        """Decrypts a seed, or raises a hold if it cannot.

        The seed counts as revealed on any sign that a player may know its rounds, proved or not.
        """
        if (secret := self.find_secret(seed)) is None:
            self.require([seed.key_id])
            raise seed_damaged(seed.commitment)
        closed = bool(seed.revealed_at or seed.reveal_proof) or is_given_away(secret)
        return Seed(seed.wallet_id, seed.player_id, secret, closed)

    def find_secret(self, seed: SealedSeed) -> str | None:
        """Decrypts a seed's secret. Returns None if no key opens it."""
        secret = self.decrypt(_binding(seed.commitment, seed), seed.sealed)
        return None if secret is None else secret.decode()

    def is_intact(self, seed: SealedSeed) -> bool:
        """Whether the seed opens with the key that it names, and its origin is unaltered."""
        cipher = self._ciphers.get(seed.key_id)
        secret = _decrypt(cipher, _binding(seed.commitment, seed), seed.sealed) if cipher else None
        if secret is None or (seed.reveal_proof is not None and seed.revealed_at is None):
            return False
        return seed.origin_proof == _origin_proof(secret, seed.created_at, seed.imported)

    def is_revealed(self, seed: SealedSeed) -> bool:
        """Whether the seed has a valid reveal proof. `revealed_at` alone could be set in SQL."""
        if not (seed.revealed_at and seed.reveal_proof and (secret := self.find_secret(seed))):
            return False
        return hmac.compare_digest(seed.reveal_proof, _reveal_proof(secret.encode()))

    def reveal(self, seed: SealedSeed, when: datetime) -> SealedSeed:
        proof = _reveal_proof(self.open(seed).secret.encode())
        return replace(seed, revealed_at=when, reveal_proof=proof)

    def reseal(self, seed: SealedSeed, player_id: str | None = None) -> SealedSeed:
        """Seals a seed again with the current key and, if one is given, for another player."""
        secret, new = self.open(seed).secret, replace(seed, player_id=player_id or seed.player_id)
        sealed = self.encrypt(_binding(seed.commitment, new), secret.encode())
        return replace(new, key_id=self.key_id, sealed=sealed)

    def encrypt(self, name: str, data: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._ciphers[self.key_id].encrypt(nonce, data, name.encode())

    def decrypt(self, name: str, data: bytes) -> bytes | None:
        """Decrypts the data. Returns None unless one of our keys encrypted it under this name."""
        for cipher in self._ciphers.values():
            if (clear := _decrypt(cipher, name, data)) is not None:
                return clear
        return None


def seed_damaged(name: str) -> HoldError:
    return HoldError(
        HoldReason.SEED_DAMAGED,
        f"seed {name} does not open: its row was altered; "
        "run `fairsettle replay --apply` to restore it from the sealed-seeds topic",
    )


def _origin_proof(secret: bytes, created_at: datetime, imported: bool | None) -> bytes | None:
    if imported is None:
        return None
    claim = f"{created_at.timestamp():.6f} {'imported' if imported else 'created'} ".encode()
    return hmac.digest(b"fairsettle origin", claim + secret, "sha256")


def _reveal_proof(secret: bytes) -> bytes:
    return hmac.digest(b"fairsettle reveal", secret, "sha256")


def _decrypt(cipher: AESGCM, name: str, data: bytes) -> bytes | None:
    try:
        return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], name.encode())
    except (InvalidTag, ValueError):
        return None


def _binding(name: str, owner: Seed | SealedSeed) -> str:
    return f"{name}\0{owner.wallet_id}\0{owner.player_id}"


def _key_id(key: bytes) -> str:
    return hmac.digest(key, b"fairsettle key id", "sha256")[:8].hex()


def _read_key(text: str) -> bytes:
    try:
        is_hex = len(text) == 2 * _KEY_BYTES
        key = bytes.fromhex(text) if is_hex else base64.b64decode(text, b"-_", validate=True)
    except ValueError:
        key = b""
    if len(key) != _KEY_BYTES:
        raise FairsettleError(
            "FAIRSETTLE_VAULT_KEY must be 32 bytes, as 64 hex digits or in base64; "
            "make one with: openssl rand -hex 32"
        )
    return key
