"""Translates, drops or refuses each of libpq's connection parameters, as of Postgres 18.

The driver sends any parameter that it does not know to the server, as a setting. Names that are not
libpq's, such as `search_path`, are left to go that way. Errors never quote a value, which may be
secret.
"""

import configparser
import os
import re
import socket
import ssl
from pathlib import Path

from worker.core.errors import FairsettleError

Parameters = dict[str, str]
SocketOption = tuple[int, int, int]

_VERIFY = "use sslmode=verify-full with sslrootcert, which proves who the server is"
_PASSWORD = "sign in with a password or a client certificate"
# For each parameter: the values that are safe to ignore, and the advice to give for any other.
_UNSUPPORTED: dict[str, tuple[tuple[str, ...], str]] = {
    "channel_binding": (("disable", "prefer"), _VERIFY),
    "gssencmode": (("disable", "prefer"), _VERIFY),
    "require_auth": ((), _VERIFY),
    "requirepeer": ((), "limit who may write to the socket's folder"),
    "sslcertmode": (("allow",), "set sslcert and sslkey only if a certificate is to be sent"),
    "sslcrldir": ((), "name one file of revocation lists in sslcrl"),
    "sslsni": (("1",), "name the host by its IP address if its name must not be sent"),
    "gssdelegation": (("0",), _PASSWORD),
    "scram_client_key": ((), _PASSWORD),
    "scram_server_key": ((), _PASSWORD),
    "oauth_issuer": ((), _PASSWORD),
    "oauth_client_id": ((), _PASSWORD),
    "oauth_client_secret": ((), _PASSWORD),
    "oauth_scope": ((), _PASSWORD),
    "min_protocol_version": (("3.0",), "let the server accept protocol 3.0"),
    "replication": (("0", "false", "off", "no"), "use an ordinary connection"),
}
_HARMLESS = (
    *("client_encoding", "load_balance_hosts", "max_protocol_version"),
    *("sslcompression", "sslkeylogfile"),
)
_TCP_OPTIONS = {
    "keepalives_idle": "TCP_KEEPIDLE" if hasattr(socket, "TCP_KEEPIDLE") else "TCP_KEEPALIVE",
    "keepalives_interval": "TCP_KEEPINTVL",
    "keepalives_count": "TCP_KEEPCNT",
    "tcp_user_timeout": "TCP_USER_TIMEOUT",
}
_LINUX_LIMITS = {"keepalives_idle": 32767, "keepalives_interval": 32767, "keepalives_count": 127}
_OPTIONAL_TLS = ("disable", "allow", "prefer")
_SSL_MODES = (*_OPTIONAL_TLS, "require", "verify-ca", "verify-full")


def refusal(problem: str) -> FairsettleError:
    return FairsettleError(f"in FAIRSETTLE_DATABASE_URL, {problem}")


def add_service(parameters: Parameters) -> None:
    """Adds what the service file says.

    The driver would skip the entries that it does not know, and use the local server if the
    service's name is misspelt.
    """
    if not (name := parameters.pop("service", "")):
        return
    services = configparser.ConfigParser(interpolation=None)
    try:
        path = os.environ.get("PGSERVICEFILE") or Path("~/.pg_service.conf").expanduser()
        services.read(path, "utf-8-sig")
        parameters.update({**services[name], **parameters})
    except (configparser.Error, KeyError, UnicodeError, RuntimeError):
        raise refusal(
            "the service cannot be read from PGSERVICEFILE or ~/.pg_service.conf; define it there"
        ) from None


def drop_unsupported(parameters: Parameters) -> None:
    """Removes what changes nothing for us, and refuses what we would fail to honour."""
    for name in _HARMLESS:
        parameters.pop(name, None)
    for name, (idle_values, mend) in _UNSUPPORTED.items():
        if (value := parameters.pop(name, "")) and value not in idle_values:
            unless = f" unless it is {' or '.join(idle_values)}" if idle_values else ""
            raise refusal(f"{name} cannot be honoured{unless}; remove it, and {mend}")


def translate_tls(parameters: Parameters) -> None:
    """Rewrites the TLS parameters that the driver does not know into ones that it does."""
    if "sslmode" in parameters:
        parameters["sslmode"] = parameters["sslmode"].replace("_", "-")
        choice(parameters, "sslmode", _SSL_MODES)
    if parameters.get("sslrootcert") == "system":
        if parameters.setdefault("sslmode", "verify-full") != "verify-full":
            raise refusal(
                "sslrootcert=system needs sslmode=verify-full, since a public authority signs "
                "anyone's certificate; set that"
            )
        parameters["sslrootcert"] = _system_authorities()
    for name, on, off in (("ssl", "true", "false"), ("requiressl", "1", "0")):
        if choice(parameters, name, (off, on)) == on and tls_is_optional(parameters):
            parameters["sslmode"] = "require"
        parameters.pop(name, None)


def tls_is_optional(parameters: Parameters) -> bool:
    return parameters.get("sslmode", os.environ.get("PGSSLMODE", "prefer")) in _OPTIONAL_TLS


def take_socket_options(parameters: Parameters) -> list[SocketOption]:
    """Removes the TCP parameters, and returns them as socket options.

    As in libpq, keepalives are on by default, and zero leaves a value to the system.
    """
    keepalives = take_number(parameters, "keepalives", default=1) != 0
    options: list[SocketOption] = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, int(keepalives))]
    for name, constant in _TCP_OPTIONS.items():
        value = take_number(parameters, name)
        if value > _LINUX_LIMITS.get(name, value):
            raise refusal(f"{name} must be at most {_LINUX_LIMITS[name]}")
        if value > 0 and hasattr(socket, constant):
            options.append((socket.IPPROTO_TCP, getattr(socket, constant), value))
    return options


def take_number(parameters: Parameters, name: str, default: int = 0) -> int:
    value = parameters.pop(name, str(default)).strip()
    if not re.fullmatch(r"-?[0-9]{1,9}", value):
        raise refusal(f"{name} must be a whole number, with no unit")
    return int(value)


def choice(parameters: Parameters, name: str, choices: tuple[str, ...]) -> str:
    """The parameter's value. The first choice is the default."""
    if (value := parameters.get(name, choices[0])) not in choices:
        raise refusal(f"{name} must be one of: {', '.join(choices)}")
    return value


def _system_authorities() -> str:
    paths = ssl.get_default_verify_paths()
    if paths.cafile:
        return paths.cafile
    if paths.capath and (bundle := Path(paths.capath, "ca-certificates.crt")).is_file():
        return str(bundle)
    raise refusal(
        "sslrootcert=system finds no certificates; install ca-certificates, or set SSL_CERT_FILE"
    )
