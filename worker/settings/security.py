"""The TLS and SASL settings for Kafka. They are plain text, so another process can be sent them."""

import functools
import ssl
import tempfile
from dataclasses import dataclass

from worker.core.errors import FairsettleError
from worker.settings.environment import Environment
from worker.settings.logins import LOGIN_SETTINGS, Login, TokenLogin, read_login

_PROTOCOLS = ("plaintext", "ssl", "sasl_plaintext", "sasl_ssl")


@dataclass(frozen=True, repr=False)
class Tls:
    """TLS certificates and key, each as PEM text or empty. With no `ca`, the system's are used."""

    ca: str
    certificate: str
    key: str
    prefix: str = "KAFKA"
    """What the names of their settings start with."""


@dataclass(frozen=True)
class Security:
    tls: Tls | None = None
    login: Login | TokenLogin | None = None

    @property
    def protocol(self) -> str:
        return protocol_name(tls=bool(self.tls), sasl=bool(self.login))


def protocol_name(*, tls: bool, sasl: bool) -> str:
    return ("sasl_" if sasl else "") + ("ssl" if tls else "plaintext")


def read_security(env: Environment) -> Security:
    protocol = env.choice("KAFKA_SECURITY", _PROTOCOLS, default="plaintext")
    uses_tls, uses_sasl = protocol.endswith("ssl"), protocol.startswith("sasl")
    # Refuse a setting that the protocol does not use: ignoring it would leave the operator
    # believing in a protection that is not there.
    for used, needed, names in (
        (uses_sasl, "sasl_ssl", (*LOGIN_SETTINGS, "KAFKA_SASL_MECHANISM")),
        (uses_tls, "ssl or sasl_ssl", ("KAFKA_CA", "KAFKA_CERT", "KAFKA_KEY")),
    ):
        if not used and (name := next(filter(env.get, names), None)):
            raise FairsettleError(
                f"FAIRSETTLE_{name} is set, but FAIRSETTLE_KAFKA_SECURITY is {protocol}, which "
                f"does not use it; set that to {needed}, or unset FAIRSETTLE_{name}"
            )
    if ca := env.get("KAFKA_OAUTH_CA"):
        trusting(ca, "KAFKA_OAUTH_CA")  # so that a bad one is refused here
    login = read_login(env, uses_tls=uses_tls) if uses_sasl else None
    return Security(read_tls(env, "KAFKA") if uses_tls else None, login)


@functools.cache  # every client asks, and loading the system's CAs is slow
def tls_context(tls: Tls) -> ssl.SSLContext:
    """Builds the TLS context, which always checks the server's certificate and host name."""
    context = trusting(tls.ca, f"{tls.prefix}_CA")
    if tls.certificate:
        # `ssl` reads a key only from a file. This one is private, and is deleted at once.
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(f"{tls.certificate}\n{tls.key}\n".encode(errors="replace"))
            try:
                context.load_cert_chain(file.name, password="")  # None would prompt for one
            except ssl.SSLError:
                raise FairsettleError(
                    f"FAIRSETTLE_{tls.prefix}_CERT and FAIRSETTLE_{tls.prefix}_KEY are not a pair; "
                    "give a certificate and its unencrypted key, both as PEM text"
                ) from None
    return context


def trusting(ca: str, setting: str) -> ssl.SSLContext:
    """Builds a TLS context that trusts the authorities in `ca`, or the system's if it is empty."""
    try:
        # Bundles have comments in any language, and `ssl` takes only ASCII.
        context = ssl.create_default_context(cadata=ca.encode("ascii", "replace").decode() or None)
    except ssl.SSLError:
        raise FairsettleError(
            f"FAIRSETTLE_{setting} holds no certificate; give it PEM text, or name a PEM file in "
            f"FAIRSETTLE_{setting}_FILE"
        ) from None
    if ca:
        # Python 3.13 turned this on, and it refuses many a private CA for a missing extension.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def read_tls(env: Environment, prefix: str) -> Tls:
    tls = Tls(env.get(f"{prefix}_CA"), env.get(f"{prefix}_CERT"), env.get(f"{prefix}_KEY"), prefix)
    if bool(tls.certificate) != bool(tls.key):
        raise FairsettleError(
            f"only one of FAIRSETTLE_{prefix}_CERT and FAIRSETTLE_{prefix}_KEY is set; "
            "set both or neither"
        )
    tls_context(tls)  # so that a bad one is refused here, with the other settings
    return tls
