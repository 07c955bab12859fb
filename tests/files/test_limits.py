"""A small gzip can hold gigabytes. No reader may keep more of one than its limit."""

import gzip
import json
import tracemalloc
from contextlib import contextmanager

import pytest

from worker.core.errors import FairsettleError
from worker.core.games.catalog import builtin_games
from worker.core.games.definition import parse_rules
from worker.files.amounts import AmountFormat
from worker.files.dump import read_dump
from worker.files.games import read_rules
from worker.files.messages import read_messages
from worker.files.played import read_exported
from worker.files.position import read_position
from worker.files.seeds import read_seeds

MIB = 2**20
HEADER = b"server_seed,player_id,stake,payout\n"
ROW = b'{"server_seed": "s", "player_id": "p", "stake": 1, "payout": 0}\n'
BINGO = builtin_games()["bingo75.v1"].definition


def packed(before, filler, after=b"", mebibytes=3072):
    """Gzips that are joined unpack as one."""
    block = gzip.compress(filler * (MIB // len(filler)))
    return gzip.compress(before) + block * mebibytes + gzip.compress(after)


@contextmanager
def small_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 64 * MIB
    finally:
        tracemalloc.stop()


def played(path):
    return (row.played for row in read_exported(path, {}, AmountFormat()))


@pytest.mark.parametrize("read", [read_seeds, played])
@pytest.mark.parametrize(
    ("before", "filler", "problem"),
    [
        (b"", b"x", "line 1: .* 1 MiB"),
        (b"", b"a," * 300_000 + b"\n", "line 1: .* 1 MiB"),
        (HEADER, b"x", "line 2: .* 1 MiB"),
        (HEADER, b",", "line 2: .* 1 MiB"),
        (HEADER, b'"\n",', "line 2: .* 1 MiB"),
        (ROW + b'{"a": "', b"x", "line 2: .* 1 MB"),
        (ROW, b" ", "line 1: .* 8 MiB"),
        (ROW, b"[", "line 1: .* 8 MiB"),
        (ROW + b"#", b"x", "line 1: .* 8 MiB"),
    ],
    ids=["title", "titles", "cell", "cells", "quoted lines", "value", "gap", "brackets", "remark"],
)
def test_an_endless_row_is_refused(saved, read, before, filler, problem):
    path = saved(packed(before, filler))
    with small_memory(), pytest.raises(FairsettleError, match=problem):
        list(read(path))


def test_an_endless_line_of_an_archive_is_refused(saved):
    path = saved(packed(b'% a remark\n{"payload": "', b"x"))
    with small_memory(), pytest.raises(FairsettleError, match=r"line 2: .* 8 MiB"):
        list(read_dump(path, "bets"))


def test_an_endless_game_or_position_is_refused(saved):
    path = saved(packed(b"", b" "))
    with small_memory(), pytest.raises(FairsettleError, match="256 KiB"):
        read_rules(path)
    with small_memory(), pytest.raises(FairsettleError, match="8 MiB"):
        read_position(path, builtin_games().get)


@pytest.mark.parametrize(("end", "filler"), [(b"\n", b"x"), (b"\r", b"x"), (b"\r\n", b"\r")])
def test_a_huge_message_is_cut_and_takes_no_neighbour(saved, end, filler):
    path = saved(packed(b"{}" + end + b"[", filler, b"]" + end + b"{}", mebibytes=100))
    with small_memory():
        assert [len(message) for message in read_messages(path)] == [2, 8 * MIB + 1, 2]


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("excess", [0, 1, 2, 3])
def test_a_message_is_whole_up_to_the_limit(saved, end, excess):
    path = saved(end.join([b"{}", b"x" * (8 * MIB + excess), b"{}"]))
    assert [len(message) for message in read_messages(path)] == [2, 8 * MIB + bool(excess), 2]


@pytest.mark.parametrize("extra", [lambda text: {"type": text}, lambda text: {text: 1}])
def test_what_is_ignored_in_a_row_is_not_kept(saved, extra):
    rows = (json.loads(ROW) | extra(f"{n}\U0001f3b2" + "x" * 500_000) for n in range(50))
    path = saved("\n".join(map(json.dumps, rows)))
    with small_memory():
        assert len(list(played(path))) == 50


def test_a_huge_key_of_a_position_is_ignored(saved):
    path = saved(json.dumps({"game": "keno80.v1", "picks": [1], "drawn": [], "x" * 3 * MIB: 1}))
    with small_memory():
        assert read_position(path, builtin_games().get)


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "[[{}]]", "x = {{{} = 1}}"])
@pytest.mark.parametrize("part", ["a.", "a\t. ", '"\\"".', "'#'."])
def test_a_key_of_dots_is_refused_before_it_is_parsed(line, part):
    with pytest.raises(FairsettleError, match=r"game\.toml, line 2: .* 64 parts"):
        parse_rules("\n" + line.format(part * 30_000 + "a"), "game.toml")


def test_dots_in_an_id_or_a_comment_are_not_a_key():
    id = "a." * 63 + "aa"
    assert parse_rules(BINGO.replace("bingo75.v1", id) + "#" + "." * 200, "game.toml").id == id


def test_a_header_wider_than_a_spreadsheet_is_refused(saved):
    """Each short row would be filled out to its width."""
    with pytest.raises(FairsettleError, match=r"line 1: .* 16,384 columns"):
        list(played(saved("stake,payout" + ",a" * 16_383 + "\n1,0\n")))


@pytest.mark.parametrize(
    ("before", "filler", "problem"),
    [
        (b'{"note": "', b"x", "8 MiB"),
        (b'{"rows": [{"a": [', b"0,", "over 1 MB"),
        (b'{"rows": [', b"[", "nests too deeply"),
        (b"", b'{"a":', "nests too deeply"),
    ],
)
def test_an_endless_value_inside_an_object_is_refused(saved, before, filler, problem):
    path = saved(packed(before, filler))
    with small_memory(), pytest.raises(FairsettleError, match=problem):
        list(played(path))


def test_rows_inside_an_object_are_streamed(saved):
    row = b'{"stake": 1, "payout": 0, "note": "' + b"x" * 100_000 + b'"},'
    path = saved(packed(b'{"rows": [', row, b'{"stake": 5, "payout": 0}]}', mebibytes=100))
    with small_memory():
        assert sum(row.stake_minor for row in played(path)) == 1005
