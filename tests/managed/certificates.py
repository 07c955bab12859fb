"""A throw-away certificate authority."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from worker.local.ports import HOST

LOOPBACK = x509.IPAddress(ip_address(HOST))
LOCALHOST = x509.DNSName("localhost")


class Pair(NamedTuple):
    certificate: str
    key: str


class Authority:
    def __init__(self, name):
        self._name = name
        self._key = ec.generate_private_key(ec.SECP256R1())
        signs_certificates = x509.KeyUsage(*[False] * 5, True, True, False, False)
        self.pem = self._sign(name, self._key, x509.BasicConstraints(True, 0), signs_certificates)

    def issue(self, name, host=LOOPBACK):
        key = ec.generate_private_key(ec.SECP256R1())
        text = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
        return Pair(self._sign(name, key, x509.SubjectAlternativeName([host])), text)

    def _sign(self, name, key, *extensions):
        now, public = datetime.now(UTC), key.public_key()
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={n}") for n in (self._name, name))
        span = (now - timedelta(days=1), now + timedelta(days=1))
        draft = x509.CertificateBuilder(issuer, subject, public, x509.random_serial_number(), *span)
        for extension in (
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(public),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            draft = draft.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return draft.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM).decode()
