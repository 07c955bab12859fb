"""What the checks are given."""

from collections.abc import Sequence
from dataclasses import dataclass

from worker.games.odds import Table


@dataclass(frozen=True)
class Rounds:
    """Columns in play order, of one game. A column of numbers may be a numpy array."""

    game: str
    wallet_ids: Sequence[str]
    player_ids: Sequence[str | None]
    currencies: Sequence[str]
    stakes_minor: Sequence[int]
    payouts_minor: Sequence[int]
    tables: Sequence[Table]
    """Empty if the rules are unknown."""
    table_index: Sequence[int]
    """Which of `tables` each round was played on."""
    claimed_rtp: float | None = None
    """Stands in for `tables` where there are none."""
    top_prize: float | None = None
    """The highest multiplier that comes with `claimed_rtp`, if that is known."""

    def __post_init__(self) -> None:
        columns = [self.wallet_ids, self.player_ids, self.currencies, self.payouts_minor]
        if self.tables:
            columns.append(self.table_index)
        if any(len(column) != len(self) for column in columns):
            raise ValueError("every column needs one entry for each round")

    def __len__(self) -> int:
        return len(self.stakes_minor)
