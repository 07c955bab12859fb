"""Decides a batch's tickets and pay orders, as a pure function.

A ticket is answered in two steps. It is sold, which moves no money. Once its draw is decided, a
worker puts a *pay order* for it on the bets topic, and that order gets the verdict. So the verdict
has an offset of its own, and is recorded and announced exactly once like any other.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from worker.core.draws.record import MOST_CARDS, Draw, Entry, State, key_of
from worker.core.draws.result import Result, deal_rows
from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import (
    Acceptance,
    Payout,
    Reason,
    Rejection,
    Verdict,
    metadata_from_text,
)
from worker.core.events.bet import BetKey, PayOrder, Ticket
from worker.core.events.identity import acceptance_id, fingerprint, verdict_id
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.games.outcome import Outcome
from worker.core.settlement.decide import Desk, Refusal, decide, refuse_by_terms, refuse_by_time
from worker.core.settlement.facts import Facts, Received
from worker.core.settlement.rules import Rules

_CLOSED = Reason.DRAW_CLOSED, "the draw has closed; offer the next one"
_UNKNOWN_WALLET = Reason.INVALID_FIELD, "wallet_id has neither a token nor a seed; ask the operator"


class Sold(Struct, frozen=True, gc=False):
    """A ticket that is waiting for its verdict."""

    ticket: Acceptance
    fingerprint: str
    was_checked: bool = False
    """Whether it was found intact before, and is known not to have changed since."""

    @property
    def is_intact(self) -> bool:
        """Whether the ticket still has the id and the content that it was sold with."""
        t = self.ticket
        return self.was_checked or (fingerprint(t), t.event_id) == (
            self.fingerprint,
            acceptance_id(t.wallet_id, t.bet_id),
        )


@dataclass
class OnSale:
    draw: Draw
    rules: Game | Hall
    cards_sold: int


@dataclass
class DrawFacts:
    """What a batch needs to know of draws. It is empty for nearly every solo batch."""

    on_sale: dict[str, OnSale] = field(default_factory=dict)
    due: dict[BetKey, Sold] = field(default_factory=dict)
    """The tickets that the batch's pay orders name, less those known to have a verdict."""
    results: dict[str, Result] = field(default_factory=dict)
    unknown_wallets: set[str] = field(default_factory=set)
    """Those that the batch's tickets name, and that have neither a token nor a seed."""


class Decided(NamedTuple):
    verdicts: list[Verdict]
    sold: list[Sold]

    @property
    def answers(self) -> list[Verdict | Acceptance]:
        return [*self.verdicts, *(each.ticket for each in self.sold)]


def decide_all(
    batch: Sequence[Received], facts: Facts, draws: DrawFacts, rules: Rules, now: datetime
) -> Decided:
    """Runs `settlement.decide` with these draws. `facts` must have the seeds of those on sale."""
    facts.answered |= {key: sold.fingerprint for key, sold in draws.due.items()}
    desk = _DrawDesk(draws, facts, rules, now)
    verdicts = decide(batch, facts, rules, now, desk)
    if paid := desk.pay():
        verdicts = sorted(verdicts + paid, key=lambda verdict: verdict.source.offset)
    return Decided(verdicts, desk.deal())


