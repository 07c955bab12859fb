"""A file of players to erase is read exactly, or refused."""

import pytest

from worker.files.players import read_players
from worker.files.source import FileError


def read(tmp_path, text, wallet_id="main"):
    (path := tmp_path / "players").write_text(text, newline="")
    return read_players(str(path), wallet_id, 3)


@pytest.mark.parametrize(
    ("text", "wallet_id", "lines"),
    [
        ("\ufeffPlayer ID\r\n007\r\n\r\n ü-1 \r\n007\r\n", "a", {("a", "007"): 2, ("a", "ü-1"): 4}),
        ("player_id;\n7;\n", "a", {("a", "7"): 2}),
        ("wallet;player\na;7\nb;7\n", None, {("a", "7"): 2, ("b", "7"): 3}),
        ('{"player_id": "1.0"}\n{"player_id": 7}\n', "a", {("a", "1.0"): 1, ("a", "7"): 2}),
    ],
)
def test_each_player_is_read_once_with_the_first_line(tmp_path, text, wallet_id, lines):
    assert read(tmp_path, text, wallet_id) == lines


@pytest.mark.parametrize(
    "cell", ["1.23E+15", "17.0", '"1,234"', "'007", '"=""007"""', "#N/A", "p\u200b-1", "p\ufffd"]
)
def test_an_id_that_a_spreadsheet_may_have_altered_is_refused(tmp_path, cell):
    with pytest.raises(FileError, match="line 3: player_id looks altered"):
        read(tmp_path, f"player_id\np-1\n{cell}\n")


@pytest.mark.parametrize(
    ("text", "wallet_id", "problem"),
    [
        ("p-1\np-2\n", "a", "add a first line: player_id"),
        ("```\nplayer_id\np-1\n```\n", "a", "line 4: player_id is a Markdown fence"),
        ("player_id\n", "a", "holds no players"),
        ("player_id\np-1\n", None, "line 2: wallet_id is missing"),
        ("player_id,wallet_id\np-1,b\n", "a", "line 2: wallet_id is not that of --wallet"),
        ("player_id\np-1,p-2\n", "a", "line 2: the row has more cells"),
        ("player_id\n1\n2\n3\n4\n", "a", "line 5: one run erases at most 3 players"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, wallet_id, problem):
    with pytest.raises(FileError, match=problem):
        read(tmp_path, text, wallet_id)
