"""Compares tickets' payouts with their draws' published balls and prizes.

It shares no code with `decide` or `Result`, so one mistake cannot be in both.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from worker.core.draws.record import Draw
from worker.core.draws.result import Result
from worker.core.events.answers import Payout, Verdict
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.settlement.amounts import wrong_amount


class Published:
    """What a settled draw's record says that a ticket has won."""

    def __init__(self, draw: Draw, rules: Game | Hall) -> None:
        self.balls = draw.balls or []
        self._called = frozenset(self.balls)
        self._tables = (
            {} if isinstance(rules, Hall) else {t.spots: t.pay100 for t in rules.tables()}
        )
        self._won: Counter[int] = Counter()
        for stage in draw.stages:
            for place, card in enumerate(stage.winners):
                sharers = len(stage.winners)
                self._won[card] += (int(stage.prize_minor) + sharers - 1 - place) // sharers

    def owed(self, number: int, cards: int, stake_minor: str, picks: Sequence[int]) -> int:
        if not self._tables:
            return sum([self._won.get(card, 0) for card in range(number, number + cards)])
        hits = len(self._called.intersection(picks))
        return int(stake_minor) * self._tables[len(picks)][hits] // 100

    def owed_for(self, payout: Payout) -> int:
        cards = len(payout.outcome.cards or ())
        return self.owed(payout.nonce, cards, payout.stake_minor, payout.picks or ())


def require_published_amounts(verdicts: Iterable[Verdict], results: Mapping[str, Result]) -> None:
    """Raises unless each payout of these draws has the balls and the amount of its record."""
    records = {name: Published(result.draw, result.rules) for name, result in results.items()}
    for payout in verdicts if records else ():
        if isinstance(payout, Payout) and (record := records.get(payout.draw_id or "")):
            right = record.owed_for(payout), record.balls
            if (int(payout.amount_minor), payout.outcome.balls) != right:
                raise wrong_amount(payout.source, "its draw's published balls and prizes")
