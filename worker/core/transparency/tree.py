"""RFC 6962's Merkle tree: its hashes, and which subtrees make up a proof."""

from collections.abc import Sequence
from hashlib import sha256

from worker.core.errors import FairsettleError

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()


class UnprovenError(FairsettleError):
    """A checkpoint, tile, proof or receipt does not show what it claims."""


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\0" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def root_of(hashes: Sequence[bytes]) -> bytes:
    """The root above these leaves. They may also be full subtrees of one size, and one smaller."""
    while len(hashes) > 1:
        odd = hashes[-1:] if len(hashes) % 2 else ()
        hashes = [*map(node_hash, hashes[::2], hashes[1::2]), *odd]
    return hashes[0] if hashes else EMPTY_ROOT


def halves(leaves: range) -> tuple[range, range]:
    """Splits two or more leaves as the tree does: the left has the largest power of two."""
    middle = leaves.start + (1 << (leaves.stop - leaves.start - 1).bit_length() - 1)
    return range(leaves.start, middle), range(middle, leaves.stop)


def inclusion_path(index: int, size: int) -> list[range]:
    """The subtrees whose hashes prove one leaf, from the leaf upwards."""
    path, leaves = [], range(size)
    while leaves.stop - leaves.start > 1:
        left, right = halves(leaves)
        leaves, other = (left, right) if index < left.stop else (right, left)
        path.append(other)
    return path[::-1]


def consistency_path(old_size: int, size: int) -> list[range]:
    """The subtrees whose hashes prove that a tree only grew from `old_size`."""
    if not 0 < old_size < size:
        return []
    path, leaves = [], range(size)
    while leaves.stop != old_size:
        left, right = halves(leaves)
        leaves, other = (left, right) if old_size <= left.stop else (right, left)
        path.append(other)
    if leaves.start:  # otherwise it is the old tree, whose root the reader has
        path.append(leaves)
    return path[::-1]


def is_included(entry: bytes, index: int, hashes: Sequence[bytes], size: int, root: bytes) -> bool:
    if not 0 <= index < size or len(path := inclusion_path(index, size)) != len(hashes):
        return False
    node = leaf_hash(entry)
    for other, digest in zip(path, hashes, strict=True):
        node = node_hash(digest, node) if other.start < index else node_hash(node, digest)
    return node == root
