"""Which of a keno game's tables each audited round was played on."""

from collections.abc import Iterable, Iterator

from worker.core.games.catalog import Game
from worker.files.played import Exported
from worker.files.source import FileError


def with_spots(
    file: str, rows: Iterable[Exported], game: Game, default: int | None
) -> Iterator[Exported]:
    """Yields the rows with `spots` filled in, and raises if the game has no table for one."""
    known = [table.spots for table in game.tables()]
    default = default or (known[0] if len(known) == 1 else None)
    lone_numbers = others = False
    for exported in rows:
        row = exported.played
        spots = default if row.spot_count is None else row.spot_count
        if not spots:
            problem = (
                f"{game.id} needs each round's picks; write their count under spots, or the "
                "numbers under picks, or give --spots for the whole file"
            )
            raise FileError(file, row.line, problem)
        if spots not in known:
            problem = f"{game.id} has no table for {spots} spots; check --game and the column"
            raise FileError(file, row.line, problem)
        if row.spots is None and row.picks == 1 and row.kind != "payout" and default != 1:
            lone_numbers = True
        else:
            others = True
        yield exported._replace(played=row._replace(spots=spots))
    # The picks column may really hold counts. Reading those as one-number bets would make an honest
    # game look rigged.
    if lone_numbers and not others:
        problem = (
            "picks holds a single number in every row; give --spots-column if that is a count, "
            "or --spots 1 if it is the number picked"
        )
        raise FileError(file, None, problem)
