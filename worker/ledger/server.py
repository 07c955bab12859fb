"""What Postgres says of itself, to any role."""

from typing import NamedTuple

from worker.ledger.database import Transaction
from worker.ledger.grants import RIGHTS
from worker.ledger.queries import load_queries

_SQL = load_queries("server")


class Server(NamedTuple):
    major_version: int
    role: str
    encoding: str
    read_only: bool
    fsync: bool
    full_page_writes: bool
    has_replicas: bool
    waits_for_replica: bool
    unlogged_tables: list[str]


async def describe_server(tx: Transaction) -> Server:
    (row,) = await tx.fetch(_SQL["facts"], list(RIGHTS))
    return Server(**row)
