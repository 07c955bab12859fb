"""A tree as static files, as c2sp.org/tlog-tiles lays them out.

A *tile* has 256 hashes of one level: leaves at level 0, and above that the roots of the full tiles
below. A *bundle* has the 256 entries under a tile of level 0. The last of each may be partial.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from worker.core.transparency.tree import (
    HASH_BYTES,
    UnprovenError,
    consistency_path,
    halves,
    inclusion_path,
    leaf_hash,
    node_hash,
    root_of,
)

WIDTH = 256
CHECKPOINT_PATH = "checkpoint"
_HEIGHT = 8
_TILES_KEPT = 64

Level = int | Literal["entries"]
Files = dict[str, bytes]
Read = Callable[[str], bytes | None]
"""Gives a file by its path, or None if there is none."""


def tile_path(level: Level, number: int, width: int = WIDTH) -> str:
    *above, last = f"{number:,}".split(",")
    path = "/".join(["tile", str(level), *(f"x{part:0>3}" for part in above), f"{last:0>3}"])
    return path if width == WIDTH else f"{path}.p/{width}"


def outgrown(old_size: int, size: int) -> list[str]:
    """The folders of partial tiles that a tree had at `old_size`, and whose tiles are now full."""
    levels: list[Level] = ["entries", *range(_levels(old_size))]
    return [
        f"{tile_path(level, number)}.p"
        for level in levels
        for number, width in [divmod(_count(level, old_size), WIDTH)]
        if width and _count(level, size) // WIDTH > number
    ]


class Tiles:
    """Reads the tree of this size and root. It gives nothing that it has not proved to be in it."""

    def __init__(self, size: int, root: bytes, read: Read) -> None:
        self.size, self.root, self._read = size, root, read
        self._full = lru_cache(_TILES_KEPT)(self._read_full)
        self.partial = [
            self._hashes(level, _count(level, size) // WIDTH) for level in range(_levels(size))
        ]
        if _root_above(self.partial) != root:
            raise UnprovenError("the log's last tiles do not have its checkpoint's root")

    def bundle(self, number: int) -> list[bytes]:
        entries = _unbundle(self._file("entries", number))[: self._width("entries", number)]
        if list(map(leaf_hash, entries)) != self._tile(0, number):
            raise UnprovenError(f"{self._path('entries', number)} has been altered")
        return entries

    def entries(self, span: range) -> Iterator[bytes]:
        for start in range(span.start - span.start % WIDTH, span.stop, WIDTH):
            yield from self.bundle(start // WIDTH)[max(0, span.start - start) : span.stop - start]

    def entry(self, index: int) -> bytes:
        return self.bundle(index // WIDTH)[index % WIDTH]

    def extends(self, size: int, root: bytes) -> bool:
        """Whether that tree is this one, or a beginning of it."""
        return size <= self.size and root == (self._hash(range(size)) if size else root_of([]))

    def inclusion(self, index: int) -> list[bytes]:
        return list(map(self._hash, inclusion_path(index, self.size)))

    def consistency(self, old_size: int) -> list[bytes]:
        return list(map(self._hash, consistency_path(old_size, self.size)))

    def _hash(self, leaves: range) -> bytes:
        if len(leaves).bit_count() > 1:
            return node_hash(*map(self._hash, halves(leaves)))
        level = (len(leaves).bit_length() - 1) // _HEIGHT
        number, first = divmod(_count(level, leaves.start), WIDTH)
        return root_of(self._tile(level, number)[first : first + _count(level, len(leaves))])

    def _tile(self, level: int, number: int) -> list[bytes]:
        is_full = self._width(level, number) == WIDTH
        return self._full(level, number) if is_full else self.partial[level]

    def _read_full(self, level: int, number: int) -> list[bytes]:
        hashes = self._hashes(level, number)
        if root_of(hashes) != self._tile(level + 1, number // WIDTH)[number % WIDTH]:
            raise UnprovenError(f"{self._path(level, number)} has been altered")
        return hashes

    def _hashes(self, level: int, number: int) -> list[bytes]:
        data, size = self._file(level, number), HASH_BYTES * self._width(level, number)
        if len(data) < size:
            raise UnprovenError(f"{self._path(level, number)} has been altered")
        return [data[at : at + HASH_BYTES] for at in range(0, size, HASH_BYTES)]

    def _file(self, level: Level, number: int) -> bytes:
        if not self._width(level, number):
            return b""
        path = self._path(level, number)
        # A partial file is deleted once the full one is there, which begins with the same bytes.
        for each in dict.fromkeys([path, tile_path(level, number)]):
            if (data := self._read(each)) is not None:
                return data
        raise UnprovenError(f"{path} is missing")

    def _path(self, level: Level, number: int) -> str:
        return tile_path(level, number, self._width(level, number))

    def _width(self, level: Level, number: int) -> int:
        return min(WIDTH, _count(level, self.size) - WIDTH * number)


class Edge:
    """The partial tiles and bundle of a tree, which are all that it takes to append to it."""

    def __init__(self, tiles: Tiles | None = None) -> None:
        self.size = tiles.size if tiles else 0
        self._partial = [list(hashes) for hashes in tiles.partial] if tiles else []
        self._entries = tiles.bundle(self.size // WIDTH) if tiles and self.size % WIDTH else []

    @property
    def root(self) -> bytes:
        return _root_above(self._partial)

    def append(self, entries: Iterable[bytes]) -> Files:
        """Adds the entries, and returns the files that they have made full."""
        files = {}
        for entry in entries:
            self._entries.append(entry)
            self.size += 1
            if len(self._entries) == WIDTH:
                files[tile_path("entries", self.size // WIDTH - 1)] = _bundle(self._entries)
                self._entries = []
            self._add(0, leaf_hash(entry), files)
        return files

    def partial_files(self, old_size: int = 0) -> Files:
        """The partial files that a checkpoint needs, less those that one of `old_size` had."""
        parts: dict[Level, bytes] = {"entries": _bundle(self._entries)}
        parts |= {level: b"".join(hashes) for level, hashes in enumerate(self._partial)}
        return {
            tile_path(level, *divmod(_count(level, self.size), WIDTH)): data
            for level, data in parts.items()
            if data and _count(level, self.size) != _count(level, old_size)
        }

    def _add(self, level: int, digest: bytes, files: Files) -> None:
        if level == len(self._partial):
            self._partial.append([])
        hashes = self._partial[level]
        hashes.append(digest)
        if len(hashes) == WIDTH:
            files[tile_path(level, _count(level, self.size) // WIDTH - 1)] = b"".join(hashes)
            self._partial[level] = []
            self._add(level + 1, root_of(hashes), files)


def _levels(size: int) -> int:
    return -(-size.bit_length() // _HEIGHT)


def _count(level: Level, size: int) -> int:
    """How many hashes, or entries, a tree of this size has at the level."""
    return size if level == "entries" else size >> _HEIGHT * level


def _root_above(partial: Iterable[Sequence[bytes]]) -> bytes:
    below: list[bytes] = []
    for hashes in filter(None, partial):
        below = [root_of([*hashes, *below])]
    return root_of(below)


def _bundle(entries: Iterable[bytes]) -> bytes:
    return b"".join([len(entry).to_bytes(2) + entry for entry in entries])


def _unbundle(data: bytes) -> list[bytes]:
    entries, end = [], 0
    while end < len(data):
        start = end + 2
        end = start + int.from_bytes(data[end:start])
        entries.append(data[start:end])
    return entries
