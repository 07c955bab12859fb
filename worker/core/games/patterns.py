"""Patterns: the sets of cells that win, as a game file draws them."""

import re
from collections.abc import Sequence

from worker.core.games.shapes import Cells, Shape

Pattern = tuple[Cells, ...]
"""Each set is one way to complete it. No set has the free cell."""

MOST_PICTURES = 12  # exact odds go through every subset of them

_MARKS, _BLANKS = "Xx#*", ".-_"
_NAMES = "four corners", "x", "full house"


class PatternError(ValueError):
    pass


def read_pattern(written: object, shape: Shape) -> Pattern:
    """Reads a name or a picture, or a list of them. A picture may be a list of its rows."""
    parts = written if isinstance(written, list) else [written]
    if all(isinstance(part, str) and _is_one_row(part, shape) for part in parts):
        parts = [parts]
    pictures = [picture for part in parts for picture in _pictures_in(part)]
    if not 1 <= len(pictures) <= MOST_PICTURES:
        raise PatternError(f"must have from 1 to {MOST_PICTURES} pictures")
    sets = tuple(_named(picture, shape) or _drawn(picture, shape) for picture in pictures)
    if len(set(sets)) < len(sets):
        raise PatternError("has the same picture twice; remove one")
    return sets


def picture_of(cells: Cells, shape: Shape) -> str:
    """The one spelling of a set, with `/` between the rows. Ledgers store it: never change it."""
    marks = "".join("X" if cell in cells else "." for cell in range(shape.size))
    return "/".join(marks[at : at + shape.width] for at in range(0, shape.size, shape.width))


def pattern_line(pattern: Pattern, shape: Shape) -> str:
    """The pattern as a line of a game file, in its one spelling."""
    pictures = ", ".join(f'"{picture_of(cells, shape)}"' for cells in pattern)
    return f"pattern = [{pictures}]"


def _is_one_row(text: str, shape: Shape) -> bool:
    return bool(re.fullmatch(f"[{re.escape(_MARKS + _BLANKS)}]{{{shape.width}}}", _packed(text)))


def _packed(row: str) -> str:
    return "".join(row.split())


def _pictures_in(part: object) -> list[Sequence[str]]:
    """Splits text into pictures at its empty lines, and each into its rows."""
    if isinstance(part, list) and all(isinstance(row, str) for row in part):
        return [part]
    if not isinstance(part, str):
        raise PatternError('must be a picture in quotes, such as "X...X/...../X...X"')
    return [re.split("[\n/]", each) for each in re.split(r"\n\s*\n", part.strip())]


def _named(picture: Sequence[str], shape: Shape) -> Cells | None:
    name = " ".join(" ".join(picture).lower().split())
    if name == "full house":
        return shape.numbered
    if name == "four corners":
        return 0, shape.width - 1, shape.size - shape.width, shape.size - 1
    diagonals = [cells for line, cells in shape.named_lines.items() if line.startswith("diagonal")]
    if name == "x" and diagonals:
        return tuple(cell for cell in shape.numbered if any(cell in each for each in diagonals))
    return None


def _drawn(picture: Sequence[str], shape: Shape) -> Cells:
    rows = list(map(_packed, picture))
    if len(rows) != shape.height or not all(_is_one_row(row, shape) for row in rows):
        names = [name for name in _NAMES if _named([name], shape)]
        raise PatternError(
            f"must be {shape.height} rows of {shape.width} cells, with X for a cell that must be "
            f"marked and . for any other, or one of the names: {', '.join(names)}"
        )
    marks = "".join(rows)
    if not (cells := tuple(cell for cell in shape.numbered if marks[cell] in _MARKS)):
        raise PatternError("has a picture that needs no number; put an X in some cell")
    return cells
