"""A file of played rounds: any engine's export, or the worker's own events."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from worker.events import fields
from worker.events.bet import MAX_ID_BYTES
from worker.events.document import Number
from worker.files.amounts import AmountFormat
from worker.files.columns import Column
from worker.files.rows import read_rows
from worker.money import MAX_STAKE_MINOR

_OTHER_EVENTS = ("rejection", "adjustment")
_TOTAL = "total"
NOT_ROUNDS = (*_OTHER_EVENTS, _TOTAL)

_USUAL_NAMES = {
    "stake": ("stake_minor", "stake", "wager", "bet_amount"),
    "payout": ("payout_minor", "amount_minor", "payout", "win_amount"),
    "player": ("player_id", "player"),
    "currency": ("currency",),
    "wallet": ("wallet_id",),
    "game": ("game", "game_id"),
    "spots": ("spots", "spot_count"),
    "picks": ("picks",),
}
ROLES = tuple(_USUAL_NAMES)

_NUMBER_LIST = re.compile(r"[\[{(]?\s*[0-9]+(?:[\s,;|-]+[0-9]+)*\s*[\]})]?")


class Played(NamedTuple):
    """If `kind` is one of NOT_ROUNDS, the row is no round and its other fields mean nothing."""

    line: int
    kind: str | None
    stake_minor: int
    payout_minor: int
    player_id: str | None
    currency: str | None
    wallet_id: str | None
    game: str | None
    spots: int | None
    picks: int | None
    """How many there are. Here and in `spots`, 0 stands for a value that cannot be read."""

    @property
    def spot_count(self) -> int | None:
        return self.picks if self.spots is None else self.spots


def read_played(path: str, names: Mapping[str, str], amounts: AmountFormat) -> Iterator[Played]:
    """`names` gives the column for a role, where the file has a name of its own for it."""

    def stake(value: object) -> int:
        stake_minor = amounts.read(value)
        if not 1 <= stake_minor <= MAX_STAKE_MINOR:
            raise fields.FieldError("must be from 1 to 10^30 minor units; leave free rounds out")
        return stake_minor

    readers = stake, amounts.read, _label, _currency, _label, _label, _spots, _picks
    columns = [Column("type", _kind, required=False, other_kinds=NOT_ROUNDS)]
    for role, read in zip(ROLES, readers, strict=True):
        name, *aliases = (names[role],) if role in names else _USUAL_NAMES[role]
        required = role in ("stake", "payout")
        columns.append(Column(name, read, required=required, aliases=tuple(aliases)))
    return _marking_total(Played(line, *values) for line, values in read_rows(path, columns))


def _marking_total(rows: Iterator[Played]) -> Iterator[Played]:
    """A spreadsheet's last row may add up the others, and as a round it would ring."""
    last = next(rows, None)
    if last is None:
        return
    count = stakes = payouts = 0
    for row in rows:
        if last.kind not in NOT_ROUNDS:
            count += 1
            stakes += last.stake_minor
            payouts += last.payout_minor
        yield last
        last = row
    adds_up = count > 2 and (last.stake_minor, last.payout_minor) == (stakes, payouts)
    yield last._replace(kind=_TOTAL) if adds_up else last


def _kind(value: object) -> str | None:
    return value[:MAX_ID_BYTES] if isinstance(value, str) else None


def _label(value: object) -> str | None:
    return None if value == "" else fields.identifier(value)


# Only keno needs these two, so another game's column of the same name must not spoil its file.
def _spots(value: object) -> int:
    try:
        return max(fields.whole_number(value), 0)
    except fields.FieldError:
        return 0


def _picks(value: object) -> int:
    if isinstance(value, list):
        return len(value)
    text = value.text if isinstance(value, Number) else value
    if isinstance(text, str) and _NUMBER_LIST.fullmatch(text):
        return len(re.findall(r"[0-9]+", text))
    return 0


def _currency(value: object) -> str | None:
    code = value.strip() if isinstance(value, str) else value
    return None if code == "" else fields.currency(code)
