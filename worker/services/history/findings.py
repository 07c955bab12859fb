"""The differences that a replay finds, and their sums."""

import heapq
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

_LARGEST_KEPT = 10


class Kind(StrEnum):
    UNDERPAID = "underpaid"
    OVERPAID = "overpaid"
    WRONG_OUTCOME = "wrong_outcome"
    UNANSWERED = "unanswered"
    UNANNOUNCED = "unannounced"
    MISSING_ROW = "missing_row"
    ALTERED_ROW = "altered_row"
    FORGED_ROW = "forged_row"
    MISSING_SEED = "missing_seed"
    MISSING_REVEAL = "missing_reveal"
    ALTERED_SEED = "altered_seed"
    WRONG_TOTALS = "wrong_totals"
    HELD_PARTITION = "held_partition"
    LOST_BETS = "lost_bets"
    ANSWERED_TWICE = "answered_twice"
    OTHER_BET = "other_bet"
    CANNOT_TELL = "cannot_tell"
    MISSING_SEGMENT = "missing_segment"
    MISSING_ERASURE = "missing_erasure"
    MISSING_DRAW = "missing_draw"
    ALTERED_DRAW = "altered_draw"
    ALTERED_GAME = "altered_game"
    DAMAGED_FILE = "damaged_file"
    ARCHIVED_WRONG = "archived_wrong"


UNMENDABLE = (Kind.ANSWERED_TWICE, Kind.OTHER_BET, Kind.CANNOT_TELL, Kind.ARCHIVED_WRONG)


class Difference(Struct, kw_only=True):
    kind: Kind
    partition: int | None = None
    epoch: int | None = None
    offset: int | None = None
    wallet_id: str | None = None
    bet_id: str | None = None
    player_id: str | None = None
    game: str | None = None
    currency: str | None = None
    expected_minor: str | None = None
    ledger_minor: str | None = None
    announced_minor: str | None = None
    owed_minor: str = "0"
    """What the player is owed. Negative if the player was overpaid."""
    mended: bool = False
    detail: str = ""


class Summary(Struct):
    checked: int
    differences: dict[str, int]
    mended: dict[str, int]
    net_minor: dict[str, str]
    net_minor_by_kind: dict[str, dict[str, str]]
    largest: list[Difference]
    unverified: int
    unbacked: int
    left_held: list[int]
    resent: int
    notes: list[str]
    run_id: int | None


class Findings:
    """Adds up the differences. Each is passed to `on_difference`, and only the largest are kept."""

    def __init__(self, on_difference: Callable[[Difference], object]) -> None:
        self.checked = 0
        self.unverified = 0
        self.unbacked = 0
        self.left_held: list[int] = []
        self.resent = 0
        self.notes: list[str] = []
        self.found: Counter[str] = Counter()
        self.mended: Counter[str] = Counter()
        self._owed: Counter[tuple[str, str]] = Counter()
        self._largest: list[tuple[int, int, Difference]] = []
        self._on_difference = on_difference

    def add(self, difference: Difference) -> None:
        self.found[difference.kind] += 1
        self.mended[difference.kind] += difference.mended
        if difference.currency and (owed := int(difference.owed_minor)):
            self._owed[difference.kind, difference.currency] += owed
            heapq.heappush(self._largest, (abs(owed), -self.found.total(), difference))
            if len(self._largest) > _LARGEST_KEPT:
                heapq.heappop(self._largest)
        self._on_difference(difference)

    def summary(self, run_id: int | None) -> Summary:
        net: Counter[str] = Counter()
        by_kind: dict[str, dict[str, str]] = {}
        for (kind, currency), owed in sorted(self._owed.items()):
            net[currency] += owed
            by_kind.setdefault(kind, {})[currency] = str(owed)
        notes = list(self.notes)
        if self.unverified:
            notes.append(
                f"cannot tell whether {self.unverified:,} rows were announced: their events have "
                "expired. They fit their derivation, and nothing is paid for them"
            )
        if self.unbacked:
            notes.append(
                f"{self.unbacked:,} of them have only the ledger's word: with no bet or event to "
                "compare, a forged row would look the same"
            )
        return Summary(
            checked=self.checked,
            differences={kind: self.found[kind] for kind in Kind if self.found[kind]},
            mended=dict(+self.mended),
            net_minor={currency: str(owed) for currency, owed in sorted(net.items())},
            net_minor_by_kind=by_kind,
            largest=[difference for *_, difference in sorted(self._largest, reverse=True)],
            unverified=self.unverified,
            unbacked=self.unbacked,
            left_held=self.left_held,
            resent=self.resent,
            notes=notes,
            run_id=run_id,
        )
