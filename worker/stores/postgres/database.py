"""Connections and transactions, with the driver's errors translated at this edge."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

import asyncpg

from worker.core.errors import (
    FairsettleError,
    HoldError,
    HoldReason,
    TooSlowError,
    UnavailableError,
)
from worker.stores.postgres.connecting import Connector, NoHostError
from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.url import BAD_URL, DatabaseUrl, read_url

if TYPE_CHECKING:
    Transaction: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Transaction = asyncpg.Connection

T = TypeVar("T")
Isolation = Literal["READ COMMITTED", "REPEATABLE READ"]

_SQL = load_queries(__name__)
_MOST_RACES = 5
# A violation of these keys means a stray row, not a lost race: the `recorded` mark gives each
# offset to only one batch.
_KEYS_BY_OFFSET = ("verdicts_pkey", "settlement_lines_pkey")
_NO_CA = (
    "the sslmode in FAIRSETTLE_DATABASE_URL needs the authority that signed the server's "
    "certificate; add sslrootcert=/path/to/ca.pem"
)


class RaceLostError(UnavailableError):
    """Another transaction got there first. Ours changed nothing: load again and decide again."""


class OffsetTakenError(FairsettleError):
    """The ledger already has a row for an offset that was being recorded."""


async def retry_races(attempt: Callable[[], Awaitable[T]]) -> T:
    """Runs `attempt`, and retries it a few times if it loses a race.

    Each attempt must load its data again, so that it sees what the winner wrote.
    """
    for _ in range(_MOST_RACES):
        with contextlib.suppress(RaceLostError):
            return await attempt()
    return await attempt()


@dataclass
class _Server:
    """What all of a process's pools know about their server."""

    url: DatabaseUrl
    timeout_seconds: float
    connector: Connector
    standby_is_in_doubt: bool = True


