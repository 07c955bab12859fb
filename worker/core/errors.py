"""Failures that a person can act on. Anything else that is raised is a bug."""

from enum import StrEnum


class FairsettleError(Exception):
    """The job cannot be done. The message is one line: what was wrong, where, and what to do."""


class UnavailableError(FairsettleError):
    """Kafka or Postgres did not answer. A write in flight may or may not have happened."""


class TooSlowError(UnavailableError):
    """Work ran past a time limit, ours or the server's. Less of it at once may succeed."""


class HoldReason(StrEnum):
    """Why work waits for an operator. docs/guarantees.md explains each, and how to lift it.

    Those about a partition's standing are decided in `standing.assess`. The enum is here
    because the layers below that one raise the others.
    """

    LEDGER_BEHIND = "ledger_behind"
    VAULT_BEHIND = "vault_behind"
    WRONG_VAULT_KEY = "wrong_vault_key"
    SEED_DAMAGED = "seed_damaged"
    GAME_MISSING = "game_missing"
    GAME_CHANGED = "game_changed"
    OFFSETS_AHEAD = "offsets_ahead"
    TOPIC_RECREATED = "topic_recreated"
    LOG_TRUNCATED = "log_truncated"
    BETS_EXPIRED = "bets_expired"
    REPLAY_UNFINISHED = "replay_unfinished"
    CANNOT_TELL = "cannot_tell"
    STRAY_ROWS = "stray_rows"
    ROW_DAMAGED = "row_damaged"
    BATCH_UNREADABLE = "batch_unreadable"
    TOPIC_MISSING = "topic_missing"
    STANDBY_MISSING = "standby_missing"
    WRONG_AMOUNT = "wrong_amount"
    LOG_ALTERED = "log_altered"
    ARCHIVE_UNINDEXED = "archive_unindexed"
    REGISTRY_UNAVAILABLE = "registry_unavailable"
    EXTRA_MISSING = "extra_missing"


class HoldError(FairsettleError):
    """Going on could pay twice, pay wrongly or skip a bet, so work waits for an operator."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def installation_title(name: str | None) -> str:
    """Names an installation in a message."""
    return f"the installation {name!r}" if name else "the unnamed installation"
