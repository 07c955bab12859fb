"""From a closed draw to its balls, its winners, and what each ticket is paid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate

from msgspec.structs import replace

from worker.core.draws.beacon import Round
from worker.core.draws.caps import cut_amounts, share_kept
from worker.core.draws.jackpots import play_pot
from worker.core.draws.record import (
    Draw,
    Entry,
    StageResult,
    State,
    are_in_order,
    digest_of,
    equal_shares,
)
from worker.core.draws.witnessing import is_witnessed
from worker.core.fair.draw import Pool, Scheme, commitment
from worker.core.fair.draw import draw as draw_numbers
from worker.core.fair.hashing import sha256_hex
from worker.core.games.catalog import Game
from worker.core.games.definition import MAX_PAY100
from worker.core.games.hall import Hall
from worker.core.games.hall_odds import room_chance
from worker.core.games.outcome import Outcome
from worker.core.games.shapes import WIDTHS, Cards
from worker.core.money import payout_minor

_CLOCK_ERROR = timedelta(seconds=1)
_TOO_LATE = "it could not close before its beacon round was due"
Rows = list[list[list[int]]]


def close(
    draw: Draw, rules: Game | Hall, entries: Sequence[Entry], players: int, seed: str, now: datetime
) -> Draw:
    """Fixes the list of tickets. A draw that cannot be played fairly is cancelled instead."""
    listed = replace(draw, ticket_count=len(entries), sales_minor=str(_sales(entries)))
    if isinstance(rules, Hall) and players < rules.min_players:
        return cancel(listed, f"it had {players} of the {rules.min_players} players it needs", now)
    if is_too_late(draw, now):
        return cancel(listed, _TOO_LATE, now)
    if not are_in_order(entries):
        return cancel(listed, "a restore of the database left two tickets with one card", now)
    digest = digest_of(entries)
    return replace(
        listed, state=State.CLOSED, closed_at=now, tickets_digest=digest, server_seed=seed
    )


def confirm_close(
    closed: Draw, published: Sequence[Entry], latest: Round | None, now: datetime
) -> Draw:
    """Lets a close stand only if both our clock and the beacon say that the list came in time.

    `now` and the beacon's `latest` round must both be read after the list was published. If the
    draw names witnesses, their proof must say so too.
    """
    beacon = closed.beacon
    if digest_of(published) != closed.tickets_digest:
        because = "its tickets changed after their list was published"
    elif closed.witnessing and not is_witnessed(closed, closed.witnessing):
        because = "its list was not cosigned before its beacon round"
    elif is_too_late(closed, now):
        because = _TOO_LATE
    elif beacon and not (latest and beacon.is_unknown_at(latest)):
        because = "its beacon round may have been out before its list was fixed"
    else:
        dated = beacon and replace(beacon, latest_at_close=latest)
        return replace(closed, closed_at=now, beacon=dated)
    unclosed = replace(closed, closed_at=None, tickets_digest=None, server_seed=None)
    return cancel(unclosed, because, now)


def is_too_late(draw: Draw, now: datetime) -> bool:
    """Whether, by our own clock, the beacon's round may already be known."""
    return draw.beacon is not None and now + _CLOCK_ERROR >= draw.beacon.due_at


def cancel(draw: Draw, because: str, now: datetime) -> Draw:
    changes = {"cancelled_because": because, "prizes_minor": "0", "house_minor": "0"}
    return replace(draw, state=State.CANCELLED, decided_at=now, **changes)


def settle(draw: Draw, rules: Game | Hall, entries: Sequence[Entry], now: datetime) -> Draw:
    """Calls the balls of a closed draw.

    Any beacon must have its signature by now, and any jackpot the pot as its turn found it.
    """
    settled = play(draw, rules, entries, now).draw
    if isinstance(rules, Hall):
        return replace(settled, expected_minor=_hall_mean(settled, rules, entries))
    mean = _keno_mean(rules, entries)
    if draw.prize_cap_minor is None:
        return replace(settled, expected_minor=mean)
    kept = mean * share_kept(rules, entries, int(draw.prize_cap_minor))
    return replace(settled, expected_minor=kept, expected_cut_minor=mean - kept)


