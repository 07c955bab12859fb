"""Parses a database URL as psql would, into one asyncpg URL for each host.

The driver reads the login, the password file and the TLS files. It cannot be left the hosts: it
ignores `port` beside a listed host, and misreads an IPv6 address in `host`.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode

from worker.core.errors import FairsettleError
from worker.stores.postgres import url_parameters
from worker.stores.postgres.url_parameters import Parameters, SocketOption, refusal

BAD_URL = (
    "FAIRSETTLE_DATABASE_URL cannot be read; write postgresql://user:password@host:5432/database "
    "and percent-encode any @ : / ? # in the password"
)

# An @ anywhere else is refused, as the likely end of a password that should have been encoded.
_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<login>[^@/?#]*)@)?(?P<hosts>[^@/?#]*)"
    r"(?P<path>/[^@?#]*)?(?:\?(?P<query>(?(path)[^#]*|[^@#]*)))?(?:#[^@]*)?",
    re.IGNORECASE,
)
_HOST = re.compile(r"(?P<name>\[[^\]]+\]|[^:\[\]]*)(?::(?P<port>[0-9]*))?")
_TARGETS = ("any", "read-write", "primary", "read-only", "standby", "prefer-standby")


@dataclass(frozen=True)
class Host:
    address: str
    url: str = field(repr=False)


@dataclass(frozen=True)
class DatabaseUrl:
    hosts: list[Host]
    address: str
    """The hosts and the database, without the credentials."""
    target: str
    """libpq's target_session_attrs."""
    connect_timeout_seconds: int | None
    socket_options: list[SocketOption]
    has_unused_authority: bool
    """Whether the URL has sslrootcert or sslcrl, but an sslmode that makes TLS optional."""


def read_url(text: str) -> DatabaseUrl:
    if not (parts := _URL.fullmatch(text)):
        raise FairsettleError(BAD_URL)
    parameters = _parameters(parts["query"] or "")
    url_parameters.add_service(parameters)
    url_parameters.drop_unsupported(parameters)
    url_parameters.translate_tls(parameters)
    if name := parameters.pop("fallback_application_name", ""):
        parameters.setdefault("application_name", name)
    target = url_parameters.choice(parameters, "target_session_attrs", _TARGETS)
    if "target_session_attrs" in parameters:
        parameters["target_session_attrs"] = "any"  # the connector checks it, not the driver
    timeout_seconds = url_parameters.take_number(parameters, "connect_timeout")
    socket_options = url_parameters.take_socket_options(parameters)
    addresses = _take_addresses(parts["hosts"], parameters)

    login = quote(parts["login"], safe="%:", errors="replace") + "@" if parts["login"] else ""
    path, query = parts["path"] or "", urlencode(parameters)
    names_authority = "sslrootcert" in parameters or "sslcrl" in parameters
    return DatabaseUrl(
        hosts=[Host(unquote(a), f"postgresql://{login}{a}{path}?{query}") for a in addresses],
        address=unquote(",".join(addresses)) + path,
        target=target,
        connect_timeout_seconds=timeout_seconds if timeout_seconds > 0 else None,
        socket_options=socket_options,
        has_unused_authority=names_authority and url_parameters.tls_is_optional(parameters),
    )


def _parameters(query: str) -> Parameters:
    try:
        return dict(parse_qsl(query.rstrip("&"), strict_parsing=True))
    except ValueError:
        raise FairsettleError(BAD_URL) from None


def _take_addresses(listed: str, parameters: Parameters) -> list[str]:
    """Each host and its port, as a URL spells them. Parameters supply what `listed` leaves out."""
    hosts = [_name_and_port(host) for host in listed.split(",")]
    named, numeric = parameters.pop("host", ""), parameters.pop("hostaddr", "")
    is_listed = any(name for name, _ in hosts)
    if numeric and (named or is_listed):
        raise refusal("hostaddr cannot be honoured beside a host; keep one of the two")
    if not is_listed and (named or numeric):
        port = hosts[0][1]
        hosts = [_name_and_port(_spelt(host), port) for host in (named or numeric).split(",")]
    if len(hosts) == 1 and not hosts[0][0]:  # the driver tries PGHOST, then the local socket
        if hosts[0][1]:
            parameters["port"] = hosts[0][1]
        return [""]

    ports = parameters.pop("port", "").split(",")
    if len(ports) == 1:
        ports *= len(hosts)
    if len(ports) != len(hosts) or not all(name for name, _ in hosts):
        raise refusal("the hosts and ports do not pair up; write host:port,host:port")
    addresses = []
    for (name, own_port), other_port in zip(hosts, ports, strict=True):
        port = own_port or other_port
        if port and not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 2**16):
            raise FairsettleError(BAD_URL)
        addresses.append(f"{name}:{port}" if port else name)
    return addresses


def _name_and_port(host: str, default_port: str = "") -> tuple[str, str]:
    if not (parts := _HOST.fullmatch(host)):
        raise FairsettleError(BAD_URL)
    return parts["name"], parts["port"] or default_port


def _spelt(host: str) -> str:
    """Formats a `host` parameter for a URL: quotes a socket folder, brackets an IPv6 address."""
    if host.startswith("/"):
        return quote(host, safe="")
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host
