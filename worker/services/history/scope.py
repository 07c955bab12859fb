"""What the operator asked for."""

from dataclasses import dataclass
from datetime import datetime

from worker.core.events.answers import Source
from worker.core.events.log_entry import Author

_OFFSET_BITS = 48

Place = int
"""A `Position` packed into one number, for the scan and its spool."""


def place_at(epoch: int, offset: int) -> Place:
    return (epoch << _OFFSET_BITS) + offset


def place_of(source: Source) -> Place:
    return (source.epoch << _OFFSET_BITS) + source.offset


def source_at(partition: int, place: Place) -> Source:
    epoch, offset = divmod(place, 1 << _OFFSET_BITS)
    return Source(partition, offset, epoch)


@dataclass(frozen=True)
class Scope:
    since: datetime | None = None
    until: datetime | None = None
    partitions: tuple[int, ...] = ()
    from_offset: int | None = None
    to_offset: int | None = None
    wallet_id: str | None = None
    player_id: str | None = None
    game: str | None = None
    archive: str | None = None
    since_backup: bool = False
    """Checks only the gaps of held partitions, and trusts the ledger below its marks."""
    skip_archived: bool = False

    @property
    def filters(self) -> dict[str, str]:
        named = {"wallet_id": self.wallet_id, "player_id": self.player_id, "game": self.game}
        return {name: value for name, value in named.items() if value is not None}

    @property
    def is_everything(self) -> bool:
        return self == Scope(archive=self.archive, skip_archived=self.skip_archived)

    def selects(self, partition: int) -> bool:
        return not self.partitions or partition in self.partitions

    def admits(self, *accounts: object) -> bool:
        """Whether any account of a bet (its message, row or event) fits the filters."""
        filters = self.filters.items()
        return any(
            all(getattr(account, name, None) == value for name, value in filters)
            for account in accounts
            if account is not None
        )


@dataclass(frozen=True)
class Permissions:
    """What `--apply` may do, who allowed it, and why."""

    by: str
    reason: str
    claw_back: bool = False
    acknowledge_loss: bool = False
    resend_to: str | None = None
    resend_rejections_to: str | None = None
    trust_ledger: bool = False

    @property
    def author(self) -> Author:
        return Author(self.by, self.reason)