def play(draw: Draw, rules: Game | Hall, entries: Sequence[Entry], now: datetime) -> "Result":
    """Works out all of a settled draw's record but its means."""
    signature = draw.beacon.signature if draw.beacon else ""
    if draw.server_seed is None or signature is None:
        raise ValueError("the balls need the draw's seed and its beacon's signature")
    pool = Pool(1, rules.balls, rules.balls if isinstance(rules, Hall) else rules.draws)
    entropy = sha256_hex(f"{draw.tickets_digest}{signature}")
    balls = list(draw_numbers(draw.server_seed, entropy, 0, [pool], Scheme.STAKE))
    sales, cards = _sales(entries), None
    called = replace(draw, state=State.SETTLED, decided_at=now, balls=balls, sales_minor=str(sales))
    if isinstance(rules, Hall):
        cards = deal(rules, draw.server_seed, entries)
        called = _call_hall(called, rules, entries, cards)
    else:
        called = replace(called, stages=[], jackpot=None, guarantees_minor=None)
    result = Result(called, rules, entries, cards)
    paid, pot = sum(map(result.amount_minor, entries)), called.jackpot
    prizes = sum(int(stage.prize_minor) for stage in called.stages) + called.jackpot_paid_minor
    if called.stages and paid != prizes:
        raise ValueError("the winners' amounts do not add up to the prizes")
    if draw.prize_cap_minor and result.cut_minor and paid != int(draw.prize_cap_minor):
        raise ValueError("the amounts that were cut do not add up to the cap")
    growth = int(pot.after_minor) - int(pot.before_minor) if pot else 0
    result.draw = replace(
        called,
        prizes_minor=str(paid),
        house_minor=str(sales - paid - growth),
        cut_minor=draw.prize_cap_minor and str(result.cut_minor),
    )
    return result


def _call_hall(draw: Draw, hall: Hall, entries: Sequence[Entry], cards: Cards) -> Draw:
    """Takes a draw with all its balls, and gives it with those that were called, and its stages."""
    balls, sales = draw.balls or [], int(draw.sales_minor)
    numbers = [n for entry in entries for n in entry.card_numbers]
    money = zip(hall.shares_minor(sales), hall.prizes(sales, draw.currency), strict=True)
    stages, guarantees = [], 0
    for stage, (call, won), (share, prize) in zip(
        hall.stages, hall.winners(cards, balls), money, strict=True
    ):
        winners = [numbers[place] for place in won]
        stages.append(StageResult(stage.name, call, str(prize if won else 0), winners))
        guarantees += prize - share if won else 0
    before = int(draw.jackpot.before_minor) if draw.jackpot else 0
    return replace(
        draw,
        balls=balls[: max(stage.call for stage in stages)],
        stages=stages,
        guarantees_minor=str(guarantees),
        jackpot=hall.jackpot and play_pot(hall.jackpot, before, draw, stages[-1]),
    )


def recompute(draw: Draw, rules: Game | Hall, entries: Sequence[Entry]) -> "Result | None":
    """Recomputes a settled draw. Returns None if its seed, list or beacon fails to verify."""
    beacon = draw.beacon
    if (
        commitment(draw.server_seed or "") != draw.commitment
        or digest_of(entries) != draw.tickets_digest
        or (beacon and not beacon.chain.has_signed(beacon.round, beacon.signature or ""))
    ):
        return None
    return play(draw, rules, entries, draw.next_step_at)


def deal(hall: Hall, seed: str, entries: Sequence[Entry]) -> Cards:
    """Derives the tickets' cards, one after another."""
    return hall.deal(seed, [(entry.key, entry.number, entry.cards) for entry in entries])


def deal_rows(hall: Hall, seed: str, entries: Sequence[Entry]) -> list[Rows]:
    """Derives each ticket's cards, as an event has them."""
    return _in_rows(deal(hall, seed, entries), entries)


