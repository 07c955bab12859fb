"""The least rights that a role needs to run every command but `migrate`."""

from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__, "grants")
_READ = ("SELECT",)
_APPEND = (*_READ, "INSERT")
_CHANGE = (*_APPEND, "UPDATE")
_SCRATCH = (*_CHANGE, "DELETE")
# A trigger allows a delete only if the row moves to the archive, or to `quarantine` in a replay.
_HISTORY = (*_APPEND, "DELETE")

RIGHTS = {
    **dict.fromkeys(("schema_migrations", "settlements", "rejections", "jackpots"), _READ),
    **dict.fromkeys(("rtp_total_sums", "rtp_bucket_sums"), _READ),
    **dict.fromkeys(("verdicts", "settlement_lines", "adjustments"), _HISTORY),
    **dict.fromkeys(("quarantine", "acknowledged_losses", "rtp_trail"), _APPEND),
    **dict.fromkeys(("replay_runs", "alarms", "operator_log"), _APPEND),
    **dict.fromkeys(("seeds", "games", "partitions", "monitor_cursors"), _CHANGE),
    **dict.fromkeys(("rtp_totals", "rejection_totals"), _CHANGE),
    **dict.fromkeys(("unpublished_seeds", "vault_keys"), _SCRATCH),
    "unpublished_entries": (*_APPEND, "DELETE"),
    **dict.fromkeys(("watch_state", "nonce_gaps", "rtp_buckets"), _SCRATCH),
    **dict.fromkeys(("draw_records", "draws", "draw_totals", "topic_marks"), _CHANGE),
    **dict.fromkeys(("tickets", "accepted_cards"), _SCRATCH),
    "money_stretches": _SCRATCH,
    "money_sums": (*_APPEND, "DELETE"),
    "topic_indexes": (*_APPEND, "DELETE"),
    "late_bets": (*_APPEND, "DELETE"),
    "refunded_rounds": (*_APPEND, "DELETE"),
    "public_log": (*_READ, "UPDATE"),
    "public_log_index": (*_APPEND, "DELETE"),
    "erasures": _APPEND,
    "writer_schemas": _APPEND,
    "wallet_figures": (*_APPEND, "DELETE"),
    "wallet_choice": (*_READ, "UPDATE"),
    "monitor_progress": (*_READ, "UPDATE"),
    **dict.fromkeys(("archived_marks", "archive_place", "archived_segments"), _CHANGE),
    **dict.fromkeys(("archived_totals", "archived_nonces", "archived_ids"), _CHANGE),
    "archived_refusals": _APPEND,
    "archived_players": (*_APPEND, "DELETE"),
}
UPDATABLE_COLUMNS = {
    "replay_runs": ("finished_at", "summary", "reason", "arguments"),
    "alarms": ("acknowledged_at", "acknowledged_by", "reason", "key", "player_id"),
    # A trigger lets only an erasure change these.
    "verdicts": ("player_id", "client_seed", "metadata", "raw"),
    "adjustments": ("player_id", "metadata"),
    "quarantine": ("content",),
    "operator_log": ("reason", "subject", "before", "after"),
}


def listed(table: str) -> str:
    """The rights on a table, as GRANT takes them."""
    by_column = [f"UPDATE ({column})" for column in UPDATABLE_COLUMNS.get(table, ())]
    return ", ".join([*RIGHTS[table], *by_column])


async def extend_rights(tx: Transaction) -> None:
    """Gives the roles that could settle before a migration what they need after it."""
    for (role,) in await tx.fetch(_SQL["workers"]):
        for table in RIGHTS:
            await tx.execute(
                _SQL["add_rights"].format(table=table, rights=listed(table), role=role)
            )