class _DrawDesk(Desk):
    """Gathers sales and pay orders by draw, since a draw's cards are derived together."""

    def __init__(self, draws: DrawFacts, facts: Facts, rules: Rules, now: datetime) -> None:
        self._draws, self._facts, self._rules, self._now = draws, facts, rules, now
        self._sales: defaultdict[str, list[tuple[Sold, Entry]]] = defaultdict(list)
        self._orders: defaultdict[str, dict[BetKey, Received]] = defaultdict(dict)

    def sell(self, received: Received, ticket: Ticket) -> Refusal | None:
        if (on_sale := self._draws.on_sale.get(ticket.draw_id)) is None:
            return super().sell(received, ticket)
        if ticket.wallet_id in self._draws.unknown_wallets:
            return _UNKNOWN_WALLET
        if refusal := _refuse(ticket, on_sale, self._facts, self._rules, self._now):
            return refusal
        sold = Sold(_accept(received, ticket, on_sale, self._now), ticket.fingerprint)
        entry = Entry(on_sale.cards_sold, ticket.cards, key_of(ticket.client_seed), "0")
        self._sales[ticket.draw_id].append((sold, entry))
        on_sale.cards_sold += ticket.cards
        return None

    def deal(self) -> list[Sold]:
        """Returns the tickets that were sold, a hall's with their cards."""
        everything = []
        for draw_id, sales in self._sales.items():
            on_sale, sold = self._draws.on_sale[draw_id], [each for each, _ in sales]
            if isinstance(on_sale.rules, Hall):
                secret = self._facts.seeds[on_sale.draw.commitment].secret
                dealt = deal_rows(on_sale.rules, secret, [entry for _, entry in sales])
                sold = [
                    Sold(replace(each.ticket, cards=cards), each.fingerprint)
                    for each, cards in zip(sold, dealt, strict=True)
                ]
            everything += sold
        return everything

    def take_order(self, received: Received, order: PayOrder) -> None:
        """Notes the first order for a ticket that is due. Any other answers nothing."""
        sold = self._draws.due.get(key := (order.wallet_id, order.bet_id))
        if sold and sold.fingerprint == order.fingerprint:
            result = self._draws.results.get(sold.ticket.draw_id)
            is_of_draw = not result or sold.ticket.server_seed_hash == result.draw.commitment
            if not (sold.is_intact and is_of_draw):
                raise ticket_altered(sold.ticket)
            if result:
                self._orders[sold.ticket.draw_id].setdefault(key, received)

    def pay(self) -> list[Verdict]:
        """Gives the verdicts of the orders that were noted."""
        verdicts: list[Verdict] = []
        for draw_id, orders in self._orders.items():
            result, now = self._draws.results[draw_id], self._now
            playing: list[tuple[Received, Acceptance, Entry]] = []
            for key, received in orders.items():
                sold = self._draws.due[key]
                # It is not listed if the draw was cancelled, or a restore lost it until the close.
                if (entry := entry_of(sold.ticket)) == result.by_number.get(entry.number):
                    playing.append((received, sold.ticket, entry))
                else:
                    verdicts.append(_refund(received, sold, result.draw, now))
            outcomes = result.outcomes_of([entry for _, _, entry in playing])
            for (received, ticket, entry), outcome in zip(playing, outcomes, strict=True):
                verdicts.append(_payout(received, ticket, entry, outcome, result, now))
        return verdicts


def ticket_altered(ticket: Acceptance) -> HoldError:
    return HoldError(
        HoldReason.ROW_DAMAGED,
        f"ticket {ticket.nonce} of draw {ticket.draw_id} is not as it was sold; run "
        "`fairsettle replay`, then again with --apply",
    )


def _refuse(
    ticket: Ticket, on_sale: OnSale, facts: Facts, rules: Rules, now: datetime
) -> Refusal | None:
    draw, seed = on_sale.draw, facts.seeds.get(on_sale.draw.commitment)
    if draw.wallets and ticket.wallet_id not in draw.wallets:
        return Reason.DRAW_CLOSED, "the draw is not open to this wallet; offer another"
    if draw.state is State.CANCELLED:
        return Reason.DRAW_CANCELLED, "the draw has been cancelled; offer the next one"
    if draw.state is not State.OPEN or now >= draw.closes_at or seed is None or seed.revealed:
        return _CLOSED
    if on_sale.cards_sold + ticket.cards > MOST_CARDS:
        return Reason.DRAW_CLOSED, f"the draw is sold out at {MOST_CARDS:,} cards"
    if (ticket.game, ticket.currency) != (draw.game, draw.currency):
        return Reason.INVALID_FIELD, f"game and currency must be {draw.game} and {draw.currency}"
    game = None if isinstance(on_sale.rules, Hall) else on_sale.rules
    if game and ticket.cards != 1:
        return Reason.INVALID_FIELD, "cards is for a hall; send a keno ticket for each set of picks"
    if not game and ticket.picks:
        return Reason.INVALID_FIELD, "picks has no place in a hall, which deals the cards"
    if draw.price_minor and ticket.stake_minor != (cost := int(draw.price_minor) * ticket.cards):
        return Reason.STAKE_OUT_OF_RANGE, f"stake_minor must be the price times the cards: {cost}"
    terms = rules.terms(ticket.wallet_id, draw.game, draw.currency)
    return refuse_by_terms(ticket, game, rules, terms) or refuse_by_time(ticket, now)


