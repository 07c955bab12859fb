"""Describes the columns that a caller wants, and finds them under the names that a file uses."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from worker.core.events import fields
from worker.core.events.document import Number, Object
from worker.core.events.fields import FieldError

Row = tuple[int, list[Any]]
"""The line where a row starts, and a value for each column: None for an absent optional one."""

_NOT_IN_A_NAME = re.compile(r"[\W_]+")
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,3})")
_UNDECODED = re.compile("[\udc80-\udcff]")


def trimmed(cell: str) -> str:
    text = cell.strip()
    if text[:1] == '"' and cell[0] != '"':
        raise FieldError("has a space before its opening quote; remove the space")
    return text


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    read: Callable[[object], object]
    """A reader such as those of `events.fields`. From a CSV it is always given a string."""
    required: bool = True
    aliases: tuple[str, ...] = ()
    """Other names, tried in order when the file lacks the proper one."""
    from_cell: Callable[[str], str] = trimmed
    """Cleans a CSV cell's text before `read` gets it. An empty result means an absent value."""
    other_kinds: tuple[object, ...] = ()
    """Values that mark a row as another kind of record. Its later columns are given as None."""
    spread_over: int = 0
    """If set, a list may come as this many numbered columns instead, such as `ball1`, `ball2`."""
    advice: str = ""
    """What to do if the column is not found."""


class Layout:
    """Where the columns stand among a header's cells or an object's keys."""

    def __init__(self, columns: Sequence[Column], names: Sequence[str]) -> None:
        folded = [fold(name) for name in names]
        self._places = [(column, _find(column, folded)) for column in columns]
        absent = [column for column, places in self._places if not places]
        self._spread = {c.name: _find_numbered(c.spread_over, folded) for c in absent}
        self.missing = [c for c in absent if c.required and not self._spread[c.name]]

    def read(self, given: Sequence[Any], *, cells: bool) -> list[Any]:
        """Reads a row into a value per column. Any FieldError starts with the column's name."""
        values: list[Any] = []
        for column, places in self._places:
            value: object = None
            written: object = None
            try:
                for place in places:
                    written = (column.from_cell(given[place]) or None) if cells else given[place]
                    if written is not None:
                        earlier, value = value, column.read(written)
                        if earlier is not None and earlier != value:
                            raise FieldError("is given twice, with different values; keep one")
                if not places and (spread := self._spread[column.name]):
                    value = column.read([_part(given[place], cells) for place in spread])
                if value is None and column.required:
                    advice = "" if places else column.advice
                    raise FieldError(f"is missing; {advice or 'fill it in, or remove the row'}")
            except FieldError as error:
                undecoded = isinstance(written, str) and _UNDECODED.search(written)
                problem = "is not UTF-8; save the file as UTF-8" if undecoded else error
                if isinstance(written, Object) and column.advice:
                    problem = f"is an object; {column.advice}"
                raise FieldError(f"{column.name} {problem}") from None
            values.append(value)
            if value in column.other_kinds:
                return values + [None] * (len(self._places) - len(values))
        return values


def fold(name: str) -> str:
    """Normalises a name, so that `Player ID`, `playerId` and `player-id` all match `player_id`."""
    return _NOT_IN_A_NAME.sub("", name).casefold()


def _find(column: Column, folded: list[str]) -> list[int]:
    for name in map(fold, (column.name, *column.aliases)):
        if name in folded:
            return [place for place, found in enumerate(folded) if found == name]
    return []


def _find_numbered(count: int, folded: list[str]) -> list[int]:
    """Finds the only run of `count` names that differ in a last number, in that number's order."""
    runs = defaultdict[str, list[tuple[int, int]]](list)
    for place, name in enumerate(folded if count else ()):
        if found := _NUMBERED.fullmatch(name):
            runs[found[1]].append((int(found[2]), place))
    whole = [
        [place for _, place in run]
        for run in map(sorted, runs.values())
        if [number - run[0][0] for number, _ in run] == list(range(count))
    ]
    return whole[0] if len(whole) == 1 else []


def _part(written: Any, is_cell: bool) -> object:
    if (part := trimmed(written) if is_cell else written) in (None, ""):
        raise FieldError("has an empty cell; fill it in, or remove the row")
    return part


def whole_cell(value: object) -> int:
    """Reads a whole number, which pandas and spreadsheets may have written as `3.0`."""
    return fields.whole_number(Number(value) if isinstance(value, str) else value)
