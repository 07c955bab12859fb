"""Named columns out of a CSV or JSON file. The content tells which it is, never the name."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from worker.files.columns import Column, Row
from worker.files.csv_rows import read_csv_rows
from worker.files.json_rows import is_json, read_json_export, read_json_rows
from worker.files.source import FileError, open_text

T = TypeVar("T")


def read_rows(path: str, columns: Sequence[Column]) -> Iterator[Row]:
    """Yields the given columns of each row, and raises a FileError at the first bad row."""
    with open_text(path) as (head, text):
        read = read_json_rows if is_json(head) else read_csv_rows
        yield from read(path, text, columns)


def read_export(path: str, columns: Sequence[Column], rows_at: str | None) -> Iterator[Row]:
    """As `read_rows`, but JSON rows may also be in an array inside an object."""
    with open_text(path) as (head, text):
        if is_json(head):
            yield from read_json_export(path, text, columns, rows_at)
        elif rows_at:
            raise FileError(path, None, "is not JSON, so --rows does not apply; leave it out")
        else:
            yield from read_csv_rows(path, text, columns)


def at_least_one(rows: Iterator[T], path: str, what: str) -> Iterator[T]:
    """Passes the rows on, and refuses a file that has none: a failed export looks like that."""
    try:
        yield next(rows)
    except StopIteration:
        raise FileError(path, None, f"holds no {what}; export it again") from None
    yield from rows
