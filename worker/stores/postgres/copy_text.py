"""Writes rows in COPY's text format: in C if that was built, and otherwise in Python.

asyncpg's binary COPY takes three times the worker's CPU for a verdict's row, and saves Postgres
only a tenth as much as that adds.
"""

from collections.abc import Callable, Iterable

Value = str | int | list[int] | tuple[int, ...] | None
"""An integer must fit 64 bits. A list or tuple of numbers becomes a `bytea`, a byte for each."""
Row = tuple[Value, ...]

_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def by_reference(rows: Iterable[Row], /) -> bytes:
    return "".join("\t".join(map(_text, row)) + "\n" for row in rows).encode()


def _text(value: Value) -> str:
    if value is None:
        return "\\N"
    if isinstance(value, list | tuple):
        value = "\\x" + bytes(value).hex()
    return str(value).translate(_ESCAPES)


def _fastest() -> Callable[[Iterable[Row]], bytes]:
    try:
        from worker.stores.postgres._copy_text import format_rows
    except ImportError:
        return by_reference
    return format_rows


format_rows = _fastest()
