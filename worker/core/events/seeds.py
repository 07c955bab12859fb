"""A server seed, in the clear and as it is stored."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import force_setattr

# HMAC replaces a key longer than SHA-256's block by its SHA-256, which is the seed's commitment.
MAX_VAULT_SEED_BYTES = 64
MIN_NEW_SEED_BYTES = 32  # 128 bits, if it is random hex
_SECRET = "secret/"


def is_given_away(secret: str) -> bool:
    """Whether the seed's commitment is enough to draw its rounds."""
    return len(secret.encode()) > MAX_VAULT_SEED_BYTES


def secret_owner(name: str) -> tuple[str, str]:
    """The wallet and player under which the vault keeps a secret of its own. No wallet is ""."""
    return "", _SECRET + name


class Seed(Struct, frozen=True, gc=False):
    wallet_id: str
    player_id: str
    secret: str
    revealed: bool = False
    """Closed to new bets."""

    def __repr__(self) -> str:  # a traceback or a log line must not show the secret
        return f"Seed(wallet_id={self.wallet_id!r}, player_id={self.player_id!r})"

    def __rich_repr__(self) -> list[tuple[str, str]]:
        return [("wallet_id", self.wallet_id), ("player_id", self.player_id)]


class SealedSeed(Struct, frozen=True, gc=False, omit_defaults=True):
    """An encrypted server seed: a record of the sealed-seeds topic, keyed by its commitment."""

    commitment: str
    wallet_id: str
    player_id: str
    key_id: str
    sealed: bytes
    created_at: datetime
    revealed_at: datetime | None
    imported: bool | None = None
    """None if the release that stored the seed did not record where it came from."""
    origin_proof: bytes | None = None
    """Proves that `created_at` and `imported` have not been altered."""
    reveal_proof: bytes | None = None
    """Shows that the vault made the reveal."""

    def __post_init__(self) -> None:
        # Only a revealed seed is ever disclosed. So whatever its row says, a secret is not one.
        if self.is_kept_secret:
            force_setattr(self, "revealed_at", None)
            force_setattr(self, "reveal_proof", None)

    @property
    def is_kept_secret(self) -> bool:
        return not self.wallet_id and self.player_id.startswith(_SECRET)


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
    imported: bool | None = None
    """Whether someone outside the vault chose the seed. Left out if that is not known."""
    last_nonce: int | None = None
    """The highest that has settled on a revealed seed, so that a verifier can miss later bets."""

    @classmethod
    def of(
        cls, seed: SealedSeed, secret: str | None = None, last_nonce: int | None = None
    ) -> "SeedView":
        return cls(
            commitment=seed.commitment,
            server_seed_hash=seed.commitment,
            wallet_id=seed.wallet_id,
            player_id=seed.player_id,
            created_at=seed.created_at,
            revealed=seed.revealed_at is not None,
            revealed_at=seed.revealed_at,
            server_seed=secret,
            imported=seed.imported,
            last_nonce=last_nonce,
        )


class SeedPair(Struct, frozen=True):
    """A player's two seeds. Show both commitments before asking for a client seed."""

    active: SeedView
    """The seed to bet on."""
    next: SeedView
    """The seed to name in the next rotation. Take no bets on it until then."""


class Rotation(SeedPair, frozen=True):
    """A player's seeds after a rotation."""

    revealed: SeedView
    """The seed that was active until now, with its `server_seed`."""
