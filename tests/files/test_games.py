from fractions import Fraction
from pathlib import Path

import pytest

from worker.core.errors import FairsettleError
from worker.core.games.catalog import builtin_games
from worker.files.games import load_games

EXAMPLES = Path(__file__).parents[2] / "examples" / "games"
TEXT = (EXAMPLES / "keno40.v1.toml").read_text()


def test_no_folder_gives_the_built_in_games():
    assert load_games(None) == builtin_games()


def test_the_examples_return_what_the_built_in_games_do():
    games = load_games(EXAMPLES)
    assert list(games) == [*builtin_games(), "bingo30.v1", "keno40.v1"]
    for game in games.values():
        assert all(abs(t.rtp - Fraction("0.9666")) <= Fraction("0.0025") for t in game.tables())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "Mine.TOML").write_text("# Café\n" + TEXT, encoding, newline=newline)
    assert load_games(tmp_path)["keno40.v1"].tables() == load_games(EXAMPLES)["keno40.v1"].tables()


def test_a_mounted_config_map_and_an_editors_litter(tmp_path):
    (tmp_path / "..2026_01_31").mkdir()
    (tmp_path / "..2026_01_31/keno.toml").write_text(TEXT)
    (tmp_path / "..data").symlink_to("..2026_01_31")
    (tmp_path / "keno.toml").symlink_to("..data/keno.toml")
    (tmp_path / ".#keno.toml").symlink_to("nowhere")
    for name in ("._keno.toml", "keno.toml~", "README.md"):
        (tmp_path / name).write_bytes(b"\0\5")
    assert list(load_games(tmp_path)) == [*builtin_games(), "keno40.v1"]


def test_an_id_may_be_repeated_only_with_the_same_rules(tmp_path):
    (tmp_path / "a.toml").write_text(TEXT)
    (tmp_path / "b.toml").write_text("# A copy\n" + TEXT)
    assert "keno40.v1" in load_games(tmp_path)
    (tmp_path / "b.toml").write_text(TEXT.replace("3.87", "3.8"))
    with pytest.raises(FairsettleError, match=r"b\.toml: 'keno40.v1' is also the id of .*a\.toml"):
        load_games(tmp_path)
    (tmp_path / "b.toml").write_text(TEXT.replace("keno40", "keno80"))
    with pytest.raises(FairsettleError, match="a built-in game"):
        load_games(tmp_path)


def test_what_cannot_be_read_is_never_skipped(tmp_path):
    with pytest.raises(FairsettleError, match="absent: cannot be read as a folder"):
        load_games(tmp_path / "absent")
    (tmp_path / "b.toml").symlink_to("nowhere")
    with pytest.raises(FairsettleError, match=r"b\.toml: cannot be read"):
        load_games(tmp_path)
    (tmp_path / "a.toml").write_text(TEXT + "#" * 2**20)
    with pytest.raises(FairsettleError, match=r"a\.toml: is too long"):
        load_games(tmp_path)