class Database:
    def __init__(self, pool: "asyncpg.Pool", server: _Server) -> None:
        self._pool = pool
        self._server = server
        self._address = server.url.address
        self._stall_seconds = server.timeout_seconds / 3

    @classmethod
    def connect(
        cls, url: str, timeout_seconds: float = 30, connections: int = 16
    ) -> AbstractAsyncContextManager["Database"]:
        parsed = read_url(url)
        server = _Server(parsed, timeout_seconds, Connector(parsed, timeout_seconds))
        return cls._open(server, connections)

    def another_pool(self, connections: int) -> AbstractAsyncContextManager["Database"]:
        """Opens a separate pool on the same database, which this pool's users cannot exhaust."""
        return self._open(self._server, connections)

    @classmethod
    @contextlib.asynccontextmanager
    async def _open(cls, server: _Server, connections: int) -> AsyncIterator["Database"]:
        pool = await asyncpg.create_pool(
            min_size=0, max_size=connections, reset=_no_reset, connect=server.connector
        )
        try:
            database = cls(pool, server)
            try:
                async with database.transaction():
                    pass
            except ValueError:  # the driver's own message may quote the password
                raise FairsettleError(BAD_URL) from None
            yield database
        finally:
            pool.terminate()

    @property
    def url(self) -> DatabaseUrl:
        return self._server.url

    @property
    def is_pooled(self) -> bool:
        return self._server.connector.is_pooled

    @contextlib.asynccontextmanager
    async def transaction(
        self, isolation: Isolation = "READ COMMITTED", *, deadline: bool = True
    ) -> AsyncIterator[Transaction]:
        """Opens a transaction, and commits it when the block ends.

        After an UnavailableError, whether it committed is unknown.
        """
        begin = _SQL["begin"].format(isolation=isolation, stall_ms=int(self._stall_seconds * 1000))
        async with self._connection(deadline=deadline) as connection:
            await connection.execute(begin)
            yield connection
            await self._commit(connection)

    async def ask(
        self, query: Callable[[Transaction], Awaitable[T]], *, deadline: bool = True
    ) -> T:
        """Runs one statement that needs no transaction, sparing it a BEGIN and a COMMIT."""
        async with self._connection(deadline=deadline) as connection:
            return await query(connection)

    @contextlib.asynccontextmanager
    async def _connection(self, *, deadline: bool) -> AsyncIterator[Transaction]:
        try:
            async with (
                asyncio.timeout(self._server.timeout_seconds if deadline else None),
                self._pool.acquire() as connection,
            ):
                try:
                    yield connection
                except BaseException as error:
                    await _abandon(connection, error)
                    raise
        except (asyncpg.UniqueViolationError, asyncpg.TransactionRollbackError) as error:
            if error.constraint_name in _KEYS_BY_OFFSET:
                raise OffsetTakenError(f"the ledger has a stray row: {_cause(error)}") from None
            raise RaceLostError(f"another transaction got there first: {_cause(error)}") from None
        except asyncpg.LockNotAvailableError:
            async with self.transaction() as tx:
                await self._require_standby(tx, even_to_read=True)
                await tx.execute(_SQL["evict_stalled"], self._stall_seconds * 0.9)
            raise RaceLostError("another transaction held its locks for too long") from None
        except asyncpg.QueryCanceledError as error:
            raise TooSlowError(
                f"Postgres at {self._address} gave up: {_cause(error)}; if this lasts, raise "
                "statement_timeout for this role"
            ) from None
        except (asyncpg.UndefinedTableError, asyncpg.UndefinedColumnError):
            raise UnavailableError(
                f"the database at {self._address} lacks our schema; run `fairsettle migrate`"
            ) from None
        except asyncpg.ClientConfigurationError as error:
            raise FairsettleError(_NO_CA if "root certificate" in str(error) else BAD_URL) from None
        except (
            OSError,
            asyncpg.PostgresError,
            asyncpg.InterfaceError,
            asyncpg.InternalClientError,
        ) as error:
            kind = TooSlowError if isinstance(error, TimeoutError) else UnavailableError
            raise kind(f"cannot use Postgres at {self._address}: {_explain(error)}") from None

    async def _commit(self, tx: Transaction) -> None:
        """Commits, unless earlier commits are stuck waiting for a synchronous standby.

        A stuck commit's session stays on the server after we give up on it, so each retry would
        leave one more. Terminating it would make its writes visible with no copy on the standby.
        """
        if self._server.standby_is_in_doubt:
            await self._require_standby(tx, even_to_read=False)
        try:
            await tx.execute("COMMIT")
        except asyncio.CancelledError:
            self._server.standby_is_in_doubt = True
            raise

    async def _require_standby(self, tx: Transaction, *, even_to_read: bool) -> None:
        ((missing, wrote),) = await tx.fetch(_SQL["standby_is_missing"], self._stall_seconds * 0.9)
        self._server.standby_is_in_doubt = missing
        if missing and (wrote or even_to_read):
            raise HoldError(
                HoldReason.STANDBY_MISSING,
                "commits are waiting for a synchronous standby of Postgres that does not answer; "
                "bring it back, or change synchronous_standby_names",
            )


async def _abandon(connection: Transaction, error: BaseException) -> None:
    """Rolls back where the connection is known to be sound, and otherwise drops it."""
    with contextlib.suppress(asyncpg.InterfaceError):  # the pool has taken back a dead one
        if isinstance(error, FairsettleError | asyncpg.UniqueViolationError):
            await connection.execute("ROLLBACK")
        else:
            connection.terminate()


async def _no_reset(connection: object) -> None:
    """Skips the pool's round trip to reset a session, since we leave no state on one."""


def _explain(error: Exception) -> str:
    """Describes a failure to use Postgres, and how to fix it."""
    if isinstance(error, NoHostError):
        causes = "; ".join(f"{host.address}: {_cause(e)}" for host, e in error.failures.items())
        return f"{error} ({causes}); check the servers and FAIRSETTLE_DATABASE_URL"
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({error.verify_message}); in FAIRSETTLE_DATABASE_URL, "
            "use the host name that it is for, and set sslrootcert to the authority that signed it"
        )
    if isinstance(error, FileNotFoundError | PermissionError | ssl.SSLError):
        mend = "check the server, and the sslrootcert, sslcert and sslkey files"
        return f"{_cause(error)}; {mend} in FAIRSETTLE_DATABASE_URL"
    if isinstance(error, asyncpg.InsufficientPrivilegeError):
        return f"{_cause(error)}; as the owner, run `fairsettle migrate --grant-to` with this role"
    return f"{_cause(error)}; check the server and FAIRSETTLE_DATABASE_URL"


def _cause(error: Exception) -> str:
    # The first line only: the details that follow can quote a row.
    return str(error).partition("\n")[0] or "no answer in time"
