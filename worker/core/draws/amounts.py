"""Compares tickets' payouts with their draws' published balls and prizes.

It shares no code with `decide` or `Result`, so one mistake cannot be in both. The exception is
the cut of a capped draw, which it only holds to the table. `result.play` holds it to the cap.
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

    def __init__(self, draw: Draw, rules: Game | Hall, cut: Mapping[int, int]) -> None:
        """`cut` has the amounts of the tickets that the cap cut, by their numbers."""
        self._cut = cut
        self.balls = draw.balls or []
        self._called = frozenset(self.balls)
        self._tables = (
            {} if isinstance(rules, Hall) else {t.spots: t.pay100 for t in rules.tables()}
        )
        self._won: Counter[int] = Counter()
        prizes = [(int(stage.prize_minor), stage.winners) for stage in draw.stages]
        jackpot = [(draw.jackpot_paid_minor, winners) for _, winners in prizes[-1:]]
        for prize, winners in prizes + jackpot:
            for place, card in enumerate(winners):
                self._won[card] += (prize + len(winners) - 1 - place) // len(winners)

    def owed(self, number: int, cards: int, stake_minor: str, picks: Sequence[int]) -> int:
        if not self._tables:
            return sum([self._won.get(card, 0) for card in range(number, number + cards)])
        hits = len(self._called.intersection(picks))
        in_full = int(stake_minor) * self._tables[len(picks)][hits] // 100
        return min(in_full, self._cut.get(number, in_full))

    def owed_for(self, payout: Payout) -> int:
        cards = len(payout.outcome.cards or ())
        return self.owed(payout.nonce, cards, payout.stake_minor, payout.picks or ())


def require_published_amounts(verdicts: Iterable[Verdict], results: Mapping[str, Result]) -> None:
    """Raises unless each payout of these draws has the balls and the amount of its record."""
    records = {name: Published(each.draw, each.rules, each.cut) for name, each in results.items()}
    for payout in verdicts if records else ():
        if isinstance(payout, Payout) and (record := records.get(payout.draw_id or "")):
            right = record.owed_for(payout), record.balls
            if (int(payout.amount_minor), payout.outcome.balls) != right:
                raise wrong_amount(payout.source, "its draw's published balls and prizes")
