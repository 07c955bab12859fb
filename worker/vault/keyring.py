"""AES-256-GCM sealing, bound to the seed's commitment and owner."""

import base64
import contextlib
import hmac
import os
from collections.abc import Iterable
from datetime import datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from worker.errors import FairsettleError, HoldError
from worker.events.seeds import SealedSeed, Seed
from worker.fair.draw import commitment

_KEY_BYTES = 32
_NONCE_BYTES = 12


class Keyring:
    def __init__(self, key_text: str) -> None:
        key = _read_key(key_text)
        self.key_id = hmac.digest(key, b"fairsettle key id", "sha256")[:8].hex()
        self._ciphers = {self.key_id: AESGCM(key)}

    def require(self, key_ids: Iterable[str]) -> None:
        if missing := sorted(set(key_ids) - self._ciphers.keys()):
            raise HoldError(
                "wrong_vault_key",
                f"seeds are sealed with key {missing[0]}, but FAIRSETTLE_VAULT_KEY is key "
                f"{self.key_id}; set the key that this vault was made with",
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
