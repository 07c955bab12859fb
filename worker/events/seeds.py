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


class SeedView(Struct, frozen=True, omit_defaults=True):
    """A seed as its wallet sees it. `server_seed` appears once it is revealed."""

    commitment: str
    server_seed_hash: str
    """The commitment again, under the name that a bet gives it."""
    wallet_id: str
    player_id: str
    created_at: datetime
    revealed: bool
    revealed_at: datetime | None = None
    server_seed: str | None = None

    @classmethod
    def of(cls, seed: SealedSeed, secret: str | None = None) -> "SeedView":
        return cls(
            commitment=seed.commitment,
            server_seed_hash=seed.commitment,
            wallet_id=seed.wallet_id,
            player_id=seed.player_id,
            created_at=seed.created_at,
            revealed=seed.revealed_at is not None,
            revealed_at=seed.revealed_at,
            server_seed=secret,
        )
