"""Games that an operator defines, one to a TOML file."""

from pathlib import Path

from worker.core.games.catalog import Game, builtin_rules, solo_games
from worker.core.games.definition import parse_rules
from worker.core.games.hall import Hall
from worker.files.source import FileError, open_text

_MAX_CHARACTERS = 256 * 1024


def load_games(folder: Path | None) -> dict[str, Game]:
    """The built-in games and those in `folder`, by id. Halls are left out."""
    return solo_games(load_rules(folder))


def load_rules(folder: Path | None) -> dict[str, Game | Hall]:
    """The built-in games and halls, and those in `folder`, by id."""
    games = builtin_rules()
    origins = dict.fromkeys(games, "a built-in game")
    for path in _game_files(folder) if folder else ():
        game = read_rules(str(path))
        origin = origins.setdefault(game.id, str(path))
        if games.setdefault(game.id, game).definition != game.definition:
            problem = f"{game.id!r} is also the id of {origin}, with other rules; choose a new id"
            raise FileError(str(path), None, problem)
    return games


def read_rules(path: str) -> Game | Hall:
    return parse_rules(_read_text(path), path)


def _read_text(path: str) -> str:
    with open_text(path) as (_, stream):
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise FileError(path, None, "is too long for a game, at over 256 KiB; give its TOML file")
    # TOML knows LF and CRLF, but not a CR by itself.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _game_files(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        problem = f"cannot be read as a folder of games: {error.strerror}"
        raise FileError(str(folder), None, problem) from None
    # Editors' lock files, macOS's `._` twins and Kubernetes' `..data` links all start with a dot.
    return [p for p in paths if p.suffix.lower() == ".toml" and not p.name.startswith(".")]
