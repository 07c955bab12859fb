"""Opens connections: picks the right one of the URL's hosts, and detects a connection pooler.

The driver is given one host at a time. Given several, it spends its whole timeout on a silent one,
starts from the first for every connection, and reports only the last failure.
"""

import asyncio
import contextlib
import socket
from collections.abc import Iterator
from typing import Any
from weakref import WeakSet

import asyncpg

from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.url import DatabaseUrl, Host

_SQL = load_queries(__name__, "database")
_SECONDS_FOR_ONE_OF_SEVERAL = 5
# For each target_session_attrs: the question for the server, the answer we want, and the fault.
_TESTS = {
    "read-write": ("is_read_only", False, "it is read-only"),
    "read-only": ("is_read_only", True, "it is not read-only, as target_session_attrs asks"),
    "primary": ("is_standby", False, "it is a standby"),
    "standby": ("is_standby", True, "it is not a standby, as target_session_attrs asks"),
}
_TESTS |= {"any": _TESTS["read-write"], "prefer-standby": _TESTS["standby"]}


class WrongServerError(ConnectionError):
    """The server answers, but is not of the kind that is wanted."""


class NoHostError(ConnectionError):
    def __init__(self, failures: dict[Host, Exception]) -> None:
        super().__init__("none of the hosts will do")
        self.failures = failures


class Connector:
    """Connects to the host that was last used, or else to the first suitable one of the others.

    With several hosts, it wants one that takes writes, unless the URL asks for another kind. A
    process that has never reached such a host accepts a standby, so that read-only commands work.

    Named prepared statements are used only on a direct connection. Behind a pooler the next
    transaction may run on another server connection, which lacks them or has another client's under
    the same names. A pooler is detected by the process id that it reports at login: it has to make
    one up, since no single server process serves us.
    """

    def __init__(self, url: DatabaseUrl, deadline_seconds: float) -> None:
        self._url = url
        self._seconds_per_host = _seconds_per_host(url, deadline_seconds)
        self._current = url.hosts[0]
        self._connections: WeakSet[Any] = WeakSet()
        self._pooled: set[Host] = set()
        self._may_make_do = url.target in ("any", "prefer-standby")

    @property
    def is_pooled(self) -> bool:
        return self._current in self._pooled

    async def __call__(self, *_: Any, **options: Any) -> Any:
        failures: dict[Host, Exception] = {}
        for host in sorted(self._url.hosts, key=lambda host: host != self._current):
            try:
                async with asyncio.timeout(self._seconds_per_host):
                    connection = await self._open(host, options)
                    with _ended_on_failure(connection):
                        await self._require_target(connection)
            except (OSError, asyncpg.PostgresError, asyncpg.InternalClientError) as error:
                failures[host] = error
            else:
                if self._url.target == "any":
                    self._may_make_do = False
                return self._adopt(host, connection)
        for host, failure in failures.items():
            if self._may_make_do and isinstance(failure, WrongServerError):
                async with asyncio.timeout(self._seconds_per_host):
                    return self._adopt(host, await self._open(host, options))
        raise NoHostError(failures) if len(failures) > 1 else failures[self._url.hosts[0]]

    def _adopt(self, host: Host, connection: Any) -> Any:
        """Makes this host the current one, and ends the connections to any earlier host.

        Each of those could hang, or read stale rows.
        """
        if host != self._current:
            self._current = host
            for earlier in list(self._connections):
                earlier.terminate()
            self._connections.clear()
        self._connections.add(connection)
        return connection

    async def _require_target(self, connection: Any) -> None:
        """Raises unless the server is of the kind that target_session_attrs asks for.

        It runs a query, since what a pooler reports at login may date from before a failover.
        """
        if self._url.target == "any" and len(self._url.hosts) == 1:
            return
        question, wanted, fault = _TESTS[self._url.target]
        if await _is_so(connection, _SQL[question]) != wanted:
            raise WrongServerError(fault)

    async def _open(self, host: Host, options: dict[str, Any]) -> Any:
        if host not in self._pooled:
            connection = await self._connect(host, options)
            with _ended_on_failure(connection):
                query = _SQL["is_server_process"].format(pid=connection.get_server_pid())
                if await _is_so(connection, query):
                    return connection
            connection.terminate()
            self._pooled.add(host)
        return await self._connect(host, options | {"statement_cache_size": 0})

    async def _connect(self, host: Host, options: dict[str, Any]) -> Any:
        connection: Any = await asyncpg.connect(host.url, timeout=self._seconds_per_host, **options)
        with _ended_on_failure(connection):
            # The driver has no public way to its socket.
            endpoint = connection._transport.get_extra_info("socket")
            if endpoint is not None and endpoint.family != socket.AF_UNIX:
                for option in self._url.socket_options:
                    endpoint.setsockopt(*option)
        return connection


def _seconds_per_host(url: DatabaseUrl, deadline_seconds: float) -> float:
    """The connect timeout for one host. It leaves time to reach and use the last if others hang."""
    if len(url.hosts) == 1:
        return url.connect_timeout_seconds or deadline_seconds / 3
    asked = url.connect_timeout_seconds or _SECONDS_FOR_ONE_OF_SEVERAL
    return min(asked, deadline_seconds / (len(url.hosts) + 1))


async def _is_so(connection: Any, query: str) -> bool:
    # With no arguments this is a simple query, so it prepares nothing itself.
    return bool(await connection.execute(query) == "SELECT 1")


@contextlib.contextmanager
def _ended_on_failure(connection: Any) -> Iterator[None]:
    try:
        yield
    except BaseException:
        connection.terminate()
        raise
