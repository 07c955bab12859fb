"""Rows in an array inside a JSON object, as a history API gives them. They are streamed."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import ijson

from worker.core.events.document import Number, Object
from worker.files.columns import fold
from worker.files.json_paths import ObjectReader, steps_of
from worker.files.source import MAX_LINE, FileError

_MOST_LEVELS = 200
_MAX_ROW_CHARACTERS = 2**20
_OPENINGS = ("start_map", "start_array")
_CLOSINGS = ("end_map", "end_array")

_Event = tuple[int, str, Any]
"""A line number, and the name and value of the parser's event there."""


class _Item(NamedTuple):
    line: int
    array: tuple[str, ...]
    """The keys that lead to the array that holds it."""
    value: object


def wrapped_rows(
    path: str, pieces: Iterable[str], reader: ObjectReader, rows_at: str | None
) -> Iterator[tuple[int, Object]]:
    """Yields the items of the array at `rows_at`, or else of the one array that holds rows.

    Each of `pieces` must lie within one line, so that lines can be counted.
    """
    chosen: tuple[str, ...] | None = None
    stray: _Item | None = None
    for item in _items(path, _events(path, pieces), steps_of(rows_at) if rows_at else None):
        if item.array != chosen:
            if not (rows_at or reader.is_row(item.value)):
                if stray is None or stray.array != item.array:
                    stray = item
                continue
            if chosen is not None and not rows_at:
                problem = "a second array holds rows too; choose one with --rows PATH"
                raise FileError(path, item.line, problem)
            chosen = item.array
            if stray and stray.array == chosen:  # report a bad first row, do not skip it
                yield _as_row(path, stray)
        yield _as_row(path, item)
    if chosen is None:
        if rows_at:
            raise FileError(path, None, "no array with rows is at that path; check --rows")
        raise FileError(
            path,
            None,
            f"found no rows with {' and '.join(reader.required)}; name the columns, "
            "as in --stake-column data.amount, or the array with --rows PATH",
        )


def _as_row(path: str, item: _Item) -> tuple[int, Object]:
    if not isinstance(item.value, Object):
        raise FileError(path, item.line, "the row is not an object; write each as one JSON object")
    return item.line, item.value


def _items(path: str, events: Iterator[_Event], wanted: list[str] | None) -> Iterator[_Item]:
    """Yields the items of the wanted array, or of each outermost array that has a key."""
    keys: list[str | None] = []  # one for each open container, and None for an array
    for line, name, value in events:
        if name == "map_key":
            keys[-1] = value[:256]
        elif name in _CLOSINGS:
            keys.pop()
        elif name in _OPENINGS:
            array = tuple(key for key in keys if key is not None)
            if name == "start_array" and array and wanted in (None, list(map(fold, array))):
                while (first := next(events))[1] != "end_array":
                    yield _Item(first[0], array, _value(path, first, events))
            elif len(keys) < _MOST_LEVELS:
                keys.append(None)
            else:
                raise FileError(path, line, "the JSON nests too deeply")


def _value(path: str, first: _Event, events: Iterator[_Event]) -> object:
    """Builds one value from its events. Unlike ijson's own builder, it keeps repeated keys."""
    outside: list[object] = []
    containers: list[Object | list[object]] = [outside]
    (line, name, value), key, size = first, "", 0
    while True:
        size += 2 + (len(value) if isinstance(value, str) else 0)
        if size > _MAX_ROW_CHARACTERS or len(containers) > _MOST_LEVELS:
            problem = "the row is over 1 MB or nests too deeply; if it holds the rows, give --rows"
            raise FileError(path, line, problem)
        if name == "map_key":
            key = value
        elif name in _CLOSINGS:
            containers.pop()
        else:
            if name == "number":
                value = Number(str(value))
            parent = containers[-1]
            if name in _OPENINGS:
                value = Object([]) if name == "start_map" else []
                containers.append(value)
            if isinstance(parent, Object):
                parent.pairs.append((key, value))
            else:
                parent.append(value)
        if len(containers) == 1:
            return outside[0]
        _, name, value = next(events)


def _events(path: str, pieces: Iterable[str]) -> Iterator[_Event]:
    found = ijson.sendable_list()
    parser = ijson.basic_parse_coro(found, multiple_values=True)
    line, unanswered, last = 1, 0, ""
    try:
        for piece in pieces:
            if last == "\n" or (last == "\r" and piece != "\n"):
                line += 1
            last = piece[-1]
            parser.send(piece.encode())
            unanswered = 0 if found else unanswered + len(piece)
            if unanswered > MAX_LINE:
                raise FileError(path, line, "a value or a gap is past the limit of 8 MiB")
            for name, value in found:
                yield line, name, value
            found.clear()
        parser.close()
    except UnicodeError:
        raise FileError(path, line, "this is not UTF-8; save the file as UTF-8") from None
    except (ijson.JSONError, ValueError, ArithmeticError):  # its own message would quote the file
        raise FileError(path, line, "this is not JSON, or is cut short; export it again") from None
