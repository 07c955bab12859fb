"""A server seed, in the clear and as it is stored."""

from datetime import datetime

from msgspec import Struct


class Seed(Struct, frozen=True, gc=False):
    wallet_id: str
    player_id: str
    secret: str
    revealed: bool = False

    def __repr__(self) -> str:  # a traceback or a log line must not show the secret
        return f"Seed(wallet_id={self.wallet_id!r}, player_id={self.player_id!r})"

    def __rich_repr__(self) -> list[tuple[str, str]]:
        return [("wallet_id", self.wallet_id), ("player_id", self.player_id)]


class SealedSeed(Struct, frozen=True, gc=False):
    """An encrypted server seed: a record of the sealed-seeds topic, keyed by its commitment."""

    commitment: str
    wallet_id: str
    player_id: str
    key_id: str
    sealed: bytes
    created_at: datetime
    revealed_at: datetime | None
