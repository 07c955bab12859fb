"""Tessera's client and fsck, and Go's libraries, read our log as they would any other."""

import shutil

import pytest

from tests.harness.public_log import (
    ORIGIN,
    await_logged,
    checkpoint,
    entries,
    keep_log,
    log_key,
    receipt,
)
from tests.harness.witness import RefusedError
from worker.core.transparency.notes import Signer, to_base64
from worker.core.transparency.tiles import Edge, Tiles, outgrown

SIGNER = Signer(ORIGIN, bytes(32))
KEY = str(SIGNER.key)
SIZES = 1, 255, 256, 257, 1000, 65_535, 65_536, 65_537, 70_000


def entry(index):
    return f"entry {index}".encode()


def grow(folder, sizes):
    """Publishes a log at each of the sizes in turn, and yields its checkpoint."""
    edge = Edge()
    for size in sizes:
        old_size = edge.size
        files = edge.append(map(entry, range(old_size, size))) | edge.partial_files(old_size)
        signed = SIGNER.sign(size, edge.root)
        for path, data in (files | {"checkpoint": str(signed).encode()}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        for path in outgrown(old_size, size):
            shutil.rmtree(folder / path)
        yield signed


def test_a_workers_log_and_receipts_are_accepted(go_client, site):
    folder = keep_log(site)
    site.seat(3)
    worker = site.start_worker()
    bets = site.place(site.wallet.bets(100))
    site.drain()
    own, kept, key = receipt(worker, bets[7]["bet_id"]), checkpoint(folder), log_key(site)
    site.place(site.wallet.bets(500))
    site.drain()
    await_logged(site)

    logged = list(map(to_base64, entries(folder)))
    assert go_client.fsck(folder, key) == len(logged) == 604
    assert go_client.follow(folder, key, kept, range(604))["entries"] == logged
    for part in (own, own["commitment"], own["begun"], receipt(worker, bets[-1]["bet_id"])):
        found = go_client.check_proof(part["proof"], part["entry"], key)
        assert (logged[found["index"]], found["text"]) == (part["entry"], part["proof"])
    with pytest.raises(RefusedError, match="does not match expected root"):
        go_client.check_proof(own["proof"], own["commitment"]["entry"], key)
    with pytest.raises(RefusedError, match="failed to verify signatures"):
        go_client.check_proof(own["proof"], own["entry"], KEY)


def test_a_log_is_accepted_as_it_grows_to_three_levels_and_the_proofs_are_ours(go_client, tmp_path):
    folder, earlier = tmp_path / "log", []
    for last in grow(folder, SIZES):
        assert go_client.fsck(folder, KEY) == last.size
        tiles = Tiles(last.size, last.root, lambda path: (folder / path).read_bytes())
        indexes = [size - 1 for size in SIZES if size <= last.size]
        earlier.append(last)
        for old in earlier:
            found = go_client.follow(folder, KEY, old, indexes)
            assert found["consistency"] == list(map(to_base64, tiles.consistency(old.size)))
        assert found["entries"] == [to_base64(entry(index)) for index in indexes]
        assert found["inclusion"] == [list(map(to_base64, tiles.inclusion(i))) for i in indexes]


def test_an_altered_file_or_history_is_refused(go_client, tmp_path):
    _, last = grow(folder := tmp_path / "log", (300, 1000))
    for path, proved_by_it in {
        "tile/entries/001": 511,
        "tile/entries/003.p/232": 999,
        "tile/0/001": 510,
        "tile/1/000.p/3": 0,
    }.items():
        sound = (folder / path).read_bytes()
        (folder / path).write_bytes(sound[:-1] + bytes([sound[-1] ^ 1]))
        with pytest.raises(RefusedError, match=r"refused: failed: .*tile/"):
            go_client.fsck(folder, KEY)
        with pytest.raises(RefusedError, match="does not match expected root"):
            go_client.follow(folder, KEY, last, [proved_by_it])
        (folder / path).write_bytes(sound)
    assert go_client.fsck(folder, KEY) == 1000
    with pytest.raises(RefusedError, match="does not match expected root"):
        go_client.follow(folder, KEY, SIGNER.sign(300, bytes(32)))
