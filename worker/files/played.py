"""A file of played rounds: any engine's export, or the worker's own events."""

import hashlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from worker.core.events import fields
from worker.core.events.bet import MAX_ID_BYTES
from worker.core.events.document import Number, Object
from worker.core.money import MAX_STAKE_MINOR
from worker.files.amounts import AmountFormat, without_noise
from worker.files.columns import Column, whole_cell
from worker.files.rows import read_export

_OTHER_EVENTS = ("rejection", "adjustment")
_TOTAL = "total"
_ZERO_STAKE = "zero_stake"
_TICKET = "ticket"
NOT_ROUNDS = (*_OTHER_EVENTS, _TOTAL, _ZERO_STAKE, _TICKET)

_USUAL_NAMES = {
    "stake": ("stake_minor", "stake", "wager", "bet_amount"),
    "payout": ("payout_minor", "amount_minor", "payout", "win_amount"),
    "player": ("player_id", "player"),
    "currency": ("currency",),
    "wallet": ("wallet_id",),
    "game": ("game", "game_id", "game_name"),
    "spots": ("spots", "spot_count"),
    "picks": ("picks",),
}
ROLES = tuple(_USUAL_NAMES)
_AMOUNTS = ("stake", "payout")

_NUMBER_LIST = re.compile(r"[\[{(]?\s*[0-9]+(?:[\s,;|-]+[0-9]+)*\s*[\]})]?")


class Played(NamedTuple):
    """One row of the file. If `kind` is in NOT_ROUNDS, it is no round: ignore the other fields."""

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
    """How many numbers were picked. Here and in `spots`, 0 means an unreadable value."""

    @property
    def spot_count(self) -> int | None:
        return self.picks if self.spots is None else self.spots


class Exported(NamedTuple):
    """A row, with the player's options and the multiplier that rounding its amounts would lose."""

    played: Played
    options: tuple[str | None, ...] = ()
    """What the player chose, from each column of options."""
    multiplier: float | None = None
    """The payout over the stake as they were written, if either had to be rounded."""


def read_exported(
    path: str,
    names: Mapping[str, str],
    amounts: AmountFormat,
    options: Sequence[str] = (),
    rows_at: str | None = None,
) -> Iterator[Exported]:
    """Yields the file's rows, each with its options and its multiplier.

    `names` maps a role to its column, where that has an unusual name. `options` names the columns
    of options, and `rows_at` is the path of the JSON array of rows.
    """

    def stake(value: object) -> int | Fraction:
        stake_minor = amounts.read_float(value)
        if stake_minor > MAX_STAKE_MINOR:
            raise fields.FieldError("must be at most 10^30 minor units")
        if 0 < stake_minor < 1 and without_noise(stake_minor) < 1:
            raise amounts.too_fine()
        return stake_minor

    readers = stake, amounts.read_float, _label, _currency, _label, _label, _spots, _picks
    beside = partial(_beside, [names[role] for role in _AMOUNTS if role in names])
    kinds = (*_OTHER_EVENTS, _TOTAL)
    columns = [Column("type", _kind, required=False, aliases=beside(["type"]), other_kinds=kinds)]
    for role, read in zip(ROLES, readers, strict=True):
        usual = _USUAL_NAMES[role]
        name, *aliases = (names[role],) if role in names else (*usual, *beside(usual))
        advice = f"name the {role}'s column with --{role}-column"
        columns.append(Column(name, read, role in _AMOUNTS, tuple(aliases), advice=advice))
    columns.append(Column("draw_id", bool, required=False, aliases=beside(["draw_id"])))
    columns += [
        Column(name, _option, required=False, aliases=beside([name]), from_cell=str.strip)
        for name in options
    ]
    return _marking_total(_exported(*row) for row in read_export(path, columns, rows_at))


def _beside(paths: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """Gives the names as paths into each object that these paths go through, innermost first."""
    parents = (path.rsplit(".", up)[0] for path in paths for up in range(1, path.count(".") + 1))
    return tuple(f"{parent}.{name}" for parent in dict.fromkeys(parents) for name in names)


def _exported(line: int, values: list[Any]) -> Exported:
    (kind, stake, payout), multiplier = values[:3], None
    if stake == 0:
        kind, payout = _ZERO_STAKE, 0
    elif kind in (_ZERO_STAKE, _TICKET):  # the file's own type, which only looks like ours
        kind = None
    elif kind == "payout" and values[1 + len(ROLES)]:  # a worker's payout with a draw_id
        kind = _TICKET
    if type(stake) is Fraction or type(payout) is Fraction:
        # The payout follows the rounded stake and is rounded down, as a game would do it.
        ratio = Fraction(payout) / stake
        stake, multiplier = round(stake), float(ratio)
        payout = math.floor(without_noise(ratio * stake))
    played = Played(line, kind, stake, payout, *values[3 : 1 + len(ROLES)])
    return Exported(played, tuple(values[2 + len(ROLES) :]), multiplier)


def _marking_total(rows: Iterator[Exported]) -> Iterator[Exported]:
    """Passes the rows on, and marks the last as a total if it is the sum of the others.

    A spreadsheet may end with such a row, and as a round it would fire an alarm.
    """
    last = next(rows, None)
    if last is None:
        return
    count = stakes = payouts = 0
    for row in rows:
        if last.played.kind not in NOT_ROUNDS:
            count += 1
            stakes += last.played.stake_minor
            payouts += last.played.payout_minor
        yield last
        last = row
    adds_up = count > 2 and (last.played.stake_minor, last.played.payout_minor) == (stakes, payouts)
    yield last._replace(played=last.played._replace(kind=_TOTAL)) if adds_up else last


def _option(value: object) -> str:
    """Turns any value into short text that is equal only for equal values."""
    text = _spelled(value, levels=8).encode(errors="backslashreplace")
    if len(text) > MAX_ID_BYTES:
        return f"{text[:40].decode(errors='ignore')}... {hashlib.sha256(text).hexdigest()[:16]}"
    return text.decode()


def _spelled(value: object, levels: int) -> str:
    if not levels:
        return "..."
    if isinstance(value, Object):
        pairs = sorted(f"{key}: {_spelled(item, levels - 1)}" for key, item in value.pairs)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_spelled(item, levels - 1) for item in value)}]"
    return str(value)


def _kind(value: object) -> str | None:
    return value[:MAX_ID_BYTES] if isinstance(value, str) else None


def _label(value: object) -> str | None:
    return None if value == "" else fields.identifier(value)


# `_spots` and `_picks` return 0 for a bad value and do not raise. Only keno needs them, and another
# game's file may have an unrelated column of the same name.
def _spots(value: object) -> int:
    try:
        return max(whole_cell(value), 0)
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
