"""A small public log in memory, with witnesses, from which the page's tests take proofs."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from worker.core.transparency.entries import LogKeys
from worker.core.transparency.notes import WITNESS, Key, Signature, cosigned_text
from worker.core.transparency.proofs import write_proof
from worker.core.transparency.tiles import Edge, Tiles

KEYS = LogKeys("example.com/log", bytes(32))
KEY = KEYS.signer.key


class Witness:
    def __init__(self, number):
        self._private = Ed25519PrivateKey.from_private_bytes(bytes([number]) * 32)
        public = self._private.public_key().public_bytes_raw()
        self.key = Key(f"witness.example/w{number}", WITNESS, public)

    def cosign(self, checkpoint, time, claimed=None):
        """It is forged if it claims another time than it signs."""
        signed = self._private.sign(cosigned_text(checkpoint.body, time).encode())
        return Signature(self.key.name, self.key.id + (claimed or time).to_bytes(8) + signed)


WITNESSES = [Witness(number) for number in (1, 2, 3)]


class Log:
    def __init__(self, entries, cosignings=()):
        """A cosigning is a witness and the arguments of its `cosign`."""
        self._entries, edge = list(entries), Edge()
        files = edge.append(self._entries) | edge.partial_files()
        self._tiles = Tiles(edge.size, edge.root, files.get)
        signed = KEYS.signer.sign(edge.size, edge.root)
        self._checkpoint = signed.with_signatures(
            witness.cosign(signed, *times) for witness, *times in cosignings
        )

    def proof(self, entry):
        index = self._entries.index(entry)
        return write_proof(index, self._tiles.inclusion(index), self._checkpoint)