def _in_rows(cards: Cards, entries: Sequence[Entry]) -> list[Rows]:
    width = WIDTHS[cards.shape[1]]
    rows = cards.reshape(len(cards), cards.shape[1] // width, width).tolist()
    return [rows[at : at + e.cards] for e, at in zip(entries, _starts(entries), strict=False)]


def _starts(entries: Sequence[Entry]) -> Iterator[int]:
    """Where each ticket's cards start, when all are laid one after another."""
    return accumulate([entry.cards for entry in entries], initial=0)


class Result:
    """What a decided draw owes its tickets."""

    def __init__(
        self, draw: Draw, rules: Game | Hall, entries: Sequence[Entry], cards: Cards | None = None
    ) -> None:
        """`cards` are those of all the entries. Without them, each is dealt when it is wanted."""
        self.draw = draw
        self.rules = rules
        self.cards = cards
        self._entries = entries if draw.state is State.SETTLED else ()
        self._balls = draw.balls or []
        self._called = frozenset(self._balls)
        self._won: Counter[int] = Counter()
        for stage in draw.stages:
            self._won.update(stage.shares())
        if draw.stages:
            self._won.update(equal_shares(draw.jackpot_paid_minor, draw.stages[-1].winners))
        self.cut: dict[int, int] = {}
        """What the tickets that the cap cut are paid, by their numbers."""
        if draw.prize_cap_minor and not isinstance(rules, Hall):
            self.cut = cut_amounts(rules, self._entries, self._balls, int(draw.prize_cap_minor))

    @cached_property
    def cut_minor(self) -> int:
        """What the cap kept back."""
        cut = (self.by_number[number] for number in self.cut)
        in_full = (payout_minor(int(e.stake_minor), self._table_pay100(e)) for e in cut)
        return sum(in_full) - sum(self.cut.values())

    @cached_property
    def by_number(self) -> dict[int, Entry]:
        """The tickets that played. A cancelled draw has none."""
        return {entry.number: entry for entry in self._entries}

    @cached_property
    def _start_of(self) -> dict[int, int]:
        return dict(zip([e.number for e in self._entries], _starts(self._entries), strict=False))

    def amount_minor(self, entry: Entry) -> int:
        if isinstance(self.rules, Hall):
            winners = self._won.keys() & range(entry.number, entry.number + entry.cards)
            return sum([self._won[card] for card in winners]) if winners else 0
        if entry.number in self.cut:
            return self.cut[entry.number]
        return payout_minor(int(entry.stake_minor), self._table_pay100(entry))

    def pay100(self, entry: Entry) -> int:
        """Keno's multiplier. A hall's or a cut prize's is the amount over the stake, floored."""
        if isinstance(self.rules, Hall) or entry.number in self.cut:
            return min(100 * self.amount_minor(entry) // int(entry.stake_minor), MAX_PAY100)
        return self._table_pay100(entry)

    def _table_pay100(self, entry: Entry) -> int:
        if isinstance(self.rules, Hall):
            raise ValueError("a hall has no paytable")
        return self.rules.table_for(entry.picks).pay100[len(self._hits(entry))]

    def outcomes_of(self, entries: Sequence[Entry]) -> list[Outcome]:
        if not (entries and isinstance(self.rules, Hall)):
            return [Outcome(balls=self._balls, hits=self._hits(entry)) for entry in entries]
        if self.cards is None:
            cards = deal(self.rules, self.draw.server_seed or "", entries)
        else:
            start_of = self._start_of
            cards = self.cards[[start_of[e.number] + n for e in entries for n in range(e.cards)]]
        return [Outcome(balls=self._balls, cards=rows) for rows in _in_rows(cards, entries)]

    def _hits(self, entry: Entry) -> list[int]:
        return [pick for pick in entry.picks if pick in self._called]


def _sales(entries: Sequence[Entry]) -> int:
    return sum([int(entry.stake_minor) for entry in entries])


def _hall_mean(draw: Draw, hall: Hall, entries: Sequence[Entry]) -> float:
    """A jackpot counts as it joins the pot, since all of that is won in the end."""
    cards = sum(entry.cards for entry in entries)
    chances = [room_chance(hall.shape, each, each.within_calls, cards) for each in hall.stages]
    prizes = hall.prizes(int(draw.sales_minor), draw.currency)
    added = int(draw.jackpot.added_minor) if draw.jackpot else 0
    return added + sum(chance * prize for chance, prize in zip(chances, prizes, strict=True))


def _keno_mean(game: Game, entries: Sequence[Entry]) -> float:
    alike = Counter((len(entry.picks), int(entry.stake_minor)) for entry in entries)
    means = (
        count * (stake * table.rtp - table.rounding_loss(stake))
        for (spots, stake), count in alike.items()
        for table in [game.table(spots)]
    )
    return float(sum(means))
