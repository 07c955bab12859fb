"""Named columns out of a CSV or JSON file. The content tells which it is, never the name."""

from collections.abc import Iterator, Sequence

from worker.files.columns import Column, Row
from worker.files.csv_rows import read_csv_rows
from worker.files.json_rows import is_json, read_json_rows
from worker.files.source import open_text


def read_rows(path: str, columns: Sequence[Column]) -> Iterator[Row]:
    """Stops at the first bad row, with a FileError. Columns not asked for are ignored."""
    with open_text(path) as (head, text):
        read = read_json_rows if is_json(head) else read_csv_rows
        yield from read(path, text, columns)
