"""Finds the log's entries of a period, reading little else and trusting no index."""

from collections.abc import Iterator

from worker.core.transparency.entries import BLOCK, Kind, kind_of, second_of, span_entry, span_of
from worker.core.transparency.tiles import Tiles
from worker.core.transparency.tree import UnprovenError


def entries_of(tiles: Tiles, seconds: range, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Yields each entry from `start` on that is dated in these seconds, with its index.

    A block is skipped on the word of its last entry. That was logged with the block, and is checked
    whenever the block is read whole.
    """
    for first in range(start - start % BLOCK, tiles.size, BLOCK):
        block, stated = range(max(start, first), min(first + BLOCK, tiles.size)), None
        if block.stop % BLOCK == 0:
            stated = tiles.entry(block[-1])
            if kind_of(stated) != Kind.SPAN:
                raise UnprovenError(f"entry {block[-1]:,} does not date its block")
            if span_of(stated).start >= seconds.stop or span_of(stated).stop <= seconds.start:
                continue
        found = set()
        for index, entry in zip(block, tiles.entries(block), strict=True):
            found.add(second := second_of(entry))
            if second in seconds:
                yield index, entry
        if len(block) == BLOCK and stated != span_entry(range(min(found), max(found) + 1)):
            raise UnprovenError(f"entry {block[-1]:,} dates its block falsely")
