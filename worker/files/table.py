"""Writes rows as CSV that is safe to open in a spreadsheet, or as JSON Lines."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from worker.files.source import FileError

WriteRow = Callable[[Sequence[object]], object]

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n']")


@contextlib.contextmanager
def write_table(path: Path, columns: Sequence[str]) -> Iterator[WriteRow]:
    """The format goes by the file's ending."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl", ".ndjson"):
        raise FileError(str(path), None, "the name must end in .csv or .jsonl")
    try:
        # Without a byte order mark, Excel would not read CSV as UTF-8.
        file = path.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="")
    except OSError as error:
        raise FileError(str(path), None, f"cannot be written: {error.strerror}") from None
    with file:
        if suffix == ".csv":
            # Quoted, so that a spreadsheet set to split on semicolons keeps a cell whole too.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            csv.writer(file).writerow(columns)
            yield lambda row: writer.writerow(map(as_cell, row))
        else:
            yield lambda row: print(
                msgspec.json.encode(dict(zip(columns, row, strict=True))).decode(), file=file
            )


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
