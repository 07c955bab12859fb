"""AES-256-GCM sealing, bound to the seed's commitment and owner."""

import base64
import contextlib
import copy
import hmac
import os
from collections.abc import Iterable, Sequence
from datetime import datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec.structs import replace

from worker.errors import FairsettleError, HoldError
from worker.events.seeds import SealedSeed, Seed
from worker.fair.draw import commitment

_KEY_BYTES = 32
_NONCE_BYTES = 12


class Keyring:
    """Opens with any of its keys, and seals with the one that `key_id` names."""

    def __init__(self, key_text: str) -> None:
        keys = map(_read_key, key_text.replace(",", " ").split() or [""])
        self._ciphers = {_key_id(key): AESGCM(key) for key in keys}
        self.key_id = next(iter(self._ciphers))

    def as_used(self, key_ids: Sequence[str]) -> "Keyring":
        """Seals with the last of a vault's keys: another process may not have ours yet."""
        self.require(key_ids)
        keyring = copy.copy(self)
        keyring.key_id = key_ids[-1] if key_ids else self.key_id
        return keyring

    def require(self, key_ids: Iterable[str]) -> None:
        if missing := sorted(set(key_ids) - self._ciphers.keys()):
            raise HoldError(
                "wrong_vault_key",
                f"seeds are sealed with key {missing[0]}, but FAIRSETTLE_VAULT_KEY has only key "
                f"{' and '.join(self._ciphers)}; add the key that this vault is using",
            )

    def seal(self, seed: Seed, now: datetime) -> SealedSeed:
        name = commitment(seed.secret)
        sealed = self.encrypt(_binding(name, seed), seed.secret.encode())
        return SealedSeed(name, seed.wallet_id, seed.player_id, self.key_id, sealed, now, None)

    def open(self, seed: SealedSeed) -> Seed:
        secret = self.decrypt(_binding(seed.commitment, seed), seed.sealed)
        if secret is None:
            self.require([seed.key_id])
            raise HoldError(
                "seed_damaged",
                f"seed {seed.commitment} does not open: its row was altered; "
                "run `fairsettle replay --apply` to restore it from the sealed-seeds topic",
            )
        return Seed(seed.wallet_id, seed.player_id, secret.decode(), seed.revealed_at is not None)

    def reseal(self, seed: SealedSeed) -> SealedSeed:
        sealed = self.encrypt(_binding(seed.commitment, seed), self.open(seed).secret.encode())
        return replace(seed, key_id=self.key_id, sealed=sealed)

    def encrypt(self, name: str, data: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._ciphers[self.key_id].encrypt(nonce, data, name.encode())

    def decrypt(self, name: str, data: bytes) -> bytes | None:
        """None unless it was encrypted under this name with one of our keys."""
        for cipher in self._ciphers.values():
            with contextlib.suppress(InvalidTag, ValueError):
                return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], name.encode())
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
