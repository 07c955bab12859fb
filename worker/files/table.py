"""Writes rows as CSV that is safe to open in a spreadsheet, or as JSON Lines."""

import contextlib
import csv
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from worker.files.source import FileError

WriteRow = Callable[[Sequence[object]], object]

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n']")


@contextlib.contextmanager
def write_table(path: Path, columns: Sequence[str], *, whole: bool = False) -> Iterator[WriteRow]:
    """Opens a table, in the format that the file's ending names.

    With `whole`, the file appears only once it is complete, and a failure leaves what was there.
    """
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl", ".ndjson"):
        raise FileError(str(path), None, "the name must end in .csv or .jsonl")
    with contextlib.ExitStack() as stack:
        try:
            target = stack.enter_context(replacing(path)) if whole else path
            # Without a byte order mark, Excel would not read CSV as UTF-8.
            encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
            file = stack.enter_context(target.open("w", encoding=encoding, newline=""))
        except OSError as error:
            raise FileError(str(path), None, f"cannot be written: {error.strerror}") from None
        if suffix == ".csv":
            # Quoted, so that a spreadsheet set to split on semicolons keeps a cell whole too.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            csv.writer(file).writerow(columns)
            yield lambda row: writer.writerow(map(as_cell, row))
        else:
            yield lambda row: print(
                msgspec.json.encode(dict(zip(columns, row, strict=True))).decode(), file=file
            )


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a file beside `path`, which takes its place if the block succeeds."""
    if path.exists() and not path.is_file():  # a pipe cannot be replaced
        yield path
        return
    path = path.resolve()
    partial = path.with_name(f".fairsettle-{secrets.token_hex(4)}.partial")
    try:
        partial.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def as_cell(value: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
