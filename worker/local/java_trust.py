"""Lend this machine's certificate authorities to a fetched Java, which knows only public ones.

Without them Maven fails behind a proxy that inspects TLS, although pip and conda got through.
"""

import ssl
import warnings
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12

_STORE = "trust.p12"


def trust_options(directory: Path) -> list[str]:
    """Write a trust store, and return the options for a Java that runs in `directory`."""
    bundle = ssl.get_default_verify_paths().cafile  # Honours SSL_CERT_FILE.
    if bundle is None:
        return []
    try:
        # A few old roots draw deprecation warnings that no user can act on.
        with warnings.catch_warnings(action="ignore"):
            authorities = x509.load_pem_x509_certificates(Path(bundle).read_bytes())
    except ValueError:
        return []
    entries = [
        pkcs12.PKCS12Certificate(authority, f"authority-{i}".encode())
        for i, authority in enumerate(authorities)
    ]
    (directory / _STORE).write_bytes(pkcs12.serialize_java_truststore(entries, NoEncryption()))
    # The path is relative because Maven splits its options at spaces.
    return [f"-Djavax.net.ssl.trustStore={_STORE}", "-Djavax.net.ssl.trustStoreType=PKCS12"]
