"""Connections and transactions, with the driver's errors translated at this edge."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar
from urllib.parse import urlsplit

import asyncpg

from worker.errors import FairsettleError, UnavailableError
from worker.ledger.queries import load_queries

if TYPE_CHECKING:
    Transaction: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Transaction = asyncpg.Connection

T = TypeVar("T")
Isolation = Literal["READ COMMITTED", "REPEATABLE READ"]

_SQL = load_queries("database")
_POOL_SIZE = 16
_MOST_RACES = 5
_BAD_URL = (
    "FAIRSETTLE_DATABASE_URL cannot be read; write postgresql://user:password@host:5432/database "
    "and percent-encode any @ : / ? # in the password"
)


class RaceLostError(UnavailableError):
    """Another transaction got there first. Ours changed nothing: load again and decide again."""


async def retry_races(attempt: Callable[[], Awaitable[T]]) -> T:
    """Each attempt must load afresh, and so see what the winner wrote."""
    for _ in range(_MOST_RACES):
        with contextlib.suppress(RaceLostError):
            return await attempt()
    return await attempt()


class Database:
    def __init__(self, pool: "asyncpg.Pool", address: str, timeout_seconds: float) -> None:
        self._pool = pool
        self._address = address
        self._timeout_seconds = timeout_seconds
        self._stall_seconds = timeout_seconds / 3

    @classmethod
    @contextlib.asynccontextmanager
    async def connect(cls, url: str, timeout_seconds: float = 30) -> AsyncIterator["Database"]:
        address = _address(url)
        pool = await asyncpg.create_pool(
            url, min_size=0, max_size=_POOL_SIZE, timeout=timeout_seconds / 3, reset=_no_reset
        )
        try:
            database = cls(pool, address, timeout_seconds)
            try:
                async with database.transaction():
                    pass
            except ValueError:  # the driver's own message may quote the password
                raise FairsettleError(_BAD_URL) from None
            yield database
        finally:
            pool.terminate()

    @contextlib.asynccontextmanager
    async def transaction(
        self, isolation: Isolation = "READ COMMITTED", *, deadline: bool = True
    ) -> AsyncIterator[Transaction]:
        """Commits on leaving. After UnavailableError, whether it did is unknown."""
        begin = _SQL["begin"].format(isolation=isolation, stall_ms=int(self._stall_seconds * 1000))
        try:
            async with (
                asyncio.timeout(self._timeout_seconds if deadline else None),
                self._pool.acquire() as connection,
            ):
                try:
                    await connection.execute(begin)
                    yield connection
                    await connection.execute("COMMIT")
                except BaseException as error:
                    await _abandon(connection, error)
                    raise
        except (asyncpg.UniqueViolationError, asyncpg.TransactionRollbackError) as error:
            raise RaceLostError(f"another transaction got there first: {_cause(error)}") from None
        except asyncpg.LockNotAvailableError:
            async with self.transaction() as tx:
                await tx.execute(_SQL["evict_stalled"], self._stall_seconds * 0.9)
            raise RaceLostError("another transaction held its locks for too long") from None
        except (asyncpg.UndefinedTableError, asyncpg.UndefinedColumnError):
            raise UnavailableError(
                f"the database at {self._address} lacks our schema; run `fairsettle migrate`"
            ) from None
        except asyncpg.ClientConfigurationError:
            raise FairsettleError(_BAD_URL) from None
        except (
            OSError,
            asyncpg.PostgresError,
            asyncpg.InterfaceError,
            asyncpg.InternalClientError,
        ) as error:
            raise UnavailableError(
                f"cannot use Postgres at {self._address}: {_cause(error)}; "
                "check the server and FAIRSETTLE_DATABASE_URL"
            ) from None


async def _abandon(connection: Transaction, error: BaseException) -> None:
    """Rolls back where the connection is known to be sound, and otherwise drops it."""
    with contextlib.suppress(asyncpg.InterfaceError):  # the pool has taken back a dead one
        if isinstance(error, FairsettleError | asyncpg.UniqueViolationError):
            await connection.execute("ROLLBACK")
        else:
            connection.terminate()


async def _no_reset(connection: object) -> None:
    """We leave no state on a session, so the pool's round trip to clear it is spared."""


def _cause(error: Exception) -> str:
    # The first line only: the details that follow can quote a row.
    return str(error).partition("\n")[0] or "no answer in time"


def _address(url: str) -> str:
    """The URL without its credentials."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise FairsettleError(_BAD_URL) from None
    if "@" in parts.path + parts.fragment or (not parts.path and "@" in parts.query):
        raise FairsettleError(_BAD_URL)
    return parts.netloc.rpartition("@")[2] + parts.path
