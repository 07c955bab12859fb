"""Proofs as text: c2sp.org/tlog-proof for an entry, and a request to a c2sp.org/tlog-witness."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from worker.core.transparency.notes import NUMBER, Checkpoint, Key, from_base64, to_base64
from worker.core.transparency.tree import HASH_BYTES, UnprovenError, is_included

_HEADER = "c2sp.org/tlog-proof@v1"
_PROOF = re.compile(rf"{re.escape(_HEADER)}\nindex ({NUMBER})\n((?:\S+\n){{0,63}})\n(.*)", re.S)


class Proven(NamedTuple):
    index_in_log: int
    checkpoint: Checkpoint


def write_proof(index: int, hashes: Iterable[bytes], checkpoint: Checkpoint) -> str:
    return f"{_HEADER}\nindex {index}\n{_lines(hashes)}\n{checkpoint}"


def check_proof(text: str, entry: bytes, key: Key) -> Proven:
    """Raises unless the text proves that the log with this key has the entry."""
    if not (match := _PROOF.fullmatch(text)):
        raise UnprovenError("the proof cannot be read")
    index, hashes = int(match[1]), list(map(from_base64, match[2].split()))
    checkpoint = Checkpoint.read(match[3], key)
    if any(len(each) != HASH_BYTES for each in hashes) or not is_included(
        entry, index, hashes, checkpoint.size, checkpoint.root
    ):
        raise UnprovenError("the proof does not lead from the entry to the checkpoint")
    return Proven(index, checkpoint)


def witness_request(old_size: int, hashes: Iterable[bytes], checkpoint: Checkpoint) -> str:
    return f"old {old_size}\n{_lines(hashes)}\n{checkpoint}"


def _lines(hashes: Iterable[bytes]) -> str:
    return "".join(f"{to_base64(each)}\n" for each in hashes)
