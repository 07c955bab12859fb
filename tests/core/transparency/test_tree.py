"""The tree and its tiles, against published values and plain code."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.transparency import plain
from worker.core.transparency.entries import BLOCK, Kind, make_entry, span_entry, time_of
from worker.core.transparency.periods import entries_of
from worker.core.transparency.tiles import Edge, Tiles, outgrown, tile_path
from worker.core.transparency.tree import UnprovenError, is_included, leaf_hash, root_of

RFC_6962 = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657"]
RFC_6962.append("606162636465666768696a6b6c6d6e6f")


def numbered(count):
    return [b"entry %d" % number for number in range(count)]


def written(entries):
    edge = Edge()
    files = edge.append(entries) | edge.partial_files()
    return files, Tiles(edge.size, edge.root, files.get)


@pytest.fixture(scope="module")
def large():
    return written(numbered(70_000))


def test_the_root_of_rfc_6962s_leaves():
    leaves = list(map(bytes.fromhex, RFC_6962))
    expected = "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"
    assert root_of(list(map(leaf_hash, leaves))).hex() == expected
    assert written(leaves)[1].root.hex() == plain.root(leaves).hex() == expected


def test_seventy_thousand_entries_have_the_reference_root_and_the_specs_tiles(large):
    files, tiles = large
    assert base64.b64encode(tiles.root) == b"o5IPun8jmgcam9EHIfE0Gt3vuu3ttBx+JEN6nRa98Ao="
    hashes = {path: len(data) // 32 for path, data in files.items() if "entries" not in path}
    assert hashes == {f"tile/0/{n:03}": 256 for n in range(273)} | {
        **{"tile/0/273.p/112": 112, "tile/1/000": 256},
        **{"tile/1/001.p/17": 17, "tile/2/000.p/1": 1},
    }
    assert files["tile/entries/273.p/112"].startswith(b"\0\x0bentry 69888\0\x0bentry 69889")


@pytest.mark.parametrize("at", [1, 255, 256, 65_535, 65_536, 65_537, 69_999])
def test_proofs_across_levels_are_rfc_6962s(large, at):
    entries, (_, tiles) = numbered(70_000), large
    assert tiles.inclusion(at) == plain.path(at, entries)
    assert tiles.consistency(at) == plain.subproof(at, entries)
    assert tiles.extends(at, plain.root(entries[:at]))


def test_paths_of_large_numbers():
    assert tile_path(0, 1234067) == "tile/0/x001/x234/067"
    assert tile_path("entries", 1000, 5) == "tile/entries/x001/000.p/5"


@given(st.lists(st.integers(1, 400), min_size=1, max_size=5), st.data())
def test_a_tree_grown_in_any_steps_from_its_files_is_the_plain_tree(steps, data):
    entries, files, tiles = numbered(sum(steps)), {}, None
    checkpoints = []
    for step in steps:
        edge = Edge(tiles)
        old_size = edge.size
        files |= edge.append(entries[old_size : old_size + step]) | edge.partial_files(old_size)
        gone = tuple(f"{folder}/" for folder in outgrown(old_size, edge.size))
        files = {path: content for path, content in files.items() if not path.startswith(gone)}
        tiles = Tiles(edge.size, edge.root, files.get)
        checkpoints.append((edge.size, edge.root))
    assert tiles.root == plain.root(entries)
    assert {path.partition(".p/")[0] for path in files if ".p/" in path}.isdisjoint(files)
    for size, root in checkpoints:  # a reader with an older checkpoint loses nothing
        assert list(Tiles(size, root, files.get).entries(range(size))) == entries[:size]
        assert tiles.extends(size, root)
        assert not tiles.extends(size, root[::-1])
        assert tiles.consistency(size) == plain.subproof(size, entries)
    index = data.draw(st.integers(0, len(entries) - 1))
    proof = tiles.inclusion(index)
    assert proof == plain.path(index, entries)
    assert is_included(entries[index], index, proof, tiles.size, tiles.root)
    assert not is_included(entries[index], index + 1, proof, tiles.size, tiles.root)
    assert not is_included(b"another", index, proof, tiles.size, tiles.root)


@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_no_altered_file_is_believed(harm):
    files, tiles = written(numbered(600))
    for path, data in files.items():
        harmed = {"flip": data[:-1] + bytes([data[-1] ^ 1]), "cut": data[:-1], "delete": None}
        with pytest.raises(UnprovenError):
            list(Tiles(600, tiles.root, (files | {path: harmed[harm]}).get).entries(range(600)))


def dated_log(second_span=range(2000, 2001)):
    """Three blocks, of the seconds 1000, 2000 and 3000. The last is partial, with a late entry."""

    def dated(second, count):
        return [make_entry(Kind.VERDICT, time_of(second))] * count

    return written(
        [
            *(*dated(1000, BLOCK - 1), span_entry(range(1000, 1001))),
            *(*dated(2000, BLOCK - 2), *dated(2005, 1), span_entry(second_span)),
            *(*dated(3000, 5), *dated(2001, 1)),
        ]
    )


def test_a_period_is_found_without_reading_other_blocks():
    files, tiles = dated_log(range(2000, 2006))
    read = []
    counted = Tiles(tiles.size, tiles.root, lambda path: read.append(path) or files.get(path))
    found = [index for index, _ in entries_of(counted, range(2001, 2010))]
    assert found == [2 * BLOCK - 2, 2 * BLOCK + 5]
    assert "tile/entries/000" not in read


def test_a_block_that_is_dated_falsely_is_found_when_it_is_read():
    with pytest.raises(UnprovenError, match="dates its block falsely"):
        list(entries_of(dated_log()[1], range(2**32)))
