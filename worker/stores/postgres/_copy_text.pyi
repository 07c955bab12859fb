from collections.abc import Iterable

def format_rows(
    rows: Iterable[tuple[str | int | list[int] | tuple[int, ...] | None, ...]], /
) -> bytes: ...
