"""Rows of JSON: an object a line, objects spread over lines, or one array of objects."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TextIO

from worker.core.events.document import Number, Object
from worker.core.events.fields import FieldError
from worker.files.columns import Column, Row
from worker.files.json_paths import ObjectReader
from worker.files.json_wrapped import wrapped_rows
from worker.files.source import MAX_LINE, FileError

_MAX_ROW_CHARACTERS = 2**20
_PIECE_CHARACTERS = 2**16
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*[{\]]")
_REMARK = re.compile(r"(?:#|//|```)[^\r\n]*+")
_BETWEEN_OBJECTS = re.compile(rf"(?:[\s\ufeff\x1a\x1e,\[\]]++|{_REMARK.pattern})*+")
# An empty file is JSON Lines with no rows, and a title such as `[Export]` is not an array.
_BEGINNING = re.compile(_BETWEEN_OBJECTS.pattern + r"(?:\{|\Z)")

_decode_at = json.JSONDecoder(
    object_pairs_hook=Object, parse_int=Number, parse_float=Number, parse_constant=Number
).raw_decode


def is_json(head: str) -> bool:
    return _BEGINNING.match(head) is not None


def read_json_rows(path: str, text: TextIO, columns: Sequence[Column]) -> Iterator[Row]:
    return _read(path, _objects(path, text), ObjectReader(columns))


def read_json_export(
    path: str, text: TextIO, columns: Sequence[Column], rows_at: str | None
) -> Iterator[Row]:
    """Like `read_json_rows`, but the rows may also be in an array inside an object.

    `rows_at` is that array's path. Without it, the array is searched for.
    """
    reader, head = ObjectReader(columns), text.read(2 * _MAX_ROW_CHARACTERS)
    gap = match[0] if (match := _BETWEEN_OBJECTS.match(head)) else ""
    if not (rows_at or _starts_with_wrapper(head, len(gap), reader)):
        return _read(path, _objects(path, text, head), reader)
    # ijson cannot parse comments or byte-order marks. Of the text before the first object, it is
    # given only the brackets and line ends.
    opening = re.sub(r"[^\[\]\r\n]", "", _REMARK.sub("", gap))
    parts = io.StringIO(opening + head[len(gap) :], newline=""), text
    pieces = chain(*(iter(partial(part.readline, _PIECE_CHARACTERS), "") for part in parts))
    return _read(path, wrapped_rows(path, pieces, reader, rows_at), reader)


def _starts_with_wrapper(head: str, start: int, reader: ObjectReader) -> bool:
    if not head.startswith("{", start):
        return False
    try:
        first, end = _decode_at(head, start)
    except (json.JSONDecodeError, RecursionError):  # too large for a row, unless it is broken
        return True
    return not reader.is_row(first) and bool(_ARRAY_OF_OBJECTS.search(head, start, end))


def _read(path: str, rows: Iterator[tuple[int, Object]], reader: ObjectReader) -> Iterator[Row]:
    for line, row in rows:
        try:
            yield line, reader.read(row)
        except FieldError as error:
            raise FileError(path, line, str(error)) from None


def _objects(path: str, text: TextIO, buffer: str = "") -> Iterator[tuple[int, Object]]:
    """Yields each object with its first line. `buffer` is what has been read already."""
    # Read by the block and not by the line, because a whole array may be one line.
    at, line, open_arrays = 0, 1, 0
    while True:
        gap = match[0] if (match := _BETWEEN_OBJECTS.match(buffer, at)) else ""
        if len(gap) > MAX_LINE:
            problem = "what follows is past the limit of 8 MiB between rows; remove the padding"
            raise FileError(path, line, problem)
        end = at + len(gap)
        if end > len(buffer) - _MAX_ROW_CHARACTERS and (more := text.read(_MAX_ROW_CHARACTERS)):
            buffer, at = buffer[at:] + more, 0
            continue
        if gap == "\n":
            line += 1
        else:
            line += _line_ends(gap)
            marks = _REMARK.sub("", gap)
            open_arrays += marks.count("[") - marks.count("]")
        if end == len(buffer):
            break
        row, at = _object_at(path, line, buffer, end)
        yield line, row
        line += _line_ends(buffer[end:at])
    if open_arrays:
        raise FileError(path, line, "the array's brackets do not pair up; is the file cut short?")


def _object_at(path: str, line: int, buffer: str, start: int) -> tuple[Object, int]:
    try:
        row, end = _decode_at(buffer, start)
    except json.JSONDecodeError as error:
        problem = f"the row that starts here is not JSON ({error.msg.removesuffix(' at')})"
    except RecursionError:
        problem = "the row nests too deeply"
    else:
        if isinstance(row, Object):
            return row, end
        problem = "the row is not an object"
    raise FileError(path, line, f"{problem}; write each as one JSON object of under 1 MB")


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
