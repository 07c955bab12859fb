"""A witness's key, which cosigns whatever it is given."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from worker.core.transparency.notes import WITNESS, Key, Signature, cosigned_text


class Cosigner:
    def __init__(self, number):
        self._private = Ed25519PrivateKey.from_private_bytes(bytes([number]) * 32)
        public = self._private.public_key().public_bytes_raw()
        self.key = Key(f"witness.example/w{number}", WITNESS, public)

    def cosign(self, checkpoint, time, claimed=None):
        """The cosignature is forged if it claims another time than it signs."""
        signed = self._private.sign(cosigned_text(checkpoint.body, time).encode())
        data = self.key.id + (claimed or time).to_bytes(8) + signed
        return checkpoint.with_signatures([Signature(self.key.name, data)])
