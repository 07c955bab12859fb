"""Opens connections, and notices a pooler between us and Postgres."""

from typing import Any

import asyncpg

from worker.ledger.queries import load_queries

_SQL = load_queries("database")


class Connector:
    """Named prepared statements are used only on a direct connection.

    Behind a pooler the next transaction may run on another server connection, which lacks them or
    has another client's under the same names. A pooler is known by the process id that it gives
    out at login: it must make one up, since no one server process is ours.
    """

    def __init__(self) -> None:
        self.is_pooled = False

    async def __call__(self, *url: Any, **options: Any) -> Any:
        if not self.is_pooled:
            connection = await asyncpg.connect(*url, **options)
            is_direct = False
            try:
                # With no arguments this is a simple query, so it prepares nothing itself.
                query = _SQL["is_server_process"].format(pid=connection.get_server_pid())
                is_direct = await connection.execute(query) == "SELECT 1"
            finally:
                if not is_direct:
                    connection.terminate()
            if is_direct:
                return connection
            self.is_pooled = True
        return await asyncpg.connect(*url, statement_cache_size=0, **options)
