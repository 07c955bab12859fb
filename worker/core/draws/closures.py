"""What closing a game means for its draws.

A draw is cancelled if its game was closed, for every wallet, at any moment of its sale. That is
read from the operators' log. So a worker can finish what `games close` could not, even after the
draw's closing time or `games open`: the choice was made before anyone could know the balls.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from worker.core.draws.record import Draw
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.core.events.log_entry import Action, LogEntry, reading

CLOSURE_ACTIONS = Action.GAMES_CLOSE, Action.GAMES_OPEN
GAME_CLOSED = "an operator closed its game"


class Closures:
    """When each game has been closed for every wallet."""

    def __init__(self, log: Iterable[LogEntry] = ()) -> None:
        """The log must have its oldest entry first."""
        self._spans: defaultdict[str, list[tuple[datetime, datetime]]] = defaultdict(list)
        for entry in log:
            if entry.action not in CLOSURE_ACTIONS:
                continue
            with reading(entry):
                game, wallet_id = entry.subject["game"], entry.subject["wallet_id"]
            if wallet_id is not None:
                continue
            if entry.action == Action.GAMES_CLOSE and not self.is_closed(game):
                self._spans[game].append((entry.at, LATEST_TIME))
            elif entry.action == Action.GAMES_OPEN and self.is_closed(game):
                self._spans[game][-1] = self._spans[game][-1][0], entry.at

    def __bool__(self) -> bool:
        return bool(self._spans)

    def open_since(self, game: str) -> datetime:
        """When the game was last opened again. It is the end of time while the game is closed."""
        return self._spans[game][-1][1] if game in self._spans else EARLIEST_TIME

    def is_closed(self, game: str) -> bool:
        return self.open_since(game) == LATEST_TIME

    def cancel(self, draw: Draw, sale_ends_at: datetime) -> bool:
        """Whether the game was closed at any moment of the draw's sale."""
        spans = self._spans.get(draw.game, ())
        return any(start < sale_ends_at and end > draw.opened_at for start, end in spans)
