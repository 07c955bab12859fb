"""Rows of delimited text. No error quotes a cell: in a file with no header, any may be secret."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from worker.core.events.fields import FieldError
from worker.files.columns import Column, Layout, Row
from worker.files.source import FileError

_DELIMITERS = ",;\t|"
_MOST_LINES_TO_HEADER = 100
_MAX_ROW_CHARACTERS = 2**20
_MOST_COLUMNS = 16_384


class _Lines(Iterator[str]):
    """Yields a file's lines, and refuses a row that is too long. A quoted row can span lines."""

    def __init__(self, path: str, lines: Iterator[str]) -> None:
        if isinstance(lines, io.TextIOBase):  # iterating over a file would read any line whole
            lines = iter(partial(lines.readline, _MAX_ROW_CHARACTERS + 1), "")
        self._path, self._lines = path, lines
        self._count = 0
        self.begin_row()

    def begin_row(self) -> None:
        self.row_line = self._count + 1
        self._room = _MAX_ROW_CHARACTERS

    def __next__(self) -> str:
        line = next(self._lines)
        self._count += 1
        self._room -= len(line)
        if self._room < 0:
            problem = "the row is past the limit of 1 MiB; check its line ends and quotes"
            raise FileError(self._path, self.row_line, problem)
        return line


def read_csv_rows(path: str, lines: Iterator[str], columns: Sequence[Column]) -> Iterator[Row]:
    lines = _Lines(path, lines)
    delimiter, header = _find_header(path, lines, columns)
    layout, width = Layout(columns, header), len(header)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    lines.begin_row()
    try:
        for cells in reader:
            # Files joined with `cat` repeat the header, each with its byte-order mark.
            if cells and cells[0].startswith("\ufeff"):
                cells[0] = cells[0][1:]
            fence = cells == ["```"] and width > 1
            if "".join(cells).strip(" \t\xa0\x1a") and not fence and not _repeats(cells, header):
                if len(cells) != width:
                    cells = _fit(cells, width, delimiter)
                yield lines.row_line, layout.read(cells, cells=True)
            lines.begin_row()
    except FieldError as error:
        raise FileError(path, lines.row_line, str(error)) from None
    except csv.Error:
        problem = 'a quote is left open or a cell is too long; inside quotes, write " as ""'
        raise FileError(path, lines.row_line, problem) from None


def _find_header(
    path: str, lines: Iterator[str], columns: Sequence[Column]
) -> tuple[str, list[str]]:
    """Finds the first line that names every required column, and returns its delimiter and cells.

    Any title lines above it count towards the header row's size limit.
    """
    delimiters = _DELIMITERS
    required = [column for column in columns if column.required]
    nearest_line, missing = None, required
    for line, text in enumerate(islice(lines, _MOST_LINES_TO_HEADER), 1):
        if (hint := text.lstrip('"')).lower().startswith("sep=") and hint[4:5] not in '"\r\n':
            delimiters = hint[4] + _DELIMITERS
            continue
        for delimiter in delimiters:
            header = _split(text, delimiter)
            lacking = Layout(columns, header).missing
            is_unsplit = set(delimiters) & set(text.rstrip(f"{delimiter}\r\n"))
            if not lacking and (len(header) > 1 or not is_unsplit):
                if len(header) > _MOST_COLUMNS:
                    problem = f"the header is past the limit of {_MOST_COLUMNS:,} columns"
                    raise FileError(path, line, f"{problem}; export only those that are needed")
                return delimiter, header
            if 0 < len(lacking) < len(missing):
                nearest_line, missing = line, lacking
    if nearest_line:
        advice = missing[0].advice or "add it, or rename the one that holds it"
        raise FileError(path, nearest_line, f"the header has no {missing[0].name} column; {advice}")
    names = ",".join(column.name for column in required)
    problem = f"found neither JSON Lines nor a CSV header; add a first line: {names}"
    problem += "".join(f"; or {column.advice}" for column in required if column.advice)
    raise FileError(path, None, problem)


def _split(text: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=delimiter))
    except csv.Error:
        return []
    # Drop unnamed columns at the end, so that a value there is refused: most often it is half of a
    # cell that held the delimiter.
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _repeats(cells: list[str], header: list[str]) -> bool:
    return header[0] in cells[0] and [c.strip('"') for c in cells[: len(header)]] == header


def _fit(cells: list[str], width: int, delimiter: str) -> list[str]:
    if "".join(cells[width:]).strip():
        raise FieldError(
            f"the row has more cells than the header's {width}; "
            f"put quotes round a value that holds {delimiter!r}"
        )
    return cells + [""] * (width - len(cells))
