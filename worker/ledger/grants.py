"""The least that a role needs for every command but `migrate`."""

from collections.abc import Iterator

from worker.errors import FairsettleError
from worker.ledger.database import Database, Transaction
from worker.ledger.migrate import take_migration_turn
from worker.ledger.queries import load_queries

_SQL = load_queries("grants")
_READ = ("SELECT",)
_APPEND = (*_READ, "INSERT")
_CHANGE = (*_APPEND, "UPDATE")
_SCRATCH = (*_CHANGE, "DELETE")
# A trigger lets a row of these go only into `quarantine`, which is how a replay mends one.
_HISTORY = (*_APPEND, "DELETE")

RIGHTS = {
    **dict.fromkeys(("schema_migrations", "settlements", "rejections"), _READ),
    **dict.fromkeys(("rtp_total_sums", "rtp_bucket_sums"), _READ),
    **dict.fromkeys(("verdicts", "settlement_lines", "adjustments"), _HISTORY),
    **dict.fromkeys(("quarantine", "acknowledged_losses", "rtp_trail"), _APPEND),
    **dict.fromkeys(("replay_runs", "alarms", "operator_log"), _APPEND),
    **dict.fromkeys(("seeds", "games", "partitions", "monitor_cursors"), _CHANGE),
    **dict.fromkeys(("rtp_totals", "rejection_totals"), _CHANGE),
    **dict.fromkeys(("unpublished_seeds", "vault_keys", "seed_marks"), _SCRATCH),
    **dict.fromkeys(("watch_state", "nonce_gaps", "rtp_buckets"), _SCRATCH),
    "late_bets": (*_APPEND, "DELETE"),
    "refunded_rounds": _APPEND,
    "wallet_figures": (*_APPEND, "DELETE"),
    "wallet_choice": (*_READ, "UPDATE"),
    "monitor_progress": (*_READ, "UPDATE"),
}
_UPDATABLE_COLUMNS = {
    "replay_runs": ("finished_at", "summary"),
    "alarms": ("acknowledged_at", "acknowledged_by", "reason"),
}


async def grant(database: Database, role: str) -> None:
    """Leaves the role with these rights on our tables, and takes back any others."""
    async with database.transaction(deadline=False) as tx:
        await take_migration_turn(tx)
        found = await tx.fetchrow(_SQL["owners_among"], role)
        if found is None:
            raise FairsettleError(f"there is no role {role!r}; create it first, with LOGIN")
        we_own, role_owns, quoted_role, quoted_database, quoted_schema = found
        if not we_own:
            raise FairsettleError(
                "only the tables' owner can grant rights on them; put that role in "
                "FAIRSETTLE_DATABASE_URL"
            )
        if role_owns:
            raise FairsettleError(
                f"the role {role!r} has the powers of the tables' owner, which no grant can "
                "limit; name another"
            )
        names = {"role": quoted_role, "database": quoted_database, "schema": quoted_schema}
        await tx.execute(_SQL["let_in"].format(**names))
        for table, rights in RIGHTS.items():
            by_column = [f"UPDATE ({column})" for column in _UPDATABLE_COLUMNS.get(table, ())]
            listed = ", ".join([*rights, *by_column])
            await tx.execute(_SQL["set_rights"].format(table=table, rights=listed, **names))
        # Postgres only warns of a grant that was not ours to give.
        if missing := await missing_grants(tx, role):
            raise FairsettleError(f"cannot give {role!r} {missing[0]}; have its owner grant that")


async def missing_grants(tx: Transaction, role: str | None = None) -> list[str]:
    """By default, of the role that is connected."""
    return [row[0] for row in await tx.fetch(_SQL["missing"], role, *zip(*_needed(), strict=True))]


def _needed() -> Iterator[tuple[str, str, str | None]]:
    for table, rights in RIGHTS.items():
        yield from ((table, right, None) for right in rights)
        yield from ((table, "UPDATE", column) for column in _UPDATABLE_COLUMNS.get(table, ()))