def _accept(received: Received, ticket: Ticket, on_sale: OnSale, now: datetime) -> Acceptance:
    draw = on_sale.draw
    return Acceptance(
        event_id=acceptance_id(ticket.wallet_id, ticket.bet_id),
        wallet_id=ticket.wallet_id,
        bet_id=ticket.bet_id,
        player_id=ticket.player_id,
        game=draw.game,
        currency=draw.currency,
        stake_minor=str(ticket.stake_minor),
        draw_id=draw.draw_id,
        server_seed_hash=draw.commitment,
        client_seed=ticket.client_seed,
        nonce=on_sale.cards_sold,
        picks=ticket.picks,
        source=received.source,
        accepted_at=now,
        placed_at=ticket.placed_at,
        round_id=ticket.round_id,
        funding=ticket.funding,
        metadata=metadata_from_text(ticket.metadata),
        traceparent=received.traceparent,
    )


def entry_of(ticket: Acceptance | Payout) -> Entry:
    cards = ticket.cards if isinstance(ticket, Acceptance) else ticket.outcome.cards
    key = key_of(ticket.client_seed)
    count = len(cards) if cards else 1  # a keno ticket has no cards, and counts as one
    return Entry(ticket.nonce, count, key, ticket.stake_minor, ticket.picks or ())


def redraw(payouts: Sequence[Payout], result: Result) -> list[Payout]:
    """Recomputes payouts of one draw. A payout that is not on the draw's list is left out."""
    listed = [
        (payout, entry)
        for payout in payouts
        if (payout.game, payout.currency) == (result.draw.game, result.draw.currency)
        and payout.server_seed_hash == result.draw.commitment
        and (entry := result.by_number.get(payout.nonce))
        and (entry.key, entry.stake_minor) == (key_of(payout.client_seed), payout.stake_minor)
        and entry.picks == (payout.picks or ())
    ]
    outcomes = result.outcomes_of([entry for _, entry in listed])
    return [
        replace(
            p, amount_minor=str(result.amount_minor(e)), pay100=result.pay100(e), outcome=outcome
        )
        for (p, e), outcome in zip(listed, outcomes, strict=True)
    ]


def _payout(
    order: Received, t: Acceptance, entry: Entry, outcome: Outcome, result: Result, now: datetime
) -> Payout:
    amount_minor = str(result.amount_minor(entry))
    # Positional, as in `settlement.decide`, since keywords would double this call's cost.
    return Payout(
        verdict_id(t.wallet_id, t.bet_id), t.wallet_id, t.bet_id, t.player_id, t.game,
        t.currency, t.stake_minor, amount_minor, result.pay100(entry), outcome,
        t.server_seed_hash, t.client_seed, t.nonce, order.source, now, t.placed_at, t.picks,
        t.round_id, t.funding, t.metadata, t.traceparent, t.draw_id,
    )  # fmt: skip


def _refund(order: Received, sold: Sold, draw: Draw, now: datetime) -> Rejection:
    ticket, reason, detail = sold.ticket, Reason.DRAW_CLOSED, "the draw closed without this ticket"
    if draw.state is State.CANCELLED:
        reason = Reason.DRAW_CANCELLED
        detail = f"the draw was cancelled, because {draw.cancelled_because}"
    echoed = (
        *("wallet_id", "bet_id", "player_id", "game", "currency", "stake_minor", "draw_id"),
        *("server_seed_hash", "nonce", "round_id", "funding", "metadata", "traceparent"),
    )
    return Rejection(
        **{name: getattr(ticket, name) for name in echoed},
        event_id=verdict_id(ticket.wallet_id, ticket.bet_id),
        reason=reason,
        detail=detail,
        refund=True,
        fingerprint=sold.fingerprint,
        source=order.source,
        rejected_at=now,
        raw=b"",
    )
