"""Signed checkpoints: C2SP's signed-note, tlog-checkpoint and tlog-cosignature, with Ed25519."""

import base64
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from worker.core.errors import FairsettleError
from worker.core.transparency.tree import HASH_BYTES, UnprovenError

LOG, WITNESS = 0x01, 0x04
"""The types of key: for a note's signature, and for a cosignature."""

NAME = r"[^\s+\x00-\x1f\x7f]{1,255}"
NUMBER = r"0|[1-9][0-9]{0,18}"
_KEY = re.compile(rf"({NAME})\+([0-9a-f]{{8}})\+([A-Za-z0-9+/]{{44}})")
_BODY = re.compile(rf"([^\x00-\x1f]+)\n({NUMBER})\n(\S+)\n(?:[^\x00-\x1f]+\n)*")
_SIGNATURE = re.compile(rf"— ({NAME}) (\S+)")
_MOST_SIGNATURES = 100
_TIME_BYTES = 8


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Reads base64 in its one standard spelling, so that no changed character goes unnoticed."""
    try:
        if to_base64(data := base64.b64decode(text)) == text:
            return data
    except ValueError:
        pass
    raise UnprovenError("a hash, entry or signature is not base64")


class Key(NamedTuple):
    """A verifier key. Its text is `name+id+key`."""

    name: str
    kind: int
    public: bytes

    @classmethod
    def read(cls, text: str, kind: int) -> Self:
        """A witness's key is also taken in a log's spelling, in which some witnesses print it."""
        if match := _KEY.fullmatch(text):
            data = from_base64(match[3])
            key = cls(match[1], data[0], data[1:])
            if key.kind in (kind, LOG) and key.id.hex() == match[2]:
                return key._replace(kind=kind)
        whose = "a log's" if kind == LOG else "a witness's"
        raise FairsettleError(
            f"that is not {whose} Ed25519 verifier key, which looks like name+1a2b3c4d+BASE64"
        )

    @property
    def id(self) -> bytes:
        return sha256(f"{self.name}\n".encode() + bytes([self.kind]) + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(bytes([self.kind]) + self.public)}"

    def has_signed(self, message: str, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, message.encode())
        except InvalidSignature:
            return False
        return True


class Signature(NamedTuple):
    name: str
    data: bytes
    """The key's id, and then the signature itself."""

    @classmethod
    def read_all(cls, text: str) -> list[Self]:
        *lines, rest = text.split("\n")
        found = [match for line in lines if (match := _SIGNATURE.fullmatch(line))]
        if rest or not 0 < len(found) == len(lines) <= _MOST_SIGNATURES:
            raise UnprovenError("a checkpoint's signatures cannot be read")
        return [cls(match[1], from_base64(match[2])) for match in found]

    def is_by(self, key: Key) -> bool:
        return (self.name, self.data[:4]) == (key.name, key.id)

    def __str__(self) -> str:
        return f"— {self.name} {to_base64(self.data)}\n"


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes
    body: str
    """The text that is signed."""
    signatures: tuple[Signature, ...]

    @classmethod
    def read(cls, text: str, key: Key) -> Self:
        """Reads a checkpoint, or raises unless this log has signed it."""
        body, _, signatures = text.partition("\n\n")
        match = _BODY.fullmatch(body := f"{body}\n")
        if not match or len(root := from_base64(match[3])) != HASH_BYTES:
            raise UnprovenError("the checkpoint cannot be read")
        found = cls(match[1], int(match[2]), root, body, tuple(Signature.read_all(signatures)))
        own = [each.data[4:] for each in found.signatures if each.is_by(key)]
        if found.origin != key.name or not own or not all(key.has_signed(body, s) for s in own):
            raise UnprovenError(f"the checkpoint is not signed by the key of {key.name}")
        return found

    def cosigned_at(self, witness: Key) -> int | None:
        """When the witness cosigned it, in seconds since 1970. Raises if that is forged."""
        times = []
        for data in (each.data[4:] for each in self.signatures if each.is_by(witness)):
            times.append(time := int.from_bytes(data[:_TIME_BYTES]))
            if not witness.has_signed(cosigned_text(self.body, time), data[_TIME_BYTES:]):
                raise UnprovenError(f"the cosignature of {witness.name} is false")
        return min(times, default=None)

    def with_signatures(self, more: Iterable[Signature]) -> Self:
        return self._replace(signatures=(*self.signatures, *more))

    def __str__(self) -> str:
        return f"{self.body}\n{''.join(map(str, self.signatures))}"


def cosigned_text(body: str, time: int) -> str:
    return f"cosignature/v1\ntime {time}\n{body}"


class Signer:
    def __init__(self, origin: str, private: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(private)
        self.key = Key(origin, LOG, self._private.public_key().public_bytes_raw())

    def sign(self, size: int, root: bytes) -> Checkpoint:
        name = self.key.name
        body = f"{name}\n{size}\n{to_base64(root)}\n"
        signature = Signature(name, self.key.id + self._private.sign(body.encode()))
        return Checkpoint(name, size, root, body, (signature,))
