"""A small public log in memory, with witnesses, from which the page's tests take proofs."""

from tests.core.transparency.cosigner import Cosigner
from worker.core.transparency.entries import LogKeys
from worker.core.transparency.proofs import write_proof
from worker.core.transparency.tiles import Edge, Tiles

KEYS = LogKeys("example.com/log", bytes(32))
KEY = KEYS.signer.key


WITNESSES = [Cosigner(number) for number in (1, 2, 3)]


class Log:
    def __init__(self, entries, cosignings=()):
        """A cosigning is a witness and the arguments of its `cosign`."""
        self._entries, edge = list(entries), Edge()
        files = edge.append(self._entries) | edge.partial_files()
        self._tiles = Tiles(edge.size, edge.root, files.get)
        self._checkpoint = KEYS.signer.sign(edge.size, edge.root)
        for witness, *times in cosignings:
            self._checkpoint = witness.cosign(self._checkpoint, *times)

    def proof(self, entry):
        index = self._entries.index(entry)
        return write_proof(index, self._tiles.inclusion(index), self._checkpoint)
